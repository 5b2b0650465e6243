//! Edits that `git status` does not show, because git was told to leave the file alone.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hook_project::git::{self, Repository};
use hook_project::paths;

use super::Questions;

/// Files that git leaves alone, each with its hash in the index.
pub(super) type Marked = Vec<(PathBuf, String)>;

impl Questions {
    /// The files marked `--assume-unchanged` or `--skip-worktree` that differ from the index.
    pub(crate) fn unwatched_edits(
        &self,
        repository: &Repository,
        pathspecs: &[&str],
    ) -> Option<Vec<PathBuf>> {
        let top = repository.top();
        let marked = self.marked(top, pathspecs)?;
        if marked.is_empty() {
            return Some(Vec::new());
        }
        let mut question = vec![OsStr::new("hash-object"), OsStr::new("--")];
        question.extend(marked.iter().map(|(path, _)| path.as_os_str()));
        let hashes = self.ask_bytes(top, &question)?;
        let pairs = marked
            .into_iter()
            .zip(str::from_utf8(&hashes).ok()?.lines());
        Some(
            pairs
                .filter_map(|((path, old), now)| (old != now).then_some(path))
                .collect(),
        )
    }
}

pub(super) fn marked(top: &Path, pathspecs: &[&str]) -> Option<Marked> {
    const MOST_FILES: usize = 100;
    let question = ["ls-files", "-v", "--stage", "-z", "--"]
        .iter()
        .chain(pathspecs);
    let listed = git::command(top, question).run().ok()?.stdout;
    // A row is `h MODE HASH STAGE`, a tab and the name.
    let marked = listed.split(|byte| *byte == 0).filter_map(|row| {
        let row = Some(row).filter(|row| matches!(row, [b'h' | b's' | b'S', ..]))?;
        let (facts, name) = row.split_at(row.iter().position(|byte| *byte == b'\t')?);
        let hash = str::from_utf8(facts).ok()?.split(' ').nth(2)?;
        let path = top.join(paths::from_bytes(&name[1..]));
        path.symlink_metadata()
            .ok()?
            .is_file()
            .then(|| (path, hash.to_owned()))
    });
    Some(marked.take(MOST_FILES).collect())
}
