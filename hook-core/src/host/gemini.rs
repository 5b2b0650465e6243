//! Gemini CLI, as measured in 0.72.0. It has names of its own for events and tools, and it runs a
//! tool in spite of Claude Code's way to deny it.

use std::path::Path;

use serde_json::{Value, json};

use super::Heeds::{Context, Halt, Veto};
use super::tools::{self, ToolSpelling};
use super::{Dialect, Host, STOP_FEEDBACK, Sender, copy, text, transcript_parts};
use crate::Response;
use crate::answer::Parts;
use crate::event::EventKind::*;
use crate::event::record::Fields;
use crate::payload::{Delivery, Payload};
use crate::response::put;

pub(super) const DIALECT: Dialect = Dialect {
    name: "Gemini CLI",
    sent,
    events: Some(&[
        (SessionStart, "SessionStart", &[Context]),
        (UserPromptSubmit, "BeforeAgent", &[Veto, Context, Halt]),
        (PreToolUse, "BeforeTool", &[Veto, Halt]),
        (PostToolUse, "AfterTool", &[Context, Halt]),
        (PostToolUseFailure, "AfterTool", &[Context]),
        (Stop, "AfterAgent", &[Veto]),
        (PreCompact, "PreCompress", &[]),
        (Notification, "Notification", &[]),
        (SessionEnd, "SessionEnd", &[]),
    ]),
    // It has an ask, but a headless run then waits for ever, and no payload says which kind it is.
    asks: false,
    tools: &[
        ToolSpelling::new(
            if cfg!(windows) { "PowerShell" } else { "Bash" },
            "run_shell_command",
            &[
                ("command", "command"),
                ("run_in_background", "is_background"),
            ],
        ),
        ToolSpelling::new("Read", "read_file", &[("file_path", "file_path")]),
        ToolSpelling::new("Write", "write_file", &[("file_path", "file_path")]),
        ToolSpelling::new(
            "Edit",
            "replace",
            &[
                ("file_path", "file_path"),
                ("replace_all", "allow_multiple"),
            ],
        ),
        ToolSpelling::new(
            "Grep",
            "grep_search",
            &[
                ("pattern", "pattern"),
                ("path", "dir_path"),
                ("glob", "include_pattern"),
            ],
        ),
        ToolSpelling::new(
            "Glob",
            "glob",
            &[("pattern", "pattern"), ("path", "dir_path")],
        ),
        ToolSpelling::new("Skill", "activate_skill", &[("skill", "name")]),
        ToolSpelling::new(
            "Agent",
            "invoke_agent",
            &[("prompt", "prompt"), ("subagent_type", "agent_name")],
        ),
        ToolSpelling::new("WebFetch", "web_fetch", &[]),
        ToolSpelling::new("WebSearch", "google_web_search", &[]),
    ],
    read,
    write,
};

fn sent(payload: &Fields) -> bool {
    let name = text(payload, "hook_event_name").unwrap_or_default();
    let has_own_name =
        name.starts_with("Before") || name.starts_with("After") || name == "PreCompress";
    has_own_name
        || payload.contains_key("timestamp") && transcript_parts(payload).any(|it| it == "chats")
}

/// A prompt without the context that the host puts around it.
pub(crate) fn without_hook_context(prompt: &str) -> &str {
    let mut rest = prompt;
    while let Some(inside) = rest.strip_prefix("<hook_context>") {
        let after = inside.split_once("</hook_context>").unwrap_or_default().1;
        rest = after.trim_start();
    }
    let before = rest.split_once("<hook_context>");
    before.map_or(rest, |(typed, _)| typed.trim_end())
}

fn read(payload: &mut Payload) {
    let fields = &mut payload.fields;
    if let Some(Value::String(prompt)) = fields.get_mut("prompt") {
        *prompt = without_hook_context(prompt).to_owned();
    }
    copy(fields, "prompt_response", "last_assistant_message");
    // The reason of a blocked stop comes back as if the person had typed it.
    if text(fields, "prompt").is_some_and(|prompt| prompt.starts_with(STOP_FEEDBACK)) {
        match payload.name == Stop.name() {
            true => drop(fields.insert("stop_hook_active".into(), true.into())),
            false => payload.delivery = Delivery::Never,
        }
    }
    if let Some(response) = fields.get("tool_response").cloned() {
        if let Some(error) = response["error"]["message"].as_str() {
            fields.insert("error".into(), error.into());
            payload.name = PostToolUseFailure.name().into();
            payload.delivery = Delivery::IfServed;
        }
        if let Some(content) = response.get("llmContent") {
            fields.insert("tool_response".into(), tools::text_of(content).into());
        }
    }
    read_call(fields);
}

fn read_call(fields: &mut Fields) {
    if let Some(mcp) = fields.get("mcp_context")
        && let Some((server, tool)) = mcp["server_name"].as_str().zip(mcp["tool_name"].as_str())
    {
        let name = format!("mcp__{server}__{tool}");
        fields.insert("tool_name".into(), name.into());
    }
    let cwd = Path::new(text(fields, "cwd").unwrap_or_default()).to_owned();
    let tool = text(fields, "tool_name").unwrap_or_default().to_owned();
    let Some(Value::Object(input)) = fields.get_mut("tool_input") else {
        return;
    };
    if tool == "grep_search" {
        let is_set = |key| input.get(key) == Some(&json!(true));
        let mode = match is_set("names_only") {
            true => "files_with_matches",
            false => "content",
        };
        input.insert("-i".into(), (!is_set("case_sensitive")).into());
        input.insert("output_mode".into(), mode.into());
    } else if tool == "web_fetch" {
        // The pages are named inside the prompt.
        let mut words = text(input, "prompt").unwrap_or_default().split_whitespace();
        let url = words.find(|word| word.contains("://")).map(str::to_owned);
        input.entry("url").or_insert(url.unwrap_or_default().into());
    } else if let Some(dir) = text(input, "dir_path").filter(|_| tool == "run_shell_command") {
        let dir = cwd.join(dir).to_string_lossy().into();
        fields.insert("cwd".into(), dir);
    }
}

fn write(to: &Sender, mut answer: Parts) -> Response {
    let (mut output, mut specific) = (Fields::new(), Fields::new());
    if let Some(text) = tools::replaced_output(&mut answer) {
        put(&mut output, "decision", "deny");
        output.insert("reason".into(), text.into());
    } else if answer.refuses() {
        put(&mut output, "decision", "deny");
        put(&mut output, "reason", &answer.reason);
    } else if let Some(input) = to.updated_input(&mut answer) {
        specific.insert("tool_input".into(), input.into());
    }
    put(&mut specific, "additionalContext", &answer.context);
    put(&mut output, "systemMessage", &answer.message);
    if let Some(reason) = &answer.halt {
        output.insert("continue".into(), false.into());
        put(&mut output, "stopReason", reason);
    }
    let name = to.event.and_then(|event| Host::Gemini.event_name(event));
    let is_denied = answer.refuses() && to.event == Some(PreToolUse);
    Response::json(output, name, specific).refusing_if(is_denied, &answer.reason)
}
