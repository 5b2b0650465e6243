//! Saves what the person asked for before a compaction can lose it.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::PreCompact;
use hook_policies::HandOver;

pub fn main() -> ExitCode {
    Hook::<PreCompact>::new().with(HandOver::default()).run()
}
