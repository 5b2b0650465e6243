//! The files that a session or a subagent began with.

use std::path::{Path, PathBuf};

use hook_project::Project;
use hook_project::journal::Snapshot;
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

/// A session's main agent, or one of its subagents.
#[derive(Clone, Copy)]
pub(crate) struct Agent<'a> {
    pub(crate) session: &'a str,
    pub(crate) subagent: Option<&'a str>,
}

impl<'a> Agent<'a> {
    pub(crate) fn main(session: &'a str) -> Self {
        Self {
            session,
            subagent: None,
        }
    }

    pub(crate) fn key(self) -> String {
        format!("{}/{}", self.session, self.subagent.unwrap_or_default())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub(crate) checkout: PathBuf,
    /// `None` if the hooks met the agent too late to know.
    snapshot: Option<Snapshot>,
}

impl Record for Baseline {
    const KIND: &'static str = "baseline";
    const VERSION: u32 = 1;
}

impl Baseline {
    pub(crate) fn load(project: &Project, agent: Agent) -> Option<Self> {
        project.state().load(&agent.key())
    }

    /// A baseline that cannot be stored makes more files count as changed, and does no other harm.
    pub(crate) fn record(project: &Project, agent: Agent, snapshot: Option<Snapshot>) {
        let checkout = project.work_tree().to_owned();
        let _ = project
            .state()
            .save(&agent.key(), &Self { checkout, snapshot });
    }

    /// What the session's work in `checkout` is compared with, if that is known.
    pub(crate) fn of_session(
        project: &Project,
        session: &str,
        checkout: &Path,
    ) -> Option<Snapshot> {
        let baseline = Self::load(project, Agent::main(session))?;
        match baseline.checkout == checkout {
            true => baseline.snapshot,
            // A worktree that it entered later never had what was uncommitted where it began.
            false => baseline.snapshot?.committed(),
        }
    }
}
