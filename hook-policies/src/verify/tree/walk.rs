//! CheckResult a folder's files without git.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

use super::{File, TooManyFiles, is_bookkeeping};

pub(super) const MOST_FILES: usize = 100_000;

/// A folder without git seldom has a `.gitignore` to name these.
const GENERATED: [&str; 9] = [
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".tox",
    ".pytest_cache",
    ".mypy_cache",
    "__pycache__",
    "node_modules",
];

/// Cargo's `target` and other caches hold the first, virtual environments the second, and .NET's
/// `obj` the third.
const MARKS_OF_GENERATED: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "project.assets.json"];

pub(super) fn files(dir: &Path) -> Result<Vec<File>, TooManyFiles> {
    let walk = WalkBuilder::new(dir)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| !is_generated(entry))
        .build();
    let files: Vec<_> = walk
        .flatten()
        .filter(|entry| !is_folder(entry))
        .filter_map(|entry| {
            Some(File {
                path: entry.path().strip_prefix(dir).ok()?.to_owned(),
                is_executable: None,
            })
        })
        .filter(|file| !is_bookkeeping(&file.name()))
        .take(MOST_FILES + 1)
        .collect();
    if files.len() > MOST_FILES {
        return Err(TooManyFiles(dir.to_owned()));
    }
    Ok(files)
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_generated(entry: &DirEntry) -> bool {
    let holds = |mark: &&str| entry.path().join(mark).exists();
    is_folder(entry)
        && (GENERATED.iter().any(|name| entry.file_name() == *name)
            || MARKS_OF_GENERATED.iter().any(holds))
}
