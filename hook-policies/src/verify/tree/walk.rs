//! Finding a folder's files without git.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

use super::{File, TooManyFiles, is_bookkeeping};

pub(super) const MOST_FILES: usize = 100_000;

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
    is_folder(entry) && hook_project::generated::is_skipped(entry.path())
}
