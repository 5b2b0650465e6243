use std::path::Path;

use e2e::{Output, Request, Sandbox, api_error, say, tool};
use serde_json::{Value, json};

use super::{add_skill, load, register, write};

fn project() -> Sandbox {
    let sandbox = Sandbox::named("Jo's [new] project (2)");
    add_skill(&sandbox, "billing", "description: Money matters");
    sandbox
}

fn trial(sandbox: &Sandbox, flags: &[&str]) -> Output {
    sandbox.hookctl(&[&["skills", "trial", "billing"], flags].concat())
}

/// Loads the skill if it is listed and the task is about an invoice. Does well only with its text.
fn diligent(request: &Request) -> e2e::Reply {
    let wants_skill = request.contains("- billing: Money") && request.contains("an invoice");
    match request.turn() {
        0 if wants_skill => load("billing"),
        0 | 1 if request.contains("billing-BODY") => write("good"),
        _ => say("done"),
    }
}

fn counts(report: &Value, side: &str) -> [Value; 3] {
    let side = &report[side];
    [
        &side["runs"],
        &side["loaded"]["count"],
        &side["passed"]["count"],
    ]
    .map(Value::clone)
}

#[test]
fn it_measures_both_sides_in_copies_of_the_tree_as_it_is() {
    let sandbox = project();
    sandbox.hooks_toml(
        "[[skill]]\nname = 'billing'\n\
         trial = { prompts = ['an invoice', 'a poem'], check = 'test -f good -a -f draft -a -f deps/a -a ! -e out' }",
    );
    sandbox.write(".gitignore", "deps\nout\n");
    sandbox.commit();
    for file in ["draft", "deps/a", "out"] {
        sandbox.write(file, "");
    }
    let status = || sandbox.git(&["status", "--porcelain", "--ignored"]);
    let before = status();
    sandbox.set_model(diligent);

    let output = trial(&sandbox, &["--runs", "2", "--include", "deps", "--json"]).assert_success();
    let report = output.json();
    assert_eq!(counts(&report, "with_skill"), [4, 2, 2], "{output}");
    assert_eq!(counts(&report, "without_skill"), [4, 0, 0], "{output}");
    assert!(report["gain"]["difference"] == 0.5 && report["gain"]["low"].as_f64() < Some(0.0));
    // The scripted model charges 110 tokens a request.
    assert_eq!(report["with_skill"]["tokens"]["mean"], 220.0);
    assert_eq!(report["without_skill"]["tokens"]["mean"], 110.0);
    assert!(report["total_cost_usd"].as_f64() > Some(0.0));
    assert!(output.stderr.contains("[8/8]"), "{output}");

    assert_eq!(status(), before);
    let left = std::fs::read_dir(sandbox.root().join("tmp"))
        .unwrap()
        .flatten();
    assert!(
        !left
            .map(|entry| entry.file_name())
            .any(|name| name.to_string_lossy().starts_with("hookctl"))
    );
    assert_eq!(
        sandbox.hookctl(&["skills", "audit", "--json"]).json()["sessions"],
        0
    );
}

#[test]
fn neither_a_path_nor_a_link_leads_back_to_the_working_tree() {
    let sandbox = project();
    sandbox.settings(&json!({"permissions": {"allow": ["Write", "Edit"]}}));
    sandbox.write("src/a", "");
    std::os::unix::fs::symlink(sandbox.path("src"), sandbox.path("link")).unwrap();
    let original = sandbox.path("src/by-path");
    sandbox.set_model(move |request| match request.turn() {
        0 => write(&original),
        1 => write("link/by-link"),
        _ => say("done"),
    });
    let check = "touch link/by-check && test -f src/by-check";
    let flags = [
        "--prompt", "go", "--runs", "1", "--allow", "Write", "--check", check,
    ];
    let output = trial(&sandbox, &flags).assert_success();
    assert!(
        output.says("1/1 100% (21-100%)") && output.says("Write were refused"),
        "{output}"
    );
    assert_eq!(std::fs::read_dir(sandbox.path("src")).unwrap().count(), 1);
}

#[test]
fn a_users_skill_is_out_of_reach_without_and_locks_nothing() {
    let sandbox = Sandbox::new();
    let file = sandbox.home().join(".claude/skills/billing/SKILL.md");
    sandbox.write(&file, "---\ndescription: Money matters\n---\nbilling-BODY");
    sandbox.hooks_toml("[[skill]]\nname = 'billing'\nfiles = ['good']\nrequire = true");
    register(&sandbox);
    sandbox.set_model(move |request| match request.turn() {
        0 => load("billing") + tool("Read", json!({"file_path": file})),
        1 => write(Path::new("good")),
        _ => say("done"),
    });
    let flags = [
        "--prompt",
        "/billing go",
        "--runs",
        "1",
        "--allow",
        "Read",
        "--check",
        "test -f good",
        "--json",
    ];
    let output = trial(&sandbox, &flags).assert_success();
    assert_eq!(counts(&output.json(), "with_skill"), [1, 1, 1], "{output}");
    assert_eq!(
        counts(&output.json(), "without_skill"),
        [1, 0, 1],
        "{output}"
    );
    let last = sandbox.requests().pop().unwrap();
    assert!(!last.contains("billing-BODY") && !last.contains("Money matters"));
}

#[test]
fn the_cost_cap_ends_it_and_keeps_the_runs_that_finished() {
    let sandbox = project();
    // One request of the scripted model costs $0.0006.
    let output = trial(
        &sandbox,
        &["--prompt", "go", "--max-cost", "0.0015", "--json"],
    );
    let report = output.assert_success().json();
    assert!(
        report["stopped"].as_str().unwrap().contains("cost cap"),
        "{report}"
    );
    assert_eq!(
        (
            report["runs"].as_array().unwrap().len(),
            sandbox.requests().len()
        ),
        (2, 3)
    );
}

#[test]
fn a_trial_that_cannot_run_says_why_and_reports_no_rate() {
    let sandbox = project();
    add_skill(&sandbox, "manual", "disable-model-invocation: true");
    sandbox.set_model(|_| api_error(401));
    for (words, cause) in [
        (&["biling", "--prompt", "go"][..], "Did you mean `billing`?"),
        (&["billing"], "needs prompts"),
        (&["manual", "--prompt", "go"], "prompts with /manual"),
        (&["manual", "--prompt", "/manual go"], "not logged in"),
        (
            &["billing", "--prompt", "go", "--max-cost", "nan"],
            "above zero",
        ),
        (
            &["billing", "--prompt", "go", "--include", ".."],
            "no such file",
        ),
        (&["billing", "--prompt", "go"], "not logged in"),
    ] {
        let output = sandbox.hookctl(&[&["skills", "trial"], words].concat());
        assert!(
            output.code != 0 && output.says(cause) && output.stdout.is_empty(),
            "{output}"
        );
    }
}

#[test]
fn the_project_s_allow_rules_hold_in_the_copy() {
    let sandbox = project();
    for (file, rule) in [
        ("settings.json", "Bash(node -e *)"),
        ("settings.local.json", "Bash(git tag *)"),
    ] {
        let settings = json!({"permissions": {"allow": [rule]}});
        sandbox.write(format!(".claude/{file}"), settings.to_string());
    }
    sandbox.set_model(|request: &Request| match request.turn() {
        0 => e2e::bash("node -e 0 && git tag ran"),
        _ => say("done"),
    });
    let flags = [
        "--prompt",
        "go",
        "--runs",
        "1",
        "--check",
        "git rev-parse ran",
        "--json",
    ];
    let output = trial(&sandbox, &flags).assert_success();
    assert_eq!(counts(&output.json(), "with_skill"), [1, 0, 1], "{output}");
}
