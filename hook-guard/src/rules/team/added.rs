//! Which matches of a `content` regex a change adds, as against those that were already there.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use hook_project::config::{ConfigError, Entry, Pattern, Rule};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this the diff stops looking for the smallest answer, and takes larger stretches as changed.
const DIFF_PATIENCE: Duration = Duration::from_millis(300);

/// A text before and after a change. They are compared only once a regex has matched.
pub(crate) struct Rewrite<'a> {
    old: &'a str,
    new: &'a str,
    sides: OnceCell<[Side<'a>; 2]>,
}

/// The old text or the new, by line.
struct Side<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// For a line that the other side lacks, the number of its stretch of changed lines.
    hunks: Vec<Option<usize>>,
    /// Equal for lines, of either side, that differ only in the blanks around them.
    wordings: Vec<usize>,
}

/// A match that touches a changed line.
struct Touch<'a> {
    text: &'a str,
    line: usize,
    hunk: usize,
    wording: usize,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn new(old: &'a str, new: &'a str) -> Self {
        Self {
            old: old.trim_start_matches('\u{feff}'),
            new: new.trim_start_matches('\u{feff}'),
            sides: OnceCell::new(),
        }
    }

    pub(crate) fn new_text(&self) -> &'a str {
        self.new
    }

    /// The lines, counted from 1, on which the change adds a match of `content` that the rule's
    /// `unless` does not excuse.
    pub(crate) fn offending_lines(
        &self,
        rule: &Entry<Rule>,
        content: &Pattern,
    ) -> Result<Vec<usize>, ConfigError> {
        let found = rule.find_all(content, self.new)?;
        if found.is_empty() {
            return Ok(Vec::new());
        }
        let [old, new] = self.sides.get_or_init(|| self.compare());
        let mut added = new.touches(found);
        let mut removed = match self.old {
            "" => Vec::new(),
            text => old.touches(rule.find_all(content, text)?),
        };
        // A match is old if its line has only moved, or if the line was edited around it.
        cancel(&mut added, &mut removed, |it| (it.wording, it.text));
        cancel(&mut added, &mut removed, |it| (it.hunk, it.text));
        if let Some(unless) = rule.unless.as_ref().filter(|_| !added.is_empty())
            && rule.matches_text(unless, &new.changed_text())?
        {
            return Ok(Vec::new());
        }
        let mut lines: Vec<_> = added.iter().map(|touch| touch.line + 1).collect();
        lines.dedup();
        Ok(lines)
    }

    fn compare(&self) -> [Side<'a>; 2] {
        let lines = |text: &'a str| Vec::from_iter(text.split_inclusive('\n'));
        let (old_lines, new_lines) = (lines(self.old), lines(self.new));
        let mut wordings = HashMap::new();
        let mut old = Side::new(self.old, &old_lines, &mut wordings);
        let mut new = Side::new(self.new, &new_lines, &mut wordings);
        let deadline = Some(Instant::now() + DIFF_PATIENCE);
        let steps =
            capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);
        let mut hunk = 0;
        for step in steps {
            match step.as_tag_tuple() {
                (DiffTag::Equal, ..) => hunk += 1,
                (_, removed, added) => {
                    old.hunks[removed].fill(Some(hunk));
                    new.hunks[added].fill(Some(hunk));
                }
            }
        }
        // An empty text has no line, and a regex such as `^$` still matches it.
        if new_lines.is_empty() {
            new = Side::new(self.new, &[""], &mut wordings);
            new.hunks[0] = Some(hunk);
        }
        [old, new]
    }
}

impl<'a> Side<'a> {
    fn new(text: &'a str, lines: &[&'a str], wordings: &mut HashMap<&'a str, usize>) -> Self {
        let start = |end: &mut usize, line: &&str| Some(std::mem::replace(end, *end + line.len()));
        let wording = |line: &&'a str| {
            let next = wordings.len();
            *wordings.entry(line.trim()).or_insert(next)
        };
        Self {
            text,
            starts: lines.iter().scan(0, start).collect(),
            hunks: vec![None; lines.len()],
            wordings: lines.iter().map(wording).collect(),
        }
    }

    fn touches(&self, matches: Vec<Range<usize>>) -> Vec<Touch<'a>> {
        let line_at = |offset: usize| self.starts.partition_point(|start| *start <= offset) - 1;
        let touch = |found: Range<usize>| {
            let mut lines = line_at(found.start)..=line_at(found.end.max(found.start + 1) - 1);
            let (line, hunk) = lines.find_map(|line| Some((line, self.hunks[line]?)))?;
            Some(Touch {
                text: &self.text[found],
                line,
                hunk,
                wording: self.wordings[line],
            })
        };
        matches.into_iter().filter_map(touch).collect()
    }

    fn changed_text(&self) -> String {
        let lines = self.text.split_inclusive('\n').zip(&self.hunks);
        lines
            .filter_map(|(line, hunk)| hunk.map(|_| line))
            .collect()
    }
}

/// Takes out of both lists each pair that has one key.
fn cancel<T, K: Eq + Hash>(added: &mut Vec<T>, removed: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut unpaired = HashMap::<K, Vec<T>>::new();
    for old in removed.drain(..) {
        unpaired.entry(key(&old)).or_default().push(old);
    }
    added.retain(|new| unpaired.get_mut(&key(new)).and_then(Vec::pop).is_none());
    removed.extend(unpaired.into_values().flatten());
}
