//! Programs that start other programs. Each is a pure function from its words to what it starts.

mod feeders;
mod prefixes;
mod remote;
mod runners;
mod shells;
mod windows;

use base64::Engine;

pub(crate) use self::feeders::search_roots;
pub(crate) use self::shells::dialect_of;
pub(crate) use self::windows::{block_body, is_block};
use crate::syntax::is_name;
use crate::{Dialect, Invocation, Options, Word};

/// Something that a wrapper starts, and how.
pub(crate) struct Launch {
    pub(crate) code: Code,
    pub(crate) env: Vec<(String, Word)>,
    pub(crate) clears_env: bool,
    pub(crate) dir: Option<Word>,
    pub(crate) remote: bool,
    /// Whether the wrapper keeps standard input for itself.
    pub(crate) takes_input: bool,
}

pub(crate) enum Code {
    /// A program and its arguments.
    Command(Vec<Word>),
    /// The text for a new shell, with `$0`, `$1` and so on.
    Script(Word, Dialect, Vec<Word>),
    /// The same from a file, or from standard input.
    File(Option<Word>, Dialect, Vec<Word>),
}

impl Launch {
    pub(crate) fn new(code: Code) -> Self {
        Self {
            code,
            env: Vec::new(),
            clears_env: false,
            dir: None,
            remote: false,
            takes_input: false,
        }
    }

    fn command(words: &[Word]) -> Option<Self> {
        (!words.is_empty()).then(|| Self::new(Code::Command(words.to_vec())))
    }

    /// The words joined by blanks and handed to `sh -c`.
    fn script<'a>(words: impl IntoIterator<Item = &'a Word>) -> Option<Self> {
        let text = Word::join(words, " ");
        (!text.is_empty()).then(|| Self::new(Code::Script(text, Dialect::Bash, Vec::new())))
    }

    /// A shell that reads its standard input.
    fn shell() -> Self {
        Self::new(Code::File(None, Dialect::Bash, Vec::new()))
    }

    fn in_dir(mut self, dir: Option<&Word>) -> Self {
        self.dir = dir.cloned().or(self.dir);
        self
    }

    /// Adds the `NAME=value` words among `words`.
    fn with_env<'a>(mut self, words: impl IntoIterator<Item = &'a Word>) -> Self {
        self.env.extend(words.into_iter().filter_map(assignment));
        self
    }

    fn remote(mut self) -> Self {
        self.remote = true;
        self
    }
}

/// What `run`, which is listed at `index`, starts.
pub(crate) fn launches(run: &Invocation, index: usize) -> Vec<Launch> {
    let one = || {
        prefixes::launch(run)
            .or_else(|| shells::launch(run))
            .or_else(|| runners::launch(run))
            .or_else(|| remote::launch(run))
            .or_else(|| windows::launch(run))
    };
    feeders::launches(run, index).unwrap_or_else(|| one().into_iter().collect())
}

fn assignment(word: &Word) -> Option<(String, Word)> {
    let (name, value) = word.split_once('=')?;
    Some((name.known().filter(|name| is_name(name))?.to_owned(), value))
}

/// Splits `words` after the leading `NAME=value` ones.
fn leading_assignments(words: &[Word]) -> (&[Word], &[Word]) {
    words.split_at(
        words
            .iter()
            .take_while(|word| word.prefix().contains('='))
            .count(),
    )
}

/// Reads options up to the first operand.
fn leading(description: &'static str, words: &[Word]) -> crate::Arguments {
    Options::new(description).stop_at_operand().read(words)
}

/// As [`leading`], for a program whose long options must be spelled out.
fn leading_exact(description: &'static str, words: &[Word]) -> crate::Arguments {
    Options::new(description)
        .stop_at_operand()
        .no_abbreviations()
        .read(words)
}

/// The words after a leading `--`, or all of them.
fn after_dashes(words: &[Word]) -> &[Word] {
    match words {
        [first, rest @ ..] if first == "--" => rest,
        _ => words,
    }
}

pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let text: String = text.split_whitespace().collect();
    base64::engine::general_purpose::STANDARD.decode(text).ok()
}
