//! Gives a session its context, its lessons, and the hand-over after a compaction.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::SessionStart;
use hook_policies::{ConfigGuard, Context, HandOver, Journal, Learning, Verify};

pub fn main() -> ExitCode {
    Hook::<SessionStart>::new()
        .with(Journal::default())
        .with(ConfigGuard::default())
        .with(HandOver::default())
        .with(Context::default())
        .with(Learning::default())
        .with(Verify::default())
        .run()
}
