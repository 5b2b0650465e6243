//! A tool that is missing behind a real runner is the person's to install, and no fault of the file.

use super::*;

/// The person's notice quotes `cause`, and the agent hears nothing.
#[track_caller]
fn assert_missing(sandbox: &Sandbox, run: &str, cause: &str) {
    sandbox.hooks_toml(&format!("[[format]]\nfiles = ['a.*']\nrun = {run:?}"));
    let answer = write(sandbox, "a.txt", "a=1").json();
    let notice = answer["systemMessage"].as_str().unwrap_or_default();
    let quoted = notice.split_once("left as written: ").unwrap_or_default().1;
    assert!(quoted.starts_with(cause), "{run}: {answer}");
    assert!(answer["decision"].is_null(), "{run}: {answer}");
}

fn python_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pyproject.toml", "[project]\nname = 'a'\nversion = '0'\n");
    sandbox
}

#[test]
fn behind_uv() {
    let mut sandbox = python_project();
    sandbox.set_env("UV_OFFLINE", "1");
    link(&sandbox, "../bin/uv", &formatters::uv());
    assert_missing(
        &sandbox,
        "uv run no-such-tool {file}",
        "error: Failed to spawn",
    );
    assert_missing(
        &sandbox,
        "uv tool run ruff format {file}",
        "error: No solution",
    );

    link(&sandbox, ".venv/bin/ruff", &formatters::ruff());
    sandbox.hooks_toml("[[format]]\nfiles = ['*.py']\nrun = 'uv run ruff format {file}'");
    assert_becomes(&sandbox, "a.py", "a=1", "a = 1\n");
    assert_rejected(&sandbox, "b.py", "def  (", "b.py:1");
}

#[test]
fn behind_pdm() {
    let mut sandbox = python_project();
    sandbox.set_env("PDM_CHECK_UPDATE", "false");
    sandbox.set_env("PYTHONPATH", formatters::pdm_library());
    sandbox.stand_in("pdm", "exec python3 -m pdm \"$@\"");
    assert_missing(
        &sandbox,
        "pdm run no-such-tool {file}",
        "[PdmUsageError]: Command",
    );
}

#[test]
fn behind_yarn() {
    let [classic, present] = formatters::yarns();
    let manifest = r#"{"name": "a", "scripts": {"fmt": "no-such-tool"}}"#;
    let sandbox = Sandbox::new();
    sandbox.write("package.json", manifest);
    link(&sandbox, "../bin/yarn", &classic);
    assert_missing(&sandbox, "yarn no-such-tool {file}", "error Command");
    assert_missing(
        &sandbox,
        "yarn exec no-such-tool {file}",
        "error Couldn't find",
    );
    assert_missing(&sandbox, "yarn fmt {file}", "/bin/sh: ");

    let sandbox = Sandbox::new();
    sandbox.write("package.json", manifest);
    link(&sandbox, "../bin/yarn", &present);
    assert_missing(&sandbox, "yarn run no-such-tool {file}", "Internal Error");
    Output::of(sandbox.command(&present).arg("install"), "").assert_success();
    assert_missing(&sandbox, "yarn no-such-tool {file}", "Usage Error");
}

#[test]
fn behind_bun() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", "{}");
    let [bun, bunx] = formatters::bun();
    link(&sandbox, "../bin/bun", &bun);
    link(&sandbox, "../bin/bunx", &bunx);
    assert_missing(
        &sandbox,
        "bun run no-such-tool {file}",
        "error: Script not found",
    );
    assert_missing(
        &sandbox,
        "bunx no-such-tool {file}",
        "error: Could not find",
    );
    assert_missing(
        &sandbox,
        "bun x no-such-tool {file}",
        "error: Could not find",
    );
}
