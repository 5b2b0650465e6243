//! Payloads are read leniently, and lose nothing.

use std::fs;
use std::path::Path;

use hook_core::event::*;
use hook_core::testing::Sample;
use hook_core::{Matcher, Tool};
use serde_json::{Value, json};

fn recorded() -> Vec<(String, Value)> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/payloads");
    let read = |path: &Path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let paths = fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let payloads: Vec<_> = paths
        .map(|path| (path.display().to_string(), read(&path)))
        .collect();
    assert!(payloads.len() >= 54);
    payloads
}

fn call(payload: Value) -> PreToolUse {
    PreToolUse::from_json(payload.to_string()).unwrap()
}

#[test]
fn every_recorded_payload_reads_with_no_field_lost() {
    for (file, payload) in recorded() {
        let event = AnyEvent::from_json(payload.to_string()).expect(&file);
        assert_eq!(
            event.kind().map(EventKind::name),
            payload["hook_event_name"].as_str()
        );
        assert_eq!(event.to_json(), payload, "{file}");
    }
}

#[test]
fn every_recorded_field_and_value_has_a_type() {
    for (file, mut payload) in recorded() {
        payload
            .as_object_mut()
            .unwrap()
            .retain(|_, value| !value.is_null());
        let typed = format!("{:?}", AnyEvent::from_json(payload.to_string()).unwrap());
        assert!(
            !typed.contains("extra: {\"") && !typed.contains("Unknown("),
            "{file}: {typed}"
        );

        if let Some(name) = payload["tool_name"].as_str() {
            let tool = Tool::new(name, &payload["tool_input"]);
            assert!(!matches!(tool, Tool::Other { .. }), "{file}");
            assert_eq!(tool.name(), name);
        }
    }
}

#[test]
fn all_35_events_read_back_what_they_wrote() {
    assert_eq!(EventKind::ALL.len(), 35);
    for &kind in EventKind::ALL {
        let event = Sample::of(kind).event();
        assert_eq!(event.kind(), Some(kind));
        assert_eq!(
            AnyEvent::from_json(event.to_json().to_string()).unwrap(),
            event
        );
    }
}

#[test]
fn what_is_unknown_is_kept() {
    let payload = json!({
        "hook_event_name": "SessionStart", "session_id": "s", "cwd": "/p",
        "source": "new", "scratchpad_dir": "/tmp/x", "effort": "high", "model": null,
    });
    let start = SessionStart::from_json(payload.to_string()).unwrap();
    assert_eq!(start.source, SessionSource::Unknown("new".into()));
    assert_eq!(start.extra["scratchpad_dir"], "/tmp/x");
    assert_eq!(start.to_json(), payload);

    let payload = json!({"hook_event_name": "Teleport", "session_id": "s", "cwd": "/p", "to": 7});
    let event = AnyEvent::from_json(payload.to_string()).unwrap();
    assert!(matches!(&event, AnyEvent::Unknown(unknown) if unknown.extra["to"] == 7));
    assert_eq!(event.to_json(), payload);
}

#[test]
fn a_bom_crlf_and_half_an_emoji_are_no_obstacle() {
    let payload = concat!(
        "\u{feff}{\r\n",
        r#""tool_name": "Bash", "tool_input": {"command": "\ud83d\ude00 \\ud83d \ud83d"}"#,
        "\r\n}\r\n",
    );
    let call = PreToolUse::from_json(payload).unwrap();
    assert_eq!(call.tool().command(), Some("😀 \\ud83d \u{fffd}"));
}

#[test]
fn other_hosts_read_as_the_same_calls() {
    let cursor = call(json!({
        "hook_event_name": "preToolUse", "cwd": "", "workspace_roots": ["/p"],
        "tool_name": "Shell", "tool_input": {"command": "ls"},
    }));
    let shell = if cfg!(windows) { "PowerShell" } else { "Bash" };
    assert_eq!(
        (cursor.tool().name(), cursor.tool().command()),
        (shell, Some("ls"))
    );
    assert_eq!(cursor.common.cwd, Path::new("/p"));
    if cfg!(windows) {
        let rooted = call(json!({"workspace_roots": ["/c:/p"], "tool_name": "Other"}));
        assert_eq!(rooted.common.cwd, Path::new("c:/p"));
    }

    let copilot = call(json!({"toolName": "bash", "toolArgs": r#"{"command": "ls"}"#}));
    assert_eq!(copilot.tool().command(), Some("ls"));

    for (name, input) in [
        ("create_file", json!({"filePath": "a.ts", "content": "new"})),
        (
            "replace_string_in_file",
            json!({"filePath": "a.ts", "newString": "new"}),
        ),
        (
            "multi_replace_string_in_file",
            json!({"replacements": [{"filePath": "a.ts", "newString": "new"}]}),
        ),
        (
            "MultiEdit",
            json!({"file_path": "a.ts", "edits": [{"new_string": "new"}]}),
        ),
        (
            "NotebookEdit",
            json!({"notebook_path": "a.ts", "new_source": "new"}),
        ),
    ] {
        let writes = Tool::new(name, &input).writes();
        assert_eq!(
            (writes[0].path, writes[0].new_text),
            (Path::new("a.ts"), "new"),
            "{name}"
        );
    }

    let stranger = call(json!({"tool_name": "create_file", "tool_input": {"uri": 1}}));
    assert!(matches!(
        stranger.tool(),
        Tool::Other {
            name: "create_file",
            ..
        }
    ));
}

#[test]
fn an_mcp_tool_names_its_server() {
    let call = call(json!({"tool_name": "mcp__my_db__run__sql", "tool_input": {"q": 1}}));
    assert!(matches!(
        call.tool(),
        Tool::Mcp {
            server: "my_db",
            tool: "run__sql",
            ..
        }
    ));
}

#[test]
fn a_matcher_reads_paths_from_the_root_of_the_checkout() {
    let matcher = Matcher::writes().paths(["/db/**"]);
    for (path, expected) in [
        ("db/001.sql", true),
        ("src/../db/001.sql", true),
        (".claude/worktrees/agent-1/db/001.sql", true),
        ("src/db/001.sql", false),
        ("db/../README.md", false),
    ] {
        let write = Sample::<PreToolUse>::write(path, "")
            .in_dir("/project")
            .event();
        assert_eq!(matcher.is_match(&write).unwrap(), expected, "{path}");
    }
    let read = Sample::<PreToolUse>::read("db/001.sql")
        .in_dir("/project")
        .event();
    assert!(!matcher.is_match(&read).unwrap());
    assert!(
        Matcher::tools(["Read"])
            .paths(["*.sql"])
            .is_match(&read)
            .unwrap()
    );
}
