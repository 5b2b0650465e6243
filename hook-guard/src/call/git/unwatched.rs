//! Edits that `git status` does not show, because git was told to leave the file alone.

use std::ffi::OsStr;
use std::path::PathBuf;

use hook_project::git::Repository;

use super::Questions;

/// More names than this may not fit on a command line.
const MOST_FILES: usize = 100;

impl Questions {
    /// The files marked `--assume-unchanged` or `--skip-worktree` that differ from the index.
    pub(crate) fn unwatched_edits(
        &self,
        repository: &Repository,
        pathspecs: &[&str],
    ) -> Option<Vec<PathBuf>> {
        let top = repository.top();
        let unwatched = self.unwatched(top, pathspecs)?;
        let marked = (unwatched.marked.iter()).map(|entry| (top.join(&entry.path), &entry.id));
        let present =
            marked.filter(|(path, _)| path.symlink_metadata().is_ok_and(|it| it.is_file()));
        let present: Vec<_> = present.take(MOST_FILES).collect();
        if present.is_empty() {
            return Some(Vec::new());
        }
        let mut question = vec![OsStr::new("hash-object"), OsStr::new("--")];
        question.extend(present.iter().map(|(path, _)| path.as_os_str()));
        let ids = self.ask_bytes(top, &question)?;
        let pairs = present.into_iter().zip(str::from_utf8(&ids).ok()?.lines());
        let edited = pairs.filter_map(|((path, staged), now)| (staged != now).then_some(path));
        Some(edited.collect())
    }
}
