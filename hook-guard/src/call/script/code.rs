//! A file of Python, JavaScript or their kin, put into shell commands as a one-liner is.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use hook_shell::Language;

use super::Text;
use crate::call::one_liner::Token::{Mark, Name};
use crate::call::one_liner::{self, tokens};

/// A statement that holds none of these removes no data, so the rules for databases skip it.
const REMOVES: [&str; 7] = [
    "drop", "delete", "truncate", "flush", "update", "destroy", "force",
];
const MOST_STATEMENTS: usize = 500;
/// Lines that may be looked at in one file to tell which calls are certain.
const MOST_STEPS: usize = 200_000;

/// `first` is the number of the code's first line in `file`.
pub(super) fn as_shell(code: &Rc<str>, language: Language, file: &Path, first: usize) -> Text {
    let mut outline = Outline::new(code);
    let mut text = Text::default();
    for (offset, command) in one_liner::commands(code, language, Some(file)) {
        let at = outline.line_at(offset);
        text.push(first + at, outline.is_certain(at, 0), "eval", &command);
    }
    for range in statements(code, language) {
        let at = outline.line_at(range.start);
        let line = text.source.numbers.len() + 1;
        text.source.statements.push((line, range));
        // The number keeps these commands apart, so that a finding leads back to its own.
        text.push(
            first + at,
            outline.is_certain(at, 0),
            ":",
            &line.to_string(),
        );
    }
    // What is quoted in a reason is looked up by its line in the file.
    let before = "\n".repeat(first - 1);
    for (_, range) in &mut text.source.statements {
        *range = range.start + before.len()..range.end + before.len();
    }
    text.source.code = Some((language, (before + code).into()));
    text
}

/// The places of the statements that may remove data. One ends with a line that leaves no round
/// bracket open, or that opens a block.
fn statements(code: &str, language: Language) -> Vec<Range<usize>> {
    let (mut starts, mut depth, mut is_open) = (Vec::new(), 0usize, false);
    let mut before = Mark('\n');
    for token in tokens(code, language) {
        match (before, token) {
            (Mark('{'), Mark('\n')) if depth > 0 && language == Language::Python => {}
            (Mark('{'), Mark('\n')) => (depth, is_open) = (0, false),
            (_, Mark('(')) => depth += 1,
            (_, Mark(')')) => depth = depth.saturating_sub(1),
            (_, Mark('\n')) => is_open &= depth > 0,
            // A line that starts with a dot goes on with a chain of calls.
            (Mark('.'), _) => is_open = true,
            (_, Name(_)) if !is_open => {
                starts.extend(token.offset_in(code));
                is_open = true;
            }
            _ => {}
        }
        before = token;
    }
    let ends = starts.iter().skip(1).copied().chain([code.len()]);
    let ranges = starts.iter().zip(ends).map(|(&start, end)| start..end);
    let may_remove = |range: &Range<usize>| {
        let statement = code[range.clone()].to_lowercase();
        REMOVES.iter().any(|word| statement.contains(word))
    };
    ranges.filter(may_remove).take(MOST_STATEMENTS).collect()
}

/// The blocks of a file, as its indentation shows them.
pub(super) struct Outline<'a> {
    code: &'a str,
    lines: Vec<&'a str>,
    steps: usize,
}

impl<'a> Outline<'a> {
    pub(super) fn new(code: &'a str) -> Self {
        let lines = code.split('\n').collect();
        Self {
            code,
            lines,
            steps: 0,
        }
    }

    /// From 0.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        let address = self.code.as_ptr().addr() + offset;
        self.lines
            .partition_point(|line| line.as_ptr().addr() <= address)
            - 1
    }

    /// Whether a line runs whenever the file does: no condition encloses it, and no function that
    /// is not certain to be called.
    pub(super) fn is_certain(&mut self, at: usize, depth: usize) -> bool {
        const DEEPEST: usize = 4;
        let mut indent = usize::MAX;
        for at in (0..=at).rev() {
            self.steps += 1;
            let text = self.lines[at].trim_start();
            let own_indent = self.lines[at].len() - text.len();
            if self.steps > MOST_STEPS {
                return false;
            }
            // The bracket that ends a long head belongs to that head.
            if text.is_empty() || own_indent >= indent || text.starts_with([')', '#', '/']) {
                continue;
            }
            indent = own_indent;
            let words: Vec<_> = text
                .split(|c| !is_in_name(c))
                .filter(|it| !it.is_empty())
                .collect();
            if is_condition(&words) {
                return false;
            }
            if let Some(name) = function_in(text, &words) {
                return depth < DEEPEST && self.is_called(name, at, depth + 1);
            }
            if indent == 0 {
                break;
            }
        }
        true
    }

    fn is_called(&mut self, name: &str, defined_at: usize, depth: usize) -> bool {
        let call = format!("{name}(");
        self.steps += self.lines.len();
        let is_call = |line: &str| {
            let mut places = line.match_indices(&call);
            places.any(|(at, _)| !line[..at].ends_with(is_in_name)) || line.trim() == name
        };
        self.steps <= MOST_STEPS
            && (0..self.lines.len())
                .any(|at| at != defined_at && is_call(self.lines[at]) && self.is_certain(at, depth))
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a line starts a branch. A test of whether the file is the main program does not count,
/// and nor does one of whether a path is there.
fn is_condition(words: &[&str]) -> bool {
    const ALWAYS: [&str; 8] = [
        "__name__",
        "main",
        "exists",
        "existsSync",
        "exist",
        "isdir",
        "is_dir",
        "__FILE__",
    ];
    match words {
        ["if", rest @ ..] => !rest.iter().any(|word| ALWAYS.contains(word)),
        [first, ..] => matches!(
            *first,
            "else"
                | "elif"
                | "elsif"
                | "unless"
                | "case"
                | "when"
                | "switch"
                | "match"
                | "while"
                | "except"
                | "catch"
                | "rescue"
                | "class"
        ),
        [] => false,
    }
}

/// The name of the function that a line starts. For a callback it is one that nothing calls.
fn function_in<'t>(text: &str, words: &[&'t str]) -> Option<&'t str> {
    let is_modifier = |word: &&&str| matches!(**word, "export" | "default" | "async");
    let has_function = text.contains("=>") || words.contains(&"function");
    // These run their callback at once.
    let runs_now = text.starts_with('(')
        || ["forEach", "map", "then"]
            .iter()
            .any(|name| words.contains(name));
    match &words[words.iter().take_while(is_modifier).count()..] {
        _ if runs_now => None,
        ["def" | "function" | "sub", name, ..] => Some(name),
        ["const" | "let" | "var", name, ..] if has_function => Some(name),
        _ => has_function.then_some("\n"),
    }
}
