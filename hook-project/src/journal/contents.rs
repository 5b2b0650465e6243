//! Finding the bytes of a version: among the journal's copies, on the disk, or in git.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::change::Step;
use super::converted::to_crlf;
use super::reader::content_of;
use super::store::Store;
use super::version::{Format, Version, path_of};
use super::{Journal, objects};
use crate::git::Repository;
use crate::{Project, secret_files};

/// How many objects one run of git fetches.
const BATCH: usize = 512;

pub(super) struct Contents {
    project: Arc<Project>,
    checkout: PathBuf,
    format: Format,
    store: Store,
    git_dirs: Vec<PathBuf>,
    /// The objects that may be asked for, in the likely order.
    expected: Vec<String>,
    /// The latest batch from git.
    fetched: RefCell<BTreeMap<String, Option<Vec<u8>>>>,
}

impl Contents {
    pub(super) fn new(journal: &Journal, steps: &[Step], nested: Vec<PathBuf>) -> Self {
        let project = journal.project.clone();
        let own = project.repository().map(|it| it.common_dir().to_owned());
        let ids = steps.iter().flat_map(|step| {
            let sides = step.old.iter().chain(&step.new).map(|held| &held.version);
            sides.chain(&step.committed).map(|it| it.id().to_owned())
        });
        Self {
            checkout: journal.checkout.clone(),
            format: journal.format(),
            store: Store::new(&project.state()),
            git_dirs: own.into_iter().chain(nested).collect(),
            expected: ids.collect(),
            fetched: RefCell::default(),
            project,
        }
    }

    pub(super) fn checkout(&self) -> &Path {
        &self.checkout
    }

    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        self.checkout.join(path_of(name))
    }

    /// Whether this is the checkout in which git would run from the project's root.
    pub(super) fn is_in_own(&self, repository: &Repository) -> bool {
        Repository::discover(self.project.root()).as_ref() == Some(repository)
    }

    pub(super) fn is_secret(&self, name: &str) -> bool {
        secret_files::is_guarded(&self.project, &self.path_of(name))
    }

    /// Whatever the source, the bytes are checked against the id.
    pub(super) fn of(&self, step: &Step, version: &Version) -> Option<Vec<u8>> {
        let id = version.id();
        let fits = |content: &Vec<u8>| self.format.id_of(content) == id;
        let on_disk = || {
            let path = self.path_of(&step.name);
            content_of(&path, &path.symlink_metadata().ok()?).ok()
        };
        let with_crlf = || Some(to_crlf(&self.in_git(step.committed.as_ref()?.id())?));
        (fs::read(self.store.copy_path(id)).ok().filter(fits))
            .or_else(|| on_disk().filter(fits))
            .or_else(|| self.in_git(id))
            .or_else(|| with_crlf().filter(fits))
    }

    fn in_git(&self, id: &str) -> Option<Vec<u8>> {
        let mut fetched = self.fetched.borrow_mut();
        if !fetched.contains_key(id) {
            let following = self.expected.iter().skip_while(|other| *other != id);
            let following = following.filter(|other| *other != id && !self.store.has(other));
            let following = following.map(String::as_str).take(BATCH);
            let mut wanted: Vec<_> = [id].into_iter().chain(following).collect();
            fetched.clear();
            for git_dir in &self.git_dirs {
                let found = objects::contents(git_dir, &wanted);
                fetched.extend(wanted.iter().map(|id| (*id).to_owned()).zip(found));
                wanted.retain(|id| fetched.get(*id).is_none_or(Option::is_none));
                if wanted.first() != Some(&id) {
                    fetched.retain(|_, content| content.is_some() || self.git_dirs.len() == 1);
                    break;
                }
            }
        }
        fetched.get(id).cloned().flatten()
    }
}
