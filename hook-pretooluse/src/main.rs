//! Judges each tool call, and each inline command of a skill, before it runs.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::{PreSkillShellCommand, PreToolUse};

fn main() -> ExitCode {
    Hook::<PreToolUse>::new()
        .or(Hook::<PreSkillShellCommand>::new())
        .run()
}
