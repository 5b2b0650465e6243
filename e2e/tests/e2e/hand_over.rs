//! The hand-over in the real host, whose scripted summary keeps nothing.

use e2e::{Run, Sandbox, bash, say, tool};
use serde_json::json;

/// What the model is given on the first turn after a compaction.
fn after_compaction(sandbox: &Sandbox, session: &Run, prompt: &str) -> Run {
    sandbox.claude("/compact").resume(session).replies([]).run();
    sandbox.claude(prompt).resume(session).run()
}

#[test]
fn the_persons_words_and_the_state_of_the_work_survive_repeated_compactions() {
    let mut sandbox = Sandbox::named("Jo's project");
    // A headless session has no task tools without it.
    sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    sandbox.hooks_toml("[[check]]\nname = 'unit'\nrun = 'true'");
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.commit();
    let task = json!({"subject": "Feed the otter", "description": "Fish"});
    let replies = [
        tool("TaskCreate", task),
        bash("git switch -c zoo && touch pool.rs && git add . && git commit -m x"),
        say("done"),
    ];
    let prompt = "Rename the walrus. API_TOKEN=hunter2hunter2";
    let first = sandbox.claude(prompt).replies(replies).run();

    let second = after_compaction(&sandbox, &first, "No, never touch the penguin.");
    let third = after_compaction(&sandbox, &first, "go on");
    for run in [&second, &third] {
        for part in [
            "Rename the walrus",
            "never touch the penguin",
            "#1 Feed the otter (pending)",
            "Branch: zoo",
            "- pool.rs",
            "unit (`true`): green",
        ] {
            assert!(run.saw(part), "{part}\n{run}");
        }
        assert!(!run.saw("hunter2"), "{run}");
    }
    assert_eq!(third.requests[0].text().matches("walrus").count(), 1);

    let other = sandbox.claude("hello").run();
    assert!(!after_compaction(&sandbox, &other, "go on").saw("walrus"));
    assert_eq!(sandbox.git(&["status", "--short"]), "");
}

#[test]
fn a_project_without_a_hooks_toml_has_none() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init"]).assert_success();
    std::fs::remove_file(sandbox.path(".claude/hooks.toml")).unwrap();
    let first = sandbox.claude("Rename the walrus.").run();
    assert!(!after_compaction(&sandbox, &first, "go on").saw("walrus"));
}

#[test]
fn what_the_hosts_summary_quotes_is_not_given_twice() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init"]).assert_success();
    let first = sandbox.claude("Rename the walrus.").run();
    sandbox
        .claude("Never touch the penguin.")
        .resume(&first)
        .run();
    let summarise = |_: &_| say("<summary>They said \"Rename the walrus\".</summary>");
    sandbox
        .claude("/compact")
        .resume(&first)
        .model(summarise)
        .run();
    let after = sandbox.claude("go on").resume(&first).run();
    assert!(after.saw("- Never touch the penguin."), "{after}");
    assert!(!after.saw("- Rename the walrus"), "{after}");
}

#[test]
fn the_end_of_a_red_checks_output_is_given() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nname = 'unit'\nrun = 'seq 5000; false'");
    sandbox.hookctl(&["init"]).assert_success();
    let first = sandbox.claude("go").replies([bash("touch a")]).run();
    let after = after_compaction(&sandbox, &first, "go on");
    assert!(after.saw("    4950") && after.saw("    5000"), "{after}");
    assert!(!after.saw("    4000"), "{after}");
}
