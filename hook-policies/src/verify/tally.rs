//! What has happened in an agent's turn, and how often it was sent back, which makes the gate end.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use hook_project::journal::Snapshot;
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

use crate::sent_back::MOST_BLOCKS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    Block,
    /// The agent has been told and has stopped again without a change.
    Excuse,
    /// The blocks are used up.
    GiveUp,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tally {
    prompt_id: Option<String>,
    pub(super) round: Round,
    /// The checkout when the turn began, and the time.
    pub(super) began: Option<(Snapshot, SystemTime)>,
    /// Whether the agent has stopped since then, so that a prompt begins another turn.
    pub(super) has_stopped: bool,
    /// The checkout at the turn's first block, with the files that the agent had changed by then.
    pub(super) first_red: Option<(Snapshot, BTreeSet<String>)>,
    /// The agent's changes from stops at which the checks were put off.
    pub(super) unchecked: BTreeSet<String>,
    /// For each check, the files on which the agent was last let go with it red.
    pub(super) let_go_on: BTreeMap<String, String>,
    /// Stands for the checks and the checkout at the last stop that was allowed.
    pub(super) settled: Option<String>,
}

/// The blocks since the last prompt or green stop.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Round {
    blocks: u32,
    /// When the stop of the first one began.
    pub(super) since: Option<SystemTime>,
    /// Stands for all files as they were after the latest one.
    blocked_on: Option<String>,
}

impl Record for Tally {
    const KIND: &'static str = "tally";
    const VERSION: u32 = 1;
}

impl Tally {
    /// For an agent that has done nothing yet.
    pub(super) fn beginning(now: Snapshot) -> Self {
        Self {
            began: Some((now, SystemTime::now())),
            has_stopped: true,
            ..Self::default()
        }
    }

    /// A message that is typed in the middle of a turn only starts the count again.
    pub(super) fn prompted(&mut self, now: Option<Snapshot>) {
        self.round = Round::default();
        if std::mem::take(&mut self.has_stopped) || self.began.is_none() {
            self.began = now.map(|snapshot| (snapshot, SystemTime::now()));
            (self.first_red, self.settled) = (None, None);
        }
    }

    /// Notes the turn's prompt, and says whether it is another than the last one noted.
    pub(super) fn follow(&mut self, prompt_id: Option<&str>) -> bool {
        let is_new = prompt_id.is_some() && self.prompt_id.as_deref() != prompt_id;
        let earlier = std::mem::replace(&mut self.prompt_id, prompt_id.map(str::to_owned));
        is_new && earlier.is_some()
    }
}

impl Round {
    /// Rules on a red stop. `found` and `left` stand for all files before and after the checks ran.
    pub(super) fn rule(&mut self, found: &str, left: String, started: SystemTime) -> Ruling {
        if self.blocked_on.as_deref() == Some(found) {
            return Ruling::Excuse;
        }
        if self.blocks >= MOST_BLOCKS {
            return Ruling::GiveUp;
        }
        self.blocks += 1;
        self.since.get_or_insert(started);
        self.blocked_on = Some(left);
        Ruling::Block
    }
}
