//! A worker that a hook starts may have no log-in, although the person's own `claude` has one.
//!
//! The host keeps `CLAUDE_CODE_OAUTH_TOKEN` from hooks on purpose, so nothing here looks for it.

use hook_project::Project;
use hook_project::state::{State, StateError};

use super::ledger::{LogIn, Single};

/// Set for a worker that a hook starts.
pub(super) const IN_BACKGROUND: &str = "HOOKCTL_IN_BACKGROUND";

pub(super) const ADVICE: &str = "the background worker has no log-in. Claude Code does not pass \
    CLAUDE_CODE_OAUTH_TOKEN to hooks, so if that is how you log in, run `hookctl learn run` \
    yourself from time to time";

pub(super) fn note_missing(state: &State) -> Result<(), StateError> {
    LogIn::change(state, |log_in| log_in.is_missing = true)
}

/// The advice, if it is due and the person has never had it in this project.
pub(super) fn take_advice(project: &Project) -> String {
    let state = project.state();
    let known = LogIn::read(&state);
    let tell = |log_in: &mut LogIn| !std::mem::replace(&mut log_in.is_told, true);
    if known.is_missing && !known.is_told && LogIn::change(&state, tell).unwrap_or(false) {
        format!("Learning: {ADVICE}.")
    } else {
        String::new()
    }
}
