//! Telling beforehand whether a file could be brought back.

use std::path::Path;

use super::version::name_of;
use super::{Journal, scan};
use crate::git::{self, Repository};
use crate::{Project, paths, secret_files};

/// Whether the journal would keep this file or folder, so that `hookctl undo` could bring it back.
/// It starts git, to ask whether the path is ignored.
pub fn covers(project: &Project, path: &Path) -> bool {
    let Some(at) = project.locate(paths::resolve(path)) else {
        return false;
    };
    let journal = Journal::at(project, &at.tree);
    let is_ignored = || match Repository::discover(path) {
        Some(repository) => {
            let asking = git::command(repository.top(), ["check-ignore", "--quiet", "--"]);
            asking.args([path]).run().is_ok_and(|it| it.succeeded())
        }
        None => path.ancestors().any(crate::generated::is_skipped),
    };
    journal.keeps_copies()
        && !scan::is_bookkeeping(&name_of(&at.relative))
        && !secret_files::is_guarded(project, path)
        && !(path.metadata()).is_ok_and(|found| found.len() > journal.largest_copy())
        && !is_ignored()
}
