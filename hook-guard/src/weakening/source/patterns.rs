//! The small notation in which the tables of languages describe code.

use std::ops::Range;

use super::{Kind, Source};
use crate::weakening::fits;

/// How many tokens or bracketed groups `..` passes at most.
const LONGEST_GAP: usize = 60;

/// Patterns over tokens, one on each line. A pattern is a row of steps with spaces between them:
///
/// | Step | Stands for |
/// |---|---|
/// | `skip`, `assert*`, `(` | That word or symbol. `*` is any text within the word. |
/// | `a\|b` | Either |
/// | `_` | Any word that does not follow `@` or `.` |
/// | `"` | Any string |
/// | `$` | The end of a line |
/// | `..` | As little as possible, in which a bracketed group counts as one, and no `{` or `;` |
/// | `^` first | The pattern starts a statement |
/// | `!` first | The pattern does not follow a `.` |
pub(in crate::weakening) struct Patterns(Vec<Vec<Vec<&'static str>>>);

impl Patterns {
    pub(in crate::weakening) fn new(lines: &'static str) -> Self {
        let steps = |line: &'static str| {
            let steps = line.split_ascii_whitespace();
            steps.map(|step| step.split('|').collect()).collect()
        };
        Self(lines.lines().map(steps).collect())
    }

    /// The tokens of each match. Matches do not overlap.
    pub(in crate::weakening) fn find(&self, source: &Source) -> Vec<Range<usize>> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < source.tokens.len() && !self.0.is_empty() {
            let end = self.0.iter().find_map(|steps| end_of(steps, source, start));
            found.extend(end.map(|end| start..end));
            start = end.unwrap_or(start + 1);
        }
        found
    }
}

fn end_of(steps: &[Vec<&str>], source: &Source, at: usize) -> Option<usize> {
    let follows = |symbols| source.follows(at, symbols);
    let steps = match steps.first()?[..] {
        ["^"] if source.tokens[at].starts_line || follows("{;") => &steps[1..],
        ["!"] if !follows(".") => &steps[1..],
        ["^" | "!"] => return None,
        _ => steps,
    };
    follow(steps, source, at)
}

fn follow(steps: &[Vec<&str>], source: &Source, mut at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(at);
    };
    if step[0] == ".." {
        for _ in 0..LONGEST_GAP {
            if let Some(end) = follow(rest, source, at) {
                return Some(end);
            }
            let token = source.tokens.get(at)?;
            if token.is("{;") || token.says("do") {
                return None;
            }
            at = source.after(at);
        }
        return None;
    }
    let token = source.tokens.get(at);
    if step.contains(&"$") && token.is_none_or(|token| token.starts_line) {
        return follow(rest, source, at);
    }
    let token = token?;
    let is_met = |choice: &&str| match (*choice, token.kind) {
        ("\"", kind) => kind == Kind::Text,
        ("_", kind) => kind == Kind::Word && !source.follows(at, "@."),
        (choice, kind) => kind != Kind::Text && fits(choice, token.text),
    };
    step.iter()
        .any(is_met)
        .then(|| follow(rest, source, at + 1))?
}
