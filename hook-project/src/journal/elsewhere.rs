//! Finding work that has left its file somewhere else: in another file, a commit or a stash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::change::{Change, Kind};
use super::loss::{Candidate, Loss, MOST_SEARCHED};
use super::reader::{Held, LARGEST};
use super::scan::{self, LATEST_STASHES, is_bookkeeping};
use super::version::path_of;
use super::{Journal, objects, walk};
use crate::git::Repository;
use crate::{file, generated, paths};

const LATEST_COMMITS: &str = "--max-count=12";

/// How many of the files in each ignored folder are searched.
const MOST_IGNORED: usize = 2000;

pub(super) type BySize = BTreeMap<u64, Vec<PathBuf>>;

impl Journal {
    /// The files that git ignores, without caches and installed packages.
    pub(super) fn ignored_by_size(&self) -> BySize {
        let question = [
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ];
        let answer = objects::ask(&self.checkout, &question).unwrap_or_default();
        let names = answer
            .split_terminator('\0')
            .filter(|it| !is_bookkeeping(it));
        let paths = names.map(|name| self.path_of(name));
        let paths = paths.filter(|path| !path.is_symlink() && !generated::is_skipped(path));
        let mut by_size = BySize::new();
        for entry in paths
            .take(MOST_SEARCHED)
            .flat_map(|it| walk::files(&it).take(MOST_IGNORED))
        {
            if let Ok(found) = entry.metadata() {
                by_size
                    .entry(found.len())
                    .or_default()
                    .push(entry.into_path());
            }
        }
        by_size
    }

    /// A destination is the file's new path, or a folder that it or one of its folders went into.
    /// A file that gave way to one with a further ending was packed, as by `gzip`.
    pub(super) fn was_moved(
        &self,
        name: &str,
        old: &Held,
        all: &[Change],
        destinations: &[PathBuf],
    ) -> bool {
        let holds_it = |path: &Path| match old.unread_size() {
            Some(size) => path.metadata().is_ok_and(|it| it.len() == size),
            None => file::read_up_to(path, LARGEST)
                .is_ok_and(|it| self.format().id_of(&it) == old.version.id()),
        };
        let (relative, with_dot) = (path_of(name), format!("{name}."));
        let parts: Vec<_> = relative.iter().collect();
        let mut created = all.iter().filter(|it| it.kind() == Kind::Created);
        created.any(|new| {
            new.name.starts_with(&with_dot) || old.unread_size().is_some() && holds_it(&new.path())
        }) || destinations.iter().take(MOST_SEARCHED).any(|destination| {
            let inside = |from| destination.join(PathBuf::from_iter(&parts[from..]));
            holds_it(destination) || (0..parts.len()).any(|from| holds_it(&inside(from)))
        })
    }

    /// Looks under each file's own path in the latest commits of all branches, and in the stashes.
    pub(super) fn without_the_committed(&self, candidates: Vec<Candidate>) -> Vec<Loss> {
        let mut by_repository = BTreeMap::new();
        for (at, (Loss { change, .. }, _)) in candidates.iter().enumerate() {
            let path = change.path();
            if let Some(repository) = Repository::discover(&path)
                && let Ok(inside) = path.strip_prefix(repository.top())
                && !change.name.contains('\n')
            {
                let files = by_repository.entry(repository.top().to_owned());
                let (_, files) = files.or_insert((repository, Vec::new()));
                files.push((at, paths::with_slashes(inside)));
            }
        }
        let mut saved = BTreeSet::new();
        for (repository, files) in by_repository.into_values() {
            let commits = latest_commits(&repository);
            let asked = files.iter().flat_map(|(at, inside)| {
                (commits.iter()).map(move |commit| (*at, format!("{commit}:{inside}")))
            });
            let (places, names): (Vec<_>, Vec<_>) = asked.unzip();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            let found = objects::contents(repository.git_dir(), &names);
            for (at, content) in places.into_iter().zip(found) {
                if content.is_some_and(|content| self.holds(&content, &candidates[at])) {
                    saved.insert(at);
                }
            }
        }
        let lost = (candidates.into_iter().enumerate()).filter(|(at, _)| !saved.contains(at));
        lost.map(|(_, (loss, _))| loss).collect()
    }

    fn holds(&self, content: &[u8], (loss, work): &Candidate) -> bool {
        let is_same = |old: &Held| match old.unread_size() {
            Some(size) => size == content.len() as u64,
            None => self.format().id_of(content) == old.version.id(),
        };
        match work {
            Some(work) => work.is_in(content),
            None => loss.change.step.old.as_ref().is_some_and(is_same),
        }
    }
}

/// Commits of the same second come in any order, so the stashes and `HEAD` are named too.
fn latest_commits(repository: &Repository) -> Vec<String> {
    let latest = objects::ask(repository.top(), &["rev-list", LATEST_COMMITS, "--all"]);
    let latest = latest.unwrap_or_default();
    let stashes = scan::stashes(repository).into_iter().rev();
    // A stash's second parent holds the index, and its third the untracked files.
    let stashes = (stashes.take(LATEST_STASHES))
        .flat_map(|stash| [format!("{stash}^2"), format!("{stash}^3"), stash]);
    let others = latest.lines().chain(["HEAD"]).map(str::to_owned);
    stashes.chain(others).collect()
}

/// Whether one of these files holds all that the changed one did.
pub(super) fn is_among(change: &Change, files: &BySize) -> bool {
    change.before().is_some_and(|content| {
        let mut alike = files.get(&(content.len() as u64)).into_iter().flatten();
        alike.any(|path| file::read_up_to(path, LARGEST).is_ok_and(|it| it == content))
    })
}
