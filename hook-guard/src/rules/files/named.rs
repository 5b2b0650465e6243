//! A plain `rm` of a file that the line names.
//!
//! In the project that is ordinary work, and the journal keeps a copy. It keeps none of a file
//! outside the project, or of one that git ignores.

use std::path::Path;

use hook_project::git::Repository;
use hook_project::paths;

use super::OUTSIDE;
use super::delete::{Loss, is_lost_outside};
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse, Manner};
use crate::call::location::portable_path;
use crate::call::unsaved::{at_stake, is_data};
use crate::rules::{Rule, Verdict};

pub(super) static IGNORED_DATA: Rule = Rule {
    id: "delete-ignored-data",
    verdict: Verdict::Ask,
    reason: "This deletes a database or other data that git ignores, so no copy of it is kept.",
    instead: "Move it aside with `mv`, or leave it to the person.",
    stops: &["rm -f shop.db"],
    passes: &["rm debug.log", "rm -f missing.db"],
};

pub(super) fn loss(call: &Call, file_use: &FileUse) -> Option<Loss> {
    let targets = file_use
        .targets()
        .filter(|_| file_use.effect == Effect::Delete)?;
    let has_content = |path: &&Path| {
        (path.symlink_metadata()).is_ok_and(|found| found.is_file() && found.len() > 0)
    };
    let mut files = targets
        .iter()
        .map(|target| &*target.path)
        .filter(has_content);
    // As in `cp shop.db shop.db.bak && rm shop.db`.
    let is_copied = |path: &Path| {
        let copies = |it: &FileUse| it.effect == Effect::Read && matches!(it.manner, Manner::Copy);
        (call.uses_before(file_use).iter()).any(|it| copies(it) && it.covers(path))
    };
    files.find_map(|path| match call.is_in_project(path) {
        _ if is_copied(path) => None,
        true => Some((&IGNORED_DATA, at_stake(ignored_data(call, path))?)),
        false => is_a_persons(call, file_use, path).then(|| (&OUTSIDE, String::new())),
    })
}

/// Whether a file outside the project is somebody's only copy.
pub(super) fn is_a_persons(call: &Call, file_use: &FileUse, path: &Path) -> bool {
    !is_replaceable(call, path)
        && !super::is_system_file(call, file_use)
        && is_lost_outside(call, file_use, path)
        && !is_committed(call, path)
}

/// The file's name in its repository, if it is data that git ignores.
fn ignored_data(call: &Call, path: &Path) -> Option<String> {
    let repository = Repository::discover(path)?;
    let name = paths::with_slashes(path.strip_prefix(repository.top()).ok()?);
    let is_ignored = || {
        call.git
            .ask(repository.top(), &["check-ignore", "--", &name])
    };
    (is_data(&name) && is_ignored().is_some()).then_some(name)
}

/// Whether a program or an installer makes the file again.
fn is_replaceable(call: &Call, path: &Path) -> bool {
    const PLACES: &str = "/usr/*|/opt/homebrew/*|/run/*|/var/run/*|/var/cache/*|*/.cache/*|*/caches/*|\
        */cache/*|*/.npm/*|*/.local/bin/*|*/.cargo/bin/*|*/.cargo/registry/*|*/go/bin/*|*/.m2/repository/*|*.lock|*.pid";
    let own_part = path.strip_prefix(call.home());
    let spelled = own_part.map_or_else(
        |_| portable_path(path),
        |inside| format!("~/{}", portable_path(inside)),
    );
    fits(PLACES, &spelled)
}

/// Whether another repository holds the file as it is.
fn is_committed(call: &Call, path: &Path) -> bool {
    let Some(repository) = Repository::discover(path) else {
        return false;
    };
    (call.git.unsaved_at(&repository, path)).is_some_and(|changes| changes.is_empty())
}
