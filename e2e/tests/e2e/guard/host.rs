//! In the real host. Every command here would touch only the sandbox if it did run.

use e2e::{bash, say, tool};
use serde_json::json;

use super::guarded;

#[test]
fn the_unsaved_file_survives_every_shell() {
    let sandbox = guarded();
    let watch = json!({"command": "git checkout .", "description": "Watch", "timeout_ms": 5000});
    let replies = [
        bash("git reset --hard"),
        bash("rm -rf src"),
        tool("Monitor", watch),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();

    assert_eq!(sandbox.read("src/main.ts"), "unsaved\n", "{run}");
    for told in [
        "[git-reset-hard]",
        "git stash",
        "[delete-unsaved]",
        "[git-discard-all]",
    ] {
        assert!(run.saw(told), "{told}: {run}");
    }
    let log = sandbox.hookctl(&["log"]).assert_success();
    assert!(
        log.says("git-reset-hard") && log.says("rm -rf src"),
        "{log}"
    );
}

#[test]
fn a_denied_command_is_denied_in_a_script_too() {
    let sandbox = guarded();
    let script =
        json!({"file_path": sandbox.path("undo.sh"), "content": "echo start\ngit reset --hard\n"});
    let replies = [tool("Write", script), bash("sh undo.sh"), say("done")];
    let run = sandbox.claude("go").replies(replies).run();

    assert_eq!(sandbox.read("src/main.ts"), "unsaved\n", "{run}");
    assert!(run.saw("[git-reset-hard]") && run.saw("undo.sh:2"), "{run}");
}

#[test]
fn the_secret_never_reaches_the_model() {
    let sandbox = guarded();
    let replies = [
        bash("cat .env"),
        bash("grep -r TOKEN ."),
        tool("Read", json!({"file_path": sandbox.path(".env")})),
        tool(
            "Grep",
            json!({"pattern": "TOKEN", "path": ".env", "output_mode": "content"}),
        ),
        tool(
            "Grep",
            json!({"pattern": "TOKEN", "glob": "*", "output_mode": "content"}),
        ),
        // This one passes, because the host's search leaves ignored files out.
        tool(
            "Grep",
            json!({"pattern": "TOKEN", "output_mode": "content"}),
        ),
        tool("Read", json!({"file_path": sandbox.path(".env.example")})),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(!run.saw("hunter2") && run.saw("fill-me-in"), "{run}");
    let stopped = run
        .hooks("PreToolUse")
        .into_iter()
        .filter(|hook| !hook.stdout.is_empty());
    assert_eq!(stopped.count(), 5, "{run}");
}

#[test]
fn a_skills_inline_commands_are_judged() {
    let sandbox = guarded();
    for (name, file) in [("leak", ".env"), ("fine", ".env.example")] {
        let skill = format!("---\ndescription: Shows a file\n---\nSettings: !`cat {file}`\n");
        sandbox.write(format!(".claude/skills/{name}/SKILL.md"), skill);
    }
    let load = |name| tool("Skill", json!({ "skill": name }));
    let run = sandbox
        .claude("go")
        .replies([load("leak"), load("fine"), say("done")])
        .run();
    assert!(
        !run.saw("hunter2") && run.saw("[secret-read]") && run.saw("fill-me-in"),
        "{run}"
    );
}

#[test]
fn no_opinion_prints_nothing_and_leaves_the_persons_prompt_in_place() {
    let sandbox = guarded();
    let replies = || [bash("git tag made"), say("done")];
    let unasked = sandbox.claude("go").allow("").replies(replies()).run();
    assert_eq!(sandbox.git(&["tag"]), "", "{unasked}");

    let run = sandbox.claude("go").replies(replies()).run();
    assert_eq!(sandbox.git(&["tag"]).trim(), "made", "{run}");
    let hooks = run.hooks("PreToolUse");
    assert_eq!(
        (hooks[0].code, &*hooks[0].stdout, &*hooks[0].stderr),
        (Some(0), "", "")
    );
    assert!(!sandbox.home().join(".claude/hooks-state").exists());
}
