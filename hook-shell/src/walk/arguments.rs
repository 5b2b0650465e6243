//! The loop in which a script takes its arguments, as in `while [ $# -gt 0 ]; do …; shift; done`.

use super::Walk;
use crate::syntax::Node;

impl Walk<'_> {
    /// Follows such a loop round by round, for as long as its test is known and each round takes an
    /// argument. Returns whether that was the whole loop.
    pub(super) fn take_arguments(&mut self, test: &Node, body: &Node) -> bool {
        let tokens = match test {
            Node::Simple(simple) => &simple.words,
            Node::Test(tokens) => tokens,
            _ => return false,
        };
        let counts = |source: &str| source.contains("$#") || source.contains("$1");
        if !tokens.iter().any(|token| counts(&token.source)) {
            return false;
        }
        let left = |walk: &Self| walk.state.positional.as_ref().map(|words| words.len());
        let given = left(self);
        while let Some(before) = left(self) {
            let done = self.condition(test);
            if self.outcome.is(false) {
                // Every branch is listed, also a body that never runs.
                if Some(before) == given {
                    self.only_if(false, |walk| walk.subshell(|walk| walk.round(body)));
                }
                self.state = *done;
                return true;
            }
            if !self.outcome.is(true) {
                self.merge(Some(done));
                break;
            }
            self.round(body);
            if left(self) >= Some(before) {
                break;
            }
        }
        false
    }
}
