//! The gate at the end of a turn, for the main agent and for subagents.

use std::path::Path;
use std::time::SystemTime;

use hook_core::event::{BackgroundTask, Common, EventKind, PermissionMode};
use hook_core::{Answer, Event, Globs, Result, can};
use hook_project::allow::{Attempt, Obstacle};
use hook_project::config::{Check, Entry};
use hook_project::journal::{Journal, Listing, Moment};
use hook_project::log::Action;
use hook_project::state::digest;
use hook_project::{Project, notice};

use super::tally::{Round, Ruling, Tally};
use super::weakened::Response;
use super::work::Work;
use super::{is_of_use, log_runs, report, standing};
use crate::checks::{self, Agent, CheckResult, Deadline, Fingerprint, History, Runner, identity};

/// What `Stop` and `SubagentStop` have in common.
pub(super) struct Stopping<'a> {
    pub(super) project: &'a Project,
    pub(super) event: EventKind,
    pub(super) common: &'a Common,
    pub(super) agent: Agent<'a>,
    pub(super) was_sent_back: bool,
    pub(super) background_tasks: &'a [BackgroundTask],
    /// The transcript of the agent that is stopping.
    pub(super) transcript: Option<&'a Path>,
}

impl Stopping<'_> {
    pub(super) fn answer<E: Event + can::Block>(&self) -> Result<Answer<E>> {
        let (project, session) = (self.project, self.agent.session);
        if project.stands_down(self.event) {
            return Ok(Answer::no_opinion());
        }
        let mut answer = notice::broken_files(project, session);
        if checks::has_untrusted(project) {
            answer = answer.merge(notice::untrusted(project, session));
        }
        if !is_of_use(project) {
            return Ok(answer);
        }
        let journal = Journal::of(project);
        let mut checks = checks::trusted(project);
        checks.retain(|check| check.at_stop);
        match journal.mark(self.common, Moment::Stop) {
            Err(_) if checks.is_empty() => Ok(answer),
            Err(cause) => Err(cause.into()),
            Ok(()) => Ok(answer.merge(self.judge(&journal, &checks)?)),
        }
    }

    fn judge<E: Event + can::Block>(
        &self,
        journal: &Journal,
        checks: &[&Entry<Check>],
    ) -> Result<Answer<E>> {
        let mut tally: Tally = self
            .project
            .state()
            .load(&self.agent.key())
            .unwrap_or_default();
        // For a set-up in which no hook sees the prompts.
        let is_prompted = tally.follow(self.common.prompt_id.as_deref()) && !self.was_sent_back;
        if is_prompted {
            (tally.round, tally.first_red) = (Round::default(), None);
        }
        let has_stopped = std::mem::replace(&mut tally.has_stopped, true);
        if tally.settled == Some(self.situation(journal, checks)?) {
            if is_prompted || !has_stopped {
                self.save(&tally);
            }
            return Ok(Answer::no_opinion());
        }
        tally.settled = None;

        let work = Work::of(self, journal, &tally)?;
        let is_planning = self.common.permission_mode == Some(PermissionMode::Plan);
        if is_planning || self.others_are_editing() {
            tally.unchecked = work.changed.files.keys().cloned().collect();
            self.save(&tally);
            return Ok(match is_planning {
                true => self
                    .on_weakening(journal, &work, &tally, || false)
                    .into_answer(),
                false => Answer::no_opinion(),
            });
        }

        self.run_checks(journal, checks, &work, tally)
    }

    fn run_checks<E: Event + can::Block>(
        &self,
        journal: &Journal,
        checks: &[&Entry<Check>],
        work: &Work,
        mut tally: Tally,
    ) -> Result<Answer<E>> {
        let started = SystemTime::now();
        let (due, mut listing) = self.due(journal, checks, work, &tally)?;
        let red_before = self.red_before(journal, &due, &tally);
        let found = listing.fingerprint(&Globs::default());
        let runner = Runner {
            project: self.project,
            journal,
            checkout: self.project.work_tree(),
            changed: &work.changed,
            deadline: Deadline::new(self.project, self.event),
            // A command since the last block may have started what the check needs.
            reds_since: (tally.round.since).map_or(started, |since| {
                since.max(journal.last_command(self.agent.session).unwrap_or(since))
            }),
        };
        let results = runner.judge(&due, &mut listing)?;
        let reds = standing(&self.attempt(), &results);

        let mut ruling = (!reds.is_empty()).then(|| {
            tally
                .round
                .rule(&found, listing.fingerprint(&Globs::default()), started)
        });
        if ruling == Some(Ruling::Block) {
            let names = work.changed.files.keys().cloned().collect();
            tally.first_red.get_or_insert((journal.snapshot()?, names));
            // With no count to go by, the host's word that it has blocked once is all there is.
            if self.save(&tally) || !self.was_sent_back {
                log_runs(
                    self.project,
                    self.common,
                    self.event,
                    &results,
                    Action::Block,
                );
                let reason = report::for_stop(&reds, &red_before);
                return Ok(Answer::block(reason).with_message(report::faults(&reds)));
            }
            ruling = Some(Ruling::Excuse);
        }
        log_runs(
            self.project,
            self.common,
            self.event,
            &results,
            Action::LetGo,
        );

        let has_turned_green = || self.has_turned_green(&results, &red_before, &tally);
        let weakening = self.on_weakening(journal, work, &tally, has_turned_green);
        if results.iter().all(|result| result.is_steady) && matches!(weakening, Response::Tell(_)) {
            tally.settled = Some(self.situation(journal, checks)?);
        }
        tally.unchecked.clear();
        let let_go = reds
            .iter()
            .map(|red| (identity(red.check), listing.fingerprint(&red.check.files)));
        tally.let_go_on.extend(let_go);
        if ruling.is_none() {
            tally.round = Round::default();
        }
        self.save(&tally);
        let message = ruling.map(|ruling| report::let_go(ruling, &reds, &red_before));
        Ok(message
            .map(Answer::message)
            .into_iter()
            .chain([weakening.into_answer()])
            .collect())
    }

    /// The checks that the work calls for, and the files that they would run on.
    fn due<'c>(
        &self,
        journal: &Journal,
        checks: &[&'c Entry<Check>],
        work: &Work,
        tally: &Tally,
    ) -> Result<(Vec<&'c Entry<Check>>, Listing)> {
        let mut due = checks.to_vec();
        due.retain(|check| {
            (work.is_uncertain || work.changed.concerns(check))
                && !self
                    .attempt()
                    .skips(Obstacle::check(check.name(), &check.origin))
        });
        // Listing every file costs more than the look did, so a stop with nothing to run does without.
        if due.is_empty() {
            return Ok((due, Listing::default()));
        }
        let listing = journal.listing(&journal.snapshot()?);
        if work.is_uncertain {
            due.retain(|check| {
                let files = listing.fingerprint(&check.files);
                let has_files = files != Listing::default().fingerprint(&check.files);
                (has_files || work.changed.concerns(check))
                    && tally.let_go_on.get(&identity(check)) != Some(&files)
            });
        }
        Ok((due, listing))
    }

    /// Stands for the checks and the checkout as they are now.
    fn situation(&self, journal: &Journal, checks: &[&Entry<Check>]) -> Result<String> {
        let checks = checks.iter().map(|check| identity(check));
        let place = self.project.work_tree().display().to_string();
        Ok(digest(
            checks
                .chain([place, journal.snapshot()?.digest()])
                .collect::<String>(),
        ))
    }

    fn attempt(&self) -> Attempt<'_> {
        Attempt::stop(self.project, self.event, self.common)
    }

    /// Says whether it could.
    fn save(&self, tally: &Tally) -> bool {
        self.project.state().save(&self.agent.key(), tally).is_ok()
    }

    fn history(&self, check: &Check) -> History {
        History::load(&self.project.state(), self.project.work_tree(), check)
    }

    /// The names of the checks that are known to have been red when the turn began. It asks the
    /// remembered verdicts only: a run on the old files would need a checkout of them.
    fn red_before<'c>(
        &self,
        journal: &Journal,
        checks: &[&'c Entry<Check>],
        tally: &Tally,
    ) -> Vec<&'c str> {
        let Some((snapshot, _)) = tally.began.as_ref().filter(|_| !checks.is_empty()) else {
            return Vec::new();
        };
        let then = journal.listing(snapshot);
        let was_red = |check: &&&Entry<Check>| {
            self.history(check)
                .was_red_on(&Fingerprint::of(&then, check))
        };
        checks
            .iter()
            .filter(was_red)
            .map(|check| check.name())
            .collect()
    }

    /// Whether a check that was red in this turn, for the gate or in the agent's own run, is not now.
    fn has_turned_green(
        &self,
        results: &[CheckResult],
        red_before: &[&str],
        tally: &Tally,
    ) -> bool {
        let mut greens = results.iter().filter(|result| !result.is_red());
        let began = tally
            .began
            .as_ref()
            .map(|(_, time)| *time)
            .or(tally.round.since);
        // A check that was rewritten or taken out of hooks.toml has no history.
        (tally.first_red.is_some() && greens.clone().count() == results.len())
            || greens.any(|green| {
                red_before.contains(&green.check.name())
                    || began.is_some_and(|time| self.history(green.check).was_red_since(time))
                    || self.saw_it_fail(green.check)
            })
    }
}
