//! Which of the journal's changes are the agent's to answer for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use hook_core::event::{Common, ToolEvent};
use hook_guard::Inspection;
use hook_project::journal::{Author, Change, Journal, Kind, Moment, ToolCall};
use hook_project::state::digest;
use hook_project::{Environment, Project};

/// Past so many deleted files, reading them all to recognise a move would hold the agent up.
const MOST_SOURCES: usize = 2000;

/// Makes a type a policy for the events at which the agent's changes become known. It needs the
/// methods `after_call`, which goes with [`of_call`], and `at_stop`, which goes with
/// [`unseen_at_stop`].
macro_rules! answer_changes {
    ($policy:ty) => {
        answer_changes!($policy: PostToolUse, PostToolUseFailure; Stop, SubagentStop);
    };
    ($policy:ty: $($call:ident),*; $($stop:ident),*) => {
        const _: () = {
            use hook_core::{Answer, Policy, Result, event};

            $(impl Policy<event::$call> for $policy {
                fn evaluate(&self, call: &event::$call) -> Result<Answer<event::$call>> {
                    Ok(self.after_call(event::EventKind::$call, call))
                }

                fn takes_whole_patches(&self) -> bool {
                    true
                }
            })*

            $(impl Policy<event::$stop> for $policy {
                fn evaluate(&self, stop: &event::$stop) -> Result<Answer<event::$stop>> {
                    Ok(self.at_stop(stop.into()))
                }
            })*
        };
    };
}
pub(crate) use answer_changes;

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
/// the same content, or the only one of the same file name, or else one that had most of its lines.
pub(crate) fn sources(changes: &[Change]) -> HashMap<PathBuf, &Change> {
    let of_kind = |kind| changes.iter().filter(move |change| change.kind() == kind);
    let deleted: Vec<_> = of_kind(Kind::Deleted).take(MOST_SOURCES).collect();
    if deleted.is_empty() || of_kind(Kind::Created).next().is_none() {
        return HashMap::new();
    }
    let name = |change: &Change| change.name.rsplit('/').next().map(str::to_owned);
    let (mut by_content, mut by_name) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    let mut by_line = HashMap::<_, Vec<_>>::new();
    for (at, change) in deleted.iter().enumerate() {
        if let Some(content) = change.before() {
            for line in lines(&content) {
                by_line.entry(line).or_default().push(at);
            }
            by_content.insert(digest(content), at);
        }
        by_name.entry(name(change)).or_default().push(at);
    }
    let most_alike = |content: &[u8]| {
        let (lines, mut shared) = (lines(content), BTreeMap::<_, usize>::new());
        for at in lines.iter().filter_map(|line| by_line.get(line)).flatten() {
            *shared.entry(*at).or_default() += 1;
        }
        let (at, count) = shared.into_iter().max_by_key(|(_, count)| *count)?;
        (2 * count >= lines.len()).then_some(at)
    };
    let source = |new: &Change| {
        let content = new.after();
        let same = (content.as_ref()).and_then(|content| by_content.get(&digest(content)));
        let namesake = by_name.get(&name(new)).filter(|all| all.len() == 1);
        let found = same.or(namesake.map(|only| &only[0])).copied();
        Some((
            new.path(),
            deleted[found.or_else(|| most_alike(&content?))?],
        ))
    };
    of_kind(Kind::Created).filter_map(source).collect()
}

/// A number for each line that is not blank.
fn lines(content: &[u8]) -> HashSet<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let lines = content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let lines = lines.filter(|line| !line.is_empty());
    lines.map(|line| hasher.hash_one(line)).collect()
}
