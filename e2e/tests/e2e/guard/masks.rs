//! Secret values in a tool's output, in the real host.

use e2e::{Sandbox, bash, exec, say, tool};
use serde_json::json;

use super::guarded;

/// A guarded project whose log holds the value in `.env`, a token and a committed test key.
fn with_log() -> (Sandbox, [String; 3]) {
    let mut sandbox = guarded();
    sandbox.register("PostToolUse", "Bash|Read|Grep", exec("hook-posttooluse"));
    let drawn = |start: &str| format!("{start}{}", "9fK2mQ7x".repeat(5));
    let [variable, token, committed] = ["made-up-", "ghp_", "gho_"].map(drawn);
    sandbox.set_env("SHOP_TOKEN", &variable);
    sandbox.write("tests/key.txt", &committed);
    sandbox.commit();
    let log = format!("login with hunter2 on port 3000\nsent {token}\nsent {committed}\n");
    sandbox.write("app.txt", log);
    (sandbox, [variable, token, committed])
}

#[test]
fn a_command_a_read_and_a_search_show_masks() {
    let (sandbox, [variable, token, committed]) = with_log();
    let search = json!({"pattern": "login|sent", "path": "app.txt", "output_mode": "content"});
    let replies = [
        bash("cat app.txt; env >&2"),
        tool("Read", json!({"file_path": sandbox.path("app.txt")})),
        tool("Grep", search),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();

    let results = run.tool_results();
    assert_eq!(results.len(), 3, "{run}");
    for result in &results {
        for shown in [
            "with [masked: TOKEN in .env] on port 3000",
            "[masked: GitHub token]",
            &committed,
        ] {
            assert!(result.contains(shown), "{shown}: {result}");
        }
    }
    assert!(run.saw("SHOP_TOKEN=[masked: SHOP_TOKEN]"), "{run}");
    let transcript = std::fs::read_to_string(run.transcript()).unwrap();
    for secret in ["hunter2", &variable, &token] {
        assert!(
            !run.saw(secret) && !transcript.contains(secret),
            "{secret}: {run}"
        );
    }
}

#[test]
fn a_masked_file_can_be_edited_and_keeps_its_values() {
    let (sandbox, _) = with_log();
    let (file, before) = (sandbox.path("app.txt"), sandbox.read("app.txt"));
    let as_seen = before.replace("hunter2", "[masked: TOKEN in .env]");
    let replies = [
        tool("Read", json!({"file_path": file})),
        tool("Write", json!({"file_path": file, "content": as_seen})),
        tool(
            "Edit",
            json!({"file_path": file, "old_string": "3000", "new_string": "4000"}),
        ),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert_eq!(
        sandbox.read("app.txt"),
        before.replace("3000", "4000"),
        "{run}"
    );
    assert!(run.saw("[secret-mask]") && !run.saw("hunter2"), "{run}");
}

#[test]
fn a_plain_print_is_stopped_because_a_failed_commands_output_is_not_masked() {
    let (sandbox, [variable, ..]) = with_log();
    let replies = [bash("printenv SHOP_TOKEN; false"), say("done")];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(run.saw("[secret-print]") && !run.saw(&variable), "{run}");
}

#[test]
fn leaving_a_worktree_does_not_discard_its_work() {
    let sandbox = guarded();
    let exit = json!({"action": "remove", "discard_changes": true});
    let replies = [
        tool("EnterWorktree", json!({"name": "w"})),
        bash("echo mine > plan.md"),
        tool("ExitWorktree", exit),
        say("done"),
    ];
    let session = sandbox
        .claude("go")
        .allow("Bash,EnterWorktree,ExitWorktree");
    let run = session.replies(replies).run();
    assert!(sandbox.exists(".claude/worktrees/w/plan.md"), "{run}");
    assert!(
        run.saw("[git-discard]") && run.saw("At stake: plan.md"),
        "{run}"
    );
}
