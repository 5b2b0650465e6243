//! `grep` and its kin, which show only the lines that match.

use std::cell::OnceCell;
use std::rc::Rc;

use hook_shell::{Arguments, Invocation, Options, Word};
use regex_lite::{Regex, RegexBuilder};

use super::{Effect, FileUses, Filter, Manner};

/// What a search looks for, and which files it leaves out unless they are named.
#[derive(Debug, Default)]
pub(crate) struct Search {
    /// Empty if any line may be shown.
    pub(super) patterns: Vec<String>,
    pub(super) any_case: bool,
    pub(super) compiled: OnceCell<Option<Regex>>,
    pub(crate) skips_hidden: bool,
    pub(crate) skips_ignored: bool,
    /// Whether it shows only names or counts.
    pub(crate) quiet: bool,
}

impl Search {
    /// Whether it would show a line of `text`.
    pub(crate) fn shows(&self, text: &str) -> bool {
        let finds = |line: &str| match self.regex() {
            Some(regex) => regex.is_match(line),
            None => self.patterns.iter().any(|pattern| line.contains(pattern)),
        };
        !self.quiet && text.lines().any(finds)
    }

    /// All its patterns as one. `None` if they use a syntax that is not known here.
    pub(crate) fn regex(&self) -> Option<&Regex> {
        let compile = || {
            // To look ahead at a sign finds the same lines as to match it.
            RegexBuilder::new(&self.patterns.join("|").replace("(?==)", "="))
                .case_insensitive(self.any_case)
                .build()
                .ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}

const GREP: Options = Options::new(
    "e,regexp= f,file= r,R,recursive,dereference-recursive i,ignore-case v,invert-match \
     E,P,extended-regexp,perl-regexp F,fixed-strings include= exclude,exclude-dir= A,after-context= \
     B,before-context= C,context= m,max-count= d,directories= \
     q,quiet,silent,l,files-with-matches,L,files-without-match,c,count",
);
const RIPGREP: Options = Options::new(
    "e,regexp= f,file= i,ignore-case,S,smart-case v,invert-match F,fixed-strings include,g,glob,iglob= \
     t,type= T,type-not= A,after-context= B,before-context= C,context= m,max-count= M,max-columns= \
     d,max-depth= j,threads= r,replace= color= sort= hidden,. no-ignore,no-ignore-vcs u,unrestricted \
     q,quiet,l,files-with-matches,files-without-match,c,count,files",
)
.no_abbreviations();

/// A search's arguments, and whether it is one of those that descend and skip by themselves.
fn arguments(program: &str, args: &[Word]) -> Option<(Arguments, bool)> {
    match program {
        "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep" => Some((GREP.read(args), false)),
        "rg" | "ag" | "ack" => Some((RIPGREP.read(args), true)),
        _ => None,
    }
}

/// The patterns as extended regular expressions, and the files.
fn patterns_and_files<'a>(program: &str, read: &'a Arguments) -> (Vec<String>, &'a [Word]) {
    let by_option = read.has("e") || read.has("f");
    let (given, files) = read
        .operands
        .split_at(usize::from(!by_option).min(read.operands.len()));
    let patterns = given
        .iter()
        .chain(read.values("e"))
        .map(|pattern| match program {
            _ if read.has("F") || program == "fgrep" => regex_lite::escape(pattern.text()),
            "grep" | "ggrep" | "zgrep" if !read.has("E") => extended(pattern.text()),
            _ => pattern.text().to_owned(),
        });
    (patterns.collect(), files)
}

/// What a `grep` in a pipe looks for, and whether it keeps the lines that match.
pub(crate) fn sieve(run: &Invocation) -> Option<(Search, bool)> {
    let is_known = run.args.iter().all(|arg| arg.origin().is_none());
    let (read, _) = arguments(&run.program, &run.args).filter(|_| is_known)?;
    let (patterns, _) = patterns_and_files(&run.program, &read);
    let search = Search {
        patterns,
        any_case: read.has("i"),
        ..Search::default()
    };
    (!read.has("f")).then_some((search, !read.has("v")))
}

/// The folders that a `grep -rl` searches, and which of their files it lists.
pub(super) fn listed(run: &Invocation) -> Option<(Vec<Word>, Filter)> {
    let (read, modern) = arguments(&run.program, &run.args)?;
    let (search, _) = sieve(run).filter(|(_, keeps)| *keeps && read.has("quiet"))?;
    let mut folders = patterns_and_files(&run.program, &read).1.to_vec();
    if folders.is_empty() && (modern || read.has("r")) {
        folders.push(".".into());
    }
    let mut globs = globs(&read);
    globs.extend((modern && !read.has("hidden")).then(|| "!.[!.]*".to_owned()));
    let filter = Filter::globs(globs.iter().map(|glob| &**glob));
    (!search.patterns.is_empty()).then(|| (folders, filter.holding(search)))
}

/// The files that it is told to take, and with a `!` those to leave out.
fn globs(read: &Arguments) -> Vec<String> {
    let mut globs: Vec<_> = read.values("include").map(Word::to_string).collect();
    globs.extend(read.values("exclude").map(|glob| format!("!{glob}")));
    globs.extend(read.values("type").map(|kind| format!("*.{kind}")));
    globs
}

/// Whether the program is a search.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    describe_as(uses, &run.program, &run.args)
}

/// As [`describe`], for a run that searches as `program` would with `args`.
pub(super) fn describe_as(uses: &mut FileUses, program: &str, args: &[Word]) -> bool {
    let Some((read, modern)) = arguments(program, args) else {
        return false;
    };
    if read.has("quiet") {
        return true;
    }
    let (patterns, files) = patterns_and_files(program, &read);
    let globs = globs(&read);
    let by_glob = (read.values("include")).any(|glob| !glob.text().starts_with('!'));
    let search = Search {
        patterns: if read.has("v") { Vec::new() } else { patterns },
        any_case: read.has("i"),
        skips_hidden: modern && !by_glob && !read.has("hidden") && read.count("u") < 2,
        skips_ignored: modern && !by_glob && !read.has("no-ignore") && !read.has("u"),
        ..Search::default()
    };

    let recursive = modern || read.has("r");
    let piped = modern && !uses.analysis.upstream(uses.run).is_empty();
    let here = [Word::from(".")];
    let files = if files.is_empty() && recursive && !piped {
        &here
    } else {
        files
    };
    let filter =
        (!globs.is_empty()).then(|| Rc::new(Filter::globs(globs.iter().map(|glob| &**glob))));
    for file_use in uses.in_manner(
        Effect::Read,
        files,
        recursive,
        &Manner::Search(search.into()),
    ) {
        file_use.filter = file_use.filter.take().or(filter.clone());
    }
    uses.files(Effect::Read, read.values("f"));
    true
}

/// A basic regular expression as an extended one: some operators swap with their escaped forms.
pub(crate) fn extended(basic: &str) -> String {
    let swaps = |c: char| "(){}|+?".contains(c);
    let (mut pattern, mut chars) = (String::new(), basic.chars());
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some(escaped)) if swaps(escaped) => pattern.push(escaped),
            (_, Some(escaped)) => pattern.extend([c, escaped]),
            _ if swaps(c) => pattern.extend(['\\', c]),
            _ => pattern.push(c),
        }
    }
    pattern
}
