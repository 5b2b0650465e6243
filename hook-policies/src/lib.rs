//! Stock policies for Claude Code hooks: guard, format, verify, context, learning and skills.
//!
//! Each is a [`hook_core::Policy`] that goes by the project's `.claude/hooks.toml`. List it in a
//! [`hook_core::Hook`] beside your own. `default()` takes the home, the flags and the variables of
//! the running process, and `new` takes an [`Environment`], which suits a test.
//!
//! ```
//! use hook_core::{Hook, event::PreToolUse, testing::Sample};
//! use hook_policies::{Environment, Guard};
//!
//! let home = tempfile::tempdir()?;
//! let hook = Hook::<PreToolUse>::new().with(Guard::new(Environment::new(home.path())));
//!
//! let judge = |line| Sample::<PreToolUse>::bash(line).in_dir(&home).run_hook(&hook);
//! judge("sudo git push --force origin main").assert_denied("--force-with-lease");
//! judge("git commit -m 'Never git push --force'").assert_runs();
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | Policy | What it does |
//! |---|---|
//! | [`Guard`] | Stops destructive commands, keeps secrets from the model, applies `[[rule]]` |
//! | [`MaskSecrets`] | Hides secret values in the output of a command, a read or a search |
//! | [`ConfigGuard`] | Stops a change that would switch the hooks off in a running session |
//! | [`Journal`] | Records what each call changes, for `hookctl undo` |
//! | [`Format`] | Runs `[[format]]` and `[[lint]]` on each file that the agent writes |
//! | [`ChangeRules`] | Applies `[[rule]]` and `read_only` to what a call really changed |
//! | [`Verify`] | Holds the agent while a `[[check]]` is red |
//! | [`Context`] | Gives `[[context]]` to the agent |
//! | [`HandOver`] | Carries the person's requests across a compaction |
//! | [`Learning`] | Records corrections, and gives agents the lessons drawn from them |
//! | [`Skills`] | Reminds the agent of a `[[skill]]`, or requires it |

#![warn(missing_docs)]

mod agent_changes;
mod breaches;
pub mod catalog;
mod change_rules;
mod checks;
mod config_guard;
mod context;
mod context_budget;
mod format;
mod hand_over;
mod journal;
pub mod learning;
mod mask_secrets;
mod name_list;
mod sent_back;
mod session_start;
pub mod skills;
#[cfg(test)]
mod test_session;
mod verify;
mod words;

pub use change_rules::ChangeRules;
pub use checks::Outcome as CheckOutcome;
pub use config_guard::ConfigGuard;
pub use context::Context;
pub use format::{Format, PACKAGE_BINS};
pub use hand_over::HandOver;
pub use hook_guard::{Call, Finding, Guard, Inspection, Judgement, Verdict};
pub use hook_project::config::ConfigError;
pub use hook_project::{Environment, Install};
pub use journal::Journal;
#[doc(inline)]
pub use learning::Learning;
pub use mask_secrets::MaskSecrets;
#[doc(inline)]
pub use skills::Skills;
pub use verify::{CheckRun, Review, ReviewError, Verify};
