//! Hooks outside the project's settings.

use e2e::{Output, Sandbox, shell, subagent};
use serde_json::json;

use super::*;

fn markdown(matcher: &str) -> String {
    format!(
        "---\nname: careful\ndescription: d\nhooks:\n  PreToolUse:\n    - matcher: {matcher}\n      \
         hooks:\n        - type: command\n          command: exit 2\n---\nGo."
    )
}

fn install_plugin(sandbox: &Sandbox, files: &[(&str, String)]) {
    let market = json!({"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "gates", "source": "./gates"}]});
    sandbox.write("market/.claude-plugin/marketplace.json", market.to_string());
    sandbox.write(
        "market/gates/.claude-plugin/plugin.json",
        r#"{"name": "gates"}"#,
    );
    sandbox.script("market/gates/gate", "exit 2");
    for (name, text) in files {
        sandbox.write(format!("market/gates/{name}"), text);
    }
    for arguments in [
        &["marketplace", "add", "./market"][..],
        &["install", "gates@team"],
    ] {
        Output::of(sandbox.command("claude").arg("plugin").args(arguments), "").assert_success();
    }
}

#[test]
fn an_installed_plugin() {
    let hooks = |name| {
        format!(
            "{:#}",
            gate(
                "Bash",
                shell(&format!(r#""${{CLAUDE_PLUGIN_ROOT}}/{name}""#))
            )
        )
    };
    let sandbox = Sandbox::new();
    install_plugin(&sandbox, &[("hooks/hooks.json", hooks("gate"))]);
    assert_alive(&sandbox);
    assert!(sandbox.hookctl(&["map"]).says("plugin gates"));

    let sandbox = Sandbox::new();
    let manifest = json!({"name": "gates", "hooks": ["./more.json"]});
    install_plugin(
        &sandbox,
        &[
            ("more.json", hooks("gone")),
            (".claude-plugin/plugin.json", manifest.to_string()),
        ],
    );
    assert_dead(&sandbox, "missing-program", "gone");
    sandbox.settings(&json!({"enabledPlugins": {"gates@team": false}}));
    assert!(findings(&sandbox, &[]).is_empty());
}

#[test]
fn a_skill_s_front_matter() {
    for (matcher, fault) in [
        ("Bash", None),
        ("bash", Some("matcher")),
        ("\"Bash\" x", Some("front-matter")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/skills/careful/SKILL.md", markdown(matcher));
        let run = sandbox
            .claude("/careful")
            .replies([bash("touch canary")])
            .run();
        assert_eq!(sandbox.exists("canary"), fault.is_some(), "{run}");
        match fault {
            Some(kind) => drop(assert_fault(&sandbox, &[], kind, matcher)),
            None => assert!(faults(&sandbox, &[]).is_empty()),
        }
    }
}

#[test]
fn an_agent_s_front_matter() {
    let runs = |sandbox: &Sandbox, agent| {
        let run = sandbox
            .claude("go")
            .replies([subagent(agent, "go"), bash("touch canary")])
            .run();
        assert!(
            run.requests.iter().any(|request| request.is_subagent()),
            "{run}"
        );
        sandbox.exists("canary")
    };
    let sandbox = Sandbox::new();
    let file = sandbox.write(
        sandbox.home().join(".claude/agents/careful.md"),
        markdown("Bash"),
    );
    assert!(!runs(&sandbox, "careful") && faults(&sandbox, &[]).is_empty());
    sandbox.write(file, markdown("bash"));
    assert!(runs(&sandbox, "careful"));
    assert_fault(&sandbox, &[], "matcher", "bash");

    let sandbox = Sandbox::new();
    install_plugin(&sandbox, &[("agents/careful.md", markdown("Bash"))]);
    assert!(runs(&sandbox, "gates:careful"));
    assert_fault(&sandbox, &[], "front-matter", "hooks:");
}
