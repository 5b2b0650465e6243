//! Which commands are certain to run. Every branch is listed all the same.

use std::mem;

use super::Walk;
use crate::pattern::Pattern;
use crate::syntax::Token;
use crate::{Word, limits};

/// How the last command ends.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Outcome {
    /// It does some work, which is expected to succeed but may fail.
    #[default]
    Works,
    /// It is a test, with its answer if that is known.
    Test(Option<bool>),
}

impl Outcome {
    pub(super) fn is(self, answer: bool) -> bool {
        self == Self::Test(Some(answer))
    }

    pub(super) fn succeeds(self) -> bool {
        self == Self::Works || self.is(true)
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Works => Self::Test(None),
            Self::Test(answer) => Self::Test(answer.map(|answer| !answer)),
        }
    }
}

/// What an `exit` or a `return` that is certain to run has ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ended {
    Function,
    Shell,
}

impl Walk<'_> {
    /// Reads `inner`, which is certain to run only if it is `taken`.
    pub(super) fn only_if<T>(&mut self, taken: bool, inner: impl FnOnce(&mut Self) -> T) -> T {
        let in_doubt = self.in_doubt || !taken;
        let outer = mem::replace(&mut self.in_doubt, in_doubt);
        let result = inner(self);
        self.in_doubt = outer;
        result
    }

    pub(super) fn is_certain(&self) -> bool {
        !self.in_doubt && self.ended.is_none()
    }

    pub(super) fn outcome_of(&mut self, command: &[Word]) -> Outcome {
        let Some((name, args)) = command.split_first() else {
            return Outcome::Works;
        };
        Outcome::Test(match (name.text(), args) {
            ("true" | ":", _) => Some(true),
            ("false", _) => Some(false),
            ("test", words) | ("[", [words @ .., _]) => self.answer(words),
            _ => return Outcome::Works,
        })
    }

    /// Reads `[[ … ]]`. Its `&&` and `||` are not among the tokens, so only one test has an answer.
    pub(super) fn test(&mut self, tokens: &[Token]) {
        let compares = |at: usize| at > 0 && tokens[at - 1].source.ends_with('=');
        let words: Vec<_> = (tokens.iter().enumerate())
            .map(|(at, token)| self.joined(&token.parts, compares(at)))
            .collect();
        self.outcome = Outcome::Test(self.answer(&words));
    }

    fn answer(&mut self, words: &[Word]) -> Option<bool> {
        let negated = words.len() > 1 && words[0] == "!";
        let answer = match &words[usize::from(negated)..] {
            [text] => !text.known()?.is_empty(),
            [test, text] => match (test.known()?, text.known()?) {
                ("-n", text) => !text.is_empty(),
                ("-z", text) => text.is_empty(),
                // What is missing now may have been made by then.
                (test @ ("-e" | "-d" | "-f"), _) if self.spend(limits::DISK_COST) => {
                    let found = self.state.place.path(text)?.metadata().ok()?;
                    test == "-e" || found.is_dir() == (test == "-d")
                }
                _ => return None,
            },
            [left, test, right] => match test.known()? {
                "=" | "==" => self.fits(left, right)?,
                "!=" => !self.fits(left, right)?,
                test => {
                    let number = |word: &Word| word.known()?.parse::<i64>().ok();
                    let order = number(left)?.cmp(&number(right)?);
                    match test {
                        "-eq" => order.is_eq(),
                        "-ne" => order.is_ne(),
                        "-lt" => order.is_lt(),
                        "-le" => order.is_le(),
                        "-gt" => order.is_gt(),
                        "-ge" => order.is_ge(),
                        _ => return None,
                    }
                }
            },
            _ => return None,
        };
        Some(answer != negated)
    }

    /// Whether `text` fits `pattern`, if both are known.
    pub(super) fn fits(&mut self, text: &Word, pattern: &Word) -> Option<bool> {
        let text = text.known().filter(|_| pattern.origin().is_none())?;
        let affordable = self.spend(text.len().saturating_mul(pattern.text().len()) / 4);
        let lengths = affordable.then(|| Pattern::new(pattern).matching_prefixes(text, false))?;
        Some(lengths.last() == Some(&text.len()))
    }
}
