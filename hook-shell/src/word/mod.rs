//! An argument, as far as it can be known.

mod build;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::pattern::Pattern;

/// One argument after expansion: known text, a glob pattern, or text with unknown parts.
///
/// | Written | [`known`](Self::known) | [`text`](Self::text) | Also |
/// |---|---|---|---|
/// | `~/'a b'` | `/home/me/a b` | the same | |
/// | `*.log` | `None` | `*.log` | [`is_glob`](Self::is_glob) |
/// | `"$DIR"/*` | `None` | `$DIR/*` | [`origin`](Self::origin), [`suffix`](Self::suffix) `/*` |
/// | `$(mktemp)` | `/tmp/tmp.XXXXXXXXXX` | the same | [`is_temp`](Self::is_temp) |
///
/// `word == "text"` holds if the word is known to be that text.
#[derive(Debug, Clone, Default)]
pub struct Word {
    text: String,
    source: Option<Arc<str>>,
    holes: Vec<Hole>,
    /// The offsets in `text` of the characters that act as wildcards, in order.
    wild: Vec<usize>,
    temp: bool,
    pub(crate) globbing: Globbing,
}

/// How the shell that made a word lets its wildcards act.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Globbing {
    /// `**/` stands for any number of folders.
    pub(crate) is_deep: bool,
    /// A wildcard takes the dot that starts a name.
    pub(crate) takes_hidden: bool,
    pub(crate) is_for_files: bool,
    pub(crate) is_for_folders: bool,
}

impl Globbing {
    pub(crate) fn add(&mut self, other: Self) {
        self.is_deep |= other.is_deep;
        self.takes_hidden |= other.takes_hidden;
        self.is_for_files |= other.is_for_files;
        self.is_for_folders |= other.is_for_folders;
    }
}

/// An unknown part of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hole {
    pub(crate) span: Range<usize>,
    pub(crate) origin: Origin,
    pub(crate) producers: Range<usize>,
}

/// Where an unknown part of a word comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A variable whose value is not known or not certain. It may be empty.
    Variable,
    /// The output of `$(…)`. See [`Analysis::producers`](crate::Analysis::producers).
    Output,
    /// The name of the pipe that `<(…)` or `>(…)` opens. It names no file on disk.
    Pipe,
    /// An item handed over by `xargs`, `parallel`, `find -exec`, `fd -x`, `read` or PowerShell's
    /// `$_`. See [`Analysis::producers`](crate::Analysis::producers) for what lists the items.
    Fed,
    /// A number, such as `$$`, `$RANDOM` or `$((i + 1))`. It is never empty and has no slash.
    Number,
}

impl Word {
    /// The exact value, unless a part is unknown or a wildcard.
    pub fn known(&self) -> Option<&str> {
        (self.holes.is_empty() && self.wild.is_empty()).then_some(&self.text)
    }

    /// The value, in which wildcards and unknown parts stand as they were written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The word on the line that this came from, with its quotes and `$`. Unlike
    /// [`text`](Self::text) it holds no value from the environment, so it is the one to log.
    pub fn source(&self) -> &str {
        self.source.as_deref().unwrap_or(&self.text)
    }

    /// The text before the first unknown part, or all of it. It may hold wildcards.
    pub fn prefix(&self) -> &str {
        &self.text[..self
            .holes
            .first()
            .map_or(self.text.len(), |hole| hole.span.start)]
    }

    /// The text after the last unknown part, or all of it. It may hold wildcards.
    pub fn suffix(&self) -> &str {
        &self.text[self.holes.last().map_or(0, |hole| hole.span.end)..]
    }

    /// Where the first unknown part comes from. `None` if no part is unknown.
    pub fn origin(&self) -> Option<Origin> {
        self.first_hole().map(|hole| hole.origin)
    }

    /// Whether it has an unquoted wildcard. See [`Place::expand`](crate::Place::expand).
    pub fn is_glob(&self) -> bool {
        !self.wild.is_empty()
    }

    /// Whether it starts with what `mktemp` made in this line, and does not leave that by `..`.
    /// The random letters of the name stand as `X`.
    pub fn is_temp(&self) -> bool {
        self.temp && !self.text.split(['/', '\\']).any(|name| name == "..")
    }

    /// Whether the word could stand for `text`. Wildcards match as in file names, so neither `/`
    /// nor a leading dot, and an unknown part matches anything.
    pub fn matches(&self, text: &str) -> bool {
        Pattern::new(self).matches_path(text)
    }

    /// What follows a known `prefix`, such as the path in `of=/dev/sda` or `@body.json`.
    pub fn strip_prefix(&self, prefix: &str) -> Option<Word> {
        (self.prefix().starts_with(prefix)).then(|| self.slice(prefix.len()..self.text.len()))
    }

    /// Splits at the first `separator` outside the unknown parts, as for `NAME=value`.
    pub fn split_once(&self, separator: char) -> Option<(Word, Word)> {
        let at = self.find(|c| c == separator).next()?;
        Some(self.split_around(at, separator.len_utf8()))
    }

    /// Splits at the last `separator` outside the unknown parts, as for a directory and a name.
    pub fn rsplit_once(&self, separator: char) -> Option<(Word, Word)> {
        let at = self.find(|c| c == separator).last()?;
        Some(self.split_around(at, separator.len_utf8()))
    }

    fn split_around(&self, at: usize, width: usize) -> (Word, Word) {
        (self.slice(0..at), self.slice(at + width..self.text.len()))
    }

    /// The offsets of the known characters that pass `test`.
    pub(crate) fn find(&self, test: impl Fn(char) -> bool) -> impl Iterator<Item = usize> {
        let found = self.text.char_indices().filter(move |&(_, c)| test(c));
        found
            .map(|(at, _)| at)
            .filter(|&at| self.hole_at(at).is_none())
    }

    /// The pieces between separators, empty ones included.
    pub(crate) fn split(&self, separator: impl Fn(char) -> bool) -> impl Iterator<Item = Word> {
        let mut start = 0;
        self.find(separator)
            .chain([self.text.len()])
            .map(move |end| {
                let piece = self.slice(start..end);
                start = self.text.ceil_char_boundary((end + 1).min(self.text.len()));
                piece
            })
    }

    pub(crate) fn first_hole(&self) -> Option<&Hole> {
        self.holes.first()
    }

    pub(crate) fn holes(&self) -> &[Hole] {
        &self.holes
    }

    pub(crate) fn hole_at(&self, offset: usize) -> Option<&Hole> {
        let index = self.holes.partition_point(|hole| hole.span.end <= offset);
        self.holes
            .get(index)
            .filter(|hole| hole.span.start <= offset)
    }

    pub(crate) fn is_wild_at(&self, offset: usize) -> bool {
        self.wild.binary_search(&offset).is_ok()
    }

    /// The length of the `**/` at `offset`, if one stands there for any number of folders.
    pub(crate) fn deep_glob_at(&self, offset: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(offset);
        let starts_name = before.is_empty() || before.ends_with('/');
        let stars = ["**/", "***/"]
            .into_iter()
            .find(|stars| rest.starts_with(stars))?;
        (self.globbing.is_deep && starts_name && self.is_wild_at(offset)).then_some(stars.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Whether nothing from `offset` on is unknown or a wildcard.
    pub(crate) fn is_known_from(&self, offset: usize) -> bool {
        self.holes.last().is_none_or(|hole| hole.span.end <= offset)
            && self.wild.last().is_none_or(|&at| at < offset)
    }

    pub(crate) fn is_number(&self) -> bool {
        match &self.holes[..] {
            [] => self.text.parse::<i64>().is_ok(),
            [hole] => hole.origin == Origin::Number && hole.span.len() == self.text.len(),
            _ => false,
        }
    }
}

/// A word that is known to be this text.
impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::from(text.to_owned())
    }
}

/// A word that is known to be this text.
impl From<String> for Word {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

/// Words are equal if they have the same value, however they were written.
impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.holes == other.holes && self.wild == other.wild
    }
}

impl Eq for Word {}

impl PartialEq<str> for Word {
    fn eq(&self, other: &str) -> bool {
        self.known() == Some(other)
    }
}

impl PartialEq<&str> for Word {
    fn eq(&self, other: &&str) -> bool {
        self.known() == Some(*other)
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
