//! Claude Code, whose terms the events and answers are in.

use serde_json::Value;

use super::{Dialect, Sender};
use crate::answer::Parts;
use crate::event::record::Fields;
use crate::event::{EventKind, Veto};
use crate::response::put;
use crate::{Decision, Response};

pub(super) const DIALECT: Dialect = Dialect {
    name: "Claude Code",
    sent: |_| true,
    events: None,
    asks: true,
    tools: &[],
    read: |_| {},
    write,
};

pub(super) fn write(to: &Sender, answer: Parts) -> Response {
    let veto = to.event.map_or(Veto::None, EventKind::veto);
    // Exit 2 holds even if stray output spoils the JSON. Feedback goes without it, because a host
    // that cannot be told from this one may take exit 2 from Stop as a mere warning.
    let exits = answer.refuses() && matches!(veto, Veto::Gate | Veto::Block | Veto::ExitCode);
    let reason = &answer.reason;
    let mut output = Fields::new();
    let mut specific = answer.specific;

    if let Some(decision) = answer.decision {
        let mut details = answer.with_decision;
        match veto {
            Veto::Gate | Veto::Permission => {
                put(&mut specific, "permissionDecision", decision.word());
                put(&mut specific, "permissionDecisionReason", reason);
            }
            Veto::Behavior => {
                put(&mut details, "behavior", decision.word());
                put(&mut details, "message", reason);
                specific.insert("decision".into(), details.into());
            }
            Veto::Block | Veto::Feedback => {
                put(&mut output, "decision", decision.word());
                put(&mut output, "reason", reason);
            }
            Veto::Action => specific.extend(details),
            Veto::ExitCode | Veto::None => {}
        }
    }
    // Nobody knows who sent a payload that cannot be read, and Gemini CLI heeds only this form.
    if to.host.is_none() && veto == Veto::Gate && exits {
        put(&mut output, "decision", Decision::Block.word());
        put(&mut output, "reason", reason);
    }
    put(&mut specific, "additionalContext", &answer.context);
    put(&mut output, "systemMessage", &answer.message);
    put(&mut output, "terminalSequence", &answer.terminal_sequence);
    if answer.suppress_output {
        output.insert("suppressOutput".into(), true.into());
    }
    if let Some(reason) = &answer.halt {
        output.insert("continue".into(), false.into());
        put(&mut output, "stopReason", reason);
    }

    let response = if to.event == Some(EventKind::WorktreeCreate) {
        // The host takes whatever this event's command prints as the path.
        let path = specific.get("worktreePath").and_then(Value::as_str);
        Response {
            stdout: path.map(|path| format!("{path}\n")).unwrap_or_default(),
            ..Response::default()
        }
    } else {
        Response::json(output, to.event.map(EventKind::name), specific)
    };
    response.refusing_if(exits, reason)
}
