//! Write Claude Code hooks that cannot fail silently.
//!
//! ```
//! use hook_core::{Hook, Permission, Tool, event::PreToolUse};
//!
//! let hook = Hook::<PreToolUse>::new().with(|call: &PreToolUse| match call.tool() {
//!     Tool::Write(file) if file.path().ends_with("schema.gen.ts") => {
//!         Permission::deny("This file is generated. Edit schema.ts and run `pnpm gen`.")
//!     }
//!     _ => Permission::no_opinion(),
//! });
//!
//! // A program returns `hook.run()` from `main`. This is the same without the pipes:
//! let payload = r#"{"tool_name": "Write", "tool_input": {"file_path": "src/schema.gen.ts"}}"#;
//! assert_eq!(hook.respond(payload.as_bytes()).exit_code, 2);
//! ```
//!
//! - Each [`event`] is a type, and [`Tool`] types the arguments of a call.
//! - A [`Policy`] gives an [`Answer`]. One that the host would ignore does not compile: see [`can`].
//! - A [`Hook`] composes policies and speaks to the host. In a gate, bad input, an error or a panic
//!   denies, and a stray `println!` changes nothing.
//! - The same program serves Codex, Gemini CLI and Copilot CLI: see [`Host`].

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod answer;
pub mod can;
pub mod event;
mod globs;
mod hook;
mod host;
mod matcher;
mod passes;
mod payload;
mod per_file;
mod per_run;
mod policy;
mod response;
pub mod settings;
mod stdio;
mod surrogates;
pub mod testing;
pub mod tool;
pub mod transcript;

pub use answer::{Answer, Decision, Permission};
pub use event::{Event, ToolEvent};
pub use globs::{GlobError, Globs};
pub use hook::Hook;
pub use host::Host;
pub use matcher::Matcher;
pub use payload::InputError;
pub use per_run::once_per_run;
pub use policy::{Error, Policy, Result};
pub use response::{Response, TEXT_LIMIT};
pub use tool::Tool;
