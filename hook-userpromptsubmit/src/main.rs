//! Adds the context and the skill reminders that a prompt calls for.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::UserPromptSubmit;
use hook_policies::{ConfigGuard, Context, Journal, Skills, Verify};

pub fn main() -> ExitCode {
    Hook::<UserPromptSubmit>::new()
        .with(Journal::default())
        .with(ConfigGuard::default())
        .with(Context::default())
        .with(Skills::default())
        .with(Verify::default())
        .run()
}
