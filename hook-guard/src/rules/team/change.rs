//! Whether a rule's `change` holds: is a file being created, edited or deleted?

use std::path::Path;

use hook_project::config::{ChangeKind, Rule};
use hook_project::git::Repository;
use hook_project::paths;

use crate::call::git::Questions;

/// Whether the rule is about this change. `is_committed` is asked only if the answer hangs on it.
pub(crate) fn covers(rule: &Rule, removes: bool, is_committed: impl FnOnce() -> bool) -> bool {
    let Some(kinds) = &rule.change else {
        return true;
    };
    let [create, edit, delete] =
        [ChangeKind::Create, ChangeKind::Edit, ChangeKind::Delete].map(|it| kinds.contains(&it));
    // Deleting a file that is in no commit only takes back its creation.
    let (if_committed, if_new) = match removes {
        true => (delete, create && edit && delete),
        false => (edit, create),
    };
    match if_committed == if_new || is_committed() {
        true => if_committed,
        false => if_new,
    }
}

/// Whether the last commit holds the file. Where git cannot say, one that `existed` counts.
pub(crate) fn is_committed(git: &Questions, path: &Path, existed: bool) -> bool {
    let asked = || {
        let folder = paths::resolve(path.parent()?);
        let repository = Repository::discover(&folder)?;
        let inside = folder.strip_prefix(repository.top()).ok()?;
        // In a replay, the listing above answers for all the folders that were never committed.
        if git.is_shared() && folder != repository.top() && !is_committed(git, &folder, true) {
            return Some(false);
        }
        // One listing of the folder answers for all the files in it.
        let pathspec = format!("./{}/", paths::with_slashes(inside));
        let listing = [
            "--literal-pathspecs",
            "ls-tree",
            "-z",
            "--name-only",
            "HEAD",
            "--",
            &pathspec,
        ];
        let Some(names) = git.ask(repository.top(), &listing) else {
            let commits = git.ask(repository.top(), &["rev-list", "--all", "-n1"])?;
            return commits.is_empty().then_some(false);
        };
        let wanted = paths::with_slashes(&inside.join(path.file_name()?));
        Some(names.split('\0').any(|name| name == wanted))
    };
    asked().unwrap_or(existed)
}
