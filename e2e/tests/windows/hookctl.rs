//! A first day with `hookctl`.

use std::thread;

use e2e::{Output, exec};
use hook_core::event::PreToolUse;
use hook_core::testing::Sample;

use crate::{fire, sandbox};

#[test]
fn init_proves_its_work_doctor_agrees_and_uninstall_undoes_it() {
    let sandbox = sandbox();
    let settings = "\u{feff}{\r\n  \"model\": \"opus\"\r\n}\r\n";
    sandbox.write(".claude/settings.json", settings);
    assert!(sandbox.hookctl(&["init"]).assert_success().says("denied"));
    for command in ["init", "doctor", "map", "uninstall"] {
        let output = sandbox.hookctl(&[command]).assert_success();
        assert!(!output.says(r"\\?\"), "{output}");
    }
    assert_eq!(sandbox.read(".claude/settings.json"), settings);
}

#[test]
fn a_vendored_hookctl_works_with_nothing_on_path_and_can_remove_itself() {
    let mut sandbox = sandbox();
    sandbox.hide_programs();
    sandbox.hookctl(&["init", "--vendor"]).assert_success();
    let vendored = sandbox.path(".claude/hooks/vendored/hookctl.exe");
    for arguments in [&["init", "--vendor"][..], &["doctor"], &["uninstall"]] {
        Output::of(sandbox.command(&vendored).args(arguments), "").assert_success();
    }
    assert!(!vendored.exists());
}

#[test]
fn doctor_finds_a_script_that_is_registered_as_a_program() {
    let sandbox = sandbox();
    sandbox.write("gate.cmd", "@exit /b 2\r\n");
    sandbox.register("PreToolUse", "", exec("${CLAUDE_PROJECT_DIR}/gate.cmd"));
    let output = sandbox.hookctl(&["doctor", "--json"]);
    assert!(output.code != 0 && output.says("not-an-exe"), "{output}");
}

#[test]
fn doctor_knows_the_tools_that_come_with_git_bash() {
    let mut sandbox = sandbox();
    sandbox.hooks_toml("[[check]]\nrun = 'grep -q good code'");
    sandbox.hookctl(&["init"]).assert_success();
    assert!(sandbox.hookctl(&["doctor"]).says("`grep` is not on PATH"));
    sandbox.write("../Git/usr/bin/grep.exe", "");
    let bash = sandbox.write("../Git/bin/bash.exe", "");
    sandbox.set_env("CLAUDE_CODE_GIT_BASH_PATH", bash);
    assert!(!sandbox.hookctl(&["doctor"]).says("`grep` is not on PATH"));
}

#[test]
fn explain_reads_powershell() {
    let line = r"Remove-Item -Recurse C:\Users";
    let output = sandbox().hookctl(&["explain", "--json", "--powershell", line]);
    assert_eq!(output.json()["verdict"], "deny", "{output}");
}

#[test]
fn the_log_keeps_every_line_of_hooks_that_run_at_once() {
    let sandbox = sandbox();
    let call = || Sample::<PreToolUse>::bash("cat .env");
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| _ = fire(&sandbox, "hook-pretooluse", call()).assert_denied(".env"));
        }
    });
    let log = sandbox.hookctl(&["log", "--json"]).assert_success();
    let lines = log.json()["decisions"].as_array().map(Vec::len);
    assert_eq!(lines, Some(8), "{log}");
}
