//! Running a program or a shell line, within a time limit and with bounded output.

mod capture;
mod detach;
#[cfg(unix)]
mod end_with_parent;
mod missing;
mod shell;
mod tree;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use capture::{Capture, Keep};
pub use detach::detach;
pub use shell::shell_search_path;
use tree::Tree;

/// How long output may still arrive after the exit. A server left running in the background keeps
/// the pipe open for good.
const LINGER: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// A process to run. By default it has a minute, no input, and keeps the last 64 KiB of each
/// stream.
#[derive(Debug)]
#[must_use]
pub struct Process {
    command: Command,
    input: Option<Vec<u8>>,
    timeout: Duration,
    keep: Keep,
    merged: bool,
    tethered: bool,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It exited with this code. Death by a signal reads as 128 plus its number, as in a shell.
    Exited(i32),
    /// It ran out of time, and was killed with all that it had started.
    TimedOut,
}

/// What a process did.
#[derive(Clone, Debug)]
pub struct Output {
    /// How it ended.
    pub ending: Ending,
    /// What was kept of its standard output, and of its errors too if they were merged.
    pub stdout: Vec<u8>,
    /// What was kept of its errors.
    pub stderr: Vec<u8>,
    /// Whether a part of either stream was dropped.
    pub cut: bool,
    /// How long it ran.
    pub duration: Duration,
}

/// A process could not be started or waited for.
#[derive(Debug, thiserror::Error)]
#[error("cannot run `{program}` in {dir}: {cause}")]
pub struct ProcessError {
    program: String,
    dir: String,
    /// What the system said.
    pub cause: io::Error,
}

impl Process {
    /// A program, started without a shell.
    pub fn program(program: impl AsRef<OsStr>) -> Self {
        Self::from(Command::new(program))
    }

    /// A command line, run by `sh`, or on Windows by Git Bash or else `cmd`. Errors are merged
    /// into the standard output, in the order in which they were written.
    pub fn shell(line: &str) -> Self {
        Self::shell_with(line, &[])
    }

    /// As [`Self::shell`], with each `{name}` in the line standing for its value as one argument.
    pub fn shell_with(line: &str, values: &[(&str, &OsStr)]) -> Self {
        Self::from(shell::command(line, values)).merge_errors(true)
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Sets the working directory.
    pub fn dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.command.current_dir(dir);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Removes an environment variable.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Sets the standard input.
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self {
            input: Some(input.into()),
            ..self
        }
    }

    /// Sets the time limit.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how many bytes to keep from the end of each stream.
    pub fn keep(self, bytes: usize) -> Self {
        Self {
            keep: Keep::End(bytes),
            ..self
        }
    }

    /// Sets how many bytes to keep from the start of each stream, in place of its end.
    pub fn keep_start(self, bytes: usize) -> Self {
        Self {
            keep: Keep::Start(bytes),
            ..self
        }
    }

    /// Sets whether errors go into the standard output.
    pub fn merge_errors(self, merged: bool) -> Self {
        Self { merged, ..self }
    }

    /// Has it killed, with what it started, if this process is killed first.
    pub fn tethered(self) -> Self {
        Self {
            tethered: true,
            ..self
        }
    }

    /// Runs it to its end or its time limit. A failing exit code is not an error.
    pub fn run(self) -> Result<Output, ProcessError> {
        let program = self.command.get_program().display().to_string();
        let dir = self
            .command
            .get_current_dir()
            .unwrap_or(Path::new("."))
            .display()
            .to_string();
        self.supervise().map_err(|cause| ProcessError {
            program,
            dir,
            cause,
        })
    }

    fn supervise(mut self) -> io::Result<Output> {
        let started = Instant::now();
        let (capture, stdout, stderr) = Capture::start(self.keep, self.merged)?;
        self.command
            .stdout(stdout)
            .stderr(stderr)
            .stdin(Stdio::null());
        if let Some(input) = self.input {
            let (reader, mut writer) = io::pipe()?;
            self.command.stdin(reader);
            // A process may exit without reading its input, and that is its own business.
            std::thread::Builder::new().spawn(move || writer.write_all(&input))?;
        }
        let mut tree = Tree::spawn(self.command, self.tethered)?;

        let mut pause = Duration::from_micros(50);
        let ending = loop {
            let closed = capture.wait_until_closed(LONGEST_PAUSE);
            if let Some(status) = tree.try_wait()? {
                break Ending::Exited(exit_code(status));
            }
            if started.elapsed() >= self.timeout {
                tree.kill();
                break Ending::TimedOut;
            }
            if closed {
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        };
        let duration = started.elapsed();
        let (stdout, stderr, cut) = capture.finish(LINGER);
        Ok(Output {
            ending,
            stdout,
            stderr,
            cut,
            duration,
        })
    }
}

impl From<Command> for Process {
    fn from(command: Command) -> Self {
        Self {
            command,
            input: None,
            timeout: Duration::from_secs(60),
            keep: Keep::End(64 << 10),
            merged: false,
            tethered: false,
        }
    }
}

impl Output {
    /// Whether it exited with 0.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// The standard output as text.
    pub fn stdout_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    /// The errors as text.
    pub fn stderr_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stderr)
    }
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

#[cfg(test)]
mod tests;
