//! When the worker runs, what it sends and writes, and how it fails.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use e2e::{Output, Sandbox};
use serde_json::{Value, json};

use super::{
    ENABLED, RULE, WRITER_FILE, answer_after, await_run, eventually, learn, list, observe,
    observed, prompts, proposal,
};

const HOLD: &str = "for i in $(seq 1200); do test -e ~/go && break; sleep 0.1; done";

fn good_answer() -> Value {
    json!({"lessons": [proposal(RULE, "agent:post-writer")]})
}

fn stop(sandbox: &Sandbox) {
    let stop = sandbox.fire("hook-stop", &json!({"hook_event_name": "Stop"}));
    assert_eq!(stop.assert_success().stdout, "");
}

fn skipped(sandbox: &Sandbox) -> Value {
    let run = sandbox
        .hookctl(&["learn", "run", "--json"])
        .assert_success();
    run.json()["skipped"]["reason"].take()
}

#[test]
fn stop_starts_one_worker_from_beside_itself_and_does_not_wait() {
    let mut sandbox = observed();
    sandbox.hide_programs();
    answer_after(&sandbox, HOLD, good_answer());
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| stop(&sandbox));
        }
    });
    eventually(|| !prompts(&sandbox).is_empty());
    assert_eq!(list(&sandbox)["worker"]["waiting"]["reason"], "running");
    assert!(
        sandbox
            .hookctl(&["learn", "run", "--force"])
            .says("is running")
    );

    sandbox.write(sandbox.home().join("go"), "");
    await_run(&sandbox);
    assert!(
        sandbox
            .read(WRITER_FILE)
            .starts_with(&format!("- {RULE} <!-- dream 20"))
    );
    assert_eq!(prompts(&sandbox).len(), 1);
}

#[test]
fn a_run_needs_new_sessions_and_time_and_sends_the_last_twenty() {
    let sandbox = observed();
    learn(&sandbox, good_answer());
    for number in 0..18 {
        observe(&sandbox, &format!("s{number}"), "hello");
    }
    assert_eq!(skipped(&sandbox), "too_soon");
    sandbox.hooks_toml(&format!("{ENABLED}min_hours = 0\n"));
    assert_eq!(skipped(&sandbox), Value::Null);
    assert_eq!(skipped(&sandbox), "too_few_sessions");

    let [_, sent] = prompts(&sandbox).try_into().unwrap();
    let sessions = sent["sessions"].as_array().unwrap();
    let old = sessions.iter().filter(|session| session["new"] == false);
    assert_eq!(
        Value::from_iter(old.map(|session| session["session_id"].clone())),
        json!(["b", "c"])
    );
    assert_eq!(
        (sessions.len(), &sent["lessons"][0]["rule"]),
        (20, &json!(RULE))
    );

    sandbox.hooks_toml("");
    assert!(
        sandbox
            .hookctl(&["learn", "run", "--force"])
            .says("learning is off")
    );
}

#[test]
fn an_untrusted_project_does_not_choose_the_model_or_the_cost() {
    let sandbox = observed();
    sandbox.write(sandbox.home().join(".claude/hooks.toml"), ENABLED);
    sandbox.hooks_toml("[learning]\nmodel = \"opus\"\nmax_cost_usd = 90\n");
    answer_after(&sandbox, "echo \"$@\" > ~/arguments", good_answer());
    let payload = json!({"hook_event_name": "Stop", "session_id": "s", "cwd": sandbox.project()});
    Output::of(sandbox.hook("hook-stop").arg("--user"), payload.to_string()).assert_success();
    await_run(&sandbox);
    let arguments = sandbox.read(sandbox.home().join("arguments"));
    assert!(arguments.contains("--model haiku") && arguments.contains("--max-budget-usd 0.25"));
}

#[test]
fn a_failure_is_shown_backs_off_and_loses_nothing() {
    let sandbox = observed();
    sandbox.hooks_toml(&format!("{ENABLED}timeout = 2\n"));
    for (claude, cause) in [
        (
            "echo 'Not logged in · Please run /login'; exit 1",
            "not logged in",
        ),
        ("echo 'I found {no lessons'", "bad answer"),
        (
            r#"echo '{"structured_output": {"lessons": "none"}}'"#,
            "bad answer",
        ),
        ("kill -9 $$", "printed nothing"),
        ("sleep 100", "timed out"),
    ] {
        sandbox.stand_in("claude", claude);
        assert_eq!(sandbox.hookctl(&["learn", "run", "--force"]).code, 1);
        let listed = sandbox.hookctl(&["learn", "list"]).assert_success();
        assert!(listed.says(cause) && listed.says("backing off"), "{listed}");
        assert_eq!(skipped(&sandbox), "backing_off");
    }
    let mut without_claude = sandbox.command(e2e::programs().join("hookctl"));
    without_claude
        .args(["learn", "run", "--force"])
        .env("PATH", sandbox.home());
    assert!(Output::of(&mut without_claude, "").says("`claude` was not found"));

    sandbox.hooks_toml(ENABLED);
    let obstacle = sandbox.write(".claude/learning/agents", "a file where the folder belongs");
    answer_after(&sandbox, "", good_answer());
    assert_eq!(sandbox.hookctl(&["learn", "run", "--force"]).code, 1);
    assert!(sandbox.hookctl(&["learn", "list"]).says("cannot use"));

    fs::remove_file(obstacle).unwrap();
    assert_eq!(learn(&sandbox, good_answer())["new_sessions"], 3);
    assert_eq!(list(&sandbox)["worker"]["failure"], Value::Null);
}

#[test]
fn a_killed_worker_leaves_no_lock_and_says_so() {
    let sandbox = observed();
    // The signal goes to the whole group, and a shell that reports this to a dead worker dies too.
    let claude = format!("exec 2>/dev/null\ntrap ': >~/ended; exit' TERM\ntouch ~/started\n{HOLD}");
    answer_after(&sandbox, &claude, good_answer());
    let mut command = sandbox.command(e2e::programs().join("hookctl"));
    let mut worker = command
        .args(["learn", "run"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| sandbox.home().join("started").exists());
    worker.kill().and_then(|()| worker.wait()).unwrap();
    eventually(|| sandbox.home().join("ended").exists());
    assert!(sandbox.hookctl(&["learn", "list"]).says("interrupted"));
    assert_eq!(learn(&sandbox, good_answer())["learned"][0]["rule"], RULE);
}

#[test]
fn five_lessons_are_written_and_a_malformed_proposal_costs_no_other() {
    let sandbox = observed();
    let good = (1..=7).map(|number| proposal(&format!("Follow rule {number}."), "global"));
    let odd = [
        json!(7),
        json!({"rule": null}),
        proposal("Follow rule 1", "global"),
    ];
    let report = learn(
        &sandbox,
        json!({"lessons": Value::from_iter(odd.into_iter().chain(good))}),
    );
    assert_eq!(report["cost_usd"], 0.0123);
    assert_eq!(report["rejected"][2]["reason"], "it is a duplicate");
    assert_eq!(report["rejected"].as_array().unwrap().len(), 5);
    assert_eq!(
        sandbox.read(".claude/learning/global.md").lines().count(),
        5
    );
}

#[test]
fn nothing_is_written_through_a_link_that_leads_elsewhere() {
    let sandbox = observed();
    let outside = sandbox.write(sandbox.root().join("outside/SKILL.md"), "theirs\n");
    let inside = sandbox.write("CLAUDE.md", "theirs\n");
    fs::create_dir(sandbox.path(".claude/skills")).unwrap();
    for (link, to) in [
        (".claude/skills/shared", outside.parent().unwrap()),
        (".claude/learning/agents", outside.parent().unwrap()),
        (".claude/learning/global.md", &inside),
    ] {
        symlink(to, sandbox.path(link)).unwrap();
    }
    let lessons =
        ["skill:shared", "agent:post-writer", "global"].map(|target| proposal(RULE, target));
    let report = learn(&sandbox, json!({"lessons": lessons}));
    assert_eq!(
        report["rejected"].to_string().matches("is a link").count(),
        3,
        "{report}"
    );
    assert_eq!(
        sandbox.read(&outside) + &sandbox.read(&inside),
        "theirs\ntheirs\n"
    );
    assert!(!outside.with_file_name("post-writer.md").exists());
}

#[test]
fn the_model_sees_a_refused_call_and_cannot_quote_it() {
    let sandbox = observed();
    let lines = ["d", "e"].map(|session| {
        json!({
            "session_id": session, "human_messages": ["add a test", "not like that"],
            "refused_calls": [{"call": "Bash: npm install jest", "message": 1}],
        })
    });
    let file = ".claude/learning/sessions/refused.jsonl";
    sandbox.write(file, format!("{}\n{}\n", lines[0], lines[1]));
    let lesson =
        json!({"rule": "Never use npm.", "target": "global", "quotes": ["npm install jest"]});
    let report = learn(&sandbox, json!({"lessons": [lesson]}));
    assert!(
        report["rejected"][0]["reason"]
            .to_string()
            .contains("not in the person's words")
    );
    let sent = prompts(&sandbox)[0].to_string();
    assert!(
        sent.contains(r#""agent_tried":"Bash: npm install jest""#),
        "{sent}"
    );
    assert!(!sent.contains("preview"), "{sent}");
}
