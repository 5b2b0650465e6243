use super::*;
use crate::Install;
use crate::testing::Scratch;

fn registering(event: &str, command: &str) -> String {
    json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

fn user_stands_down(scratch: &Scratch, host: Host) -> bool {
    let environment = scratch.environment().with_host(host);
    let environment = environment.with_program("hook-stop");
    let project = environment.with_install(Install::User).project("");
    project.stands_down(EventKind::Stop)
}

#[test]
fn nobody_stands_down_for_another_hosts_registration() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", registering("Stop", "hook-stop"));
    assert!(user_stands_down(&scratch, Host::Claude));
    for host in OTHERS {
        assert!(!user_stands_down(&scratch, host), "{host}");
    }
    let trust = format!(
        "// managed\n{}",
        json!({"trustedFolders": [scratch.root()]})
    );
    scratch.write(scratch.home().join(".copilot/config.json"), trust);
    assert!(user_stands_down(&scratch, Host::Copilot));
}

#[test]
fn gemini_runs_a_projects_hook_if_it_is_trusted_and_not_switched_off() {
    let scratch = Scratch::new();
    let settings = format!("// ours\n{}", registering("AfterAgent", "hook-stop"));
    scratch.write(".gemini/settings.json", settings);
    assert!(!user_stands_down(&scratch, Host::Gemini));

    let sibling = scratch.root().join("any").display().to_string();
    let trust = json!({sibling: "TRUST_PARENT"}).to_string();
    scratch.write(scratch.home().join(".gemini/trustedFolders.json"), trust);
    assert!(user_stands_down(&scratch, Host::Gemini));

    let off = r#"{"hooksConfig": {"disabled": ["hook-stop"]}}"#;
    scratch.write(scratch.home().join(".gemini/settings.json"), off);
    assert!(!user_stands_down(&scratch, Host::Gemini));
}

#[test]
fn codex_runs_a_hook_as_it_was_reviewed() {
    let scratch = Scratch::new();
    let file = scratch.root().join(".codex").join("hooks.json");
    let command = "./gate";
    let register = |timeout: u64| {
        let gate = json!({"type": "command", "command": command, "timeout": timeout, "onFailure": "block"});
        scratch.write(
            &file,
            json!({"hooks": {"PreToolUse": [{"hooks": [gate]}]}}).to_string(),
        );
    };
    let skipped = || load(&scratch.environment(), Host::Codex, scratch.root()).hooks[0].skipped;
    register(20);
    assert_eq!(skipped(), Some(Skipped::Untrusted));

    let config = format!(
        "projects.{}.trust_level = 'trusted'\n\
         hooks.state.{}.trusted_hash = \
         'sha256:8d84e123f25e6b0ba54637d96166d585a4248813523e17a3d1fb8a6f955014b7'",
        json!(scratch.root()),
        json!(format!("{}:pre_tool_use:0:0", file.display())),
    );
    scratch.write(scratch.home().join(".codex/config.toml"), config);
    assert_eq!(skipped(), None);
    register(21);
    assert_eq!(skipped(), Some(Skipped::Unreviewed));
}

#[test]
fn a_file_that_the_host_drops_is_named_with_its_line() {
    let scratch = Scratch::new();
    for (host, file, text, line) in [
        (Host::Gemini, ".gemini/settings.json", "{\n\"a\": 1,}", 2),
        (Host::Copilot, ".github/hooks/a.json", "{\n\n,}", 3),
        (Host::Codex, ".codex/hooks.json", "\u{feff}{}", 1),
        (Host::Gemini, ".gemini/settings.json", "\u{feff}{}", 1),
        (Host::Copilot, ".github/hooks/a.json", "\u{feff}{}", 1),
    ] {
        scratch.write(file, text);
        let broken = load(&scratch.environment(), host, scratch.root()).broken;
        assert_eq!(broken[0].at, At::Line(line), "{broken:?}");
    }
}

/// Whether Codex and Copilot CLI drop a file was measured in the real programs.
#[test]
fn one_wrong_value_costs_the_whole_file() {
    let handler = |more: Value| {
        let mut handler = json!({"type": "command", "command": "true"});
        let more = more.as_object().unwrap().clone();
        handler.as_object_mut().unwrap().extend(more);
        json!({ "hooks": [handler] })
    };
    let matching = |matcher: Value| json!({"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]});
    let prompt = || json!({"hooks": [{"type": "prompt", "prompt": "Done?"}]});
    let http = json!({"hooks": [{"type": "http", "url": "http://localhost/"}]});
    for (event, group, drops) in [
        ("Stop", handler(json!({"timeout": 30})), [false, false]),
        ("Stop", handler(json!({"timeout": "30"})), [true, true]),
        ("Stop", handler(json!({"timeout": 30.0})), [true, false]),
        ("Stop", handler(json!({"timeout": 0})), [false, true]),
        ("Stop", handler(json!({"timeout": null})), [false, true]),
        ("Stop", handler(json!({"type": "Command"})), [true, true]),
        ("Stop", handler(json!({"command": null})), [true, true]),
        ("Stop", handler(json!({"async": "true"})), [true, false]),
        ("Stop", handler(json!({"args": [1]})), [false, true]),
        ("Stop", handler(json!({"note": "x"})), [false, false]),
        ("Stop", json!({"hooks": [{"command": "a"}]}), [true, false]),
        ("Stop", json!({"matcher": "a"}), [false, true]),
        ("Stop", json!("true"), [true, true]),
        ("Stop", prompt(), [false, true]),
        ("SessionStart", prompt(), [false, false]),
        ("PreCompact", http, [true, false]),
        ("Stop", matching(json!("")), [false, false]),
        ("PostToolUse", matching(json!("")), [false, true]),
        ("PostToolUse", matching(json!(["a"])), [true, false]),
        ("ConfigChange", handler(json!({"timeout": "3"})), [false; 2]),
    ] {
        let scratch = Scratch::new();
        let hooks = json!({"hooks": {"SubagentStop": [handler(json!({}))], event: [group]}});
        for file in [".codex/hooks.json", ".claude/settings.json"] {
            scratch.write(file, hooks.to_string());
        }
        let dropped = [Host::Codex, Host::Copilot].map(|host| {
            let loaded = load(&scratch.environment(), host, scratch.root());
            assert_eq!(loaded.hooks.is_empty(), !loaded.broken.is_empty());
            loaded.hooks.is_empty()
        });
        assert_eq!(dropped, drops, "{event}: {group}");
    }
}
