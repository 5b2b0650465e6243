//! `init`, `uninstall`, `doctor` and `map` for the other hosts. No host is started here.

use e2e::{Output, Sandbox};
use hook_core::Host;
use hook_core::event::PreToolUse;
use hook_core::testing::Sample;
use hook_project::hosts::OTHERS;
use serde_json::{Value, json};

const ALL: &str = "codex,gemini,copilot";

fn kinds(doctor: &Output) -> Vec<String> {
    let findings = doctor.json()["findings"].as_array().cloned().unwrap();
    let kind = |it: &Value| it["kind"].as_str().unwrap().to_owned();
    findings.iter().map(kind).collect()
}

fn group(handler: Value) -> Value {
    let mut whole = json!({"type": "command", "command": "true"});
    whole
        .as_object_mut()
        .unwrap()
        .extend(handler.as_object().unwrap().clone());
    json!([{"hooks": [whole]}])
}

#[test]
fn init_keeps_what_is_there_and_uninstall_gives_it_back_exactly() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("");
    let gemini = "\u{feff}// Ours.\r\n{\r\n\t\"ui\": {\"theme\": \"Dark\"}, \"hooks\": {}\r\n}";
    sandbox.write(".gemini/settings.json", gemini);
    let theirs = json!({"hooks": {"Stop": group(json!({"command": "./notify"}))}});
    sandbox.write(".codex/hooks.json", theirs.to_string());
    sandbox.commit();

    let dry = sandbox
        .hookctl(&["init", "--host", ALL, "--dry-run"])
        .assert_success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "", "{dry}");
    let init = sandbox.hookctl(&["init", "--host", ALL]).assert_success();
    assert!(
        init.says("review the hooks") && init.says("Sample calls in Gemini CLI"),
        "{init}"
    );
    assert!(
        !sandbox.exists(".claude/settings.json") && !sandbox.exists(sandbox.home().join(".codex"))
    );
    let codex: Value = serde_json::from_str(&sandbox.read(".codex/hooks.json")).unwrap();
    assert_eq!(codex["hooks"]["Stop"][0], theirs["hooks"]["Stop"][0]);
    let gemini = sandbox.read(".gemini/settings.json");
    assert!(gemini.starts_with("// Ours.") && gemini.contains("3600000"));

    let again = sandbox.hookctl(&["init", "--host", ALL, "--json"]).json();
    let files = again["files"].as_array().unwrap();
    assert!(
        files.iter().all(|it| it["change"] == "unchanged"),
        "{again}"
    );

    sandbox.hookctl(&["uninstall"]).assert_success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert!(!sandbox.exists(".github"));
}

#[test]
fn copilot_cli_never_gets_a_second_set_of_hooks() {
    let sandbox = Sandbox::new();
    sandbox
        .hookctl(&["init", "--host", "copilot"])
        .assert_success();
    assert!(sandbox.exists(".github/hooks/hookctl.json"));
    for arguments in [&["init"][..], &["init", "--host", "copilot"]] {
        sandbox.hookctl(arguments).assert_success();
        assert!(!sandbox.exists(".github") && sandbox.exists(".claude/settings.json"));
    }
}

#[test]
fn copilot_cli_gets_its_own_file_while_it_drops_the_settings_for_claude_code() {
    let prompt = json!({"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]}});
    for (settings, cause) in [
        ("\u{feff}{}".to_owned(), "byte order mark"),
        (prompt.to_string(), "`hooks.Stop.0.hooks.0.type`"),
    ] {
        let sandbox = Sandbox::new();
        let found = || kinds(&sandbox.hookctl(&["doctor", "--json"]));
        sandbox.write(".claude/settings.json", settings);
        sandbox.hookctl(&["init"]).assert_success();
        assert_eq!(found(), [""; 0]);
        sandbox.set_up_host(Host::Copilot);
        assert_eq!(found(), ["host-settings"]);

        let init = sandbox.hookctl(&["init", "--host", "copilot"]);
        assert!(init.code == 0 && init.says(cause), "{init}");
        assert!(sandbox.exists(".github/hooks/hookctl.json"));
        assert_eq!(found(), [""; 0]);

        sandbox.write(".claude/settings.json", "{}");
        sandbox.hookctl(&["init"]).assert_success();
        assert!(!sandbox.exists(".github"));
    }
}

#[test]
fn a_value_for_which_codex_drops_its_file_is_a_fault() {
    let sandbox = Sandbox::new();
    let theirs = json!({"hooks": {"Stop": group(json!({"timeout": "30"}))}});
    sandbox.write(".codex/hooks.json", format!("{theirs:#}"));
    let init = sandbox.hookctl(&["init", "--host", "codex"]);
    let text = sandbox.read(".codex/hooks.json");
    let line = 1 + text.lines().position(|it| it.contains("\"30\"")).unwrap();
    let fault = format!("hooks.json:{line}: `hooks.Stop.0.hooks.0.timeout` must be a whole number");
    assert!(init.code == 1 && init.says(&fault), "{init}");
    assert!(sandbox.hookctl(&["doctor"]).says(&fault));
}

#[test]
fn uninstall_names_the_scopes_that_still_have_hooks() {
    let sandbox = Sandbox::new();
    let init = ["init", "--user", "--host", "codex"];
    sandbox.hookctl(&init).assert_success();
    let names_it = |flags: &[&str]| {
        let uninstall = sandbox.hookctl(&[&["uninstall"], flags].concat());
        uninstall.says("`hookctl uninstall --user`")
    };
    assert!(names_it(&[]) && !names_it(&["--host", "gemini"]));
    assert!(!names_it(&["--user"]) && !names_it(&[]));
}

#[test]
fn plain_init_names_the_hosts_that_it_finds_and_a_broken_file_stops_all_writing() {
    let sandbox = Sandbox::new();
    sandbox.set_up_host(Host::Codex);
    sandbox.write(".gemini/settings.json", "{\n\"a\": 1,}");
    let refused = sandbox.hookctl(&["init", "--host", "claude,codex,gemini"]);
    assert!(
        refused.code == 1 && refused.says("settings.json:2"),
        "{refused}"
    );
    assert!(!sandbox.exists(".claude") && !sandbox.exists(".codex"));

    let init = sandbox.hookctl(&["init"]).assert_success();
    assert!(init.says("hookctl init --host codex,gemini"), "{init}");
    sandbox.hookctl(&["uninstall"]).assert_success();
}

#[test]
fn the_vendored_programs_stay_while_a_host_starts_them() {
    let sandbox = Sandbox::new();
    sandbox
        .hookctl(&["init", "--vendor", "--host", "claude,gemini"])
        .assert_success();
    sandbox
        .hookctl(&["uninstall", "--host", "claude"])
        .assert_success();
    assert!(sandbox.exists(".claude/hooks/vendored/hookctl"));
    sandbox
        .hookctl(&["uninstall", "--host", "gemini"])
        .assert_success();
    assert!(!sandbox.exists(".claude/hooks/vendored"));
}

#[test]
fn doctor_and_map_find_each_hosts_traps() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init", "--host", ALL]).assert_success();
    let elsewhere = sandbox.hookctl(&["doctor", "--json"]).assert_success();
    assert_eq!(kinds(&elsewhere), ["untrusted-folder"; 3]);
    OTHERS
        .into_iter()
        .for_each(|host| sandbox.set_up_host(host));
    assert_eq!(
        kinds(&sandbox.hookctl(&["doctor", "--json"])),
        ["unreviewed"]
    );
    sandbox.hookctl(&["uninstall"]).assert_success();

    let deny = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'"#;
    sandbox.script("gate.sh", deny);
    let gate = || group(json!({"command": "./gate.sh"}));
    let mut on_bash = group(json!({}));
    on_bash[0]["matcher"] = "Bash".into();
    let twice = json!([{"type": "command", "bash": "true"}, {"type": "command", "bash": "true"}]);
    let (gemini, copilot) = (".gemini/settings.json", ".github/hooks/a.json");
    for (file, hooks, kind) in [
        (
            gemini,
            json!({"BeforeTool": group(json!({"timeout": 30}))}),
            "timeout-unit",
        ),
        (
            gemini,
            json!({"PreToolUse": group(json!({}))}),
            "unknown-event",
        ),
        (gemini, json!({"BeforeTool": on_bash}), "matcher"),
        (gemini, json!({"BeforeTool": gate()}), "other-dialect"),
        (
            gemini,
            json!({"AfterAgent": group(json!({"command": "./gone"}))}),
            "missing-program",
        ),
        (
            gemini,
            json!({"AfterAgent": [{"type": "command", "command": "true"}]}),
            "host-settings",
        ),
        (copilot, json!({"preToolUse": gate()}), "other-dialect"),
        (
            copilot,
            json!({"Stop": group(json!({"args": ["a"]}))}),
            "args-dropped",
        ),
        (
            copilot,
            json!({"Stop": group(json!({"timeout": 60000}))}),
            "timeout-unit",
        ),
        (copilot, json!({"agentStop": twice}), "runs-twice"),
    ] {
        let path = sandbox.write(file, json!({"hooks": hooks}).to_string());
        for flags in [&["doctor", "--json"][..], &["doctor", "--json", "--run"]] {
            let mut found = kinds(&sandbox.hookctl(flags));
            found.retain(|it| it != "not-registered");
            assert_eq!(found, [kind], "{hooks} {flags:?}");
        }
        std::fs::remove_file(path).unwrap();
    }

    sandbox.script("top.sh", r#"echo '{"permissionDecision": "deny"}'"#);
    for (command, kind) in [
        ("\"$CLAUDE_PROJECT_DIR\"/gate.sh", Some("unset-variable")),
        ("${CLAUDE_PROJECT_DIR:-.}/gate.sh", None),
        ("./top.sh", Some("other-dialect")),
    ] {
        let hooks = json!({"PreToolUse": group(json!({ "command": command }))});
        let path = sandbox.write(".codex/hooks.json", json!({"hooks": hooks}).to_string());
        let mut found = kinds(&sandbox.hookctl(&["doctor", "--json"]));
        found.retain(|it| it != "not-registered" && it != "unreviewed");
        assert_eq!(found, kind.as_slice(), "{command}");
        std::fs::remove_file(path).unwrap();
    }

    sandbox.write(
        ".codex/config.toml",
        "\n[[hooks.Stop]]\nhooks = [{type = 'command', command = 'notify'}]",
    );
    let map = sandbox.hookctl(&["map"]).assert_success();
    assert!(
        map.says("config.toml:3") && map.says("Codex: [unreviewed] notify"),
        "{map}"
    );
}

#[test]
fn allow_lets_through_what_a_teams_own_policy_asked_about() {
    let sandbox = Sandbox::new();
    let gate = e2e::example("custom_gate");
    for host in [Host::Codex, Host::Gemini] {
        let query = Sample::<PreToolUse>::tool("mcp__db__query", json!({}));
        let query = query.host(host).in_dir(sandbox.project());
        let fire = || query.run_command(&mut sandbox.command(&gate));
        fire().assert_denied("hookctl allow");
        sandbox.hookctl(&["allow"]).assert_success();
        fire().assert_runs();
        fire().assert_denied("hookctl allow");
    }
}
