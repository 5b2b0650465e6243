//! The two hooks around a call, with the journal on, beside an empty program and `git status`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::thread::sleep;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::stop::{SETTLING, source};
use crate::{Bench, Contender};

const CHANGED_FILES: usize = 20;

pub fn run(bench: &Bench) -> Result<()> {
    let before = bench.program("hook-pretooluse")?;
    let after = bench.program("hook-posttooluse")?;
    let empty = bench.empty_program()?;
    for (count, runs) in [(5_000, 100), (50_000, 30)] {
        let sources = (0..count).map(|n| (source(n), format!("export const n = {n};\n")));
        let config = (".claude/hooks.toml".to_owned(), "version = 1\n".to_owned());
        let project = bench.project(&count.to_string(), sources.chain([config]))?;
        for n in 0..CHANGED_FILES {
            fs::write(project.join(source(n * 100)), "export {};\n")?;
        }
        sleep(SETTLING);
        let git_status = || {
            let git = bench.contender("git status", "git", &project);
            git.with(|git: &mut Command| git.arg("status"))
        };
        // The hooks never refresh git's index, so it is brought up to date for both sides.
        git_status().time()?;

        let file = project.join(source(0));
        let hook = |name, program: &Path, event: &str, (tool, input): &(&str, Value)| {
            let payload = json!({
                "hook_event_name": event, "session_id": "s", "cwd": project,
                "tool_name": tool, "tool_input": input, "tool_use_id": "toolu_bench",
                // Any output makes the second hook search for secret values.
                "tool_response": {"stdout": "done\n", "stderr": ""},
            });
            let is_silent = |output: &Output| output.status.success() && output.stdout.is_empty();
            (bench.contender(name, program, &project).input(payload)).expect(is_silent)
        };
        let pre = |name, call: &_| hook(name, &before, "PreToolUse", call);
        let post = |name, call: &_| hook(name, &after, "PostToolUse", call);
        let writing =
            |name, call: &_| pre(name, call).followed_by(rewriting(post(name, call), &file, name));
        let bash = |line: &str| ("Bash", json!({ "command": line }));

        let make = bash("make");
        let mut contenders = [
            git_status(),
            pre("Both hooks, no file written", &make).followed_by(post("", &make)),
            writing("Both hooks, one file written", &make),
        ];
        bench.compare(
            &format!("A command, at {count} files"),
            runs,
            &mut contenders,
        )?;

        let read = bash("git log --oneline | head");
        let edit = json!({"file_path": file, "old_string": "export", "new_string": "export"});
        let mut contenders = [
            bench.contender("An empty Rust program", &empty, &project),
            pre("Before a command that only reads", &read),
            post("After a command that only reads", &read),
            writing("Both hooks around an Edit", &("Edit", edit)),
        ];
        bench.compare(
            &format!("Without git, at {count} files"),
            300,
            &mut contenders,
        )?;
        ensure_recorded(bench, &fs::read(&file)?)?;
    }
    Ok(())
}

/// Gives the file a content that it never had, as the call between the hooks would.
fn rewriting(after: Contender, file: &Path, name: &str) -> Contender {
    let (file, name, mut round) = (file.to_owned(), name.to_owned(), 0);
    after.before_each(move || {
        round += 1;
        Ok(fs::write(
            &file,
            format!("export {{}}; // {name} {round} {}\n", file.display()),
        )?)
    })
}

/// Hooks that recorded nothing would be quick too.
fn ensure_recorded(bench: &Bench, content: &[u8]) -> Result<()> {
    let projects = fs::read_dir(bench.home().join(".claude/hooks-state"))?.flatten();
    let folders = projects.filter_map(|it| fs::read_dir(it.path().join("journal/copies")).ok());
    let mut copies = folders
        .flatten()
        .flatten()
        .map(|copy| fs::read(copy.path()));
    ensure!(
        copies.any(|copy| copy.is_ok_and(|it| it == content)),
        "the journal has no copy of the last edit"
    );
    Ok(())
}
