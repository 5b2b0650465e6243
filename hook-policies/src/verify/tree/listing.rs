//! Every file of a snapshot with its id, however much of it is committed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hook_core::Globs;
use hook_project::git;
use hook_project::state::digest;

use super::{GITLINK, Snapshot, checkout_at, is_bookkeeping};

#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::verify) struct Listing(BTreeMap<String, String>);

impl Listing {
    /// A commit that git no longer has stands in for its own files, which then all look changed.
    pub(in crate::verify) fn of(snapshot: &Snapshot, dir: &Path) -> Self {
        let mut listing = Self::default();
        listing.add_commit(dir, "", snapshot.commit.as_deref().unwrap_or_default());
        // A submodule sorts before the changes inside it, so its commit is replaced first.
        for (name, id) in &snapshot.changes {
            if id.as_ref().is_some_and(|id| id.starts_with(GITLINK)) {
                let folder = format!("{name}/");
                listing.0.retain(|path, _| !path.starts_with(&folder));
            }
            match id {
                Some(id) => listing.add(dir, name.clone(), id.clone()),
                None => drop(listing.0.remove(name)),
            }
        }
        listing.0.retain(|name, _| !is_bookkeeping(name));
        listing
    }

    fn add_commit(&mut self, top: &Path, prefix: &str, commit: &str) {
        if commit.is_empty() {
            return;
        }
        let listed = git::command(&top.join(prefix), ["ls-tree", "-r", "-z", commit]);
        let Some(output) = listed.run().ok().filter(|output| output.succeeded()) else {
            self.0.insert(format!("{prefix}.git"), commit.to_owned());
            return;
        };
        for row in output.stdout_text().split('\0') {
            if let Some((entry, name)) = row.split_once('\t')
                && let Some((mode, kind_and_hash)) = entry.split_once(' ')
                && let Some((_, hash)) = kind_and_hash.split_once(' ')
            {
                self.add(top, format!("{prefix}{name}"), format!("{mode} {hash}"));
            }
        }
    }

    /// A submodule that is checked out is listed file by file, so that globs see into it.
    fn add(&mut self, top: &Path, name: String, id: String) {
        match id.strip_prefix(GITLINK) {
            Some(commit) if checkout_at(&top.join(&name)).is_some() => {
                self.add_commit(top, &format!("{name}/"), commit);
            }
            _ => drop(self.0.insert(name, id)),
        }
    }

    pub(in crate::verify) fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The paths that were added, removed or changed.
    pub(in crate::verify) fn differences(&self, other: &Self) -> BTreeSet<String> {
        let changed = self.0.iter();
        let changed = changed.filter(|(name, id)| other.0.get(*name) != Some(id));
        let added = other.0.iter().filter(|(name, _)| !self.contains(name));
        changed.chain(added).map(|(name, _)| name.clone()).collect()
    }

    /// Stands for the names and contents of the files that match. No globs match every file.
    pub(in crate::verify) fn fingerprint(&self, files: &Globs) -> String {
        let matching = self.0.iter();
        let matching = matching.filter(|(name, _)| files.is_empty() || files.is_match(name));
        let rows = matching.flat_map(|(name, id)| [name, "\0", id, "\0"]);
        digest(rows.collect::<String>())
    }
}
