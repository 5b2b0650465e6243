//! The team's rules that some of the journal's changes break.

use hook_guard::{Breach, FileChange, judge_changes};
use hook_project::Project;
use hook_project::journal::{Change, Kind};

use crate::agent_changes;

/// So many files are in memory at a time.
const AT_ONCE: usize = 200;

/// `agent` is the subagent's type. `was_committed` says whether a commit held a file before its
/// change, and git is asked if it does not know.
pub(crate) fn among(
    project: &Project,
    agent: Option<&str>,
    changes: &[Change],
    was_committed: fn(&Change) -> Option<bool>,
) -> Vec<Breach> {
    let sources = agent_changes::sources(changes);
    let judge = |some: &[Change]| {
        let loaded = some.iter().map(|change| {
            let path = change.path();
            let (old, new) = sides(change, sources.get(&path).copied());
            (change, path, old, new)
        });
        let loaded: Vec<_> = loaded.collect();
        let files = loaded.iter().map(|(change, path, old, new)| FileChange {
            path,
            old: old.as_deref(),
            new: new.as_deref(),
            is_committed: match change.kind() {
                Kind::Created => Some(false),
                _ => was_committed(change),
            },
        });
        judge_changes(project, agent, &Vec::from_iter(files))
    };
    changes.chunks(AT_ONCE).flat_map(judge).collect()
}

/// The old and the new content to judge. `source` is the deletion that a new file came from.
fn sides(change: &Change, source: Option<&Change>) -> (Option<Vec<u8>>, Option<Vec<u8>>) {
    match (change.kind(), change.before(), change.after()) {
        // A moved file brings its lines along, and adds none. The extra line end keeps it from
        // counting as unchanged, since it is still a new file in its place.
        (Kind::Created, _, Some(mut new)) => {
            let old = source.and_then(Change::before);
            new.extend(old.as_ref().map(|_| b'\n'));
            (old, Some(new))
        }
        (_, Some(old), Some(new)) if !change.is_link() => (Some(old), Some(new)),
        // A secret or a very large file is judged by its name, as a binary one is.
        (kind, ..) => (
            (kind != Kind::Created).then(Vec::new),
            (kind != Kind::Deleted).then(|| vec![0]),
        ),
    }
}
