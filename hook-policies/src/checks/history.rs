//! The verdicts that a check has had in one checkout.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use hook_core::Globs;
use hook_project::config::Check;
use hook_project::journal::Listing;
use hook_project::state::{Record, State, digest};
use serde::{Deserialize, Serialize};

const MOST_VERDICTS: usize = 100;
/// Older verdicts lose their output. They still tell that the files were red.
const MOST_OUTPUTS: usize = 8;
const MOST_WRITTEN: usize = 1000;

/// How a check's run ended. Anything but [`Outcome::Passed`] is red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// It exited with 0.
    Passed,
    /// It exited with this code.
    Failed(i32),
    /// It ran longer than its `timeout`.
    TimedOut,
    /// Its program or its folder is missing.
    CannotStart,
    /// The hook's own time ran out first.
    Unfinished,
}

impl Outcome {
    /// Whether it says anything about the files. Installing a program changes none of them.
    fn is_lasting(self) -> bool {
        matches!(self, Self::Passed | Self::Failed(_) | Self::TimedOut)
    }
}

/// An outcome with the end of what the check printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RunResult {
    pub(crate) outcome: Outcome,
    pub(crate) output: String,
}

/// What a verdict was given on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    /// Of the check's `files`. A pass holds for as long as they stay the same.
    own: String,
    /// Of every file. A failure holds only for these, because its fix may lie outside `files`.
    all: String,
    /// Of what stood for `{files}` and `{base}`.
    #[serde(default)]
    arguments: String,
}

impl Fingerprint {
    pub(crate) fn of(listing: &Listing, check: &Check) -> Self {
        Self {
            own: listing.fingerprint(&check.files),
            all: listing.fingerprint(&Globs::default()),
            arguments: String::new(),
        }
    }

    pub(super) fn with_arguments(self, arguments: String) -> Self {
        Self { arguments, ..self }
    }
}

#[derive(Serialize, Deserialize)]
struct Past {
    fingerprint: Fingerprint,
    outcome: Outcome,
    output: Option<String>,
    #[serde(default)]
    ended: Option<SystemTime>,
    /// Whether the same `files` have been red too, which shows that other files matter.
    #[serde(default)]
    has_been_red: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    /// The latest first.
    verdicts: Vec<Past>,
    /// The files that it is thought to write by itself.
    written: BTreeSet<String>,
    /// Stands for the packages that were installed when its last run ended.
    #[serde(default)]
    installed: String,
    #[serde(default)]
    last_red: Option<SystemTime>,
}

impl Record for History {
    const KIND: &'static str = "verdicts";
    const VERSION: u32 = 1;
}

impl History {
    pub(crate) fn load(state: &State, checkout: &Path, check: &Check) -> Self {
        state.load(&key(checkout, check)).unwrap_or_default()
    }

    /// A verdict that cannot be stored costs a run later, and still holds now.
    pub(super) fn save(&self, state: &State, checkout: &Path, check: &Check) {
        let _ = state.save(&key(checkout, check), self);
    }

    /// The verdict that spares a run. A red one from before `trusted_since` does not, because what
    /// it lacked, such as a database, may be there now.
    pub(super) fn recall(&self, now: &Fingerprint, trusted_since: SystemTime) -> Option<RunResult> {
        let past = self.latest_on(now)?;
        let is_exact = past.fingerprint == *now;
        // A pass with no time may be for files that changed while it ran.
        let ended = past.ended?;
        let holds = match past.outcome {
            Outcome::Passed if !past.has_been_red => past.fingerprint.arguments == now.arguments,
            Outcome::Passed => is_exact,
            _ => is_exact && ended >= trusted_since && past.output.is_some(),
        };
        self.result_on(now).filter(|_| holds)
    }

    /// The last run on the same `files`, whatever has changed around them.
    pub(super) fn result_on(&self, fingerprint: &Fingerprint) -> Option<RunResult> {
        self.latest_on(fingerprint).map(|past| RunResult {
            outcome: past.outcome,
            output: past.output.clone().unwrap_or_default(),
        })
    }

    pub(super) fn last_result(&self) -> Option<RunResult> {
        self.result_on(&self.verdicts.first()?.fingerprint)
    }

    pub(crate) fn was_red_on(&self, fingerprint: &Fingerprint) -> bool {
        self.latest_on(fingerprint)
            .is_some_and(|past| past.outcome != Outcome::Passed)
    }

    pub(crate) fn was_red_since(&self, time: SystemTime) -> bool {
        self.last_red >= Some(time)
    }

    fn latest_on(&self, fingerprint: &Fingerprint) -> Option<&Past> {
        let mut verdicts = self.verdicts.iter();
        verdicts.find(|past| past.fingerprint.own == fingerprint.own)
    }

    pub(super) fn remember(&mut self, fingerprint: Fingerprint, verdict: &RunResult) {
        if !verdict.outcome.is_lasting() {
            return;
        }
        let (is_red, ended) = (verdict.outcome != Outcome::Passed, Some(SystemTime::now()));
        let earlier = self.latest_on(&fingerprint);
        let has_been_red = is_red || earlier.is_some_and(|past| past.has_been_red);
        if is_red {
            self.last_red = ended;
        }
        self.verdicts
            .retain(|past| past.fingerprint.own != fingerprint.own);
        let past = Past {
            fingerprint,
            outcome: verdict.outcome,
            output: Some(verdict.output.clone()),
            ended,
            has_been_red,
        };
        self.verdicts.insert(0, past);
        self.verdicts.truncate(MOST_VERDICTS);
        for past in self.verdicts.iter_mut().skip(MOST_OUTPUTS) {
            past.output = None;
        }
    }

    /// With other packages, what was red has to run again. That it was red stays known.
    pub(super) fn note_installed(&mut self, stamp: String) {
        if self.installed != stamp {
            self.verdicts.iter_mut().for_each(|past| past.output = None);
            self.installed = stamp;
        }
    }

    pub(super) fn has_written(&self, name: &str) -> bool {
        self.written.contains(name)
    }

    pub(super) fn set_written(&mut self, names: impl Iterator<Item = String>) {
        self.written = names.take(MOST_WRITTEN).collect();
    }
}

/// Stands for all that decides a check's outcome, which its name does not.
pub(crate) fn identity(check: &Check) -> String {
    let timeout = check.timeout().as_secs();
    digest(serde_json::json!([check.run, check.dir, check.files, timeout]).to_string())
}

/// Checkouts share no verdicts, because they differ in what git ignores, such as `node_modules`.
fn key(checkout: &Path, check: &Check) -> String {
    format!("{} {}", identity(check), checkout.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_history_is_bounded_and_an_old_failure_is_run_again_for_its_output() {
        let on = |tree: usize| Fingerprint {
            own: tree.to_string(),
            all: tree.to_string(),
            arguments: String::new(),
        };
        let red = RunResult {
            outcome: Outcome::Failed(1),
            output: "boom".into(),
        };
        let mut history = History::default();
        for tree in 0..=MOST_VERDICTS {
            history.remember(on(tree), &red);
        }
        let recall = |tree| history.recall(&on(tree), SystemTime::UNIX_EPOCH);
        assert_eq!((recall(MOST_VERDICTS), recall(1)), (Some(red), None));
        assert!(history.was_red_on(&on(1)) && !history.was_red_on(&on(0)));
    }
}
