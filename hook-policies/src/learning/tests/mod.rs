//! The policy on a throwaway project. No `PATH` is set, so no worker and no `claude` can start.

mod capture;
mod condense;
mod recall;
mod review;

use hook_project::testing::Scratch;

/// Learning is on, and the worker is never due.
fn project() -> Scratch {
    Scratch::with_config("[learning]\nenabled = true\nmin_sessions = 1000\n")
}
