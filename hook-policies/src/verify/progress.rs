//! Where a session's work stands, for the hand-over. It runs no check.

use std::collections::BTreeSet;

use hook_core::Result;
use hook_project::Project;
use hook_project::config::Check;
use hook_project::journal::{Journal, Listing, Snapshot};

use super::baseline::{Agent, Baseline};
use super::gate::is_affected;
use super::history::{Fingerprint, History, Outcome};
use super::trusted_checks;

#[derive(Default)]
pub(crate) struct Progress {
    /// The files that differ from the session's start or from the last commit.
    pub(crate) changed: BTreeSet<String>,
    /// A line for each check.
    pub(crate) checks: Vec<String>,
}

impl Progress {
    pub(crate) fn of(project: &Project, session: &str) -> Result<Self> {
        let (checkout, state) = (project.work_tree(), project.state());
        let list = |snapshot: &Snapshot| Journal::of(project).listing(snapshot);
        let snapshot = Journal::of(project).look()?;
        let now = list(&snapshot);
        let baseline = Baseline::load(project, Agent::main(session));
        let began_with = baseline.as_ref().and_then(Baseline::snapshot).map(list);
        let committed = match snapshot.committed() {
            Some(commit) => Some(list(&commit)),
            None => (began_with.is_none() && project.repository().is_some()).then(Listing::default),
        };

        let standing = |check: &Check| {
            let history = History::load(&state, checkout, check);
            let outcome = history.outcome_on(&Fingerprint::of(&now, check));
            match (outcome, history.last_outcome()) {
                (Some(Outcome::Passed), _) => "green",
                (Some(_), _) => "red",
                _ if !is_affected(check, began_with.as_ref(), &now) => "not run, files unchanged",
                (None, Some(Outcome::Passed)) => "green at its last run, files changed since",
                (None, Some(_)) => "red at its last run, files changed since",
                (None, None) => "not run yet",
            }
        };
        let line =
            |check: &Check| format!("{} (`{}`): {}", check.name(), check.run, standing(check));
        let earlier = began_with.iter().chain(&committed);
        Ok(Self {
            changed: earlier.flat_map(|then| then.differences(&now)).collect(),
            checks: trusted_checks(project).into_iter().map(line).collect(),
        })
    }
}
