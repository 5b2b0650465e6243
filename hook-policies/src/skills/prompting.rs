//! What to do about a skill that is called for and not loaded.

use std::path::Path;
use std::time::Instant;

use hook_core::event::{Common, EventKind};
use hook_core::{Answer, Event, Host, Permission, can};
use hook_project::config::{self, Entry};
use hook_project::log::{self, Action, Decision};
use hook_project::{Project, hosts, notice, paths};

use super::agent::Agent;
use super::ledger::Ledger;
use crate::catalog::{Catalog, Skill};

/// An agent whose loads fail this often is being refused by something that no file shows, such as
/// a flag or the person. One failure is not enough, because there are two ways to load.
const MOST_ATTEMPTS: u32 = 2;

/// A `[[skill]]` that matches, and the file that it matches unless it is the prompt.
pub(super) struct Due<'a> {
    pub(super) entry: &'a Entry<config::Skill>,
    pub(super) file: Option<&'a Path>,
}

/// Whether the agent can be asked to load a skill.
enum Standing<'a> {
    Loadable(&'a Skill),
    /// It is in the agent's context without having been loaded by it.
    Present,
    /// It may still be built into the host, or come from `--plugin-dir`.
    NotFound,
    OutOfReach(&'static str),
}

/// One event, for one agent.
pub(super) struct Occasion<'a> {
    pub(super) project: &'a Project,
    pub(super) event: EventKind,
    pub(super) common: &'a Common,
    pub(super) ledger: Ledger,
    pub(super) catalog: Catalog,
    pub(super) started: Instant,
}

impl Occasion<'_> {
    /// Tells the agent to load the skill, unless it has been told.
    pub(super) fn remind<E: Event + can::AddContext>(&self, due: &Due) -> Answer<E> {
        let name = &due.entry.name;
        let text = match self.standing(name) {
            Standing::Loadable(skill) => {
                format!(
                    "Load it before you go on: {}.",
                    how_to_load(skill, self.common.host)
                )
            }
            Standing::NotFound => "If it is among your skills, load it before you go on.".into(),
            Standing::Present => return Answer::no_opinion(),
            Standing::OutOfReach(cause) => return self.tell_person(due, cause),
        };
        let key = Ledger::key(self.common);
        let is_first = |ledger: &mut Ledger| ledger.reminded.insert(name.clone());
        if !self.project.state().update(&key, is_first).unwrap_or(true) {
            return Answer::no_opinion();
        }
        self.log(Action::Note, due);
        Answer::context(format!(
            "The skill `{name}` applies to {}. {text}",
            due.subject()
        ))
    }

    /// Denies the call, unless the agent has no way to get past that.
    pub(super) fn require(&self, due: &Due) -> Permission {
        let name = &due.entry.name;
        let skill = match self.standing(name) {
            Standing::Loadable(skill) => skill,
            Standing::Present => return Answer::no_opinion(),
            Standing::NotFound => {
                let message = self.tell_person(due, "no skill of that name was found");
                return message.merge(self.remind(due));
            }
            Standing::OutOfReach(cause) => return self.tell_person(due, cause),
        };
        // This also proves that a load could be recorded. If not, the denial would never end.
        let told = |ledger: &mut Ledger| ledger.reminded.insert(name.clone());
        if let Err(error) = self.project.state().update(&Ledger::key(self.common), told) {
            return self.tell_person(due, &error.to_string());
        }
        self.log(Action::Deny, due);
        Answer::deny(format!(
            "Changing {} needs the skill `{name}` ([[skill]] at {}). Load it first: {}. \
             Then make the change again, following the skill.",
            due.subject(),
            due.entry.origin,
            how_to_load(skill, self.common.host),
        ))
    }

    fn standing(&self, name: &str) -> Standing<'_> {
        let Some(skill) = self.catalog.find(name) else {
            return match self.catalog.settings.entry("skillOverrides", name) {
                Some(value) if value == "off" => Standing::OutOfReach("it is switched off"),
                _ => Standing::NotFound,
            };
        };
        let agent_type = self.common.agent_type.as_deref();
        let agent = agent_type.and_then(|it| Agent::find(self.project, &self.catalog, it));
        let preloads = |agent: &Agent| agent.preloads(skill, &self.catalog);
        let in_subagent = self.common.agent_id.is_some();
        if in_subagent && (agent.as_ref().is_some_and(preloads) || self.is_fork_of(skill, name)) {
            Standing::Present
        } else if let Some(cause) = skill.barred_from_model() {
            Standing::OutOfReach(cause)
        } else if agent.is_some_and(|agent| !agent.can_load()) {
            Standing::OutOfReach("this agent has neither the Skill nor the Read tool")
        } else if self.ledger.attempts(name) >= MOST_ATTEMPTS {
            Standing::OutOfReach("the agent's attempts to load it did not go through")
        } else {
            Standing::Loadable(skill)
        }
    }

    /// A `context: fork` skill is the prompt of the subagent that it starts. The host does not say
    /// which subagent that is, so any of the right type counts once the skill has been called.
    fn is_fork_of(&self, skill: &Skill, name: &str) -> bool {
        let runs_as = skill.front.text("agent");
        let runs_as = runs_as.as_deref().unwrap_or("general-purpose");
        let was_called = |main: Ledger| main.loaded.contains(name) || main.attempts(name) > 0;
        skill.forks()
            && self.common.agent_type.as_deref() == Some(runs_as)
            && (self.project.state().load(&self.common.session_id)).is_some_and(was_called)
    }

    fn tell_person<E: Event>(&self, due: &Due, cause: &str) -> Answer<E> {
        let origin = &due.entry.origin;
        let message = format!(
            "The agent goes on without the skill `{}` ({origin}): {cause}. \
             Run `hookctl skills audit`.",
            due.entry.name
        );
        notice::once(self.project, &self.common.session_id, &message)
    }

    fn log(&self, verdict: Action, due: &Due) {
        let decision = Decision::new(
            &self.common.session_id,
            self.event,
            verdict,
            &format!("skill:{}", due.entry.name),
            &due.subject(),
            self.started.elapsed(),
        );
        log::append(&self.project.state(), &decision);
    }
}

impl Due<'_> {
    fn subject(&self) -> String {
        self.file.map_or("this prompt".into(), paths::with_slashes)
    }
}

fn how_to_load(skill: &Skill, host: Host) -> String {
    // The other hosts name their tools otherwise, and do not look for skills in the same folders.
    if hosts::OTHERS.contains(&host) {
        return format!("read all of {}", skill.file.display());
    }
    let call = format!("call the Skill tool with skill \"{}\"", skill.name);
    let read = format!("use the Read tool on {}", skill.file.display());
    if skill.is_conditional() {
        // The Skill tool may not know it yet.
        format!("{read}, or {call}")
    } else {
        format!("{call}, or {read}")
    }
}
