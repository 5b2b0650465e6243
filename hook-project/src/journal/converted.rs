//! Committed files whose bytes on the disk are not the bytes that git stores.
//!
//! Line endings, LFS and other filters do that. Git calls such a file unchanged, yet its object
//! would not bring it back. So each is read once and noted here. One that differs only by CRLF needs
//! no copy, since it can be made from the object.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::reader::{Held, Reader};
use super::version::Version;
use super::{Journal, objects};
use crate::state::file_name;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Converted {
    /// For each name, the version in git and what the disk has for it.
    files: BTreeMap<String, (Version, Held)>,
    #[serde(skip)]
    pub(super) has_changed: bool,
}

impl Converted {
    pub(super) fn record_name(checkout: &str) -> String {
        format!("checkouts/{}-converted", file_name(checkout))
    }

    /// What the disk holds while git calls the file equal to this version.
    pub(super) fn on_disk(&self, name: &str, committed: &Version) -> Held {
        match self.files.get(name) {
            Some((stored, held)) if stored == committed => held.clone(),
            _ => committed.clone().into(),
        }
    }

    /// The version in git of a file that is converted.
    pub(super) fn committed(&self, name: &str) -> Option<Version> {
        self.files.get(name).map(|(stored, _)| stored.clone())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&String, &Held)> {
        self.files.iter().map(|(name, (_, held))| (name, held))
    }

    /// Reads a file that git calls equal to `committed`.
    pub(super) fn check(
        &mut self,
        journal: &Journal,
        reader: &Reader,
        name: &str,
        committed: &Version,
        known: Option<&Held>,
    ) {
        let is_in_git = |id: &str, content: &[u8]| {
            id == committed.id()
                || from_crlf(content)
                    .is_some_and(|lf| journal.format().id_of(&lf) == committed.id())
        };
        let found = reader.read_unless(name, known, is_in_git);
        match found.filter(|held| held.version.id() != committed.id()) {
            Some(held) => {
                let noted = (committed.clone(), held);
                self.files.insert(name.to_owned(), noted);
                self.has_changed = true;
            }
            None => self.has_changed |= self.files.remove(name).is_some(),
        }
    }
}

/// The files of a repository's commit that may be converted: those of another size on the disk, and
/// those with a filter. It is asked once, at the first look.
pub(super) fn suspects(journal: &Journal, prefix: &str, commit: &str) -> Vec<(String, Version)> {
    let dir = journal.path_of(prefix);
    let question = ["ls-files", "-z", "--", ".", ":(exclude,attr:!filter)"];
    let filtered = objects::ask(&dir, &question).unwrap_or_default();
    let filtered: BTreeSet<_> = filtered.split('\0').collect();
    let files = objects::list(&dir, commit, &["--long"]).unwrap_or_default();
    let suspect = |file: objects::Listed| {
        let name = format!("{prefix}{}", file.name);
        let size = journal.path_of(&name).symlink_metadata().ok()?.len();
        let version = journal.format().listed(&file.mode, &file.id)?;
        (Some(size) != file.size || filtered.contains(&*file.name)).then_some((name, version))
    };
    files.into_iter().filter_map(suspect).collect()
}

pub(super) fn to_crlf(content: &[u8]) -> Vec<u8> {
    let lines: Vec<_> = content.split(|byte| *byte == b'\n').collect();
    lines.join(&b"\r\n"[..])
}

/// The content that [`to_crlf`] would turn into this one.
fn from_crlf(content: &[u8]) -> Option<Vec<u8>> {
    let mut lf = content.to_vec();
    lf.retain(|byte| *byte != b'\r');
    (to_crlf(&lf) == content).then_some(lf)
}
