//! What version 0.1.0 stored and registered still opens whole, and still works.

use std::fs;
use std::path::Path;

use e2e::{Sandbox, bash, say, tool};
use hook_project::state::digest;
use serde_json::{Value, json};

/// The session that has a hand-over and lines in the log.
const SESSION: &str = "97141d14-a555-474a-90e1-549df1a1e5bd";

fn copy(sandbox: &Sandbox, from: &Path, to: &Path) {
    if let Ok(text) = fs::read_to_string(from) {
        sandbox.write(to, text.replace("{root}", sandbox.root().to_str().unwrap()));
        return;
    }
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(sandbox, &entry.path(), &to.join(entry.file_name()));
    }
}

fn released() -> Sandbox {
    let sandbox = Sandbox::named("shop");
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/released");
    // Spelled out, because a state under another name would be lost.
    let key = &digest(sandbox.project().to_str().unwrap())[..16];
    let state = sandbox
        .home()
        .join(format!(".claude/hooks-state/shop-{key}"));
    copy(&sandbox, &fixtures.join("claude"), Path::new(".claude"));
    copy(&sandbox, &fixtures.join("state"), &state);
    sandbox.commit();
    sandbox
}

fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .hookctl(&[args, &["--json"]].concat())
        .assert_success()
        .json()
}

#[test]
fn the_log_the_lessons_and_their_evidence_open() {
    let sandbox = released();
    let log = report(&sandbox, &["log"]);
    let decisions = log["decisions"].as_array().unwrap().iter();
    let decisions: Vec<_> = decisions
        .map(|it| json!([it["verdict"], it["subject"]]))
        .collect();
    assert_eq!(
        json!(decisions),
        json!([
            ["deny", "npm install --dry-run --offline"],
            ["format", "a.txt"],
            ["block", "test ! -e bug"]
        ])
    );

    let list = report(&sandbox, &["learn", "list"]);
    assert_eq!(list["lessons"][0]["rule"], "Never use em-dashes.");
    assert_eq!(
        list["lessons"][0]["quotes"],
        json!(["no em-dashes please", "still has em-dashes"])
    );
    assert!(list["worker"]["last_run"].is_number(), "{list}");
}

#[test]
fn the_worker_reads_the_observations() {
    let sandbox = released();
    let answer = json!({"is_error": false, "structured_output": {"lessons": []}});
    sandbox.stand_in("claude", &format!("cat > ~/prompt; echo '{answer}'"));
    sandbox
        .hookctl(&["learn", "run", "--force"])
        .assert_success();
    let prompt = sandbox.read(sandbox.home().join("prompt"));
    for typed in [
        "Write a post, no em-dashes please",
        "It still has em-dashes",
    ] {
        assert!(prompt.contains(typed), "{prompt}");
    }
}

#[test]
fn trust_and_the_hand_over_hold_for_a_user_wide_install() {
    let sandbox = released();
    sandbox.settings(&json!({}));
    let start = json!({"hook_event_name": "SessionStart", "source": "compact", "session_id": SESSION, "cwd": sandbox.project()});
    let mut hook = sandbox.hook("hook-sessionstart");
    let output = e2e::Output::of(hook.arg("--user"), start.to_string()).assert_success();
    // The lesson is given only if the project's `[learning]` is trusted.
    for text in ["Write a post, no em-dashes please", "Never use em-dashes."] {
        assert!(output.says(text), "{output}");
    }
}

#[test]
fn the_registration_and_the_config_do_their_work_in_the_real_host() {
    let sandbox = released();
    sandbox.hookctl(&["test"]).assert_success();
    sandbox.hookctl(&["doctor"]).assert_success();
    let replies = [
        bash("npm install --dry-run --offline"),
        tool(
            "Write",
            json!({"file_path": sandbox.path("a.txt"), "content": "x"}),
        ),
        bash("touch bug"),
        say("done"),
        bash("rm bug"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    for text in [
        "The shop opens at nine.",
        "Never use em-dashes.",
        "Run `pnpm add`.",
        "no-bugs",
    ] {
        assert!(run.saw(text), "{text}: {run}");
    }
    assert_eq!(sandbox.read("a.txt"), "formatted\n");
}
