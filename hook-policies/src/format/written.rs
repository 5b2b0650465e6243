//! Which of the files that a call changed are to be formatted and linted.

use std::path::Path;

use hook_project::journal::{Change, Kind};
use hook_project::{Located, Project, file, generated, paths};

use super::tidy::tools_for;
use crate::agent_changes;

/// A file that the agent wrote and that has a formatter or a linter.
pub(super) struct Written {
    pub(super) file: Located,
    /// Whether the call that wrote it also committed it.
    pub(super) is_committed: bool,
}

/// The file that a file tool names.
pub(super) fn by_name(project: &Project, path: &Path) -> Option<Written> {
    // Through a symlink the agent wrote the target, which may lie outside the project.
    let real = paths::resolve(&project.cwd().join(path));
    let file = project.locate(&real).filter(|_| real.is_file())?;
    tools_for(project, &file).next()?;
    Some(Written {
        file,
        is_committed: false,
    })
}

/// The files among these changes that have new text of the agent's.
pub(super) fn among(project: &Project, changes: &[Change]) -> Vec<Written> {
    let candidates = changes
        .iter()
        .filter(|change| change.kind() != Kind::Deleted && !change.is_link())
        .filter(|change| !is_a_tools_own(&change.name))
        .filter_map(|change| Some((change, by_name(project, &change.path())?.file)))
        .filter(|(_, file)| project.config().guard.read_only(&file.relative).is_none());
    let candidates: Vec<_> = candidates.collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let sources = agent_changes::sources(changes);
    // A move or a `chmod` writes nothing.
    let has_new_text = |change: &Change| {
        let before = sources.get(&change.path()).unwrap_or(&change).before();
        before.is_none() || before != change.after()
    };
    (candidates.into_iter())
        .filter(|(change, _)| has_new_text(change))
        .map(|(change, file)| Written {
            file,
            is_committed: change.is_committed,
        })
        .collect()
}

/// A package manager lays out its lock file and its packages in its own way, and would undo ours.
fn is_a_tools_own(name: &str) -> bool {
    let mut parts = name.rsplit('/');
    let file = parts.next().unwrap_or_default();
    let (stem, extension) = file.rsplit_once('.').unwrap_or_default();
    let is_lock = ["json", "yaml"].contains(&extension)
        && ["-lock", ".lock", "-shrinkwrap"]
            .iter()
            .any(|end| stem.ends_with(end));
    is_lock || extension == "lock" || parts.any(generated::is_cache)
}

/// A formatter rejects the markers of a merge conflict, or takes them for text and mangles them.
pub(super) fn has_conflict(file: &Located) -> bool {
    let content = file::read(file.tree.join(&file.relative)).unwrap_or_default();
    let mut lines = content.split(|byte| *byte == b'\n');
    let markers: [&[u8]; 3] = [b"<<<<<<< ", b"=======", b">>>>>>> "];
    markers
        .iter()
        .all(|marker| lines.any(|line| line.starts_with(marker)))
}
