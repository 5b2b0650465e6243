//! Making a word out of text and other words, so that its unknown parts and wildcards stay in place.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use super::{Hole, Origin, Word};

impl Word {
    pub(crate) fn unknown(shown: &str, origin: Origin, producers: Range<usize>) -> Self {
        let span = 0..shown.len();
        Self {
            holes: vec![Hole {
                span,
                origin,
                producers,
            }],
            ..Self::from(shown)
        }
    }

    pub(crate) fn variable(shown: &str) -> Self {
        Self::unknown(shown, Origin::Variable, 0..0)
    }

    pub(crate) fn join<'a>(words: impl IntoIterator<Item = &'a Word>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.into_iter().enumerate() {
            if index > 0 {
                joined.push_str(separator);
            }
            joined.push(word);
        }
        joined
    }

    pub(crate) fn with_source(mut self, source: &Arc<str>) -> Self {
        self.source = Some(Arc::clone(source));
        self
    }

    /// The word for another analysis, in which the places of its producers mean nothing.
    pub(crate) fn without_producers(&self) -> Self {
        let mut word = self.clone();
        word.holes.iter_mut().for_each(|hole| hole.producers = 0..0);
        word
    }

    pub(crate) fn into_temp(mut self) -> Self {
        self.temp = true;
        self
    }

    /// Lets every `*`, `?` and `[…]` act as a wildcard, as in an unquoted expansion.
    pub(crate) fn into_pattern(mut self) -> Self {
        let bytes = self.text.as_bytes();
        let bracket = bytes.iter().rposition(|&byte| byte == b']').unwrap_or(0);
        let acts = |&at: &usize| match bytes[at] {
            b'*' | b'?' => true,
            b'[' => at + 1 < bracket,
            b'!' | b'@' | b'+' => bytes.get(at + 1) == Some(&b'('),
            _ => false,
        };
        let wild = (0..bytes.len()).filter(acts);
        self.wild = wild.filter(|&at| self.hole_at(at).is_none()).collect();
        self
    }

    /// Makes every wildcard an ordinary character.
    pub(crate) fn into_literal(mut self) -> Self {
        self.wild.clear();
        self
    }

    /// A word that is made from this one in a way that is not known.
    pub(crate) fn as_unknown(&self) -> Self {
        match self.first_hole() {
            Some(hole) => Self::unknown(&self.text, hole.origin, hole.producers.clone()),
            None => Self::variable(&self.text),
        }
    }

    /// With forward slashes, which every shell on Windows takes too.
    pub(crate) fn from_path(path: &Path) -> Self {
        Self::from(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
    }

    /// If the only unknown parts are numbers, a known word in which they stand as they were written.
    /// That is enough to tell where a directory such as `/tmp/build.$$` lies.
    pub(crate) fn with_numbers_as_text(&self) -> Word {
        let mut word = self.clone();
        if self.holes.iter().all(|hole| {
            hole.origin == Origin::Number && !self.text[hole.span.clone()].contains(['/', '\\'])
        }) {
            word.holes.clear();
        }
        word
    }

    /// Rewrites the text between the unknown parts.
    pub(crate) fn map_known(&self, rewrite: impl Fn(&str) -> String) -> Word {
        let (mut word, mut start) = (Word::default(), 0);
        for hole in &self.holes {
            word.push_str(&rewrite(&self.text[start..hole.span.start]));
            word.push(&self.slice(hole.span.clone()));
            start = hole.span.end;
        }
        word.push_str(&rewrite(&self.text[start..]));
        word
    }

    /// Bash source that gives this word back.
    pub(crate) fn quoted(&self) -> Word {
        let (mut word, mut start) = (Word::from("'"), 0);
        for at in self.wild.iter().copied().chain([self.text.len()]) {
            word.push(
                &self
                    .slice(start..at)
                    .map_known(|text| text.replace('\'', r"'\''")),
            );
            word.push_str("'");
            if let Some(wildcard) = self.text.get(at..at + 1) {
                word.push_str(wildcard);
                word.push_str("'");
            }
            start = at + 1;
        }
        word
    }

    pub(crate) fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub(crate) fn push(&mut self, other: &Word) {
        let shift = self.text.len();
        self.temp |= shift == 0 && other.temp;
        self.globbing.add(other.globbing);
        self.text.push_str(&other.text);
        self.wild.extend(other.wild.iter().map(|at| at + shift));
        self.holes.extend(other.holes.iter().map(|hole| Hole {
            span: hole.span.start + shift..hole.span.end + shift,
            ..hole.clone()
        }));
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Word {
        let Range { start, end } = range;
        let holes = &self.holes[self.holes.partition_point(|hole| hole.span.end <= start)..];
        let wild = &self.wild[self.wild.partition_point(|&at| at < start)..];
        let cut = |hole: &Hole| Hole {
            span: hole.span.start.max(start) - start..hole.span.end.min(end) - start,
            ..hole.clone()
        };
        Word {
            text: self.text[start..end].to_owned(),
            source: self.source.clone(),
            holes: holes
                .iter()
                .take_while(|hole| hole.span.start < end)
                .map(cut)
                .collect(),
            wild: wild
                .iter()
                .take_while(|&&at| at < end)
                .map(|at| at - start)
                .collect(),
            temp: self.temp && start == 0,
            globbing: self.globbing,
        }
    }

    /// Puts `value` in place of each known `marker`.
    pub(crate) fn replace(&self, marker: &str, value: &Word) -> Word {
        let mut replaced = Word {
            source: self.source.clone(),
            ..Word::default()
        };
        let mut start = 0;
        for (at, _) in self.text.match_indices(marker) {
            if !marker.is_empty() && self.hole_at(at).is_none() {
                replaced.push(&self.slice(start..at));
                replaced.push(value);
                start = at + marker.len();
            }
        }
        replaced.push(&self.slice(start..self.text.len()));
        replaced
    }
}
