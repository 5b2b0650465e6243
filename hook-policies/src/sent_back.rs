//! Counting how often a policy has sent an agent back from its stop.
//!
//! The host's own limit starts again with every tool call, so it never ends a loop.

use hook_core::event::{Common, EventKind, Stop, SubagentStop};
use hook_project::Project;
use hook_project::journal::Journal;
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

/// In one turn, however much the agent keeps changing.
pub(crate) const MOST_BLOCKS: u32 = 5;

#[derive(Default, Serialize, Deserialize)]
struct SentBack {
    blocks: u32,
    /// Stands for all files as they were at the latest block.
    files: Option<String>,
}

impl Record for SentBack {
    const KIND: &'static str = "sent-back";
    const VERSION: u32 = 1;
}

/// A stop of the main agent or of a subagent.
#[derive(Clone, Copy)]
pub(crate) struct Stopping<'a> {
    pub(crate) event: EventKind,
    pub(crate) common: &'a Common,
    /// Whether a hook has already sent the agent back since the prompt.
    pub(crate) is_again: bool,
}

impl<'a> From<&'a Stop> for Stopping<'a> {
    fn from(stop: &'a Stop) -> Self {
        Self {
            event: EventKind::Stop,
            common: &stop.common,
            is_again: stop.stop_hook_active,
        }
    }
}

impl<'a> From<&'a SubagentStop> for Stopping<'a> {
    fn from(stop: &'a SubagentStop) -> Self {
        Self {
            event: EventKind::SubagentStop,
            common: &stop.common,
            is_again: stop.stop_hook_active,
        }
    }
}

impl Stopping<'_> {
    /// Whether `policy` may send the agent back, which counts as doing so. An agent that stops again
    /// without a change has had its say, and is let go.
    pub(crate) fn may_block(self, project: &Project, policy: &str) -> bool {
        let files = Journal::of(project).snapshot().ok().map(|now| now.digest());
        let count = |sent: &mut SentBack| {
            if !self.is_again {
                *sent = SentBack::default();
            }
            let is_unchanged = sent.blocks > 0 && sent.files == files;
            (sent.blocks, sent.files) = (sent.blocks + 1, files);
            !is_unchanged && sent.blocks <= MOST_BLOCKS
        };
        let key = format!("{policy} {}", agent_key(self.common));
        // Where nothing can be counted, one block is the only number that is sure to end.
        project
            .state()
            .update(&key, count)
            .unwrap_or(!self.is_again)
    }
}

/// Tells one agent of one session from every other.
pub(crate) fn agent_key(common: &Common) -> String {
    let subagent = common.agent_id.as_deref().unwrap_or_default();
    format!("{} {subagent}", common.session_id)
}
