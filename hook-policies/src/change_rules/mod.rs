//! `[[rule]]` and `read_only`, applied to what a call really changed.
//!
//! The guard judges a call by what it says. A script says nothing, so its changes are judged here.

mod judge;
mod told;

use std::collections::BTreeSet;
use std::time::Instant;

use hook_core::event::{EventKind, PermissionMode, ToolEvent};
use hook_core::{Answer, Event, can};
use hook_guard::{Breach, Inspection, Verdict, has_change_rules};
use hook_project::Environment;
use hook_project::allow::{self, Attempt};
use hook_project::journal::{Reach, ToolCall};
use hook_project::log::Action;

use self::judge::{Judge, holds_the_stop, obstacle};
use crate::agent_changes::{self, answer_changes};
use crate::sent_back::Stopping;

/// Applies the `[[rule]]`s on files and `read_only` to what a call really changed, as the journal
/// saw it.
///
/// The agent is told at once of a line that breaks a `content` rule. If that rule denies, the agent
/// is sent back from its stop until the line is gone, a limited number of times. A change to a
/// protected file is reported to the agent and the person, and is not reverted.
///
/// ```no_run
/// use hook_core::Hook;
/// use hook_core::event::{PostToolUse, Stop};
/// use hook_policies::ChangeRules;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PostToolUse>::new()
///         .with(ChangeRules::default())
///         .or(Hook::<Stop>::new().with(ChangeRules::default()))
///         .run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct ChangeRules {
    environment: Environment,
}

impl ChangeRules {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    fn after_call<'a, E>(&self, kind: EventKind, event: &'a E) -> Answer<E>
    where
        E: ToolEvent + can::Block + can::AddContext,
        &'a E: Into<ToolCall<'a>>,
    {
        let (started, common) = (Instant::now(), event.common());
        let inspection = Inspection::of(&self.environment, event);
        let (call, project) = (inspection.call(), inspection.call().project());
        if call.reach() == Reach::Nothing || !has_change_rules(project) || project.stands_down(kind)
        {
            return Answer::no_opinion();
        }
        let judge = Judge {
            project,
            common,
            event: kind,
            started,
        };
        let mut breaches = judge.breaches(&agent_changes::of_call(&self.environment, event));
        if breaches.is_empty() {
            return Answer::no_opinion();
        }

        // What the guard saw coming has been noted, or approved by the person.
        let named: BTreeSet<_> = call
            .changes()
            .filter_map(|it| project.relative(it))
            .collect();
        let was_judged = |breach: &Breach| {
            breach.verdict != Verdict::Deny
                && named.contains(&breach.path)
                && (!breach.is_about_text || call.tool().command().is_none())
        };
        let attempt = Attempt::call(project, kind, event);
        breaches.retain(|breach| !was_judged(breach) && !attempt.is_waved(&obstacle(breach)));
        judge.note(&breaches);

        let (denied, others): (Vec<_>, Vec<_>) = breaches.iter().partition(|it| holds_the_stop(it));
        let answer =
            Answer::context(told::to_the_agent(&others)).with_message(told::to_the_person(&others));
        match denied.is_empty() {
            true => answer,
            false => answer.merge(Answer::block(told::after_the_call(&denied))),
        }
    }

    fn at_stop<E: Event + can::Block>(&self, stop: Stopping) -> Answer<E> {
        let (started, common) = (Instant::now(), stop.common);
        let project = &self.environment.project(&common.cwd);
        if !has_change_rules(project) || project.stands_down(stop.event) {
            return Answer::no_opinion();
        }
        let judge = Judge {
            project,
            common,
            event: stop.event,
            started,
        };
        let attempt = Attempt::stop(project, stop.event, common);
        let mut unseen = judge.breaches(&agent_changes::unseen_at_stop(project, common));
        unseen.retain(|breach| !attempt.is_waved(&obstacle(breach)));
        judge.note(&unseen);
        let others: Vec<_> = unseen.iter().filter(|it| !holds_the_stop(it)).collect();
        let mut answer = Answer::message(told::to_the_person(&others));

        // In plan mode the agent may not edit.
        let may_mend = common.permission_mode != Some(PermissionMode::Plan);
        let mut standing = judge.standing();
        standing.retain(|breach| may_mend && !attempt.is_waved(&obstacle(breach)));
        let mut obstacles: Vec<_> = standing.iter().map(obstacle).collect();
        obstacles.dedup();
        let obstacles = attempt.stopped_by(obstacles);
        let denied = standing
            .iter()
            .filter(|it| obstacles.contains(&obstacle(it)));
        let denied: Vec<_> = denied.collect();

        // At a stop, the only way to tell the agent anything is to send it back.
        let parts = [told::at_the_stop(&denied), told::to_the_agent(&others)];
        let reason = parts.join("\n\n").trim().to_owned();
        if reason.is_empty() {
            judge.forget();
        } else if stop.may_block(project, "rules") {
            judge.log(&denied, |_| Action::Block);
            answer = answer.with_message(allow::hint(&obstacles).unwrap_or_default());
            answer = answer.merge(Answer::block(reason));
        } else {
            judge.log(&denied, |_| Action::LetGo);
            judge.forget();
            answer = answer.with_message(told::let_go(&denied));
        }
        answer
    }
}

answer_changes!(ChangeRules);

#[cfg(test)]
mod tests;
