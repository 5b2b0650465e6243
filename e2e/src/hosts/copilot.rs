//! Copilot CLI in its offline mode, which speaks the Chat Completions API.
//!
//! It offers a GPT model patches in place of its file tools. Set `COPILOT_MODEL` in the sandbox to
//! be one.

use hook_core::Host;
use serde_json::{Value, json};

use super::{Driver, as_patch, with_node};
use crate::Sandbox;
use crate::model::fresh_id;

pub(super) const DRIVER: Driver = Driver {
    package: "@github/copilot",
    version: "1.0.102",
    script: "@github/copilot/npm-loader.js",
    set_up,
    command: |sandbox, install| {
        let mut copilot = with_node(sandbox, install, &DRIVER);
        if !copilot.get_envs().any(|(name, _)| name == "COPILOT_MODEL") {
            copilot.env("COPILOT_MODEL", "claude-sonnet-4.6");
        }
        copilot
            // It unpacks 235 MB on its first start, so all homes share one copy.
            .env("COPILOT_CACHE_HOME", install.join("cache"))
            .env("COPILOT_OFFLINE", "true")
            .env("COPILOT_PROVIDER_BASE_URL", sandbox.model.url() + "/v1")
            .env("COPILOT_PROVIDER_API_KEY", "dummy")
            .args(["--no-auto-update", "--allow-all-tools", "-p"]);
        copilot
    },
};

fn set_up(sandbox: &Sandbox) {
    let config = json!({"trustedFolders": [sandbox.project()]});
    sandbox.write(
        sandbox.home().join(".copilot/config.json"),
        config.to_string(),
    );
}

pub(super) fn answer(request: &Value, blocks: &[Value]) -> Value {
    let takes_patches = request["model"]
        .as_str()
        .is_some_and(|it| it.starts_with("gpt"));
    let block = &blocks[0];
    let call = match as_patch(block).filter(|_| takes_patches) {
        Some(patch) => Some(("custom", json!({"name": "apply_patch", "input": patch}))),
        None => block["name"].as_str().map(|name| {
            let name = Host::Copilot.tool_name(name);
            (
                "function",
                json!({"name": name, "arguments": arguments(&block["input"])}),
            )
        }),
    };
    let (delta, finish) = match call {
        None => (
            json!({"role": "assistant", "content": block["text"]}),
            "stop",
        ),
        Some((kind, call)) => {
            let call = json!({"index": 0, "id": fresh_id("call"), "type": kind, kind: call});
            (
                json!({"role": "assistant", "content": "", "tool_calls": [call]}),
                "tool_calls",
            )
        }
    };
    json!({
        "id": fresh_id("chatcmpl"), "object": "chat.completion.chunk", "created": 0,
        "model": request["model"],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        "choices": [{"index": 0, "finish_reason": finish, "delta": delta}],
    })
}

fn arguments(input: &Value) -> String {
    let mut arguments = json!({});
    for (key, value) in input.as_object().into_iter().flatten() {
        let key = match key.as_str() {
            "file_path" => "path",
            "content" => "file_text",
            "old_string" => "old_str",
            "new_string" => "new_str",
            other => other,
        };
        arguments[key] = value.clone();
    }
    if input.get("command").is_some() {
        arguments["description"] = "Run a command".into();
    }
    arguments.to_string()
}
