//! Typed events, answers, a runner and a test kit for Claude Code hooks.

mod globs;
pub mod settings;
pub mod transcript;

pub use globs::{GlobError, Globs};
