//! One guarded call, beside an empty program and whichever other guards are on `PATH`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::Bench;

/// Five rules, some globs and a check.
const HOOKS_TOML: &str = r#"version = 1

[guard]
protected_branches = ["main", "release/*"]
secrets = ["config/prod.yml", "*.secret"]
read_only = ["migrations/**", "*.lock"]

[[rule]]
id = "use-pnpm"
command = "npm install"
decision = "deny"
reason = "This repo uses pnpm. Run `pnpm add`."

[[rule]]
id = "no-late-deploys"
command = "make deploy"
when = { branch = ["main"], days = ["fri"], hours = "15:00-24:00" }
decision = "ask"
reason = "Deploy on Monday, or to staging."

[[rule]]
id = "no-debugger"
files = ["src/**"]
content = '\bdebugger\b'
decision = "deny"
reason = "Leave no breakpoint behind."

[[rule]]
id = "generated"
files = ["*.gen.ts"]
decision = "deny"
reason = "Edit the schema and run `pnpm gen`."

[[rule]]
id = "database"
tool = "mcp__db__*"
decision = "ask"
reason = "This is the shared database."

[[format]]
files = ["*.ts", "*.tsx", "*.css"]
run = "prettier --write {file}"

[[check]]
name = "tests"
files = ["src/**"]
run = "pnpm test"
"#;

/// Each peer's program, its arguments, and how to get it.
const PEERS: [(&str, &[&str], &str); 2] = [
    ("longline", &[], "cargo install longline --version 0.21.3"),
    (
        "cc-safety-net",
        &["hook", "--coding-cli"],
        "npm install --global cc-safety-net@2.4.5",
    ),
];

pub fn run(bench: &Bench) -> Result<()> {
    let (guard, empty) = (bench.program("hook-pretooluse")?, bench.empty_program()?);
    let mut peers = Vec::new();
    for (name, args, install) in PEERS {
        match which::which(name) {
            Ok(program) => peers.push((name, program, args)),
            Err(_) => eprintln!("Leaving out {name}, which is not on PATH: {install}"),
        }
    }
    let project = |name, files: usize| {
        let sources =
            (0..files).map(|n| (format!("src/part{}/file{n}.ts", n / 100), "export {};\n"));
        bench.project(
            name,
            sources.chain([(".claude/hooks.toml".to_owned(), HOOKS_TOML)]),
        )
    };
    let (small, large) = (project("small", 100)?, project("large", 50_000)?);
    fs::write(large.join("src/part7/unsaved.ts"), "export {};\n")?;

    let bash = |line: &str| ("Bash", json!({ "command": line }));
    let pipeline = "cd src && grep -n \"export\" part0/file1.ts | sort | head -20 > /dev/null 2>&1";
    let read = (
        "Read",
        json!({ "file_path": small.join("src/part0/file1.ts") }),
    );
    let wordy = bench.project(
        "rules",
        [(".claude/hooks.toml".to_owned(), &*content_rules())],
    )?;
    let source = "    let total = order.lines().map(|line| line.price * 12).sum(); // Größe\n";
    let content = source.repeat(100_000 / source.len());
    let write = (
        "Write",
        json!({ "file_path": wordy.join("order.rs"), "content": content }),
    );
    let cases = [
        ("200 content rules, a Write of 100 kB", &wordy, write, ""),
        (
            "200 content rules, a plain command",
            &wordy,
            bash("git status"),
            "",
        ),
        ("A plain command", &small, bash("git status"), ""),
        ("A pipeline", &small, bash(pipeline), ""),
        ("A Read", &small, read, ""),
        (
            "A delete that asks git, among 50,000 files",
            &large,
            bash("rm -rf src/part7"),
            "delete-unsaved",
        ),
    ];
    for (title, project, (tool, input), rule) in cases {
        let payload = payload(project, tool, &input);
        let start = |name, program: &Path| bench.contender(name, program, project).input(&payload);
        let is_right = move |output: &std::process::Output| {
            let said = String::from_utf8_lossy(&output.stdout);
            output.status.success() && said.contains(rule) && said.is_empty() == rule.is_empty()
        };
        let mut contenders = vec![
            start("An empty Rust program", &empty),
            start("hook-pretooluse", &guard).expect(is_right),
        ];
        for (name, program, args) in &peers {
            contenders.push(start(name, program).with(|peer| peer.args(*args)));
        }
        bench.compare(
            title,
            if rule.is_empty() { 300 } else { 50 },
            &mut contenders,
        )?;
    }
    Ok(())
}

/// Words, words in any letter case, alternatives, and regexes with no word to look for.
fn content_rules() -> String {
    let rule = |n: usize| {
        let regex = match n % 4 {
            0 => format!(r"\blegacy_call{n}\("),
            1 => format!(r"(?i)todo.*ticket-{n}"),
            2 => format!(r"(?m)^\s*(import|use)\s+old{n}"),
            _ => format!(r"[A-Z]{{3}}\d{{{}}}", 4 + n % 20),
        };
        format!("[[rule]]\nid = 'r{n}'\ncontent = '{regex}'\ndecision = 'deny'\nreason = 'No.'\n")
    };
    (0..200).map(rule).collect()
}

fn payload(project: &Path, tool: &str, input: &Value) -> Value {
    json!({
        "session_id": "bench",
        "transcript_path": project.join("transcript.jsonl"),
        "cwd": project,
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": input,
        "tool_use_id": "toolu_bench",
    })
}
