//! What a tool call would run and touch, and the rules that judge it.
//!
//! A [`Call`] is the same view of a file tool, a command line, a git alias and an interpreter's
//! one-liner. [`Guard`] holds it against the built-in rules, those of `hooks.toml` and your own.
//!
//! ```
//! use hook_core::{Hook, event::PreToolUse, testing::Sample};
//! use hook_guard::{Call, Finding, Guard};
//! use hook_project::testing::Scratch;
//!
//! let scratch = Scratch::new();
//! let guard = Guard::new(scratch.environment()).with_rule("generated", |call: &Call| {
//!     let file = call.changes().find(|path| path.ends_with("schema.gen.ts"))?;
//!     Some(Finding::deny(format!("{} is generated. Run `pnpm gen`.", file.display())))
//! });
//!
//! let hook = Hook::<PreToolUse>::new().with(guard);
//! let judge = |line| Sample::<PreToolUse>::bash(line).in_dir(scratch.root()).run_hook(&hook);
//! judge("echo > schema.gen.ts").assert_denied("pnpm gen");
//! judge(r#"python3 -c "open('schema.gen.ts', 'w')""#).assert_denied("pnpm gen");
//! judge("cat schema.gen.ts").assert_runs();
//! ```

#![warn(missing_docs)]

mod call;
mod guard;
mod replay;
mod rules;
pub mod weakening;

pub use call::{Call, Inspection};
pub use guard::Guard;
pub use replay::{Hits, Replay};
pub use rules::finished::{Breach, FileChange, has_change_rules, judge_changes};
pub use rules::{
    FAMILIES, Family, Finding, Judgement, Rule, Verdict, example_call, matches_example, rules,
};

#[cfg(test)]
mod tests;
