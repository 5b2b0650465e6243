//! `[[check]]`: commands that must pass before the agent stops, and before some commands.

mod baseline;
mod before;
mod deadline;
mod gate;
mod history;
mod idle_subagent;
mod installed;
mod progress;
mod report;
mod stop;
mod tally;

use std::time::Instant;

use baseline::{Agent, Baseline};
use gate::CheckResult;
use hook_core::event::{
    Common, EventKind, PreSkillShellCommand, PreToolUse, SessionSource, SessionStart, Stop,
    SubagentStart, SubagentStop, UserPromptSubmit,
};
use hook_core::{Answer, Policy, Result};
use hook_project::config::{Check, Entry};
use hook_project::{Environment, Project, log};
pub(crate) use progress::Progress;
use stop::Stopping;
use tally::Tally;

/// Holds an agent until the `[[check]]` entries for what it changed pass.
///
/// It blocks [`Stop`] and [`SubagentStop`], five times at most for one prompt, and denies the
/// commands in a check's `before`. A check is never run twice on the same files.
///
/// Give it [`SessionStart`] and [`SubagentStart`] too, where it notes the tree that the agent
/// begins with, and [`UserPromptSubmit`], where it starts the count again. Without them it takes
/// every file for changed.
///
/// ```no_run
/// use hook_core::{Hook, event::Stop};
/// use hook_policies::Verify;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<Stop>::new().with(Verify::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Verify {
    environment: Environment,
}

impl Verify {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    /// Adds configuration, written as in `hooks.toml`. See [`Environment::with_config`].
    ///
    /// # Errors
    ///
    /// If the text has a fault.
    pub fn with_config(self, hooks_toml: &str) -> Result<Self, crate::ConfigError> {
        self.environment.with_config(hooks_toml).map(Self::new)
    }
}

impl Policy<Stop> for Verify {
    fn evaluate(&self, stop: &Stop) -> Result<Answer<Stop>> {
        let stopping = Stopping {
            event: EventKind::Stop,
            common: &stop.common,
            agent: Agent::main(&stop.common.session_id),
            was_sent_back: stop.stop_hook_active,
            background_tasks: &stop.background_tasks,
            transcript: None,
        };
        stopping.answer(&self.environment.project(&stop.common.cwd))
    }
}

impl Policy<SubagentStop> for Verify {
    fn evaluate(&self, stop: &SubagentStop) -> Result<Answer<SubagentStop>> {
        let Some(agent) = subagent(&stop.common) else {
            return Ok(Answer::no_opinion());
        };
        let stopping = Stopping {
            event: EventKind::SubagentStop,
            common: &stop.common,
            agent,
            was_sent_back: stop.stop_hook_active,
            background_tasks: &stop.background_tasks,
            transcript: stop.agent_transcript_path.as_deref(),
        };
        stopping.answer(&self.environment.project(&stop.common.cwd))
    }
}

impl Policy<PreToolUse> for Verify {
    fn evaluate(&self, call: &PreToolUse) -> Result<Answer<PreToolUse>> {
        before::answer(&self.environment, EventKind::PreToolUse, call)
    }
}

impl Policy<PreSkillShellCommand> for Verify {
    fn evaluate(&self, call: &PreSkillShellCommand) -> Result<Answer<PreSkillShellCommand>> {
        before::answer(&self.environment, EventKind::PreSkillShellCommand, call)
    }
}

impl Policy<SessionStart> for Verify {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        let project = self.environment.project(&start.common.cwd);
        // The hand-over uses it too, and so does a check that is added during the session.
        let is_of_use = project.config().has_project_file() || has_checks(&project);
        if !is_of_use || project.stands_down(EventKind::SessionStart) {
            return Ok(Answer::no_opinion());
        }
        let agent = Agent::main(&start.common.session_id);
        let recording = match start.source {
            SessionSource::Resume | SessionSource::Compact => {
                Baseline::record_late(&project, agent)
            }
            _ => Baseline::record(&project, agent),
        };
        match recording {
            Err(cause) if has_checks(&project) => Err(cause),
            _ => Ok(Answer::no_opinion()),
        }
    }
}

impl Policy<SubagentStart> for Verify {
    fn evaluate(&self, start: &SubagentStart) -> Result<Answer<SubagentStart>> {
        let project = self.environment.project(&start.common.cwd);
        if let Some(agent) = subagent(&start.common)
            && has_checks(&project)
            && !project.stands_down(EventKind::SubagentStart)
            && Baseline::load(&project, agent).is_none()
        {
            Baseline::record(&project, agent)?;
        }
        Ok(Answer::no_opinion())
    }
}

impl Policy<UserPromptSubmit> for Verify {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        let project = self.environment.project(&submit.common.cwd);
        if !has_checks(&project) || project.stands_down(EventKind::UserPromptSubmit) {
            return Ok(Answer::no_opinion());
        }
        let agent = Agent::main(&submit.common.session_id);
        project.state().update(&agent.key(), |tally: &mut Tally| {
            tally.follow(submit.common.prompt_id.as_deref());
            // Or an agent could win five more blocks with each background task.
            if !submit.is_task_notification() {
                tally.restart();
            }
        })?;
        Baseline::record_late(&project, agent)?;
        Ok(Answer::no_opinion())
    }
}

/// The subagent that an event is about, unless it is one of the host's own helpers.
fn subagent(common: &Common) -> Option<Agent<'_>> {
    (common.agent_type.as_deref() != Some("")).then(|| Agent {
        session: &common.session_id,
        subagent: Some(common.agent_id.as_deref().unwrap_or("unnamed")),
    })
}

fn has_checks(project: &Project) -> bool {
    !project.config().checks.is_empty()
}

fn trusted_checks(project: &Project) -> Vec<&Check> {
    let checks = project.config().checks.iter();
    checks
        .filter(|check| project.trusts(&check.origin))
        .map(Entry::value)
        .collect()
}

fn record(
    project: &Project,
    common: &Common,
    event: EventKind,
    verdict: log::Action,
    reds: &[CheckResult],
    started: Instant,
) {
    for CheckResult { check, .. } in reds {
        let (session, took) = (&common.session_id, started.elapsed());
        let decision = log::Decision::new(session, event, verdict, check.name(), &check.run, took);
        log::append(&project.state(), &decision);
    }
}

#[cfg(test)]
mod tests;
