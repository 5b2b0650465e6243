//! The end-to-end tests hold the verdicts against the real host. These cover the rest of the kit.

use serde_json::{Value, json};

use super::*;
use crate::event::{EventKind, PreToolUse, Stop};
use crate::{Answer, Event, Hook, Permission};

fn flaws(event: EventKind, code: i32, stdout: impl ToString) -> Vec<Flaw> {
    let reply = Reply::new(Exit::Code(code), stdout.to_string(), "");
    judge(event, &reply, OnFailure::Continue).flaws
}

fn context(event: EventKind, text: impl Into<Value>) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event.name(), "additionalContext": text.into()}})
}

#[test]
fn every_event_has_a_sample_that_reads_back() {
    for &kind in EventKind::ALL {
        let sample = Sample::of(kind);
        assert_eq!(sample.event().kind(), Some(kind));
        let read = sample.event().to_json();
        for (field, value) in sample.json().as_object().unwrap() {
            assert_eq!(&read[field], value, "{kind}.{field}");
        }
    }
}

#[test]
fn the_types_offer_what_the_host_heeds() {
    for &kind in EventKind::ALL {
        let heeds = |code, stdout: String| {
            let outcome = judge(
                kind,
                &Reply::new(Exit::Code(code), stdout, "no"),
                OnFailure::Block,
            );
            (outcome.context.is_some(), !outcome.goes_ahead())
        };
        assert_eq!(
            heeds(0, context(kind, "hi").to_string()).0,
            kind.takes_context(),
            "{kind}"
        );
        let vetoes = heeds(2, String::new()).1 || heeds(1, String::new()).1;
        assert_eq!(vetoes, kind.can_veto(), "{kind}");
    }
}

#[test]
fn each_mistake_is_named() {
    use EventKind::*;
    let deny = json!({"hookSpecificOutput": {"permissionDecision": "deny"}});
    let ignored = |what: &str| Flaw::DecisionIgnored(what.into());
    let cases = [
        (flaws(PreToolUse, 1, ""), Flaw::Failed(Exit::Code(1))),
        (flaws(PreToolUse, 2, ""), Flaw::NoReason),
        (flaws(PreToolUse, 0, &deny), Flaw::NoEventName),
        (
            flaws(PreToolUse, 0, format!("checking\n{deny:#}")),
            Flaw::StrayOutput,
        ),
        (
            flaws(PreToolUse, 0, format!("{deny}\n{deny}")),
            Flaw::StrayOutput,
        ),
        (
            flaws(PreToolUse, 0, json!({"reason": null})),
            Flaw::Null("reason".into()),
        ),
        (
            flaws(PreToolUse, 0, &deny["hookSpecificOutput"]),
            Flaw::Misplaced("permissionDecision".into()),
        ),
        (
            flaws(Stop, 0, context(Setup, "x")),
            Flaw::WrongEventName("\"Setup\"".into()),
        ),
        (
            flaws(Stop, 0, &deny["hookSpecificOutput"]),
            ignored("`permissionDecision`"),
        ),
        (flaws(SessionStart, 2, ""), ignored("exit code 2")),
        (
            flaws(PreCompact, 0, context(PreCompact, "x")),
            Flaw::ContextIgnored,
        ),
        (flaws(SubagentStart, 0, "be brief"), Flaw::TextIgnored),
        (
            flaws(SessionStart, 0, "😀".repeat(5001)),
            Flaw::ContextTooLong(10_002),
        ),
    ];
    for (found, expected) in cases {
        assert_eq!(found, [expected]);
    }
}

#[test]
fn ordinary_hooks_have_no_flaw() {
    use EventKind::*;
    for (event, stdout) in [
        (PreToolUse, ""),
        (PreToolUse, "{}"),
        (PreToolUse, r#"{"decision": "approve", "mine": null}"#),
        (SessionStart, "On branch main\n{braces}\nclean"),
        (SessionEnd, r#"{"continue": true, "suppressOutput": true}"#),
        (PostToolUse, "a.ts 12ms"),
    ] {
        assert_eq!(flaws(event, 0, stdout), [], "{event}: {stdout}");
    }
}

#[test]
fn a_policy_is_judged_through_the_runner() {
    let panics = |_: &PreToolUse| -> Permission { panic!("oops") };
    Sample::<PreToolUse>::new()
        .run(panics)
        .assert_denied("oops");

    let hook = Hook::<PreToolUse>::new().or(Hook::new().with(|_: &Stop| Answer::context("more")));
    Sample::<Stop>::new()
        .run_hook(&hook)
        .assert_blocked("")
        .assert_context("more");
}

#[test]
#[should_panic(expected = "Leave the field out")]
fn a_voided_answer_does_not_pass_for_no_opinion() {
    let reply = Reply::new(Exit::Code(0), r#"{"systemMessage": null}"#, "");
    judge(EventKind::PreToolUse, &reply, OnFailure::Continue).assert_runs();
}

#[cfg(unix)]
#[test]
fn a_program_can_answer_crash_hang_or_be_missing() {
    use std::process::Command;
    use std::time::Duration;

    let sample = Sample::<PreToolUse>::write("big", &"x".repeat(1 << 20)).in_dir("/");
    let sh = |sample: &Sample<_>, line| sample.run_command(Command::new("sh").args(["-c", line]));
    sh(&sample, "cat >&2; exit 2").assert_denied(r#""file_path":"/big""#);
    sh(&sample, "echo in $CLAUDE_PROJECT_DIR $PWD >&2; exit 2").assert_denied("in / /");
    assert_eq!(
        sh(&sample, "kill -9 $$").flaws,
        [Flaw::Failed(Exit::Signal)]
    );

    let strict = sample
        .on_failure(OnFailure::Block)
        .timeout(Duration::from_millis(50));
    sh(&strict, "exec sleep 30").assert_denied("times out");
    let missing = strict.run_command(&mut Command::new("./no-such-hook"));
    assert_eq!(
        missing.assert_denied("").flaws,
        [Flaw::Failed(Exit::NotStarted)]
    );
}
