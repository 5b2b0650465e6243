//! The journal and `hookctl undo`, with git and without it.

use std::{env, fs};

use e2e::Sandbox;
use hook_core::event::{PostToolUse, PreToolUse};
use hook_core::testing::Sample;

use crate::{fire, sandbox};

const NOTES: &str = "\u{feff}call the bank\r\nrenew the domain\r\n";

/// A command edits `app.txt`, deletes a folder and makes a file. Then that is undone and redone.
fn assert_undo_restores(sandbox: &Sandbox) {
    sandbox.write(r"Jo's notes\größe.txt", NOTES);
    fire(
        sandbox,
        "hook-pretooluse",
        Sample::<PreToolUse>::bash("tidy"),
    )
    .assert_runs();
    sandbox.write("app.txt", "two\r\n");
    sandbox.write("new.txt", "fresh");
    fs::remove_dir_all(sandbox.path("Jo's notes")).unwrap();
    fire(
        sandbox,
        "hook-posttooluse",
        Sample::<PostToolUse>::bash("tidy"),
    );

    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("app.txt"), "one\r\n");
    assert_eq!(sandbox.read(r"Jo's notes\größe.txt"), NOTES);
    assert!(!sandbox.exists("new.txt"));

    let listed = sandbox.hookctl(&["changes", "--json"]).assert_success();
    let listed = listed.json();
    let undo = listed["changes"][0]["id"].as_str().unwrap();
    let one_file = ["undo", undo, "--", r"Jo's notes\größe.txt"];
    sandbox.hookctl(&one_file).assert_success();
    assert!(!sandbox.exists(r"Jo's notes\größe.txt"));
    assert_eq!(sandbox.read("app.txt"), "one\r\n");
}

#[test]
fn a_command_is_undone_in_a_folder_without_git() {
    let sandbox = sandbox();
    sandbox.hooks_toml("");
    sandbox.write("app.txt", "one\r\n");
    assert_undo_restores(&sandbox);
}

#[test]
fn a_command_is_undone_in_a_repository_that_converts_line_ends() {
    let path = env::var_os("PATH").unwrap();
    let sandbox = Sandbox::with_path("Jo's Shop", env::split_paths(&path));
    sandbox.git(&["init", "-q"]);
    sandbox.git(&["config", "core.autocrlf", "true"]);
    sandbox.git(&["config", "user.name", "Test"]);
    sandbox.git(&["config", "user.email", "test@example.com"]);
    sandbox.hooks_toml("");
    sandbox.write("app.txt", "one\r\n");
    sandbox.commit();
    assert_undo_restores(&sandbox);
}
