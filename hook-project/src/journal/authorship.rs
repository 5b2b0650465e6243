//! Telling what git put into a file from what the agent wrote there.
//!
//! It goes by what git leaves behind, so that it also holds for a script that runs git: the reflog,
//! the stashes, and a merge that waits to be committed.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};

use super::change::{Author, Step};
use super::compare::Difference;
use super::objects::{self, Move, Moves};
use super::reader::{Held, same};
use super::scan::{Head, LATEST_STASHES, Seen};
use super::version::Version;
use super::{GitUse, Journal};
use crate::file;

/// Each commit or stash costs a run of git, so no more than this many of one call are read.
const MOST_COMMITS: usize = 20;

/// What git did between two looks.
pub(super) struct GitWork<'a> {
    earlier: &'a Seen,
    now: &'a Seen,
    /// The paths that `git commit` took, from before the first such commit to after the last.
    committed: Moves,
    /// The paths of stashes that are gone, as after `git stash pop`.
    popped: Moves,
    /// The paths of each stash that is new, or that may have been applied.
    stashed: Vec<Moves>,
    began_merge: bool,
}

impl<'a> GitWork<'a> {
    pub(super) fn between(
        journal: &Journal,
        earlier: &'a Seen,
        now: &'a Seen,
        git: GitUse,
    ) -> Self {
        let mut work = Self {
            earlier,
            now,
            committed: Moves::new(),
            popped: Moves::new(),
            stashed: Vec::new(),
            began_merge: false,
        };
        for (prefix, head) in now.repositories.iter().filter(|_| git != GitUse::Alone) {
            let Some(before) = earlier.repositories.get(prefix) else {
                continue;
            };
            let dir = journal.path_of(prefix);
            let add = |all: &mut Moves, old: Option<&str>, new: &str| {
                let moves = objects::moves(&dir, old, Some(new), journal.format());
                for (name, moved) in moves.into_iter().flatten() {
                    let first = all.entry(format!("{prefix}{name}"));
                    first.or_insert(moved.clone()).new = moved.new.clone();
                }
            };
            for (old, new) in commits_made(before, head, git).iter().take(MOST_COMMITS) {
                add(&mut work.committed, old.as_deref(), new);
            }
            let add_stash = |all: &mut Moves, stash: &String| {
                let moves = objects::stashed(&dir, stash, journal.format());
                all.extend(
                    moves
                        .into_iter()
                        .map(|(name, it)| (format!("{prefix}{name}"), it)),
                );
            };
            let then: BTreeSet<_> = before.stashes.iter().collect();
            let since: BTreeSet<_> = head.stashes.iter().collect();
            let applied = head.stashes.iter().rev().take(LATEST_STASHES);
            let applied = applied.filter(|stash| git != GitUse::Unknown && then.contains(stash));
            for stash in since
                .difference(&then)
                .copied()
                .chain(applied)
                .take(MOST_COMMITS)
            {
                let mut paths = Moves::new();
                add_stash(&mut paths, stash);
                work.stashed.push(paths);
            }
            for stash in then.difference(&since).take(MOST_COMMITS) {
                add_stash(&mut work.popped, stash);
            }
            work.began_merge |= head.is_merging && !before.is_merging;
        }
        work
    }

    /// Whether `git commit` took this path.
    pub(super) fn has_committed(&self, name: &str) -> bool {
        self.committed.contains_key(name)
    }

    /// The way from `old` to `new`. In `git pull && sed -i …` one file can take two steps.
    pub(super) fn steps(
        &self,
        path: &Difference,
        (old, new): (&Option<Held>, &Option<Held>),
        author: Author,
        git: GitUse,
    ) -> Vec<Step> {
        let stations = match author {
            Author::Agent if git == GitUse::Alone => vec![(Author::Git, new.clone())],
            Author::Agent => self.stations(path, old, new, git),
            _ => vec![(author, new.clone())],
        };
        let mut at = old.clone();
        let mut steps = Vec::new();
        for (author, next) in stations {
            if !same(&at, &next) {
                steps.push(Step {
                    is_committed: self.has_committed(&path.name),
                    is_conflicted: is_conflicted(self.now, &path.name),
                    was_uncommitted: steps.is_empty() && !same(old, &path.old_if_clean),
                    committed: path.committed.old.clone(),
                    ..Step::new(&path.name, author, at, next.clone())
                });
                at = next;
            }
        }
        steps
    }

    /// Each version that the file went through, with who put it there.
    fn stations(
        &self,
        path: &Difference,
        old: &Option<Held>,
        new: &Option<Held>,
        git: GitUse,
    ) -> Vec<(Author, Option<Held>)> {
        let (name, Move { old: was, new: is }) = (&path.name, &path.committed);
        let on_disk = |version: &Option<Version>| match version {
            _ if version == is => path.new_if_clean.clone(),
            _ if version == was => path.old_if_clean.clone(),
            _ => version.clone().map(Held::from),
        };
        let by = |author| (author, new.clone());
        let (was_clean, is_clean) = (same(old, &path.old_if_clean), same(new, &path.new_if_clean));
        let is_staged = self.now.files.get(name).is_some_and(|file| file.is_staged);

        if is_conflicted(self.now, name) && !is_conflicted(self.earlier, name)
            || self.began_merge && is_staged
            || git == GitUse::AmongOthers && is_staged && !self.has_committed(name)
        {
            return vec![by(Author::Git)];
        }
        if let Some(own) = self.committed.get(name) {
            let placed = (was_clean && own.old != *was).then(|| (Author::Git, on_disk(&own.old)));
            let rest = match is_clean && own.new != *is {
                true => vec![(Author::Agent, on_disk(&own.new)), by(Author::Git)],
                false => vec![by(Author::Agent)],
            };
            return placed.into_iter().chain(rest).collect();
        }
        if let Some(stash) = self.popped.get(name).filter(|_| !is_clean) {
            // Otherwise git had to merge the stash into the file.
            return match same(old, &on_disk(&stash.old)) {
                true => vec![(Author::Git, on_disk(&stash.new)), by(Author::Agent)],
                false => vec![by(Author::Git)],
            };
        }
        let ran_git = git != GitUse::Unknown;
        let mut stashed = self.stashed.iter().filter_map(|paths| paths.get(name));
        let is_from_stash = stashed.any(|it| is_clean || same(new, &on_disk(&it.new)));
        match (was != is, is_clean) {
            _ if is_from_stash => vec![by(Author::Git)],
            (true, false) if was_clean => vec![(Author::Git, on_disk(is)), by(Author::Agent)],
            // If it had changes and still has, git carried them over, as `pull --autostash` does.
            (true, _) => vec![by(Author::Git)],
            (false, true) if ran_git && is.is_some() => vec![by(Author::Git)],
            _ => vec![by(Author::Agent)],
        }
    }
}

fn is_conflicted(seen: &Seen, name: &str) -> bool {
    seen.files.get(name).is_some_and(|file| file.is_conflicted)
}

/// Each run of commits that were made from the working files, as the commit before it and its last.
fn commits_made(before: &Head, now: &Head, git: GitUse) -> Vec<(Option<String>, String)> {
    let Some(added) = reflog_since(before, now) else {
        // With no reflog, a move is taken for a commit unless the command line says otherwise.
        let is_commit = before.commit != now.commit && git == GitUse::Unknown;
        let commit = now.commit.clone().filter(|_| is_commit);
        return Vec::from_iter(commit.map(|commit| (before.commit.clone(), commit)));
    };
    let mut runs: Vec<(Option<String>, String)> = Vec::new();
    for (ids, message) in added.lines().filter_map(|line| line.split_once('\t')) {
        let mut ids = ids.split(' ');
        if let (Some(old), Some(new)) = (ids.next(), ids.next())
            && message.starts_with("commit")
            && !message.starts_with("commit (merge)")
        {
            match runs.last_mut() {
                Some((_, last)) if last == old => *last = new.to_owned(),
                _ => {
                    let old = Some(old).filter(|id| id.bytes().any(|digit| digit != b'0'));
                    runs.push((old.map(str::to_owned), new.to_owned()));
                }
            }
        }
    }
    runs
}

fn reflog_since(before: &Head, now: &Head) -> Option<String> {
    let length = now.reflog.checked_sub(before.reflog).filter(|it| *it > 0)?;
    let mut log = file::open(now.git_dir.join("logs/HEAD")).ok()?;
    log.seek(SeekFrom::Start(before.reflog)).ok()?;
    let mut added = Vec::new();
    log.take(length).read_to_end(&mut added).ok()?;
    Some(String::from_utf8_lossy(&added).into_owned())
}
