//! Reads a program's options the way the program would.

use crate::Word;

/// The options of a program, and its habits in reading them.
///
/// The description lists options, separated by spaces. The spellings of one option are joined by
/// commas, without dashes; a single letter is a short option. A final `=` means that it takes a
/// value, and a final `?` that it takes one only when attached, as in `-i.bak` or `--color=auto`.
/// An option that is not listed is kept as a flag under its own name, so a description needs only
/// those that take values and those that have several spellings.
///
/// ```
/// use hook_shell::{Options, Word};
///
/// const CP: Options = Options::new("r,R,recursive t,target-directory=");
/// let words = ["-vR", "a", "--target=/srv", "--", "-b"].map(Word::from);
/// let cp = CP.read(&words);
/// assert!(cp.has("recursive") && cp.has("v"));
/// assert_eq!(cp.value("t").unwrap(), "/srv");
/// assert_eq!(cp.operands, ["a", "-b"]);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Options {
    description: &'static str,
    stop_at_operand: bool,
    abbreviations: bool,
    single_dash: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    Attached,
}

impl Options {
    /// The options that stand before git's subcommand, which is then the first operand.
    pub const GIT: Self = Self::new(
        "C= c= config-env= git-dir= work-tree= namespace= attr-source= super-prefix= \
         shallow-file= exec-path? list-cmds?",
    )
    .stop_at_operand()
    .no_abbreviations();

    /// Reads as GNU `getopt_long` does: short flags bundle, a long option may be cut short, options
    /// may follow operands, and `--` ends them. A cut that fits several options means the first,
    /// so list `force` if you list `force-with-lease`.
    pub const fn new(description: &'static str) -> Self {
        Self {
            description,
            stop_at_operand: false,
            abbreviations: true,
            single_dash: false,
        }
    }

    /// The first operand ends the options, as for `sudo` or before git's subcommand.
    #[must_use]
    pub const fn stop_at_operand(mut self) -> Self {
        self.stop_at_operand = true;
        self
    }

    /// Long options must be spelled out, as for `docker` and `kubectl`.
    #[must_use]
    pub const fn no_abbreviations(mut self) -> Self {
        self.abbreviations = false;
        self
    }

    /// Long options take one dash or two, in any letter case, and nothing bundles, as for
    /// `terraform -auto-approve` and PowerShell's `-Recurse` or `-Path:x`. Describe them in lower
    /// case. A flag that is given as `-Confirm:$false` counts as absent.
    #[must_use]
    pub const fn single_dash(mut self) -> Self {
        self.single_dash = true;
        self
    }

    /// Sorts `words`, which do not include the program's name, into options and operands.
    pub fn read(&self, words: &[Word]) -> Arguments {
        let mut read = Arguments::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.prefix();
            if word == "--" {
                read.double_dash = Some(read.operands.len());
                break;
            } else if text.len() < 2 || !text.starts_with('-') {
                read.operands.push(word.clone());
                if self.stop_at_operand {
                    break;
                }
            } else if self.single_dash || text.starts_with("--") {
                read.options.extend(self.long(word, &mut words));
            } else {
                self.bundle(word, &mut words, &mut read.options);
            }
        }
        read.operands.extend(words.cloned());
        read
    }

    /// Whether this option, written with its dashes, takes the next word as its value.
    pub fn takes_value(&self, option: &str) -> bool {
        let words = [option, "value"].map(Word::from);
        self.read(&words).operands.is_empty()
    }

    fn long<'a>(&self, word: &Word, rest: &mut impl Iterator<Item = &'a Word>) -> Option<Given> {
        let text = word.prefix();
        let end = text.find(|c| c == '=' || self.single_dash && c == ':');
        let attached = end.map(|end| word.slice(end + 1..word.text().len()));
        let mut name = text[..end.unwrap_or(text.len())]
            .trim_start_matches('-')
            .to_owned();
        if self.single_dash {
            name.make_ascii_lowercase();
        }
        let exact = self.single_dash || name.len() > 1;
        let found = self.find(|spelling| exact && spelling == name).or_else(|| {
            let cut = self.abbreviations && !name.is_empty();
            self.find(|spelling| cut && spelling.len() > 1 && spelling.starts_with(&name))
        });
        let (spellings, takes) = found.map_or((name, Takes::Nothing), |(all, takes)| {
            (all.to_owned(), takes)
        });
        let switched_off =
            takes == Takes::Nothing && attached.as_ref().is_some_and(|value| value == "false");
        let value = match takes {
            Takes::Value => attached.or_else(|| rest.next().cloned()),
            Takes::Nothing | Takes::Attached => attached,
        };
        (!(self.single_dash && switched_off)).then_some(Given { spellings, value })
    }

    fn bundle<'a>(
        &self,
        word: &Word,
        rest: &mut impl Iterator<Item = &'a Word>,
        into: &mut Vec<Given>,
    ) {
        let text = word.prefix();
        for (at, letter) in text.char_indices().skip(1) {
            let end = at + letter.len_utf8();
            let name = &text[at..end];
            let found = self.find(|spelling| spelling == name);
            let (spellings, takes) = found.unwrap_or((name, Takes::Nothing));
            let value = match takes {
                Takes::Nothing => None,
                _ if end < word.text().len() => Some(word.slice(end..word.text().len())),
                Takes::Value => rest.next().cloned(),
                Takes::Attached => None,
            };
            let spellings = spellings.to_owned();
            into.push(Given { spellings, value });
            if takes != Takes::Nothing {
                break;
            }
        }
    }

    fn find(&self, fits: impl Fn(&str) -> bool) -> Option<(&'static str, Takes)> {
        self.description.split_ascii_whitespace().find_map(|entry| {
            let (spellings, takes) = match entry.as_bytes().last() {
                Some(b'=') => (&entry[..entry.len() - 1], Takes::Value),
                Some(b'?') => (&entry[..entry.len() - 1], Takes::Attached),
                _ => (entry, Takes::Nothing),
            };
            spellings
                .split(',')
                .any(&fits)
                .then_some((spellings, takes))
        })
    }
}

#[derive(Debug, Clone)]
struct Given {
    spellings: String,
    value: Option<Word>,
}

/// A program's arguments, sorted by [`Options::read`].
/// Ask for an option by any of its spellings, without dashes.
#[derive(Debug, Clone, Default)]
pub struct Arguments {
    /// The words that are neither options nor their values, in order.
    pub operands: Vec<Word>,
    /// How many operands came before `--`, if it was given.
    pub double_dash: Option<usize>,
    options: Vec<Given>,
}

impl Arguments {
    /// Whether the option was given.
    pub fn has(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    /// How often the option was given, as in `git clean -ff`.
    pub fn count(&self, name: &str) -> usize {
        self.named(name).count()
    }

    /// The last value that the option was given.
    pub fn value(&self, name: &str) -> Option<&Word> {
        self.named(name)
            .filter_map(|given| given.value.as_ref())
            .last()
    }

    /// Every value that the option was given, in order.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Word> {
        self.named(name).filter_map(|given| given.value.as_ref())
    }

    /// Every option in order, under the first of its spellings, with its value.
    pub fn options(&self) -> impl Iterator<Item = (&str, Option<&Word>)> {
        self.options.iter().map(|given| {
            let first = given.spellings.split(',').next().unwrap_or_default();
            (first, given.value.as_ref())
        })
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Given> {
        (self.options.iter()).filter(move |given| given.spellings.split(',').any(|one| one == name))
    }
}
