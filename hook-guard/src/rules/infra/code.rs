//! A rough reading of code in Python, JavaScript, Ruby or PHP: which calls it makes.

use hook_shell::{Invocation, Language};

use crate::call::one_liner::{self, Token};
use crate::call::{Call, Via};

/// Code with its strings set apart, so that a call which is only quoted does not count.
pub(super) struct Code<'a> {
    /// Without blanks and comments, and with `_` for each string.
    pub(super) bare: String,
    /// Each string, with the place of its `_`.
    strings: Vec<(usize, &'a str)>,
}

impl<'a> Code<'a> {
    pub(super) fn new(code: &'a str, language: Language) -> Self {
        let (mut bare, mut strings) = (String::new(), Vec::new());
        for token in one_liner::tokens(code, language) {
            match token {
                Token::Name(name) => bare.push_str(name),
                Token::Mark('\n') => {}
                Token::Mark(mark) => bare.push(mark),
                Token::Text(text) | Token::Command(text) => {
                    strings.push((bare.len(), text));
                    bare.push('_');
                }
            }
        }
        Self { bare, strings }
    }

    /// What an interpreter is given on the line, or the statement of a script that `run` stands
    /// for, unless it works on scratch data.
    pub(super) fn inline(call: &'a Call, run: &'a Invocation) -> Option<Self> {
        const SCRATCH: [&str; 4] = [":memory:", "/tmp/", "tempfile", "tmpdir"];
        let script = call
            .script
            .as_ref()
            .filter(|_| matches!(call.via, Via::Script));
        let (language, code, whole) = match script.and_then(|script| script.statement(run)) {
            Some(found) => found,
            None => run.code().map(|(language, code)| (language, code, code))?,
        };
        (!SCRATCH.iter().any(|hint| whole.contains(hint))).then(|| Self::new(code, language))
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
