use e2e::{Run, Sandbox, say, subagent, tool};
use serde_json::{Value, json};

use super::{add_skill, load, write};

fn audit(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox
        .hookctl(&[&["skills", "audit", "--json"], flags].concat())
        .json()
}

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap()
}

/// `severity kind skill line` of each finding.
fn findings(report: &Value) -> Vec<String> {
    let line = |it: &Value| {
        format!(
            "{} {} {} {}",
            it["severity"], it["kind"], it["skill"], it["line"]
        )
    };
    list(report, "findings")
        .iter()
        .map(|it| line(it).replace('"', ""))
        .collect()
}

/// Holds each row of the audit against the line that the host sent to the model.
fn assert_listing_matches(report: &Value, run: &Run) {
    let sent = run.requests[0].text();
    let (_, listing) = sent.split_once("for use with the Skill tool:").unwrap();
    for skill in list(report, "skills") {
        let name = skill["name"].as_str().unwrap();
        let names_it = |line: &&str| {
            let rest = line.strip_prefix(&format!("- {name}"));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
        };
        let line = listing.lines().find(names_it);
        let shown = skill["listing"]["shown"].as_str().unwrap();
        let seen = match line {
            None => ["hidden", "later"],
            Some(line) if !line.contains(": ") => ["dropped", "name-only"],
            Some(line) if line.ends_with('…') => ["cut"; 2],
            Some(_) => ["whole"; 2],
        };
        assert!(seen.contains(&shown), "{name} is not {shown}: {line:?}");
        if let Some(line) = line.filter(|_| shown != "dropped") {
            assert_eq!(
                skill["listing"]["chars"],
                line.encode_utf16().count() + 1,
                "{line}"
            );
        }
    }
}

fn dropped(report: &Value) -> usize {
    let skills = list(report, "skills").iter();
    skills
        .filter(|skill| skill["listing"]["shown"] == "dropped")
        .count()
}

#[test]
fn each_entry_of_the_listing_is_what_the_host_sends() {
    let sandbox = Sandbox::new();
    for (name, fields) in [
        ("colon", "description: Use when: it rains 🌧"),
        (
            "broken",
            "description: \"a\" b\ndisable-model-invocation: true",
        ),
        ("continued", "description: a: b\n  and more"),
        ("dashes", "description: a --- b"),
        ("alias", "name: other\ndescription: d\nwhen_to_use: Always"),
        ("block", "description: |\n  one\n  two"),
        ("long", &format!("description: {}", "é".repeat(1600))),
        ("manual", "description: a: b\ndisable-model-invocation: On"),
        ("conditional", "description: d\npaths: src/**"),
        ("short", "description: d"),
        ("off", "description: d"),
        ("both", "description: the project's"),
    ] {
        add_skill(&sandbox, name, fields);
    }
    let windows = "\u{feff}---\r\ndescription: Saved on Windows\r\n---\r\n";
    sandbox.write(sandbox.home().join(".claude/skills/both/SKILL.md"), windows);
    sandbox.write(".claude/commands/git/sync.md", "# Sync it");
    sandbox.write("api/.claude/skills/nested/SKILL.md", windows);
    sandbox.settings(&json!({"skillOverrides": {"short": "name-only", "off": "off"}}));

    let report = audit(&sandbox, &[]);
    assert_eq!(list(&report, "skills").len(), 14);
    assert_listing_matches(&report, &sandbox.claude("go").run());
}

#[test]
fn the_descriptions_that_the_audit_drops_are_those_that_the_host_drops() {
    let sandbox = Sandbox::new();
    for number in 0..150 {
        let description = "x".repeat(20 + number * 37 % 600);
        add_skill(
            &sandbox,
            &format!("s{number:03}"),
            &format!("description: {description}"),
        );
    }
    let check = |flags: &[&str], model: &[&str]| {
        let report = audit(&sandbox, flags);
        assert_listing_matches(&report, &sandbox.claude("go").flags(model).run());
        report
    };
    let unused = check(&[], &[]);
    assert!((50..100).contains(&dropped(&unused)));
    assert!(findings(&unused).contains(&"warning over-budget null null".into()));
    assert!(
        dropped(&check(
            &["--window", "200000"],
            &["--model", "claude-sonnet-4-5"]
        )) > 140
    );

    sandbox.claude("go").replies([load("s145")]).run();
    let shown = |report: &Value| report["skills"][145]["listing"]["shown"].clone();
    assert_eq!(
        [shown(&unused), shown(&check(&[], &[]))],
        ["dropped", "whole"]
    );

    sandbox.settings(&json!({
        "skillListingBudgetFraction": 0.005,
        "skillListingMaxDescChars": 200,
        "disableBundledSkills": true,
    }));
    assert!(dropped(&check(&[], &[])) > 0);
}

#[test]
fn loads_and_misses_are_counted_in_the_hosts_own_transcripts() {
    let sandbox = Sandbox::named("Jo's project");
    add_skill(&sandbox, "billing", "name: money\ndescription: d");
    sandbox.hooks_toml("[[skill]]\nname = 'billing'\nfiles = ['billing/**']\nprompt = 'invoice'");
    let read = tool(
        "Read",
        json!({"file_path": sandbox.path(".claude/skills/billing/SKILL.md")}),
    );
    let delegated = vec![
        subagent("general-purpose", "work"),
        write(sandbox.path("billing/a")),
    ];
    for (prompt, replies) in [
        ("an invoice", vec![load("money"), load("billing")]),
        ("/billing", vec![]),
        ("go", vec![read]),
        ("an invoice", vec![say("no")]),
        ("go", delegated),
    ] {
        sandbox.claude(prompt).replies(replies).run();
    }
    sandbox
        .claude("an invoice")
        .in_dir("billing")
        .replies([])
        .run();
    let neighbour = sandbox.root().join("Jo's project-two");
    sandbox.write(neighbour.join("file"), "");
    sandbox.claude("an invoice").in_dir(neighbour).run();

    let report = audit(&sandbox, &[]);
    assert_eq!(report["sessions"], 6);
    assert_eq!(
        report["skills"][0]["sessions"],
        json!({"loaded": 3, "matched": 4, "missed": 3})
    );
    assert_eq!(findings(&report), ["advice belongs-in-hook billing null"]);
}

#[test]
fn faults_come_with_their_line_and_fail_the_command() {
    let sandbox = Sandbox::new();
    let skill = |name: &str, body: &str| {
        let text = format!("---\ndescription: Use when asked\n---\n{body}");
        sandbox.write(format!(".claude/skills/{name}/SKILL.md"), text);
    };
    skill(
        "fine",
        "See [forms](forms.md) and [the site](https://example.com/a.md).",
    );
    sandbox.write(".claude/skills/fine/forms.md", "");
    let clean = sandbox.hookctl(&["skills", "audit"]).assert_success();
    assert!(clean.says("1 skill, 0 faults, 0 warnings"), "{clean}");

    skill("dead", "Text\nSee [forms](forms.md).");
    for number in 0..5 {
        skill(&format!("full{number}"), &"word ".repeat(4000 + number / 4));
    }
    add_skill(&sandbox, "broken", "name: a\ndescription: \"a\" b");
    add_skill(
        &sandbox,
        "nobody",
        "disable-model-invocation: yes\nuser-invocable: no",
    );
    add_skill(
        &sandbox,
        "typo",
        "description: d\ndisable_model_invocation: true\nallowed-tools: [Read",
    );
    sandbox.write(
        ".claude/skills/style/SKILL.md",
        "---\ndescription: Style\n---\nNever use tabs.",
    );
    sandbox.write(".claude/skills/flat.md", "---\ndescription: d\n---\n");
    sandbox.write("CLAUDE.md", "1. Tag it.\n".repeat(6));
    sandbox.hooks_toml(
        "[[skill]]\nname = 'fien'\nprompt = 'a'\n[[skill]]\nname = 'nobody'\nprompt = 'a'",
    );

    let expected = [
        "fault entry-missing fien 1",
        "fault entry-barred nobody 4",
        "fault broken-front-matter broken 3",
        "fault dead-reference dead 5",
        "fault unloadable nobody 3",
        "fault misplaced null null",
        "warning long-body full4 null",
        "warning misspelt-field typo 3",
        "warning open-bracket typo 4",
        "warning bodies-over-total null null",
        "advice belongs-in-claude-md style null",
        "advice belongs-in-skill null 1",
    ];
    assert_eq!(findings(&audit(&sandbox, &[])), expected);
    let plain = sandbox.hookctl(&["skills", "audit"]);
    assert!(plain.code == 1 && !plain.says("\u{1b}"), "{plain}");
    assert!(
        plain.says(".claude/skills/dead/SKILL.md:5") && plain.says("mean `fine`"),
        "{plain}"
    );
}

#[test]
fn a_path_in_prose_is_dead_only_if_nothing_has_it_or_makes_it() {
    let sandbox = Sandbox::new();
    let skill = |name: &str, body: &str| {
        let text = format!("---\ndescription: d\n---\n{body}");
        sandbox.write(format!(".claude/skills/{name}/SKILL.md"), text);
    };
    skill("plan", "Write `specs/<topic>/spec.md`.");
    sandbox.write(".claude/skills/plan/scripts/fill.py", "");
    sandbox.write(".claude/rules/style.md", "");
    sandbox.write(".gitignore", "state/");
    skill(
        "build",
        "Read spec.md.\nSee style.md.\nRead `state/last.md`.\n\
         Run scripts/fill.py.\nSee gone.md.",
    );
    let expected = [
        "warning dead-reference build 7",
        "warning dead-reference build 8",
    ];
    assert_eq!(findings(&audit(&sandbox, &[])), expected);
}

#[test]
fn sessions_are_found_below_the_given_folder_or_their_absence_is_told() {
    let sandbox = Sandbox::new();
    let row = r#"{"type":"user","message":{"role":"user","content":"Hello."}}"#;
    sandbox.write("all/shop/one.jsonl", row);
    sandbox.write("all/shop/one/subagents/agent-a.jsonl", row);
    sandbox.write("empty/notes.txt", "");
    let report = audit(&sandbox, &["--transcripts", "all"]);
    assert!(
        report["sessions"] == 1 && findings(&report).is_empty(),
        "{report}"
    );
    let report = audit(&sandbox, &["--transcripts", "empty"]);
    assert_eq!(findings(&report), ["warning no-sessions null null"]);
}
