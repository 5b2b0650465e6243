//! Where a Claude Code hook is, and what it may keep and start there.
//!
//! An [`Environment`] is what the process knows before it reads its payload. With the payload's
//! `cwd` it gives the [`Project`], which leads to everything else.
//!
//! ```
//! use hook_project::testing::Scratch;
//!
//! let scratch = Scratch::with_config("[[check]]\nrun = 'cargo test'");
//! let project = scratch.environment().project(scratch.root().join("src"));
//!
//! assert_eq!(project.config().checks[0].run, "cargo test");
//! assert_eq!(project.relative("main.rs"), Some("src/main.rs".into()));
//! ```

#![warn(missing_docs)]

pub mod allow;
pub mod claude;
pub mod config;
pub mod excerpt;
pub mod file;
pub mod generated;
pub mod git;
pub mod journal;
pub mod log;
pub mod mask;
pub mod notice;
pub mod paths;
pub mod process;
mod project;
pub mod secret_files;
pub mod secret_values;
pub mod settings;
pub mod state;
pub mod tasks;
pub mod testing;
pub mod transcripts;

pub use project::environment::{Environment, Install};
pub use project::{Located, Project, hosts, installs, trust};
