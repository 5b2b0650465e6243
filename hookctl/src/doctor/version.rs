//! Whether the installed host knows what the settings use.

use std::time::Duration;

use hook_project::process::Process;

use crate::diagnosis::Diagnosis;
use crate::scopes::Scopes;

const ON_FAILURE_SINCE: [u64; 3] = [2, 1, 295];

/// The version of the `claude` on `PATH`. A machine for CI often has none.
pub fn installed() -> Option<String> {
    let claude = Process::program(which::which("claude").ok()?).args(["--version"]);
    let output = claude.timeout(Duration::from_secs(20)).run().ok()?;
    let text = output.stdout_text();
    text.split_whitespace()
        .find(|word| numbers(word).is_some())
        .map(str::to_owned)
}

fn numbers(version: &str) -> Option<[u64; 3]> {
    let mut parts = version.split(['.', '-', '+']).map(str::parse);
    Some([
        parts.next()?.ok()?,
        parts.next()?.ok()?,
        parts.next()?.ok()?,
    ])
}

pub fn check(version: &str, scopes: &Scopes) -> Option<Diagnosis> {
    numbers(version).filter(|numbers| *numbers < ON_FAILURE_SINCE)?;
    let hook = scopes
        .loaded()
        .find(|hook| hook.handler.blocks_on_failure())?;
    let needed = ON_FAILURE_SINCE.map(|number| number.to_string()).join(".");
    let problem = format!("Claude Code {version} is too old for `onFailure`, which needs {needed}");
    let finding = Diagnosis::fault("old-host", hook.place.clone(), problem);
    Some(
        finding
            .effect("If the hook is missing or crashes, the tool runs.")
            .fix("Run `claude update`."),
    )
}
