//! Keeps a change to the settings from switching the hooks off in a running session.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::ConfigChange;
use hook_policies::ConfigGuard;

pub fn main() -> ExitCode {
    Hook::<ConfigChange>::new()
        .with(ConfigGuard::default())
        .run()
}
