//! A rough reading of code in Python, JavaScript, Ruby or PHP: which calls it makes.

use hook_shell::{Invocation, Word};

use crate::command_line::CommandLine;

/// Code with its strings set apart, so that a call which is only quoted does not count.
pub(super) struct Code<'a> {
    /// Without blanks and comments, and with `_` for each string.
    pub(super) bare: String,
    /// Each string, with the place of its `_`.
    strings: Vec<(usize, &'a str)>,
}

impl<'a> Code<'a> {
    pub(super) fn new(mut rest: &'a str) -> Self {
        let (mut bare, mut strings) = (String::new(), Vec::new());
        while let Some(first) = rest.chars().next() {
            if rest.starts_with("//") || rest.starts_with("# ") {
                rest = rest.split_once('\n').map_or("", |(_, next)| next);
            } else if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"]
                .into_iter()
                .find(|quote| rest.starts_with(quote))
            {
                let inside = &rest[quote.len()..];
                let mut ends = inside.match_indices(quote).map(|(at, _)| at);
                let is_escaped = |at: usize| {
                    inside[..at]
                        .bytes()
                        .rev()
                        .take_while(|byte| *byte == b'\\')
                        .count()
                        % 2
                        == 1
                };
                let end = ends.find(|at| !is_escaped(*at)).unwrap_or(inside.len());
                strings.push((bare.len(), &inside[..end]));
                bare.push('_');
                rest = inside.get(end + quote.len()..).unwrap_or_default();
            } else {
                bare.extend(Some(first).filter(|kept| !kept.is_whitespace()));
                rest = &rest[first.len_utf8()..];
            }
        }
        Self { bare, strings }
    }

    /// What an interpreter is given by flag or here-document, unless it works on scratch data.
    pub(super) fn inline(line: CommandLine<'a>, run: &'a Invocation) -> Vec<Self> {
        if !matches!(
            line.unversioned(),
            "python" | "node" | "bun" | "tsx" | "ts-node" | "ruby" | "php"
        ) {
            return Vec::new();
        }
        let is_scratch = |code: &str| {
            [":memory:", "/tmp/", "tempfile", "tmpdir"]
                .iter()
                .any(|hint| code.contains(hint))
        };
        let fed = run
            .stdin
            .iter()
            .filter(|_| line.operands().all(|word| word == "-"));
        let texts = line.values("-c|-e|-r|--eval").chain(fed.map(Word::text));
        texts
            .filter(|code| !is_scratch(code))
            .map(Self::new)
            .collect()
    }

    /// Whether it holds one of `calls`, which are separated by spaces.
    pub(super) fn makes(&self, calls: &str) -> bool {
        calls.split(' ').any(|call| self.bare.contains(call))
    }

    /// The strings that come straight after one of `calls`.
    pub(super) fn arguments_of(&self, calls: &str) -> impl Iterator<Item = &'a str> {
        self.strings.iter().filter_map(move |&(at, text)| {
            // Python's `f"…"` and `r"…"`.
            let before = self.bare[..at].trim_end_matches(['f', 'r']);
            calls
                .split(' ')
                .any(|call| before.ends_with(call))
                .then_some(text)
        })
    }
}
