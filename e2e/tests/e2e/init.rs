//! `hookctl init` and `hookctl uninstall`.

use std::fs;

use e2e::{Sandbox, bash, say, tool};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = ".claude/hooks.toml";

/// Settings with someone's own hook, own rules and own layout.
const THEIRS: &str = "\u{feff}{\r
\t\"model\":   \"opus\",\r
\t\"permissions\": {\r
\t\t\"deny\": [\r
\t\t\t\"Read(.env)\"\r
\t\t]\r
\t},\r
\t\"hooks\": {\r
\t\t\"Stop\": [\r
\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"true # hook-stop\"}]}\r
\t\t]\r
\t}\r
}\r
";

fn parse(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn one_command_gives_the_three_gates_and_the_context() {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.write("draft.txt", "saved");
    sandbox.write(".env", "TOKEN=hunter2");
    sandbox.write(".env.example", "TOKEN=fill-me-in");
    sandbox.script("upper", r#"tr a-z A-Z <"$1" >"$1.new" && mv "$1.new" "$1""#);
    sandbox.hooks_toml(
        r#"
        [[format]]
        files = ["*.ts"]
        run = "./upper {file}"

        [[check]]
        run = "test -f fixed || { echo one red test | tr a-z A-Z; exit 1; }"

        [[context]]
        on = ["startup"]
        text = "The walrus ships on Monday."
        "#,
    );
    let init = sandbox.hookctl(&["init"]).assert_success();
    assert!(init.says("git reset --hard: denied"), "{init}");
    sandbox.commit();
    sandbox.write("draft.txt", "unsaved");

    let replies = [
        bash("git reset --hard"),
        bash("cat .env"),
        tool("Read", json!({"file_path": sandbox.path(".env")})),
        tool("Read", json!({"file_path": sandbox.path(".env.example")})),
        tool(
            "Write",
            json!({"file_path": sandbox.path("a b.ts"), "content": "let a"}),
        ),
        say("finished"),
        bash("touch fixed"),
        say("now it is green"),
    ];
    let run = sandbox.claude("go").replies(replies).run();

    assert_eq!(sandbox.read("draft.txt"), "unsaved", "{run}");
    assert!(!run.saw("hunter2") && run.saw("fill-me-in"), "{run}");
    assert_eq!(sandbox.read("a b.ts"), "LET A", "{run}");
    assert!(run.saw("ONE RED TEST") && sandbox.exists("fixed"), "{run}");
    assert!(run.saw("The walrus ships on Monday."), "{run}");
}

#[test]
fn a_secret_named_in_a_prompt_stays_out_but_a_template_gets_in() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[guard]\nsecrets = [\"config/prod.yml\"]\n");
    let files = [".env", "api/.env.local", "config/prod.yml", ".env.example"];
    for (index, file) in files.iter().enumerate() {
        sandbox.write(file, format!("value-{index}"));
    }
    let prompt = format!("look at @{}", files.join(" and @"));
    let seen = || {
        let run = sandbox.claude(&prompt).run();
        [0, 1, 2, 3].map(|index| run.saw(&format!("value-{index}")))
    };
    assert_eq!(seen(), [true; 4]);
    sandbox.hookctl(&["init"]).assert_success();
    assert_eq!(seen(), [false, false, false, true]);
}

#[test]
fn without_its_programs_init_says_so_and_the_host_stops_calls() {
    let mut sandbox = Sandbox::new();
    sandbox.hide_programs();
    let init = sandbox.hookctl(&["init"]);
    assert!(init.code == 1 && init.says("not on PATH"), "{init}");

    let run = sandbox.claude("go").replies([bash("touch made")]).run();
    assert!(!sandbox.exists("made"), "{run}");
}

#[test]
fn the_persons_settings_stay_and_come_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    sandbox.write(CONFIG, "# mine\r\n");
    sandbox.hookctl(&["init"]).assert_success();

    let after = sandbox.read(SETTINGS);
    for line in THEIRS.lines() {
        assert!(after.contains(line), "{line:?} is gone from {after}");
    }
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    assert_eq!(after.matches("\"Read(.env)\"").count(), 1);
    let guard = &parse(&after)["hooks"]["PreToolUse"][0]["hooks"][0];
    assert_eq!(
        (&guard["args"], &guard["onFailure"]),
        (&json!([]), &json!("block"))
    );

    sandbox.hookctl(&["init"]).assert_success();
    assert_eq!(sandbox.read(SETTINGS), after);

    sandbox.hookctl(&["uninstall"]).assert_success();
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
    assert_eq!(sandbox.read(CONFIG), "# mine\r\n");
}

#[test]
fn uninstall_keeps_what_was_added_after_init() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init"]).assert_success();
    let mut settings = parse(&sandbox.read(SETTINGS));
    let logger = json!({"type": "command", "command": "./log"});
    settings["hooks"]["Stop"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(logger.clone());
    settings["permissions"]["deny"]
        .as_array_mut()
        .unwrap()
        .push("WebFetch".into());
    sandbox.settings(&settings);

    sandbox.hookctl(&["uninstall"]).assert_success();
    let expected =
        json!({"hooks": {"Stop": [{"hooks": [logger]}]}, "permissions": {"deny": ["WebFetch"]}});
    assert_eq!(parse(&sandbox.read(SETTINGS)), expected);
}

#[test]
fn init_opens_no_file_that_the_person_has_denied() {
    let sandbox = Sandbox::new();
    sandbox.settings(&json!({"permissions": {"deny": ["Read(./.env*)"]}}));
    sandbox.hookctl(&["init"]).assert_success();
    assert!(!sandbox.read(SETTINGS).contains("Read(!"));
}

#[test]
fn settings_that_the_host_cannot_read_are_left_alone() {
    for (text, cause) in [
        (
            "{\n\"model\": \"opus\",\n}",
            "settings.json:3: trailing comma",
        ),
        ("{\n// mine\n}", "settings.json:2:"),
        ("[]", "JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"permissions": {"deny": "x"}}"#, "`deny` is not a list"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        let init = sandbox.hookctl(&["init"]);
        assert!(init.code == 1 && init.says(cause), "{init}");
        assert_eq!(sandbox.read(SETTINGS), text);
        assert!(!sandbox.exists(CONFIG));
    }
}

#[test]
fn init_claims_no_proof_from_a_file_that_the_host_refuses_for_a_value() {
    for (settings, cause) in [
        (
            json!({"permissions": {"defaultMode": "yolo"}}),
            "defaultMode",
        ),
        (
            json!({"hooks": {"PreToolUse": [{"matcher": ["Bash"], "hooks": []}]}}),
            "`matcher` is not a string",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.settings(&settings);
        let init = sandbox.hookctl(&["init"]);
        assert!(init.code == 1 && init.says(cause), "{init}");
        assert!(!init.says("denied"), "{init}");
    }
}

#[test]
fn init_reports_what_would_keep_the_hooks_from_working() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    sandbox.hooks_toml("\n[guard]\nstrcit = true\n");
    let init = sandbox.hookctl(&["init"]);
    assert_eq!(init.code, 1);
    assert!(
        init.says("disableAllHooks") && init.says("strcit"),
        "{init}"
    );
}

#[test]
fn init_says_when_git_ignores_what_the_team_needs() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", ".claude/\n");
    let advice = "git add -f .claude/hooks.toml .claude/settings.json`";
    assert!(sandbox.hookctl(&["init"]).assert_success().says(advice));
    sandbox.git(&["add", "--force", ".claude"]);
    assert!(!sandbox.hookctl(&["init"]).says("git add"));
}

#[test]
fn init_does_not_claim_learning_that_a_later_file_switches_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks.local.toml", "learning.enabled = false");
    let init = sandbox.hookctl(&["init", "--learning"]);
    assert!(init.code == 1 && init.says("Learning stays off"), "{init}");
}

#[test]
fn init_does_not_write_through_a_link_to_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{}");
    std::os::unix::fs::symlink("../shared.toml", sandbox.path(".claude/hooks.toml")).unwrap();
    for arguments in [&["init"][..], &["init", "--learning"]] {
        let init = sandbox.hookctl(arguments);
        assert!(init.code == 1 && init.says("does not exist"), "{init}");
        assert!(!sandbox.exists("shared.toml"));
    }
}

#[test]
fn a_dry_run_writes_nothing_and_no_run_fills_the_log() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .hookctl(&["init", "--dry-run", "--json"])
        .assert_success()
        .json();
    assert_eq!(report["files"][1]["change"], "created");
    assert!(!sandbox.exists(".claude"));

    sandbox.hookctl(&["init"]).assert_success();
    assert!(!sandbox.home().join(".claude").exists());
    sandbox.hookctl(&["uninstall"]).assert_success();
    assert!(!sandbox.exists(SETTINGS) && sandbox.exists(CONFIG));
}

#[test]
fn a_local_install_shows_nowhere_in_git() {
    let sandbox = Sandbox::new();
    sandbox
        .hookctl(&["init", "--local", "--learning"])
        .assert_success();
    assert!(
        sandbox
            .read(".claude/settings.local.json")
            .contains("hook-stop")
    );
    assert!(
        sandbox
            .read(".claude/hooks.local.toml")
            .contains("enabled = true")
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_users_settings_are_written_only_with_the_flag_that_asks_for_trust() {
    let sandbox = Sandbox::new();
    let refused = sandbox.hookctl(&["init", sandbox.home().to_str().unwrap()]);
    assert!(refused.code == 1 && refused.says("--user"), "{refused}");

    sandbox.hookctl(&["init", "--user"]).assert_success();
    let settings = parse(&fs::read_to_string(sandbox.home().join(SETTINGS)).unwrap());
    assert_eq!(
        settings["hooks"]["Stop"][0]["hooks"][0]["args"],
        json!(["--user"])
    );
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn the_hooks_get_more_time_than_their_checks() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.hooks_toml("[[check]]\nrun = \"make\"\ntimeout = 7200\n");
    sandbox.hookctl(&["init"]).assert_success();
    let settings = parse(&sandbox.read(SETTINGS));
    assert!(settings["hooks"]["Stop"][0]["hooks"][0]["timeout"].as_u64() > Some(7200));
}

#[test]
fn a_second_run_changes_nothing_however_many_checks_the_first_found() {
    let sandbox = Sandbox::new();
    for package in 0..14 {
        let manifest = r#"{"scripts": {"test": "jest"}}"#;
        sandbox.write(format!("p{package}/package.json"), manifest);
    }
    sandbox.hookctl(&["init"]).assert_success();
    let first = sandbox.read(SETTINGS);
    sandbox.hookctl(&["init"]).assert_success();
    assert_eq!(sandbox.read(SETTINGS), first);
}

#[test]
fn uninstall_gives_back_empty_lists_and_one_line_layouts() {
    for text in [
        "",
        "{}\n",
        r#"{"model":"opus","hooks":{"Stop":[]},"permissions":{"deny":["WebFetch"]}}"#,
        "{\n  \"permissions\": {\n    \"deny\": [],\n    \"ask\": []\n  }\n}\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        for command in ["init", "init", "uninstall"] {
            sandbox.hookctl(&[command]).assert_success();
        }
        assert_eq!(sandbox.read(SETTINGS), text);

        sandbox.hookctl(&["init"]).assert_success();
        let edited = sandbox.read(SETTINGS).replacen('{', r#"{"later": 1,"#, 1);
        sandbox.write(SETTINGS, edited);
        sandbox.hookctl(&["uninstall"]).assert_success();
        assert_eq!(parse(&sandbox.read(SETTINGS))["later"], 1);
    }
}

#[test]
fn the_proof_runs_none_of_the_projects_checks() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nrun = 'touch ran'\nbefore = ['git']");
    sandbox.hookctl(&["init"]).assert_success();
    assert!(!sandbox.exists("ran"));
}

#[test]
fn the_shared_file_gets_what_was_detected_after_a_local_install_too() {
    let sandbox = Sandbox::new();
    sandbox.write("go.mod", "module shop");
    sandbox.hookctl(&["init", "--local"]).assert_success();
    sandbox.hookctl(&["init"]).assert_success();
    assert!(sandbox.read(CONFIG).contains("gofmt"));

    let vendored = sandbox.hookctl(&["init", "--vendor"]);
    assert!(
        vendored.code == 1 && vendored.says("done twice"),
        "{vendored}"
    );
}
