//! Hooks that start and answer properly, and whose code still cannot do what it was written for.

use e2e::{Sandbox, say, shell};
use serde_json::{Value, json};

use super::{SETTINGS, assert_alive, assert_dead, assert_fault, call_runs, findings, gate};

fn with_hook(event: &str, matcher: &str, handler: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}});
    sandbox.write(SETTINGS, format!("{settings:#}"));
    sandbox
}

/// What `doctor` finds of one kind.
fn of_kind(sandbox: &Sandbox, flags: &[&str], kind: &str) -> Vec<Value> {
    let mut found = findings(sandbox, flags);
    found.retain(|finding| finding["kind"] == kind);
    found
}

#[test]
fn a_gate_that_reads_a_field_which_is_not_there_lets_the_call_run() {
    let sandbox = Sandbox::new();
    let register = |field: &str| {
        let code = format!(
            "const it = JSON.parse(require('fs').readFileSync(0)); if (it.{field}) process.exit(2)"
        );
        let handler = json!({"type": "command", "command": "node", "args": ["-e", code]});
        sandbox.write(SETTINGS, format!("{:#}", gate("Bash", handler)));
    };
    register("command");
    let fault = assert_dead(&sandbox, "missing-field", "node");
    assert_eq!(fault["fix"], "Read `.tool_input.command`.");
    register("tool_input.command");
    assert_alive(&sandbox);
}

#[test]
fn only_reads_of_the_payload_count() {
    let python =
        "import json, sys\ndata = json.load(sys.stdin)\ncall = data.get('tool_input', {})\n";
    for (event, code, wrong) in [
        (
            "PreToolUse",
            "f=$(jq -r '.file_path // empty')",
            ".file_path",
        ),
        (
            "PreToolUse",
            "IN=$(cat)\nf=$(echo \"$IN\" | jq -r .tool_input.filePath)",
            ".tool_input.filePath",
        ),
        (
            "PreToolUse",
            "IN=\"$(cat)\"\njq -r '.tool_input.command' <<< \"$IN\"",
            ".tool_input.command",
        ),
        (
            "PreToolUse",
            &format!("{python}path = call.get(\"filePath\", '')"),
            ".tool_input.filePath",
        ),
        (
            "PostToolUse",
            &format!("{python}print(data['tool_output'])"),
            ".tool_output",
        ),
        (
            "Stop",
            "[ \"$(jq -r .tool_name)\" = Edit ] || exit 0",
            ".tool_name",
        ),
        (
            "PreToolUse",
            "# Gets tool_input.\njq -r .file_path",
            ".file_path",
        ),
        (
            "PreToolUse",
            "jq -r .tool_input.target",
            ".tool_input.target",
        ),
        ("PreToolUse", "jq -r .call.file_path", ".call.file_path"),
        (
            "PreToolUse",
            &format!("{python}call.get('edits') or [call[key] for key in ['file_path']]"),
            "",
        ),
        ("UserPromptSubmit", "jq -r .user_prompt", ".user_prompt"),
        (
            "PreToolUse",
            "jq -r '.tool_input.file_path // .tool_input.filePath'",
            "",
        ),
        ("PreToolUse", "jq -r '.tool_input | .file_path'", ""),
        (
            "PreToolUse",
            "IN=$(jq .tool_input); echo \"$IN\" | jq -r .file_path",
            "",
        ),
        (
            "PreToolUse",
            "jq -r .file_path config.json; cat a.json | jq .command",
            "",
        ),
        (
            "PreToolUse",
            &format!("{python}path = call.get('file_path') or call.get('path')"),
            "",
        ),
        ("Stop", "jq -r '[.hook_event_name, .tool_name]' >> log", ""),
        (
            "PreToolUse",
            r#"grep -o '"filePath":"[^"]*"'"#,
            ".tool_input.filePath",
        ),
        (
            "PreToolUse",
            r#"IN=$(cat); echo "$IN" | sed -n 's/.*"path"[[:space:]]*: *"\([^"]*\)".*/\1/p'"#,
            ".tool_input.path",
        ),
        ("Stop", r#"grep -q "\"tool_name\"\s*:.*Edit""#, ".tool_name"),
        ("PreToolUse", r#"grep -o '"file_path":"[^"]*"'"#, ""),
        ("PreToolUse", r#"grep '"filePath":' state.json"#, ""),
        ("PreToolUse", r#"grep -q '"agent_id":'"#, ""),
        ("PostToolUse", r#"grep -o '"filePath":"[^"]*"'"#, ""),
        ("Stop", "tail -1 \"$t\" | jq .tool_name", ""),
    ] {
        let reader = if code.starts_with("import") {
            "python3"
        } else {
            "bash"
        };
        let line = format!("{reader} \"$CLAUDE_PROJECT_DIR\"/hook");
        let sandbox = with_hook(event, "Edit|Write", shell(&line));
        sandbox.write("hook", code);
        let found = of_kind(&sandbox, &[], "missing-field");
        let problem = found.first().and_then(|it| it["problem"].as_str());
        assert_eq!(
            problem
                .and_then(|it| it.split('`').nth(1))
                .unwrap_or_default(),
            wrong,
            "{code}"
        );
    }
}

#[test]
fn a_gate_on_every_tool_may_read_any_tools_field_but_no_misspelt_one() {
    for (field, found) in [("filePath", 1), ("path", 0), ("url", 0)] {
        let sandbox = with_hook("PreToolUse", "*", shell(&format!("jq .tool_input.{field}")));
        assert_eq!(
            of_kind(&sandbox, &[], "missing-field").len(),
            found,
            "{field}"
        );
    }
}

#[test]
fn a_stop_hook_that_always_blocks_sends_the_agent_back_until_the_host_gives_up() {
    let always = r#"echo '{"decision": "block", "reason": "Test it if you can."}'"#;
    let sandbox = with_hook("Stop", "", shell(always));
    let run = sandbox.claude("go").replies([say("done")]).run();
    assert!(run.hooks("Stop").len() >= 8, "{run}");
    assert_fault(&sandbox, &[], "endless-stop", "decision");

    for (line, by_reading, by_firing) in [
        ("echo more >&2 && exit 2", 1, 1),
        ("test -f done || { echo more >&2; exit 2; }", 0, 1),
        (
            "grep -q 'active.:true' || { echo stop_hook_active >&2; exit 2; }",
            0,
            0,
        ),
        ("false && exit 2; true", 0, 0),
    ] {
        let sandbox = with_hook("Stop", "", shell(line));
        assert_eq!(
            of_kind(&sandbox, &[], "endless-stop").len(),
            by_reading,
            "{line}"
        );
        assert_eq!(
            of_kind(&sandbox, &["--run"], "endless-stop").len(),
            by_firing,
            "{line}"
        );
    }
}

#[test]
fn a_timeout_in_milliseconds_is_pointed_out() {
    let timed = |key: &str, value: u32| {
        with_hook(
            "PreToolUse",
            "Bash",
            json!({"type": "command", "command": "sleep 0.2; exit 2", key: value}),
        )
    };
    for (seconds, warnings) in [(1000, 1), (1250, 1), (60_000, 1), (600, 0), (86_400, 0)] {
        assert_eq!(
            of_kind(&timed("timeout", seconds), &[], "timeout-unit").len(),
            warnings
        );
    }
    // Twenty minutes suit a gate that runs the tests, but no hook on each edit.
    let twenty_minutes = json!({"type": "command", "command": "true", "timeout": 1200});
    for (matcher, warnings) in [("Bash", 0), ("Edit|Write", 1)] {
        let sandbox = with_hook("PreToolUse", matcher, twenty_minutes.clone());
        assert_eq!(of_kind(&sandbox, &[], "timeout-unit").len(), warnings);
    }
    let sandbox = timed("timeout", 5000);
    sandbox.register("Stop", "", twenty_minutes);
    assert_eq!(of_kind(&sandbox, &[], "timeout-unit").len(), 2);

    let sandbox = timed("timeout_ms", 1);
    assert!(!call_runs(&sandbox), "the host took the key for a limit");
    assert_eq!(of_kind(&sandbox, &[], "ignored-key").len(), 1);
}

#[test]
fn a_rules_file_under_a_near_miss_of_its_name_or_place_is_found() {
    let rules = "[[rule]]\nid = 'a'\ncommand = 'a'\ndecision = 'deny'\nreason = 'b'";
    for (file, text, found) in [
        (".claude/hook.toml", rules, 1),
        (".claude/hooks.toml.txt", rules, 1),
        (".claude/hooks/hooks.toml", rules, 1),
        ("hooks.toml", rules, 1),
        (".claude/rules.toml", rules, 1),
        (".claude/config/hooks.toml", rules, 1),
        (".cluade/hooks.toml", rules, 1),
        ("claude-hooks.toml", rules, 1),
        (".claude/ruff.toml", "[lint]\nselect = ['E']", 0),
        ("hooks.toml", "[pre-commit]", 0),
        (".claude/hooks.toml", rules, 0),
        (".claude/hooks.toml.example", rules, 0),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        assert_eq!(of_kind(&sandbox, &[], "unread-file").len(), found, "{file}");
    }
}

#[test]
fn a_hooks_file_that_a_plugin_s_manifest_names_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks/hooks.json", r#"{"hooks": {}}"#);
    assert_eq!(of_kind(&sandbox, &[], "unread-file").len(), 1);
    sandbox.write(
        ".claude-plugin/plugin.json",
        r#"{"hooks": "./.claude/hooks/hooks.json"}"#,
    );
    assert_eq!(of_kind(&sandbox, &[], "unread-file").len(), 0);
}

#[test]
fn a_formatter_on_the_file_tools_is_a_warning_in_auto_mode() {
    for (matcher, mode, warnings) in [
        ("Edit|Write", "auto", 1),
        ("Edit|Write", "plan", 0),
        ("Edit|Bash", "auto", 0),
    ] {
        let sandbox = with_hook("PostToolUse", matcher, shell("npx prettier --write ."));
        let local = json!({"permissions": {"defaultMode": mode}});
        sandbox.write(".claude/settings.local.json", local.to_string());
        assert_eq!(of_kind(&sandbox, &[], "shell-edits").len(), warnings);
    }
}

#[test]
fn a_broken_hook_in_the_background_blocks_nothing() {
    let handler = json!({"type": "command", "command": "python3 missing.py", "async": true});
    let sandbox = with_hook("Stop", "", handler);
    let run = sandbox.claude("go").replies([say("done")]).run();
    assert!(!run.saw("missing.py"), "{run}");
    let fault = assert_fault(&sandbox, &[], "missing-program", "missing.py");
    assert!(fault["effect"].as_str().unwrap().contains("does not wait"));
}

#[test]
fn one_missing_program_is_one_fault() {
    let sandbox = Sandbox::new();
    for event in ["Stop", "SessionStart", "PreCompact"] {
        sandbox.register(event, "", shell(&format!("no-such-runner {event}")));
    }
    let fault = assert_fault(&sandbox, &[], "missing-program", "no-such-runner");
    assert_eq!(fault["also_at"].as_array().unwrap().len(), 2, "{fault}");
}

#[test]
fn a_model_switch_is_matched_by_the_new_model() {
    for (matcher, runs) in [("claude-sonnet-.*", true), ("claude-opus-.*", false)] {
        let sandbox = with_hook("PreModelSwitch", matcher, shell("touch canary"));
        sandbox.claude("/model sonnet").run();
        assert_eq!(sandbox.path("canary").exists(), runs);
        assert_eq!(of_kind(&sandbox, &[], "matcher").len(), 0);
    }
}
