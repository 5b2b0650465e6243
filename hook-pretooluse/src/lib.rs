//! Lets `hookctl` carry this program inside itself. There is no API here.

#[path = "main.rs"]
mod program;

#[doc(hidden)]
pub use program::main;
