//! The guard from the outside.

mod host;
mod input;
mod limits;
mod masks;

use e2e::{Output, Sandbox, exec};
use serde_json::{Value, json};

/// A guarded project with a secret and one unsaved change.
fn guarded() -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    for event in ["PreToolUse", "PreSkillShellCommand"] {
        sandbox.register(event, "", exec("hook-pretooluse"));
    }
    sandbox.write(".gitignore", ".env\n");
    sandbox.write(".env.example", "TOKEN=fill-me-in\n");
    sandbox.write("src/main.ts", "committed\n");
    sandbox.commit();
    sandbox.write("src/main.ts", "unsaved\n");
    sandbox.write(".env", "TOKEN=hunter2\n");
    sandbox
}

fn bash_payload(sandbox: &Sandbox, line: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "session_id": "session-1",
        "cwd": sandbox.path(""),
        "tool_name": "Bash",
        "tool_input": { "command": line },
    })
}

/// `deny`, `ask`, or `pass` if the hook printed nothing.
#[track_caller]
fn decision(output: &Output) -> String {
    if output.code == 0 && output.stdout.is_empty() && output.stderr.is_empty() {
        return "pass".to_owned();
    }
    let answer = output.json();
    let decision = answer["hookSpecificOutput"]["permissionDecision"].as_str();
    decision.unwrap_or_else(|| panic!("{output}")).to_owned()
}
