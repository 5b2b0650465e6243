use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// Files under `home/`, `managed/` and `project/`.
fn read(files: &[(&str, String)]) -> (TempDir, Scopes) {
    let temp = TempDir::new().unwrap();
    let root = dunce::canonicalize(temp.path()).unwrap();
    fs::create_dir(root.join("project")).unwrap();
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let scopes = Scopes::read(
        Environment::new(root.join("home")).with_managed_dir(root.join("managed")),
        &root.join("project"),
    );
    (temp, scopes)
}

fn with_hook(mut settings: Value) -> String {
    settings["hooks"] = json!({"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]});
    settings.to_string()
}

fn loaded(scopes: &Scopes) -> Vec<String> {
    scopes.loaded().map(|hook| hook.scope.to_string()).collect()
}

#[test]
fn managed_settings_decide_whose_hooks_run() {
    for (managed, local, expected) in [
        (
            json!({}),
            json!({}),
            &["user", "local", "managed", "managed"][..],
        ),
        (
            json!({}),
            json!({"disableAllHooks": true}),
            &["managed", "managed"],
        ),
        (
            json!({"allowManagedHooksOnly": true}),
            json!({}),
            &["managed", "managed"],
        ),
        (
            json!({"strictPluginOnlyCustomization": ["hooks"]}),
            json!({}),
            &["managed", "managed"],
        ),
        (
            json!({"disableAllHooks": true}),
            json!({"disableAllHooks": false}),
            &[],
        ),
    ] {
        let (_temp, scopes) = read(&[
            ("managed/managed-settings.json", with_hook(managed)),
            (
                "managed/managed-settings.d/10-audit.json",
                with_hook(json!({})),
            ),
            ("home/.claude/settings.json", with_hook(json!({}))),
            ("project/.claude/settings.local.json", with_hook(local)),
        ]);
        assert_eq!(loaded(&scopes), expected);
        assert_eq!(scopes.findings.is_empty(), expected.len() == 4);
    }
}

#[test]
fn lines_are_found_however_the_file_was_saved() {
    let json = r#"{
        "hooks": {"Stop": [{
            "matcher": "größe",
            "hooks": [{"type": "command",
                "command": "true"}]
    }]}}"#;
    let markdown = "---\ndescription: Use when: asked\nhooks:\n  Stop:\n    # note\n    - matcher: x\n      \
        hooks:\n        - type: command\n          timeout: 5\n          command: \"true\"\nname: named\n---\n";
    let savings: [fn(&str) -> String; 2] = [str::to_owned, |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    }];
    for save in savings {
        let (_temp, scopes) = read(&[
            ("project/.claude/settings.json", save(json)),
            ("project/.claude/skills/billing/SKILL.md", save(markdown)),
            ("home/.claude/agents/team/file.md", save(markdown)),
        ]);
        let describe = |hook: &Hook| {
            format!(
                "{} {} {} {}",
                hook.scope, hook.event, hook.matcher_place.line, hook.place.line
            )
        };
        let found: Vec<_> = scopes.hooks.iter().map(describe).collect();
        assert_eq!(
            found,
            [
                "project Stop 3 5",
                "skill billing Stop 6 10",
                "agent named SubagentStop 6 10"
            ]
        );
        assert_eq!(scopes.findings, []);
    }
}

#[test]
fn a_file_that_is_no_object_is_a_finding_and_a_blank_one_is_not() {
    for (text, expected) in [
        ("[]", 1),
        ("{\"a\": ", 1),
        ("\u{0}", 1),
        (&"[".repeat(100_000), 1),
        (" \n", 0),
    ] {
        let (_temp, scopes) = read(&[("project/.claude/settings.json", text.to_owned())]);
        assert_eq!(scopes.findings.len(), expected, "{text:.20}");
    }
}
