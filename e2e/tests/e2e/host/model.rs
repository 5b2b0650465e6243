//! The test kit's model, on the replies of hooks that are written by hand.

use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, OnFailure, Reply, Verdict};
use serde_json::{Value, json};

use super::scene::{CONTEXT, MESSAGE, REASON, STDERR, hold};

const PLAIN: OnFailure = OnFailure::Continue;
const STRICT: OnFailure = OnFailure::Block;

fn exits(code: i32, stdout: impl ToString) -> Reply {
    Reply::new(
        Exit::Code(code),
        stdout.to_string(),
        if code == 0 { "" } else { STDERR },
    )
}

fn specific(event: EventKind, mut fields: Value) -> Value {
    fields["hookEventName"] = event.name().into();
    json!({"hookSpecificOutput": fields})
}

fn permission(decision: &str) -> Value {
    specific(
        PreToolUse,
        json!({"permissionDecision": decision, "permissionDecisionReason": REASON}),
    )
}

fn context(event: EventKind, text: &str) -> Value {
    specific(event, json!({"additionalContext": text}))
}

fn with(mut answer: Value, field: &str, value: impl Into<Value>) -> Value {
    answer[field] = value.into();
    answer
}

/// Whether the call is stopped: as the hook is usually registered, and with `onFailure`.
#[track_caller]
fn gate(reply: &Reply) -> [bool; 2] {
    [PLAIN, STRICT].map(|on_failure| !hold(PreToolUse, reply, on_failure).goes_ahead())
}

#[test]
fn exit_2_and_a_json_deny_block() {
    assert_eq!(gate(&exits(2, "")), [true, true]);
    assert_eq!(gate(&exits(0, permission("deny"))), [true, true]);
    for reply in [
        exits(2, permission("deny")),
        exits(1, permission("deny")),
        exits(0, with(permission("deny"), "unknown", Value::Null)),
        exits(0, format!("\u{feff}\r\n{:#}\r\n", permission("deny"))),
        exits(0, json!({"decision": "block", "reason": REASON})),
    ] {
        hold(PreToolUse, &reply, PLAIN).assert_denied(REASON);
    }
    hold(PreToolUse, &exits(2, permission("allow")), PLAIN).assert_denied(STDERR);
    hold(PreToolUse, &exits(0, permission("ask")), PLAIN).assert_asks(REASON);
}

#[test]
fn a_failure_blocks_only_with_on_failure() {
    for exit in [
        Exit::Code(1),
        Exit::Code(101),
        Exit::Signal,
        Exit::NotStarted,
        Exit::TimedOut,
    ] {
        assert_eq!(gate(&Reply::new(exit, "", "")), [false, true], "{exit}");
    }
    let late = Reply::new(Exit::TimedOut, permission("deny").to_string(), "");
    assert!(hold(PreToolUse, &late, PLAIN).goes_ahead());
}

#[test]
fn an_invalid_answer_is_void() {
    let deny = permission("deny");
    for stdout in [
        with(deny.clone(), "systemMessage", Value::Null).to_string(),
        deny.to_string().replace("PreToolUse", "PostToolUse"),
        json!({"hookSpecificOutput": {"permissionDecision": "deny"}}).to_string(),
        permission("Deny").to_string(),
        deny.to_string().replace("}}", "},}"),
        format!("{deny}\n{deny}"),
    ] {
        assert_eq!(gate(&exits(0, &stdout)), [false, true], "{stdout}");
    }
}

#[test]
fn what_is_not_read_as_json_passes_even_with_on_failure() {
    for stdout in [
        "Not allowed".to_owned(),
        r#"{"decision": "block""#.to_owned(),
        format!("checking\n{}", permission("deny")),
        format!("checking\n{}", permission("ask")),
        format!("{}\nchecked", permission("deny")),
        json!({"permissionDecision": "deny"}).to_string(),
    ] {
        let outcome = hold(PreToolUse, &exits(0, &stdout), STRICT);
        assert!(
            outcome.goes_ahead() && !outcome.flaws.is_empty(),
            "{stdout}"
        );
    }
    let spoilt = exits(2, format!("checking\n{}", permission("deny")));
    hold(PreToolUse, &spoilt, PLAIN).assert_denied(STDERR);
}

#[test]
fn continue_false_does_not_stop_the_call() {
    let outcome = hold(PreToolUse, &exits(0, json!({"continue": false})), PLAIN);
    assert!(outcome.halts && outcome.goes_ahead());
}

#[test]
fn stop_is_held_by_a_block_or_by_context_and_never_by_a_failure() {
    let block = json!({"decision": "block", "reason": REASON});
    for event in [Stop, SubagentStop] {
        hold(event, &exits(2, ""), PLAIN).assert_blocked(STDERR);
        hold(event, &exits(0, context(event, CONTEXT)), PLAIN).assert_blocked("");
        assert!(hold(event, &exits(1, ""), STRICT).goes_ahead());
    }
    hold(Stop, &exits(0, &block), PLAIN).assert_blocked(REASON);
    hold(Stop, &exits(0, json!({"systemMessage": MESSAGE})), PLAIN).assert_runs();
    assert!(hold(Stop, &exits(0, with(block, "continue", false)), PLAIN).goes_ahead());
}

#[test]
fn plain_text_is_context_for_some_events_only() {
    let arrives = |event| hold(event, &exits(0, CONTEXT), PLAIN).context.is_some();
    assert!(
        [
            SessionStart,
            UserPromptSubmit,
            UserPromptExpansion,
            PostModelSwitch
        ]
        .into_iter()
        .all(arrives)
    );
    assert!(
        ![SubagentStart, PreCompact, PreToolUse, PostToolUse, Stop]
            .into_iter()
            .any(arrives)
    );
}

#[test]
fn context_is_lost_where_the_types_forbid_it() {
    for event in [
        PreCompact,
        Setup,
        Notification,
        PreSkillShellCommand,
        TaskCreated,
    ] {
        assert_eq!(
            hold(event, &exits(0, context(event, CONTEXT)), PLAIN).context,
            None
        );
    }
    let outside = json!({"additionalContext": CONTEXT});
    assert_eq!(hold(SessionStart, &exits(0, outside), PLAIN).context, None);
}

#[test]
fn context_arrives_whole_up_to_the_limit() {
    let of = |length: usize| format!("{CONTEXT:.>length$}");
    let arrives = |stdout: String| {
        hold(SessionStart, &exits(0, stdout), PLAIN)
            .context
            .is_some()
    };
    assert!(arrives(context(SessionStart, &of(10_000)).to_string()));
    assert!(!arrives(context(SessionStart, &of(10_001)).to_string()));
    assert!(!arrives(of(10_001)));
}

#[test]
fn each_event_treats_exit_2_and_failures_in_its_own_way() {
    let verdicts = |event| {
        [
            hold(event, &exits(2, ""), PLAIN).verdict,
            hold(event, &exits(1, ""), STRICT).verdict,
        ]
    };
    assert_eq!(verdicts(SessionStart), [Verdict::Runs, Verdict::Runs]);
    assert_eq!(
        verdicts(PermissionRequest),
        [Verdict::Runs, Verdict::Denied]
    );
    assert_eq!(verdicts(TaskCompleted), [Verdict::Blocked, Verdict::Runs]);
    for event in [PreSkillShellCommand, PreModelSwitch, Elicitation] {
        assert_eq!(verdicts(event), [Verdict::Denied; 2]);
    }
    for event in [UserPromptSubmit, PostToolUse, PreCompact] {
        assert_eq!(verdicts(event), [Verdict::Blocked; 2]);
    }
}
