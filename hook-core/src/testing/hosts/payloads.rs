//! A sample payload of Claude Code's, as another host would send it.

use serde_json::{Value, json};

use crate::Host;
use crate::event::EventKind;
use crate::event::record::Fields;
use crate::testing::payloads::join;
use crate::tool::{PATCH, Tool};

const TIMESTAMP: &str = "2026-01-01T00:00:00.000Z";

pub(in crate::testing) fn spell(host: Host, event: EventKind, mut payload: Value) -> Value {
    let marks = match host {
        Host::Codex => json!({"turn_id": "sample-turn", "model": "sample-model"}),
        Host::Gemini => {
            json!({"timestamp": TIMESTAMP, "transcript_path": "sample/chats/session.jsonl"})
        }
        Host::Copilot => json!({"timestamp": TIMESTAMP, "transcript_path": "sample/events.jsonl"}),
        _ => return payload,
    };
    payload["hook_event_name"] = host.event_name(event).unwrap_or(event.name()).into();
    if event.has_tool() {
        let (name, input) = call(host, &payload);
        payload = join(payload, json!({"tool_name": name, "tool_input": input}));
    }
    if let Value::Object(fields) = &mut payload {
        result(host, fields);
    }
    join(payload, marks)
}

fn call(host: Host, payload: &Value) -> (String, Value) {
    let name = match payload["tool_name"].as_str().unwrap_or_default() {
        // Gemini CLI has one shell tool, which runs PowerShell on Windows.
        "Bash" if host == Host::Gemini && cfg!(windows) => "PowerShell",
        name => name,
    };
    let input = &payload["tool_input"];
    let tool = Tool::new(name, input);
    match (host, tool, &tool.writes()[..]) {
        (Host::Codex, Tool::Write(_) | Tool::Edit(_), [write]) => {
            let marked = |mark, text: &str| -> String {
                text.lines().flat_map(|line| [mark, line, "\n"]).collect()
            };
            let (path, added) = (write.path.display(), marked("+", write.new_text));
            let body = match write.old_text {
                Some(old) => format!("Update File: {path}\n@@\n{}{added}", marked("-", old)),
                None => format!("Add File: {path}\n{added}"),
            };
            let patch = format!("*** Begin Patch\n*** {body}*** End Patch\n");
            (PATCH.into(), json!({"command": patch}))
        }
        // It has no tool that reads text.
        (Host::Codex, Tool::Read(file), _) => {
            let path = file.path().to_string_lossy().replace('\'', r"'\''");
            ("Bash".into(), json!({"command": format!("cat '{path}'")}))
        }
        (Host::Copilot, Tool::Patch(patch), _) => ("Edit".into(), patch.text().into()),
        _ => {
            let spelled = input
                .as_object()
                .map(|it| host.spell_call(name, it.clone()));
            // Under Claude Code's names for events, Copilot CLI uses its names for tools too.
            let name = if host == Host::Copilot {
                name
            } else {
                host.tool_name(name)
            };
            (
                name.into(),
                spelled.map_or_else(|| input.clone(), Value::from),
            )
        }
    }
}

fn result(host: Host, fields: &mut Fields) {
    if host != Host::Codex {
        fields.remove("tool_use_id");
    }
    if let Some(error) = fields.get("error").filter(|_| host == Host::Gemini) {
        let response = json!({"llmContent": error, "error": {"message": error}});
        fields.insert("tool_response".into(), response);
    } else if let Some(response) = fields.remove("tool_response") {
        let text = crate::host::text_of(&response);
        let (key, result) = match host {
            Host::Gemini => ("tool_response", json!({"llmContent": text})),
            Host::Copilot => ("tool_result", json!({"text_result_for_llm": text})),
            _ => ("tool_response", text.into()),
        };
        fields.insert(key.into(), result);
    }
}
