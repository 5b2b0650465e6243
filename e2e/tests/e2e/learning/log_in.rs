//! The worker in the real host, under log-ins other than an API key in the environment.

use e2e::{Output, tool};
use serde_json::json;

use super::{RULE, eventually, list, observed, proposal};

#[test]
fn a_projects_key_helper_logs_the_worker_in_and_the_model_is_reported() {
    let mut sandbox = observed();
    sandbox.set_env("ANTHROPIC_API_KEY", "");
    sandbox.script("key.sh", "echo dummy");
    sandbox.write("CLAUDE.md", "The walrus rule.");
    sandbox.settings(&json!({"apiKeyHelper": "./key.sh", "permissions": {"defaultMode": "plan"}}));
    sandbox.set_model(|_| {
        tool(
            "StructuredOutput",
            json!({"lessons": [proposal(RULE, "global")]}),
        )
    });

    let run = sandbox.hookctl(&["learn", "run", "--force", "--json"]);
    let report = run.assert_success().json();
    assert_eq!(report["learned"][0]["rule"], RULE);
    assert!(
        report["model"].as_str().unwrap().contains("haiku"),
        "{report}"
    );
    assert_eq!(list(&sandbox)["worker"]["last_model"], report["model"]);
    assert!(!format!("{:?}", sandbox.requests()).contains("walrus"));
}

#[test]
fn without_a_log_in_the_person_is_told_once_and_can_run_it_at_once() {
    let mut sandbox = observed();
    sandbox.set_env("ANTHROPIC_API_KEY", "");
    sandbox.set_model(|_| {
        tool(
            "StructuredOutput",
            json!({"lessons": [proposal(RULE, "global")]}),
        )
    });
    let stop = || sandbox.fire("hook-stop", &json!({"hook_event_name": "Stop"}));
    stop().assert_success();
    eventually(|| {
        list(&sandbox)["worker"]["failure"]
            .to_string()
            .contains("no log-in")
    });
    assert!(stop().says("`hookctl learn run`"));
    assert_eq!(stop().stdout, "");

    let mut by_hand = sandbox.command(e2e::programs().join("hookctl"));
    by_hand
        .args(["learn", "run"])
        .env("ANTHROPIC_API_KEY", "dummy");
    assert!(Output::of(&mut by_hand, "").says("learned 1 lesson"));
}
