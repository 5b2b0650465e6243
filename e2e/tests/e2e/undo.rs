//! The journal, `hookctl changes` and `hookctl undo` in the real host.

use e2e::{Sandbox, bash, say, tool};
use serde_json::{Value, json};

const NOTES: &str = "call the bank\nrenew the domain\n";

/// With a committed `app.txt`, the person's untracked `notes.txt`, and a script that deletes it.
fn with_work() -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml("");
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.write("app.txt", "one\n");
    sandbox.write("tidy.sh", "rm -f \"$(echo notes).txt\"\nexit 1\n");
    sandbox.commit();
    sandbox.write("notes.txt", NOTES);
    sandbox
}

fn changes(sandbox: &Sandbox) -> Vec<Value> {
    let listed = sandbox.hookctl(&["changes", "--json"]).assert_success();
    listed.json()["changes"].as_array().unwrap().clone()
}

#[test]
fn a_failing_script_that_destroys_work_is_told_at_once_and_undone() {
    let sandbox = with_work();
    let write = json!({"file_path": sandbox.path("new.txt"), "content": "fresh\n"});
    let replies = [
        tool("Write", write),
        bash("cat notes.txt"),
        bash("echo two >> app.txt"),
        bash("sh tidy.sh"),
        say("done"),
    ];
    let run = sandbox.claude("Tidy up.").replies(replies).run();

    let listed = changes(&sandbox);
    let files: Vec<_> = listed.iter().map(|call| &call["files"][0]).collect();
    assert_eq!(files, ["notes.txt", "app.txt", "new.txt"], "{run}");
    assert_eq!(listed[0]["command"], "sh tidy.sh");
    let id = |at: usize| listed[at]["id"].as_str().unwrap();
    let advice = format!("`hookctl undo {}`", id(0));
    assert!(run.saw(&advice) && run.told_person(&advice), "{run}");
    assert!(sandbox.hookctl(&["changes", id(1)]).says(" one\n+two\n"));

    sandbox.hookctl(&["undo", "--dry-run"]).assert_success();
    assert!(!sandbox.exists("notes.txt"));
    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("notes.txt"), NOTES);

    sandbox.write("app.txt", "the person's\n");
    let refused = sandbox.hookctl(&["undo", id(1), "--json"]);
    assert!(refused.json()["refused"] == true && refused.says("app.txt"));
    assert!(
        sandbox
            .hookctl(&["undo", id(1), "--", "new.txt"])
            .says("did not change")
    );
    sandbox
        .hookctl(&["undo", id(1), "--force", "--", "app.txt"])
        .assert_success();
    sandbox.hookctl(&["undo", id(2)]).assert_success();
    assert_eq!(sandbox.git(&["status", "--short"]).trim(), "?? notes.txt");
}

#[test]
fn the_released_registration_tells_at_the_stop_and_init_brings_it_up_to_date() {
    let sandbox = with_work();
    let current = sandbox.read(".claude/settings.json");
    let mut released: Value = serde_json::from_str(&current).unwrap();
    let hooks = released["hooks"].as_object_mut().unwrap();
    hooks.remove("PostToolUseFailure").unwrap();
    hooks["PostToolUse"][0]["matcher"] = "Write|Edit|MultiEdit|NotebookEdit|Read|Skill".into();
    sandbox.settings(&released);

    let replies = [bash("sh tidy.sh"), say("done")];
    let run = sandbox.claude("Tidy up.").replies(replies).run();
    assert!(run.told_person("notes.txt (deleted)"), "{run}");
    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("notes.txt"), NOTES);

    assert!(
        sandbox
            .hookctl(&["doctor"])
            .assert_success()
            .says("hookctl init")
    );
    sandbox.hookctl(&["init"]).assert_success();
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(
        parsed(&sandbox.read(".claude/settings.json")),
        parsed(&current)
    );
    assert!(!sandbox.hookctl(&["doctor"]).says("hookctl init"));
}

/// What the two hooks around a command say to the person.
fn around(sandbox: &Sandbox, command: &str, run: impl FnOnce()) -> String {
    let fire = |program, event| {
        let payload = json!({
            "hook_event_name": event, "session_id": "s", "cwd": sandbox.project(),
            "tool_name": "Bash", "tool_input": {"command": command},
        });
        sandbox.fire(program, &payload).assert_success().stdout
    };
    let before = fire("hook-pretooluse", "PreToolUse");
    run();
    before + &fire("hook-posttooluse", "PostToolUse")
}

#[test]
fn a_call_that_only_reads_starts_no_git_and_writes_nothing() {
    let sandbox = with_work();
    sandbox.stand_in("git", "touch \"$HOME/git ran\"");
    let traces = || ["git ran", ".claude/hooks-state"].map(|it| sandbox.home().join(it).exists());
    let _ = std::fs::remove_dir_all(sandbox.home().join(".claude/hooks-state"));
    assert_eq!(around(&sandbox, "git log | head", || ()), "");
    assert_eq!(traces(), [false, false]);
    around(&sandbox, "make", || ());
    assert_eq!(traces(), [true, true]);
}

#[test]
fn unwritable_state_stops_no_call_and_is_told_once() {
    let sandbox = with_work();
    let state = sandbox.home().join(".claude/hooks-state");
    let _ = std::fs::remove_dir_all(&state);
    sandbox.write(state, "a file, not a folder");
    let said = around(&sandbox, "make", || ()) + &around(&sandbox, "make", || ());
    assert_eq!(said.matches("not being recorded").count(), 1, "{said}");
    assert!(!said.contains("permissionDecision"), "{said}");
}

#[test]
fn a_slow_checkout_is_looked_at_once_a_turn_and_says_so_once() {
    let sandbox = with_work();
    let real = sandbox.git(&["--exec-path"]);
    let slow = "case \"$*\" in *porcelain*) echo >> \"$HOME/looks\"; sleep 0.6;; esac";
    sandbox.stand_in("git", &format!("{slow}\nexec '{}/git' \"$@\"", real.trim()));
    let delete = || std::fs::remove_file(sandbox.path("notes.txt")).unwrap();
    let said = around(&sandbox, "make", || ());
    let looks = sandbox.read(sandbox.home().join("looks"));
    let said = said + &around(&sandbox, "make clean", delete);
    assert_eq!(said.matches("once a turn").count(), 1, "{said}");
    assert_eq!(sandbox.read(sandbox.home().join("looks")), looks);
    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("notes.txt"), NOTES);
}
