//! A user-wide install, `hookctl trust`, and two installs together.

use e2e::{Run, Sandbox, exec, tool};
use serde_json::json;

const CONFIG: &str = "[[format]]\nfiles = ['*.txt']\nrun = 'printf + >> {file}'\n\
                      [[context]]\nrun = 'printf + >> starts'\n";
const PROGRAMS: [(&str, &str); 2] = [
    ("SessionStart", "hook-sessionstart"),
    ("PostToolUse", "hook-posttooluse"),
];

fn user_wide() -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(CONFIG);
    let mut settings = json!({});
    for (event, program) in PROGRAMS {
        let handler = json!({"type": "command", "command": program, "args": ["--user"]});
        settings["hooks"][event] = json!([{"hooks": [handler]}]);
    }
    sandbox.write(
        sandbox.home().join(".claude/settings.json"),
        settings.to_string(),
    );
    sandbox
}

/// A session that starts in `dir` and writes `a` to a new file.
fn write_in(sandbox: &Sandbox, dir: &str, file: &str) -> Run {
    let write = tool(
        "Write",
        json!({"file_path": sandbox.path(file), "content": "a"}),
    );
    sandbox.claude("go").in_dir(dir).replies([write]).run()
}

#[test]
fn a_projects_lines_run_from_trust_until_they_change() {
    let sandbox = user_wide();
    let run = write_in(&sandbox, "", "1.txt");
    assert!(
        run.told_person("hookctl trust") && !sandbox.exists("starts"),
        "{run}"
    );

    let shown = sandbox.hookctl(&["trust"]).assert_success();
    assert!(
        shown.says("printf + >> {file}") && shown.says("hooks.toml:4"),
        "{shown}"
    );
    write_in(&sandbox, "", "2.txt");

    sandbox.hooks_toml(&CONFIG.replace(">> starts", ">> elsewhere"));
    write_in(&sandbox, "", "3.txt");
    let files = ["1.txt", "2.txt", "3.txt", "starts"].map(|file| sandbox.read(file));
    assert_eq!(files, ["a", "a+", "a", "+"]);
    assert!(!sandbox.exists("elsewhere"));
}

#[test]
fn with_a_project_install_too_the_work_is_done_once() {
    let sandbox = user_wide();
    for (event, program) in PROGRAMS {
        sandbox.register(event, "", exec(program));
    }
    let run = write_in(&sandbox, "", "1.txt");
    assert!(!run.told_person("hookctl trust"), "{run}");

    sandbox.hookctl(&["trust"]).assert_success();
    write_in(&sandbox, "", "2.txt");
    // Started in a subfolder, the host skips the project's settings, so the user's install steps in.
    sandbox.write("api/keep", "");
    write_in(&sandbox, "api", "api/3.txt");
    let files = ["1.txt", "2.txt", "api/3.txt", "starts"].map(|file| sandbox.read(file));
    assert_eq!(files, ["a+", "a+", "a+", "+++"]);
}

#[test]
fn two_installs_log_a_denial_and_give_a_note_once() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[rule]]\nid = 'x'\ncommand = 'ls'\ndecision = 'note'\nreason = 'walrus'");
    sandbox.hookctl(&["init", "--user"]).assert_success();
    sandbox.hookctl(&["init"]).assert_success();
    let replies = ["git reset --hard", "ls"].map(e2e::bash);
    let run = sandbox.claude("go").replies(replies).run();
    let last = run.requests.last().unwrap().text();
    assert_eq!(last.matches("walrus").count(), 1, "{run}");
    let log = sandbox.hookctl(&["log"]);
    assert!(log.says("2 decisions\n"), "{log}");
}

#[test]
fn a_project_with_its_own_install_is_not_called_untrusted() {
    for host in ["claude", "gemini"] {
        let sandbox = Sandbox::new();
        let says = |text| sandbox.hookctl(&["trust", "--dry-run"]).says(text);
        sandbox
            .hookctl(&["init", "--host", host, "--user"])
            .assert_success();
        assert!(says("Not trusted"), "{host}");
        sandbox.hookctl(&["init", "--host", host]).assert_success();
        assert!(says("No trust needed"), "{host}");
    }
}

#[test]
fn trust_can_be_previewed_and_withdrawn_and_refuses_a_broken_file() {
    let sandbox = user_wide();
    let trust = |flags: &[&str]| sandbox.hookctl(&[&["trust", "--json"], flags].concat());
    let preview = trust(&["--dry-run"]).json();
    assert_eq!(
        (&preview["trusted"], &preview["requests"][1]["new"]),
        (&json!(false), &json!(true))
    );
    assert_eq!(trust(&[]).json()["trusted"], true);
    assert_eq!(trust(&["--revoke"]).json()["trusted"], false);
    assert_eq!(
        sandbox.git(&["status", "--porcelain", "-uall"]).trim(),
        "?? .claude/hooks.toml"
    );

    sandbox.hooks_toml("[[formatt]]");
    let refused = trust(&[]);
    assert!(
        refused.code == 1 && refused.says("did you mean `format`"),
        "{refused}"
    );
}
