//! Bad payloads, other hosts' payloads, and files as people save them.

use e2e::{Output, Sandbox};
use serde_json::{Value, json};

use super::{bash_payload, decision, guarded};

fn send(sandbox: &Sandbox, bytes: impl AsRef<[u8]>) -> Output {
    Output::of(&mut sandbox.hook("hook-pretooluse"), bytes)
}

#[test]
fn input_that_cannot_be_read_is_denied_with_its_cause() {
    let sandbox = guarded();
    let whole = bash_payload(&sandbox, "ls").to_string();
    let cases = [
        (Vec::new(), "empty"),
        (whole.as_bytes()[..40].to_vec(), "not valid JSON"),
        (b"[]".to_vec(), "not a JSON object"),
        (vec![0xff, 0, 0xfe, 7], "not valid JSON"),
        (vec![b'['; 100_000], "not valid JSON"),
        (whole.replace("\"ls\"", "7").into_bytes(), "not a string"),
    ];
    for (bytes, cause) in cases {
        let output = send(&sandbox, bytes);
        assert!(
            output.code == 2 && output.stderr.contains(cause),
            "{output}"
        );
    }
}

#[test]
fn every_spelling_of_a_payload_gets_the_same_answer() {
    let sandbox = guarded();
    for (line, expected) in [
        ("git reset --hard", "deny"),
        ("rm -rf src", "ask"),
        ("ls", "pass"),
    ] {
        let clean = bash_payload(&sandbox, line);
        let with = |changes: Value| {
            let mut payload = clean.clone();
            payload
                .as_object_mut()
                .unwrap()
                .extend(changes.as_object().unwrap().clone());
            payload.to_string()
        };
        let cursor = json!({"hook_event_name": "preToolUse", "tool_name": "Shell", "cwd": "", "workspace_roots": [sandbox.path("")]});
        let spellings = [
            format!("{clean:#}").replace('\n', "\r\n"),
            with(json!({"permission_mode": "brandNew", "novelty": [1], "agent_type": null})),
            with(json!({"cwd": ""})),
            format!("\u{feff}{}", with(cursor)),
            with(json!({"tool_name": "run_in_terminal"})),
        ];
        for payload in spellings {
            assert_eq!(decision(&send(&sandbox, &payload)), expected, "{payload}");
        }
    }
}

#[test]
fn a_file_from_notepad_works_and_a_misspelt_one_asks() {
    let sandbox = guarded();
    let judge = |line| send(&sandbox, bash_payload(&sandbox, line).to_string());
    sandbox.hooks_toml("\u{feff}[guard]\r\nread_only = [\"src/**\"]\r\n");
    assert_eq!(decision(&judge("echo x > src/a.ts")), "deny");
    assert_eq!(decision(&judge("ls")), "pass");

    sandbox.hooks_toml("[guard]\nreadonly = [\"src/**\"]\n");
    assert_eq!(decision(&judge("git reset --hard")), "deny");
    assert_eq!(decision(&judge("ls")), "pass");
    let asked = judge("echo x > src/a.ts");
    assert!(
        decision(&asked) == "ask" && asked.says("hooks.toml:2") && asked.says("readonly"),
        "{asked}"
    );
}
