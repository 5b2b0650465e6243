//! Which of the journal's changes are the agent's to answer for.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use hook_core::event::{Common, ToolEvent};
use hook_guard::Inspection;
use hook_project::journal::{Author, Change, Journal, Kind, Moment, ToolCall};
use hook_project::state::digest;
use hook_project::{Environment, Project};

/// Past so many deleted files, reading them all to recognise a move would hold the agent up.
const MOST_SOURCES: usize = 2000;

/// What the agent changed in one call. If the journal cannot look, its own policy says so.
pub(crate) fn of_call<'a, E: ToolEvent>(environment: &Environment, event: &'a E) -> Vec<Change>
where
    &'a E: Into<ToolCall<'a>>,
{
    let project = environment.project(&event.common().cwd);
    let reach = Inspection::of(environment, event).call().reach();
    let changes = Journal::of(&project).after_call(event, &reach);
    own(&changes.unwrap_or_default())
}

/// What the agent changed with no hook running afterwards: in the background, or under a
/// registration that has no `PostToolUse` for the shell.
pub(crate) fn unseen_at_stop(project: &Project, common: &Common) -> Vec<Change> {
    let journal = Journal::of(project);
    // The host's own helpers have an empty type, and change nothing.
    let is_helper = common.agent_id.is_some() && common.agent_type.as_deref() == Some("");
    if is_helper || !journal.is_on() || journal.mark(common, Moment::Stop).is_err() {
        return Vec::new();
    }
    own(&journal.unseen(common))
}

/// Leaves out conflicts, files that are as committed again, and those that git or the person was the
/// last to write.
fn own(changes: &[Change]) -> Vec<Change> {
    let by_others = changes
        .iter()
        .filter(|change| change.author != Author::Hook);
    let latest: BTreeMap<_, _> = by_others.map(|change| (change.path(), change)).collect();
    let is_own = |change: &&Change| {
        change.author == Author::Agent && !change.is_conflicted && !change.restores_the_commit()
    };
    latest.into_values().filter(is_own).cloned().collect()
}

/// For each new file that was moved from elsewhere, the deletion that it came from. That is one of
/// the same content, or else the only one of the same file name.
pub(crate) fn sources(changes: &[Change]) -> HashMap<PathBuf, &Change> {
    let of_kind = |kind| changes.iter().filter(move |change| change.kind() == kind);
    let deleted: Vec<_> = of_kind(Kind::Deleted).take(MOST_SOURCES).collect();
    if deleted.is_empty() || of_kind(Kind::Created).next().is_none() {
        return HashMap::new();
    }
    let name = |change: &Change| change.name.rsplit('/').next().map(str::to_owned);
    let (mut by_content, mut by_name) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for change in deleted {
        by_content.extend(change.before().map(|content| (digest(content), change)));
        by_name.entry(name(change)).or_default().push(change);
    }
    let source = |new: &Change| {
        let same = new
            .after()
            .and_then(|content| by_content.get(&digest(content)));
        let namesakes = by_name.get(&name(new)).filter(|all| all.len() == 1);
        Some((new.path(), *same.or(namesakes.map(|only| &only[0]))?))
    };
    of_kind(Kind::Created).filter_map(source).collect()
}
