//! How Codex 0.177.3 reads a reply.

use serde_json::Value;

use super::{Hearing, SPECIFIC};
use crate::event::EventKind::{self, *};
use crate::testing::host::{non_blank, string};
use crate::testing::{Exit, Flaw, OnFailure, Reply};

const REFUSABLE: &[EventKind] = &[
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    UserPromptSubmit,
    Stop,
    SubagentStop,
];
const TAKES_TEXT: &[EventKind] = &[SessionStart, UserPromptSubmit, SubagentStart];
const TAKES_CONTEXT: &[EventKind] = &[
    SessionStart,
    UserPromptSubmit,
    SubagentStart,
    PreToolUse,
    PostToolUse,
];

pub(super) fn judge(hearing: &mut Hearing, reply: &Reply, on_failure: OnFailure) {
    let read = match (reply.exit, non_blank(&reply.stderr)) {
        (Exit::Code(0), _) => output(hearing, &reply.stdout),
        (Exit::Code(2), None) => fail(hearing, Flaw::NoReason),
        (Exit::Code(2), reason) if REFUSABLE.contains(&hearing.event) => {
            return hearing.refuse(reason);
        }
        (exit, _) => fail(hearing, Flaw::Failed(exit)),
    };
    if read.is_none() && on_failure == OnFailure::Block && hearing.event == PreToolUse {
        hearing.refuse(None);
    }
}

fn fail(hearing: &mut Hearing, flaw: Flaw) -> Option<()> {
    hearing.flaw(flaw);
    None
}

/// `None` if the host counts the hook as failed.
fn output(hearing: &mut Hearing, stdout: &str) -> Option<()> {
    let Some(answer) = hearing.answer(stdout) else {
        if stdout.trim_start().starts_with('{') {
            return None;
        }
        match TAKES_TEXT.contains(&hearing.event) {
            true => hearing.outcome.context = non_blank(stdout),
            false => hearing.drop_text(stdout),
        }
        return Some(());
    };
    if let Some(what) = unsupported(hearing.event, &answer) {
        hearing.other_dialect(&what);
        return None;
    }
    let specific = &answer[SPECIFIC];
    let reason = if specific["permissionDecision"] == "deny" {
        Some(&specific["permissionDecisionReason"])
    } else if specific["decision"]["behavior"] == "deny" {
        Some(&specific["decision"]["message"])
    } else {
        (answer["decision"] == "block").then(|| &answer["reason"])
    };
    match reason.map(string) {
        Some(None) if hearing.event != PermissionRequest => return fail(hearing, Flaw::NoReason),
        Some(reason) => hearing.refuse(reason),
        None => hearing.outcome.updated_input = specific.get("updatedInput").cloned(),
    }
    hearing.context(&specific["additionalContext"], TAKES_CONTEXT);
    hearing.outcome.message = string(&answer["systemMessage"]);
    hearing.outcome.halts |= answer["continue"] == false;
    Some(())
}

/// The first thing in an answer that voids it.
fn unsupported(event: EventKind, answer: &Value) -> Option<String> {
    let specific = &answer[SPECIFIC];
    let is_known = |key: &str| match key {
        "systemMessage" | "continue" | "stopReason" | "suppressOutput" => true,
        "decision" | "reason" => REFUSABLE.contains(&event),
        SPECIFIC => TAKES_CONTEXT.contains(&event) || event == PermissionRequest,
        _ => false,
    };
    let is_known_inside = |key: &str| match key {
        "hookEventName" | "additionalContext" => true,
        "permissionDecision" | "permissionDecisionReason" | "updatedInput" => event == PreToolUse,
        _ => key == "decision" && event == PermissionRequest,
    };
    let stranger = |object: &Value, is_known: &dyn Fn(&str) -> bool| {
        let key = object.as_object()?.keys().find(|key| !is_known(key))?;
        Some(format!("`{key}`"))
    };
    let before_a_tool = || {
        let rewrites = specific.get("updatedInput").is_some();
        Some(match specific["permissionDecision"].as_str() {
            _ if answer["suppressOutput"] == true => "`suppressOutput`".into(),
            _ if answer["continue"] == false => "`continue: false`".into(),
            Some("allow") if rewrites => return None,
            _ if rewrites => "`updatedInput` without `allow`".into(),
            None | Some("deny") => return None,
            Some(word) => format!("`permissionDecision: {word}`"),
        })
    };
    stranger(answer, &is_known)
        .or_else(|| stranger(specific, &is_known_inside))
        .or_else(|| before_a_tool().filter(|_| event == PreToolUse))
}
