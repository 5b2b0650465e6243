//! Holds the agent and its subagents until the project's checks pass.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::{Stop, SubagentStop};
use hook_policies::{ChangeRules, ConfigGuard, Format, HandOver, Journal, Learning, Verify};

pub fn main() -> ExitCode {
    Hook::<Stop>::new()
        .with(Journal::default())
        .with(ConfigGuard::default())
        .with(Format::default())
        .with(ChangeRules::default())
        .with(Verify::default())
        .with(Learning::default())
        .or(Hook::<SubagentStop>::new()
            .with(Journal::default())
            .with(HandOver::default())
            .with(Format::default())
            .with(ChangeRules::default())
            .with(Verify::default()))
        .run()
}
