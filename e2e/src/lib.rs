//! Runs the programs from the outside, with and without the real Claude Code.
//!
//! A [`Sandbox`] is a throwaway home and project with a clean environment. In it a test can run
//! [`hookctl`](Sandbox::hookctl), [`fire`](Sandbox::fire) one hook program, or start the pinned
//! [`claude`](Sandbox::claude) against a scripted model on loopback. The host really runs the
//! scripted tool calls, so script only harmless ones on files in the sandbox.
//!
//! ```no_run
//! use e2e::{Sandbox, bash, say};
//!
//! let sandbox = Sandbox::named("Jo's project");
//! sandbox.write(".env", "TOKEN=hunter2");
//! sandbox.hookctl(&["init"]).assert_success();
//!
//! let run = sandbox.claude("go").replies([bash("cat .env"), say("done")]).run();
//! assert!(!run.saw("hunter2"), "{run}");
//! ```
//!
//! [`turn_in`](Sandbox::turn_in) runs such a script in Codex, Gemini CLI or Copilot CLI.
//!
//! The workspace's programs are built in debug once per test run. Set `E2E_PROGRAMS` to a
//! directory to test the programs in it instead, such as `target/release`.
//!
//! Everything here panics when it cannot do its job, which fails the test that called it.

pub mod formatters;
mod hosts;
mod installing;
mod model;
mod output;
mod programs;
mod run;
mod sandbox;
mod session;

pub use hosts::Turn;
pub use model::{Reply, Request, api_error, bash, in_order, say, subagent, tool};
pub use output::Output;
pub use programs::{HOST_VERSION, example, host, programs};
pub use run::{HookRun, Run};
pub use sandbox::{Sandbox, exec, shell};
pub use session::Session;

/// The manual's Rust examples, which `cargo test` compiles and runs.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/writing-a-hook.md")]
#[doc = include_str!("../../docs/internals/shell.md")]
#[doc = include_str!("../../README.md")]
struct Manual;
