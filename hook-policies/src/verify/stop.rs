//! The gate at the end of a turn, for the main agent and for subagents.

use std::cell::LazyCell;
use std::path::Path;
use std::time::Instant;

use hook_core::event::{BackgroundTask, Common, EventKind, TaskKind};
use hook_core::{Answer, Event, Result, can};
use hook_project::config::Check;
use hook_project::journal::{Journal, Snapshot};
use hook_project::log::Action;
use hook_project::{Project, notice};

use super::baseline::{Agent, Baseline};
use super::deadline::Deadline;
use super::gate::{CheckResult, Gate, is_affected};
use super::history::{self, Fingerprint, History};
use super::tally::{Red, Ruling, Tally};
use super::{idle_subagent, record, report, trusted_checks};

/// What `Stop` and `SubagentStop` have in common.
pub(super) struct Stopping<'a> {
    pub(super) event: EventKind,
    pub(super) common: &'a Common,
    pub(super) agent: Agent<'a>,
    pub(super) was_sent_back: bool,
    pub(super) background_tasks: &'a [BackgroundTask],
    /// A subagent's own transcript.
    pub(super) transcript: Option<&'a Path>,
}

impl Stopping<'_> {
    pub(super) fn answer<E: Event + can::Block>(&self, project: &Project) -> Result<Answer<E>> {
        if project.stands_down(self.event) {
            return Ok(Answer::no_opinion());
        }
        let session = self.agent.session;
        let mut answer = notice::broken_files(project, session);
        let checks = trusted_checks(project);
        if checks.len() < project.config().checks.len() {
            answer = answer.merge(notice::untrusted(project, session));
        }
        if checks.is_empty() || self.others_are_editing(project) {
            return Ok(answer);
        }
        let started = Instant::now();
        let mut reds = self.red_checks(project, &checks, started)?;
        if reds.is_empty() {
            return Ok(answer);
        }
        self.mark_red_before(project, &mut reds);
        Ok(answer.merge(match self.count(project, &reds)? {
            Ruling::Block => {
                record(
                    project,
                    self.common,
                    self.event,
                    Action::Block,
                    &reds,
                    started,
                );
                Answer::block(report::for_stop(&reds)).with_message(report::faults(&reds))
            }
            Ruling::GiveUp => Answer::message(report::given_up(&reds)),
            Ruling::Excuse => Answer::message(report::excused(&reds)),
        }))
    }

    /// Their work is half done. The last of them to stop is checked, and the main agent stops
    /// once more after their reports.
    fn others_are_editing(&self, project: &Project) -> bool {
        let is_here = |task: &BackgroundTask| {
            let agent = Agent {
                subagent: Some(&task.id),
                ..self.agent
            };
            match Baseline::load(project, agent) {
                Some(baseline) => baseline.checkout() == project.work_tree(),
                None => !self.has_own_worktree(project),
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

    fn has_own_worktree(&self, project: &Project) -> bool {
        self.agent.subagent.is_some() && project.work_tree() != project.root()
    }

    fn red_checks<'c>(
        &self,
        project: &Project,
        checks: &[&'c Check],
        started: Instant,
    ) -> Result<Vec<CheckResult<'c>>> {
        let (checkout, state) = (project.work_tree(), project.state());
        let snapshot = Journal::of(project).look()?;
        let baseline = Baseline::snapshot_for(project, self.agent, checkout)?;
        let situation = |snapshot: &Snapshot| {
            let checks = checks.iter().map(|check| history::identity(check));
            let place = checkout.display().to_string();
            hook_project::state::digest(
                checks.chain([place, snapshot.digest()]).collect::<String>(),
            )
        };
        let tally: Tally = state.load(&self.agent.key()).unwrap_or_default();
        if baseline.as_ref() == Some(&snapshot)
            || tally.is_settled(&situation(&snapshot))
            || self.only_looked_on(project)
        {
            // Undoing the work ends a round of blocks, as mending it does.
            if tally.has_blocked() {
                state.update(&self.agent.key(), Tally::restart)?;
            }
            return Ok(Vec::new());
        }

        let gate = Gate {
            checkout,
            journal: &Journal::of(project),
            state: &state,
            deadline: Deadline::new(project, self.event, started),
            is_undisturbed: self.agent.subagent.is_none() || self.has_own_worktree(project),
        };
        let began_with =
            LazyCell::new(|| baseline.map(|began| Journal::of(project).listing(&began)));
        let (mut findings, judged) = gate.judge(checks, snapshot, |check, now| {
            is_affected(check, began_with.as_ref(), now)
        })?;
        findings.retain(CheckResult::is_red);
        if findings.is_empty() {
            let settle = |tally: &mut Tally| tally.settle(situation(&judged));
            state.update(&self.agent.key(), settle)?;
        }
        Ok(findings)
    }

    /// In a shared checkout, what changed since a subagent began may be the main agent's work.
    fn only_looked_on(&self, project: &Project) -> bool {
        let transcript = self.transcript.filter(|_| !self.has_own_worktree(project));
        transcript.is_some_and(|transcript| idle_subagent::only_read(project, transcript))
    }

    /// Asks the remembered verdicts only: a run on the old tree would need a checkout of it.
    fn mark_red_before(&self, project: &Project, reds: &mut [CheckResult]) {
        let state = project.state();
        let agents = [self.agent, Agent::main(self.agent.session)];
        let agents = agents
            .into_iter()
            .take(1 + self.agent.subagent.iter().len());
        for baseline in agents.filter_map(|agent| Baseline::load(project, agent)) {
            let Some(snapshot) = baseline.snapshot() else {
                continue;
            };
            let listing = Journal::of(project).listing(snapshot);
            for red in reds.iter_mut() {
                let history = History::load(&state, baseline.checkout(), red.check);
                red.was_red_before |= history.was_red_on(&Fingerprint::of(&listing, red.check));
            }
        }
    }

    fn count(&self, project: &Project, reds: &[CheckResult]) -> Result<Ruling> {
        let counted = |red: &CheckResult| Red {
            identity: history::identity(red.check),
            fingerprint: red.fingerprint.own.clone(),
            was_red_before: red.was_red_before,
        };
        let reds: Vec<_> = reds.iter().map(counted).collect();
        let rule = |tally: &mut Tally| {
            // For a set-up in which no hook sees the prompts.
            if tally.follow(self.common.prompt_id.as_deref()) && !self.was_sent_back {
                tally.restart();
            }
            tally.rule(&reds)
        };
        Ok(project.state().update(&self.agent.key(), rule)?)
    }
}
