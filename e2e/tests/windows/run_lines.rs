//! Formatters and checks, started through `cmd` or Git Bash.

use std::env;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use e2e::Sandbox;
use hook_core::event::{PostToolUse, Stop};
use hook_core::testing::{Outcome, Sample};

use crate::{fire, sandbox};

const NAMES: &[&str] = &[
    "a b.ts",
    "a&b.ts",
    "$PATH `x`.ts",
    "!PATH! ^(x).ts",
    "it's; x.ts",
    "größe ü.ts",
    r"Src\A.TS",
];
const LIKE_A_VARIABLE: &[&str] = &["%PATH%.ts", "100%.ts"];

fn write(sandbox: &Sandbox, name: &str) -> Outcome {
    let written = Sample::<PostToolUse>::write(sandbox.write(name, "raw"), "raw");
    fire(sandbox, "hook-posttooluse", written)
}

fn assert_each_file_becomes(sandbox: &Sandbox, names: &[&str], formatted: &str) {
    for name in names {
        assert_eq!(write(sandbox, name), Outcome::default(), "{name}");
        assert_eq!(sandbox.read(name), formatted, "{name}");
    }
}

fn stop(sandbox: &Sandbox) -> Outcome {
    fire(sandbox, "hook-stop", Sample::<Stop>::new())
}

fn with_cmd_shim() -> Sandbox {
    let sandbox = sandbox();
    sandbox.hooks_toml("[[format]]\nfiles = ['*.ts']\nrun = 'prettier {file}'");
    sandbox.write("tidy.txt", "tidy");
    // As npm's shims do, it hands on its arguments with `%*`.
    sandbox.write("node_modules/.bin/prettier.cmd", "@copy /y tidy.txt %*\r\n");
    sandbox
}

#[test]
fn a_packages_cmd_shim_gets_the_file_as_one_argument() {
    assert_each_file_becomes(&with_cmd_shim(), NAMES, "tidy");
}

#[test]
fn cmd_expands_no_variable_in_a_files_name() {
    assert_each_file_becomes(&with_cmd_shim(), LIKE_A_VARIABLE, "tidy");
}

#[test]
fn git_bash_gets_the_line_as_written_and_the_file_as_one_argument() {
    let mut sandbox = sandbox();
    let bash = Path::new(&env::var_os("ProgramFiles").unwrap()).join(r"Git\bin\bash.exe");
    assert!(bash.is_file(), "this test needs Git for Windows");
    sandbox.set_env("CLAUDE_CODE_GIT_BASH_PATH", bash);
    let run = r#"printf %s 'a\\b' "\"c\"" > {file}"#;
    sandbox.hooks_toml(&format!("[[format]]\nfiles = ['*.ts']\nrun = '''{run}'''"));
    assert_each_file_becomes(&sandbox, &[NAMES, LIKE_A_VARIABLE].concat(), r#"a\\b"c""#);
}

#[test]
fn an_untrusted_project_cannot_stand_in_for_the_users_formatter() {
    let sandbox = sandbox();
    let config = "[[format]]\nfiles = ['*.ts']\nrun = 'tidy {file}'";
    sandbox.write("../home/.claude/hooks.toml", config);
    sandbox.write("../bin/tidy.cmd", "@echo mine>%1\r\n");
    sandbox.write("tidy.cmd", "@echo theirs>%1\r\n");
    let written = Sample::<PostToolUse>::write(sandbox.write("a.ts", "raw"), "raw");
    let written = written.in_dir(sandbox.project());
    _ = written.run_command(sandbox.hook("hook-posttooluse").arg("--user"));
    assert_eq!(sandbox.read("a.ts").trim(), "mine");
}

#[test]
fn a_missing_formatter_is_the_persons_news_and_not_the_agents_fault() {
    let sandbox = sandbox();
    sandbox.hooks_toml("[[format]]\nfiles = ['*.ts']\nrun = 'no-such-program {file}'");
    let outcome = write(&sandbox, "a.ts");
    outcome.assert_runs().assert_message("did not start");
}

#[test]
fn a_red_check_blocks_until_it_is_mended() {
    let sandbox = sandbox();
    sandbox.hooks_toml("[[check]]\nrun = 'unit'");
    sandbox.write("unit.cmd", "@echo 2 failed\r\n@exit /b 3\r\n");
    stop(&sandbox).assert_blocked("2 failed");
    sandbox.write("unit.cmd", "@exit /b 0\r\n");
    stop(&sandbox).assert_runs();
}

#[test]
fn a_timeout_kills_a_grandchild_whose_parent_has_gone() {
    let sandbox = sandbox();
    sandbox.hooks_toml("[[check]]\nrun = 'check'\ntimeout = 8");
    let beat = "@echo off\r\nfor /l %%i in (1,1,40) do (\r\n\
        echo.>>..\\beats\r\nping -n 2 127.0.0.1 >nul\r\n)\r\n";
    sandbox.write("beat.cmd", beat);
    sandbox.write("parent.cmd", "@start /b cmd /c beat.cmd\r\n");
    let check = "@cmd /c parent.cmd\r\n@ping -n 60 127.0.0.1 >nul\r\n";
    sandbox.write("check.cmd", check);

    stop(&sandbox).assert_blocked("timed out after 8 s");
    let beats = sandbox.read("../beats");
    sleep(Duration::from_secs(4));
    assert_eq!(sandbox.read("../beats"), beats);
}
