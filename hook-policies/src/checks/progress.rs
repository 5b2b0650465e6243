//! Where a session's work and its checks stand. It runs no check.

use std::collections::BTreeSet;

use hook_core::Result;
use hook_project::config::{Check, Entry};
use hook_project::journal::{Journal, Listing};
use hook_project::{Project, excerpt};

use super::history::{Fingerprint, History, Outcome};
use super::{Baseline, concerns, trusted};

/// How many characters of a red check's output are given.
const OUTPUT_LENGTH: usize = 600;

#[derive(Default)]
pub(crate) struct Progress {
    /// The files that differ from the session's start or from the last commit.
    pub(crate) changed: BTreeSet<String>,
    /// A line for each check. Below that of a red one stands the end of its output, indented.
    pub(crate) checks: Vec<String>,
}

impl Progress {
    pub(crate) fn of(project: &Project, session: &str) -> Result<Self> {
        let (checkout, journal) = (project.work_tree(), Journal::of(project));
        let snapshot = journal.snapshot()?;
        let now = journal.listing(&snapshot);
        let began_with = Baseline::of_session(project, session, checkout);
        let in_session = began_with.map(|it| journal.listing(&it).differences(&now));
        let uncommitted = match snapshot.committed() {
            Some(commit) => journal.listing(&commit).differences(&now),
            None if in_session.is_none() && project.repository().is_some() => {
                now.differences(&Listing::default())
            }
            None => BTreeSet::new(),
        };

        let describe = |check: &Entry<Check>| {
            let history = History::load(&project.state(), checkout, check);
            let is_due = |names: &BTreeSet<String>| names.iter().any(|name| concerns(check, name));
            let current = history.result_on(&Fingerprint::of(&now, check));
            let (result, since) = match current {
                Some(result) => (Ok(result), ""),
                None if !in_session.as_ref().is_none_or(is_due) => {
                    (Err("not run, files unchanged"), "")
                }
                None => (
                    history.last_result().ok_or("not run yet"),
                    " at its last run, files changed since",
                ),
            };
            let standing = match result {
                Err(why) => why.to_owned(),
                Ok(result) if result.outcome == Outcome::Passed => format!("green{since}"),
                Ok(result) => {
                    let output = excerpt::end(&result.output, OUTPUT_LENGTH);
                    let lines = output.lines().flat_map(|line| ["\n    ", line]);
                    format!("red{since}{}", lines.collect::<String>())
                }
            };
            format!("{} (`{}`): {standing}", check.name(), check.run)
        };
        Ok(Self {
            checks: trusted(project).into_iter().map(describe).collect(),
            changed: in_session
                .into_iter()
                .flatten()
                .chain(uncommitted)
                .collect(),
        })
    }
}
