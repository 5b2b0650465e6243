//! Running one process to its end.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde_json::Value;

/// Only a hang takes this long, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// What a finished process left. `Display` shows all of it, for assertion messages.
#[derive(Debug, Clone)]
pub struct Output {
    /// The exit code, or -1 if a signal ended the process.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Output {
    /// Runs a command, usually one from [`Sandbox::command`](crate::Sandbox::command), with
    /// `stdin` as its input. A command that hangs is killed and fails the test.
    #[track_caller]
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        // Files rather than pipes, so that a detached grandchild cannot keep the test waiting.
        let streams = tempfile::tempdir().expect("a temp directory");
        let [input, output, errors] = ["in", "out", "err"].map(|name| streams.path().join(name));
        fs::write(&input, stdin).expect("a file for stdin");
        let mut child = command
            .stdin(File::open(&input).expect("a file for stdin"))
            .stdout(File::create(&output).expect("a file for stdout"))
            .stderr(File::create(&errors).expect("a file for stderr"))
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));

        let started = Instant::now();
        let status = loop {
            let status = child.try_wait().expect("the child's status");
            if status.is_some() || started.elapsed() > PATIENCE {
                break status;
            }
            thread::sleep(Duration::from_millis(5));
        };
        if status.is_none() {
            child
                .kill()
                .and_then(|()| child.wait())
                .expect("the child ends");
        }

        let text =
            |path| String::from_utf8_lossy(&fs::read(path).expect("the output")).into_owned();
        let finished = Self {
            code: status.and_then(|status| status.code()).unwrap_or(-1),
            stdout: text(&output),
            stderr: text(&errors),
        };
        assert!(
            status.is_some(),
            "{:?} hung\n{finished}",
            command.get_program()
        );
        finished
    }

    /// Fails the test unless the exit code is 0.
    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert_eq!(self.code, 0, "{self}");
        self
    }

    /// Whether stdout or stderr holds the text.
    pub fn says(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    /// Stdout as JSON. Fails the test if it is anything else.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            code,
            stdout,
            stderr,
        } = self;
        write!(
            f,
            "exit code {code}\n--- stdout\n{stdout}\n--- stderr\n{stderr}"
        )
    }
}
