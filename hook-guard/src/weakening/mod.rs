//! Finds the ways in which a finished change makes a check easier to pass: a deleted test, a skip,
//! a removed assertion, a suppressed lint or looser settings.
//!
//! It reads no file and starts nothing. Give it all the files of a change at once, so that it can
//! tell a test that moved from one that was deleted.
//!
//! ```
//! use hook_guard::weakening::{self, Revision};
//!
//! let revision = Revision {
//!     path: "tests/test_app.py",
//!     old: Some("def test_add():\n    assert add(1, 2) == 3\n"),
//!     new: Some("def test_add():\n    add(1, 2)\n"),
//! };
//! let notices = weakening::find(&[revision], &["pytest"]);
//! assert_eq!(notices[0].rule.id, "assertion-removed");
//! assert_eq!((notices[0].path.as_str(), notices[0].line), ("tests/test_app.py", 2));
//! ```

mod checks;
mod languages;
mod lost_assertions;
mod lost_tests;
mod pairing;
mod rule;
mod skips;
mod source;
mod suppressions;
mod vague;

use std::fmt;
use std::path::Path;

use hook_project::{excerpt, generated, mask};
use pairing::Pairing;
pub use rule::{RULES, Rule};
use source::Source;

/// A file with more bytes than this is data or generated, and is not read.
pub const MOST_BYTES: usize = 1 << 20;

/// Folders of other people's code, and of samples that only look like tests and settings.
const FOREIGN_FOLDERS: &str = "vendor third_party testdata fixtures __fixtures__";

/// One file before and after a change.
#[derive(Clone, Copy, Debug)]
pub struct Revision<'a> {
    /// Its path from the project's root, with `/` between folders.
    pub path: &'a str,
    /// What it held, or `None` if it is new.
    pub old: Option<&'a str>,
    /// What it holds now, or `None` if it is gone.
    pub new: Option<&'a str>,
}

/// One place where a change weakened a test or a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// The rule that found it.
    pub rule: &'static Rule,
    /// The file, as in its [`Revision`].
    pub path: String,
    /// The line, from 1. For something that is gone, this is the line in the old content.
    pub line: usize,
    /// What happened, as in "deleted the test `test_add`".
    pub what: String,
}

impl Notice {
    fn new(rule: &'static Rule, path: &str, line: usize, what: String) -> Self {
        Self {
            rule,
            path: path.to_owned(),
            line,
            what,
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (path, id) = (self.path.escape_debug(), self.rule.id);
        write!(f, "{path}:{} {} ({id})", self.line, self.what)
    }
}

/// Whether [`find`] looks into this file at all, which spares a caller reading the others.
pub fn reads(path: &str, check_lines: &[&str]) -> bool {
    let is_foreign = |folder| generated::is_cache(folder) || lists(FOREIGN_FOLDERS, folder);
    !path.split('/').any(is_foreign)
        && (languages::of(path).is_some() || checks::reads(path, check_lines))
}

/// Every weakening in a change, by file and line. `check_lines` are the command lines of the
/// project's checks: a script or a task that one of them names is part of a check.
pub fn find(change: &[Revision], check_lines: &[&str]) -> Vec<Notice> {
    let is_small = |text: Option<&str>| text.is_none_or(|text| text.len() <= MOST_BYTES);
    let change: Vec<_> = change
        .iter()
        .filter(|file| is_small(file.old) && is_small(file.new) && reads(file.path, check_lines))
        .map(|file| Revision {
            path: file.path,
            old: file.old.map(|text| text.trim_start_matches('\u{feff}')),
            new: file.new.map(|text| text.trim_start_matches('\u{feff}')),
        })
        .collect();
    let (old, new): (Vec<_>, Vec<_>) = change
        .iter()
        .filter_map(|file| {
            let language = languages::of(file.path)?;
            let read = |text| Source::new(file.path, Option::unwrap_or(text, ""), language);
            Some((read(file.old), read(file.new)))
        })
        .unzip();
    let pairing = Pairing::new(&old, &new);
    let mut notices = [
        lost_tests::find(&pairing),
        lost_assertions::find(&pairing),
        skips::find(&pairing),
        suppressions::find(&old, &new),
        checks::find(&change, check_lines),
    ]
    .concat();
    notices.sort_by(|a, b| (&a.path, a.line, a.rule.id).cmp(&(&b.path, b.line, b.rule.id)));
    notices.dedup_by(|a, b| (&a.path, a.line, a.rule) == (&b.path, b.line, b.rule));
    notices
}

/// A piece of a file as a notice shows it: short, on one line and without secrets.
fn quote(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(40).collect();
    let shown = mask::mask_sparingly(&excerpt::plain(&words.join(" "))).to_string();
    format!("`{}`", excerpt::start(&shown, 60))
}

/// Whether one of the space-separated `names` fits. A name may have one `*` for any text.
fn lists(names: &str, word: &str) -> bool {
    names.split_ascii_whitespace().any(|name| fits(name, word))
}

fn fits(name: &str, word: &str) -> bool {
    match name.split_once('*') {
        Some((start, end)) => word
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => name == word,
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn folder(path: &str) -> &Path {
    Path::new(path).parent().unwrap_or(Path::new(""))
}

/// Removes the first item that fits, and says whether there was one.
fn take<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool) -> bool {
    let found = items.iter().position(fits);
    found.map(|index| items.remove(index)).is_some()
}

#[cfg(test)]
mod tests;
