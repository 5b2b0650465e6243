use e2e::{Reply, Sandbox, bash, say, subagent, tool};
use serde_json::json;

use super::{add_skill, load, register, write};

const DENIAL: &str = "needs the skill `billing`";

fn project(require: bool, fields: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(&format!(
        "[[skill]]\nname = 'billing'\nfiles = ['billing/**']\nprompt = '(?i)invoice'\nrequire = {require}"
    ));
    add_skill(
        &sandbox,
        "billing",
        &format!("description: Money\n{fields}"),
    );
    sandbox.write("billing/old", "");
    register(&sandbox);
    sandbox
}

fn bill(sandbox: &Sandbox, name: &str) -> Reply {
    write(sandbox.path("billing").join(name))
}

fn read_skill(sandbox: &Sandbox) -> Reply {
    let file = sandbox.path(".claude/skills/billing/SKILL.md");
    tool("Read", json!({"file_path": file}))
}

fn written<const N: usize>(sandbox: &Sandbox, names: [&str; N]) -> [bool; N] {
    names.map(|name| sandbox.exists(format!("billing/{name}")))
}

#[test]
fn the_skill_tool_and_a_read_each_unlock() {
    for by_read in [false, true] {
        let sandbox = project(true, "");
        let loading = if by_read {
            read_skill(&sandbox)
        } else {
            load("billing")
        };
        let before = [bill(&sandbox, "early"), bash("echo x > billing/shell")];
        let replies = before.into_iter().chain([loading, bill(&sandbox, "late")]);
        let run = sandbox.claude("go").replies(replies).run();
        assert!(run.saw(DENIAL) && run.saw("billing-BODY"), "{run}");
        let found = written(&sandbox, ["early", "shell", "late"]);
        assert_eq!(found, [false, false, true], "{run}");
    }
}

#[test]
fn a_slash_command_unlocks_its_own_session_and_no_other() {
    let sandbox = project(true, "");
    let session = |prompt, file| sandbox.claude(prompt).replies([bill(&sandbox, file)]);
    let first = session("/billing an invoice", "first").run();
    assert!(!first.saw("`billing` applies to"), "{first}");
    session("go", "resumed").resume(&first).run();
    let fresh = session("go", "fresh").run();
    let found = written(&sandbox, ["first", "resumed", "fresh"]);
    assert_eq!(found, [true, true, false], "{first}{fresh}");
}

#[test]
fn each_subagent_starts_over_and_unlocks_only_itself() {
    let sandbox = project(true, "");
    let helper = || subagent("general-purpose", "work");
    let replies = [
        helper(),
        load("billing"),
        bill(&sandbox, "loaded-sub"),
        say("done"),
        bill(&sandbox, "main"),
        load("billing"),
        helper(),
        bill(&sandbox, "fresh-sub"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(run.subagent_saw(DENIAL), "{run}");
    let found = written(&sandbox, ["loaded-sub", "main", "fresh-sub"]);
    assert_eq!(found, [true, false, false], "{run}");
}

#[test]
fn a_subagent_that_starts_with_the_skill_is_not_held() {
    let preloading = project(true, "");
    let agent = "---\nname: clerk\ndescription: d\nskills: [billing]\n---\nWork.";
    preloading.write(".claude/agents/clerk.md", agent);
    for (sandbox, start) in [
        (preloading, subagent("clerk", "work")),
        (project(true, "context: fork"), load("billing")),
    ] {
        let run = sandbox
            .claude("go")
            .replies([start, bill(&sandbox, "a")])
            .run();
        assert!(run.subagent_saw("billing-BODY"), "{run}");
        assert!(sandbox.exists("billing/a"), "{run}");
    }
}

#[test]
fn a_skill_that_is_missing_or_barred_never_locks_the_agent_out() {
    let missing = project(true, "");
    std::fs::remove_dir_all(missing.path(".claude/skills")).unwrap();
    let with_settings = |settings: serde_json::Value| {
        let sandbox = project(true, "");
        sandbox.write(".claude/settings.local.json", settings.to_string());
        sandbox
    };
    for sandbox in [
        missing,
        project(true, "disable-model-invocation: yes"),
        with_settings(json!({"skillOverrides": {"billing": "user-invocable-only"}})),
        with_settings(json!({"permissions": {"deny": ["Skill(billing)"]}})),
    ] {
        let replies = [bill(&sandbox, "a"), load("billing")];
        let run = sandbox.claude("go").replies(replies).run();
        assert!(
            !run.saw("Base directory for this skill"),
            "the host loaded it\n{run}"
        );
        assert!(sandbox.exists("billing/a"), "{run}");
        assert!(run.told_person("without the skill `billing`"), "{run}");
    }
}

#[test]
fn a_skill_that_the_host_hides_until_later_can_be_read() {
    let sandbox = project(true, "paths: elsewhere/**");
    let replies = [
        bill(&sandbox, "a"),
        load("billing"),
        read_skill(&sandbox),
        bill(&sandbox, "b"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(
        run.saw("Unknown skill") && run.saw("first: use the Read tool"),
        "{run}"
    );
    assert_eq!(written(&sandbox, ["a", "b"]), [false, true], "{run}");
}

#[test]
fn a_reminder_reaches_the_model_once_and_stops_nothing() {
    for (prompt, subject) in [("An Invoice", "this prompt"), ("go", "billing/a")] {
        let sandbox = project(false, "");
        let replies = [bill(&sandbox, "a"), bill(&sandbox, "b")];
        let run = sandbox.claude(prompt).replies(replies).run();
        let last = run.requests.last().unwrap().text();
        assert_eq!(last.matches("`billing` applies to").count(), 1, "{run}");
        assert!(last.contains(&format!("applies to {subject}")), "{run}");
        assert_eq!(written(&sandbox, ["a", "b"]), [true, true], "{run}");
    }
}
