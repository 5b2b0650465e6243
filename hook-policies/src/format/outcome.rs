//! Running a tool on one file, and what came of it.

use std::io;

use hook_project::excerpt;
use hook_project::process::{Ending, Output, ProcessError};
use hook_project::state::write_atomically;

use super::in_place;
use super::invocation::Invocation;
use super::watch::content;

pub(super) enum Outcome {
    Passed,
    Changed,
    /// With what the tool printed.
    Failed(String),
    /// With the line in which the shell or the runner says so.
    Missing(String),
    TimedOut,
    /// The run ended so, and the file holds a version that the formatter is not known to have made.
    Unexplained(Box<Self>),
}

pub(super) fn run(invocation: &Invocation) -> Outcome {
    judge(&invocation.process().keep_start(64 << 10).run())
}

pub(super) fn format(invocation: &Invocation) -> io::Result<Outcome> {
    match content(&invocation.file)? {
        None => Ok(Outcome::Passed),
        Some(before) if invocation.is_filter => filter(invocation, before),
        Some(before) => in_place::format(invocation, before),
    }
}

fn filter(invocation: &Invocation, before: Vec<u8>) -> io::Result<Outcome> {
    let process = invocation.process().merge_errors(false).keep(usize::MAX);
    let result = process.input(before.as_slice()).run();
    Ok(match (judge(&result), result) {
        (Outcome::Passed, Ok(Output { stdout: after, .. })) => {
            // An edit made in the meantime wins.
            if after == before
                || is_wiped(&before, &after)
                || content(&invocation.file)? != Some(before)
            {
                return Ok(Outcome::Passed);
            }
            write_atomically(&invocation.file, &after)?;
            Outcome::Changed
        }
        (Outcome::Failed(text), _) => {
            Outcome::Failed(text.replace("<stdin>", &invocation.file.to_string_lossy()))
        }
        (outcome, _) => outcome,
    })
}

pub(super) fn is_wiped(before: &[u8], after: &[u8]) -> bool {
    after.trim_ascii().is_empty() && before.iter().any(u8::is_ascii_alphanumeric)
}

fn judge(result: &Result<Output, ProcessError>) -> Outcome {
    let output = match result {
        Ok(output) => output,
        Err(error) => return Outcome::Missing(error.to_string()),
    };
    let code = match output.ending {
        Ending::Exited(0) => return Outcome::Passed,
        Ending::Exited(code) => code,
        Ending::TimedOut => return Outcome::TimedOut,
    };
    let printed = if output.stderr.is_empty() {
        output.stdout_text()
    } else {
        output.stderr_text()
    };
    let printed = excerpt::plain(&printed);
    if let Some(line) = output.missing_program() {
        Outcome::Missing(line)
    } else if code == 126 {
        // This is a shell's code for a program that it may not execute.
        Outcome::Missing(printed.lines().next_back().unwrap_or_default().to_owned())
    } else if printed.is_empty() {
        Outcome::Failed(format!("It exited with {code} and printed nothing."))
    } else {
        Outcome::Failed(printed)
    }
}
