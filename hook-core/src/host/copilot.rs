//! Copilot CLI, as measured in 1.0.102. Under its own event names it sends camel case, and under
//! Claude Code's mostly snake case. It reads an answer from the top level in both.

use serde_json::{Value, json};

use super::Heeds::{Context, Veto};
use super::tools::{self, ToolSpelling};
use super::{Dialect, STOP_FEEDBACK, Sender, copy, text, transcript_parts};
use crate::Response;
use crate::answer::Parts;
use crate::event::EventKind::{self, *};
use crate::event::record::Fields;
use crate::payload::{Delivery, Payload};
use crate::response::put;
use crate::tool::PATCH;

const FILE: (&str, &str) = ("file_path", "path");

pub(super) const DIALECT: Dialect = Dialect {
    name: "Copilot CLI",
    sent,
    events: Some(&[
        (SessionStart, "SessionStart", &[Context]),
        (UserPromptSubmit, "UserPromptSubmit", &[Veto, Context]),
        (PreToolUse, "PreToolUse", &[Veto, Context]),
        (PermissionRequest, "PermissionRequest", &[Veto]),
        (PostToolUse, "PostToolUse", &[Context]),
        (PostToolUseFailure, "PostToolUseFailure", &[Context]),
        (SubagentStart, "SubagentStart", &[Context]),
        (SubagentStop, "SubagentStop", &[Veto]),
        (Stop, "Stop", &[Veto]),
        (PreCompact, "PreCompact", &[]),
        (Notification, "Notification", &[]),
        (SessionEnd, "SessionEnd", &[]),
    ]),
    asks: true,
    tools: &[
        ToolSpelling::new("Bash", "bash", &[("command", "command")]),
        ToolSpelling::new("PowerShell", "powershell", &[("command", "command")]),
        ToolSpelling::new("Read", "view", &[FILE]),
        ToolSpelling::new("Write", "create", &[FILE, ("content", "file_text")]),
        ToolSpelling::new(
            "Edit",
            "edit",
            &[FILE, ("old_string", "old_str"), ("new_string", "new_str")],
        ),
        ToolSpelling::new("Grep", "grep", &[("pattern", "pattern"), ("path", "paths")]),
        ToolSpelling::new("Grep", "rg", &[("pattern", "pattern"), ("path", "paths")]),
        ToolSpelling::new("Glob", "glob", &[("pattern", "pattern"), ("path", "paths")]),
        ToolSpelling::new("Skill", "skill", &[]),
        ToolSpelling::new("WebFetch", "web_fetch", &[]),
        ToolSpelling::new("WebSearch", "web_search", &[]),
        ToolSpelling::new(
            "Agent",
            "task",
            &[("prompt", "prompt"), ("subagent_type", "agent_type")],
        ),
    ],
    read,
    write,
};

/// The event that one of its own names stands for.
pub(super) fn native_event(name: &str) -> Option<EventKind> {
    Some(match name {
        "sessionStart" => SessionStart,
        "userPromptSubmitted" => UserPromptSubmit,
        "preToolUse" => PreToolUse,
        "permissionRequest" => PermissionRequest,
        "postToolUse" => PostToolUse,
        "postToolUseFailure" => PostToolUseFailure,
        "subagentStart" => SubagentStart,
        "subagentStop" => SubagentStop,
        "agentStop" => Stop,
        "preCompact" => PreCompact,
        "notification" => Notification,
        "sessionEnd" => SessionEnd,
        _ => return None,
    })
}

fn sent(payload: &Fields) -> bool {
    let has = |key| payload.contains_key(key);
    let file = transcript_parts(payload).next().unwrap_or_default();
    ["sessionId", "toolName", "tool_result"]
        .into_iter()
        .any(has)
        || has("timestamp") && !has("tool_use_id") && matches!(file, "" | "events.jsonl")
}

fn read(payload: &mut Payload) {
    let fields = &mut payload.fields;
    let keys = std::mem::take(fields).into_iter();
    fields.extend(keys.map(|(key, value)| (snake_case(&key), value)));
    copy(fields, "tool_args", "tool_input");
    copy(fields, "response", "last_assistant_message");
    if payload.name.is_empty() {
        payload.name = event_by_shape(fields).into();
    }
    if text(fields, "source") == Some("new") {
        fields.insert("source".into(), "startup".into());
    }
    if let Some(result) = fields.remove("tool_result") {
        let keys = ["text_result_for_llm", "textResultForLlm"];
        let shown = keys.into_iter().find_map(|key| result.get(key));
        fields.insert("tool_response".into(), shown.unwrap_or(&result).clone());
    }
    read_call(fields);

    // A subagent has a session, a prompt and a stop of its own. In Claude Code's terms it shares
    // the session, and has only SubagentStart and SubagentStop.
    let parent = fields.get("parent_agent_id").filter(|id| id.is_string());
    let is_in_subagent = parent.is_some();
    if let Some(parent) = parent.cloned() {
        fields.insert("session_id".into(), parent);
    }
    let is_feedback = text(fields, "prompt").is_some_and(|it| it.starts_with(STOP_FEEDBACK));
    let is_of_turn = [UserPromptSubmit.name(), Stop.name()].contains(&&*payload.name);
    if is_of_turn && (is_in_subagent || is_feedback) {
        payload.delivery = Delivery::Never;
    }
}

fn read_call(fields: &mut Fields) {
    // Only an MCP tool has these in its name. Servers have hyphens more often than tools do.
    let name = text(fields, "tool_name").unwrap_or_default();
    if let Some((server, tool)) = name.split_once('/').or(name.rsplit_once('-')) {
        let name = format!("mcp__{server}__{tool}");
        fields.insert("tool_name".into(), name.into());
    }
    let is_editor = matches!(text(fields, "tool_name"), Some("Edit" | PATCH));
    let Some(input) = fields.get_mut("tool_input") else {
        return;
    };
    // Earlier versions send the arguments as JSON inside a string.
    if let Some(Ok(object @ Value::Object(_))) = input.as_str().map(serde_json::from_str) {
        *input = object;
    } else if is_editor && input.is_string() {
        *input = json!({"command": input.take()});
        fields.insert("tool_name".into(), PATCH.into());
    }
}

fn snake_case(key: &str) -> String {
    let mut snake = String::new();
    for letter in key.chars() {
        snake.extend(letter.is_ascii_uppercase().then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// Most payloads in camel case name no event. The first row whose fields are all there does.
fn event_by_shape(fields: &Fields) -> &'static str {
    let shapes: [(&[&str], _); 13] = [
        (&["permission_suggestions"], PermissionRequest.name()),
        (&["tool_result"], PostToolUse.name()),
        (&["tool_name", "error"], PostToolUseFailure.name()),
        (&["tool_name"], PreToolUse.name()),
        (&["transformed_prompt"], "UserPromptTransformed"),
        (&["prompt"], UserPromptSubmit.name()),
        (&["stop_reason", "agent_name"], SubagentStop.name()),
        (&["stop_reason"], Stop.name()),
        (&["agent_name"], SubagentStart.name()),
        (&["trigger"], PreCompact.name()),
        (&["source"], SessionStart.name()),
        (&["reason"], SessionEnd.name()),
        (&["error"], "ErrorOccurred"),
    ];
    let fits = |keys: &[&str]| keys.iter().all(|key| fields.contains_key(*key));
    let found = shapes.into_iter().find(|(keys, _)| fits(keys));
    found.map_or("", |(_, name)| name)
}

fn write(to: &Sender, mut answer: Parts) -> Response {
    let mut output = Fields::new();
    let (decision, reason) = match to.event {
        Some(PreToolUse) => ("permissionDecision", "permissionDecisionReason"),
        Some(PermissionRequest) => ("behavior", "message"),
        _ => ("decision", "reason"),
    };
    if let Some(decided) = answer.decision {
        put(&mut output, decision, decided.word());
        put(&mut output, reason, &answer.reason);
    }
    if let Some(mut input) = to.updated_input(&mut answer) {
        let patch = (to.tool == PATCH).then(|| input.remove("command"));
        let input = patch.flatten().unwrap_or_else(|| input.into());
        output.insert("modifiedArgs".into(), input);
    }
    if let Some(text) = tools::updated_output(&mut answer) {
        let result = json!({"resultType": "success", "textResultForLlm": text});
        output.insert("modifiedResult".into(), result);
    }
    put(&mut output, "additionalContext", &answer.context);
    put(&mut output, "systemMessage", &answer.message);
    // On every other event, exit 2 only warns.
    let is_denied = answer.refuses() && to.event == Some(PreToolUse);
    Response::json(output, None, Fields::new()).refusing_if(is_denied, &answer.reason)
}
