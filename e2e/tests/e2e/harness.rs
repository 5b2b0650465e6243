//! The harness itself: the other tests mean nothing if it cannot tell one outcome from another.

use e2e::{HOST_VERSION, Output, Sandbox, api_error, bash, say, shell, subagent, tool};
use serde_json::json;

#[test]
fn the_host_runs_scripted_calls_and_reports_hooks() {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.write("note.txt", "a \"quoted\" größe");
    sandbox.register("Stop", "", shell(r#"echo '{"systemMessage":"all green"}'"#));

    let replies = [bash("cat note.txt") + bash("touch made"), say("finished")];
    let run = sandbox.claude("go").replies(replies).run();

    assert!(sandbox.exists("made"), "{run}");
    assert!(
        run.saw("a \"quoted\" größe") && !run.saw("all green"),
        "{run}"
    );
    assert!(run.told_person("all green"), "{run}");
    assert_eq!(run.tool_results().len(), 2, "{run}");
    assert_eq!(run.hooks("Stop").len(), 1, "{run}");
    assert!(run.transcript().is_file());
}

#[test]
fn a_script_tells_subagents_and_compaction_apart() {
    let sandbox = Sandbox::new();
    let first = sandbox
        .claude("remember the walrus")
        .model(|request| match (request.is_subagent(), request.turn()) {
            (false, 0) => subagent("general-purpose", "count the otters"),
            _ => say("done"),
        })
        .run();
    assert!(
        first.subagent_saw("otters") && !first.subagent_saw("walrus"),
        "{first}"
    );
    assert!(sandbox.claude("and?").resume(&first).run().saw("walrus"));

    let compaction = sandbox.claude("/compact").resume(&first).replies([]).run();
    assert!(
        compaction
            .requests
            .iter()
            .any(|request| request.is_compaction()),
        "{compaction}"
    );
    let after = sandbox.claude("go on").flags(&["--continue"]).run();
    assert!(
        after.saw("Some work was done") && !after.saw("walrus"),
        "{after}"
    );
}

#[test]
fn a_program_that_starts_claude_gets_the_pinned_host_and_the_script() {
    let sandbox = Sandbox::without_git("plain");
    let claude = |args: &[&str]| Output::of(sandbox.command("claude").args(args), "go");
    assert!(claude(&["--version"]).says(HOST_VERSION));

    let schema = r#"{"type":"object","properties":{"n":{"type":"number"}}}"#;
    let one_shot = ["-p", "--output-format", "json", "--json-schema", schema];
    sandbox.set_model(|request| match request.turn() {
        0 if request.wants_structured_output() => tool("StructuredOutput", json!({"n": 7})),
        _ => say("done"),
    });
    assert_eq!(claude(&one_shot).json()["structured_output"]["n"], 7);

    sandbox.set_model(|_| api_error(429));
    assert_eq!(claude(&one_shot).json()["is_error"], true);
}

#[test]
fn the_environment_is_the_sandbox_s_own() {
    let mut sandbox = Sandbox::new();
    let sh = |sandbox: &Sandbox, line| Output::of(sandbox.command("sh").args(["-c", line]), "");
    let home = sh(&sandbox, r#"printf %s "$HOME$CARGO_MANIFEST_DIR""#).stdout;
    assert_eq!(home, sandbox.home().to_string_lossy());

    sh(&sandbox, "command -v hook-stop").assert_success();
    sandbox.hide_programs();
    assert_ne!(sh(&sandbox, "command -v hook-stop").code, 0);

    sandbox.stand_in("git", "echo stood in");
    assert!(sh(&sandbox, "git").says("stood in"));
}
