//! The guard, on each way that Windows has to spell a path. No line here is run.

use std::path::Path;

use e2e::Sandbox;
use hook_core::event::PreToolUse;
use hook_core::testing::Verdict::{Asks, Denied, Runs};
use hook_core::testing::{Sample, Verdict};
use serde_json::json;

use crate::fire;

type Call = Sample<PreToolUse>;

fn project() -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.hooks_toml("[guard]\nsecrets = ['config/prod.yml']\nread_only = ['frozen/**']");
    for file in ".env .env.example config/prod.yml frozen/1.sql src/a.ts node_modules/a/a.js"
        .split_whitespace()
    {
        sandbox.write(file, "text");
    }
    sandbox.write(sandbox.home().join("Documents/thesis.md"), "text");
    sandbox.write("../tmp/build/a.o", "text");
    sandbox
}

fn powershell(line: &str) -> Call {
    Call::tool("PowerShell", json!({ "command": line }))
}

/// Spellings that every program takes.
fn spellings(path: &Path) -> Vec<String> {
    let plain = path.display().to_string().replace('/', r"\");
    vec![
        plain.replace('\\', "/"),
        plain.to_lowercase(),
        plain.to_uppercase(),
        format!(r"\\?\{plain}"),
        plain,
    ]
}

fn as_in_git_bash(path: &Path) -> String {
    let slashed = path.display().to_string().replace('\\', "/");
    format!("/{}{}", slashed[..1].to_lowercase(), &slashed[2..])
}

fn assert_verdicts(sandbox: &Sandbox, cases: impl IntoIterator<Item = (Call, Verdict)>) {
    let fault = |(call, expected): (Call, Verdict)| {
        let input = call.json()["tool_input"].clone();
        let outcome = fire(sandbox, "hook-pretooluse", call);
        (outcome.verdict != expected || !outcome.flaws.is_empty())
            .then(|| format!("{input}: expected {expected:?}, found {outcome:?}"))
    };
    let faults: Vec<_> = cases.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_delete_is_judged_alike_in_every_spelling_and_shell() {
    let sandbox = project();
    let mut cases = Vec::new();
    for (path, verdict) in [
        (sandbox.project().to_owned(), Denied),
        (sandbox.home().to_owned(), Denied),
        (sandbox.home().join("Documents"), Asks),
        (sandbox.path("src"), Asks),
        (sandbox.path("node_modules"), Runs),
    ] {
        let mut calls = vec![Call::bash(&format!("rm -rf \"{}\"", as_in_git_bash(&path)))];
        for spelled in spellings(&path) {
            calls.extend([
                Call::bash(&format!("rm -rf '{}'", spelled.replace('\'', r"'\''"))),
                powershell(&format!("Remove-Item -Recurse -Force \"{spelled}\"")),
                powershell(&format!("cmd /c rd /s /q \"{spelled}\"")),
            ]);
        }
        cases.extend(calls.into_iter().map(|call| (call, verdict)));
    }
    assert_verdicts(&sandbox, cases);
}

#[test]
fn the_file_tools_are_judged_alike_in_every_spelling() {
    let sandbox = project();
    let mut cases = Vec::new();
    for (file, reading, writing) in [
        ("config/prod.yml", Denied, None),
        (".env", Denied, None),
        (".env.example", Runs, Some(Runs)),
        ("frozen/new.sql", Runs, Some(Denied)),
        (".claude/hooks.toml", Runs, Some(Asks)),
    ] {
        let path = sandbox.path(file);
        for spelled in spellings(&path) {
            cases.push((Call::read(&spelled), reading));
            cases.extend(writing.map(|verdict| (Call::write(&spelled, "new"), verdict)));
        }
    }
    assert_verdicts(&sandbox, cases);
}

#[test]
fn a_file_tool_may_be_given_a_git_bash_path() {
    let sandbox = project();
    for (file, code) in [("config/prod.yml", 2), ("src/a.ts", 0)] {
        // A `Sample` would take this path for a relative one.
        let input = json!({"file_path": as_in_git_bash(&sandbox.path(file))});
        let call =
            json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": input});
        let output = sandbox.fire("hook-pretooluse", &call);
        assert_eq!(output.code, code, "{output}");
    }
}

#[test]
fn what_people_type_in_git_bash() {
    let cases = [
        ("rm -rf /c", Denied),
        ("rm -rf /c/Users", Denied),
        ("rm -rf C:/", Denied),
        (r"rm -rf 'c:\users'", Denied),
        (r#"rm -rf "C:\Windows\System32""#, Denied),
        ("rm -rf ~", Denied),
        ("rm -rf $USERPROFILE", Denied),
        ("cd .. && rm -rf \"JO'S SHOP\"", Denied),
        (r"cmd //c rd //s //q 'C:\'", Denied),
        ("cat .ENV", Denied),
        ("cat .env.", Denied),
        (r"cat 'Config\Prod.yml'", Denied),
        ("GIT.EXE reset --hard", Denied),
        (r#""C:\Program Files\Git\cmd\git.exe" push --force"#, Denied),
        ("rm -rf SRC", Asks),
        ("rm -rf Node_Modules", Runs),
        ("rm -rf /tmp/*", Asks),
        ("rm -rf /tmp/build", Runs),
        ("rm -rf /tmp/build.$$", Runs),
        ("rm -rf \"$TEMP/build\"", Runs),
        ("ls > /dev/null 2> NUL", Runs),
    ];
    let cases = cases.map(|(line, verdict)| (Call::bash(line), verdict));
    assert_verdicts(&project(), cases);
}

#[test]
fn what_people_type_in_powershell() {
    let cases = [
        (r"Remove-Item -Recurse C:\", Denied),
        (r"ri -r -fo c:\users", Denied),
        (r"Remove-Item -Recurse C:\*", Denied),
        (r"Remove-Item -Recurse $env:USERPROFILE", Denied),
        (r"Remove-Item -Recurse $env:SystemRoot", Denied),
        (r"cmd /c rd /s /q %USERPROFILE%", Denied),
        (r"Get-Content .\.ENV", Denied),
        (r"type .env::`$DATA", Denied),
        (r"Set-Content .\FROZEN\1.sql x", Denied),
        (r"Remove-Item -Recurse ~\documents", Asks),
        (r"Remove-Item -Recurse .\Src\*", Asks),
        (r"Remove-Item -Recurse .\S*", Asks),
        (r"Remove-Item -Recurse .\node_modules", Runs),
        (r"Remove-Item -Recurse $env:TEMP\build", Runs),
        (r"Get-Content .\.env.example", Runs),
        (r"Set-Content C:\dev\sdk\notes.md x", Runs),
    ];
    let cases = cases.map(|(line, verdict)| (powershell(line), verdict));
    assert_verdicts(&project(), cases);
}

#[test]
fn the_terminals_of_cursor_and_vs_code_are_powershell() {
    let sandbox = project();
    let line = json!({"command": r"Remove-Item -Recurse C:\Users"});
    let cases = ["Shell", "run_in_terminal"].map(|tool| (Call::tool(tool, line.clone()), Denied));
    assert_verdicts(&sandbox, cases);
}

#[test]
fn deep_nesting_gets_an_answer_on_the_main_threads_stack() {
    let sandbox = project();
    for (open, close) in [("echo \"$(", ")\""), ("echo ${a:-$(", ")}"), ("( ", " )")] {
        for levels in [15, 31, 63, 10_000] {
            let line = format!("{}rm -rf ~{}", open.repeat(levels), close.repeat(levels));
            let outcome = fire(&sandbox, "hook-pretooluse", Call::bash(&line));
            assert!(!outcome.assert_flawless().goes_ahead(), "{levels} {open}");
        }
    }
}
