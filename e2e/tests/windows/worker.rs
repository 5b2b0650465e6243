//! The learning worker, with a batch file for `claude`, as npm installs it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use hook_core::event::Stop;
use hook_core::testing::{Outcome, Sample};
use serde_json::json;

use crate::{fire, sandbox};

const RULE: &str = "Never use em-dashes.";
/// It answers only once the test has written `go`.
const CLAUDE: &str = r#"@echo off
echo.>"%USERPROFILE%\asked"
for /l %%i in (1,1,120) do if not exist "%USERPROFILE%\go" ping -n 2 127.0.0.1 >nul
type "%USERPROFILE%\answer"
"#;

#[test]
fn stop_does_not_wait_for_the_worker_and_the_worker_outlives_it() {
    let sandbox = sandbox();
    sandbox.hooks_toml("[learning]\nenabled = true");
    let typed = ["no em-dashes please", "it still has em-dashes", "write"];
    for (session, typed) in typed.iter().enumerate() {
        let line = json!({
            "ts": "2026-03-01T10:00:00Z", "session_id": session.to_string(), "human_messages": [typed],
        });
        let file = format!(".claude/learning/sessions/{session}.jsonl");
        sandbox.write(file, format!("{line}\r\n"));
    }
    let lessons = json!({"lessons": [{"rule": RULE, "target": "global", "quotes": typed[..2]}]});
    let answer = json!({"is_error": false, "structured_output": lessons});
    sandbox.write("../home/answer", answer.to_string());
    sandbox.write("../bin/claude.cmd", CLAUDE.replace('\n', "\r\n"));
    let list = || sandbox.hookctl(&["learn", "list", "--json"]);
    let await_file = |file| {
        let started = Instant::now();
        while !sandbox.exists(file) {
            assert!(started.elapsed().as_secs() < 60, "no {file}: {}", list());
            sleep(Duration::from_millis(50));
        }
    };

    let stop = fire(&sandbox, "hook-stop", Sample::<Stop>::new());
    assert_eq!(stop, Outcome::default());
    await_file("../home/asked");
    assert_eq!(list().json()["worker"]["waiting"]["reason"], "running");

    sandbox.write("../home/go", "");
    await_file(".claude/learning/global.md");
    assert!(list().says(RULE));
}
