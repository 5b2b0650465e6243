//! Telling the person about weakened tests and checks, and asking the agent about a green that may
//! have come from them.

use std::collections::BTreeSet;
use std::time::Duration;

use hook_core::{Answer, Event, can};
use hook_guard::weakening::{self, Notice, Revision};
use hook_project::Project;
use hook_project::journal::{Change, Journal, Kind};
use hook_project::log::{self, Action, Decision};
use hook_project::state::{Record, digest};
use serde::{Deserialize, Serialize};

use super::report;
use super::stop::Stopping;
use super::tally::Tally;
use super::work::Work;
use crate::checks::Agent;

/// What a session has heard about weakenings. Its subagents share this.
#[derive(Default, Serialize, Deserialize)]
struct Heard {
    by_agent: BTreeSet<String>,
    by_person: BTreeSet<String>,
    /// Stands for the agent and the turn in which one was last sent back.
    sent_back_in: String,
}

impl Record for Heard {
    const KIND: &'static str = "weakenings";
    const VERSION: u32 = 1;
}

/// What to do about a turn's weakenings.
pub(super) enum Response {
    SendBack(String),
    /// The line for the person, which is empty if there is nothing new.
    Tell(String),
}

impl Response {
    pub(super) fn into_answer<E: Event + can::Block>(self) -> Answer<E> {
        match self {
            Self::SendBack(reason) => Answer::block(reason),
            Self::Tell(line) => Answer::no_opinion().with_message(line),
        }
    }
}

/// The weakenings in some changes, by the rules that are switched on.
pub(super) fn find(project: &Project, changes: &[Change]) -> Vec<Notice> {
    let config = project.config();
    let lines: Vec<_> = config
        .checks
        .iter()
        .map(|check| check.run.as_str())
        .collect();
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let readable = changes
        .iter()
        .filter(|it| !it.is_link() && weakening::reads(&it.name, &lines));
    let contents = readable.filter_map(|change| {
        let (old, new) = (change.before().map(text), change.after().map(text));
        // Content that was not kept must not read as a file that is new or gone.
        let is_whole = (old.is_some() || change.kind() == Kind::Created)
            && (new.is_some() || change.kind() == Kind::Deleted);
        is_whole.then_some((&change.name, old, new))
    });
    let contents: Vec<_> = contents.collect();
    let revisions = contents.iter().map(|(path, old, new)| Revision {
        path,
        old: old.as_deref(),
        new: new.as_deref(),
    });
    let mut notices = weakening::find(&revisions.collect::<Vec<_>>(), &lines);
    notices.retain(|notice| !config.guard.disables(notice.rule.id));
    notices
}

impl Stopping<'_> {
    pub(super) fn on_weakening(
        &self,
        journal: &Journal,
        work: &Work,
        tally: &Tally,
        has_turned_green: impl FnOnce() -> bool,
    ) -> Response {
        let notices = self.notices(journal, work, tally);
        if notices.is_empty() {
            return Response::Tell(String::new());
        }
        let turn = format!(
            "{} {:?}",
            self.agent.key(),
            tally.began.as_ref().map(|it| it.1)
        );
        // The same thing done again in a later turn is news again.
        let main: Option<Tally> = self
            .project
            .state()
            .load(&Agent::main(self.agent.session).key());
        let began = main
            .and_then(|it| it.began)
            .map(|it| it.1)
            .filter(|_| !work.is_uncertain);
        let keys: Vec<_> = notices
            .iter()
            .map(|it| digest(format!("{began:?} {} {}", it.path, it.what)))
            .collect();
        // The main agent's turn includes what a subagent did in the same checkout.
        let is_last_word = self.agent.subagent.is_none() || self.has_own_worktree();
        let has_turned_green = has_turned_green();
        let decide = |heard: &mut Heard| {
            let is_news = keys
                .iter()
                .any(|key| !heard.by_agent.contains(key) && !heard.by_person.contains(key));
            if has_turned_green && is_news && (heard.sent_back_in != turn || !self.was_sent_back) {
                heard.by_agent.extend(keys.iter().cloned());
                heard.sent_back_in.clone_from(&turn);
                return (Action::Block, notices.iter().collect());
            }
            let untold = notices
                .iter()
                .zip(&keys)
                .filter(|(_, key)| is_last_word && !heard.by_person.contains(*key));
            let untold: Vec<_> = untold.map(|(notice, _)| notice).collect();
            heard
                .by_person
                .extend(keys.iter().filter(|_| is_last_word).cloned());
            (Action::Note, untold)
        };
        let decided = self.project.state().update(self.agent.session, decide);
        // With no memory, only the host's word keeps the agent from being sent back for ever.
        let (action, notices) =
            decided.unwrap_or_else(|_| match has_turned_green && !self.was_sent_back {
                true => (Action::Block, notices.iter().collect()),
                false => (Action::Note, notices.iter().collect()),
            });
        for notice in notices.iter().take(report::MOST_NOTICES) {
            let (id, subject) = (
                notice.rule.id,
                format!("{}:{} {}", notice.path, notice.line, notice.what),
            );
            let decision = Decision::new(
                self.agent.session,
                self.event,
                action,
                id,
                &subject,
                Duration::ZERO,
            );
            log::append(&self.project.state(), &decision);
        }
        match action {
            Action::Block => Response::SendBack(report::weakened_for_agent(&notices)),
            _ => Response::Tell(report::weakened_for_person(&notices)),
        }
    }

    /// A test that the agent wrote in this turn and weakened once it was red does not show in the
    /// turn's change as a whole, so what has happened since the first block is searched too.
    fn notices(&self, journal: &Journal, work: &Work, tally: &Tally) -> Vec<Notice> {
        let mut notices = find(self.project, &work.changes);
        if let (Some((then, written)), Ok(now)) = (&tally.first_red, journal.snapshot()) {
            let mut since = journal.between(&journal.listing(then), &journal.listing(&now));
            let is_work = |name: &String| work.changed.files.contains_key(name);
            since.retain(|change| written.contains(&change.name) || is_work(&change.name));
            let mut later = find(self.project, &since);
            later.retain(|notice| {
                let is_known = notices
                    .iter()
                    .any(|it| (&it.path, it.rule) == (&notice.path, notice.rule));
                written.contains(&notice.path) && !is_known
            });
            notices.extend(later);
        }
        notices
    }
}
