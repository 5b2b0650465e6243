//! The exact output of every answer, so that a change of the protocol shows in a diff.

use hook_core::event::*;
use hook_core::testing::Sample;
use hook_core::{Answer, Hook, Response, TEXT_LIMIT};
use serde_json::{Map, Value, json};

fn respond<E: Event + Default>(answer: Answer<E>) -> Response {
    let payload = Sample::<E>::new().json().to_string();
    Hook::new()
        .with(move |_: &E| answer.clone())
        .respond(payload.as_bytes())
}

/// `expected` is the whole output, but for the event's name in `hookSpecificOutput`.
#[track_caller]
fn check<E: Event + Default>(answer: Answer<E>, exit_code: u8, mut expected: Value) {
    if let Some(specific) = expected.get_mut("hookSpecificOutput") {
        specific["hookEventName"] = E::default().kind().unwrap().name().into();
    }
    let response = respond(answer);
    let output = serde_json::from_str(&response.stdout).unwrap_or(Value::Null);
    assert_eq!((response.exit_code, output), (exit_code, expected));
    assert_eq!(response.stderr, if exit_code == 2 { "why\n" } else { "" });
}

fn specific(fields: Value) -> Value {
    json!({ "hookSpecificOutput": fields })
}

fn object() -> Map<String, Value> {
    Map::from_iter([("a".into(), 1.into())])
}

#[test]
fn no_opinion_prints_nothing_for_any_event() {
    let hook = Hook::new().with(|_: &AnyEvent| Answer::no_opinion());
    for &kind in EventKind::ALL {
        let payload = Sample::of(kind).json().to_string();
        assert_eq!(
            hook.respond(payload.as_bytes()),
            Response::default(),
            "{kind}"
        );
    }
    assert_eq!(
        respond(Answer::<Stop>::context(" \n").with_message("")),
        Response::default()
    );
}

#[test]
fn permissions() {
    let said =
        |word| specific(json!({"permissionDecision": word, "permissionDecisionReason": "why"}));
    let bare = |word| specific(json!({"permissionDecision": word}));
    check::<PreToolUse>(Answer::deny("why"), 2, said("deny"));
    check::<PreToolUse>(Answer::ask("why"), 0, said("ask"));
    check::<PreToolUse>(Answer::allow(), 0, bare("allow"));
    check(Answer::defer(), 0, bare("defer"));
    check::<PreSkillShellCommand>(Answer::deny("why"), 2, said("deny"));
    check::<PreModelSwitch>(Answer::deny("why"), 0, said("deny"));
    check::<PreModelSwitch>(Answer::allow(), 0, bare("allow"));
}

#[test]
fn permission_requests() {
    let decision = |fields| specific(json!({ "decision": fields }));
    check::<PermissionRequest>(
        Answer::deny("why"),
        0,
        decision(json!({"behavior": "deny", "message": "why"})),
    );
    check(
        Answer::deny_and_interrupt("why"),
        0,
        decision(json!({"behavior": "deny", "message": "why", "interrupt": true})),
    );
    let rewritten = Answer::allow_with_input(object());
    check(
        rewritten.clone(),
        0,
        decision(json!({"behavior": "allow", "updatedInput": {"a": 1}})),
    );
    check(
        rewritten.merge(Answer::deny("why")),
        0,
        decision(json!({"behavior": "deny", "message": "why"})),
    );

    let rule = PermissionRule::new("Bash", Some("ls"));
    let update = PermissionUpdate::add_rules(Destination::Session, Behavior::Allow, vec![rule]);
    let updates = json!([{
        "type": "addRules", "destination": "session", "behavior": "allow",
        "rules": [{"toolName": "Bash", "ruleContent": "ls"}],
    }]);
    check(
        Answer::allow_and_update(&[update]),
        0,
        decision(json!({"behavior": "allow", "updatedPermissions": updates})),
    );
}

#[test]
fn blocks() {
    let block = || json!({"decision": "block", "reason": "why"});
    check::<Stop>(Answer::block("why"), 0, block());
    check::<SubagentStop>(Answer::block("why"), 0, block());
    check::<PostToolUse>(Answer::block("why"), 0, block());
    check::<PostToolUseFailure>(Answer::block("why"), 0, block());
    check::<PostToolBatch>(Answer::block("why"), 2, block());
    check::<UserPromptSubmit>(Answer::block("why"), 2, block());
    check::<UserPromptExpansion>(Answer::block("why"), 2, block());
    check::<TaskCreated>(Answer::block("why"), 2, block());
    check::<ConfigChange>(Answer::block("why"), 2, block());
    check::<PreCompact>(Answer::block("why"), 2, block());
    check::<TaskCompleted>(Answer::block("why"), 2, Value::Null);
    check::<TeammateIdle>(Answer::block("why"), 2, Value::Null);
    check::<WorktreeCreate>(Answer::block("why"), 2, Value::Null);
    check::<WorktreeRemove>(Answer::block("why"), 2, Value::Null);

    let mut hidden = block();
    hidden["hookSpecificOutput"] = json!({"suppressOriginalPrompt": true});
    check::<UserPromptSubmit>(Answer::block_and_hide("why"), 2, hidden);
}

#[test]
fn outputs_of_single_events() {
    let start = Answer::context("c")
        .with_session_title("t")
        .with_initial_user_message("m")
        .with_watch_paths(["/a"])
        .with_skills_reloaded()
        .merge(Answer::context("d").with_watch_paths(["/b"]));
    let fields = json!({
        "additionalContext": "c\n\nd", "sessionTitle": "t", "initialUserMessage": "m",
        "watchPaths": ["/a", "/b"], "reloadSkills": true,
    });
    check(start, 0, specific(fields));

    let after = Answer::no_opinion()
        .with_updated_output(json!("o"))
        .with_updated_mcp_output(Value::Null)
        .with_classifier_context("n");
    check(
        after,
        0,
        specific(json!({"updatedToolOutput": "o", "classifierContext": "n"})),
    );

    check(
        Answer::no_opinion().with_updated_input(object()),
        0,
        specific(json!({"updatedInput": {"a": 1}})),
    );
    check(Answer::retry(), 0, specific(json!({"retry": true})));
    check(
        Answer::display(""),
        0,
        specific(json!({"displayContent": ""})),
    );
    check::<Elicitation>(
        Answer::accept(object()),
        0,
        specific(json!({"action": "accept", "content": {"a": 1}})),
    );
    check::<Elicitation>(Answer::cancel(), 0, specific(json!({"action": "cancel"})));
    check::<ElicitationResult>(Answer::decline(), 0, specific(json!({"action": "decline"})));
    assert_eq!(
        respond(Answer::created("/w/t").with_message("m")).stdout,
        "/w/t\n"
    );
}

#[test]
fn common_outputs() {
    let answer = Answer::halt("r")
        .with_message("m")
        .with_terminal_sequence("\x07")
        .with_output_suppressed();
    let expected = json!({
        "continue": false, "stopReason": "r", "systemMessage": "m",
        "terminalSequence": "\x07", "suppressOutput": true,
    });
    check::<Stop>(answer, 0, expected);
}

#[test]
fn context_is_cut_visibly_at_the_length_that_the_host_counts() {
    let context = |text: String| {
        let output: Value =
            serde_json::from_str(&respond(Answer::<SubagentStart>::context(text)).stdout).unwrap();
        output["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(context("ü".repeat(TEXT_LIMIT)), "ü".repeat(TEXT_LIMIT));

    let cut = context("😀".repeat(TEXT_LIMIT / 2 + 1));
    assert!((TEXT_LIMIT - 1..=TEXT_LIMIT).contains(&cut.encode_utf16().count()));
    assert!(cut.ends_with("[cut here: the host takes 10000 characters]"));
}
