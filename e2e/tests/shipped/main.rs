//! Each way to get the programs or the crates, tried outside the checkout as a new user would.
//!
//! These build for minutes, so `cargo test --workspace` leaves them out. `.ci/run` runs them, as
//! does `cargo test -p e2e --test shipped`.
#![cfg(unix)]

mod cargo;
mod linked;
mod prebuilt;
