//! The rows of the transcripts of Codex, Gemini CLI and Copilot CLI.

use serde_json::{Value, json};

use super::{Entry, Human, Kind, LoadedBy, SkillLoad, ToolResult, ToolUse, Typed};
use crate::Host;
use crate::host::{STOP_FEEDBACK, text_of, without_hook_context};

/// Whether a row is worth parsing. Each host starts its rows with the same keys.
pub(super) fn writer(line: &[u8]) -> Option<Host> {
    let start = str::from_utf8(&line[..line.len().min(32)]).unwrap_or_default();
    let copilots = ["user.", "assistant.", "tool.", "skill.", "session."];
    match start.strip_prefix(r#"{"type":""#) {
        Some(kind) if copilots.iter().any(|it| kind.starts_with(it)) => Some(Host::Copilot),
        _ if start.starts_with(r#"{"timestamp":"#) => Some(Host::Codex),
        _ if start.starts_with(r#"{"id":"#) => Some(Host::Gemini),
        _ => None,
    }
}

/// `None` if it is a row of Claude Code's after all.
pub(super) fn entries(host: Host, line: &str) -> Option<Vec<Entry>> {
    let row: Value = serde_json::from_str(line).ok()?;
    let kinds = match host {
        _ if row.get("message").is_some() => return None,
        Host::Codex => codex(row.get("payload").map(|_| &row)?),
        Host::Gemini => gemini(row.get("content").map(|_| &row)?),
        _ => copilot(&row),
    };
    let entry = |kind| Entry {
        row_id: row["id"].as_str().map(Into::into),
        timestamp: row["timestamp"].as_str().map(Into::into),
        cwd: None,
        git_branch: None,
        kind,
    };
    Some(kinds.into_iter().map(entry).collect())
}

fn codex(row: &Value) -> Vec<Kind> {
    if row["type"] == "compacted" {
        return vec![Kind::Compaction];
    }
    if row["payload"]["type"] != "item_completed" {
        return Vec::new();
    }
    let item = &row["payload"]["item"];
    let done = |name, input: Value, output| {
        let is_error = item["status"] != "completed";
        let call = call(Host::Codex, &item["id"], &json!(name), &input);
        vec![call, result(&item["id"], is_error, output)]
    };
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => Vec::from_iter(human(&texts(&item["content"]))),
        "AgentMessage" => Vec::from_iter(assistant(&item["content"])),
        "CommandExecution" => {
            let line = item["command"].as_array().and_then(|words| words.last());
            done("Bash", json!({"command": line}), &item["aggregated_output"])
        }
        "FileChange" => {
            let paths = item["changes"].as_object().into_iter().flatten();
            let edit = |(path, _)| done("Edit", json!({"file_path": path}), &item["stdout"]);
            paths.flat_map(edit).collect()
        }
        _ => Vec::new(),
    }
}

/// The host writes a row again whenever one of its calls moves on. A row with calls gives only
/// them, once the last has ended.
fn gemini(row: &Value) -> Vec<Kind> {
    let calls = row["toolCalls"].as_array().map_or(&[][..], Vec::as_slice);
    let has_ended = |it: &Value| it.get("result").is_some();
    match row["type"].as_str() {
        Some("user") => {
            let text = texts(&row["content"]);
            let is_hosts = text.starts_with("<session_context>");
            Vec::from_iter(human(without_hook_context(&text)).filter(|_| !is_hosts))
        }
        Some("gemini") if calls.is_empty() => Vec::from_iter(assistant(&row["content"])),
        Some("gemini") if calls.iter().all(has_ended) => (calls.iter())
            .flat_map(|it| {
                let response = &it["result"][0]["functionResponse"]["response"];
                let output = response.get("output").unwrap_or(&response["error"]);
                [
                    call(Host::Gemini, &it["id"], &it["name"], &it["args"]),
                    result(&it["id"], it["status"] != "success", output),
                ]
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn copilot(row: &Value) -> Vec<Kind> {
    let (data, id) = (&row["data"], &row["data"]["toolCallId"]);
    Vec::from_iter(match row["type"].as_str().unwrap_or_default() {
        // Subagents write to the same file.
        _ if row.get("agentId").is_some() => None,
        // A queued message may be any hook's reason for blocking a stop.
        "user.message" if data["delivery"] == "queued" || data.get("source").is_some() => None,
        "user.message" => human(&text_of(&data["content"])),
        "assistant.message" => assistant(&data["content"]),
        "tool.execution_start" => Some(call(
            Host::Copilot,
            id,
            &data["toolName"],
            &data["arguments"],
        )),
        "tool.execution_complete" => {
            let output = data.get("result").unwrap_or(&data["error"]["message"]);
            Some(result(id, data["success"] != true, output))
        }
        "skill.invoked" => Some(Kind::SkillLoad(SkillLoad {
            name: text_of(&data["name"]),
            by: LoadedBy::SkillTool,
        })),
        "session.compaction_complete" if data["success"] == true => Some(Kind::Compaction),
        _ => None,
    })
}

/// The text in some content, without its images and calls.
fn texts(content: &Value) -> String {
    let Some(blocks) = content.as_array() else {
        return text_of(content);
    };
    let texts = blocks.iter().filter_map(|block| block["text"].as_str());
    texts.collect::<Vec<_>>().join("\n")
}

fn human(text: &str) -> Option<Kind> {
    let is_typed = !text.trim().is_empty() && !text.starts_with(STOP_FEEDBACK);
    let (text, typed) = (text.to_owned(), Typed::Prompt);
    is_typed.then_some(Kind::Human(Human { text, typed }))
}

fn assistant(content: &Value) -> Option<Kind> {
    let text = Some(texts(content)).filter(|text| !text.is_empty());
    text.map(Kind::Assistant)
}

fn call(host: Host, id: &Value, name: &Value, input: &Value) -> Kind {
    let (name, input) = host.read_call(name, input);
    let id = text_of(id);
    Kind::ToolUse(ToolUse { id, name, input })
}

fn result(id: &Value, is_error: bool, output: &Value) -> Kind {
    Kind::ToolResult(ToolResult {
        tool_use_id: text_of(id),
        is_error,
        text: text_of(output),
        details: String::new(),
    })
}
