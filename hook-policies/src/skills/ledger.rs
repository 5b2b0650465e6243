//! What one agent of one session has loaded and been told.

use std::collections::{BTreeMap, BTreeSet};

use hook_core::event::Common;
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

/// Skills go by the names that their `[[skill]]` entries give them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub(super) loaded: BTreeSet<String>,
    pub(super) reminded: BTreeSet<String>,
    /// How often the agent has started a call that would load the skill.
    attempts: BTreeMap<String, u32>,
}

impl Record for Ledger {
    const KIND: &'static str = "skills";
    const VERSION: u32 = 1;
}

impl Ledger {
    /// A subagent shares its session's id but not its context, so it has a ledger of its own.
    pub(super) fn key(common: &Common) -> String {
        match &common.agent_id {
            Some(agent) => format!("{}/{agent}", common.session_id),
            None => common.session_id.clone(),
        }
    }

    pub(super) fn attempt(&mut self, name: &str) {
        let count = self.attempts.entry(name.to_owned()).or_default();
        *count = count.saturating_add(1);
    }

    pub(super) fn attempts(&self, name: &str) -> u32 {
        self.attempts.get(name).copied().unwrap_or(0)
    }
}
