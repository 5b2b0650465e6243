//! `hookctl asked POLICY`, which the runner of `hook-core` starts when a team's own policy asks in
//! a host that cannot. It is what lets `hookctl allow` answer that ask.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use hook_core::Event;
use hook_core::event::{EventKind, PreToolUse};
use hook_project::Environment;
use hook_project::allow::{Attempt, Obstacle};

use crate::report::Output;

/// Spends a pass for the call on standard input, or else records it as the last stop.
pub fn run(policy: &str, output: Output) -> Result<ExitCode> {
    let call = PreToolUse::from_json(io::read_to_string(io::stdin())?)?;
    let environment = Environment::default().with_host(call.common.host);
    let project = environment.with_program(policy).project(&call.common.cwd);
    let attempt = Attempt::call(&project, EventKind::PreToolUse, &call);
    let standing = attempt.stopped_by(vec![Obstacle::rule(policy, None)]);
    output.write(if standing.is_empty() {
        b"allowed\n"
    } else {
        b"stopped\n"
    })?;
    Ok(ExitCode::SUCCESS)
}
