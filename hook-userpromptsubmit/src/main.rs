//! Adds the context and the skill reminders that a prompt calls for.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::UserPromptSubmit;

fn main() -> ExitCode {
    Hook::<UserPromptSubmit>::new().run()
}
