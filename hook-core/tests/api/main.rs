//! The crate as its users see it.

mod docs;
mod hosts;
mod input;
mod output;
mod runner;
