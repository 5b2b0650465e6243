//! `[[check]]`: commands that must pass before the agent stops, and before some commands.

mod before;
mod report;
mod review;
mod stop;
mod tally;
mod transcript;
mod weakened;
mod work;

use hook_core::event::{
    Common, EventKind, PreSkillShellCommand, PreToolUse, SessionStart, Stop, SubagentStart,
    SubagentStop, UserPromptSubmit,
};
use hook_core::{Answer, Policy, Result};
use hook_project::allow::{Attempt, Obstacle};
use hook_project::journal::{Journal, JournalError, Moment, Snapshot};
use hook_project::{Environment, Project, log};
pub use review::{CheckRun, Review, ReviewError};
use stop::Stopping;
use tally::Tally;

use crate::checks::{Agent, Baseline, CheckResult};

/// Holds an agent until the `[[check]]` entries for what it changed pass, and tells the person when
/// a turn weakens a test or a check.
///
/// It blocks [`Stop`] and [`SubagentStop`] while the agent keeps changing files, five times at most
/// for one prompt, and denies the commands in a check's `before`. [`Verify::review`] gives the same
/// judgement with no hook around it.
///
/// Give it [`SessionStart`], [`SubagentStart`] and [`UserPromptSubmit`] too, where it notes that a
/// turn begins. Without them it cannot tell the agent's changes from the person's, and every check
/// is due.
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
            project: &self.environment.project(&stop.common.cwd),
            event: EventKind::Stop,
            common: &stop.common,
            agent: Agent::main(&stop.common.session_id),
            was_sent_back: stop.stop_hook_active,
            background_tasks: &stop.background_tasks,
            transcript: stop.common.transcript_path.as_deref(),
        };
        stopping.answer()
    }
}

impl Policy<SubagentStop> for Verify {
    fn evaluate(&self, stop: &SubagentStop) -> Result<Answer<SubagentStop>> {
        let Some(agent) = subagent(&stop.common) else {
            return Ok(Answer::no_opinion());
        };
        let stopping = Stopping {
            project: &self.environment.project(&stop.common.cwd),
            event: EventKind::SubagentStop,
            common: &stop.common,
            agent,
            was_sent_back: stop.stop_hook_active,
            background_tasks: &stop.background_tasks,
            transcript: stop.agent_transcript_path.as_deref(),
        };
        stopping.answer()
    }
}

impl Policy<PreToolUse> for Verify {
    fn takes_whole_patches(&self) -> bool {
        true
    }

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
        let Some(moment) =
            Moment::of_start(start).filter(|_| answers(&project, EventKind::SessionStart))
        else {
            return Ok(Answer::no_opinion());
        };
        let agent = Agent::main(&start.common.session_id);
        match mark(&project, &start.common, moment) {
            Ok(now) if moment == Moment::SessionStart => begin(&project, agent, now),
            Ok(now) => meet_late(&project, agent, &now),
            Err(cause) if has_checks(&project) => return Err(cause.into()),
            Err(_) => {}
        }
        Ok(Answer::no_opinion())
    }
}

impl Policy<SubagentStart> for Verify {
    fn evaluate(&self, start: &SubagentStart) -> Result<Answer<SubagentStart>> {
        let project = self.environment.project(&start.common.cwd);
        if let Some(agent) = subagent(&start.common)
            && answers(&project, EventKind::SubagentStart)
            && Baseline::load(&project, agent).is_none()
            && let Ok(now) = mark(&project, &start.common, Moment::SubagentStart)
        {
            begin(&project, agent, now);
        }
        Ok(Answer::no_opinion())
    }
}

impl Policy<UserPromptSubmit> for Verify {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        let project = self.environment.project(&submit.common.cwd);
        if !answers(&project, EventKind::UserPromptSubmit) {
            return Ok(Answer::no_opinion());
        }
        let agent = Agent::main(&submit.common.session_id);
        // If the checkout cannot be looked at, the stop says so.
        let now = mark(&project, &submit.common, Moment::of_prompt(submit)).ok();
        now.iter().for_each(|now| meet_late(&project, agent, now));
        let _ = project.state().update(&agent.key(), |tally: &mut Tally| {
            tally.follow(submit.common.prompt_id.as_deref());
            match submit.is_task_notification() {
                // Or an agent could win five more blocks with each background task.
                true => tally.has_stopped = false,
                false => tally.prompted(now),
            }
        });
        Ok(Answer::no_opinion())
    }
}

fn mark(project: &Project, common: &Common, moment: Moment) -> Result<Snapshot, JournalError> {
    let journal = Journal::of(project);
    journal
        .mark(common, moment)
        .and_then(|()| journal.snapshot())
}

/// For an agent that has done nothing yet.
fn begin(project: &Project, agent: Agent, now: Snapshot) {
    Baseline::record(project, agent, Some(now.clone()));
    let _ = project.state().save(&agent.key(), &Tally::beginning(now));
}

/// For a session that was at work before the hooks were: what is not committed may be its own.
fn meet_late(project: &Project, agent: Agent, now: &Snapshot) {
    if Baseline::load(project, agent).is_none() {
        Baseline::record(project, agent, now.committed());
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

/// Without checks there are still notices, and a check may be added during the session.
fn is_of_use(project: &Project) -> bool {
    has_checks(project) || project.config().has_project_file() || Journal::of(project).is_on()
}

fn answers(project: &Project, event: EventKind) -> bool {
    is_of_use(project) && !project.stands_down(event)
}

fn obstacles(reds: &[&CheckResult]) -> Vec<Obstacle> {
    let checks = reds.iter().map(|red| red.check);
    checks
        .map(|check| Obstacle::check(check.name(), &check.origin))
        .collect()
}

/// The red checks that the person has not waved through with `hookctl allow`.
fn standing<'r, 'c>(attempt: &Attempt, results: &'r [CheckResult<'c>]) -> Vec<&'r CheckResult<'c>> {
    let mut reds: Vec<_> = results.iter().filter(|result| result.is_red()).collect();
    let left = attempt.stopped_by(obstacles(&reds));
    reds.retain(|red| left.iter().any(|obstacle| obstacle.id == red.check.name()));
    reds
}

/// Logs each green run, and each red verdict with what it led to.
fn log_runs(
    project: &Project,
    common: &Common,
    event: EventKind,
    results: &[CheckResult],
    if_red: log::Action,
) {
    for result in results.iter().filter(|it| it.is_red() || it.took.is_some()) {
        let action = if result.is_red() {
            if_red
        } else {
            log::Action::Pass
        };
        let (check, took) = (result.check, result.took.unwrap_or_default());
        let decision = log::Decision::new(
            &common.session_id,
            event,
            action,
            check.name(),
            &check.run,
            took,
        );
        log::append(&project.state(), &decision);
    }
}

#[cfg(test)]
mod tests;
