//! Formats and lints each file that a tool has written.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::PostToolUse;
use hook_policies::Format;

fn main() -> ExitCode {
    Hook::<PostToolUse>::new().with(Format::default()).run()
}
