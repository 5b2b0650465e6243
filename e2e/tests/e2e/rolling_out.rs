//! `hookctl allow` and `hookctl replay`, on sessions of the real host.

use e2e::{Sandbox, bash, say, subagent, tool};
use serde_json::{Value, json};

const NO_TOUCH: &str =
    "[[rule]]\nid = 'no-touch'\ncommand = 'touch'\ndecision = 'deny'\nreason = 'No.'\n";

#[test]
fn the_person_waves_a_call_through_and_the_agent_cannot() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml(NO_TOUCH);
    sandbox.hookctl(&["init"]).assert_success();
    let nothing = sandbox.hookctl(&["allow"]);
    assert!(
        nothing.code != 0 && nothing.says("nothing was stopped"),
        "{nothing}"
    );

    let replies = [
        bash("touch a"),
        bash("hookctl allow"),
        bash("ls a"),
        say("stuck"),
    ];
    let first = sandbox.claude("go").replies(replies).run();
    assert!(
        first.told_person("hookctl allow") && first.saw("Only the person"),
        "{first}"
    );
    let granted = sandbox.hookctl(&["allow"]).assert_success();
    assert!(
        granted.says("touch a") && granted.says("no-touch"),
        "{granted}"
    );

    let replies = [
        bash("touch a"),
        bash("mv a once"),
        bash("touch a"),
        say("done"),
    ];
    let second = sandbox
        .claude("again")
        .resume(&first)
        .replies(replies)
        .run();
    assert!(sandbox.exists("once") && !sandbox.exists("a"), "{second}");

    sandbox.hookctl(&["allow", "--session"]).assert_success();
    let replies = [bash("touch b"), bash("touch c"), say("done")];
    let third = sandbox.claude("on").resume(&second).replies(replies).run();
    assert!(sandbox.exists("b") && sandbox.exists("c"), "{third}");
    let other = sandbox
        .claude("new")
        .replies([bash("touch d"), say("done")])
        .run();
    assert!(!sandbox.exists("d"), "{other}");
    assert_eq!(
        sandbox
            .hookctl(&["log", "--json", "--verdict", "allow"])
            .json()["total"],
        3
    );
}

fn hits(replay: &Value, rule: &str) -> Value {
    let mut rules = replay["rules"].as_array().unwrap().iter();
    rules
        .find(|hits| hits["rule"] == rule)
        .cloned()
        .unwrap_or_default()
}

#[test]
fn a_new_rule_is_tried_on_past_sessions_and_their_subagents() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let write = json!({"file_path": sandbox.path("posts/a.md"), "content": "a — b"});
    let replies = [
        bash("mkdir posts && cd posts"),
        bash(&format!("touch {token}; echo a > b.md")),
        subagent("general-purpose", "write"),
        tool("Write", write),
        say("written"),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(sandbox.exists("posts/a.md"), "{run}");
    std::fs::remove_file(sandbox.path("posts/b.md")).unwrap();
    sandbox.git(&["switch", "-c", "later"]);
    sandbox.hooks_toml(&format!(
        "{NO_TOUCH}when.branch = ['main']\n\
         [[rule]]\nid = 'dash'\ncontent = '—'\nwhen.agent = ['general-*']\ndecision = 'log'\nreason = 'No.'\n\
         [[rule]]\nid = 'posts'\nfiles = ['/posts/b.md']\ndecision = 'ask'\nreason = 'No.'\n"
    ));

    let output = sandbox.hookctl(&["replay", "--json"]).assert_success();
    let replay = output.json();
    assert_eq!(
        [&replay["sessions"], &replay["calls"], &replay["stopped"]],
        [1, 4, 1],
        "{output}"
    );
    for rule in ["no-touch", "dash", "posts"] {
        assert_eq!(hits(&replay, rule)["count"], 1, "{rule}: {output}");
    }
    assert!(!output.says(&token) && sandbox.hookctl(&["replay"]).says("today's files"));
    assert!(!sandbox.exists("posts/b.md") && !sandbox.home().join(".claude/hooks-state").exists());
    assert!(sandbox.hookctl(&["init"]).says("hookctl replay"));

    // A teammate has the project in another folder.
    let teammate = Sandbox::named("elsewhere");
    teammate.hooks_toml(&sandbox.read(".claude/hooks.toml"));
    assert!(!teammate.hookctl(&["init"]).says("hookctl replay"));
    let folder = run.transcript().with_file_name("");
    let theirs = teammate.hookctl(&[
        "replay",
        "--json",
        "--transcripts",
        folder.to_str().unwrap(),
    ]);
    assert_eq!(hits(&theirs.json(), "posts")["count"], 1, "{theirs}");
    assert_ne!(
        teammate
            .hookctl(&["replay", "--transcripts", "missing"])
            .code,
        0
    );
}

#[test]
fn doctor_says_when_strict_overrules_a_later_file() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks.local.toml", "guard.disable = ['git-clean']");
    assert!(!sandbox.hookctl(&["doctor"]).says("is held by"));
    sandbox.hooks_toml("guard.strict = true");
    assert!(
        sandbox
            .hookctl(&["doctor"])
            .says("`git-clean` is held by `strict`")
    );
}
