//! What a checkout holds, by content.
//!
//! A [`Snapshot`] is a commit plus what differs from it, and costs one `git status`. Equal
//! snapshots mean equal content, which settles most stops. Unequal ones may still hold the same
//! files, as before and after a commit, and their [`Listing`]s decide.

mod content;
mod listing;
mod status;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use content::Contents;
use hook_project::git::{self, Repository};
use hook_project::state::{State, digest};
pub(super) use listing::Listing;
use serde::{Deserialize, Serialize};

/// What the host and the hooks write by themselves. None of it is the agent's work.
const BOOKKEEPING: [&str; 5] = [
    ".claude/settings.local.json",
    ".claude/agent-memory/",
    ".claude/agent-memory-local/",
    ".claude/learning/",
    ".claude/worktrees/",
];

/// Git's mode for a submodule, with which its id starts.
const GITLINK: &str = "160000 ";

/// A folder that git cannot describe is too large to read.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot tell what changed in {}: it holds more than {} files. Make it a git repository, or \
     list its generated folders in a .gitignore",
    .0.display(),
    walk::MOST_FILES
)]
pub(crate) struct TooManyFiles(PathBuf);

/// The files below a folder at one moment, without those that git ignores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    commit: Option<String>,
    /// The id of each path that may differ from the commit, or `None` if it is gone. An id is a
    /// mode and a hash as git would store them, so committing a file does not change it.
    changes: BTreeMap<String, Option<String>>,
}

impl Snapshot {
    pub(super) fn take(dir: &Path, state: &State) -> Result<Self, TooManyFiles> {
        let mut contents = Contents::load(state, dir);
        let snapshot = match Self::from_git(dir, &mut contents) {
            Some(snapshot) => snapshot,
            None => Self {
                commit: None,
                changes: contents.identify_plainly(dir, walk::files(dir)?),
            },
        };
        contents.save();
        Ok(snapshot)
    }

    fn from_git(dir: &Path, contents: &mut Contents) -> Option<Self> {
        let repository = Repository::discover(dir)?;
        if repository.top() != dir && is_ignored(dir) {
            return None;
        }
        let status = status::read(&repository, dir)?;
        let mut changes = BTreeMap::new();
        let mut files = Vec::new();
        for file in status.files {
            let path = dir.join(&file.path);
            match checkout_at(&path) {
                Some(inner) if inner.common_dir() == repository.common_dir() => {}
                Some(_) => changes.extend(Self::from_git(&path, contents)?.nested_at(&file.name())),
                None => files.push(file),
            }
        }
        let has_submodules = repository.top().join(".gitmodules").exists();
        for inner in has_submodules
            .then(|| git::submodules(dir, &[]))
            .flatten()
            .unwrap_or_default()
        {
            let name = hook_project::paths::with_slashes(inner.top().strip_prefix(dir).ok()?);
            let snapshot = Self::from_git(inner.top(), contents)?;
            if !snapshot.changes.is_empty() {
                changes.extend(snapshot.nested_at(&name));
            }
        }
        let mut all = contents.identify_as_git(dir, files);
        all.append(&mut changes);
        Some(Self {
            commit: status.commit,
            changes: all,
        })
    }

    /// This submodule's changes as seen from the repository that holds it.
    fn nested_at(self, name: &str) -> impl Iterator<Item = (String, Option<String>)> + use<> {
        let link = format!("{GITLINK}{}", self.commit.unwrap_or_default());
        let name = name.to_owned();
        let own = (name.clone(), Some(link));
        let inner = self.changes.into_iter();
        inner
            .map(move |(path, id)| (format!("{name}/{path}"), id))
            .chain([own])
    }

    /// The last commit alone. `None` if there is none.
    pub(super) fn committed(&self) -> Option<Self> {
        self.commit.as_ref().map(|commit| Self {
            commit: Some(commit.clone()),
            changes: BTreeMap::new(),
        })
    }

    /// The latest commit behind `HEAD` that a remote has, or no files if it has none of them.
    /// `None` without a remote.
    pub(super) fn published(dir: &Path) -> Option<Self> {
        let ask = |question: &[&str]| {
            let answer = git::command(dir, question).run().ok()?;
            answer.succeeded().then(|| answer.stdout_text().to_string())
        };
        ask(&["remote"]).filter(|remotes| !remotes.is_empty())?;
        let ahead = ask(&["rev-list", "--boundary", "HEAD", "--not", "--remotes", "--"])?;
        let commit = if ahead.is_empty() {
            Some(ask(&["rev-parse", "HEAD"])?.trim().to_owned())
        } else {
            let boundary = ahead.lines().find_map(|line| line.strip_prefix('-'));
            boundary.map(str::to_owned)
        };
        let changes = BTreeMap::new();
        Some(Self { commit, changes })
    }

    /// Stands for the snapshot, where only equality matters.
    pub(super) fn digest(&self) -> String {
        digest(serde_json::to_vec(self).unwrap_or_default())
    }
}

/// A file that has to be read.
struct File {
    /// Relative to the folder of the snapshot.
    path: PathBuf,
    /// What git says, where it says anything. It knows when the file system's bit means nothing.
    is_executable: Option<bool>,
}

impl File {
    fn name(&self) -> String {
        hook_project::paths::with_slashes(&self.path)
    }
}

fn is_bookkeeping(name: &str) -> bool {
    BOOKKEEPING.iter().any(|start| name.starts_with(start))
}

/// The submodule, nested clone or linked worktree whose top is `path`.
fn checkout_at(path: &Path) -> Option<Repository> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    let repository = is_folder.then(|| Repository::discover(path))??;
    (repository.top() == path).then_some(repository)
}

/// A project inside an ignored folder, as under a home that keeps its dotfiles in git, would
/// always look clean.
fn is_ignored(dir: &Path) -> bool {
    let asked = git::command(dir, ["check-ignore", "--quiet", "--no-index", "."]);
    asked.run().is_ok_and(|answer| answer.succeeded())
}

#[cfg(test)]
mod tests;
