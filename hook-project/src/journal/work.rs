//! A file's uncommitted work, and whether another text holds it.
//!
//! The *work* is the lines that the file had when the turn began, still had before the command, and
//! that its commit lacks. An edit or a formatter rewrites lines, so a line also counts as held where
//! its words are.

use std::collections::BTreeSet;

use super::change::{Author, Change, Step};
use super::reader::{Held, same};

/// A fixer takes out an unused import or two. With this many lines gone, a file was cut.
const FEWEST_CUT: usize = 5;

pub(super) type Lines<'a> = BTreeSet<&'a [u8]>;

pub(super) struct Work {
    /// The file before the command.
    content: Vec<u8>,
    committed: Vec<u8>,
    /// Empty if the work was to delete lines.
    lines: Vec<Vec<u8>>,
}

impl Work {
    /// `origin` is what the file held when the turn began.
    pub(super) fn of(change: &Change, origin: &Held) -> Option<Self> {
        let (step, old) = (&change.step, change.step.old.as_ref()?);
        let content_of = |version| change.contents.of(step, version);
        // The usual answers need no run of git: the file was clean, or has only the agent's lines.
        if step.committed.as_ref() == Some(&origin.version) {
            return None;
        }
        let (content, first) = (content_of(&old.version)?, content_of(&origin.version)?);
        let now = lines(&content);
        let kept = &lines(&first) & &now;
        if kept.is_empty() && first != content {
            return None;
        }
        let committed = (step.committed.as_ref()).map_or(Some(Vec::new()), content_of)?;
        let saved = lines(&committed);
        let unsaved: Vec<_> = kept.difference(&saved).map(|line| line.to_vec()).collect();
        let lost_a_deletion = first == content && now != saved && is_reverted(step);
        (!unsaved.is_empty() || lost_a_deletion).then_some(Self {
            lines: unsaved,
            content,
            committed,
        })
    }

    /// Whether it is still in the file. An edit may take out up to half of it. A revert or a commit
    /// has to keep all.
    pub(super) fn survives_in(&self, change: &Change) -> bool {
        let after = change.after().unwrap_or_default();
        let (now, saved) = (lines(&after), lines(&self.committed));
        if self.lines.is_empty() {
            let before = lines(&self.content);
            let mut deleted = saved.difference(&before).peekable();
            return deleted.peek().is_some() && !deleted.any(|line| now.contains(line));
        }
        match is_reverted(&change.step) || change.is_committed {
            true => self.is_in(&after),
            false => has_half_the_words(&self.lines, now.difference(&saved)),
        }
    }

    /// Narrows it to the lines that were cut out of the file with nothing in their place, and says
    /// whether there are any.
    pub(super) fn narrow_to_the_cut(&mut self, change: &Change) -> bool {
        let after = change.after().unwrap_or_default();
        let now = lines(&after);
        let gained = &now - &lines(&self.content);
        let mut cut = self.lines.clone();
        cut.retain(|line| !now.contains(&line[..]));
        let is_cut = cut.len() >= gained.len() + FEWEST_CUT && !has_half_the_words(&cut, &gained);
        if is_cut {
            self.lines = cut;
        }
        is_cut
    }

    /// Whether this version of the file has all of it, if need be reworded.
    pub(super) fn is_in(&self, version: &[u8]) -> bool {
        let (theirs, own, saved) = (lines(version), lines(&self.content), lines(&self.committed));
        if self.lines.is_empty() {
            return theirs == own;
        }
        let missing = self.lines.iter().filter(|line| !theirs.contains(&line[..]));
        let missing: Vec<_> = missing.collect();
        let reworded = theirs.difference(&own).filter(|it| !saved.contains(*it));
        missing.is_empty() || has_half_the_words(missing, reworded)
    }

    /// Whether this is the same file under another name, after an edit.
    pub(super) fn became(&self, other: &[u8]) -> bool {
        other.len() <= 2 * self.content.len()
            && has_half_the_words([other], [&self.content])
            && self.is_in(other)
    }

    /// Whether most of it went into other files, which have these lines.
    pub(super) fn is_among(&self, others: &Lines) -> bool {
        is_half(&self.lines, |line| others.contains(&line[..]))
    }

    /// Whether the text has one of its lines, as a script does that replaces that line.
    pub(super) fn is_quoted_in(&self, text: &str) -> bool {
        (self.lines.iter()).any(|line| text.contains(&*String::from_utf8_lossy(line)))
    }
}

/// Whether git wrote the file, or it is as committed again.
pub(super) fn is_reverted(step: &Step) -> bool {
    step.author == Author::Git || same(&step.new, &step.committed.clone().map(Held::from))
}

fn has_half_the_words<'a, A: AsRef<[u8]> + ?Sized + 'a, B: AsRef<[u8]> + ?Sized + 'a>(
    wanted: impl IntoIterator<Item = &'a A>,
    found: impl IntoIterator<Item = &'a B>,
) -> bool {
    let wanted: Vec<_> = wanted
        .into_iter()
        .flat_map(|it| words(it.as_ref()))
        .collect();
    let found: Lines = found
        .into_iter()
        .flat_map(|it| words(it.as_ref()))
        .collect();
    is_half(&wanted, |word| found.contains(word))
}

fn is_half<T>(all: &[T], is_kept: impl Fn(&T) -> bool) -> bool {
    !all.is_empty() && 2 * all.iter().filter(|it| is_kept(it)).count() >= all.len()
}

pub(super) fn lines(content: &[u8]) -> Lines<'_> {
    let all = content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    all.filter(|line| !line.is_empty()).collect()
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    all.filter(|word| !word.is_empty())
}
