//! Judges each tool call, and each inline command of a skill, before it runs.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::{PreSkillShellCommand, PreToolUse};
use hook_policies::{Guard, Journal, Skills, Verify};

pub fn main() -> ExitCode {
    Hook::<PreToolUse>::new()
        .with(Guard::default())
        .with(Skills::default())
        .otherwise(Verify::default())
        .otherwise(Journal::default())
        .or(Hook::<PreSkillShellCommand>::new()
            .with(Guard::default())
            .otherwise(Verify::default())
            .otherwise(Journal::default()))
        .run()
}
