//! `hookctl learn list`, `undo` and `promote`.

use std::fs;

use e2e::Sandbox;
use serde_json::{Value, json};

use super::{ENABLED, RULE, WRITER_FILE, learn, list, observe, observed, prompts, proposal};

fn learned() -> Sandbox {
    let sandbox = observed();
    learn(
        &sandbox,
        json!({"lessons": [proposal(RULE, "agent:post-writer")]}),
    );
    sandbox
}

fn lesson(sandbox: &Sandbox) -> Value {
    list(sandbox)["lessons"][0].take()
}

#[test]
fn repeats_are_counted_once_each_and_outlive_their_observations() {
    let sandbox = learned();
    let listed = sandbox.hookctl(&["learn", "list"]);
    for part in [
        RULE,
        "\"still has em-dashes\"",
        "learned 20",
        "repeated 0 times",
    ] {
        assert!(listed.says(part), "{listed}");
    }
    observe(&sandbox, "d", "no em-dashes please, I said");
    observe(&sandbox, "e", "those long hyphens are back");
    observe(&sandbox, "f", "why are em-dashes not shown in the preview?");
    assert_eq!(lesson(&sandbox)["repeats"], 1);

    let quotes = [
        "long hyphens are back",
        "no em-dashes please",
        "never typed this",
    ];
    let repeated = json!([{"id": lesson(&sandbox)["id"], "quotes": quotes}]);
    learn(&sandbox, json!({"lessons": [], "repeated": repeated}));
    fs::remove_dir_all(sandbox.path(".claude/learning/sessions")).unwrap();
    assert_eq!(lesson(&sandbox)["repeats"], 2);
}

#[test]
fn undo_restores_the_file_and_the_lesson_never_returns() {
    let sandbox = observed();
    let (skill, theirs) = (
        ".claude/skills/posts/SKILL.md",
        "---\r\ndescription: d\r\n---\r\n- Be warm.",
    );
    sandbox.write(skill, theirs);
    learn(
        &sandbox,
        json!({"lessons": [proposal(RULE, "skill:posts")]}),
    );
    assert!(
        sandbox
            .read(skill)
            .starts_with(&format!("{theirs}\r\n- {RULE} <!-- dream "))
    );

    assert_eq!(
        sandbox.hookctl(&["learn", "undo", "no such lesson"]).code,
        1
    );
    let id = lesson(&sandbox)["id"].take();
    sandbox
        .hookctl(&["learn", "undo", id.as_str().unwrap()])
        .assert_success();
    assert_eq!(sandbox.read(skill), theirs);

    let again = [
        proposal(RULE, "global"),
        proposal("Leave dashes out of posts.", "skill:posts"),
    ];
    assert_eq!(
        learn(&sandbox, json!({"lessons": again}))["learned"],
        json!([])
    );
    assert_eq!(prompts(&sandbox)[1]["undone"], json!([RULE]));
}

#[test]
fn undo_leaves_a_persons_line_and_does_not_guess() {
    let sandbox = learned();
    sandbox.write(".claude/learning/global.md", "- Never use emoji.\n");
    assert!(
        sandbox
            .hookctl(&["learn", "undo", "never use"])
            .says("several lessons")
    );
    assert!(
        sandbox
            .hookctl(&["learn", "undo", "emoji"])
            .says("global.md:1")
    );
    assert_eq!(list(&sandbox)["lessons"].as_array().unwrap().len(), 2);
}

#[test]
fn a_contradicted_lesson_is_shown_for_removal_and_stays_until_then() {
    let by_remark = |id: &Value, quote: &str| json!({"lessons": [], "contradicted": [{"id": id, "quotes": [quote]}]});
    let reversal = json!({"rule": "Always use em-dashes.", "target": "global", "quotes": ["I like em-dashes"]});
    for is_remark in [true, false] {
        let sandbox = learned();
        let id = lesson(&sandbox)["id"].take();
        for unfounded in ["em-dashes are great", "still has em-dashes"] {
            assert_eq!(
                learn(&sandbox, by_remark(&id, unfounded))["contradicted"],
                json!([])
            );
        }
        observe(&sandbox, "d", "I like em-dashes now");
        observe(&sandbox, "e", "as I said, I like em-dashes");
        let answer = if is_remark {
            by_remark(&id, "I like em-dashes")
        } else {
            json!({"lessons": [reversal]})
        };
        assert_eq!(learn(&sandbox, answer)["contradicted"][0]["repeats"], 0);

        let start = json!({"hook_event_name": "SessionStart", "source": "startup"});
        assert!(
            sandbox
                .fire("hook-sessionstart", &start)
                .says("Consider removing")
        );
        let advice = format!("hookctl learn undo {}", id.as_str().unwrap());
        assert!(sandbox.hookctl(&["learn", "list"]).says(&advice));
        assert!(sandbox.read(WRITER_FILE).contains(RULE));
    }
}

#[test]
fn promote_shows_the_rule_and_writes_it_only_when_told() {
    let sandbox = learned();
    assert!(
        sandbox
            .hookctl(&["learn", "promote"])
            .says("no lesson is being ignored")
    );
    observe(&sandbox, "d", "it still has em-dashes");
    let shown = sandbox.hookctl(&["learn", "promote"]).assert_success();
    assert!(
        shown.says("content = \"—\"") && shown.says("--yes"),
        "{shown}"
    );
    let watching = sandbox.hookctl(&["learn", "promote", "--decision", "log"]);
    assert!(watching.says("decision = \"log\""), "{watching}");
    assert!(
        sandbox
            .hookctl(&["learn", "promote", "--yes", "--content", "("])
            .says("not a valid regex")
    );
    assert_eq!(sandbox.read(".claude/hooks.toml"), ENABLED);

    sandbox
        .hookctl(&["learn", "promote", "em-dashes", "--yes"])
        .assert_success();
    assert!(
        sandbox
            .read(".claude/hooks.toml")
            .starts_with(&format!("{ENABLED}\n[[rule]]\n"))
    );
    assert!(
        sandbox
            .hookctl(&["learn", "promote", "em-dashes", "--yes"])
            .says("already")
    );
    for (agent, content, denied) in [
        ("blog:Post-Writer", "a — b", true),
        ("post-writer", "a, b", false),
        ("other", "a — b", false),
    ] {
        let write = json!({
            "hook_event_name": "PreToolUse", "agent_type": agent, "tool_name": "Write",
            "tool_input": {"file_path": sandbox.path("post.md"), "content": content},
        });
        assert_eq!(
            sandbox.fire("hook-pretooluse", &write).says(RULE),
            denied,
            "{agent}"
        );
    }
}

#[test]
fn promote_keeps_a_models_draft_only_if_its_examples_hold() {
    let sandbox = observed();
    sandbox.write(
        ".claude/learning/global.md",
        "- Never commit directly to `main`.\n",
    );
    let promote = |draft: Value| {
        super::answer_after(&sandbox, "", draft);
        sandbox.hookctl(&["learn", "promote", "directly", "--yes"])
    };
    let (commit, log) = ("Bash: git commit -m x", "Bash: git log");
    for (draft, cause) in [
        (
            json!({"content": "main", "must_match": [commit], "must_pass": [log]}),
            "lets",
        ),
        (
            json!({"content": "main", "must_match": ["Write: a\nmain"], "must_pass": [log]}),
            "package main",
        ),
        (
            json!({"command": "git", "must_match": [commit], "must_pass": [log]}),
            "stops",
        ),
        (
            json!({"command": "git commit", "must_match": [commit], "must_pass": []}),
            "lacks examples",
        ),
        (
            json!({"content": "(", "must_match": [commit], "must_pass": [log]}),
            "not load",
        ),
        (
            json!({"why_not": "It needs judgement.", "must_match": []}),
            "needs judgement",
        ),
        (json!("nonsense"), "bad answer"),
    ] {
        let declined = promote(draft);
        assert!(declined.code == 1 && declined.says(cause), "{declined}");
    }
    assert_eq!(sandbox.read(".claude/hooks.toml"), ENABLED);

    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "git commit -m old"}});
    let row = json!({"type": "assistant", "cwd": sandbox.project(), "gitBranch": "main", "message": {"content": [call]}});
    let folder = sandbox
        .project()
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(
        sandbox
            .home()
            .join(format!(".claude/projects/{folder}/s.jsonl")),
        format!("{row}\n"),
    );
    let draft = json!({"command": "git commit", "branches": ["main"], "must_match": [commit], "must_pass": [log]});
    let shown = promote(draft).assert_success();
    assert!(
        shown.says("matched 1 of 1 call") && shown.says("git commit -m old"),
        "{shown}"
    );
    assert!(
        sandbox
            .read(".claude/hooks.toml")
            .contains("when = { branch = [\"main\"] }")
    );
}

#[test]
fn promote_drops_a_draft_that_bans_more_than_its_lesson_whatever_its_examples() {
    let sandbox = observed();
    let command = |line: &str| json!({"command": line, "must_match": [format!("Bash: {line}")]});
    let with = |line: &str, key: &str, value: Value, example: &str| json!({"command": line, key: value, "must_match": [format!("Bash: {line} {example}")]});
    let content = |regex: &str, text: &str| json!({"content": regex, "must_match": [format!("Write: a.js\n{text}")]});
    let files = json!({"files": ["db/**"], "must_match": ["Write: db/a.sql\n"]});
    let (on_main, lint) = (
        "Never commit directly to `main`.",
        "Do not push without running `eslint`.",
    );
    for (lesson, mut draft, is_kept) in [
        (on_main, command("git commit"), false),
        (
            on_main,
            with("git commit", "content", json!("main"), "-m main"),
            false,
        ),
        (
            on_main,
            with("git commit", "branches", json!(["*"]), ""),
            false,
        ),
        (
            on_main,
            with("git commit", "branches", json!(["main"]), ""),
            true,
        ),
        (lint, command("git push"), false),
        (lint, with("git push", "unless", json!("eslint"), ""), false),
        (
            lint,
            with("git push", "branches", json!(["main"]), ""),
            false,
        ),
        (lint, content("eslint", "eslint"), false),
        ("Never force-push.", command("git push"), false),
        (
            "Never force-push.",
            with("git push", "content", json!("--force"), "--force"),
            true,
        ),
        ("Never commit; I do that.", command("git commit"), true),
        (
            "Always pull with `--rebase`.",
            with("git pull", "unless", json!("--rebase"), ""),
            true,
        ),
        ("Never run terraform apply.", command("terraform"), false),
        (
            "Never run terraform apply.",
            command("terraform apply"),
            true,
        ),
        ("Use npm ci, not npm install.", command("npm"), false),
        ("Do not use npm in this repo.", command("npm"), true),
        ("Always use pnpm.", command("npm"), true),
        (
            "Test before you run `make deploy`.",
            command("make deploy"),
            false,
        ),
        (
            "Never leave `console.log` calls.",
            content(r"console\.log", "console.log(1)"),
            true,
        ),
        (
            "Never write the word delve.",
            content("delve", "delve"),
            true,
        ),
        ("Never edit the schema.", files.clone(), true),
        ("Never edit the schema without asking.", files, false),
    ] {
        sandbox.write(".claude/learning/global.md", format!("- {lesson}\n"));
        draft["must_pass"] = json!(["Bash: date"]);
        super::answer_after(&sandbox, "", draft.clone());
        let shown = sandbox.hookctl(&["learn", "promote", lesson]);
        let verdict = if is_kept {
            "Drafted by"
        } else {
            "the model's draft"
        };
        assert!(shown.says(verdict), "{lesson} {draft} {shown}");
    }
}
