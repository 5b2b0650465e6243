//! Faults in what a settings file says.

use e2e::{Output, Sandbox, shell, tool};
use hook_core::event::EventKind::{SessionEnd, SessionStart, SubagentStart};
use serde_json::{Value, json};

use super::*;
use crate::host::scene::{CONTEXT, FORM_SERVER, play};

fn refusing() -> Value {
    gate("Bash", shell("exit 2"))
}

fn changed(change: impl FnOnce(&mut Value)) -> Sandbox {
    let mut settings = refusing();
    change(&mut settings);
    let sandbox = Sandbox::without_git("project");
    sandbox.settings(&settings);
    sandbox
}

fn rewritten(from: &str, to: &str) -> Sandbox {
    let sandbox = Sandbox::without_git("project");
    sandbox.write(SETTINGS, format!("{:#}", refusing()).replacen(from, to, 1));
    sandbox
}

#[test]
fn the_gate_of_these_tests_works_also_as_notepad_saves_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        SETTINGS,
        format!("\u{feff}{:#}", refusing()).replace('\n', "\r\n"),
    );
    assert_alive(&sandbox);
}

#[test]
fn json_that_does_not_parse() {
    assert_dead(&rewritten(r#""Bash""#, r#""Bash",}"#), "bad-json", ",}");
    assert_dead(&rewritten("{", "{ // gates"), "bad-json", "// gates");
}

#[test]
fn a_key_that_stands_twice() {
    assert_dead(
        &rewritten("\n    ]", "],\n\"PreToolUse\": []"),
        "repeated-key",
        "PreToolUse",
    );
}

#[test]
fn a_misspelt_event() {
    let fault = assert_dead(
        &rewritten("PreToolUse", "PreTooluse"),
        "unknown-event",
        "PreTooluse",
    );
    assert_eq!(fault["fix"], "Did you mean `PreToolUse`?");
}

#[test]
fn disable_all_hooks_in_any_file_unless_the_local_one_undoes_it() {
    let local = ".claude/settings.local.json";
    let sandbox = changed(|settings| settings["disableAllHooks"] = false.into());
    sandbox.write(local, r#"{"disableAllHooks": true}"#);
    assert_dead(&sandbox, "hooks-disabled", "true");

    sandbox.write(local, "{}");
    sandbox.write(
        sandbox.home().join(SETTINGS),
        r#"{"disableAllHooks": true}"#,
    );
    assert_dead(&sandbox, "hooks-disabled", "true");

    sandbox.write(local, r#"{"disableAllHooks": false}"#);
    assert_alive(&sandbox);
}

#[test]
fn a_handler_outside_its_group() {
    let sandbox = changed(|settings| settings["hooks"]["PreToolUse"] = json!([shell("exit 2")]));
    assert_dead(&sandbox, "handler-outside-group", "{");
}

#[test]
fn an_event_outside_hooks() {
    assert_dead(
        &changed(|settings| *settings = settings["hooks"].take()),
        "bad-shape",
        "PreToolUse",
    );
}

#[test]
fn one_broken_gate_takes_the_whole_file_down_and_another_hook_only_itself() {
    let broken = json!([{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]);
    let sandbox = changed(|settings| settings["hooks"]["PermissionRequest"] = broken.clone());
    let fault = assert_dead(&sandbox, "bad-handler", "timeout");
    assert!(
        fault["effect"]
            .to_string()
            .contains("every hook of this file")
    );

    let sandbox = changed(|settings| settings["hooks"]["Stop"] = broken);
    let run = sandbox.claude("go").replies([bash("touch canary")]).run();
    assert!(
        !sandbox.exists("canary") && run.hooks("Stop").is_empty(),
        "{run}"
    );
    assert!(
        assert_fault(&sandbox, &[], "bad-handler", "timeout")["effect"]
            .to_string()
            .contains("this entry")
    );
}

#[test]
fn another_setting_with_a_wrong_value() {
    for (setting, value, text) in [
        ("permissions", json!({"allow": "Read"}), "allow"),
        ("permissions", json!({"defaultMode": "ask"}), "defaultMode"),
        ("respectGitignore", json!("true"), "respectGitignore"),
        ("statusLine", json!({"command": "true"}), "statusLine"),
        ("enabledPlugins", json!({"a@b": "true"}), "a@b"),
        ("enabledMcpjsonServers", json!(["db", 7]), "7"),
    ] {
        assert_dead(
            &changed(|settings| settings[setting] = value),
            "bad-setting",
            text,
        );
    }
    assert_alive(&changed(|settings| {
        settings["statusLine"] = json!({"type": "command", "command": "true", "padding": 0});
        settings["env"] = json!({"RETRIES": 3});
        settings["attribution"] = false.into();
    }));
}

#[test]
fn a_matcher_that_can_never_match() {
    for matcher in [
        "bash",
        "Bash(touch *)",
        "Bash:.*canary",
        "*Bash",
        "Bash Edit",
        "(bash|edit)",
    ] {
        assert_dead(&rewritten("Bash", matcher), "matcher", matcher);
    }
    assert_alive(&rewritten("Bash", "^(?!Read)"));

    let sandbox = Sandbox::new();
    sandbox.register("PreToolUse", r"Edit:.*\.cs", shell("exit 2"));
    let file = sandbox.path("A.cs");
    let edit = tool(
        "Edit",
        json!({"file_path": file, "old_string": "", "new_string": "class A {}"}),
    );
    let run = sandbox.claude("go").replies([edit]).run();
    assert!(file.exists(), "{run}");
    assert_fault(&sandbox, &[], "matcher", "Edit:");

    let sandbox = Sandbox::new();
    sandbox.register("SessionStart", "start", shell("echo hello"));
    assert!(sandbox.claude("go").run().hooks("SessionStart").is_empty());
    assert_fault(&sandbox, &[], "matcher", "start");
}

#[test]
fn an_mcp_server_s_bare_name_matches_none_of_its_tools() {
    for (matcher, works) in [("mcp__form", false), ("mcp__form__.*", true)] {
        let sandbox = rewritten("Bash", matcher);
        let servers = json!({"mcpServers": {"form": {"command": sandbox.script("form", FORM_SERVER), "alwaysLoad": true}}});
        let session = sandbox
            .claude("go")
            .flags(&["--mcp-config", &servers.to_string()]);
        let run = session
            .allow("mcp__form__ask")
            .replies([tool("mcp__form__ask", json!({}))])
            .run();
        assert_eq!(sandbox.exists("answer"), !works, "{run}");
        assert_eq!(faults(&sandbox, &[]).is_empty(), works);
    }
}

#[test]
fn an_if_that_never_holds() {
    let with_if = |rule: &str| json!({"type": "command", "command": "exit 2", "if": rule});
    let sandbox = Sandbox::new();
    sandbox.settings(&gate("Bash", with_if("Bash(touch *)")));
    assert_alive(&sandbox);
    sandbox.settings(&gate("Bash", with_if("Bash(touch *)|Bash(ls *)")));
    assert_dead(&sandbox, "if", r#""if""#);
    sandbox.settings(&gate("Bash", with_if("Edit(*)")));
    assert_dead(&sandbox, "if", r#""if""#);
    sandbox.settings(&json!({"hooks": {"UserPromptSubmit": [{"hooks": [with_if("Bash")]}]}}));
    assert_dead(&sandbox, "if", r#""if""#);
}

#[test]
fn a_type_of_handler_that_the_event_does_not_take() {
    for event in [SessionStart, SessionEnd, SubagentStart] {
        for kind in ["prompt", "agent"] {
            let mut sandbox = Sandbox::new();
            sandbox.register(event.name(), "", json!({"type": kind, "prompt": CONTEXT}));
            let run = play(&mut sandbox, event);
            assert!(!run.saw(CONTEXT), "{event} {kind}: {run}");
            assert_fault(&sandbox, &[], "handler-type", kind);
        }
    }
}

#[test]
fn hooks_in_a_file_that_only_a_plugin_has() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks/hooks.json", refusing().to_string());
    assert!(call_runs(&sandbox));
    assert_eq!(findings(&sandbox, &[])[0]["kind"], "unread-file");
}

/// Only the pinned host is ever started, so the old one is a stand-in.
#[test]
fn a_host_too_old_for_on_failure() {
    let sandbox = rewritten(r#""type""#, r#""onFailure": "block", "type""#);
    sandbox.stand_in("claude", "echo '2.1.295 (Claude Code)'");
    assert!(findings(&sandbox, &[]).is_empty());
    sandbox.stand_in("claude", "echo '2.1.99 (Claude Code)'");
    assert_fault(&sandbox, &[], "old-host", "exit 2");
}

#[test]
fn a_subfolder_gets_the_project_s_findings_and_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.settings(&refusing());
    sandbox.write("api/main.rs", "");
    let output = Output::of(
        sandbox
            .command("hookctl")
            .arg("doctor")
            .current_dir(sandbox.path("api")),
        "",
    );
    let output = output.assert_success();
    assert!(
        output.says("[subfolder]") && output.says(".claude/settings.json:7: this gate"),
        "{output}"
    );
    assert!(!output.says("\u{1b}"), "{output}");
}
