//! Saves what the person asked for before a compaction can lose it.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::PreCompact;

fn main() -> ExitCode {
    Hook::<PreCompact>::new().run()
}
