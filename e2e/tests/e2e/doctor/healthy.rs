//! No false faults.

use e2e::{Sandbox, shell};
use serde_json::json;

use super::*;

#[test]
fn a_fresh_init_has_no_finding_and_doctor_leaves_no_trace() {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.hooks_toml("[[check]]\nrun = \"touch checked\"\n");
    let status = sandbox.git(&["status", "--short", "--ignored", "-uall"]);
    for flags in [&[][..], &["--run"]] {
        assert_eq!(findings(&sandbox, flags), [] as [Value; 0]);
    }
    let report = sandbox.hookctl(&["doctor", "--json"]).json();
    // All but the line of shell that looks for the programs.
    let fired = report["fired"].as_u64().unwrap();
    assert!(report["hooks"] == fired + 1 && fired != 0, "{report}");
    assert_eq!(
        sandbox.git(&["status", "--short", "--ignored", "-uall"]),
        status
    );
}

#[test]
fn a_vendored_program_that_is_not_ours_waits_for_run() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init", "--vendor"]).assert_success();
    assert_eq!(findings(&sandbox, &["--run"]), [] as [Value; 0]);
    sandbox.script(".claude/hooks/vendored/hookctl", r#"touch "$HOME/started""#);
    findings(&sandbox, &[]);
    assert!(!sandbox.home().join("started").exists());
    assert!(!faults(&sandbox, &["--run"]).is_empty());
    assert!(sandbox.home().join("started").exists());
}

#[test]
fn a_team_s_own_hooks_have_no_fault() {
    let sandbox = Sandbox::named("Jo's project");
    for program in ["uv", "npx", "jq"] {
        sandbox.stand_in(program, "cat > /dev/null");
    }
    sandbox.script(
        ".claude/hooks/protect.sh",
        "grep -q '\\.env' || exit 0; echo Secret. >&2; exit 2",
    );
    sandbox.write(
        ".claude/hooks/check.py",
        "import json, sys\r\njson.load(sys.stdin)['tool_input']\r\n",
    );
    sandbox.script(sandbox.home().join(".claude/notify.sh"), "true");
    for (event, matcher, command) in [
        (
            "PreToolUse",
            "Edit|MultiEdit|Write",
            r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/protect.sh"#,
        ),
        (
            "PreToolUse",
            "Bash",
            r#"python3 "${CLAUDE_PROJECT_DIR}/.claude/hooks/check.py""#,
        ),
        (
            "PreToolUse",
            "mcp__github__.*",
            r#"jq -r '"\(.tool_name) - \(.x // "none")"' >> ~/mcp.log"#,
        ),
        (
            "PreToolUse",
            "mcp__db__query",
            r#"python3 -c "import json; json.load(open(0))['tool_input']['sql']""#,
        ),
        ("PreToolUse", "mcp__git__.*", "grep -q mcp__git__"),
        (
            "PreToolUse",
            "Bash",
            "grep -q 'rm -rf' && echo No. >&2 && exit 2",
        ),
        ("SessionStart", "", r#"echo "It's the; source of truth""#),
        ("Notification", "", "command -v no-notify && no-notify hi"),
        ("PreToolUse", "*", "uv run .claude/hooks/check.py --log"),
        (
            "PostToolUse",
            "Edit|Write",
            "jq -r '.tool_input.file_path' | xargs npx prettier --write; echo formatted",
        ),
        (
            "PostToolUse",
            "Write",
            r#"jq -r .f | { read f; if echo "$f" | grep -q '\.go$'; then no-gofmt -w "$f"; fi; }"#,
        ),
        ("PostToolUse", "Read", "python3 - <<PY\nsource = 1\nPY"),
        ("UserPromptSubmit", "", "npx -y @team/hooks@latest prompt"),
        (
            "SessionStart",
            "startup|compact",
            r#"echo "On $(git branch --show-current)"; echo A=1 >> "$CLAUDE_ENV_FILE""#,
        ),
        (
            "Notification",
            "permission_prompt",
            "~/.claude/notify.sh 'Claude needs you'",
        ),
        ("Stop", "", "no-afplay done.wav 2>/dev/null || true"),
        (
            "SessionEnd",
            "",
            r#"echo '{"continue": true, "suppressOutput": true}'"#,
        ),
    ] {
        sandbox.register(event, matcher, shell(command));
    }
    sandbox.register(
        "Stop",
        "",
        json!({"type": "prompt", "prompt": "Done? $ARGUMENTS"}),
    );
    sandbox.register(
        "SubagentStop",
        "reviewer",
        json!({"type": "agent", "prompt": "Check."}),
    );
    sandbox.register(
        "PostToolUse",
        "",
        json!({"type": "mcp_tool", "server": "s", "tool": "t"}),
    );

    let found = findings(&sandbox, &["--run"]);
    assert!(
        found.iter().all(|finding| finding["severity"] == "warning"),
        "{found:#?}"
    );
    assert!(found.iter().any(|finding| finding["kind"] == "fails-open"));
}

#[test]
fn a_hooks_toml_that_nothing_serves_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nrun = \"true\"\n");
    let kinds = || {
        findings(&sandbox, &[])
            .into_iter()
            .map(|finding| finding["kind"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(), ["not-registered"]);
    sandbox.hookctl(&["init", "--user"]).assert_success();
    assert_eq!(kinds(), ["not-trusted"]);
    sandbox.hookctl(&["trust"]).assert_success();
    assert!(kinds().is_empty());
}
