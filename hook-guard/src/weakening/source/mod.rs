//! One version of a source file, with its tests and assertions.

mod assertions;
mod patterns;
mod tables;
mod test_cases;
pub(super) mod tokens;

use std::collections::BTreeSet;
use std::ops::Range;

pub(super) use patterns::Patterns;
pub(super) use test_cases::Test;
pub(super) use tokens::{Kind, Token};

use super::languages::{Language, Syntax};
use super::{file_name, lists, quote};

const TEST_FOLDERS: &str =
    "test tests spec specs __tests__ e2e testing *Test *Tests *-tests *_tests";
const TEST_NAMES: &str = "test spec tests cy test-d e2e e2e-spec *_test *_spec *Test *Tests *Spec";

/// Words that say nothing about what a test is for.
const FILLER: &str = "self this t T testing async await const let var val mut new function func fn def do \
    end if err nil void public throws Exception assert* Assert expect* should* Should* require to to_* \
    toBe* toEqual toStrictEqual toHave* eq be is isEqualTo isTrue Equal equal unwrap";

pub(super) struct Source<'a> {
    pub(super) path: &'a str,
    pub(super) language: &'static Language,
    pub(super) lines: Vec<&'a str>,
    /// The code, without comments.
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) comments: Vec<Token<'a>>,
    /// For a bracket, the index of the other one of its pair. For any other token, its own.
    partners: Vec<usize>,
    pub(super) tests: Vec<Test<'a>>,
    /// The assertions that can fail, in tests and in the functions beside them.
    pub(super) assertions: Vec<Range<usize>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(path: &'a str, text: &'a str, language: &'static Language) -> Self {
        let (comments, tokens): (Vec<_>, Vec<_>) = tokens::split(text, language.syntax, "_")
            .into_iter()
            .partition(|token| token.kind == Kind::Comment);
        let mut source = Self {
            path,
            language,
            lines: text.lines().collect(),
            partners: partners(&tokens),
            tokens,
            comments,
            tests: Vec::new(),
            assertions: Vec::new(),
        };
        // Where an attribute marks a test, it does so in any file.
        let has_attributes = matches!(language.syntax, Syntax::Rust | Syntax::Braces);
        if source.is_test_file() || (has_attributes && language.test_files.is_empty()) {
            source.tests = test_cases::find(&source);
        }
        if source.is_test_file() || !source.tests.is_empty() {
            source.assertions = assertions::find(&source);
        }
        source
    }

    /// Whether its name or its folder says that it holds tests.
    pub(super) fn is_test_file(&self) -> bool {
        let mut folders = self.path.split('/').rev().skip(1);
        let mut name_parts = file_name(self.path).split('.').rev().skip(1);
        self.is_collected()
            || name_parts.any(|part| lists(TEST_NAMES, part))
            || folders.any(|folder| lists(TEST_FOLDERS, folder))
    }

    /// Whether it has a name by which the language's runners find tests.
    pub(super) fn is_collected(&self) -> bool {
        lists(self.language.test_files, file_name(self.path))
    }

    /// Whether its name or its folder says that it was put aside.
    pub(super) fn is_shelved(&self) -> bool {
        let mut parts = self.path.split(['/', '.']);
        parts.any(|part| lists("disabled skip skipped bak _*_test", part))
    }

    pub(super) fn find(&self, patterns: &'static str) -> Vec<Range<usize>> {
        Patterns::new(patterns).find(self)
    }

    /// Whether the token before this one is one of these symbols.
    pub(super) fn follows(&self, at: usize, symbols: &str) -> bool {
        at > 0 && self.tokens[at - 1].is(symbols)
    }

    /// The next token, past the whole group if this one opens a bracket.
    pub(super) fn after(&self, at: usize) -> usize {
        self.partners[at].max(at) + 1
    }

    /// A chain of calls goes on over a line's end, with its `.` on either side. Python's `...` is none.
    fn starts_statement(&self, at: usize) -> bool {
        let is_chained = self.follows(at, ".") && !self.follows(at - 1, ".");
        self.tokens[at].starts_line && !self.tokens[at].is(".") && !is_chained
    }

    /// The first token of the statement that this one is in, within the same brackets.
    pub(super) fn statement_start(&self, mut at: usize) -> usize {
        loop {
            at = self.partners[at].min(at);
            let starts = self.starts_statement(at);
            if at == 0 || starts || self.follows(at, "([{;") {
                return at;
            }
            at -= 1;
        }
    }

    /// Where the statement at `start` ends, with all that is bracketed or indented below it. It
    /// reaches at least to `through`.
    pub(super) fn block_end(&self, start: usize, through: usize) -> usize {
        let indent = self.tokens[start].indent;
        let mut at = self.after(start);
        while let Some(token) = self.tokens.get(at) {
            let is_next = self.starts_statement(at) && token.indent <= indent && !token.is("{");
            let has_ended = self.follows(at, ";") && token.indent <= indent;
            if at > through && (is_next || has_ended || self.partners[at] < start) {
                break;
            }
            at = self.after(at);
        }
        at
    }

    /// The statement whose block directly holds this token's line.
    pub(super) fn parent(&self, at: usize) -> Option<usize> {
        let indent = self.tokens[at].indent;
        let is_above =
            |token: &Token| token.starts_line && token.indent < indent && !token.is("{)");
        self.tokens[..at].iter().rposition(is_above)
    }

    /// The innermost test that holds this token.
    pub(super) fn test_at(&self, at: usize) -> Option<usize> {
        let begun = self.tests.partition_point(|test| test.tokens.start <= at);
        let holds = |test: &Test| test.tokens.contains(&at);
        self.tests[..begun].iter().rposition(holds)
    }

    /// The words and strings of some code, which stay the same when it is formatted.
    pub(super) fn words(&self, tokens: Range<usize>) -> Vec<&'a str> {
        let tokens = self.tokens[tokens].iter();
        let words = tokens.filter(|token| token.kind != Kind::Symbol);
        words.map(|token| token.text).collect()
    }

    /// The words and strings that tell what some code is about.
    pub(super) fn terms(&self, tokens: Range<usize>) -> BTreeSet<&'a str> {
        let mut terms = BTreeSet::from_iter(self.words(tokens));
        terms.retain(|word| !lists(FILLER, word));
        terms
    }

    pub(super) fn line(&self, number: usize) -> &'a str {
        self.lines.get(number - 1).map_or("", |line| line.trim())
    }

    /// The token's line, as a notice shows it.
    pub(super) fn quote_line(&self, at: usize) -> String {
        quote(self.line(self.tokens[at].line))
    }
}

/// How much of `part` is also in `whole`, in percent.
pub(super) fn share(part: &BTreeSet<&str>, whole: &BTreeSet<&str>) -> usize {
    let common = part.intersection(whole).count();
    (100 * common).checked_div(part.len()).unwrap_or(0)
}

fn partners(tokens: &[Token]) -> Vec<usize> {
    let mut partners: Vec<_> = (0..tokens.len()).collect();
    let mut open: [Vec<usize>; 3] = Default::default();
    for (at, token) in tokens.iter().enumerate() {
        let kind = |brackets: &str| {
            brackets
                .find(token.text)
                .filter(|_| token.kind == Kind::Symbol)
        };
        if let Some(kind) = kind("([{") {
            open[kind].push(at);
        } else if let Some(opener) = kind(")]}").and_then(|kind| open[kind].pop()) {
            partners.swap(opener, at);
        }
    }
    partners
}
