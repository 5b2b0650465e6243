//! Getting a verdict for each check that is due, from memory or from a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hook_core::{Result, TEXT_LIMIT};
use hook_project::config::Check;
use hook_project::excerpt;
use hook_project::journal::{Journal, Listing, Snapshot};
use hook_project::mask::mask_sparingly;
use hook_project::process::{Ending, Process};
use hook_project::state::State;

use super::deadline::Deadline;
use super::history::{Fingerprint, History, Outcome, RunResult, identity};
use super::installed;

/// A new file with one of these extensions may be another session's work, whenever it appeared.
const SOURCE_CODE: &str = "c cc cjs cpp cs cts ex fs go h hpp java js jsx kt mjs mts php py rb rs \
    scala sh svelte swift ts tsx vue";

/// A check with its verdict on the tree as it is.
pub(super) struct CheckResult<'a> {
    pub(super) check: &'a Check,
    pub(super) verdict: RunResult,
    pub(super) fingerprint: Fingerprint,
    pub(super) is_remembered: bool,
    /// Whether it is known to have been red on the tree that the agent began with.
    pub(super) was_red_before: bool,
}

impl CheckResult<'_> {
    pub(super) fn is_red(&self) -> bool {
        self.verdict.outcome != Outcome::Passed
    }
}

pub(super) struct Gate<'a> {
    pub(super) checkout: &'a Path,
    pub(super) journal: &'a Journal,
    pub(super) state: &'a State,
    pub(super) deadline: Deadline,
    /// Whether no agent can be editing this checkout while the checks run.
    pub(super) is_undisturbed: bool,
}

impl Gate<'_> {
    /// The findings of the checks that `is_due` picks, and the snapshot that they hold for.
    ///
    /// One hook at a time gets here for a checkout. A second one finds the first one's verdicts,
    /// and checks never fight over a build folder or a port.
    pub(super) fn judge<'c>(
        &self,
        checks: &[&'c Check],
        mut snapshot: Snapshot,
        is_due: impl Fn(&Check, &Listing) -> bool,
    ) -> Result<(Vec<CheckResult<'c>>, Snapshot)> {
        let name = format!("checks {}", self.checkout.display());
        let mut lock = self.state.lock_within(&name, Duration::ZERO)?;
        if lock.is_none() {
            // Without the lock no time is left, so nothing will run.
            lock = self.state.lock_within(&name, self.deadline.remaining())?;
            snapshot = self.journal.look()?;
        }
        let listing = self.journal.listing(&snapshot);
        // Two of the three files may list the same check.
        let mut seen = BTreeSet::new();
        let distinct = checks.iter().filter(|check| seen.insert(identity(check)));
        let due = distinct.filter(|check| is_due(check, &listing));
        let findings = due
            .map(|check| self.find(check, &listing))
            .collect::<Result<Vec<_>>>()?;
        if lock.is_some() && findings.iter().any(|finding| !finding.is_remembered) {
            let after = self.journal.look()?;
            if after != snapshot {
                self.carry_over(&findings, &listing, &self.journal.listing(&after))?;
            }
        }
        Ok((findings, snapshot))
    }

    fn find<'c>(&self, check: &'c Check, listing: &Listing) -> Result<CheckResult<'c>> {
        let fingerprint = Fingerprint::of(listing, check);
        let mut history = History::load(self.state, self.checkout, check);
        let installed = || installed::stamp(self.checkout, &self.dir_of(check));
        history.note_installed(installed());
        let remembered = history.recall(&fingerprint);
        let is_remembered = remembered.is_some();
        let verdict = remembered.unwrap_or_else(|| self.run(check));
        if !is_remembered {
            // The check may have installed something itself.
            history.note_installed(installed());
            history.remember(fingerprint.clone(), &verdict);
            history.save(self.state, self.checkout, check)?;
        }
        Ok(CheckResult {
            check,
            verdict,
            fingerprint,
            is_remembered,
            was_red_before: false,
        })
    }

    fn dir_of(&self, check: &Check) -> PathBuf {
        self.checkout.join(check.dir.as_deref().unwrap_or_default())
    }

    fn run(&self, check: &Check) -> RunResult {
        let verdict = |outcome, output: &str| RunResult {
            outcome,
            output: excerpt::end(&mask_sparingly(&excerpt::plain(output)), TEXT_LIMIT).into_owned(),
        };
        let limit = check.timeout().min(self.deadline.remaining());
        let dir = self.dir_of(check);
        if limit.is_zero() {
            return verdict(Outcome::Unfinished, "");
        }
        if !dir.is_dir() {
            let cause = format!("Its `dir`, {}, is not a folder.", dir.display());
            return verdict(Outcome::CannotStart, &cause);
        }
        let process = Process::shell(&check.run).dir(dir).timeout(limit);
        let output = match process.tethered().run() {
            Ok(output) => output,
            Err(cause) => return verdict(Outcome::CannotStart, &cause.to_string()),
        };
        let outcome = match output.ending {
            Ending::Exited(0) => return verdict(Outcome::Passed, ""),
            Ending::Exited(_) if output.program_is_missing() => Outcome::CannotStart,
            Ending::Exited(code) => Outcome::Failed(code),
            Ending::TimedOut if limit < check.timeout() => Outcome::Unfinished,
            Ending::TimedOut => Outcome::TimedOut,
        };
        verdict(outcome, &output.stdout_text())
    }

    /// Lets the verdicts hold for the tree that the run left, if the checks alone changed it.
    /// Otherwise a check that writes a report would run at every stop.
    ///
    /// Nothing says who wrote a file. It is taken for a check's if it is new and no source code,
    /// or if it changed during the last run too. Anything else may be an edit that no check has
    /// seen.
    fn carry_over(
        &self,
        findings: &[CheckResult],
        before: &Listing,
        after: &Listing,
    ) -> Result<()> {
        let written: BTreeSet<_> = before.differences(after);
        let load = |finding: &CheckResult| History::load(self.state, self.checkout, finding.check);
        let histories: Vec<_> = findings.iter().map(load).collect();
        let are_byproducts = written.iter().all(|name| {
            (self.is_undisturbed && !before.contains(name) && !is_source_code(name))
                || histories.iter().any(|history| history.has_written(name))
        });
        for (finding, mut history) in findings.iter().zip(histories) {
            if are_byproducts {
                history.remember(Fingerprint::of(after, finding.check), &finding.verdict);
            }
            if self.is_undisturbed && !finding.is_remembered {
                history.set_written(&written);
            }
            history.save(self.state, self.checkout, finding.check)?;
        }
        Ok(())
    }
}

fn is_source_code(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    SOURCE_CODE
        .split_whitespace()
        .any(|known| extension == known)
}

/// Whether one of the check's files differs. With no earlier listing, any of them may.
pub(super) fn is_affected(check: &Check, earlier: Option<&Listing>, now: &Listing) -> bool {
    match earlier {
        Some(earlier) => earlier.fingerprint(&check.files) != now.fingerprint(&check.files),
        None => check.files.is_empty() || is_affected(check, Some(&Listing::default()), now),
    }
}
