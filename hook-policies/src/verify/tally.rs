//! How often an agent has been sent back, which is what makes the gate end.

use std::collections::{BTreeMap, BTreeSet};

use hook_project::state::Record;
use serde::{Deserialize, Serialize};

/// The host's own limit starts again with every tool call, so it never ends a loop.
pub(super) const MOST_BLOCKS: u32 = 5;

/// A red check, as far as counting goes.
pub(super) struct Red {
    pub(super) identity: String,
    pub(super) fingerprint: String,
    pub(super) was_red_before: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    Block,
    /// The blocks are used up.
    GiveUp,
    /// All that is red was red before, and the agent has been told.
    Excuse,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    prompt_id: Option<String>,
    blocks: u32,
    /// The checks that the agent was told about since the prompt.
    told: BTreeSet<String>,
    /// The files on which each check was last red, so that a turn of talk is not blocked for them.
    red_on: BTreeMap<String, String>,
    /// Stands for the checks and the snapshot at the last stop that had nothing red.
    settled: Option<String>,
}

impl Record for Tally {
    const KIND: &'static str = "tally";
    const VERSION: u32 = 1;
}

impl Tally {
    pub(super) fn restart(&mut self) {
        self.blocks = 0;
        self.told.clear();
    }

    pub(super) fn has_blocked(&self) -> bool {
        self.blocks > 0
    }

    /// Notes the turn's prompt, and says whether it is another than the last one noted.
    pub(super) fn follow(&mut self, prompt_id: Option<&str>) -> bool {
        let is_new = prompt_id.is_some() && self.prompt_id.as_deref() != prompt_id;
        let earlier = std::mem::replace(&mut self.prompt_id, prompt_id.map(str::to_owned));
        is_new && earlier.is_some()
    }

    pub(super) fn settle(&mut self, situation: String) {
        self.restart();
        self.settled = Some(situation);
    }

    pub(super) fn is_settled(&self, situation: &str) -> bool {
        self.settled.as_deref() == Some(situation)
    }

    pub(super) fn rule(&mut self, reds: &[Red]) -> Ruling {
        let mut is_owed = false;
        for red in reds {
            let earlier = self
                .red_on
                .insert(red.identity.clone(), red.fingerprint.clone());
            let is_news =
                !self.told.contains(&red.identity) && earlier.as_ref() != Some(&red.fingerprint);
            is_owed |= is_news || !red.was_red_before;
        }
        if !is_owed {
            return Ruling::Excuse;
        }
        if self.blocks >= MOST_BLOCKS {
            return Ruling::GiveUp;
        }
        self.blocks += 1;
        self.told
            .extend(reds.iter().map(|red| red.identity.clone()));
        Ruling::Block
    }
}
