//! Which of the paths below a folder a program takes: the tests of `find`, or a list of globs.

use std::cell::OnceCell;
use std::iter::Peekable;
use std::path::Path;
use std::slice;

use globset::{GlobBuilder, GlobMatcher};
use hook_project::paths;
use hook_project::secret_files::start_of;
use hook_shell::Word;

use super::{Search, Target};

/// A `find` expression. A test that cannot be decided, such as `-mtime`, may go either way.
#[derive(Debug)]
pub(crate) struct Filter {
    test: Test,
    /// Searches that the listed names then pass through, and whether each keeps what it finds.
    sieves: Vec<(Search, bool)>,
    /// A search that must find something inside the file.
    inside: Option<Search>,
    min_depth: usize,
    max_depth: usize,
}

#[derive(Debug)]
enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name(Pattern),
    Path(Pattern),
    Regex(Option<regex_lite::Regex>),
    /// The letters of `-type`.
    Kind(String),
    Empty,
    Prune,
    /// `-delete`, `-exec` or `-print`: the path is taken.
    Action,
    Undecided,
}

#[derive(Debug)]
struct Pattern {
    text: String,
    any_case: bool,
    compiled: OnceCell<Option<GlobMatcher>>,
}

impl Pattern {
    fn new(text: &str, any_case: bool) -> Self {
        let (text, compiled) = (text.to_owned(), OnceCell::new());
        Self {
            text,
            any_case,
            compiled,
        }
    }

    fn matches(&self, text: &str) -> Option<bool> {
        let compile = || {
            let glob = GlobBuilder::new(&self.text)
                .case_insensitive(self.any_case)
                .build();
            Some(glob.ok()?.compile_matcher())
        };
        Some(self.compiled.get_or_init(compile).as_ref()?.is_match(text))
    }
}

/// One path on the way down from the folder that is searched.
struct Visit<'a> {
    path: &'a Path,
    shown: &'a str,
    taken: bool,
    pruned: bool,
}

impl Filter {
    fn new(test: Test) -> Self {
        Self {
            test,
            sieves: Vec::new(),
            inside: None,
            min_depth: 0,
            max_depth: usize::MAX,
        }
    }

    /// The expression among the arguments of `find`.
    pub(super) fn find(args: &[Word]) -> Self {
        let starts = |word: &Word| {
            word.text().len() > 2 && word.text().starts_with('-') || word == "(" || word == "!"
        };
        let expression = &args[args.iter().position(starts).unwrap_or(args.len())..];
        const LONGEST: usize = 512;
        if expression.len() > LONGEST {
            return Self::new(Test::Action);
        }
        let mut parser = Parser {
            words: expression.iter().peekable(),
            filter: Self::new(Test::Undecided),
            has_action: false,
        };
        let test = parser.any(0);
        parser.filter.test = match parser.has_action {
            true => test,
            false => Test::All(vec![test, Test::Action]),
        };
        parser.filter
    }

    /// As [`Self::find`], for another program's choice put into the words of `find`.
    pub(super) fn of(tests: &[impl AsRef<str>]) -> Self {
        let words = tests.iter().map(|test| Word::from(test.as_ref()));
        Self::find(&words.collect::<Vec<_>>())
    }

    /// All files but those that match one of the globs. `None` if there are no globs.
    pub(super) fn excluding<'a>(globs: impl Iterator<Item = &'a str>) -> Option<Self> {
        let unwanted = globs.map(|glob| format!("!{}", glob.trim_start_matches("./")));
        let unwanted: Vec<_> = unwanted.collect();
        (!unwanted.is_empty()).then(|| Self::globs(unwanted.iter().map(|glob| &**glob)))
    }

    /// Leaves only the files in which the search finds a line.
    pub(super) fn holding(self, search: Search) -> Self {
        let inside = Some(search);
        Self { inside, ..self }
    }

    /// Leaves only the names that a `grep` after the lister passes on.
    pub(super) fn sift(&mut self, search: Search, keeps: bool) {
        self.sieves.push((search, keeps));
    }

    /// Files that match one of the globs, if there are any, and none of those that start with `!`.
    pub(super) fn globs<'a>(globs: impl IntoIterator<Item = &'a str>) -> Self {
        let test = |glob: &str| match glob.trim_start_matches("**/").trim_matches('/') {
            path if path.contains('/') => Test::Path(Pattern::new(&format!("**/{path}"), false)),
            name => Test::Name(Pattern::new(name, false)),
        };
        let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(glob) => unwanted.push(test(glob)),
                None => wanted.push(test(glob)),
            }
        }
        let mut taken = vec![Test::Kind("f,l".into())];
        taken.extend((!wanted.is_empty()).then_some(Test::Any(wanted)));
        taken.push(Test::Action);
        let skipped = Test::All(vec![Test::Any(unwanted), Test::Prune]);
        Self::new(Test::Any(vec![skipped, Test::All(taken)]))
    }

    /// Whether a search from `root` may take `path`, or with `whole_folders` a folder above it.
    pub(super) fn selects(&self, root: &Target, path: &Path, whole_folders: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&root.path) else {
            return false;
        };
        let mut names = relative.iter();
        let (mut current, mut shown) = (root.path.clone(), root.word.text().to_owned());
        for depth in 0..=self.max_depth {
            let mut visit = Visit {
                path: &current,
                shown: &shown,
                taken: false,
                pruned: false,
            };
            if depth >= self.min_depth {
                self.test.holds(&mut visit, true);
            }
            let next = names.next();
            let passes = |(search, keeps): &(Search, bool)| {
                // `find` prints a leading `./` and `ls` does not.
                let spellings = [&*shown, shown.trim_start_matches("./")];
                spellings.iter().any(|name| search.shows(name) == *keeps)
            };
            if visit.taken && (whole_folders || next.is_none()) && self.sieves.iter().all(passes) {
                let finds =
                    |search: &Search| start_of(path).is_some_and(|text| search.shows(&text));
                return self.inside.as_ref().is_none_or(finds);
            }
            let Some(name) = next.filter(|_| !visit.pruned) else {
                break;
            };
            current.push(name);
            shown = format!(
                "{}/{}",
                shown.trim_end_matches('/'),
                paths::with_slashes(name.as_ref())
            );
        }
        false
    }
}

impl Test {
    /// `None` if it may go either way. `certain` says whether `find` is sure to get this far.
    fn holds(&self, visit: &mut Visit, mut certain: bool) -> Option<bool> {
        match self {
            Self::All(tests) | Self::Any(tests) => {
                let decisive = matches!(self, Self::Any(_));
                let mut outcome = Some(!decisive);
                for test in tests {
                    match test.holds(visit, certain) {
                        Some(held) if held == decisive => return Some(decisive),
                        Some(_) => {}
                        None => (outcome, certain) = (None, false),
                    }
                }
                outcome
            }
            Self::Not(test) => test.holds(visit, certain).map(|held| !held),
            Self::Name(pattern) => {
                let name = visit.shown.trim_end_matches('/').rsplit('/').next();
                pattern.matches(name.unwrap_or_default())
            }
            Self::Path(pattern) => pattern.matches(visit.shown),
            Self::Regex(regex) => Some(regex.as_ref()?.is_match(visit.shown)),
            Self::Kind(letters) => {
                // A made-up path stands for any file or folder.
                let Ok(kind) = visit.path.symlink_metadata() else {
                    return (letters == "l").then_some(false);
                };
                let letter = if kind.is_dir() {
                    'd'
                } else if kind.is_symlink() {
                    'l'
                } else {
                    'f'
                };
                Some(letters.contains(letter))
            }
            // What is empty holds nothing to lose or to show.
            Self::Empty => Some(false),
            Self::Prune => {
                visit.pruned |= certain;
                Some(true)
            }
            Self::Action => {
                visit.taken = true;
                Some(true)
            }
            Self::Undecided => None,
        }
    }
}

struct Parser<'a> {
    words: Peekable<slice::Iter<'a, Word>>,
    filter: Filter,
    has_action: bool,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Test {
        let mut options = vec![self.all(depth)];
        while self
            .words
            .next_if(|word| *word != ")" || depth == 0)
            .is_some()
        {
            options.push(self.all(depth));
        }
        Test::Any(options)
    }

    fn all(&mut self, depth: usize) -> Test {
        let ends = |word: &&Word| matches!(word.known(), Some("-o" | "-or" | "," | ")"));
        let (mut tests, mut negated) = (Vec::new(), false);
        while let Some(word) = self.words.next_if(|word| !ends(word)) {
            if word == "!" || word == "-not" {
                negated = !negated;
            } else if let Some(test) = self.test(word.text(), depth) {
                let negate = std::mem::take(&mut negated);
                tests.push(if negate { Test::Not(test.into()) } else { test });
            }
        }
        Test::All(tests)
    }

    /// `None` for an option, which always holds.
    fn test(&mut self, name: &str, depth: usize) -> Option<Test> {
        const DEEPEST: usize = 32;
        Some(match name {
            "(" if depth < DEEPEST => {
                let group = self.any(depth + 1);
                self.words.next();
                group
            }
            "-name" | "-iname" => {
                let word = self.words.next()?;
                let around_unknown = || format!("{}*{}", word.prefix(), word.suffix());
                let text = word
                    .origin()
                    .map_or_else(|| word.to_string(), |_| around_unknown());
                let test = Test::Name(Pattern::new(&text.replace("**", "*"), name == "-iname"));
                if word.origin().is_some() {
                    Test::All(vec![test, Test::Undecided])
                } else {
                    test
                }
            }
            "-path" | "-wholename" | "-ipath" | "-iwholename" => {
                self.with_value(|text| Test::Path(Pattern::new(text, name.starts_with("-i"))))
            }
            "-regex" => self.with_value(|text| {
                let modern = text
                    .replace(r"\(", "(")
                    .replace(r"\)", ")")
                    .replace(r"\|", "|");
                Test::Regex(regex_lite::Regex::new(&format!("^(?:{modern})$")).ok())
            }),
            // `-xtype l` takes the links that lead nowhere.
            "-xtype" if self.words.next_if(|letters| *letters == "l").is_some() => Test::Empty,
            "-type" | "-xtype" => self.with_value(|letters| Test::Kind(letters.to_owned())),
            "-size" => self.with_value(|size| {
                if matches!(size, "0" | "0c") {
                    Test::Empty
                } else {
                    Test::Undecided
                }
            }),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-maxdepth" | "-mindepth" => {
                let limit = self.words.next()?.known()?.parse().ok()?;
                match name {
                    "-maxdepth" => self.filter.max_depth = limit,
                    _ => self.filter.min_depth = limit,
                }
                return None;
            }
            "-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-follow" | "-true" => return None,
            "-delete" | "-print" | "-print0" | "-printf" | "-exec" | "-execdir" | "-ok"
            | "-okdir" => {
                if name.starts_with("-exec") || name.starts_with("-ok") {
                    self.words.find(|word| *word == ";" || *word == "+");
                }
                self.has_action = true;
                Test::Action
            }
            _ => Test::Undecided,
        })
    }

    fn with_value(&mut self, test: impl FnOnce(&str) -> Test) -> Test {
        let value = self.words.next().filter(|word| word.origin().is_none());
        value.map_or(Test::Undecided, |word| test(word.text()))
    }
}
