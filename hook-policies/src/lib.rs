//! Stock policies for Claude Code hooks: guard, format, verify, context, learning and skills.

mod command_line;
mod config_guard;
mod context;
mod environment;
mod format;
mod hand_over;
mod verify;

// What `hookctl` shares with the policies. None of it is covered by the compatibility promise.
#[doc(hidden)]
pub mod claude;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod excerpt;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod guard;
#[doc(hidden)]
pub mod learning;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod mask;
#[doc(hidden)]
pub mod paths;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod skills;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod trust;

mod notice;
mod stand_down;

#[cfg(test)]
mod scratch;

pub use config_guard::ConfigGuard;
pub use context::Context;
pub use environment::{Environment, Install};
pub use format::Format;
#[doc(hidden)]
pub use format::PACKAGE_BINS;
pub use guard::Guard;
pub use hand_over::HandOver;
#[doc(inline)]
pub use learning::Learning;
pub use skills::Skills;
pub use verify::Verify;
