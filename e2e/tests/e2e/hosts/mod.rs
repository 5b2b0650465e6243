//! The same gates in Claude Code, Codex, Gemini CLI and Copilot CLI. These hosts are slow to start,
//! so each test makes as much of one start as it can.

mod commands;
mod kit;
mod scenario;

use e2e::{Reply, Sandbox, tool};
use hook_core::Host;
use serde_json::json;

/// The name of a host for `--host`.
fn flag(host: Host) -> String {
    format!("{host:?}").to_lowercase()
}

fn write(sandbox: &Sandbox, file: &str, content: &str) -> Reply {
    tool(
        "Write",
        json!({"file_path": sandbox.path(file), "content": content}),
    )
}

fn read(sandbox: &Sandbox, file: &str) -> Reply {
    tool("Read", json!({"file_path": sandbox.path(file)}))
}
