//! Codex, as measured in 0.177.3. It speaks much as Claude Code does, but one field that it does
//! not know voids a whole answer, and an ask runs the tool.

use super::Heeds::{Context, Halt, Veto};
use super::tools::{self, ToolSpelling};
use super::{Dialect, Sender, claude, text, transcript_parts};
use crate::answer::Parts;
use crate::event::EventKind::*;
use crate::event::record::Fields;
use crate::response::put;
use crate::{Decision, Response};

pub(super) const DIALECT: Dialect = Dialect {
    name: "Codex",
    sent,
    events: Some(&[
        (SessionStart, "SessionStart", &[Context]),
        (UserPromptSubmit, "UserPromptSubmit", &[Veto, Context, Halt]),
        (PreToolUse, "PreToolUse", &[Veto, Context]),
        (PermissionRequest, "PermissionRequest", &[Veto]),
        (PostToolUse, "PostToolUse", &[Context]),
        (SubagentStart, "SubagentStart", &[Context]),
        (SubagentStop, "SubagentStop", &[Veto]),
        (Stop, "Stop", &[Veto]),
        (Interrupt, "Interrupt", &[]),
        (PreCompact, "PreCompact", &[]),
        (PostCompact, "PostCompact", &[]),
        (SessionEnd, "SessionEnd", &[]),
    ]),
    asks: false,
    tools: &[
        ToolSpelling::new("Bash", "Bash", &[]),
        ToolSpelling::new("Read", "view_image", &[("file_path", "path")]),
        ToolSpelling::new(
            "Agent",
            "collaborationspawn_agent",
            &[("prompt", "message")],
        ),
    ],
    read: |_| {},
    write,
};

fn sent(payload: &Fields) -> bool {
    let has = |key| payload.contains_key(key);
    let file = transcript_parts(payload).next().unwrap_or_default();
    // Claude Code numbers a turn only in this event, and otherwise by its prompt.
    let has_turn = has("turn_id")
        && !has("prompt_id")
        && text(payload, "hook_event_name") != Some(MessageDisplay.name());
    // The start of a session that keeps no transcript has neither mark.
    let is_ephemeral = payload
        .get("transcript_path")
        .is_some_and(|it| it.is_null());
    file.starts_with("rollout-") || has_turn || is_ephemeral && has("model")
}

fn write(to: &Sender, mut answer: Parts) -> Response {
    if let Some(reason) = tools::replaced_output(&mut answer) {
        let mut output = Fields::from_iter([("reason".into(), reason.into())]);
        put(&mut output, "decision", Decision::Block.word());
        put(&mut output, "systemMessage", &answer.message);
        return Response::json(output, None, Fields::new());
    }
    let input = to.updated_input(&mut answer).filter(|_| !answer.refuses());
    let mut plain = Parts {
        decision: answer.decision,
        reason: answer.reason,
        context: answer.context,
        message: answer.message,
        halt: answer.halt,
        ..Parts::default()
    };
    // New arguments count only beside `allow`, and `allow` without them fails the hook.
    if to.event == Some(PreToolUse) && !plain.refuses() {
        plain.decision = input.is_some().then_some(Decision::Allow);
        plain.specific = Fields::from_iter(input.map(|it| ("updatedInput".into(), it.into())));
    }
    claude::write(to, plain)
}
