//! Getting a verdict for each check that is due, from memory or from a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use hook_core::TEXT_LIMIT;
use hook_project::config::{Check, Entry};
use hook_project::journal::{Journal, JournalError, Listing};
use hook_project::mask::mask_sparingly;
use hook_project::process::Ending;
use hook_project::{Project, excerpt};

use super::command::{Changed, Command};
use super::disturbance::{Watch, is_source_code};
use super::history::{Fingerprint, History, Outcome, RunResult};
use super::{Deadline, concerns, installed};

/// A check with its verdict.
pub(crate) struct CheckResult<'a> {
    pub(crate) check: &'a Entry<Check>,
    pub(crate) verdict: RunResult,
    /// How long it ran, or `None` if the verdict was remembered.
    pub(crate) took: Option<Duration>,
    /// Whether its files stayed as they were while it ran. If not, the verdict is not remembered.
    pub(crate) is_steady: bool,
}

impl CheckResult<'_> {
    pub(crate) fn is_red(&self) -> bool {
        self.verdict.outcome != Outcome::Passed
    }
}

pub(crate) struct Runner<'a> {
    pub(crate) project: &'a Project,
    pub(crate) journal: &'a Journal,
    pub(crate) checkout: &'a Path,
    pub(crate) changed: &'a Changed,
    pub(crate) deadline: Deadline,
    /// A red verdict from before this time is not taken from memory.
    pub(crate) reds_since: SystemTime,
}

impl Runner<'_> {
    /// The verdicts of these checks. `listing` follows the checkout as they run.
    ///
    /// One hook at a time gets here for a checkout. A second one finds the first one's verdicts,
    /// and checks never fight over a build folder or a port.
    pub(crate) fn judge<'c>(
        &self,
        checks: &[&'c Entry<Check>],
        listing: &mut Listing,
    ) -> Result<Vec<CheckResult<'c>>, JournalError> {
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let (state, name) = (
            self.project.state(),
            format!("checks {}", self.checkout.display()),
        );
        // Where no lock can be made, the checks run without one.
        let mut lock = state.lock_within(&name, Duration::ZERO);
        if let Ok(None) = lock {
            lock = state.lock_within(&name, self.deadline.remaining());
            *listing = self.journal.listing(&self.journal.look()?);
        }
        let mut results = Vec::new();
        // The verdicts since which nothing has been written but what the checks write for themselves.
        let mut holding: Vec<(&Check, Command, RunResult)> = Vec::new();
        for &check in checks {
            let Some(command) = Command::new(check, self.changed, &self.dir_of(check)) else {
                continue;
            };
            let result = match self.recall(check, &command, listing) {
                Some(verdict) => CheckResult {
                    check,
                    verdict,
                    took: None,
                    is_steady: true,
                },
                None => self.run_steadily(check, &command, listing, &mut holding)?,
            };
            if result.is_steady {
                holding.push((check, command, result.verdict.clone()));
            }
            results.push(result);
        }
        drop(lock);
        Ok(results)
    }

    fn dir_of(&self, check: &Check) -> PathBuf {
        self.checkout.join(check.dir.as_deref().unwrap_or_default())
    }

    /// A check may install packages itself, so ask anew after each run.
    fn history(&self, check: &Check) -> History {
        let mut history = History::load(&self.project.state(), self.checkout, check);
        history.note_installed(installed::stamp(self.checkout, &self.dir_of(check)));
        history
    }

    fn recall(&self, check: &Check, command: &Command, listing: &Listing) -> Option<RunResult> {
        let fingerprint = Fingerprint::of(listing, check).with_arguments(command.arguments());
        self.history(check).recall(&fingerprint, self.reds_since)
    }

    fn remember(&self, check: &Check, command: &Command, listing: &Listing, verdict: &RunResult) {
        let mut history = self.history(check);
        let fingerprint = Fingerprint::of(listing, check).with_arguments(command.arguments());
        history.remember(fingerprint, verdict);
        history.save(&self.project.state(), self.checkout, check);
    }

    /// Runs a check, and once more if its files changed meanwhile, since it then saw neither the old
    /// content nor the new for certain.
    fn run_steadily<'c>(
        &self,
        check: &'c Entry<Check>,
        command: &Command,
        listing: &mut Listing,
        holding: &mut Vec<(&Check, Command, RunResult)>,
    ) -> Result<CheckResult<'c>, JournalError> {
        let (started, mut may_repeat) = (Instant::now(), true);
        loop {
            let (before, watch) = (
                self.journal.snapshot()?,
                Watch::begin(self.checkout, check, listing),
            );
            let verdict = self.run(check, command);
            let (mut written, after) = (watch.end(), self.journal.look()?);
            let earlier =
                (after != before).then(|| std::mem::replace(listing, self.journal.listing(&after)));
            written.extend(earlier.iter().flat_map(|it| it.differences(listing)));

            let (edits, are_usual) =
                self.sort_out(check, written, earlier.as_ref().unwrap_or(listing));
            let is_steady = !edits.iter().any(|name| concerns(check, name));
            if !edits.is_empty() {
                holding.clear();
            }
            for (other, command, verdict) in holding.iter().filter(|_| earlier.is_some()) {
                self.remember(other, command, listing, verdict);
            }
            // What mends a failure may lie outside the check's files.
            if edits.is_empty() || (is_steady && verdict.outcome == Outcome::Passed) {
                self.remember(check, command, listing, &verdict);
            }
            let has_ended = matches!(verdict.outcome, Outcome::Passed | Outcome::Failed(_));
            if is_steady || are_usual || !has_ended || !std::mem::take(&mut may_repeat) {
                return Ok(CheckResult {
                    check,
                    verdict,
                    took: Some(started.elapsed()),
                    is_steady: is_steady && edits.is_empty(),
                });
            }
        }
    }

    /// Of the files that were written during a run, those that may be somebody's edits, and whether
    /// all of those were written during the last run too.
    ///
    /// Nothing says who wrote a file. It is taken for the check's own, such as a report, if it is no
    /// source code and the run made it, or if it changes with every run and is not part of the work.
    fn sort_out(
        &self,
        check: &Check,
        written: BTreeSet<String>,
        before: &Listing,
    ) -> (Vec<String>, bool) {
        if written.is_empty() {
            return (Vec::new(), true);
        }
        let mut history = self.history(check);
        let is_work = |name: &String| self.changed.files.contains_key(name);
        let is_own = |name: &String| {
            !is_source_code(name)
                && (history.has_written(name) || !(before.contains(name) || is_work(name)))
        };
        let (own, edits): (Vec<_>, Vec<_>) = written.into_iter().partition(is_own);
        let are_usual = edits.iter().all(|name| history.has_written(name));
        history.set_written(
            own.into_iter()
                .chain(edits.iter().filter(|it| !is_work(it)).cloned()),
        );
        history.save(&self.project.state(), self.checkout, check);
        (edits, are_usual)
    }

    fn run(&self, check: &Check, command: &Command) -> RunResult {
        let verdict = |outcome, output: &str| RunResult {
            outcome,
            output: excerpt::end(&mask_sparingly(&excerpt::plain(output)), TEXT_LIMIT).into_owned(),
        };
        let allowed = check.timeout().min(self.deadline.remaining());
        let (started, dir) = (Instant::now(), self.dir_of(check));
        if allowed.is_zero() {
            return verdict(Outcome::Unfinished, "");
        }
        if !dir.is_dir() {
            let cause = format!("Its `dir`, {}, is not a folder.", dir.display());
            return verdict(Outcome::CannotStart, &cause);
        }
        for process in command.processes() {
            let process = process
                .dir(&dir)
                .timeout(allowed.saturating_sub(started.elapsed()));
            let output = match process.tethered().run() {
                Ok(output) => output,
                Err(cause) => return verdict(Outcome::CannotStart, &cause.to_string()),
            };
            let outcome = match output.ending {
                Ending::Exited(0) => continue,
                Ending::Exited(_) if output.program_is_missing() => Outcome::CannotStart,
                Ending::Exited(code) => Outcome::Failed(code),
                Ending::TimedOut if allowed < check.timeout() => Outcome::Unfinished,
                Ending::TimedOut => Outcome::TimedOut,
            };
            return verdict(outcome, &output.stdout_text());
        }
        verdict(Outcome::Passed, "")
    }
}
