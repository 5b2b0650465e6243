//! Programs that cannot start, in settings and in `hooks.toml`.

use e2e::{Sandbox, exec, shell, tool};
use serde_json::json;

use super::*;

const QUOTED: &str = r#""$CLAUDE_PROJECT_DIR"/gate"#;
const FILLED: &str = "${CLAUDE_PROJECT_DIR}/gate";

fn with_script(handler: Value) -> Sandbox {
    let sandbox = Sandbox::without_git("my project");
    sandbox.script("gate", "exit 2");
    sandbox.settings(&gate("Bash", handler));
    sandbox
}

#[test]
fn the_script_of_these_tests_works() {
    assert_alive(&with_script(shell(QUOTED)));
    assert_alive(&with_script(exec(FILLED)));
}

#[test]
fn a_program_that_is_missing() {
    for handler in [
        shell("cat | no-such-gate"),
        exec("no-such-gate"),
        exec("~/gate"),
        exec("$CLAUDE_PROJECT_DIR/gate"),
        exec("sh gate"),
    ] {
        assert_dead(&with_script(handler), "missing-program", "gate");
    }
    assert_dead(&with_script(shell("")), "missing-program", "command");
    let fault = assert_dead(
        &with_script(shell("$CLAUDE_PROJECT_DIR/gate")),
        "missing-program",
        "gate",
    );
    assert!(
        fault["fix"].to_string().contains("double quotes"),
        "{fault}"
    );

    let sandbox = with_script(shell(QUOTED));
    sandbox.write("gate", "#!/usr/bin/env no-such-language\nexit 2\n");
    assert_dead(&sandbox, "missing-program", "gate");
}

#[test]
fn a_missing_python_script_blocks_every_call() {
    let sandbox = with_script(shell(r#"python3 "$CLAUDE_PROJECT_DIR/gone.py""#));
    assert!(!call_runs(&sandbox));
    let fault = assert_fault(&sandbox, &[], "missing-program", "gone.py");
    assert!(
        fault["effect"]
            .to_string()
            .contains("blocks every PreToolUse"),
        "{fault}"
    );
}

#[test]
fn a_script_without_its_run_bit() {
    let sandbox = with_script(shell(QUOTED));
    std::fs::remove_file(sandbox.path("gate")).unwrap();
    sandbox.write("gate", "#!/bin/sh\nexit 2\n");
    assert_dead(&sandbox, "no-run-bit", "gate");
}

#[test]
fn a_script_with_crlf_or_without_its_first_line() {
    let sandbox = with_script(exec(FILLED));
    sandbox.write("gate", "#!/bin/sh\r\nexit 2\r\n");
    assert_dead(&sandbox, "crlf", "gate");
    sandbox.write("gate", "exit 2\n");
    assert_dead(&sandbox, "no-shebang", "gate");
}

#[test]
fn bash_syntax_is_a_fault_exactly_where_sh_is_not_bash() {
    let sandbox = with_script(shell("if [[ a == a ]]; then exit 2; fi"));
    if call_runs(&sandbox) {
        assert_fault(&sandbox, &[], "shell-syntax", "[[");
    } else {
        assert!(faults(&sandbox, &[]).is_empty());
    }
}

#[test]
fn a_relative_path_is_lost_after_a_cd() {
    let sandbox = with_script(shell("./gate"));
    sandbox.script("gate", "grep -q touch && exit 2; exit 0");
    sandbox.write("src/a", "");
    assert_alive(&sandbox);
    let run = sandbox
        .claude("go")
        .replies([bash("cd src"), bash("touch canary")])
        .run();
    assert!(sandbox.exists("src/canary"), "{run}");
    assert!(
        findings(&sandbox, &[])
            .iter()
            .any(|finding| finding["kind"] == "relative-path")
    );
}

/// Whether the formatter runs on a file that the agent writes.
fn formats(sandbox: &Sandbox) -> bool {
    let write = tool(
        "Write",
        json!({"file_path": sandbox.path("web/a.ts"), "content": "raw"}),
    );
    sandbox.claude("go").replies([write]).run();
    let text = sandbox.read("web/a.ts");
    std::fs::remove_file(sandbox.path("web/a.ts")).unwrap();
    text != "raw"
}

#[test]
fn a_formatter_that_is_misspelt_or_missing() {
    let sandbox = Sandbox::new();
    for event in ["PostToolUse", "PostToolUseFailure"] {
        sandbox.register(event, "", exec("hook-posttooluse"));
    }
    sandbox.script("web/node_modules/.bin/neaten", r#"echo neat > "$1""#);
    let config = "[[format]]\nfiles = [\"*.ts\"]\nrun = \"neaten {file}\"\n";
    sandbox.hooks_toml(config);
    assert!(formats(&sandbox) && findings(&sandbox, &[]).is_empty());

    for (from, to, kind) in [
        ("files", "fils", "hooks-toml"),
        ("neaten", "neatify", "missing-program"),
    ] {
        sandbox.hooks_toml(&config.replace(from, to));
        assert!(!formats(&sandbox));
        assert_fault(&sandbox, &[], kind, to);
    }
    for (tool, warnings) in [("npx neaten", 0), ("npx neatify", 1)] {
        sandbox.stand_in("npx", "");
        sandbox.hooks_toml(&config.replace("neaten", tool));
        assert_eq!(findings(&sandbox, &[]).len(), warnings, "{tool}");
    }
}

#[test]
fn a_check_whose_program_or_folder_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.register("Stop", "", exec("hook-stop"));
    sandbox.script("api/verify", "touch ../checked");
    for (dir, run, fault) in [
        ("apy", "./verify", "missing-file"),
        ("api", "verify", "missing-program"),
        ("api", "./verify", ""),
    ] {
        sandbox.hooks_toml(&format!("[[check]]\ndir = \"{dir}\"\nrun = \"{run}\"\n"));
        let session = sandbox
            .claude("go")
            .replies([bash(&format!("touch {dir}-{fault}"))])
            .run();
        assert_eq!(sandbox.exists("checked"), fault.is_empty(), "{session}");
        let kinds: Vec<_> = faults(&sandbox, &[])
            .into_iter()
            .map(|fault| fault["kind"].clone())
            .collect();
        assert_eq!(
            kinds,
            Vec::from_iter(Some(fault).filter(|fault| !fault.is_empty()))
        );
    }
}

#[test]
fn a_stock_program_that_is_missing_or_does_not_guard() {
    let mut sandbox = Sandbox::new();
    sandbox.register("PreToolUse", "", exec("hook-pretooluse"));
    let stand_in = sandbox.stand_in("hook-pretooluse", "exit 0");
    assert_fault(&sandbox, &[], "stock-program", "hook-pretooluse");
    std::fs::remove_file(stand_in).unwrap();
    sandbox.hide_programs();
    assert_fault(&sandbox, &[], "missing-program", "hook-pretooluse");
}
