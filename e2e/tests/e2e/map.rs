//! `hookctl map`

use e2e::{Sandbox, exec, shell};
use serde_json::json;

#[test]
fn hooks_and_rules_of_every_scope_stand_in_the_order_of_a_turn() {
    let sandbox = Sandbox::new();
    sandbox.register("Stop", "", exec("hook-stop"));
    sandbox.register("PreToolUse", "bash", shell("true"));
    sandbox.register("PreToolUse", "", exec("hook-pretooluse"));
    let start =
        json!({"hooks": {"SessionStart": [{"hooks": [shell("API_TOKEN=hunter2hunter2 true")]}]}});
    sandbox.write(
        sandbox.home().join(".claude/settings.json"),
        start.to_string(),
    );
    sandbox.write(
        ".claude/agents/writer.md",
        "---\nname: writer\nhooks:\n  Stop:\n    - hooks:\n        - {type: prompt, prompt: Done?}\n---\n",
    );
    sandbox.hooks_toml(
        r#"[[check]]
run = "cargo test"

[[rule]]
id = "late"
command = "make deploy"
when = { days = ["fri"] }
decision = "ask"
reason = "Wait."
"#,
    );
    sandbox.write(
        ".claude/hooks.local.toml",
        "[[format]]\nfiles = ['*.go']\nrun = 'gofmt -w {file}'",
    );

    let output = sandbox.hookctl(&["map"]).assert_success();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = output.stdout.lines().map(words).collect();
    assert!(
        lines[1].starts_with("SessionStart user settings.json:1 API_TOKEN="),
        "{output}"
    );
    assert_eq!(
        lines[2],
        "PreToolUse project settings.json:7 [matcher] bash → true"
    );
    assert!(
        lines[3].starts_with("project settings.json:17 hook-pretooluse ("),
        "{output}"
    );
    assert_eq!(
        lines[4..9],
        [
            "project hooks.toml:4 rule make deploy, fri → late: ask",
            "SubagentStop agent writer writer.md:6 prompt: Done?",
            "PostToolUse local hooks.local.toml:1 [not-registered] format *.go → gofmt -w {file}",
            "Stop project settings.json:29 hook-stop",
            "project hooks.toml:1 check cargo test",
        ],
    );

    let json = sandbox.hookctl(&["map", "--json"]);
    assert_eq!(
        json.json()["events"][4]["entries"][1]["action"],
        "cargo test"
    );
    assert!(!output.says("hunter2") && !json.says("hunter2"));
}

#[test]
fn a_file_that_is_missing_from_the_map_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{\n\"hooks\": {},}");
    let output = sandbox.hookctl(&["map"]);
    assert!(
        output.code == 1 && output.says(".claude/settings.json:2"),
        "{output}"
    );
}

#[test]
fn an_included_file_is_shown_with_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("platform/hooks.toml", "[[check]]\nrun = 'make lint'");
    sandbox.hooks_toml("include = ['../platform/hooks.toml']\n[[check]]\nrun = 'make test'");
    let output = sandbox.hookctl(&["map"]);
    assert!(
        output.says("project platform/hooks.toml:1") && output.says("project hooks.toml:2"),
        "{output}"
    );
}
