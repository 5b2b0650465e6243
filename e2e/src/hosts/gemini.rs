//! Gemini CLI.

use hook_core::Host;
use serde_json::{Value, json};

use super::{Driver, with_node};
use crate::Sandbox;

pub(super) const DRIVER: Driver = Driver {
    package: "@google/gemini-cli",
    version: "0.72.0",
    script: "@google/gemini-cli/bundle/gemini.js",
    set_up,
    command: |sandbox, install| {
        let mut gemini = with_node(sandbox, install, &DRIVER);
        gemini
            .env("GOOGLE_GEMINI_BASE_URL", sandbox.model.url())
            .env("GEMINI_API_KEY", "dummy")
            // It would start a second copy of itself, which takes as long again.
            .env("GEMINI_CLI_NO_RELAUNCH", "true")
            .args(["--approval-mode", "yolo", "--prompt"]);
        gemini
    },
};

fn set_up(sandbox: &Sandbox) {
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        // Routing and loop detection would send the model questions of their own.
        "model": {"name": "flash", "disableLoopDetection": true},
    });
    let trust = json!({sandbox.project().to_string_lossy(): "TRUST_FOLDER"});
    for (file, content) in [("settings.json", settings), ("trustedFolders.json", trust)] {
        sandbox.write(
            sandbox.home().join(".gemini").join(file),
            format!("{content:#}\n"),
        );
    }
}

pub(super) fn answer(blocks: &[Value]) -> Value {
    let part = |block: &Value| {
        let Some(name) = block["name"].as_str() else {
            return json!({"text": block["text"]});
        };
        let mut arguments = block["input"].clone();
        if name == "Edit" {
            arguments["instruction"] = "Edit the file.".into();
        }
        json!({"functionCall": {"name": Host::Gemini.tool_name(name), "args": arguments}})
    };
    let content = json!({"role": "model", "parts": blocks.iter().map(part).collect::<Value>()});
    json!({
        "candidates": [{"content": content, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
    })
}
