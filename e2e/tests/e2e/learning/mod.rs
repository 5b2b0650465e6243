//! Learning from the outside. `claude` is the pinned host with the scripted model, or a stand-in.

mod commands;
mod log_in;
mod story;
mod worker;

use std::fs;
use std::time::{Duration, Instant};

use e2e::Sandbox;
use serde_json::{Value, json};

const RULE: &str = "Never use em-dashes. Use commas or short sentences.";
const WRITER_FILE: &str = ".claude/learning/agents/post-writer.md";
const ENABLED: &str = "[learning]\nenabled = true\n";

fn proposal(rule: &str, target: &str) -> Value {
    json!({"rule": rule, "target": target, "quotes": ["no em-dashes please", "still has em-dashes"]})
}

/// A project with three sessions, saved as an editor on Windows would, with one damaged line.
fn observed() -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(ENABLED);
    sandbox.write(".claude/learning/sessions/by-hand.jsonl", "\u{feff}");
    observe(&sandbox, "a", "No em-dashes please");
    observe(&sandbox, "b", "it still has em-dashes");
    observe(&sandbox, "c", "write a post");
    sandbox
}

fn observe(sandbox: &Sandbox, session: &str, typed: &str) {
    let file = ".claude/learning/sessions/by-hand.jsonl";
    let line = json!({
        "ts": "2026-03-01T10:00:00Z", "session_id": session, "human_messages": [typed],
        "agents_run": [{"type": "post-writer", "prompt_preview": "write", "output_preview": null}],
    });
    sandbox.write(
        file,
        format!("{}{line}\r\n{{\"ts\": \"cut\r\n", sandbox.read(file)),
    );
}

/// A stand-in `claude` that runs `first`, notes its prompt in `~/prompts`, and gives this answer.
fn answer_after(sandbox: &Sandbox, first: &str, answer: Value) {
    let result = json!({"is_error": false, "total_cost_usd": 0.0123, "structured_output": answer});
    sandbox.write(sandbox.home().join("answer"), result.to_string());
    let body = format!("{{ cat; echo; }} >> ~/prompts\n{first}\ncat ~/answer");
    sandbox.stand_in("claude", &body);
}

/// Runs the worker on this answer, and returns its report.
fn learn(sandbox: &Sandbox, answer: Value) -> Value {
    answer_after(sandbox, "", answer);
    let run = sandbox.hookctl(&["learn", "run", "--force", "--json"]);
    run.assert_success().json()
}

fn prompts(sandbox: &Sandbox) -> Vec<Value> {
    let text = fs::read_to_string(sandbox.home().join("prompts")).unwrap_or_default();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

fn list(sandbox: &Sandbox) -> Value {
    sandbox
        .hookctl(&["learn", "list", "--json"])
        .assert_success()
        .json()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[track_caller]
fn await_run(sandbox: &Sandbox) {
    eventually(|| {
        let worker = &list(sandbox)["worker"];
        assert!(worker["failure"].is_null(), "{worker}");
        worker["last_run"].is_number()
    });
}
