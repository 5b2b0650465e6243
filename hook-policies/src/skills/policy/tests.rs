use hook_core::event::ToolEvent;
use hook_core::testing::{Outcome, Sample};
use hook_project::testing::Scratch;
use serde_json::json;

use super::*;

const SKILL: &str = ".claude/skills/billing/SKILL.md";
const REMINDER: &str = "The skill `billing` applies";

fn project(require: bool, fields: &str) -> Scratch {
    let scratch = Scratch::with_config(&format!(
        "[[skill]]\nname = 'billing'\nfiles = ['src/billing/**']\nprompt = '(?i)invoice'\nrequire = {require}"
    ));
    scratch.write(SKILL, format!("---\ndescription: d\n{fields}\n---\nBody"));
    scratch.write("src/billing/tax.rs", "");
    scratch
}

fn run<E: Event>(scratch: &Scratch, sample: Sample<E>) -> Outcome
where
    Skills: Policy<E>,
{
    sample
        .in_dir(scratch.root())
        .run(Skills::new(scratch.environment()))
}

fn write() -> Sample<PreToolUse> {
    Sample::write("src/billing/tax.rs", "")
}

fn skill<E: ToolEvent + Default>(name: &str) -> Sample<E> {
    Sample::tool("Skill", json!({"skill": name}))
}

fn is_silent<E: Event>(scratch: &Scratch, sample: Sample<E>) -> bool
where
    Skills: Policy<E>,
{
    let event = sample.in_dir(scratch.root()).event();
    Skills::new(scratch.environment())
        .evaluate(&event)
        .unwrap()
        .is_no_opinion()
}

#[test]
fn a_reminder_comes_once_whatever_matched_first() {
    let scratch = project(false, "");
    assert!(is_silent(
        &scratch,
        Sample::<UserPromptSubmit>::prompt("hello")
    ));
    run(
        &scratch,
        Sample::<UserPromptSubmit>::prompt("Fix the INVOICE"),
    )
    .assert_context(REMINDER);
    assert!(is_silent(
        &scratch,
        Sample::<UserPromptSubmit>::prompt("invoice")
    ));
    assert!(is_silent(&scratch, write()));

    let read = Sample::<PreToolUse>::read("src/billing/tax.rs").set("session_id", "other");
    run(&scratch, read).assert_runs().assert_context(REMINDER);
}

#[test]
fn a_call_that_concerns_no_skill_leaves_no_state() {
    let scratch = project(true, "");
    assert!(is_silent(
        &scratch,
        Sample::<PreToolUse>::write("src/other.rs", "")
    ));
    assert!(is_silent(
        &scratch,
        Sample::<PreToolUse>::bash("cat src/billing/tax.rs > /tmp/x")
    ));
    assert!(is_silent(&scratch, skill::<PostToolUse>("other")));
    assert!(!scratch.project().state().dir().exists());
}

#[test]
fn a_change_is_denied_by_every_door_and_as_often_as_it_is_tried() {
    let scratch = project(true, "");
    for command in [
        "echo x > src/billing/new.rs",
        "cd src && sed -i s/a/b/ billing/tax.rs",
        "cp a.rs src/billing/",
        "rm -r src",
    ] {
        run(&scratch, Sample::<PreToolUse>::bash(command)).assert_denied("`billing`");
    }
    run(&scratch, write()).assert_denied("call the Skill tool with skill \"billing\"");
    run(&scratch, Sample::<PreToolUse>::read("src/billing/tax.rs")).assert_runs();
}

#[test]
fn only_a_load_of_that_skill_unlocks() {
    let scratch = project(true, "name: money");
    let stray = scratch.write("docs/billing/SKILL.md", "");
    run(&scratch, Sample::<PostToolUse>::read(stray));
    run(&scratch, skill::<PostToolUse>("billing-two"));
    run(
        &scratch,
        skill::<PostToolUse>("billing").set("tool_response", json!({"success": false})),
    );
    run(&scratch, Sample::<UserPromptSubmit>::prompt("use /billing"));
    run(&scratch, write()).assert_denied("`billing`");

    run(&scratch, skill::<PostToolUse>("money"));
    assert!(is_silent(&scratch, write()));
}

#[test]
fn a_nested_skill_and_a_worktrees_copy_count() {
    let scratch = project(true, "");
    let copy = scratch.write(Path::new(".claude/worktrees/a").join(SKILL), "");
    run(&scratch, Sample::<PostToolUse>::read(copy));
    assert!(is_silent(&scratch, write()));

    let scratch = project(true, "");
    std::fs::rename(
        scratch.root().join(SKILL),
        scratch.write(Path::new("src").join(SKILL), ""),
    )
    .unwrap();
    run(&scratch, write()).assert_denied("first: use the Read tool");
    run(&scratch, skill::<PostToolUse>("billing"));
    assert!(is_silent(&scratch, write()));
}

#[test]
fn an_agent_whose_loads_keep_failing_gets_through() {
    let scratch = project(true, "");
    run(&scratch, skill::<PreToolUse>("billing"));
    run(&scratch, write()).assert_denied("`billing`");
    run(&scratch, Sample::<PreToolUse>::read(SKILL));
    run(&scratch, write())
        .assert_runs()
        .assert_message("did not go through");
}

#[test]
fn a_ledger_that_cannot_be_written_denies_nothing() {
    let scratch = project(true, "");
    scratch.write(scratch.home().join(".claude/hooks-state"), "a file");
    run(&scratch, write())
        .assert_runs()
        .assert_message("cannot write");
}

#[test]
fn an_agent_that_cannot_load_skills_is_not_held() {
    let scratch = project(true, "");
    for (fields, runs) in [
        ("tools: Write, Bash", true),
        ("disallowedTools: [Read, Skill]", true),
        ("tools: Write, Read", false),
        ("", false),
    ] {
        scratch.write(
            ".claude/agents/w.md",
            format!("---\nname: writer\n{fields}\n---\n"),
        );
        assert_eq!(
            run(&scratch, write().in_agent("writer")).goes_ahead(),
            runs,
            "{fields}"
        );
    }
}

#[test]
fn a_bad_regex_is_reported_and_holds_up_no_other_entry() {
    let scratch = project(false, "");
    scratch.write(
        ".claude/hooks.local.toml",
        "[[skill]]\nname = 'x'\nprompt = '('",
    );
    run(&scratch, Sample::<UserPromptSubmit>::prompt("invoice"))
        .assert_context(REMINDER)
        .assert_message("hooks.local.toml:3");
}
