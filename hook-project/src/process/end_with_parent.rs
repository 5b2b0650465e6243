//! Ending a process group when this process dies, by whatever signal.
//!
//! A signal to the hook's own group does not reach its children's, and `SIGKILL` runs no handler.
//! But the system always closes a dead process's pipes, and a second process can wait for that.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A line sets the group free. The first signal lets a test runner end the groups that it made.
const WATCH: &str =
    r#"read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }"#;

/// Holds until it is dropped.
pub(super) struct Tether(Child);

impl Tether {
    pub(super) fn to_group(leader: u32) -> io::Result<Self> {
        Command::new("/bin/sh")
            .args(["-c", WATCH, "sh", &leader.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // If this fails the watcher is gone, and with it anything to set free.
        if let Some(mut pipe) = self.0.stdin.take() {
            let _ = pipe.write_all(b"\n");
        }
        let _ = self.0.wait();
    }
}
