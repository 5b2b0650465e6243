//! Formats and lints each file that a tool has written, and notes each skill that is loaded.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::PostToolUse;
use hook_policies::{Format, Skills};

pub fn main() -> ExitCode {
    Hook::<PostToolUse>::new()
        .with(Format::default())
        .with(Skills::default())
        .run()
}
