//! When the worker is due.

use std::fmt;
use std::time::Duration;

use hook_project::Project;
use hook_project::config::LearningSettings;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::LearningError;
use super::folder::Folder;
use super::ledger::{Runs, Single};
use super::observation::{Observation, Sessions};

/// How many sessions a run sends.
pub(super) const WINDOW: usize = 20;
/// Held for the whole of a run.
pub(super) const WORKER_LOCK: &str = "learning-worker";

const HOUR: i64 = 60 * 60;
const FIRST_PAUSE: i64 = HOUR / 2;
const LONGEST_PAUSE: i64 = 24 * HOUR;

/// Why the last run did not finish.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// When, in seconds since 1970.
    pub at: i64,
    /// The cause and the next step.
    pub cause: String,
    /// How many runs in a row have failed.
    pub count: u32,
}

impl Failure {
    pub(super) fn after(earlier: Option<&Self>, cause: impl ToString, now: Timestamp) -> Self {
        Self {
            at: now.as_second(),
            cause: cause.to_string(),
            count: earlier.map_or(1, |earlier| earlier.count.saturating_add(1)),
        }
    }

    fn pause(&self) -> i64 {
        LONGEST_PAUSE.min(FIRST_PAUSE << self.count.saturating_sub(1).min(10))
    }
}

/// Why the worker does not run now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[allow(missing_docs, reason = "`Display` says it")]
pub enum Wait {
    Running,
    BackingOff { seconds: i64 },
    TooSoon { seconds: i64 },
    TooFewSessions { new: usize, needed: usize },
    NoSessions,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |seconds: i64| match (seconds + 59) / 60 {
            minutes @ ..60 => format!("{minutes} min"),
            minutes => format!("{} h {} min", minutes / 60, minutes % 60),
        };
        match *self {
            Self::Running => write!(f, "the worker is running"),
            Self::BackingOff { seconds } => {
                write!(
                    f,
                    "backing off for another {} after a failure",
                    time(seconds)
                )
            }
            Self::TooSoon { seconds } => write!(f, "the next run is due in {}", time(seconds)),
            Self::TooFewSessions { new, needed } => write!(f, "{new} of {needed} new sessions"),
            Self::NoSessions => write!(f, "no session has been recorded yet"),
        }
    }
}

/// The wait that the clock imposes. It reads no observation, so most Stops end here.
pub(super) fn pause(runs: &Runs, settings: &LearningSettings, now: Timestamp) -> Option<Wait> {
    // A time far ahead comes from a wrong clock, and must not stop learning until then.
    let left = |since: i64, length: i64| {
        Some(length - now.as_second().saturating_sub(since).saturating_abs())
            .filter(|left| *left > 0)
    };
    let failure = runs.failure.as_ref();
    let backing_off = failure.and_then(|failure| left(failure.at, failure.pause()));
    let between = (settings.min_hours * HOUR as f64) as i64;
    let too_soon = runs.last_run.and_then(|last| left(last, between));
    (backing_off.map(|seconds| Wait::BackingOff { seconds }))
        .or(too_soon.map(|seconds| Wait::TooSoon { seconds }))
}

pub(super) fn shortage(
    runs: &Runs,
    settings: &LearningSettings,
    sessions: &[Observation],
) -> Option<Wait> {
    let new = sessions
        .iter()
        .filter(|session| runs.is_new(session))
        .count();
    let needed = settings.min_sessions as usize;
    (new < needed).then_some(Wait::TooFewSessions { new, needed })
}

/// The sessions among which new ones are counted, oldest first.
pub(super) fn candidates(
    folder: &Folder,
    settings: &LearningSettings,
) -> Result<Vec<Observation>, LearningError> {
    Sessions::in_folder(folder).recent(WINDOW.max(settings.min_sessions as usize))
}

/// Where the worker stands.
#[derive(Debug, Serialize)]
pub struct Status {
    /// Whether learning is on.
    pub enabled: bool,
    /// When the last run finished, in seconds since 1970.
    pub last_run: Option<i64>,
    /// What that run cost.
    pub last_cost_usd: Option<f64>,
    /// The model that answered in it.
    pub last_model: Option<String>,
    /// Why the latest attempt failed.
    pub failure: Option<Failure>,
    /// What the next run waits for. Without it, the next Stop starts one.
    pub waiting: Option<Wait>,
}

impl Status {
    /// Reads it.
    pub fn of(project: &Project) -> Result<Self, LearningError> {
        let (state, settings) = (project.state(), project.learning());
        let runs = Runs::read(&state);
        // A run counts as failed until it ends, so without a failure none is under way.
        let running =
            runs.failure.is_some() && state.lock_within(WORKER_LOCK, Duration::ZERO)?.is_none();
        let sessions = candidates(&Folder::of(project), &settings)?;
        let waiting = (running.then_some(Wait::Running))
            .or_else(|| pause(&runs, &settings, Timestamp::now()))
            .or_else(|| shortage(&runs, &settings, &sessions));
        Ok(Self {
            enabled: settings.enabled,
            last_run: runs.last_run,
            last_cost_usd: runs.last_cost_usd,
            last_model: runs.last_model,
            failure: runs.failure.filter(|_| !running),
            waiting,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_800_000_000;

    fn pause_after(last_run: Option<i64>, failure: Option<(i64, u32)>) -> Option<Wait> {
        let runs = Runs {
            last_run: last_run.map(|ago| NOW - ago),
            failure: failure.map(|(ago, count)| Failure {
                at: NOW - ago,
                cause: String::new(),
                count,
            }),
            ..Runs::default()
        };
        pause(
            &runs,
            &LearningSettings::default(),
            Timestamp::from_second(NOW).unwrap(),
        )
    }

    #[test]
    fn runs_lie_four_hours_apart() {
        assert_eq!(pause_after(None, None), None);
        assert_eq!(
            pause_after(Some(3 * HOUR), None),
            Some(Wait::TooSoon { seconds: HOUR })
        );
        assert_eq!(pause_after(Some(4 * HOUR), None), None);
        assert_eq!(pause_after(Some(-9000 * HOUR), None), None);
    }

    #[test]
    fn the_pause_after_a_failure_doubles_up_to_a_day() {
        for (count, seconds) in [(1, HOUR / 2), (3, 2 * HOUR), (u32::MAX, 24 * HOUR)] {
            assert_eq!(
                pause_after(None, Some((0, count))),
                Some(Wait::BackingOff { seconds })
            );
            assert_eq!(pause_after(None, Some((seconds, count))), None);
        }
    }
}
