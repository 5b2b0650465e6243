//! Running a tool, and making sure that a failure leaves the file as the agent wrote it.

use std::path::PathBuf;
use std::{fs, io};

use hook_project::excerpt;
use hook_project::process::{Ending, Output, ProcessError};
use hook_project::state::write_atomically;

use super::invocation::Invocation;

pub(super) enum Outcome {
    Passed,
    Changed,
    /// With what the tool printed.
    Failed(String),
    /// With what the shell or the launcher printed.
    Missing(String),
    TimedOut,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot format {}: {cause}. Check that the file can be read and written", path.display())]
pub(super) struct FileError {
    path: PathBuf,
    cause: io::Error,
}

pub(super) fn lint(invocation: &Invocation) -> Outcome {
    judge(&invocation.process().keep_start(64 << 10).run())
}

pub(super) fn format(invocation: &Invocation) -> Result<Outcome, FileError> {
    let attempt = |before| {
        if invocation.is_filter {
            filter(invocation, before)
        } else {
            in_place(invocation, before)
        }
    };
    let outcome = fs::read(&invocation.file).and_then(attempt);
    outcome.map_err(|cause| FileError {
        path: invocation.file.clone(),
        cause,
    })
}

fn in_place(invocation: &Invocation, before: Vec<u8>) -> io::Result<Outcome> {
    let outcome = lint(invocation);
    let after = fs::read(&invocation.file).ok();
    if after.as_ref() == Some(&before) {
        return Ok(outcome);
    }
    let outcome = match outcome {
        Outcome::Passed if after.is_some_and(|after| !is_wiped(&before, &after)) => {
            return Ok(Outcome::Changed);
        }
        Outcome::Passed => {
            Outcome::Failed("It left nothing of the file, which has been put back.".into())
        }
        failure => failure,
    };
    write_atomically(&invocation.file, &before)?;
    Ok(outcome)
}

fn filter(invocation: &Invocation, before: Vec<u8>) -> io::Result<Outcome> {
    let process = invocation.process().merge_errors(false).keep(usize::MAX);
    let result = process.input(before.as_slice()).run();
    Ok(match (judge(&result), result) {
        (Outcome::Passed, Ok(Output { stdout: after, .. })) => {
            // Another agent's edit in the meantime wins, and is formatted by its own hook.
            if after == before || is_wiped(&before, &after) || fs::read(&invocation.file)? != before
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

fn is_wiped(before: &[u8], after: &[u8]) -> bool {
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
    // 126 is a shell's code for a program that it may not execute.
    if output.program_is_missing() || code == 126 {
        Outcome::Missing(printed)
    } else if printed.is_empty() {
        Outcome::Failed(format!("It exited with {code} and printed nothing."))
    } else {
        Outcome::Failed(printed)
    }
}
