//! The built programs on Windows, with neither git nor Git Bash on `PATH`, so that `run` lines go
//! to `cmd` unless a test names Git Bash. On Linux, `.ci/wine` runs these tests.
#![cfg(windows)]

mod guard;
mod hookctl;
mod run_lines;
mod undo;
mod worker;

use std::env;
use std::path::PathBuf;

use e2e::Sandbox;
use hook_core::Event;
use hook_core::testing::{Outcome, Sample};

fn sandbox() -> Sandbox {
    let system = PathBuf::from(env::var_os("SystemRoot").unwrap()).join("System32");
    Sandbox::with_path("Jo's Shop", [system])
}

/// What the host would do with the program's answer.
fn fire<E: Event>(sandbox: &Sandbox, program: &str, sample: Sample<E>) -> Outcome {
    let sample = sample.in_dir(sandbox.project());
    sample.run_command(&mut sandbox.hook(program))
}
