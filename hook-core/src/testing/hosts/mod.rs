//! The models of Codex, Gemini CLI and Copilot CLI.
//!
//! They are kept apart from the dialects that the runner speaks on purpose: they are the check on
//! those, and tests in the real hosts are the check on them.

mod codex;
mod copilot;
mod gemini;
mod payloads;

pub(super) use payloads::spell;
use serde_json::Value;

use super::host::string;
use super::stdout::holds_answer;
use super::{Flaw, OnFailure, Outcome, Reply, Verdict, judge};
use crate::Host;
use crate::event::EventKind;

const SPECIFIC: &str = "hookSpecificOutput";

/// As [`judge`], in any host. Copilot CLI is judged for a hook that is registered under Claude
/// Code's name for the event.
///
/// ```
/// use hook_core::testing::{Exit, OnFailure, Reply, judge_in};
/// use hook_core::{Host, event::EventKind::PreToolUse};
///
/// let crash = Reply::new(Exit::Code(1), "", "no such module");
/// let runs = |host| judge_in(host, PreToolUse, &crash, OnFailure::Continue).goes_ahead();
/// assert!(runs(Host::Gemini) && !runs(Host::Copilot));
/// ```
pub fn judge_in(host: Host, event: EventKind, reply: &Reply, on_failure: OnFailure) -> Outcome {
    let mut hearing = Hearing {
        host,
        event,
        outcome: Outcome::default(),
    };
    match host {
        _ if host.event_name(event).is_none() => hearing.flaw(Flaw::NoSuchEvent(host)),
        Host::Codex => codex::judge(&mut hearing, reply, on_failure),
        Host::Gemini => gemini::judge(&mut hearing, reply),
        Host::Copilot => copilot::judge(&mut hearing, reply),
        _ => return judge(event, reply, on_failure),
    }
    hearing.outcome
}

/// What a host has made of a reply so far.
struct Hearing {
    host: Host,
    event: EventKind,
    outcome: Outcome,
}

impl Hearing {
    fn flaw(&mut self, flaw: Flaw) {
        self.outcome.flaws.push(flaw);
    }

    fn other_dialect(&mut self, what: &str) {
        let (what, host) = (what.to_owned(), self.host);
        self.flaw(Flaw::OtherDialect { what, host });
    }

    fn refuse(&mut self, reason: Option<String>) {
        self.outcome.verdict = match self.event {
            EventKind::PreToolUse | EventKind::PermissionRequest => Verdict::Denied,
            _ => Verdict::Blocked,
        };
        self.outcome.halts |= self.event == EventKind::UserPromptSubmit;
        self.outcome.reason = reason;
    }

    /// Passes on a context if the event is one of these.
    fn context(&mut self, text: &Value, events: &[EventKind]) {
        match string(text) {
            Some(_) if !events.contains(&self.event) => self.flaw(Flaw::ContextIgnored),
            text => self.outcome.context = text,
        }
    }

    /// The JSON object that is all of `text`. Text that was meant as one is noted as a flaw.
    fn answer(&mut self, text: &str) -> Option<Value> {
        let text = text.trim();
        match serde_json::from_str(text) {
            Ok(answer @ Value::Object(_)) => return Some(answer),
            _ if holds_answer(text) => self.flaw(Flaw::StrayOutput),
            Err(error) if text.starts_with('{') => self.flaw(Flaw::BrokenJson(error.to_string())),
            _ => {}
        }
        None
    }

    /// Notes plain text at an event where it can only have been meant for the model.
    fn drop_text(&mut self, text: &str) {
        use EventKind::*;
        let is_for_answers = matches!(
            self.event,
            SessionStart | UserPromptSubmit | SubagentStart | PreToolUse | PermissionRequest
        );
        if is_for_answers && !text.trim().is_empty() && self.outcome.flaws.is_empty() {
            self.flaw(Flaw::TextIgnored);
        }
    }
}
