//! Ending before the host ends the hook. A hook that is killed blocks nothing and tells nobody.

use std::time::{Duration, Instant};

use hook_core::event::EventKind;
use hook_project::{Project, installs};

/// What `hookctl init` and the plugin register at least.
const USUAL_TIMEOUT: Duration = Duration::from_secs(3600);
/// For killing a check, a last look at the tree, and the answer.
const MARGIN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    pub(crate) fn new(project: &Project, event: EventKind) -> Self {
        let timeout = installs::registered_timeout(project, event).unwrap_or(USUAL_TIMEOUT);
        Self {
            started: Instant::now(),
            allowed: timeout - MARGIN.min(timeout / 3),
        }
    }

    /// Outside a hook, only each check's own timeout holds.
    pub(crate) fn none() -> Self {
        Self {
            started: Instant::now(),
            allowed: Duration::MAX,
        }
    }

    pub(super) fn remaining(self) -> Duration {
        self.allowed.saturating_sub(self.started.elapsed())
    }
}
