//! A stop with nothing to check, beside `git status` in the same repository.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::Bench;

const HOOKS_TOML: &str = "[[check]]\nfiles = ['src/**']\nrun = 'echo >> runs.log'\n";
const EDITED_FILES: usize = 20;

/// Git and the gate both read a file again until it is older than the file system's clock tick.
pub(super) const SETTLING: Duration = Duration::from_secs(3);

pub fn run(bench: &Bench) -> Result<()> {
    let (start, stop) = (
        bench.program("hook-sessionstart")?,
        bench.program("hook-stop")?,
    );
    let empty = bench.empty_program()?;
    for (count, runs) in [(5_000, 200), (50_000, 50)] {
        let sources = (0..count).map(|n| (source(n), format!("export const n = {n};\n")));
        let own = [(".claude/hooks.toml", HOOKS_TOML), (".gitignore", "*.log")];
        let own = own.map(|(path, text)| (path.to_owned(), text.to_owned()));
        let project = bench.project(&count.to_string(), sources.chain(own))?;

        let git_status = || {
            let git = bench.contender("git status", "git", &project);
            git.with(|git| git.arg("status"))
        };
        let hook = |program: &Path, event: &str| {
            let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": project});
            bench
                .contender(&format!("{event} hook"), program, &project)
                .input(payload)
                .expect(|output| output.status.success() && output.stdout.is_empty())
        };
        let compare = |situation: &str, check_runs: usize| {
            sleep(SETTLING);
            let mut contenders = [
                git_status(),
                hook(&stop, "Stop"),
                bench.contender("empty program", &empty, &project),
            ];
            bench.compare(
                &format!("{count} files, {situation}"),
                runs,
                &mut contenders,
            )?;
            let log = fs::read_to_string(project.join("runs.log")).unwrap_or_default();
            ensure!(log.lines().count() == check_runs, "the check ran: {log:?}");
            Ok(())
        };

        hook(&start, "SessionStart").time()?;
        compare("nothing changed", 0)?;
        for n in 0..EDITED_FILES {
            fs::write(project.join(source(n * 100)), "export {};\n")?;
        }
        compare("nothing changed since a green turn", 1)?;
    }
    Ok(())
}

/// Twenty files in a folder.
pub(super) fn source(n: usize) -> String {
    format!("src/{}/{}/{n}.ts", n / 1000, n / 20)
}
