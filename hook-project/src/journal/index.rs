//! What git's index holds and its status is silent about. It is listed only when the index changes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::objects;
use super::reader::stamp_of;
use super::version::{Format, SUBMODULE, Version, path_of};
use crate::git::Repository;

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
        let Some(listing) = objects::ask(dir, &["ls-files", "--stage", "-v", "-z"]) else {
            return earlier;
        };
        let mut index = Self {
            stamp,
            ..Self::default()
        };
        for (entry, name) in listing.split('\0').filter_map(|row| row.split_once('\t')) {
            let mut fields = entry.split(' ');
            let [tag, mode, id] = [(); 3].map(|()| fields.next().unwrap_or_default());
            // A sparse checkout marks the files that it leaves out.
            let was_there = || {
                earlier.unwatched.contains_key(name)
                    || dir.join(path_of(name)).symlink_metadata().is_ok()
            };
            if mode == SUBMODULE {
                index.submodules.push(name.to_owned());
            } else if matches!(tag, "h" | "s" | "S")
                && index.unwatched.len() < MOST_UNWATCHED
                && was_there()
            {
                let version = format.listed(mode, id);
                (index.unwatched).extend(version.map(|it| (name.to_owned(), it)));
            }
        }
        index
    }
}
