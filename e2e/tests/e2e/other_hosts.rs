//! The real programs, given payloads in the shapes that Cursor and VS Code document. Neither
//! editor is run.

use e2e::{Output, Sandbox, programs};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
enum Host {
    Cursor,
    VsCode,
}

const HOSTS: [Host; 2] = [Host::Cursor, Host::VsCode];

impl Host {
    /// Its tools for a command line, a read and a write, and its key for their path.
    fn words(self) -> [&'static str; 4] {
        match self {
            Self::Cursor => ["Shell", "Read", "Write", "file_path"],
            Self::VsCode => ["run_in_terminal", "read_file", "create_file", "filePath"],
        }
    }

    fn payload(self, sandbox: &Sandbox, event: &str, fields: &Value) -> String {
        let project = sandbox.project();
        let mut payload = match self {
            Self::Cursor => json!({
                "hook_event_name": event[..1].to_lowercase() + &event[1..],
                "conversation_id": "cursor", "cwd": "", "workspace_roots": [project],
                "transcript_path": null,
            }),
            Self::VsCode => json!({"hookEventName": event, "sessionId": "code", "cwd": project}),
        };
        for (key, value) in fields.as_object().unwrap() {
            payload[key] = value.clone();
        }
        match self {
            Self::Cursor => format!("\u{feff}{payload}"),
            Self::VsCode => payload.to_string(),
        }
    }

    /// Starts a program with no arguments, outside the project.
    fn fire(self, sandbox: &Sandbox, program: &str, event: &str, fields: &Value) -> Output {
        let mut command = sandbox.command(programs().join(program));
        command.current_dir(sandbox.root());
        // A vendored program is found through this variable, so it has it.
        if program == "hookctl" {
            command.env("CLAUDE_PROJECT_DIR", sandbox.project());
        }
        Output::of(&mut command, self.payload(sandbox, event, fields))
    }
}

/// The exit code and the decision, which is empty for no output at all.
fn verdict(output: &Output) -> (i32, String) {
    if output.stdout.is_empty() {
        return (output.code, String::new());
    }
    let decision = &output.json()["hookSpecificOutput"]["permissionDecision"];
    (output.code, decision.as_str().unwrap().to_owned())
}

fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool_input": input})
}

#[test]
fn the_guard_gives_each_the_same_verdicts_also_as_a_vendored_hookctl() {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml("[guard]\nread_only = ['frozen/**']");
    sandbox.write("notes/ideas.md", "not committed");
    for host in HOSTS {
        let [shell, read, write, path] = host.words();
        let line = |line| call(shell, json!({ "command": line }));
        let file = |tool, file| call(tool, json!({path: sandbox.path(file), "content": "x"}));
        for (call, code, decision) in [
            (line("git reset --hard"), 2, "deny"),
            (line("rm -rf notes"), 0, "ask"),
            (line("git status"), 0, ""),
            (file(read, ".env"), 2, "deny"),
            (file(read, "README.md"), 0, ""),
            (file(write, "frozen/1.sql"), 2, "deny"),
            (file(write, ".claude/hooks.toml"), 0, "ask"),
            (file(write, "src/a.ts"), 0, ""),
        ] {
            for program in ["hook-pretooluse", "hookctl"] {
                let output = host.fire(&sandbox, program, "PreToolUse", &call);
                let expected = (code, decision.to_owned());
                assert_eq!(verdict(&output), expected, "{host:?} {call}\n{output}");
            }
        }
    }
}

#[test]
fn a_tool_of_another_name_or_shape_is_let_through() {
    let sandbox = Sandbox::new();
    for call in [
        call("manage_todo_list", json!({"todoList": []})),
        call("MCP:search", json!("plain text")),
        call("report_intent", Value::Null),
        call("bash", json!({"sessionId": "1", "input": "y"})),
        call("Shell", json!({})),
        call("edit", json!("*** Begin Patch")),
        call("read_file", json!({"uri": "untitled:1"})),
        json!({"tool_name": "get_errors"}),
    ] {
        for host in HOSTS {
            let output = host.fire(&sandbox, "hook-pretooluse", "PreToolUse", &call);
            assert_eq!(verdict(&output), (0, String::new()), "{call}\n{output}");
        }
    }
}

#[test]
fn a_red_check_blocks_in_json_and_lets_go_in_the_end() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nrun = 'grep -q good code'");
    for host in HOSTS {
        sandbox.write("code", "good");
        let start = json!({"source": "new"});
        host.fire(&sandbox, "hook-sessionstart", "SessionStart", &start)
            .assert_success();
        // Neither need send `stop_hook_active`.
        let is_blocked = |attempt: &usize| {
            sandbox.write("code", format!("{host:?} {attempt}"));
            let stop = host.fire(&sandbox, "hook-stop", "Stop", &json!({}));
            stop.assert_success().json()["decision"] == "block"
        };
        assert_eq!((0..9).take_while(is_blocked).count(), 5, "{host:?}");
    }
}

#[test]
fn a_write_is_formatted_and_a_read_is_not_though_matchers_are_ignored() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[format]]\nfiles = ['*.ts']\nrun = 'printf tidy > {file}'");
    for host in HOSTS {
        let [_, read, write, path] = host.words();
        for (tool, expected) in [(read, "raw"), (write, "tidy")] {
            let mut done = call(tool, json!({path: sandbox.write("a.ts", "raw")}));
            done["tool_output"] = "done".into();
            host.fire(&sandbox, "hook-posttooluse", "PostToolUse", &done)
                .assert_success();
            assert_eq!(sandbox.read("a.ts"), expected, "{host:?} {tool}");
        }
    }
}
