//! Where sessions and turns begin and end, and what the agent did in them.

use std::rc::Rc;
use std::time::SystemTime;

use hook_core::event::{Common, SessionSource, SessionStart, UserPromptSubmit};

use super::activity::Part;
use super::change::{self, Author, Change, Step};
use super::recorder::{Pace, Recorder, part_name};
use super::{Journal, JournalError, scan};

/// A boundary in an agent's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// A session begins with no history.
    SessionStart,
    /// An earlier session goes on.
    Resume,
    /// A person's prompt. It begins a turn, unless the last one never came to a stop.
    Prompt,
    /// A background task's report, with which the turn goes on.
    Notification,
    /// A subagent begins.
    SubagentStart,
    /// The main agent, or the subagent that the event names, wants to stop.
    Stop,
}

impl Moment {
    /// `None` after a compaction, which is no boundary.
    pub fn of_start(start: &SessionStart) -> Option<Self> {
        match start.source {
            SessionSource::Compact => None,
            SessionSource::Resume => Some(Self::Resume),
            _ => Some(Self::SessionStart),
        }
    }

    /// Tells a person's prompt from a notification.
    pub fn of_prompt(submit: &UserPromptSubmit) -> Self {
        match submit.is_task_notification() {
            true => Self::Notification,
            false => Self::Prompt,
        }
    }
}

/// Whose work, and since when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span<'a> {
    /// The agent's and its subagents', in this turn.
    Turn,
    /// The agent's and its subagents', since the session began.
    Session,
    /// That of the subagent with this id.
    Subagent(&'a str),
}

impl Journal {
    /// Looks at the checkout and notes a boundary. Any number of policies and programs may do so for
    /// one event, and those of one hook run share one look. It also works while the journal is off,
    /// but then keeps no content.
    ///
    /// # Errors
    ///
    /// If the checkout cannot be looked at. The boundary is noted all the same.
    pub fn mark(&self, common: &Common, moment: Moment) -> Result<(), JournalError> {
        if let Some((marked, result)) = &self.run.borrow().marked
            && *marked == moment
        {
            return result.clone();
        }
        let mut recorder = Recorder::open(self, Pace::Turn);
        let is_main = common.agent_id.is_none();
        let is_known = (recorder.activity.sessions).contains_key(&common.session_id);
        let session = recorder.activity.session(common);
        match moment {
            Moment::SessionStart | Moment::Resume => session.is_stopped = true,
            Moment::Prompt | Moment::Notification => session.is_stopped |= !is_known,
            // A second stop with no prompt in between shows that the first was blocked.
            Moment::Stop => session.is_stopped &= !is_main,
            Moment::SubagentStart => {}
        }
        // A subagent that only begins has changed nothing yet.
        let mut asker = common.clone();
        asker.agent_id.take_if(|_| moment != Moment::Stop);
        // A person who interrupts the agent or refuses its call may edit before they prompt again.
        // Where a hook follows every command, all that the agent did is on record by then.
        let is_all_on_record = moment == Moment::Prompt
            && session.sees_commands_end
            && session.shows_calls
            && session.background.is_none();
        for call in recorder.activity.calls.iter_mut() {
            call.is_overtaken |= is_all_on_record && call.maker.is(common);
        }
        // Once a turn is enough.
        recorder.is_thorough =
            moment != Moment::Stop || recorder.activity.session(common).turn_began.is_none();
        let mut maker = recorder.meanwhile(self, Some(&asker));
        if is_all_on_record && maker.tool.is_none() {
            maker.author = Author::Person;
        }
        let is_first = recorder.checkout(self).seen.is_none();
        let looked = recorder.look(self, &maker);
        let number = Some(recorder.next_number());
        if is_first && moment == Moment::Stop {
            recorder.checkout(self).met_late = number;
        }

        let session = recorder.activity.session(common);
        match moment {
            Moment::SessionStart => (session.began, session.turn_began) = (number, number),
            Moment::Prompt if session.is_stopped => {
                session.turn_began = number;
                session.unseen.clear();
                session.suspects.clear();
            }
            _ => {}
        }
        if session.turn_began == number {
            session.stashes = self.project.repository().map_or(Vec::new(), scan::stashes);
        }
        match moment {
            Moment::Prompt | Moment::Notification => session.is_stopped = false,
            Moment::Stop => session.is_stopped |= is_main,
            _ => {}
        }
        // An agent that is prompted or stops has left its calls behind, but not so when it starts a
        // subagent or hears from one.
        let ends_calls = !matches!(moment, Moment::SubagentStart | Moment::Notification);
        for call in recorder.activity.calls.iter_mut() {
            call.is_overtaken |= ends_calls && call.maker.is(common);
        }
        if moment == Moment::Stop {
            (recorder.activity.calls).retain(|call| !call.maker.is(common));
            recorder.take_suspects(common, is_main);
        }
        recorder.commit();

        let mut run = self.run.borrow_mut();
        let result = looked.map(|snapshot| run.snapshot = Some(snapshot));
        run.marked = Some((moment, result.clone()));
        result
    }

    /// When the session last began a command that does more than read. That may have changed what
    /// no look shows, such as a database.
    pub fn last_command(&self, session: &str) -> Option<SystemTime> {
        self.activity().sessions.get(session)?.last_command
    }

    /// The agent's own net changes in this checkout up to the latest look, without those of git or
    /// the person. If git has replaced a file since, its change ends with the agent's last version.
    ///
    /// `None` if the start of the span was not seen, or the journal cannot be written.
    pub fn net(&self, session: &str, span: Span) -> Option<Vec<Change>> {
        let activity = self.activity();
        let known = activity.sessions.get(session)?;
        let start = match span {
            Span::Turn => known.turn_began?,
            Span::Session => known.began?,
            Span::Subagent(_) => known.began.unwrap_or_default(),
        };
        let checkout = activity.checkouts.get(&self.key)?;
        if self.fault().is_some() || checkout.met_late > Some(start) {
            return None;
        }
        let seen = self.seen(&activity)?;
        let parts = self.parts_since(&activity, start);
        let steps = parts.iter().flat_map(|Part { maker, steps, .. }| {
            let is_own = maker.session == session
                && !matches!(span, Span::Subagent(id) if maker.subagent.as_deref() != Some(id));
            (steps.iter()).map(move |step| (step, is_own && step.author == Author::Agent))
        });
        let net = change::net(steps.filter(|(step, _)| !seen.hides(&step.name)));
        let nested = parts.iter().flat_map(|part| part.nested.clone());
        Some(Change::all(self, net, nested.collect()))
    }

    /// The net changes of this turn that [`Journal::after_call`] never gave out, because no hook ran
    /// after their call or they were made in the background. A subagent gets its own alone.
    ///
    /// Ask after [`Journal::mark`]. The policies of one hook run share the answer, and a later run
    /// does not get the same changes again.
    pub fn unseen(&self, common: &Common) -> Rc<[Change]> {
        if let Some(changes) = self.run.borrow().unseen.clone() {
            return changes;
        }
        let is_waiting = (self.activity().sessions.get(&common.session_id))
            .is_some_and(|session| !session.unseen.is_empty());
        let mut numbers = Vec::new();
        if is_waiting {
            let mut recorder = Recorder::open(self, Pace::Turn);
            let is_for_here = |number: &mut u64| {
                self.store
                    .load(&part_name(*number))
                    .is_none_or(|part: Part| {
                        part.checkout == self.key
                            && (common.agent_id.is_none() || part.maker.is(common))
                    })
            };
            let unseen = &mut recorder.activity.session(common).unseen;
            numbers.extend(unseen.extract_if(.., is_for_here));
            recorder.commit();
        }
        let own = |steps: Vec<Step>| {
            change::net(
                steps
                    .iter()
                    .map(|step| (step, step.author == Author::Agent)),
            )
        };
        let changes: Rc<[_]> = self.hand_out(&numbers, own).into();
        self.run.borrow_mut().unseen = Some(changes.clone());
        changes
    }

    /// The changes of these parts. It notes who wrote each file, for [`Journal::rewrite`].
    pub(super) fn hand_out(
        &self,
        numbers: &[u64],
        choose: impl Fn(Vec<Step>) -> Vec<Step>,
    ) -> Vec<Change> {
        let mut numbers = numbers.to_vec();
        numbers.sort_unstable();
        let parts: Vec<_> = self.load_parts(numbers).collect();
        let mut run = self.run.borrow_mut();
        for part in &parts {
            let writers = part.steps.iter().map(|it| (it.name.clone(), part.maker.id));
            run.writers.extend(writers);
        }
        self.changes_of(parts, choose)
    }
}
