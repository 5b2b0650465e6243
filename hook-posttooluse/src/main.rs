//! Records what a call changed, masks secrets in its output, and formats and lints its files.

use std::process::ExitCode;

use hook_core::Hook;
use hook_core::event::{PostToolUse, PostToolUseFailure};
use hook_policies::{ChangeRules, Format, Journal, MaskSecrets, Skills};

pub fn main() -> ExitCode {
    Hook::<PostToolUse>::new()
        .with(Journal::default())
        .with(MaskSecrets::default())
        .with(ChangeRules::default())
        .with(Format::default())
        .with(Skills::default())
        .or(Hook::<PostToolUseFailure>::new()
            .with(Journal::default())
            .with(ChangeRules::default())
            .with(Format::default()))
        .run()
}
