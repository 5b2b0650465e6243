//! The tree that a session or a subagent began with.

use std::path::{Path, PathBuf};

use hook_core::Result;
use hook_project::Project;
use hook_project::journal::{Journal, Snapshot};
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

/// A session's main agent, or one of its subagents.
#[derive(Clone, Copy)]
pub(super) struct Agent<'a> {
    pub(super) session: &'a str,
    pub(super) subagent: Option<&'a str>,
}

impl<'a> Agent<'a> {
    pub(super) fn main(session: &'a str) -> Self {
        Self {
            session,
            subagent: None,
        }
    }

    pub(super) fn key(self) -> String {
        format!("{}/{}", self.session, self.subagent.unwrap_or_default())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    checkout: PathBuf,
    /// `None` if the gate met the agent too late to know. Every file then counts as changed.
    snapshot: Option<Snapshot>,
}

impl Record for Baseline {
    const KIND: &'static str = "baseline";
    const VERSION: u32 = 1;
}

impl Baseline {
    pub(super) fn load(project: &Project, agent: Agent) -> Option<Self> {
        project.state().load(&agent.key())
    }

    /// For an agent that has done nothing yet.
    pub(super) fn record(project: &Project, agent: Agent) -> Result<()> {
        let snapshot = Journal::of(project).look()?;
        Self::save(project, agent, Some(snapshot))
    }

    /// For an agent that was at work before the hooks were: what is not committed may be its own.
    pub(super) fn record_late(project: &Project, agent: Agent) -> Result<()> {
        if Self::load(project, agent).is_some() {
            return Ok(());
        }
        let snapshot = Journal::of(project).look()?;
        Self::save(project, agent, snapshot.committed())
    }

    /// What `agent`'s work in `checkout` is compared with. A subagent that was not seen to start
    /// goes by its session. That nothing is known is stored too, or a later prompt would excuse the
    /// work.
    pub(super) fn snapshot_for(
        project: &Project,
        agent: Agent,
        checkout: &Path,
    ) -> Result<Option<Snapshot>> {
        let main = Agent::main(agent.session);
        match Self::load(project, agent).or_else(|| Self::load(project, main)) {
            Some(baseline) if baseline.checkout == checkout => Ok(baseline.snapshot),
            // A worktree that it entered later never had what was uncommitted where it began.
            Some(baseline) => Ok(baseline.snapshot.as_ref().and_then(Snapshot::committed)),
            None => Self::save(project, main, None).map(|()| None),
        }
    }

    pub(super) fn checkout(&self) -> &Path {
        &self.checkout
    }

    pub(super) fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    fn save(project: &Project, agent: Agent, snapshot: Option<Snapshot>) -> Result<()> {
        let checkout = project.work_tree().to_owned();
        let baseline = Self { checkout, snapshot };
        Ok(project.state().save(&agent.key(), &baseline)?)
    }
}
