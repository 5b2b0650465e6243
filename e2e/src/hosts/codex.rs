//! Codex, which speaks the Responses API and calls its tools from JavaScript.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Driver, as_patch, with_node};
use crate::Sandbox;
use crate::model::{fresh_id, items};

pub(super) const DRIVER: Driver = Driver {
    package: "@openai/codex",
    version: "0.177.3",
    script: "@openai/codex/bin/codex.js",
    set_up,
    command: |sandbox, install| {
        let mut codex = program(sandbox, install);
        codex.arg("exec");
        codex
    },
};

fn program(sandbox: &Sandbox, install: &Path) -> Command {
    let mut codex = with_node(sandbox, install, &DRIVER);
    codex.env("SCRIPTED_API_KEY", "dummy");
    codex
}

fn set_up(sandbox: &Sandbox) {
    let (url, project) = (sandbox.model.url(), json!(sandbox.project()));
    // A login shell would reset PATH.
    let config = format!(
        r#"model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
projects.{project}.trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
"#
    );
    sandbox.write(sandbox.home().join(".codex/config.toml"), config);
}

#[track_caller]
pub(super) fn review(sandbox: &Sandbox, install: &Path) {
    let mut server = program(sandbox, install);
    server
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut server = server.stderr(Stdio::null()).spawn().expect("Codex starts");
    let mut questions = server.stdin.take().expect("a pipe");
    for question in [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "e2e", "version": "1"}}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [sandbox.project()]}}),
    ] {
        writeln!(questions, "{question}").expect("Codex listens");
    }
    let lines = BufReader::new(server.stdout.take().expect("a pipe")).lines();
    let mut answers = lines.map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
    let listed = answers
        .find(|answer| answer["id"] == 2)
        .expect("a list of hooks");
    drop(questions);
    server.wait().expect("Codex ends with its input");

    set_up(sandbox);
    let file = sandbox.home().join(".codex/config.toml");
    let mut config = sandbox.read(&file);
    for hook in items(&listed["result"]["data"][0]["hooks"]) {
        config += &format!(
            "[hooks.state.{}]\ntrusted_hash = {}\n",
            hook["key"], hook["currentHash"]
        );
    }
    sandbox.write(file, config);
}

pub(super) fn answer(blocks: &[Value]) -> [Value; 3] {
    let block = &blocks[0];
    let item = match block.get("text") {
        Some(text) => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        None => {
            json!({"type": "custom_tool_call", "call_id": fresh_id("call"), "name": "exec", "input": script(block)})
        }
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110});
    let response = json!({"id": fresh_id("resp"), "usage": usage});
    [
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ]
}

fn script(call: &Value) -> String {
    let input = &call["input"];
    let (tool, argument) = match (as_patch(call), input["file_path"].as_str()) {
        (Some(patch), _) => ("apply_patch", json!(patch)),
        // It has no tool that reads text.
        (None, Some(file)) => ("exec_command", json!({"cmd": format!("cat \"{file}\"")})),
        (None, None) => (
            "exec_command",
            json!({"cmd": input["command"], "workdir": input["dir_path"]}),
        ),
    };
    format!("text(await tools.{tool}({argument}))").replace(r#","workdir":null"#, "")
}
