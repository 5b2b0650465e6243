//! What hook-core's runner prints has the effect that its docs claim.

use hook_core::event::*;
use hook_core::testing::{OnFailure, Outcome, Reply, Sample, Verdict};
use hook_core::{Answer, Event, Hook, Permission, can};

use super::scene::{CONTEXT, MESSAGE, REASON, hold};

/// What the runner makes of an answer.
pub fn printed<E: Event + Default>(answer: Answer<E>) -> (EventKind, Reply) {
    let sample = Sample::<E>::new();
    let hook = Hook::new().with(move |_: &E| answer.clone());
    let response = hook.respond(sample.json().to_string().as_bytes());
    (sample.event().kind().unwrap(), response.into())
}

#[track_caller]
fn effect<E: Event + Default>(answer: Answer<E>) -> Outcome {
    let (event, reply) = printed(answer);
    hold(event, &reply, OnFailure::Continue)
        .assert_flawless()
        .clone()
}

#[test]
fn a_deny_denies() {
    fn check<E: can::Deny + Default>() {
        effect(Answer::<E>::deny(REASON).with_message(MESSAGE)).assert_denied(REASON);
    }
    check::<PreToolUse>();
    check::<PreSkillShellCommand>();
    check::<PermissionRequest>();
    check::<PreModelSwitch>();
    effect(Answer::<Elicitation>::decline()).assert_denied("");
    effect(Answer::<ElicitationResult>::decline()).assert_denied("");
}

#[test]
fn an_ask_holds_the_action_and_an_allow_lets_it_go() {
    effect(Permission::ask(REASON)).assert_asks(REASON);
    effect(Answer::<PreSkillShellCommand>::ask(REASON)).assert_asks(REASON);
    effect(Answer::<PreModelSwitch>::ask(REASON)).assert_asks(REASON);
    assert_eq!(effect(Permission::defer()).verdict, Verdict::Deferred);
    assert_eq!(
        effect(Answer::<PermissionRequest>::allow()).verdict,
        Verdict::Allowed
    );
}

#[test]
fn a_block_blocks() {
    fn check<E: can::Block + Default>() {
        effect(Answer::<E>::block(REASON)).assert_blocked(REASON);
    }
    check::<PostToolUse>();
    check::<PostToolUseFailure>();
    check::<PostToolBatch>();
    check::<UserPromptSubmit>();
    check::<UserPromptExpansion>();
    check::<Stop>();
    check::<SubagentStop>();
    check::<TaskCreated>();
    check::<TaskCompleted>();
    check::<PreCompact>();
}

#[test]
fn context_reaches_the_model() {
    fn check<E: can::AddContext + Default>() {
        effect(Answer::<E>::context(CONTEXT).with_message(MESSAGE)).assert_context(CONTEXT);
    }
    check::<PreToolUse>();
    check::<PostToolUse>();
    check::<PostToolUseFailure>();
    check::<PostToolBatch>();
    check::<UserPromptSubmit>();
    check::<UserPromptExpansion>();
    check::<Stop>();
    check::<SubagentStop>();
    check::<SubagentStart>();
    check::<SessionStart>();
    check::<PostModelSwitch>();

    let long = format!("{}{CONTEXT}{}", "😀".repeat(4000), "😀".repeat(4000));
    effect(Answer::<SessionStart>::context(long)).assert_context(CONTEXT);
}

#[test]
fn a_halt_ends_the_turn_and_the_call_does_not_run() {
    fn check<E: can::Halt + Default>() -> Outcome {
        let outcome = effect(Answer::<E>::halt("Enough."));
        assert!(outcome.halts);
        outcome
    }
    check::<PreToolUse>().assert_denied("Enough.");
    check::<PreSkillShellCommand>().assert_denied("Enough.");
    check::<UserPromptSubmit>().assert_blocked("Enough.");
    check::<UserPromptExpansion>().assert_blocked("Enough.");
    check::<PostToolUse>();
    check::<PostToolBatch>();
}
