//! How a hook process ended, and what it printed.

use std::fmt;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::Response;

/// A hook that prints more than this finds its pipe closed.
const MAX_OUTPUT: u64 = 16 << 20;

/// How a hook process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// With this exit code.
    Code(i32),
    /// By a signal, as after an abort.
    Signal,
    /// It is missing or cannot be started.
    NotStarted,
    /// It was still running at its time limit.
    TimedOut,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exits with {code}"),
            Self::Signal => f.write_str("is killed by a signal"),
            Self::NotStarted => f.write_str("cannot be started"),
            Self::TimedOut => f.write_str("times out"),
        }
    }
}

/// All that the host learns from a hook process.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// How it ended.
    pub exit: Exit,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Reply {
    /// A reply with these parts.
    pub fn new(exit: Exit, stdout: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self {
            exit,
            stdout: stdout.into(),
            stderr: stderr.into(),
        }
    }

    pub(super) fn of(command: &mut Command, payload: String, timeout: Duration) -> Self {
        let started = Instant::now();
        let pipes = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = match pipes.spawn() {
            Ok(child) => child,
            Err(error) => return Self::new(Exit::NotStarted, "", error.to_string()),
        };
        if let Some(mut stdin) = child.stdin.take() {
            // A hook need not read its input.
            thread::spawn(move || stdin.write_all(payload.as_bytes()));
        }
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let exit = loop {
            match child.try_wait() {
                Ok(Some(status)) => break status.code().map_or(Exit::Signal, Exit::Code),
                Ok(None) if started.elapsed() < timeout => thread::sleep(Duration::from_millis(1)),
                _ => {
                    let _ = child.kill().and_then(|()| child.wait());
                    return Self::new(Exit::TimedOut, "", "");
                }
            }
        };
        Self::new(exit, collect(&stdout), collect(&stderr))
    }
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        Self::new(
            Exit::Code(response.exit_code.into()),
            response.stdout,
            response.stderr,
        )
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, pieces) = mpsc::channel();
    if let Some(mut pipe) = pipe.map(|pipe| pipe.take(MAX_OUTPUT)) {
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
    }
    pieces
}

/// A child that the hook left running may keep the pipe open, so a long silence ends it too.
fn collect(pieces: &Receiver<Vec<u8>>) -> String {
    let pieces = std::iter::from_fn(|| pieces.recv_timeout(Duration::from_secs(2)).ok());
    String::from_utf8_lossy(&pieces.flatten().collect::<Vec<_>>()).into_owned()
}
