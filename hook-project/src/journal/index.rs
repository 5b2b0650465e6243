//! What git's index holds and its status is silent about. It is listed only when the index changes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::reader::stamp_of;
use super::version::{Format, Version, name_of};
use crate::git::{IndexEntry, Repository, Unwatched};

/// `core.ignoreStat` marks every file, and each one that is noted costs time at every look.
const MOST_UNWATCHED: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Index {
    stamp: Option<String>,
    pub(super) submodules: Vec<String>,
    /// The files that are marked `assume-unchanged` or `skip-worktree`, as the index has them.
    pub(super) unwatched: BTreeMap<String, Version>,
}

impl Index {
    /// Of the files below `dir`.
    pub(super) fn of(repository: &Repository, dir: &Path, format: Format, earlier: Self) -> Self {
        let found = repository.git_dir().join("index").metadata().ok();
        let stamp = found.map(|found| stamp_of(&found).0);
        if stamp == earlier.stamp {
            return earlier;
        }
        let Some(listed) = Unwatched::list(dir, &[]) else {
            return earlier;
        };
        let noted = |entry: &IndexEntry| {
            let name = name_of(&entry.path);
            let was_there = earlier.unwatched.contains_key(&name)
                || dir.join(&entry.path).symlink_metadata().is_ok();
            let version = format.listed(&entry.mode, &entry.id)?;
            was_there.then_some((name, version))
        };
        let unwatched = listed.marked.iter().filter_map(noted);
        Self {
            stamp,
            submodules: Vec::from_iter(listed.submodules.iter().map(|it| name_of(&it.path))),
            unwatched: unwatched.take(MOST_UNWATCHED).collect(),
        }
    }
}
