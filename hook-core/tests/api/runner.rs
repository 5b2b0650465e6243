//! Composition, and what happens when a hook itself fails.

use hook_core::event::*;
use hook_core::testing::{OnFailure, Outcome, Sample, judge};
use hook_core::{Answer, Decision, Hook, Matcher, Permission, Policy, Result};

type Call = Sample<PreToolUse>;

struct Broken;

impl<E: Event> Policy<E> for Broken {
    fn evaluate(&self, _: &E) -> Result<Answer<E>> {
        Err("the disk is gone".into())
    }
}

fn refuses(_: &PreToolUse) -> Permission {
    Permission::deny("no")
}

fn outcome<E: Event>(kind: EventKind, payload: &[u8]) -> Outcome {
    judge(
        kind,
        &Hook::<E>::new().respond(payload).into(),
        OnFailure::Continue,
    )
}

#[test]
fn the_strongest_decision_wins_and_is_remembered() {
    let hook = Hook::new()
        .with(|_: &PreToolUse| Permission::allow().with_context("one"))
        .with(refuses)
        .with(|_: &PreToolUse| Permission::ask("sure?").with_context("two"))
        .with(|_: &PreToolUse| Permission::defer());
    let answer = Hook::new().with(hook).answer(&Call::new().event());

    assert_eq!(
        (answer.decision(), answer.reason()),
        (Some(Decision::Deny), Some("no"))
    );
    assert_eq!(answer.decided_by(), Some("refuses"));
    assert_eq!(answer.context_text(), Some("one\n\ntwo"));
}

#[test]
fn otherwise_is_skipped_only_after_a_veto() {
    let after = |first: Permission| {
        let hook = Hook::new().with(move |_: &PreToolUse| first.clone());
        let hook = hook.otherwise(|_: &PreToolUse| Permission::message("ran"));
        hook.answer(&Call::new().event()).message_text().is_some()
    };
    assert!(after(Permission::no_opinion()) && after(Permission::ask("sure?")));
    assert!(!after(Permission::deny("no")));
}

#[test]
fn a_gate_that_fails_denies() {
    Call::new()
        .run(Broken)
        .assert_denied("Broken: the disk is gone");
    Call::new()
        .run(|_: &PreToolUse| -> Permission { panic!("boom {}", 1) })
        .assert_denied("boom 1");
    Call::new()
        .run(|_: &PreToolUse| Permission::deny(" "))
        .assert_denied("Stopped by the policy");
    Call::new()
        .run(Hook::new().when(Matcher::any().paths(["[a"]), refuses))
        .assert_denied("`[a`");
    Sample::<PreSkillShellCommand>::new()
        .run(Broken)
        .assert_denied("the disk is gone");
}

#[test]
fn a_stop_hook_that_fails_lets_go_but_the_other_policies_still_count() {
    Sample::<Stop>::new()
        .run(Broken)
        .assert_runs()
        .assert_message("the disk is gone");

    let hook = Hook::new()
        .with(Broken)
        .with(|_: &Stop| Answer::block("red"));
    Sample::<Stop>::new()
        .run(hook)
        .assert_blocked("red")
        .assert_message("the disk is gone");
}

#[test]
fn an_author_can_choose_the_answer_to_a_failure() {
    let lenient = Hook::new()
        .with(Broken)
        .on_failure(|cause| Permission::ask(cause));
    Call::new()
        .run_hook(&lenient)
        .assert_asks("the disk is gone");

    let twice = Hook::<PreToolUse>::new()
        .with(Broken)
        .on_failure(|_| panic!("again"));
    Call::new()
        .run_hook(&twice)
        .assert_denied("the disk is gone");
}

#[test]
fn bad_input_denies_a_call_and_frees_a_stop() {
    let deep = format!(r#"{{"tool_input": {}"#, "[".repeat(100_000));
    let huge = vec![b' '; (64 << 20) + 1];
    for (payload, cause) in [
        (&b""[..], "empty"),
        (br#"{"tool_name": "Ba"#, "EOF while parsing"),
        (b"[]", "not a JSON object"),
        (b"\xff\xfe\0\x01", "not valid JSON"),
        (deep.as_bytes(), "recursion limit"),
        (&huge, "larger than 64 MiB"),
        (br#"{"hook_event_name": 7}"#, "hook_event_name"),
    ] {
        outcome::<PreToolUse>(EventKind::PreToolUse, payload).assert_denied(cause);
        outcome::<Stop>(EventKind::Stop, payload)
            .assert_runs()
            .assert_message(cause);
    }
    for (payload, cause) in [
        ("{}", "tool_name"),
        (
            r#"{"tool_name": "Bash", "tool_input": {"command": 7}}"#,
            "tool_input.command",
        ),
        (
            r#"{"tool_name": "Shell", "tool_input": {"command": ["ls"]}}"#,
            "tool_input.command",
        ),
        (
            r#"{"tool_name": "Monitor", "tool_input": {"command": 7}}"#,
            "tool_input.command",
        ),
        (
            r#"{"tool_name": "Bash", "tool_input": null}"#,
            "tool_input.command",
        ),
        (
            r#"{"tool_name": "Read", "tool_input": {"file_path": 7}}"#,
            "tool_input.file_path",
        ),
    ] {
        outcome::<PreToolUse>(EventKind::PreToolUse, payload.as_bytes()).assert_denied(cause);
    }
}

#[test]
fn bad_input_for_any_event_neither_passes_a_gate_nor_traps_a_stop() {
    let reply = Hook::<AnyEvent>::new().respond(b"{").into();
    assert!(!judge(EventKind::PreToolUse, &reply, OnFailure::Block).goes_ahead());
    assert!(judge(EventKind::Stop, &reply, OnFailure::Block).goes_ahead());
}

#[test]
fn one_program_serves_several_events_and_reports_the_rest() {
    let hook = Hook::new()
        .with(refuses)
        .or(Hook::new().with(|_: &Stop| Answer::block("red")));

    Call::new().run_hook(&hook).assert_denied("no");
    Sample::<Stop>::new().run_hook(&hook).assert_blocked("red");
    Sample::<SubagentStop>::new()
        .run_hook(&hook)
        .assert_runs()
        .assert_message("SubagentStop");
}
