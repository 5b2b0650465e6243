//! Finding a folder's files without git.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

use super::JournalError;
use super::version::name_of;

pub(super) const MOST_FILES: usize = 100_000;

/// The files at or below a path, without caches and what a `.gitignore` in there lists.
pub(super) fn files(dir: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let walk = WalkBuilder::new(dir)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| !is_generated(entry))
        .build();
    walk.flatten().filter(|entry| !is_folder(entry))
}

pub(super) fn names(dir: &Path) -> Result<Vec<String>, JournalError> {
    let names: Vec<_> = files(dir)
        .filter_map(|entry| Some(name_of(entry.path().strip_prefix(dir).ok()?)))
        .take(MOST_FILES + 1)
        .collect();
    if names.len() > MOST_FILES {
        return Err(JournalError::TooManyFiles(dir.to_owned()));
    }
    Ok(names)
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_generated(entry: &DirEntry) -> bool {
    is_folder(entry) && crate::generated::is_skipped(entry.path())
}
