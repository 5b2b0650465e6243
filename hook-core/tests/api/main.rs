//! The crate as its users see it.

mod docs;
mod input;
mod output;
mod runner;
