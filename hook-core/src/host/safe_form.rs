//! What becomes of an answer that a host cannot give. Nothing that it says is dropped, and no
//! action that it would have held back goes ahead.

use std::mem::take;

use super::{Heeds, Host};
use crate::Decision;
use crate::answer::{Parts, append};
use crate::event::{EventKind, Veto};

/// Starts the reason of a blocked stop. Hosts pass that reason on as a message from the person, and
/// by this mark a later payload or a transcript tells the two apart.
pub(crate) const STOP_FEEDBACK: &str = "Stop hook feedback:\n";

/// Left to itself, a host runs the call first and halts afterwards.
pub(super) fn deny_before_halting(event: Option<EventKind>, answer: &mut Parts) {
    if let Some(reason) = &answer.halt
        && event.is_some_and(|event| event.veto() == Veto::Gate)
        && answer.decision != Some(Decision::Deny)
    {
        answer.decision = Some(Decision::Deny);
        answer.reason.clone_from(reason);
    }
}

pub(super) fn adapt(host: Host, event: EventKind, answer: &mut Parts) {
    let heeds = |part| host.heeds(event, part);
    let is_stop = matches!(event, EventKind::Stop | EventKind::SubagentStop);
    decide_without_asking(host, answer);
    if let Some(prompt) = answer.specific.remove("initialUserMessage") {
        append(&mut answer.context, prompt.as_str().unwrap_or(""), "\n\n");
    }

    if let Some(reason) = answer.halt.clone() {
        if is_stop {
            // The agent is stopping anyway, unless it is sent back.
            answer.decision = None;
            answer.context.clear();
        } else if event == EventKind::UserPromptSubmit && !answer.refuses() {
            (answer.decision, answer.reason) = (Some(Decision::Block), reason.clone());
        }
        if !heeds(Heeds::Halt) {
            answer.halt = None;
            append(&mut answer.message, &reason, "\n");
            if !is_stop && event != EventKind::UserPromptSubmit {
                let order = format!("A hook ends this turn. Stop, and tell the person: {reason}");
                append(&mut answer.context, &order, "\n\n");
            }
        }
    }

    if is_stop && !answer.context.is_empty() {
        answer.decision = Some(Decision::Block);
    }
    if answer.refuses() && !heeds(Heeds::Veto) {
        // After a tool, a block is feedback. These hosts would swap the tool's result for it.
        answer.decision = None;
        let context = take(&mut answer.context);
        answer.context = take(&mut answer.reason);
        append(&mut answer.context, &context, "\n\n");
    }
    if answer.refuses() {
        // Beside a refusal, a host passes on only the reason.
        let context = take(&mut answer.context);
        append(&mut answer.reason, &context, "\n\n");
        if event == EventKind::Stop {
            answer.reason.insert_str(0, STOP_FEEDBACK);
        }
    } else if !heeds(Heeds::Context) {
        let context = take(&mut answer.context);
        append(&mut answer.message, &context, "\n");
    }
}

fn decide_without_asking(host: Host, answer: &mut Parts) {
    let advice = match answer.decision {
        Some(Decision::Ask) if !host.can_ask() => format!(
            "This needs the person's approval, and a hook cannot ask for it in {host}. Tell them \
             what you want to do. They can do it themselves, or run `hookctl allow` in their own \
             terminal, after which you can repeat the call."
        ),
        Some(Decision::Defer) => {
            format!("A hook wants to pause the session at this call, which {host} cannot do.")
        }
        // Only Claude Code can grant a permission for other arguments than it was asked about.
        Some(Decision::Allow) if answer.with_decision.contains_key("updatedInput") => {
            return answer.decision = None;
        }
        _ => return,
    };
    answer.decision = Some(Decision::Deny);
    append(&mut answer.reason, &advice, "\n\n");
}
