//! `hookctl log`, on what the real programs write.

use std::fs;

use e2e::Sandbox;
use serde_json::{Value, json};

fn call(sandbox: &Sandbox, session: &str, command: &str) {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "session_id": session,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    sandbox.fire("hook-pretooluse", &payload);
}

fn log(sandbox: &Sandbox, options: &[&str]) -> Value {
    sandbox
        .hookctl(&[&["log", "--json"], options].concat())
        .assert_success()
        .json()
}

/// Every file of the log, as it is stored.
fn stored(sandbox: &Sandbox) -> String {
    let projects = fs::read_dir(sandbox.home().join(".claude/hooks-state"))
        .into_iter()
        .flatten();
    let files = projects
        .filter_map(|project| fs::read_dir(project.ok()?.path()).ok())
        .flatten();
    files
        .filter_map(|file| fs::read_to_string(file.ok()?.path()).ok())
        .collect()
}

#[test]
fn it_filters_and_puts_the_noisiest_rule_first() {
    let sandbox = Sandbox::new();
    call(&sandbox, "s1", "ls");
    assert_eq!(stored(&sandbox), "");
    assert!(
        sandbox
            .hookctl(&["log"])
            .assert_success()
            .says("No decisions")
    );

    call(&sandbox, "s1", "kill -9 -1");
    call(&sandbox, "s1", "terraform destroy");
    call(&sandbox, "s10", "tofu destroy # \u{1b}[2J");
    let noisiest = &log(&sandbox, &[])["rules"][0];
    assert_eq!(
        (&noisiest["rule"], &noisiest["sessions"]),
        (&json!("terraform-destroy"), &json!(2))
    );
    for (options, total) in [
        (&["--session", "s1"][..], 2),
        (&["--session", "last"], 1),
        (&["--session", "s", "--verdict", "ask"], 2),
        (&["--verdict", "deny,ask", "--limit", "1"], 3),
        (&["--rule", "none"], 0),
        (&["--rule", "Terraform-Destroy"], 2),
    ] {
        assert_eq!(log(&sandbox, options)["total"], total, "{options:?}");
    }
    let filtered = sandbox.hookctl(&["log", "--rule", "none"]);
    assert!(filtered.says("has 3 decisions, but none"), "{filtered}");
    let plain = sandbox.hookctl(&["log", "-n", "1"]);
    assert!(
        plain.says("tofu") && !plain.says("kill -9") && !plain.says("\u{1b}"),
        "{plain}"
    );
    assert_ne!(sandbox.hookctl(&["log", "--verdict", "maybe"]).code, 0);
}

#[test]
fn a_secret_never_reaches_the_disk() {
    let sandbox = Sandbox::new();
    call(
        &sandbox,
        "s",
        "PGPASSWORD=swordfish psql postgres://jo:hunter2@db -c 'DROP TABLE a'",
    );
    let stored = stored(&sandbox);
    assert!(stored.contains("DROP TABLE a"), "{stored}");
    assert!(
        !stored.contains("swordfish") && !stored.contains("hunter2"),
        "{stored}"
    );
}

#[test]
fn parallel_hooks_lose_no_line_while_a_full_log_is_replaced() {
    let sandbox = Sandbox::new();
    call(
        &sandbox,
        "old",
        &format!("terraform destroy {}", "x ".repeat(1000)),
    );
    let state = fs::read_dir(sandbox.home().join(".claude/hooks-state")).unwrap();
    let dir = state
        .flatten()
        .map(|entry| entry.path())
        .find(|path| path.is_dir())
        .unwrap();
    let line = stored(&sandbox);
    for file in ["log.jsonl", "log.previous.jsonl"] {
        fs::write(dir.join(file), line.repeat((1 << 20) / line.len())).unwrap();
    }
    std::thread::scope(|threads| {
        for _ in 0..24 {
            threads.spawn(|| call(&sandbox, "new", "terraform destroy"));
        }
    });
    assert_eq!(log(&sandbox, &["--session", "new"])["total"], 24);
    assert!(stored(&sandbox).len() < (1 << 20) + 10_000);
}

#[test]
fn since_cuts_by_time_and_all_adds_the_other_projects() {
    let sandbox = Sandbox::new();
    call(&sandbox, "s", "git reset --hard");
    let older = json!({
        "version": 1, "time": "2020-03-06T12:00:00.000Z", "session": "s", "event": "PreToolUse",
        "verdict": "deny", "rule": "old", "subject": "make", "duration_us": 1,
    });
    let other = sandbox.home().join(".claude/hooks-state/blog-1a/log.jsonl");
    sandbox.write(other, older.to_string());
    for (options, total) in [
        (&["--since", "2020-01-01"][..], 1),
        (&["--all"], 2),
        (&["--all", "--since", "2020-03-05 09:30"], 2),
        (&["--all", "--since", "2020-03-06T12:00:01Z"], 1),
        (&["--all", "--since", "7d"], 1),
        (&["--all", "--since", "2 hours"], 1),
    ] {
        assert_eq!(log(&sandbox, options)["total"], total, "{options:?}");
    }
    let all = log(&sandbox, &["--all"]);
    assert_eq!(all["decisions"][0]["project"], "blog-1a");
    assert_eq!(all["decisions"][1]["project"], json!(sandbox.project()));
    assert!(
        sandbox
            .hookctl(&["log", "--since", "lately"])
            .says("such as `30m`")
    );
}
