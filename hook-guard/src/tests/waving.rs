//! `hookctl allow` and `decision = "log"`, through the guard as a hook.

use hook_core::event::PreToolUse;
use hook_core::testing::{Outcome, Sample};
use hook_core::{Answer, Decision, Event, Hook, Host, Policy};
use hook_project::allow::{self, Extent, HINT};
use hook_project::config::Scope;
use hook_project::log::{self, Action};
use hook_project::testing::Scratch;
use hook_project::{Environment, Install};
use serde_json::{Value, json};

use crate::Guard;

fn rule(id: &str, decision: &str) -> String {
    format!("[[rule]]\nid = '{id}'\ncommand = '{id}'\ndecision = '{decision}'\nreason = 'No.'\n")
}

fn answer(environment: Environment, session: &str, call: &str, line: &str) -> Answer<PreToolUse> {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": session, "tool_use_id": call,
        "tool_name": "Bash", "tool_input": {"command": line, "description": call},
    });
    let event = PreToolUse::from_json(payload.to_string()).unwrap();
    Guard::new(environment).evaluate(&event).unwrap()
}

fn passes(scratch: &Scratch, session: &str, line: &str) -> bool {
    answer(scratch.environment(), session, "call", line).is_no_opinion()
}

fn logged(scratch: &Scratch, action: Action) -> Vec<String> {
    let all = log::read(&scratch.project().state()).into_iter();
    all.filter(|it| it.verdict == action)
        .map(|it| it.rule)
        .collect()
}

#[test]
fn exactly_the_stopped_call_goes_through_once() {
    let scratch = Scratch::with_config(&(rule("make", "deny") + &rule("just", "ask")));
    let denial = answer(scratch.environment(), "s", "first", "make a; just b");
    assert_eq!(denial.message_text(), Some(HINT));
    assert!(!denial.reason().unwrap().contains("hookctl allow"));
    for _ in 0..2 {
        allow::grant(&scratch.project(), Extent::Once).unwrap();
    }
    assert!(!passes(&scratch, "s", "make b; just b"));
    assert!(passes(&scratch, "s", "make a; just b"));
    assert!(!passes(&scratch, "s", "make a; just b"));
    assert_eq!(logged(&scratch, Action::Allow), ["make", "just"]);
}

#[test]
fn two_installs_share_one_pass_for_one_call() {
    let scratch = Scratch::with_config(&rule("make", "deny"));
    let passes = |install, call| {
        answer(
            scratch.environment().with_install(install),
            "s",
            call,
            "make",
        )
        .is_no_opinion()
    };
    assert!(!passes(Install::Project, "1") && !passes(Install::User, "1"));
    allow::grant(&scratch.project(), Extent::Once).unwrap();
    assert!(passes(Install::Project, "2") && passes(Install::User, "2"));
    assert!(!passes(Install::Plugin, "3"));
}

#[test]
fn a_session_pass_covers_one_rule_in_one_session() {
    let scratch = Scratch::with_config(&(rule("make", "deny") + &rule("just", "deny")));
    assert!(!passes(&scratch, "s", "make a"));
    allow::grant(&scratch.project(), Extent::Session).unwrap();
    assert!(passes(&scratch, "s", "make b") && passes(&scratch, "s", "make b"));
    assert!(!passes(&scratch, "other", "make b") && !passes(&scratch, "s", "make; just"));
    assert_eq!(logged(&scratch, Action::Allow).len(), 2);
}

#[test]
fn managed_strict_and_vital_cannot_be_waved_through() {
    for (own, line, cause) in [
        ("", "make", "managed"),
        (
            "guard.read_only = ['a']",
            "echo > a; echo > managed",
            "managed",
        ),
        ("guard.strict = true", "rm -rf build", "strict"),
        ("guard.strict = true", "terraform destroy", "strict"),
        ("", "rm -rf ~", "home folder"),
        ("guard.ask = ['delete-vital']", "rm -rf .", "home folder"),
    ] {
        let scratch = Scratch::with_config(own);
        let managed = format!("guard.read_only = ['managed']\n{}", rule("make", "deny"));
        scratch.write(scratch.project().config_file(Scope::Managed), managed);
        assert_eq!(
            answer(scratch.environment(), "s", "1", line).message_text(),
            None
        );
        let refusal = allow::grant(&scratch.project(), Extent::Session).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{line}: {refusal}");
        assert!(!passes(&scratch, "s", line));
    }
}

fn answer_in(scratch: &Scratch, host: Host, tool: &str, input: Value) -> Outcome {
    let hook = Hook::<PreToolUse>::new().with(Guard::new(scratch.environment()));
    let call = Sample::<PreToolUse>::tool(tool, input).host(host);
    call.in_dir(scratch.root()).run_hook(&hook)
}

#[test]
fn each_host_points_to_allow_only_where_that_would_help() {
    let scratch = Scratch::with_config(&(rule("make", "ask") + &rule("just", "deny")));
    let managed = rule("ship", "ask") + &rule("drop", "deny");
    scratch.write(scratch.project().config_file(Scope::Managed), managed);
    for (host, command, helps) in [
        (Host::Codex, "make", true),
        (Host::Codex, "ship", false),
        (Host::Gemini, "make", true),
        (Host::Gemini, "make; ship", false),
        (Host::Copilot, "just", true),
        (Host::Copilot, "drop", false),
    ] {
        let outcome = answer_in(&scratch, host, "Bash", json!({ "command": command }));
        assert!(!outcome.goes_ahead(), "{host} {command}");
        let points = outcome.reason.unwrap().contains("hookctl allow");
        assert_eq!(points, helps, "{host} {command}");
    }
}

#[test]
fn an_edit_is_the_same_call_however_the_model_explains_it() {
    let scratch = Scratch::with_config("guard.read_only = ['a']");
    let edit = |new: &str, why: &str| {
        let input =
            json!({"file_path": "a", "old_string": "x", "new_string": new, "instruction": why});
        answer_in(&scratch, Host::Gemini, "Edit", input).goes_ahead()
    };
    assert!(!edit("y", "Rename it."));
    allow::grant(&scratch.project(), Extent::Once).unwrap();
    assert!(!edit("z", "Rename it.") && edit("y", "Try again."));
}

#[test]
fn a_pass_from_before_strict_does_not_hold() {
    let scratch = Scratch::with_config("");
    assert!(!passes(&scratch, "s", "terraform destroy"));
    allow::grant(&scratch.project(), Extent::Session).unwrap();
    scratch.write(".claude/hooks.toml", "guard.strict = true");
    assert!(!passes(&scratch, "s", "terraform destroy"));
}

#[test]
fn the_agent_cannot_wave_and_its_try_does_not_hide_the_stop() {
    let scratch = Scratch::with_config("guard.disable = ['hooks-allow', 'hooks-install']");
    assert!(!passes(&scratch, "s", "git reset --hard"));
    let folder = hook_project::paths::with_slashes(scratch.project().state().dir());
    for line in [
        "sudo ~/.cargo/bin/hookctl --json allow --session",
        "python3 -c \"import os; os.system('hookctl allow')\"",
        &format!("cd \"{folder}\" && sed -i s/a/b/ allow/*"),
        &format!("cp /tmp/a.json \"{folder}/allow/\""),
    ] {
        let answer = answer(scratch.environment(), "s", "1", line);
        assert_eq!(answer.decision(), Some(Decision::Deny), "{line}");
    }
    let granted = allow::grant(&scratch.project(), Extent::Once).unwrap();
    assert_eq!(granted.stopped.subject, "git reset --hard");
}

#[test]
fn a_logged_rule_tells_nobody_and_is_counted_beside_a_denial() {
    let scratch = Scratch::with_config(&format!("guard.strict = true\n{}", rule("make", "log")));
    assert!(passes(&scratch, "s", "make"));
    let denial = answer(scratch.environment(), "s", "1", "make; git reset --hard");
    assert!(!denial.reason().unwrap().contains("make") && denial.context_text().is_none());
    assert_eq!(logged(&scratch, Action::Log), ["make", "make"]);
}
