//! How Gemini CLI 0.72.0 reads a reply.

use serde_json::Value;

use super::{Hearing, SPECIFIC};
use crate::event::EventKind::{self, *};
use crate::testing::host::{non_blank, string};
use crate::testing::{Exit, Flaw, Reply, Verdict};

const REFUSABLE: &[EventKind] = &[
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    UserPromptSubmit,
    Stop,
];
const TAKES_CONTEXT: &[EventKind] = &[
    SessionStart,
    UserPromptSubmit,
    PostToolUse,
    PostToolUseFailure,
];

pub(super) fn judge(hearing: &mut Hearing, reply: &Reply) {
    let code = match reply.exit {
        Exit::Code(code) => code,
        // The shell says so, and exits with this.
        Exit::NotStarted => 127,
        exit => return hearing.flaw(Flaw::Failed(exit)),
    };
    // With nothing on stdout, the host reads stderr in its place.
    let text = non_blank(&reply.stdout).or_else(|| non_blank(&reply.stderr));
    if let Some(answer) = hearing.answer(text.as_deref().unwrap_or_default()) {
        return read(hearing, &answer);
    }
    if !matches!(code, 0 | 2) {
        hearing.flaw(Flaw::Failed(reply.exit));
    }
    match code {
        0 => {
            hearing.drop_text(&reply.stdout);
            hearing.outcome.message = text;
        }
        1 => hearing.outcome.message = text,
        2 if text.is_none() => hearing.flaw(Flaw::NoReason),
        _ if text.is_none() && reply.exit != Exit::NotStarted => {}
        _ if REFUSABLE.contains(&hearing.event) => hearing.refuse(text),
        2 => hearing.flaw(Flaw::DecisionIgnored("exit code 2".into())),
        _ => {}
    }
}

fn read(hearing: &mut Hearing, answer: &Value) {
    let specific = &answer[SPECIFIC];
    let claudes = [specific, answer].map(|it| it["permissionDecision"].as_str());
    match answer["decision"].as_str() {
        Some("deny" | "block") if REFUSABLE.contains(&hearing.event) => {
            hearing.refuse(string(&answer["reason"]));
        }
        Some("deny" | "block") => hearing.flaw(Flaw::DecisionIgnored("`decision`".into())),
        Some("ask") if hearing.event == PreToolUse => {
            hearing.outcome.verdict = Verdict::Asks;
            hearing.outcome.reason = string(&answer["reason"]);
            hearing.flaw(Flaw::AskHangs);
        }
        _ if claudes.into_iter().flatten().any(|word| word != "allow") => {
            hearing.other_dialect("`permissionDecision`");
        }
        _ => {}
    }
    for key in ["updatedInput", "updatedToolOutput"] {
        if specific.get(key).is_some() {
            hearing.other_dialect(&format!("`{key}`"));
        }
    }
    if answer.get("additionalContext").is_some() && specific.get("additionalContext").is_none() {
        hearing.other_dialect("`additionalContext` at the top level");
    }
    if hearing.outcome.goes_ahead() {
        hearing.context(&specific["additionalContext"], TAKES_CONTEXT);
    }
    hearing.outcome.updated_input = specific.get("tool_input").cloned();
    hearing.outcome.message = string(&answer["systemMessage"]);
    hearing.outcome.halts |= answer["continue"] == false;
}
