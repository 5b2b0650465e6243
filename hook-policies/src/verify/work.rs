//! What the agent that is stopping has changed, and whether it is the one to answer for it.

use hook_core::event::{BackgroundTask, TaskKind};
use hook_project::journal::{Change, Journal, JournalError, Snapshot, Span};

use super::stop::Stopping;
use super::tally::Tally;
use crate::checks::{Agent, Baseline, Changed};

#[derive(Default)]
pub(super) struct Work {
    pub(super) changes: Vec<Change>,
    pub(super) changed: Changed,
    /// No start is known, so the changes are all that is uncommitted, and every check is due.
    pub(super) is_uncertain: bool,
}

impl Work {
    pub(super) fn of(
        stop: &Stopping,
        journal: &Journal,
        tally: &Tally,
    ) -> Result<Self, JournalError> {
        if stop.only_read() {
            return Ok(Self::default());
        }
        let span = stop.agent.subagent.map_or(Span::Turn, Span::Subagent);
        let (known, now) = (journal.net(stop.agent.session, span), journal.snapshot()?);
        let (changes, base, is_uncertain) = match known {
            Some(changes) => (changes, tally.began.clone().map_or(now, |it| it.0), false),
            // As in a worktree that no hook has looked at yet.
            None => {
                let (project, session) = (stop.project, stop.agent.session);
                let began = Baseline::of_session(project, session, project.work_tree());
                let is_uncertain = began.is_none();
                let base = began.or(now.committed()).unwrap_or_default();
                let changes = journal.between(&journal.listing(&base), &journal.listing(&now));
                (changes, base, is_uncertain)
            }
        };
        let mut changed = listed(&changes, &base);
        for name in &tally.unchecked {
            let path = stop.project.work_tree().join(name);
            changed.files.entry(name.clone()).or_insert(path);
        }
        Ok(Self {
            changes,
            changed,
            is_uncertain,
        })
    }
}

/// The files of some changes, to be compared with the commit of `base`.
pub(super) fn listed(changes: &[Change], base: &Snapshot) -> Changed {
    Changed {
        files: changes
            .iter()
            .map(|it| (it.name.clone(), it.path()))
            .collect(),
        base: base.commit().map(str::to_owned),
    }
}

impl Stopping<'_> {
    /// Their work is half done. The last of them to stop is checked, and the main agent stops
    /// once more after their reports.
    pub(super) fn others_are_editing(&self) -> bool {
        let is_here = |task: &BackgroundTask| {
            let agent = Agent {
                subagent: Some(&task.id),
                ..self.agent
            };
            match Baseline::load(self.project, agent) {
                Some(baseline) => baseline.checkout == self.project.work_tree(),
                None => !self.has_own_worktree(),
            }
        };
        let has_ended = |status: &str| {
            ["completed", "failed", "killed", "stopped", "cancelled"].contains(&status)
        };
        self.background_tasks.iter().any(|task| {
            matches!(task.kind, TaskKind::Subagent | TaskKind::Workflow)
                && Some(task.id.as_str()) != self.agent.subagent
                && !has_ended(&task.status)
                && is_here(task)
        })
    }

    pub(super) fn has_own_worktree(&self) -> bool {
        self.agent.subagent.is_some() && self.project.work_tree() != self.project.root()
    }
}
