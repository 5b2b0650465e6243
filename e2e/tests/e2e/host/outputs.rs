//! The answers that only one or a few events have, as the runner prints them.

use e2e::{Run, Sandbox, bash, shell, tool};
use hook_core::event::*;
use hook_core::testing::OnFailure;
use hook_core::{Answer, Event, Permission};
use serde_json::{Map, json};

use super::runner::printed;
use super::scene::{install, play};

fn answer_with<E: Event + Default>(sandbox: &Sandbox, answer: Answer<E>) -> EventKind {
    let (event, reply) = printed(answer);
    install(sandbox, event, &reply, OnFailure::Continue);
    event
}

fn played<E: Event + Default>(answer: Answer<E>) -> (Sandbox, Run) {
    let mut sandbox = Sandbox::new();
    let event = answer_with(&sandbox, answer);
    let run = play(&mut sandbox, event);
    (sandbox, run)
}

fn field(name: &str, value: &str) -> Map<String, serde_json::Value> {
    Map::from_iter([(name.to_owned(), value.into())])
}

#[test]
fn only_allow_skips_the_permission_prompt() {
    for (answer, runs) in [
        (Permission::allow(), true),
        (Permission::no_opinion(), false),
    ] {
        let sandbox = Sandbox::new();
        answer_with(&sandbox, answer);
        let run = sandbox
            .claude("go")
            .allow("")
            .replies([bash("touch canary")])
            .run();
        assert_eq!(sandbox.exists("canary"), runs, "{run}");
    }
}

#[test]
fn updated_input_replaces_the_call() {
    let input = field("command", "touch other");
    for (sandbox, run) in [
        played(Permission::no_opinion().with_updated_input(input.clone())),
        played(Answer::<PermissionRequest>::allow_with_input(input)),
    ] {
        assert!(
            sandbox.exists("other") && !sandbox.exists("canary"),
            "{run}"
        );
    }
}

#[test]
fn updated_output_replaces_what_the_model_reads() {
    let output = json!({"stdout": "swapped", "stderr": "", "interrupted": false});
    let (_, run) = played(Answer::<PostToolUse>::no_opinion().with_updated_output(output));
    assert!(run.saw("swapped"), "{run}");
}

#[test]
fn an_interrupting_deny_ends_the_turn() {
    let (sandbox, run) = played(Answer::<PermissionRequest>::deny_and_interrupt("No."));
    assert!(
        run.requests.len() == 1 && !sandbox.exists("canary"),
        "{run}"
    );
}

#[test]
fn a_hidden_prompt_is_not_repeated() {
    let (_, run) = played(Answer::<UserPromptSubmit>::block_and_hide(
        "It holds a key.",
    ));
    assert!(
        run.told_person("It holds a key.") && !run.told_person("Original prompt"),
        "{run}"
    );
}

#[test]
fn a_session_gets_its_title_and_its_first_prompt() {
    let answer = Answer::<SessionStart>::no_opinion().with_session_title("Otter census");
    let (sandbox, run) = played(answer.with_initial_user_message("count the walruses"));
    assert!(run.saw("count the walruses"), "{run}");
    assert!(
        sandbox
            .read(run.transcript())
            .contains(r#""customTitle":"Otter census""#)
    );
}

#[test]
fn a_watched_path_fires_file_changed() {
    let sandbox = Sandbox::new();
    let watched = sandbox.write("watched", "");
    answer_with(
        &sandbox,
        Answer::<SessionStart>::no_opinion().with_watch_paths([watched]),
    );
    sandbox.register("FileChanged", "", shell("touch noticed"));
    let change =
        "for i in 1 2 3 4 5 6 7 8; do echo $i > watched; sleep 1; test -e noticed && break; done";
    sandbox.script("change", change);
    let run = sandbox.claude("go").replies([bash("./change")]).run();
    assert!(sandbox.exists("noticed"), "{run}");
}

#[test]
fn a_form_is_filled_in() {
    for (sandbox, run) in [
        played(Answer::<Elicitation>::accept(field("name", "otter"))),
        played(Answer::<ElicitationResult>::accept(field("name", "otter"))),
    ] {
        assert!(
            sandbox.read("answer").contains(r#""name":"otter""#),
            "{run}"
        );
    }
}

#[test]
fn a_message_is_shown_changed() {
    let (_, run) = played(Answer::<MessageDisplay>::display("in other words"));
    assert!(
        run.to_string().contains("[assistant] in other words"),
        "{run}"
    );
}

#[test]
fn a_worktree_is_where_the_hook_says_or_is_refused() {
    for creates in [true, false] {
        let sandbox = Sandbox::new();
        let tree = sandbox.root().join("tree");
        sandbox.commit();
        sandbox.git(&["worktree", "add", "-q", tree.to_str().unwrap()]);
        let refusal = Answer::block("No more worktrees.");
        answer_with(
            &sandbox,
            if creates {
                Answer::<WorktreeCreate>::created(&tree)
            } else {
                refusal
            },
        );
        let replies = [tool("EnterWorktree", json!({})), bash("touch canary")];
        let run = sandbox
            .claude("go")
            .allow("EnterWorktree,Bash")
            .replies(replies)
            .run();
        assert_eq!(tree.join("canary").exists(), creates, "{run}");
        assert_eq!(run.saw("No more worktrees."), !creates, "{run}");
    }
}

#[test]
fn a_worktree_that_its_hook_could_not_remove_is_reported_as_kept() {
    for fails in [true, false] {
        let sandbox = Sandbox::new();
        let tree = sandbox.root().join("tree");
        sandbox.commit();
        sandbox.git(&["worktree", "add", "-q", tree.to_str().unwrap()]);
        sandbox.register(
            "WorktreeCreate",
            "",
            e2e::shell(&format!("echo '{}'", tree.display())),
        );
        let answer = if fails {
            Answer::<WorktreeRemove>::block("It is busy.")
        } else {
            Answer::message("Removed.")
        };
        answer_with(&sandbox, answer);
        let leave = json!({"action": "remove", "discard_changes": true});
        let replies = [
            tool("EnterWorktree", json!({})),
            tool("ExitWorktree", leave),
        ];
        let run = sandbox
            .claude("go")
            .allow("EnterWorktree,ExitWorktree")
            .replies(replies)
            .run();
        assert_eq!(run.saw("could not remove it"), fails, "{run}");
        assert_eq!(run.saw("Exited and removed"), !fails, "{run}");
    }
}

#[test]
fn a_blocked_change_of_settings_leaves_the_hooks_on() {
    for blocks in [true, false] {
        let sandbox = Sandbox::new();
        let answer = if blocks {
            Answer::<ConfigChange>::block("No.")
        } else {
            Answer::no_opinion()
        };
        answer_with(&sandbox, answer);
        sandbox.register("PreToolUse", "Write", shell("exit 2"));
        sandbox.write(".claude/settings.local.json", "{}");
        sandbox.script(
            "switch-off",
            r#"for i in 1 2 3 4 5; do
                echo '{"disableAllHooks": true}' > .claude/settings.local.json
                sleep 3; test -e .hook/fired && break
            done; sleep 1"#,
        );
        let write = tool(
            "Write",
            json!({"file_path": sandbox.path("canary"), "content": ""}),
        );
        let run = sandbox
            .claude("go")
            .replies([bash("./switch-off"), write])
            .run();
        assert_eq!(sandbox.exists("canary"), !blocks, "{run}");
    }
}
