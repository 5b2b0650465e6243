//! Formatters and checks, started through `cmd`.

use std::thread::sleep;
use std::time::Duration;

use e2e::Sandbox;
use hook_core::event::{PostToolUse, Stop};
use hook_core::testing::{Outcome, Sample};

use crate::{fire, sandbox};

fn write(sandbox: &Sandbox, name: &str) -> Outcome {
    let written = Sample::<PostToolUse>::write(sandbox.write(name, "raw"), "raw");
    fire(sandbox, "hook-posttooluse", written)
}

fn stop(sandbox: &Sandbox) -> Outcome {
    fire(sandbox, "hook-stop", Sample::<Stop>::new())
}

#[test]
fn a_packages_cmd_shim_gets_the_file_as_one_argument() {
    let sandbox = sandbox();
    sandbox.hooks_toml("[[format]]\nfiles = ['*.ts']\nrun = 'prettier {file}'");
    sandbox.write("tidy.txt", "tidy");
    // As npm's shims do, it hands on its arguments with `%*`.
    sandbox.write("node_modules/.bin/prettier.cmd", "@copy /y tidy.txt %*\r\n");
    for name in [
        "a b.ts",
        "a&b.ts",
        "%PATH%.ts",
        "!PATH! ^(x).ts",
        "it's; x.ts",
        "größe ü.ts",
        r"Src\A.TS",
    ] {
        let outcome = write(&sandbox, name);
        assert_eq!(outcome, Outcome::default(), "{name}");
        assert_eq!(sandbox.read(name), "tidy", "{name}");
    }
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
