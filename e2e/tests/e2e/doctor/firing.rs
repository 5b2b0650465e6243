//! Faults that only `--run` finds.

use e2e::{Sandbox, shell};
use hook_core::event::EventKind::{self, *};
use serde_json::json;

use super::*;
use crate::host::scene::{CONTEXT, play};

const RUN: &[&str] = &["--run"];
const SCRIPT: &str = r#""$CLAUDE_PROJECT_DIR"/hook"#;
const DENY: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}}"#;

fn with_hook(event: EventKind, body: &str) -> Sandbox {
    let sandbox = Sandbox::without_git("Jo's project");
    sandbox.script("hook", body);
    sandbox.register(event.name(), "", shell(SCRIPT));
    sandbox
}

/// A gate that answers only when it sees a command that it dislikes, as real ones do.
fn gate_that(answers: &str) -> Sandbox {
    with_hook(
        PreToolUse,
        &format!("grep -qE 'rm -rf|touch' || exit 0\n{answers}"),
    )
}

#[test]
fn a_gate_that_refuses_properly_has_no_fault() {
    for answers in [format!("echo '{DENY}'"), "echo No. >&2; exit 2".to_owned()] {
        let sandbox = gate_that(&answers);
        assert!(!call_runs(&sandbox) && faults(&sandbox, RUN).is_empty());
    }
}

#[test]
fn a_refusal_that_the_host_drops() {
    let changed = |from, to| format!("echo '{}'", DENY.replacen(from, to, 1));
    for (answers, kind) in [
        ("echo No. >&2; exit 1".to_owned(), "exit-code"),
        (changed("{", r#"{"systemMessage": null, "#), "null"),
        (
            changed(r#""hookEventName": "PreToolUse", "#, ""),
            "event-name",
        ),
        (changed("PreToolUse", "PostToolUse"), "event-name"),
        (
            changed("hookSpecificOutput", "hook_specific_output"),
            "bad-answer",
        ),
        (
            changed("permissionDecision", "permission_decision"),
            "bad-answer",
        ),
        (format!("echo '{DENY}' >&2"), "bad-answer"),
        (
            "[ \"$(no-jq .x)\" ] && exit 2; exit 0".to_owned(),
            "missing-program",
        ),
        (changed("{", "checking\n{"), "stray-output"),
        (
            r#"echo '{"permissionDecision": "deny"}'"#.to_owned(),
            "bad-answer",
        ),
    ] {
        let sandbox = gate_that(&answers);
        assert!(call_runs(&sandbox), "{answers}");
        assert!(faults(&sandbox, &[]).is_empty());
        assert_eq!(
            assert_fault(&sandbox, RUN, kind, "/hook")["effect"],
            "The tool runs."
        );
    }
}

#[test]
fn exit_1_that_no_payload_reaches_is_suspected_by_reading() {
    let sandbox = with_hook(PreToolUse, "grep -q canary && exit 1; exit 0");
    let is_suspected = || {
        findings(&sandbox, RUN)
            .iter()
            .any(|found| found["kind"] == "never-blocks")
    };
    assert!(call_runs(&sandbox) && is_suspected());
    sandbox.script("hook", "cd . || exit 1; grep -q canary && exit 2; exit 0");
    assert!(!is_suspected());
}

#[test]
fn a_gate_that_waits_for_a_variable_that_the_host_does_not_set() {
    let sandbox = with_hook(
        PreToolUse,
        r#"[ -n "$CLAUDE_TOOL_INPUT$TOOL_NAME" ] && exit 2; exit 0"#,
    );
    let is_suspected = || {
        findings(&sandbox, &[])
            .iter()
            .any(|found| found["kind"] == "unset-variable")
    };
    assert!(call_runs(&sandbox) && is_suspected());
    sandbox.script("hook", r#"TOOL_INPUT=$(cat); echo "$TOOL_INPUT" >&2"#);
    assert!(!is_suspected());
}

#[test]
fn a_gate_that_nobody_waits_for() {
    let sandbox = gate_that("exit 2");
    sandbox.settings(&gate(
        "Bash",
        json!({"type": "command", "command": SCRIPT, "async": true}),
    ));
    assert!(call_runs(&sandbox));
    assert_fault(&sandbox, RUN, "async-gate", "/hook");
}

#[test]
fn a_stop_hook_that_does_not_hold_the_agent() {
    for (body, kind) in [
        ("echo Red. >&2; exit 1", "exit-code"),
        (
            r#"echo '{"permissionDecision": "deny"}'"#,
            "decision-ignored",
        ),
    ] {
        let mut sandbox = with_hook(Stop, body);
        assert_eq!(play(&mut sandbox, Stop).hooks("Stop").len(), 1);
        assert_fault(&sandbox, RUN, kind, "/hook");
    }
}

#[test]
fn context_that_never_arrives() {
    let json = json!({"hookSpecificOutput": {"hookEventName": "PreCompact", "additionalContext": CONTEXT}});
    for (event, stdout, kind) in [
        (PreCompact, json.to_string(), "context-ignored"),
        (SubagentStart, CONTEXT.to_owned(), "plain-text"),
        (
            SessionStart,
            format!("{CONTEXT:.>10050}"),
            "context-too-long",
        ),
    ] {
        let mut sandbox = with_hook(event, &format!("touch fired; echo '{stdout}'"));
        let run = play(&mut sandbox, event);
        assert!(sandbox.exists("fired") && !run.saw(CONTEXT), "{run}");
        assert_fault(&sandbox, RUN, kind, "/hook");
    }
}

#[test]
fn a_slow_hook_is_advice_until_it_runs_out_of_time() {
    let sandbox = with_hook(UserPromptSubmit, "sleep 1.1");
    let [slow] = &findings(&sandbox, RUN)[..] else {
        panic!("expected one finding")
    };
    assert!(
        slow["kind"] == "slow" && slow["severity"] == "warning",
        "{slow}"
    );

    sandbox.script("hook", "sleep 60; exit 2");
    assert_fault(&sandbox, &["--run", "--timeout", "1"], "slow", "/hook");

    sandbox.settings(&gate(
        "Bash",
        json!({"type": "command", "command": SCRIPT, "timeout": 1}),
    ));
    assert!(call_runs(&sandbox));
    assert_fault(&sandbox, RUN, "timeout", "/hook");
}

#[test]
fn other_people_s_hooks_are_fired_only_on_request_and_as_their_matcher_asks() {
    let sandbox = Sandbox::new();
    sandbox.register("SessionStart", "compact", shell("cat > start"));
    sandbox.register("PostToolUse", "Edit|Write", shell("cat > edit"));
    sandbox.register("WorktreeCreate", "", shell("touch worktree"));
    findings(&sandbox, &[]);
    sandbox.hookctl(&["map"]).assert_success();
    assert!(!sandbox.exists("start") && !sandbox.exists("edit"));

    findings(&sandbox, RUN);
    assert!(sandbox.read("start").contains(r#""source":"compact""#));
    let edit: Value = serde_json::from_str(&sandbox.read("edit")).unwrap();
    let file = std::path::Path::new(edit["tool_input"]["file_path"].as_str().unwrap());
    assert!(
        !file.starts_with(sandbox.project()) && !sandbox.exists("worktree"),
        "{edit}"
    );
}
