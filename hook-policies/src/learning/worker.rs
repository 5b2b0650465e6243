//! The worker: it runs alone, when it is due, and leaves a record however it ends.

use std::time::Duration;

use hook_project::Project;
use hook_project::claude::Refusal;
use jiff::Timestamp;
use serde::Serialize;

use super::LearningError;
use super::folder::Folder;
use super::ledger::{Runs, Single};
use super::lessons::Lesson;
use super::log_in::{self, IN_BACKGROUND};
use super::model::AskError;
use super::run::Run;
use super::schedule::{self, Failure, WINDOW, WORKER_LOCK, Wait};

/// What a run did.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// Why the model was not asked, if it was not.
    pub skipped: Option<Wait>,
    /// How many sessions were sent.
    pub sessions: usize,
    /// How many of them were new.
    pub new_sessions: usize,
    /// What the call cost, as the host reckons it.
    pub cost_usd: Option<f64>,
    /// The model that answered, as the host names it.
    pub model: Option<String>,
    /// The lessons that were written.
    pub learned: Vec<Lesson>,
    /// The proposals that were not.
    pub rejected: Vec<Rejected>,
    /// The lessons that turned out to be contradicted.
    pub contradicted: Vec<Lesson>,
}

/// A proposal that was not written.
#[derive(Debug, Serialize)]
pub struct Rejected {
    /// The start of its rule.
    pub rule: String,
    /// The start of its target.
    pub target: String,
    /// Why not.
    pub reason: String,
}

/// A run failed. Nothing is lost: its sessions are still new to the next one.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The model gave no usable answer.
    #[error(transparent)]
    Ask(#[from] AskError),
    /// The files did not allow it.
    #[error(transparent)]
    Learning(#[from] LearningError),
}

/// Runs the worker if it is due, or with `force` whenever there is a session to send. `asking` is
/// called with the number of sessions just before the model is.
pub fn run(
    project: &Project,
    force: bool,
    asking: impl FnOnce(usize),
) -> Result<Outcome, RunError> {
    let (state, settings, folder) = (project.state(), project.learning(), Folder::of(project));
    if !settings.enabled {
        return Err(LearningError::Off.into());
    }
    let skipped = |wait| {
        Ok(Outcome {
            skipped: Some(wait),
            ..Outcome::default()
        })
    };
    // `learn list` takes the lock for an instant, to see whether it is held.
    let lock = state.lock_within(WORKER_LOCK, Duration::from_millis(100));
    let Some(_lock) = lock.map_err(LearningError::from)? else {
        return skipped(Wait::Running);
    };
    let (mut runs, now) = (Runs::read(&state), Timestamp::now());
    let in_background = project.environment().variable(IN_BACKGROUND).is_some();
    // The person was told to run it themselves, so that failure does not make them wait.
    runs.failure
        .take_if(|failure| !in_background && failure.cause == log_in::ADVICE);
    let sessions = schedule::candidates(&folder, &settings)?;
    let wait = schedule::pause(&runs, &settings, now)
        .or_else(|| schedule::shortage(&runs, &settings, &sessions));
    match wait {
        _ if sessions.is_empty() => return skipped(Wait::NoSessions),
        Some(wait) if !force => return skipped(wait),
        _ => {}
    }

    // Written first, this is what a killed run leaves, and it keeps Stop from starting another.
    let earlier = runs.failure.take();
    let fail = |cause: &str| {
        let failure = Failure::after(earlier.as_ref(), cause, Timestamp::now());
        Runs::change(&state, |runs| runs.failure = Some(failure)).map_err(LearningError::from)
    };
    fail("the run was interrupted before it finished")?;

    let sent = &sessions[sessions.len().saturating_sub(WINDOW)..];
    asking(sent.len());
    let run = Run {
        project,
        folder: &folder,
        runs: &runs,
        sent,
        now,
    };
    let outcome = run.learn().or_else(|error| {
        if in_background
            && matches!(
                error,
                RunError::Ask(AskError::Refused(Refusal::LoggedOut(_)))
            )
        {
            log_in::note_missing(&state).map_err(LearningError::from)?;
            fail(log_in::ADVICE)?;
        } else {
            fail(&error.to_string())?;
        }
        Err(error)
    })?;
    let seen = sessions
        .iter()
        .map(|session| (session.session_id.clone(), session.typed()));
    let finished = Runs {
        last_run: Some(now.as_second()),
        last_cost_usd: outcome.cost_usd,
        last_model: outcome.model.clone(),
        failure: None,
        seen: seen.collect(),
    };
    Runs::change(&state, |runs| *runs = finished).map_err(LearningError::from)?;
    Ok(outcome)
}
