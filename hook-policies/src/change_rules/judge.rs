//! Judging the journal's changes, and remembering which denying rules an agent has broken.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use hook_core::event::{Common, EventKind};
use hook_guard::{Breach, Verdict};
use hook_project::allow::Obstacle;
use hook_project::journal::{Change, Journal, Moment, Span};
use hook_project::log::{self, Action, Decision};
use hook_project::state::Record;
use hook_project::{Project, file, paths};
use serde::{Deserialize, Serialize};

use crate::breaches;
use crate::sent_back::agent_key;

/// The denying rules that an agent was told it broke. Only these hold its stop, so it never answers
/// for another agent's lines or for text that the person approved.
#[derive(Default, Serialize, Deserialize)]
struct Broken {
    rules: BTreeSet<String>,
    files: BTreeSet<PathBuf>,
}

impl Record for Broken {
    const KIND: &'static str = "broken-rules";
    const VERSION: u32 = 1;
}

/// The agent can mend text. A protected file may have been changed by a generator, with every right.
pub(super) fn holds_the_stop(breach: &Breach) -> bool {
    breach.is_about_text && breach.verdict == Verdict::Deny
}

pub(super) fn obstacle(breach: &Breach) -> Obstacle {
    Obstacle::rule(&breach.rule, Some(&breach.origin))
}

/// One agent's changes, in one hook run.
pub(super) struct Judge<'a> {
    pub(super) project: &'a Project,
    pub(super) common: &'a Common,
    pub(super) event: EventKind,
    pub(super) started: Instant,
}

impl Judge<'_> {
    pub(super) fn breaches(&self, changes: &[Change]) -> Vec<Breach> {
        let agent = self.common.agent_type.as_deref();
        breaches::among(self.project, agent, changes, Change::was_committed)
    }

    /// Logs new breaches, and remembers those that hold the stop.
    pub(super) fn note(&self, breaches: &[Breach]) {
        self.log(&Vec::from_iter(breaches), |breach| match breach.verdict {
            Verdict::Log => Action::Log,
            _ => Action::Note,
        });
        let mut denied = breaches.iter().filter(|it| holds_the_stop(it)).peekable();
        if denied.peek().is_some() {
            // The agent has been told either way. Without this record it is only not held.
            let _ =
                (self.project.state()).update(&agent_key(self.common), |broken: &mut Broken| {
                    for breach in denied {
                        broken.rules.insert(breach.rule.clone());
                        broken.files.insert(breach.path.clone());
                    }
                });
        }
    }

    /// The denied lines that the agent added in this turn and that are still there.
    pub(super) fn standing(&self) -> Vec<Breach> {
        let Some(broken) = self.project.state().load::<Broken>(&agent_key(self.common)) else {
            return Vec::new();
        };
        let journal = Journal::of(self.project);
        if journal.mark(self.common, Moment::Stop).is_err() {
            return Vec::new();
        }
        let span = self
            .common
            .agent_id
            .as_deref()
            .map_or(Span::Turn, Span::Subagent);
        let changes = journal
            .net(&self.common.session_id, span)
            .unwrap_or_else(|| {
                let mut uncommitted = journal.since("HEAD").unwrap_or_default();
                uncommitted.retain(|change| broken.files.contains(&PathBuf::from(&change.name)));
                uncommitted
            });
        let mut breaches = self.breaches(&changes);
        breaches.retain_mut(|breach| {
            let name = paths::with_slashes(&breach.path);
            let change = changes.iter().find(|change| change.name == name);
            holds_the_stop(breach)
                && broken.rules.contains(&breach.rule)
                && change.is_some_and(|change| is_still_there(breach, change))
        });
        breaches.sort_by(|one, other| one.rule.cmp(&other.rule));
        breaches
    }

    pub(super) fn forget(&self) {
        // A record that stays costs a look at the next stop, and holds nobody by itself.
        let _ = self
            .project
            .state()
            .remove::<Broken>(&agent_key(self.common));
    }

    /// One line for each rule, which names its first file.
    pub(super) fn log(&self, breaches: &[&Breach], action: impl Fn(&Breach) -> Action) {
        let mut rules = BTreeSet::new();
        for breach in breaches.iter().filter(|breach| rules.insert(&breach.rule)) {
            let (session, file) = (&self.common.session_id, paths::with_slashes(&breach.path));
            let (action, took) = (action(breach), self.started.elapsed());
            let decision = Decision::new(session, self.event, action, &breach.rule, &file, took);
            log::append(&self.project.state(), &decision);
        }
    }
}

/// Git may have merged into the agent's last version, or put another in its place. The breach gets
/// the number that its line has now.
fn is_still_there(breach: &mut Breach, change: &Change) -> bool {
    let (then, now) = (change.after(), file::read(change.path()).ok());
    if then == now {
        return true;
    }
    let (then, now) = (then.unwrap_or_default(), now.unwrap_or_default());
    let is_end = |byte: &u8| *byte == b'\n';
    let text = (breach.line).and_then(|line| then.split(is_end).nth(line.checked_sub(1)?));
    let found = now.split(is_end).position(|line| Some(line) == text);
    breach.line = found.map(|at| at + 1);
    found.is_some()
}
