//! What a checkout holds, by content.
//!
//! A [`Snapshot`] is a commit plus what differs from it. Equal snapshots mean equal content, which
//! settles most stops. Unequal ones may still hold the same files, as before and after a commit, and
//! their [`Listing`]s decide.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hook_core::Globs;
use serde::{Deserialize, Serialize};

use super::change::{Author, Change, Step};
use super::reader::Held;
use super::scan::{Seen, checkout_at, is_bookkeeping};
use super::version::{SUBMODULE, Version};
use super::{Journal, JournalError, objects};
use crate::state::digest;

/// The files of a checkout at one moment, without those that git ignores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    commit: Option<String>,
    /// The version of each path that may differ from the commit, or `None` if it is gone.
    changes: BTreeMap<String, Option<Version>>,
}

impl Snapshot {
    pub(super) fn of(seen: &Seen) -> Self {
        let files = seen.files.iter().filter(|(_, file)| !file.is_unwatched);
        let files = files.map(|(name, file)| {
            let version = file.held.as_ref().map(|held| held.version.clone());
            (name.clone(), version)
        });
        let nested = seen.repositories.iter().filter_map(|(prefix, head)| {
            let version = Version::new(SUBMODULE, head.commit.as_deref().unwrap_or_default());
            Some((prefix.strip_suffix('/')?.to_owned(), Some(version)))
        });
        Self {
            commit: seen.repositories.get("").and_then(|it| it.commit.clone()),
            changes: files.chain(nested).collect(),
        }
    }

    fn of_commit(commit: Option<&str>) -> Self {
        Self {
            commit: commit.map(|id| id.trim().to_owned()),
            changes: BTreeMap::new(),
        }
    }

    /// The commit that a branch, a tag or any other revision names in the repository of `dir`.
    ///
    /// # Errors
    ///
    /// If git knows no such commit.
    pub fn at(dir: &Path, revision: &str) -> Result<Self, JournalError> {
        let commit = format!("{revision}^{{commit}}");
        match objects::ask(dir, &["rev-parse", "--verify", "--end-of-options", &commit]) {
            Some(id) => Ok(Self::of_commit(Some(&id))),
            None => Err(JournalError::UnknownRevision(revision.to_owned())),
        }
    }

    /// The latest commit behind `HEAD` that a remote has, or no files if it has none of them.
    /// `None` without a remote.
    pub fn published(dir: &Path) -> Option<Self> {
        let ask = |question: &[&str]| objects::ask(dir, question);
        ask(&["remote"]).filter(|remotes| !remotes.is_empty())?;
        let ahead = ask(&["rev-list", "--boundary", "HEAD", "--not", "--remotes", "--"])?;
        if ahead.is_empty() {
            return Self::at(dir, "HEAD").ok();
        }
        let boundary = ahead.lines().find_map(|line| line.strip_prefix('-'));
        Some(Self::of_commit(boundary))
    }

    /// The id of the last commit, if there is one.
    pub fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }

    /// The last commit alone. `None` if there is none.
    pub fn committed(&self) -> Option<Self> {
        self.commit().map(|commit| Self::of_commit(Some(commit)))
    }

    /// Stands for the snapshot, where only equality matters.
    pub fn digest(&self) -> String {
        digest(serde_json::to_vec(self).unwrap_or_default())
    }
}

/// Every file of a [`Snapshot`] with its version, however much of it is committed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing(BTreeMap<String, Version>);

impl Listing {
    /// A commit that git no longer has stands in for its own files, which then all look changed.
    fn add_commit(&mut self, journal: &Journal, prefix: &str, commit: &str) {
        if commit.is_empty() {
            return;
        }
        let Some(files) = objects::list(&journal.path_of(prefix), commit, &[]) else {
            let stand_in = Version::new(SUBMODULE, commit);
            self.0.insert(format!("{prefix}.git"), stand_in);
            return;
        };
        for file in files {
            let name = format!("{prefix}{}", file.name);
            let version = match journal.format().listed(&file.mode, &file.id) {
                Some(version) => journal.converted().on_disk(&name, &version).version,
                None => Version::new(SUBMODULE, &file.id),
            };
            self.add(journal, name, version);
        }
    }

    /// A submodule that is checked out is listed file by file, so that globs see into it.
    fn add(&mut self, journal: &Journal, name: String, version: Version) {
        if version.mode() == SUBMODULE && checkout_at(&journal.path_of(&name)).is_some() {
            self.add_commit(journal, &format!("{name}/"), version.id());
        } else {
            self.0.insert(name, version);
        }
    }

    pub(super) fn ids(&self) -> BTreeSet<&str> {
        self.0.values().map(Version::id).collect()
    }

    pub(super) fn held(&self, name: &str) -> Option<Held> {
        self.0.get(name).cloned().map(Held::from)
    }

    /// Whether it has a file of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The paths that were added, removed or changed.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let changed = self.0.iter();
        let changed = changed.filter(|(name, id)| other.0.get(*name) != Some(id));
        let added = other.0.iter().filter(|(name, _)| !self.contains(name));
        changed.chain(added).map(|(name, _)| name.clone()).collect()
    }

    /// Stands for the names and contents of the files that match. No globs match every file.
    pub fn fingerprint(&self, files: &Globs) -> String {
        let matching = self.0.iter();
        let matching = matching.filter(|(name, _)| files.is_empty() || files.is_match(name));
        let rows = matching.flat_map(|(name, it)| [name, "\0", it.mode(), " ", it.id(), "\0"]);
        digest(rows.collect::<String>())
    }
}

impl Journal {
    /// All the files of a snapshot of this checkout.
    pub fn listing(&self, snapshot: &Snapshot) -> Listing {
        let mut listing = Listing::default();
        listing.add_commit(self, "", snapshot.commit().unwrap_or_default());
        // A submodule sorts before the changes inside it, so its commit is replaced first.
        for (name, version) in &snapshot.changes {
            if version.as_ref().is_some_and(|it| it.mode() == SUBMODULE) {
                let folder = format!("{name}/");
                listing.0.retain(|path, _| !path.starts_with(&folder));
            }
            match version {
                Some(version) => listing.add(self, name.clone(), version.clone()),
                None => drop(listing.0.remove(name)),
            }
        }
        listing.0.retain(|name, _| !is_bookkeeping(name));
        listing
    }

    /// How one listing differs from another. Nothing says who did it, so all is the agent's.
    pub fn between(&self, old: &Listing, new: &Listing) -> Vec<Change> {
        let step = |name: String| Step {
            committed: self.converted().committed(&name),
            ..Step::new(&name, Author::Agent, old.held(&name), new.held(&name))
        };
        let steps = old.differences(new).into_iter().map(step).collect();
        let seen = self.seen(&self.activity()).unwrap_or_default();
        Change::all(self, steps, seen.nested().collect())
    }

    /// How the working files differ from a commit.
    ///
    /// # Errors
    ///
    /// If git knows no such commit, or the checkout cannot be looked at.
    pub fn since(&self, revision: &str) -> Result<Vec<Change>, JournalError> {
        let (then, now) = (Snapshot::at(&self.checkout, revision)?, self.snapshot()?);
        Ok(self.between(&self.listing(&then), &self.listing(&now)))
    }
}
