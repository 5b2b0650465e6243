//! Gives a subagent its lessons, and notes the tree that it starts from.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::SubagentStart;
use hook_policies::{Journal, Learning, Verify};

pub fn main() -> ExitCode {
    Hook::<SubagentStart>::new()
        .with(Journal::default())
        .with(Learning::default())
        .with(Verify::default())
        .run()
}
