//! The verdicts that a check has had in one checkout.

use std::collections::BTreeSet;
use std::path::Path;

use hook_core::Globs;
use hook_project::config::Check;
use hook_project::journal::Listing;
use hook_project::state::{Record, State, StateError, digest};
use serde::{Deserialize, Serialize};

const MOST_VERDICTS: usize = 100;
/// Older verdicts lose their output. They still tell that a tree was red.
const MOST_OUTPUTS: usize = 8;
const MOST_WRITTEN: usize = 1000;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Passed,
    Failed(i32),
    TimedOut,
    /// Its program or its folder is missing.
    CannotStart,
    /// The hook's own time ran out first.
    Unfinished,
}

impl Outcome {
    /// Whether the same files would give it again. Installing a program changes no file.
    fn is_lasting(self) -> bool {
        matches!(self, Self::Passed | Self::Failed(_) | Self::TimedOut)
    }
}

/// An outcome with the end of what the check printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RunResult {
    pub(super) outcome: Outcome,
    pub(super) output: String,
}

/// What a verdict was given on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// Of the check's `files`. A pass holds for as long as they stay the same.
    pub(super) own: String,
    /// Of every file. A failure holds only for these, because its fix may lie outside `files`.
    all: String,
}

impl Fingerprint {
    pub(super) fn of(listing: &Listing, check: &Check) -> Self {
        Self {
            own: listing.fingerprint(&check.files),
            all: listing.fingerprint(&Globs::default()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Past {
    fingerprint: Fingerprint,
    outcome: Outcome,
    output: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The latest first.
    verdicts: Vec<Past>,
    /// The files that changed during its last undisturbed run.
    written: BTreeSet<String>,
    /// Stands for the packages that were installed when its last run ended.
    #[serde(default)]
    installed: String,
}

impl Record for History {
    const KIND: &'static str = "verdicts";
    const VERSION: u32 = 1;
}

impl History {
    pub(super) fn load(state: &State, checkout: &Path, check: &Check) -> Self {
        state.load(&key(checkout, check)).unwrap_or_default()
    }

    pub(super) fn save(
        &self,
        state: &State,
        checkout: &Path,
        check: &Check,
    ) -> Result<(), StateError> {
        state.save(&key(checkout, check), self)
    }

    /// The verdict that spares a run.
    pub(super) fn recall(&self, now: &Fingerprint) -> Option<RunResult> {
        let past = self.latest_on(now)?;
        let output = match past.outcome {
            Outcome::Passed => String::new(),
            _ => past.output.clone().filter(|_| past.fingerprint == *now)?,
        };
        Some(RunResult {
            outcome: past.outcome,
            output,
        })
    }

    /// How the last run on the same `files` ended, whatever has changed around them.
    pub(super) fn outcome_on(&self, fingerprint: &Fingerprint) -> Option<Outcome> {
        self.latest_on(fingerprint).map(|past| past.outcome)
    }

    pub(super) fn last_outcome(&self) -> Option<Outcome> {
        self.verdicts.first().map(|past| past.outcome)
    }

    pub(super) fn was_red_on(&self, fingerprint: &Fingerprint) -> bool {
        self.outcome_on(fingerprint)
            .is_some_and(|outcome| outcome != Outcome::Passed)
    }

    fn latest_on(&self, fingerprint: &Fingerprint) -> Option<&Past> {
        let mut verdicts = self.verdicts.iter();
        verdicts.find(|past| past.fingerprint.own == fingerprint.own)
    }

    pub(super) fn remember(&mut self, fingerprint: Fingerprint, verdict: &RunResult) {
        if !verdict.outcome.is_lasting() {
            return;
        }
        self.verdicts
            .retain(|past| past.fingerprint.own != fingerprint.own);
        let past = Past {
            fingerprint,
            outcome: verdict.outcome,
            output: Some(verdict.output.clone()),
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

    pub(super) fn set_written(&mut self, names: &BTreeSet<String>) {
        self.written = names.iter().take(MOST_WRITTEN).cloned().collect();
    }
}

/// Stands for all that decides a check's outcome, which its name does not.
pub(super) fn identity(check: &Check) -> String {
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
        };
        let red = RunResult {
            outcome: Outcome::Failed(1),
            output: "boom".into(),
        };
        let mut history = History::default();
        for tree in 0..=MOST_VERDICTS {
            history.remember(on(tree), &red);
        }
        assert_eq!(history.recall(&on(MOST_VERDICTS)), Some(red));
        assert_eq!(history.recall(&on(1)), None);
        assert_eq!(history.outcome_on(&on(1)), Some(Outcome::Failed(1)));
        assert_eq!(history.outcome_on(&on(0)), None);
    }
}
