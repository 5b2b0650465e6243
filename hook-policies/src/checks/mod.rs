//! Running `[[check]]` entries and remembering their verdicts. It is no policy: the stop gate
//! decides what a verdict means, and the hand-over only reads them.

mod baseline;
mod command;
mod deadline;
mod disturbance;
mod history;
mod installed;
mod progress;
mod runner;

use std::collections::BTreeSet;

pub(crate) use baseline::{Agent, Baseline};
pub(crate) use command::Changed;
pub(crate) use deadline::Deadline;
pub use history::Outcome;
pub(crate) use history::{Fingerprint, History, identity};
use hook_project::Project;
use hook_project::config::{Check, Entry};
pub(crate) use progress::Progress;
pub(crate) use runner::{CheckResult, Runner};

/// The checks that may run. Two files may list the same check, which then counts once.
pub(crate) fn trusted(project: &Project) -> Vec<&Entry<Check>> {
    let mut seen = BTreeSet::new();
    let checks = project.config().checks.iter();
    let checks = checks.filter(|check| project.trusts(&check.origin));
    let is_first =
        |check: &&Entry<Check>| seen.insert((identity(check), check.at_stop, check.before.clone()));
    checks.filter(is_first).collect()
}

pub(crate) fn has_untrusted(project: &Project) -> bool {
    let mut checks = project.config().checks.iter();
    checks.any(|check| !project.trusts(&check.origin))
}

/// Whether a file is one of the check's.
fn concerns(check: &Check, name: &str) -> bool {
    check.files.is_empty() || check.files.is_match(name)
}
