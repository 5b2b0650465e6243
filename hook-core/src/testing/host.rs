//! The model of Claude Code: from how a hook ended to what then happens.

use serde_json::Value;

use super::habits::{Context, Habits, Halt, Veto};
use super::stdout::{Printed, unread_fields};
use super::{Exit, Flaw, Outcome, Reply, Verdict};
use crate::TEXT_LIMIT;
use crate::event::EventKind;

/// A handler's `onFailure` setting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnFailure {
    /// The action goes ahead when the hook fails.
    #[default]
    Continue,
    /// A failure blocks the action, on the events that guard one.
    Block,
}

/// What the host does when a command hook for this event ends with this reply.
///
/// ```
/// use hook_core::event::EventKind;
/// use hook_core::testing::{Exit, OnFailure, Reply, judge};
///
/// let crash = Reply::new(Exit::Code(1), "", "no such module");
/// assert!(judge(EventKind::PreToolUse, &crash, OnFailure::Continue).goes_ahead());
/// assert!(!judge(EventKind::PreToolUse, &crash, OnFailure::Block).goes_ahead());
/// ```
pub fn judge(event: EventKind, reply: &Reply, on_failure: OnFailure) -> Outcome {
    let mut host = Host {
        event,
        habits: Habits::of(event),
        outcome: Outcome::default(),
    };
    let printed = match reply.exit {
        Exit::NotStarted | Exit::TimedOut => Printed::Nothing,
        Exit::Code(_) | Exit::Signal => Printed::read(event, &reply.stdout),
    };
    let is_void = matches!(printed, Printed::Void(_));
    match printed {
        Printed::Nothing => {}
        Printed::Text { text, hides_answer } => host.text(text, hides_answer, reply.exit),
        Printed::Answer(answer) if answer["async"] == true => return host.outcome,
        Printed::Answer(answer) => host.answer(&answer),
        Printed::Void(flaw) => host.outcome.flaws.push(flaw),
    }
    match reply.exit {
        Exit::Code(0) if is_void => host.failure(None, on_failure),
        Exit::Code(0) => {}
        Exit::Code(2) => host.exit_2(non_blank(&reply.stderr)),
        exit => {
            host.outcome.flaws.push(Flaw::Failed(exit));
            host.failure(non_blank(&reply.stderr), on_failure);
        }
    }
    host.finish()
}

struct Host {
    event: EventKind,
    habits: Habits,
    outcome: Outcome,
}

impl Host {
    fn text(&mut self, text: &str, hides_answer: bool, exit: Exit) {
        let succeeded = exit == Exit::Code(0);
        if succeeded && self.habits.context == Context::JsonOrText {
            self.outcome.context = Some(text.to_owned());
        }
        // Formatters and test runners print as they work, and mean nothing by it.
        let is_for_answers = self.event == EventKind::SubagentStart
            || matches!(self.habits.veto, Veto::Permission | Veto::Behavior);
        if hides_answer {
            self.outcome.flaws.push(Flaw::StrayOutput);
        } else if text.starts_with("{\"") && !text.ends_with('}') && self.outcome.context.is_none()
        {
            self.outcome
                .flaws
                .push(Flaw::BrokenJson("it has no closing brace".to_owned()));
        } else if succeeded && is_for_answers {
            self.outcome.flaws.push(Flaw::TextIgnored);
        }
    }

    fn answer(&mut self, answer: &Value) {
        let specific = &answer["hookSpecificOutput"];
        self.outcome
            .flaws
            .extend(unread_fields(self.habits, answer));
        self.outcome.message = string(&answer["systemMessage"]);
        if self.takes("additionalContext") {
            let context = string(&specific["additionalContext"]);
            match self.habits.context {
                Context::None => self
                    .outcome
                    .flaws
                    .extend(context.map(|_| Flaw::ContextIgnored)),
                Context::Json | Context::JsonOrText => self.outcome.context = context,
            }
        }
        self.decision(answer, specific);
        if answer["continue"] == false {
            self.halt(string(&answer["stopReason"]));
        }
    }

    fn decision(&mut self, answer: &Value, specific: &Value) {
        let (verdict, reason) = match self.habits.veto {
            Veto::Permission => {
                let verdict = match specific["permissionDecision"].as_str() {
                    Some("deny") => Verdict::Denied,
                    Some("ask") => Verdict::Asks,
                    Some("defer") => Verdict::Deferred,
                    Some(_) => Verdict::Allowed,
                    None if answer["decision"] == "approve" => Verdict::Allowed,
                    None => Verdict::Runs,
                };
                (
                    verdict,
                    string(&specific["permissionDecisionReason"])
                        .or_else(|| string(&answer["reason"])),
                )
            }
            Veto::Behavior => match specific["decision"]["behavior"].as_str() {
                Some("deny") => (Verdict::Denied, string(&specific["decision"]["message"])),
                Some(_) => (Verdict::Allowed, None),
                None => (Verdict::Runs, None),
            },
            Veto::Action => match specific["action"].as_str() {
                Some("accept") => (Verdict::Allowed, None),
                Some(_) => (Verdict::Denied, string(&answer["reason"])),
                None => (Verdict::Runs, None),
            },
            Veto::None | Veto::Block | Veto::Resume | Veto::Failure => (Verdict::Runs, None),
        };
        self.outcome.verdict = verdict;
        self.outcome.reason = reason.filter(|_| verdict != Verdict::Runs);
        self.outcome.updated_input = match self.habits.veto {
            Veto::Behavior => specific["decision"].get("updatedInput").cloned(),
            _ => specific
                .get("updatedInput")
                .filter(|_| self.takes("updatedInput"))
                .cloned(),
        };
        if answer["decision"] == "block" {
            match self.habits.veto {
                Veto::None | Veto::Behavior | Veto::Failure => self.ignore("`decision: block`"),
                _ => self.refuse(string(&answer["reason"])),
            }
        }
    }

    fn halt(&mut self, reason: Option<String>) {
        match self.habits.halt {
            Halt::Ignored => return self.ignore("`continue: false`"),
            Halt::After => {}
            Halt::Instead => self.refuse(reason.clone()),
        }
        self.outcome.halts = true;
        self.outcome.message = self.outcome.message.take().or(reason);
    }

    fn exit_2(&mut self, stderr: Option<String>) {
        match self.habits.veto {
            Veto::Behavior if !self.outcome.goes_ahead() => {}
            Veto::None | Veto::Behavior => self.ignore("exit code 2"),
            _ => self.refuse(stderr),
        }
    }

    fn failure(&mut self, stderr: Option<String>, on_failure: OnFailure) {
        let blocks = match self.habits.veto {
            Veto::None | Veto::Resume => false,
            Veto::Failure => true,
            _ => on_failure == OnFailure::Block,
        };
        if blocks && !self.refused() {
            let flaws = std::mem::take(&mut self.outcome.flaws);
            let reason = stderr.or_else(|| flaws.last().map(Flaw::to_string));
            self.outcome = Outcome {
                flaws,
                ..Outcome::default()
            };
            self.refuse(reason);
        }
    }

    /// The first refusal gives the reason: the JSON's before stderr.
    fn refuse(&mut self, reason: Option<String>) {
        if !self.refused() {
            self.outcome.verdict = match self.habits.veto {
                Veto::Permission | Veto::Behavior | Veto::Action => Verdict::Denied,
                _ => Verdict::Blocked,
            };
            self.outcome.reason = reason;
        }
    }

    fn refused(&self) -> bool {
        matches!(self.outcome.verdict, Verdict::Denied | Verdict::Blocked)
    }

    fn ignore(&mut self, decision: &str) {
        self.outcome
            .flaws
            .push(Flaw::DecisionIgnored(decision.to_owned()));
    }

    fn takes(&self, field: &str) -> bool {
        self.habits
            .fields
            .is_some_and(|fields| fields.contains(&field))
    }

    fn finish(mut self) -> Outcome {
        let refused = self.refused();
        let outcome = &mut self.outcome;
        if refused && outcome.reason.is_none() && self.habits.veto != Veto::Action {
            outcome.flaws.push(Flaw::NoReason);
        }
        let length = outcome
            .context
            .as_ref()
            .map_or(0, |context| context.encode_utf16().count());
        if length > TEXT_LIMIT {
            outcome.flaws.push(Flaw::ContextTooLong(length));
        }
        if self.habits.veto == Veto::Resume {
            if outcome.halts {
                (outcome.verdict, outcome.reason) = (Verdict::Runs, None);
            } else if outcome.context.is_some() {
                outcome.verdict = Verdict::Blocked;
            }
        }
        let ends_turn = matches!(
            self.event,
            EventKind::UserPromptSubmit | EventKind::UserPromptExpansion | EventKind::PostToolBatch
        );
        outcome.halts |= refused && ends_turn;
        if outcome.halts || length > TEXT_LIMIT {
            outcome.context = None;
        }
        self.outcome
    }
}

pub(super) fn string(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

pub(super) fn non_blank(text: &str) -> Option<String> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}
