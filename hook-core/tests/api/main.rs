//! The crate as its users see it.

mod input;
mod output;
mod runner;
