//! Test a hook the way the host would judge it.
//!
//! ```
//! use hook_core::testing::Sample;
//! use hook_core::{Permission, event::PreToolUse};
//!
//! fn no_publishing(call: &PreToolUse) -> Permission {
//!     match call.tool().command() {
//!         Some("npm publish") => Permission::deny("CI publishes. Push a tag."),
//!         _ => Permission::no_opinion(),
//!     }
//! }
//!
//! Sample::<PreToolUse>::bash("npm publish").run(no_publishing).assert_denied("Push a tag");
//! Sample::<PreToolUse>::bash("npm test").run(no_publishing).assert_runs();
//! ```
//!
//! - A [`Sample`] is a complete payload of any event. It runs a policy, a [`Hook`](crate::Hook), or
//!   a program in any language.
//! - [`judge`] models the host. It turns an exit code and output into an [`Outcome`], with the
//!   [`Flaw`]s that make a hook's work get lost. This project's tests hold it against
//!   Claude Code 2.1.358.
//! - [`Sample::host`] and [`judge_in`] do the same for Codex, Gemini CLI and Copilot CLI.

mod flaw;
mod habits;
mod host;
mod hosts;
mod outcome;
mod payloads;
mod reply;
mod sample;
mod stdout;

pub use flaw::Flaw;
pub use host::{OnFailure, judge};
pub use hosts::judge_in;
pub use outcome::{Outcome, Verdict};
pub use reply::{Exit, Reply};
pub use sample::Sample;

#[cfg(test)]
mod tests;
