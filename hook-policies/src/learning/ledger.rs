//! What learning remembers outside the project: its runs, the evidence, and what was undone.

use std::collections::{BTreeMap, BTreeSet};

use hook_project::state::{Record, State, StateError};
use serde::{Deserialize, Serialize};

use super::observation::Observation;
use super::schedule::Failure;

const KEY: &str = "project";
/// How many lessons each record remembers. The oldest make room.
const MOST_LESSONS: usize = 1000;
const MOST_REPEATS: usize = 1000;

/// A record of which a project has one.
pub(super) trait Single: Record + Default {
    fn read(state: &State) -> Self {
        state.load(KEY).unwrap_or_default()
    }

    fn change<R>(state: &State, change: impl FnOnce(&mut Self) -> R) -> Result<R, StateError> {
        state.update(KEY, change)
    }
}

/// Each is a file of its own: a Stop reads only the runs, and damage to one spares the others.
macro_rules! singles {
    ($($record:ty = $kind:literal,)*) => {$(
        impl Record for $record {
            const KIND: &'static str = $kind;
            const VERSION: u32 = 1;
            const EXPIRES: bool = false;
        }

        impl Single for $record {}
    )*};
}

singles! {
    Runs = "learning-runs",
    Ledger = "learning-evidence",
    Undone = "learning-undone",
    News = "learning-news",
    LogIn = "learning-log-in",
}

/// What the worker has done so far. Times are seconds since 1970.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Runs {
    pub last_run: Option<i64>,
    pub last_cost_usd: Option<f64>,
    /// The model that answered in the last run.
    pub last_model: Option<String>,
    pub failure: Option<Failure>,
    /// For each session of the last run, how many messages it had then.
    pub seen: BTreeMap<String, usize>,
}

impl Runs {
    /// How many of the session's messages a run has read.
    pub(super) fn seen_of(&self, session: &Observation) -> usize {
        self.seen.get(&session.session_id).copied().unwrap_or(0)
    }

    pub(super) fn is_new(&self, session: &Observation) -> bool {
        session.typed() > self.seen_of(session)
    }
}

/// Whether a worker that a hook started has found itself without a log-in.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct LogIn {
    pub is_missing: bool,
    pub is_told: bool,
}

/// What is known about the lessons beyond their lines. The files say which lessons exist.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger(Vec<Evidence>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub id: String,
    /// Empty for a lesson that was written by a person, or learned on another machine.
    pub quotes: Vec<String>,
    /// Messages on its subject that are no repeats: those from before it, and objections.
    pub before: BTreeSet<String>,
    /// The messages that made its correction since. They are kept here because observations expire.
    pub repeats: BTreeSet<String>,
    /// The newer correction that says otherwise.
    pub contradicted_by: Option<String>,
}

impl Ledger {
    pub(super) fn get(&self, id: &str) -> Option<&Evidence> {
        self.0.iter().find(|evidence| evidence.id == id)
    }

    pub(super) fn put(&mut self, mut evidence: Evidence) {
        evidence.repeats = evidence.repeats.into_iter().take(MOST_REPEATS).collect();
        self.0.retain(|other| other.id != evidence.id);
        push(&mut self.0, evidence, MOST_LESSONS);
    }
}

/// The lessons that the person removed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Undone(pub Vec<UndoneLesson>);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct UndoneLesson {
    pub rule: String,
    pub quotes: Vec<String>,
}

impl Undone {
    pub(super) fn add(&mut self, lesson: UndoneLesson) {
        push(&mut self.0, lesson, MOST_LESSONS);
    }
}

/// What was learned or contradicted since the person was last told.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct News(pub Vec<Headline>);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Headline {
    pub text: String,
    /// The lesson that it is about, from the project's root. Once that is gone, it is no news.
    pub file: String,
    pub rule: String,
}

impl News {
    pub(super) fn add(&mut self, headline: Headline) {
        push(&mut self.0, headline, MOST_LESSONS);
    }
}

/// Adds to a bounded list, and returns how many items left its front to make room.
pub(super) fn push<T>(list: &mut Vec<T>, item: T, most: usize) -> usize {
    list.push(item);
    list.drain(..list.len().saturating_sub(most)).count()
}
