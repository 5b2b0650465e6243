//! The hand-over: what a compaction must not lose, saved before it and given back after it.

mod message;
mod noise;
mod notes;
mod plan;
mod requests;
mod tasks;

use hook_core::event::{Common, EventKind, PreCompact, SessionSource, SessionStart, SubagentStop};
use hook_core::{Answer, Policy, Result};
use hook_project::git::Repository;
use hook_project::{Environment, Project};
use notes::Notes;

use crate::checks::Progress;

/// Carries the person's own words, the approved plan's path, the open tasks, the branch, the changed files and the state of
/// the checks across a compaction, with no model call.
///
/// It saves them at [`PreCompact`], and gives them back at the [`SessionStart`] that follows in the
/// same session. It is on in every project that has a `hooks.toml`.
///
/// At [`SubagentStop`] it reads the host's summary, to leave out what that already quotes. Without
/// that event it gives back all of the person's words.
///
/// ```no_run
/// use hook_core::Hook;
/// use hook_core::event::{PreCompact, SessionStart};
/// use hook_policies::HandOver;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PreCompact>::new()
///         .with(HandOver::default())
///         .or(Hook::<SessionStart>::new().with(HandOver::default()))
///         .run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct HandOver {
    pub(crate) environment: Environment,
}

impl HandOver {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

impl Policy<PreCompact> for HandOver {
    fn evaluate(&self, compaction: &PreCompact) -> Result<Answer<PreCompact>> {
        let common = &compaction.common;
        let project = self.environment.project(&common.cwd);
        if !is_on(&project, common, EventKind::PreCompact) {
            return Ok(Answer::no_opinion());
        }
        // The person's words are worth saving even from a folder that is too large to describe.
        let progress = Progress::of(&project, &common.session_id).unwrap_or_default();
        let save = |notes: &mut Notes| {
            notes.set_work(project.repository().and_then(Repository::branch), progress);
            let transcript = common.transcript_path.as_deref();
            let reading = transcript.map_or(Ok(()), |path| notes.read(path));
            let instructions = compaction.custom_instructions.as_deref();
            notes
                .requests
                .add_command("compact", instructions.unwrap_or_default());
            notes.requests.compare_with("");
            reading
        };
        project.state().update(&common.session_id, save)??;
        Ok(Answer::no_opinion())
    }
}

/// The host writes its summary with a helper that has no type. That helper's stop is the only event
/// to show the summary before the session starts again: the transcript gets it later.
impl Policy<SubagentStop> for HandOver {
    fn evaluate(&self, stop: &SubagentStop) -> Result<Answer<SubagentStop>> {
        let common = &stop.common;
        // The host keeps what stands between these tags, and drops the helper's analysis.
        let summary = (stop.last_assistant_message.as_deref())
            .filter(|_| common.agent_type.as_deref() == Some(""))
            .and_then(|text| text.split_once("<summary>")?.1.split_once("</summary>"));
        if let Some((summary, _)) = summary {
            let state = self.environment.project(&common.cwd).state();
            if let Some(notes) = state.load::<Notes>(&common.session_id) {
                let mut notes = notes.caught_up();
                notes.requests.compare_with(summary);
                // If this is lost, the agent merely reads some messages twice.
                let _ = state.save(&common.session_id, &notes);
            }
        }
        Ok(Answer::no_opinion())
    }
}

/// What the agent is given at this start.
pub(crate) fn message_at(project: &Project, start: &SessionStart) -> Option<String> {
    if start.source != SessionSource::Compact
        || !is_on(project, &start.common, EventKind::SessionStart)
    {
        return None;
    }
    let notes: Notes = project.state().load(&start.common.session_id)?;
    Some(message::write(&notes.caught_up()))
}

/// A subagent that compacts shares the session's id, but the person did not talk to it.
fn is_on(project: &Project, common: &Common, event: EventKind) -> bool {
    common.agent_id.is_none() && project.config().has_project_file() && !project.stands_down(event)
}

#[cfg(test)]
mod tests;
