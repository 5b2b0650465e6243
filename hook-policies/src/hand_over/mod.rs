//! The hand-over: what a compaction must not lose, saved before it and given back after it.

mod message;
mod notes;
mod requests;
mod tasks;

use hook_core::event::{Common, EventKind, PreCompact, SessionSource, SessionStart};
use hook_core::{Answer, Policy, Result};
use hook_project::git::Repository;
use hook_project::{Environment, Project};
use notes::Notes;

use crate::checks::Progress;

/// Carries the person's own words, the open tasks, the branch, the changed files and the state of
/// the checks across a compaction, with no model call.
///
/// It saves them at [`PreCompact`], and gives them back at the [`SessionStart`] that follows in the
/// same session. It is on in every project that has a `hooks.toml`.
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
            reading
        };
        project.state().update(&common.session_id, save)??;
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
