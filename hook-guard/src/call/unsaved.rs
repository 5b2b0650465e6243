//! What git could not bring back.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use hook_project::generated::is_litter;
use hook_project::generated::{is_output, is_skipped};
use hook_project::git::Repository;
use hook_project::paths;

use super::file_use::entries_below;
use super::git::{Questions, checkout_at, is_linked};

/// Ignored, yet not made by any build.
const DATA_FOLDERS: &str = "data pgdata uploads backups";
const DATABASES: &str = "sqlite sqlite3 db db3 duckdb rdb realm mdb accdb tfstate";
/// In the name of a database, these say that it is made anew for each run.
const DISPOSABLE: &str = "test tests testing tmp temp cache";

fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// Whether an ignored path, given from the top of its checkout, looks like someone's data rather
/// than output.
pub(crate) fn is_data(name: &str) -> bool {
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    let lower = file.to_ascii_lowercase();
    let is_database = lower.rsplit_once('.').is_some_and(|(stem, ending)| {
        is_listed(DATABASES, ending)
            && !(stem.split(['.', '-', '_'])).any(|word| is_listed(DISPOSABLE, word))
    });
    (is_database || name.split('/').any(|part| is_listed(DATA_FOLDERS, part)))
        && !is_litter(name)
        && !folders.split('/').any(is_output)
}

/// Whether deleting the path would lose any content. A link, a device or an empty folder has none.
pub(crate) fn holds_something(path: &Path) -> bool {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).map_or(true, |mut entries| entries.next().is_some())
        }
        Ok(found) => found.is_file(),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

/// The checkout that a change lies in, seen from the one that was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Checkout {
    Own,
    Submodule,
    Worktree,
    Clone,
}

/// A path that differs from the last commit.
#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    /// The path from the top of the repository.
    pub(crate) name: String,
    pub(crate) checkout: Checkout,
    /// The two letters of `git status --porcelain`, or [`HISTORY`].
    code: [u8; 2],
}

const IGNORED: [u8; 2] = *b"!!";
/// Stands for the commits that only a nested checkout's `.git` leads to.
const HISTORY: [u8; 2] = *b"HH";

impl Change {
    fn new(repository: &Repository, path: PathBuf, code: [u8; 2]) -> Self {
        Self {
            name: paths::with_slashes(path.strip_prefix(repository.top()).unwrap_or(&path)),
            path,
            checkout: Checkout::Own,
            code,
        }
    }

    /// This change of a nested checkout, as the outer one sees it.
    fn seen_from(self, outer: &Repository, checkout: Checkout) -> Self {
        Self {
            checkout,
            ..Self::new(outer, self.path, self.code)
        }
    }

    pub(crate) fn is_untracked(&self) -> bool {
        self.code == *b"??"
    }

    pub(crate) fn is_ignored(&self) -> bool {
        self.code == IGNORED
    }

    /// Whether a merge has left both sides' versions in the file.
    pub(crate) fn is_conflicted(&self) -> bool {
        matches!(&self.code, b"UU" | b"AA")
    }

    /// Whether the file is in the index and in no commit.
    pub(crate) fn is_added(&self) -> bool {
        self.code[0] == b'A'
    }

    /// Whether the file holds edits that are not even staged.
    pub(crate) fn is_edited(&self) -> bool {
        matches!(self.code[1], b'M' | b'T' | b'A' | b'U')
    }

    /// Whether the file or the index holds edits that are in no commit.
    pub(crate) fn is_uncommitted(&self) -> bool {
        self.is_edited() || matches!(self.code[0], b'M' | b'T' | b'A' | b'U')
    }

    /// Whether somebody would miss it. In a folder that is meant for output, new files come from a
    /// build, but edits, commits and worktrees do not.
    pub(crate) fn is_work(&self, in_output: bool) -> bool {
        let may_be_built = in_output && self.checkout != Checkout::Worktree;
        let is_work = match self.code {
            HISTORY => true,
            IGNORED => is_data(&self.name),
            _ if self.is_untracked() => !may_be_built && !is_litter(&self.name),
            _ => self.is_uncommitted(),
        };
        is_work && holds_something(&self.path)
    }

    /// How a reason names it.
    pub(crate) fn shown(&self) -> String {
        match self.code {
            HISTORY => format!("the unpushed commits in {}", self.name),
            _ => self.name.clone(),
        }
    }
}

impl Questions {
    /// The changes that git's pathspecs match, as seen from `dir`, those inside submodules included.
    /// With `others`, the untracked and the ignored paths too.
    pub(crate) fn changes(
        &self,
        repository: &Repository,
        dir: &Path,
        pathspecs: &[&str],
        others: bool,
    ) -> Option<Vec<Change>> {
        let mut changes = self.status(repository, dir, pathspecs, others)?;
        for inner in self.submodules(repository, dir, pathspecs)? {
            changes.retain(|change| change.path != inner.top());
            let inside = self.changes(&inner, inner.top(), &[], others)?.into_iter();
            changes.extend(inside.map(|change| change.seen_from(repository, Checkout::Submodule)));
        }
        Some(changes)
    }

    fn status(
        &self,
        repository: &Repository,
        dir: &Path,
        pathspecs: &[&str],
        others: bool,
    ) -> Option<Vec<Change>> {
        let is_plain = |spec: &&str| !spec.is_empty() && !spec.contains([':', '*', '?', '[', '\\']);
        if self.is_shared() && !pathspecs.is_empty() && pathspecs.iter().all(is_plain) {
            let named: Vec<_> = (pathspecs.iter())
                .map(|spec| paths::normalize(&dir.join(spec)))
                .collect();
            // Git names an ignored folder, and nothing in it.
            let is_named = |change: &Change| {
                (named.iter()).any(|it| change.path.starts_with(it) || it.starts_with(&change.path))
            };
            let all = self.status(repository, repository.top(), &[], others)?;
            return Some(all.into_iter().filter(is_named).collect());
        }
        let mut arguments = vec!["status", "--porcelain", "-z", "--no-renames"];
        match others {
            true => arguments.extend(["--untracked-files=all", "--ignored=matching", "--"]),
            false => arguments.extend(["--untracked-files=no", "--"]),
        }
        arguments.extend(pathspecs);
        let change = |entry: &[u8]| {
            let name = entry.get(3..)?;
            let name = paths::from_bytes(name.strip_suffix(b"/").unwrap_or(name));
            let code = *entry.first_chunk()?;
            Some(Change::new(repository, repository.top().join(name), code))
        };
        let status = self.ask_bytes(dir, &arguments)?;
        Some(status.split(|byte| *byte == 0).filter_map(change).collect())
    }

    /// All that is in no commit at or below `path`, also in the worktrees, clones and submodules
    /// there and inside ignored folders. `None` if git cannot say.
    pub(crate) fn unsaved_at(&self, repository: &Repository, path: &Path) -> Option<Vec<Change>> {
        let top = repository.top();
        let relative = path.strip_prefix(top).ok()?;
        // After a few questions, one about the whole tree is cheaper than one for each path.
        let is_narrow =
            path != top && relative.to_str().is_some() && self.count() < 4 && !self.is_shared();
        let pathspec = format!(":(literal){}", paths::with_slashes(relative));
        let pathspecs: &[&str] = if is_narrow { &[&pathspec] } else { &[] };

        let (mut changes, mut nested) = (Vec::new(), BTreeSet::new());
        for mut change in self.status(repository, top, pathspecs, true)? {
            // Git names an ignored folder, and nothing in it.
            if change.is_ignored() && path.starts_with(&change.path) {
                change = Change::new(repository, path.to_owned(), IGNORED);
            }
            if !change.path.starts_with(path) {
                continue;
            }
            if change.is_ignored() && !is_skipped(&change.path) {
                look_into(repository, &change.path, &mut changes, &mut nested);
            }
            match checkout_at(&change.path) {
                Some(_) => _ = nested.insert(change.path),
                None => changes.push(change),
            }
        }
        let unwatched = self.unwatched_edits(repository, pathspecs)?.into_iter();
        let unwatched = unwatched.filter(|file| file.starts_with(path));
        changes.extend(unwatched.map(|file| Change::new(repository, file, *b" M")));
        if path.is_dir() {
            let known = [
                self.submodules(repository, top, pathspecs)?,
                self.worktrees(repository),
            ]
            .concat();
            let tops = known.iter().map(|inner| inner.top().to_owned());
            nested.extend(tops.filter(|inner| inner.starts_with(path) && inner != top));
        }
        let is_outermost =
            |inner: &&PathBuf| !inner.ancestors().skip(1).any(|up| nested.contains(up));
        for inner in nested
            .iter()
            .filter(is_outermost)
            .filter_map(|top| checkout_at(top))
        {
            changes.retain(|change| !change.path.starts_with(inner.top()));
            let inside = self.unsaved_at(&inner, inner.top())?.into_iter();
            changes.extend(inside.map(|change| change.seen_from(repository, kind_of(&inner))));
        }
        if path == top && self.has_own_history(repository) {
            changes.push(Change::new(repository, top.join(".git"), HISTORY));
        }
        Some(changes)
    }

    /// Whether deleting a checkout's folder would lose commits.
    pub(crate) fn has_own_history(&self, checkout: &Repository) -> bool {
        let own: &[&str] = match kind_of(checkout) {
            // Its objects are kept by the repository around it.
            Checkout::Submodule => return false,
            Checkout::Worktree => &["HEAD", "--not", "--branches", "--remotes", "--tags"],
            Checkout::Own | Checkout::Clone => &["--branches", "refs/stash", "--not", "--remotes"],
        };
        let question = [&["rev-list", "-1", "--ignore-missing"], own, &["--"]].concat();
        (self.ask(checkout.top(), &question)).is_none_or(|commit| !commit.is_empty())
    }
}

fn kind_of(checkout: &Repository) -> Checkout {
    match () {
        () if is_linked(checkout) => Checkout::Worktree,
        () if checkout.git_dir().starts_with(checkout.top()) => Checkout::Clone,
        () => Checkout::Submodule,
    }
}

/// Finds the data and the checkouts among the nearest entries of an ignored folder.
fn look_into(
    repository: &Repository,
    folder: &Path,
    changes: &mut Vec<Change>,
    checkouts: &mut BTreeSet<PathBuf>,
) {
    const MOST_ENTRIES: usize = 5000;
    for (path, is_dir) in entries_below(folder).take(MOST_ENTRIES) {
        if path.ends_with(".git") {
            checkouts.extend(path.parent().map(Path::to_owned));
        } else if !is_dir {
            let file = Change::new(repository, path, IGNORED);
            changes.extend(is_data(&file.name).then_some(file));
        }
    }
}

/// A sentence that names the first few of what would be lost. `None` if nothing would.
pub(crate) fn at_stake(names: impl IntoIterator<Item = impl Into<String>>) -> Option<String> {
    const NAMED: usize = 3;
    let mut names = names.into_iter().map(Into::into);
    let named: Vec<String> = names.by_ref().take(NAMED).collect();
    let named = named.join(", ");
    match names.count() {
        _ if named.is_empty() => None,
        0 => Some(format!("At stake: {named}.")),
        more => Some(format!("At stake: {named} and {more} more.")),
    }
}
