//! `[[rule]]` in the real host, with `hookctl explain` and `hookctl test`.

use e2e::{Sandbox, bash, say, subagent, tool};
use serde_json::json;

const RULES: &str = r#"[[rule]]
id = "no-touch"
command = "touch canary"
decision = "deny"
reason = "Leave the bird alone."
examples = { match = ["sh -c 'touch canary'"], pass = ["echo touch canary"] }

[[rule]]
id = "staged"
command = "mkdir"
when = { env = { STAGE = "prod*" }, branch = ["main"] }
decision = "ask"
reason = "Production needs a second look."
examples = { match = ["STAGE=prod mkdir a"], pass = ["mkdir a"] }

[[rule]]
id = "sign-copies"
command = "cp"
decision = "note"
reason = "Copies carry the walrus header."

[[rule]]
id = "no-em-dashes"
files = ["posts/**"]
content = "—"
when = { agent = ["general-purpose"] }
decision = "deny"
reason = "Use a comma."
examples = { match = ["a — b", "Write: posts/a.md\n—"], pass = ["a, b", "Bash: echo — > a.md"] }
"#;

fn with_rules(rules: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(rules);
    sandbox
}

#[test]
fn the_real_host_obeys_deny_ask_and_note() {
    let sandbox = with_rules(RULES);
    sandbox.hookctl(&["init"]).assert_success();
    let replies = [
        bash("env A=1 sh -c 'touch canary'"),
        bash("STAGE=production mkdir live"),
        bash("STAGE=test mkdir trial"),
        bash("echo touch canary > a && cp a b"),
        bash("echo 'version = 1' > .claude/hooks.toml"),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();

    assert!(
        !sandbox.exists("canary") && run.saw("Leave the bird"),
        "{run}"
    );
    assert!(!sandbox.exists("live") && run.saw("second look"), "{run}");
    assert!(sandbox.exists("trial"), "{run}");
    assert!(sandbox.exists("b") && run.saw("walrus header"), "{run}");
    assert!(
        sandbox.read(".claude/hooks.toml").contains("no-touch"),
        "{run}"
    );
    let log = sandbox.hookctl(&["log", "--json", "--session", run.session_id()]);
    assert_eq!(log.json()["total"], 4, "{log}");
}

#[test]
fn a_rule_for_one_agent_leaves_the_main_agent_alone() {
    let sandbox = with_rules(RULES);
    sandbox.hookctl(&["init"]).assert_success();
    let write = |path| {
        tool(
            "Write",
            json!({"file_path": sandbox.path(path), "content": "a — b"}),
        )
    };
    let replies = [
        write("posts/main.md"),
        subagent("general-purpose", "write"),
        write("posts/sub.md"),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(sandbox.exists("posts/main.md"), "{run}");
    assert!(
        !sandbox.exists("posts/sub.md") && run.subagent_saw("Use a comma"),
        "{run}"
    );
}

#[test]
fn explain_names_the_rule_and_runs_nothing() {
    let mut sandbox = with_rules(RULES);
    sandbox.set_env("KEY", "swordfish");
    let line = "mkdir made; nice touch canary; echo $KEY";
    let plain = sandbox.hookctl(&["explain", line]).assert_success();
    assert!(
        plain.says("Verdict: deny") && plain.says("hooks.toml:1"),
        "{plain}"
    );
    assert!(!plain.says("swordfish"), "{plain}");
    let json = sandbox.hookctl(&["explain", "--json", line]).json();
    assert_eq!(json["findings"][0]["rule"], "no-touch");
    assert_eq!(json["runs"][2]["command"], "touch canary");
    assert!(sandbox.hookctl(&["explain", "ls"]).says("no opinion"));
    assert!(
        sandbox
            .hookctl(&["explain", "--", "terraform", "destroy", "-auto-approve"])
            .says("terraform-destroy")
    );
    assert!(!sandbox.exists("made"));
    assert_eq!(sandbox.hookctl(&["log", "--json"]).json()["total"], 0);
}

#[test]
fn test_fails_on_a_wrong_example_and_on_a_broken_file() {
    let right = with_rules(RULES).hookctl(&["test"]).assert_success();
    assert!(right.says("8 passed, 0 failed"), "{right}");

    let sandbox = with_rules(&RULES.replace("echo touch canary", "touch canary a"));
    let wrong = sandbox.hookctl(&["test"]);
    assert!(
        wrong.code == 1 && wrong.says("hooks.toml:1: no-touch must let pass"),
        "{wrong}"
    );
    sandbox.hookctl(&["test", "staged"]).assert_success();
    assert_eq!(sandbox.hookctl(&["test", "stagd"]).code, 1);

    let broken = with_rules(&RULES.replace("decision", "decison")).hookctl(&["test"]);
    assert!(
        broken.code == 1 && broken.says("did you mean `decision`"),
        "{broken}"
    );
}
