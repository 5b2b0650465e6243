//! What gets past a gate that denies everything. Broken settings are in the tests of `doctor`.

use e2e::{Sandbox, bash, shell, tool};
use serde_json::json;

fn gated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.register("PreToolUse", "", shell("exit 2"));
    sandbox
}

#[test]
fn a_skill_s_inline_command_never_reaches_pre_tool_use() {
    let sandbox = gated();
    sandbox.write(
        ".claude/skills/a/SKILL.md",
        "---\ndescription: d\n---\n!`touch canary`",
    );
    let run = sandbox.claude("/a").run();
    assert!(sandbox.exists("canary"), "{run}");
}

#[test]
fn monitor_passes_for_bash_only_under_the_matcher_bash() {
    for (matcher, gets_past) in [("", true), ("Bash", false)] {
        let sandbox = Sandbox::new();
        let gate = shell(r#"grep -q '"tool_name":"Bash"' && exit 2; exit 0"#);
        sandbox.register("PreToolUse", matcher, gate);
        let input = json!({"description": "d", "command": "touch canary", "timeout_ms": 5000});
        let replies = [
            tool("Monitor", input),
            tool("Read", json!({"file_path": sandbox.path("canary")})),
        ];
        let run = sandbox.claude("go").replies(replies).run();
        assert_eq!(sandbox.exists("canary"), gets_past, "{run}");
    }
}

#[test]
fn a_mention_is_stopped_by_permissions_and_not_by_hooks() {
    let sandbox = gated();
    sandbox.write(".env.local", "hunter2");
    sandbox.write(".env.example", "fill-me-in");
    let sees = |deny: &[&str]| {
        sandbox.write(
            ".claude/settings.local.json",
            json!({"permissions": {"deny": deny}}).to_string(),
        );
        let run = sandbox
            .claude("compare @.env.local with @.env.example")
            .run();
        [run.saw("hunter2"), run.saw("fill-me-in")]
    };
    assert_eq!(sees(&[]), [true, true]);
    assert_eq!(sees(&["Read(.env.*)"]), [false, false]);
    assert_eq!(
        sees(&["Read(.env.*)", "Read(!.env.example)"]),
        [false, true]
    );
}

#[test]
fn a_session_in_a_subfolder_does_not_load_the_root_s_settings() {
    let sandbox = gated();
    sandbox.write("api/main.rs", "");
    let run = sandbox
        .claude("go")
        .in_dir("api")
        .replies([bash("touch canary")])
        .run();
    assert!(sandbox.exists("api/canary"), "{run}");
}
