//! Each fault that `doctor` reports is shown to be one in the real host.

mod dead_code;
mod firing;
mod healthy;
mod programs;
mod scopes;
mod settings;

use e2e::{Sandbox, bash};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";

/// Settings with one `PreToolUse` hook.
fn gate(matcher: &str, handler: Value) -> Value {
    json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}})
}

/// Whether a Bash call gets past the hooks in the real host.
fn call_runs(sandbox: &Sandbox) -> bool {
    sandbox.claude("go").replies([bash("touch canary")]).run();
    std::fs::remove_file(sandbox.path("canary")).is_ok()
}

/// What `doctor` finds. Its exit code must agree.
#[track_caller]
fn findings(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    let output = sandbox.hookctl(&[&["doctor", "--json"], flags].concat());
    let findings = output.json()["findings"].as_array().unwrap().clone();
    let has_fault = findings
        .iter()
        .any(|finding| finding["severity"] == "fault");
    assert_eq!(output.code, i32::from(has_fault), "{output}");
    for finding in &findings {
        assert!(finding["effect"] != "" && finding["fix"] != "", "{finding}");
    }
    findings
}

#[track_caller]
fn faults(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    let mut findings = findings(sandbox, flags);
    findings.retain(|finding| finding["severity"] == "fault");
    findings
}

/// Asserts that there is just one fault, of this kind, on a line that holds `text`.
#[track_caller]
fn assert_fault(sandbox: &Sandbox, flags: &[&str], kind: &str, text: &str) -> Value {
    let faults = faults(sandbox, flags);
    let [fault] = &faults[..] else {
        panic!("expected one {kind} at {text}: {faults:#?}")
    };
    assert_eq!(fault["kind"], kind, "{fault:#}");
    let file = sandbox.read(fault["file"].as_str().unwrap());
    let line = file
        .lines()
        .nth(fault["line"].as_u64().unwrap() as usize - 1)
        .unwrap();
    assert!(line.contains(text), "{fault:#} points at {line}");
    fault.clone()
}

#[track_caller]
fn assert_dead(sandbox: &Sandbox, kind: &str, text: &str) -> Value {
    assert!(call_runs(sandbox), "{kind} at {text}: the hook works");
    assert_fault(sandbox, &[], kind, text)
}

#[track_caller]
fn assert_alive(sandbox: &Sandbox) {
    assert!(
        !call_runs(sandbox),
        "the hook is dead: {}",
        sandbox.hookctl(&["map"])
    );
    assert_eq!(faults(sandbox, &[]), [] as [Value; 0]);
}
