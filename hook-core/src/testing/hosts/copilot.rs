//! How Copilot CLI 1.0.102 reads a reply.

use serde_json::Value;

use super::{Hearing, SPECIFIC};
use crate::event::EventKind::{self, *};
use crate::testing::host::string;
use crate::testing::{Exit, Flaw, Reply, Verdict};

const BLOCKABLE: &[EventKind] = &[PostToolUse, UserPromptSubmit, Stop, SubagentStop];
const TAKES_CONTEXT: &[EventKind] = &[
    SessionStart,
    UserPromptSubmit,
    SubagentStart,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
];

pub(super) fn judge(hearing: &mut Hearing, reply: &Reply) {
    let is_gate = hearing.event == PreToolUse;
    match reply.exit {
        Exit::Code(0) => match hearing.answer(&reply.stdout) {
            Some(answer) => read(hearing, &answer),
            None => hearing.drop_text(&reply.stdout),
        },
        Exit::Code(2) if is_gate => {
            let answer = hearing.answer(&reply.stdout).unwrap_or_default();
            let reason = string(&answer["permissionDecisionReason"]);
            let reason = reason.filter(|_| answer.get(SPECIFIC).is_none());
            if reason.is_none() {
                hearing.other_dialect("a reason on stderr or in `hookSpecificOutput`, and exit 2");
            }
            hearing.refuse(reason);
        }
        Exit::Code(2) => hearing.other_dialect("exit code 2"),
        exit => {
            hearing.flaw(Flaw::Failed(exit));
            if is_gate && exit != Exit::TimedOut {
                hearing.refuse(None);
            }
        }
    }
}

fn read(hearing: &mut Hearing, answer: &Value) {
    let event = hearing.event;
    // Only before a tool does it also look where Claude Code does.
    let field = |key: &str| match answer.get(key) {
        None if event == PreToolUse => &answer[SPECIFIC][key],
        _ => &answer[key],
    };
    let (decision, reason) = match event {
        PreToolUse => ("permissionDecision", "permissionDecisionReason"),
        PermissionRequest => ("behavior", "message"),
        _ => ("decision", "reason"),
    };
    match field(decision).as_str() {
        Some("block") if !BLOCKABLE.contains(&event) => {
            hearing.flaw(Flaw::DecisionIgnored("`decision: block`".into()));
        }
        Some("deny" | "block") => hearing.refuse(string(field(reason))),
        Some("ask") => {
            hearing.outcome.verdict = Verdict::Asks;
            hearing.outcome.reason = string(field(reason));
        }
        Some("allow") => hearing.outcome.verdict = Verdict::Allowed,
        _ => {}
    }
    hearing.context(field("additionalContext"), TAKES_CONTEXT);
    if field("additionalContext").is_null() && answer[SPECIFIC]["additionalContext"].is_string() {
        hearing.other_dialect("context in `hookSpecificOutput`");
    }
    if answer["continue"] == false {
        hearing.other_dialect("`continue: false`");
    }
    hearing.outcome.updated_input = answer.get("modifiedArgs").cloned();
    hearing.outcome.message = string(&answer["systemMessage"]);
}
