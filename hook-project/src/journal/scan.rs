//! One look at a checkout: its commit, and each file that differs from that commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::index::Index;
use super::reader::{Held, Reader};
use super::status::{self, Failure, Row};
use super::version::{Version, name_of, path_of};
use super::{Journal, JournalError, objects, walk};
use crate::git::{self, ProgramKeys, Repository};
use crate::{file, secret_files};

/// What the host and the hooks write by themselves. None of it is the agent's work.
const BOOKKEEPING: [&str; 5] = [
    ".claude/settings.local.json",
    ".claude/agent-memory/",
    ".claude/agent-memory-local/",
    ".claude/learning/",
    ".claude/worktrees/",
];

/// The files that git leaves while a merge, or something like one, waits to be committed.
const MERGING: [&str; 4] = ["MERGE_MSG", "SQUASH_MSG", "rebase-merge", "rebase-apply"];

/// Each stash costs runs of git, so older ones than these are not searched.
pub(super) const LATEST_STASHES: usize = 4;

/// What one look found. A folder without git has no repository, and all its files are listed.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Seen {
    /// The checkout's own under `""`, and each submodule or nested clone under `"its/folder/"`.
    pub(super) repositories: BTreeMap<String, Head>,
    pub(super) files: BTreeMap<String, Uncommitted>,
    /// The files that a file tool wrote, and that git turned out to ignore.
    pub(super) ignored: BTreeSet<String>,
    /// The content ids of the ignore lists that lie outside the working files.
    #[serde(default)]
    pub(super) ignore_lists: Vec<String>,
}

/// Where a repository stood.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub(super) git_dir: PathBuf,
    pub(super) commit: Option<String>,
    /// The length of `HEAD`'s reflog. What is added after it tells how `HEAD` moved.
    pub(super) reflog: u64,
    /// Oldest first.
    pub(super) stashes: Vec<String>,
    pub(super) is_merging: bool,
    #[serde(default)]
    index: Index,
}

/// A path that may differ from its commit.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Uncommitted {
    pub(super) held: Option<Held>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) committed: Option<Version>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_conflicted: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_staged: bool,
    /// What the index holds, if neither the commit nor the working file does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) only_staged: Option<Version>,
    /// Git was told not to look at it. It can be undone, but is no change to check.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_unwatched: bool,
}

impl Seen {
    pub(super) fn held(&self, name: &str) -> Option<&Held> {
        self.files.get(name)?.held.as_ref()
    }

    /// Whether git is blind to changes of this file.
    pub(super) fn hides(&self, name: &str) -> bool {
        self.ignored.contains(name) || self.files.get(name).is_some_and(|it| it.is_unwatched)
    }

    /// The git folders of the submodules and nested clones.
    pub(super) fn nested(&self) -> impl Iterator<Item = PathBuf> {
        let nested = self.repositories.iter().filter(|(at, _)| !at.is_empty());
        nested.map(|(_, head)| head.git_dir.clone())
    }
}

/// The paths that may differ from their commits, before any of them is read.
pub(super) struct Scan<'a> {
    earlier: &'a Seen,
    /// Those of the checkout's own repository.
    pub(super) programs: Option<ProgramKeys>,
    repositories: BTreeMap<String, Head>,
    rows: Vec<Row>,
    pub(super) took: Duration,
}

impl<'a> Scan<'a> {
    /// `programs` are those of an earlier scan. They spare a run of git, unless the repository's own
    /// config could have added one.
    pub(super) fn of(
        journal: &Journal,
        earlier: &'a Seen,
        programs: Option<ProgramKeys>,
        patience: Duration,
    ) -> Result<Self, JournalError> {
        let dir = &journal.checkout;
        let mut scan = Self {
            earlier,
            programs: None,
            repositories: BTreeMap::new(),
            rows: Vec::new(),
            took: Duration::ZERO,
        };
        let repository = Repository::discover(dir);
        let asked = match repository.filter(|it| it.top() == dir || !is_ignored(dir)) {
            Some(repository) => {
                let known = programs.filter(|_| !git::may_name_a_filter(&repository));
                scan.programs = known.or_else(|| ProgramKeys::listed(dir));
                scan.add(journal, &repository, "", patience)
            }
            None => Err(Failure::Refused),
        };
        match asked {
            Ok(()) => {}
            Err(Failure::TimedOut) => return Err(JournalError::TimedOut(dir.clone())),
            Err(Failure::Refused) => {
                let started = Instant::now();
                scan.rows = walk::names(dir)?.into_iter().map(untracked).collect();
                scan.took = started.elapsed();
            }
        }
        scan.rows.retain(|row| !is_bookkeeping(&row.name));
        Ok(scan)
    }

    fn add(
        &mut self,
        journal: &Journal,
        repository: &Repository,
        prefix: &str,
        patience: Duration,
    ) -> Result<(), Failure> {
        let dir = journal.path_of(prefix);
        let programs = match prefix {
            "" => self.programs.clone(),
            _ => ProgramKeys::listed(&dir),
        };
        let status = status::read(repository, &dir, journal.format(), programs, patience)?;
        self.took += status.took;
        let known = (self.earlier.repositories.get(prefix)).map(|head| head.index.clone());
        let index = Index::of(
            repository,
            &dir,
            journal.format(),
            known.unwrap_or_default(),
        );
        let submodules = index.submodules.iter().map(|name| dir.join(path_of(name)));
        let mut nested: Vec<_> = submodules.filter_map(|top| checkout_at(&top)).collect();
        let mut unwatched = index.unwatched.clone();
        for row in &status.rows {
            unwatched.remove(&row.name);
        }
        let unwatched = unwatched.into_iter().map(|(name, version)| Row {
            committed: Some(version),
            is_unwatched: true,
            ..untracked(name)
        });
        let head = Head::of(repository, status.commit, index);
        self.repositories.insert(prefix.to_owned(), head);
        for mut row in status.rows.into_iter().chain(unwatched) {
            if row.may_be_checkout
                && let Some(inner) = checkout_at(&dir.join(path_of(&row.name)))
            {
                nested.push(inner);
            } else {
                row.name.insert_str(0, prefix);
                self.rows.push(row);
            }
        }
        for inner in nested {
            let below = inner.top().strip_prefix(&journal.checkout);
            let prefix = name_of(below.unwrap_or(inner.top())) + "/";
            // A linked worktree is a checkout of its own, even where it lies inside this one.
            if inner.common_dir() != repository.common_dir()
                && !self.repositories.contains_key(&prefix)
                && let Err(Failure::TimedOut) = self.add(journal, &inner, &prefix, patience)
            {
                return Err(Failure::TimedOut);
            }
        }
        Ok(())
    }

    /// Reads the files that were written since the earlier look.
    pub(super) fn read(mut self, journal: &Journal, reader: &Reader) -> Seen {
        let earlier = self.earlier;
        // New secrets go first, so that a copy of one is known for what it is.
        self.rows.sort_by_cached_key(|row| {
            earlier.files.contains_key(&row.name)
                || !secret_files::is_guarded(&journal.project, &journal.path_of(&row.name))
        });
        let mut files = BTreeMap::<_, Uncommitted>::new();
        for row in self.rows {
            let held = (!row.is_gone).then(|| reader.read(&row.name, earlier.held(&row.name)));
            let file = files.entry(row.name).or_default();
            file.held = held.flatten();
            file.committed = file.committed.take().or(row.committed);
            file.is_conflicted |= row.is_conflicted;
            file.is_staged |= row.is_staged;
            file.is_unwatched |= row.is_unwatched;
            file.only_staged = file.only_staged.take().or(row.only_staged);
        }
        let mut ignored = earlier.ignored.clone();
        ignored.retain(|name| !files.contains_key(name));
        Seen {
            repositories: self.repositories,
            files,
            ignored,
            ignore_lists: ignore_lists(journal),
        }
    }
}

impl Head {
    fn of(repository: &Repository, commit: Option<String>, index: Index) -> Self {
        let git_dir = repository.git_dir();
        Self {
            git_dir: git_dir.to_owned(),
            commit,
            reflog: fs::metadata(git_dir.join("logs/HEAD")).map_or(0, |log| log.len()),
            stashes: stashes(repository),
            is_merging: MERGING.iter().any(|mark| git_dir.join(mark).exists()),
            index,
        }
    }
}

/// Oldest first.
pub(super) fn stashes(repository: &Repository) -> Vec<String> {
    let log = file::read(repository.common_dir().join("logs/refs/stash")).unwrap_or_default();
    (String::from_utf8_lossy(&log).lines())
        .filter_map(|line| line.split(' ').nth(1).map(str::to_owned))
        .collect()
}

/// They are known by their content, because a file's time lags behind the system's clock.
fn ignore_lists(journal: &Journal) -> Vec<String> {
    let project = &journal.project;
    let own = (project.repository()).map(|it| it.common_dir().join("info/exclude"));
    let persons = project.environment().home().join(".config/git/ignore");
    let id = |list| {
        journal
            .format()
            .id_of(&file::read(list).unwrap_or_default())
    };
    own.into_iter().chain([persons]).map(id).collect()
}

fn untracked(name: String) -> Row {
    Row {
        name,
        ..Row::default()
    }
}

pub(super) fn is_bookkeeping(name: &str) -> bool {
    BOOKKEEPING.iter().any(|start| name.starts_with(start))
}

/// The submodule, nested clone or linked worktree whose top is `path`.
pub(super) fn checkout_at(path: &Path) -> Option<Repository> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    let repository = is_folder.then(|| Repository::discover(path))??;
    (repository.top() == path).then_some(repository)
}

/// A project inside an ignored folder, as under a home that keeps its dotfiles in git, would
/// always look clean.
fn is_ignored(dir: &Path) -> bool {
    objects::ask(dir, &["check-ignore", "--quiet", "--no-index", "."]).is_some()
}
