//! The built programs, with and without the real host. One module per topic.
//!
//! The tests script their hooks and checks in `sh`, so they run on Unix.
#![cfg(unix)]

mod architecture;
mod config_guard;
mod context;
mod cookbook;
mod doctor;
mod format;
mod guard;
mod hand_over;
mod harness;
mod host;
mod hosts;
mod init;
mod learning;
mod log;
mod manual;
mod map;
mod new;
mod one_call;
mod other_hosts;
mod plugin;
mod released;
mod rolling_out;
mod skills;
mod team_rules;
mod transcripts;
mod trust;
mod undo;
mod vendor;
mod verify;
