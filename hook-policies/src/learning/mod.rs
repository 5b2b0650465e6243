//! Learning from corrections. The model only proposes; this module checks and writes.
//!
//! A Stop captures what the person typed and, when a run is due, starts the [`worker`].
//! That asks a model for lessons and keeps those that pass the review. Sessions and subagents
//! then recall them as they start.

mod answer;
mod capture;
mod condense;
pub mod enforce;
mod folder;
mod launch;
mod ledger;
mod lesson_file;
pub mod lessons;
mod log_in;
mod model;
mod observation;
mod overreach;
mod prompt;
mod recall;
mod repeats;
mod review;
mod run;
mod schedule;
mod target;
mod wording;
pub mod worker;

#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hook_core::event::{Common, EventKind, SessionSource, SessionStart, Stop, SubagentStart};
use hook_core::{Answer, Policy, Result, TEXT_LIMIT};
use hook_project::state::StateError;
use hook_project::{Environment, Project, notice};
use jiff::Timestamp;
pub use model::AskError;
pub use schedule::{Failure, Status, Wait};
pub use target::Target;

/// Turns corrections that the person keeps making into lessons that agents start with.
///
/// At `Stop` it records the session, and starts `hookctl learn run` in the background when enough
/// sessions are new. It looks for `hookctl` beside the running program and then on `PATH`. At
/// `SessionStart` and `SubagentStart` it gives the lessons as context. It never blocks, and does
/// nothing until `hooks.toml` has `[learning] enabled = true`.
///
/// ```
/// use hook_core::{Hook, event::Stop};
/// use hook_policies::Learning;
///
/// let hook = Hook::<Stop>::new().with(Learning::default());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Learning {
    pub(crate) environment: Environment,
}

impl Learning {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    /// The `lessons`, with what the person has not yet been told of them.
    pub(crate) fn at_start(
        &self,
        start: &SessionStart,
        lessons: impl FnOnce() -> Answer<SessionStart>,
    ) -> Answer<SessionStart> {
        let Some(project) = self.project(&start.common, EventKind::SessionStart) else {
            return Answer::no_opinion();
        };
        let forked = match start.source {
            SessionSource::Fork => capture::note_fork(&project, &start.common, Timestamp::now()),
            _ => Ok(()),
        };
        // The lessons need no state, so they are given even where it cannot be written.
        let news = forked.and_then(|()| recall::take_news(&project));
        let answer = lessons().with_message(news.unwrap_or_else(|error| error.notice()));
        // `claude -p` shows no message from a session's start, so there the advice waits for the stop.
        match self.environment.variable("CLAUDE_CODE_ENTRYPOINT") {
            Some(entry) if entry.starts_with("sdk") => answer,
            _ => answer.with_message(log_in::take_advice(&project)),
        }
    }

    /// The project, if learning is on and this install is the one to do the work.
    fn project(&self, common: &Common, event: EventKind) -> Option<Arc<Project>> {
        let project = self.environment.project(&common.cwd);
        let works = project.learning().enabled
            && self
                .environment
                .variable(hook_project::claude::UNATTENDED)
                .is_none()
            && !project.stands_down(event);
        works.then_some(project)
    }
}

impl Policy<Stop> for Learning {
    fn evaluate(&self, stop: &Stop) -> Result<Answer<Stop>> {
        let Some(project) = self.project(&stop.common, EventKind::Stop) else {
            return Ok(Answer::no_opinion());
        };
        let now = Timestamp::now();
        let done = capture::record(&project, &stop.common, now)
            .and_then(|()| launch::start_if_due(&project, now));
        Ok(match done {
            Ok(()) => Answer::message(log_in::take_advice(&project)),
            Err(error) => notice::once(&project, &stop.common.session_id, &error.notice()),
        })
    }
}

/// What a session is given at this start.
pub(crate) fn lessons_at(
    project: &Project,
    start: &SessionStart,
    budget: usize,
) -> Answer<SessionStart> {
    if !project.learning().enabled {
        return Answer::no_opinion();
    }
    let agent = start.common.agent_type.as_deref();
    let agent = agent.filter(|agent| !agent.is_empty());
    recall::context(project, agent, budget)
}

impl Policy<SubagentStart> for Learning {
    fn evaluate(&self, start: &SubagentStart) -> Result<Answer<SubagentStart>> {
        let agent = start.common.agent_type.as_deref();
        Ok(
            match self.project(&start.common, EventKind::SubagentStart) {
                // The host's own helpers have an empty type.
                Some(project) if agent != Some("") => recall::context(&project, agent, TEXT_LIMIT),
                _ => Answer::no_opinion(),
            },
        )
    }
}

/// Why learning could not do its job.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LearningError {
    #[error(
        "learning is off. Run `hookctl init --learning`, or put `enabled = true` under `[learning]` in .claude/hooks.toml"
    )]
    Off,
    #[error("cannot use {}: {cause}. Check that it is readable and its folder writable", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} is a link to another place, and is not written through. Replace it with a plain file or folder", .0.display())]
    Link(PathBuf),
    #[error("{} is not UTF-8 text. Save it as UTF-8", .0.display())]
    Encoding(PathBuf),
    #[error("the worker did not start: {0}. Put hookctl beside the hook programs or on PATH")]
    Launch(String),
    #[error("a person wrote this lesson, so it is left alone. Remove it from {0} in an editor")]
    HandWritten(String),
    #[error(transparent)]
    State(#[from] StateError),
}

impl LearningError {
    /// As a hook shows it to the person.
    fn notice(&self) -> String {
        format!("Learning: {self}.")
    }

    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause,
        }
    }
}
