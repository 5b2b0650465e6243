//! A child process together with everything that it starts.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub(super) struct Tree {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    mark: strays::Mark,
    #[cfg(unix)]
    _tether: Option<super::end_with_parent::Tether>,
}

impl Tree {
    /// Takes the command, so that its copies of the pipes close once the child has its own.
    pub(super) fn spawn(command: Command, tethered: bool) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        let mark = strays::Mark::put_on(command.command_mut());
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        // In a group of its own it would outlive a Ctrl-C or a kill, with no time limit left.
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::std::PropagateThreadDeath::default());
        // The job then ends with its last handle, which the system closes for a dead process.
        #[cfg(windows)]
        if tethered {
            command.wrap(process_wrap::std::KillOnDrop);
        }
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn()?;
        Ok(Self {
            // The run matters more than its tether.
            #[cfg(unix)]
            _tether: tethered
                .then(|| super::end_with_parent::Tether::to_group(child.id()).ok())
                .flatten(),
            child,
            #[cfg(unix)]
            mark,
        })
    }

    /// Asks after the first process only: what it leaves running is not waited for.
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.inner_mut().try_wait()
    }

    pub(super) fn kill(&mut self) {
        // This fails only if the group has ended by itself in the meantime.
        if self.child.start_kill().is_ok() {
            let _ = self.child.inner_mut().wait();
        }
        #[cfg(unix)]
        strays::kill_all(self.child.id(), &self.mark);
    }
}

/// `timeout`, test runners and daemons leave their process group, and may outlive their parent.
/// They are found by their session, or by a variable that they inherit: a daemon leaves the
/// first, and macOS hides the second in its own programs. A Windows job needs no such help.
#[cfg(unix)]
mod strays {
    use std::process::Command;
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::UNIX_EPOCH;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::{Pid, getsid};

    const VARIABLE: &str = "HOOK_PROCESS_TREE";

    /// The variable as it stands in an environment, with a value that no other tree has.
    pub(super) struct Mark(String);

    impl Mark {
        pub(super) fn put_on(command: &mut Command) -> Self {
            static STARTED: AtomicU32 = AtomicU32::new(0);
            let count = STARTED.fetch_add(1, Ordering::Relaxed);
            let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            let value = format!("{}-{count}-{now}", std::process::id());
            command.env(VARIABLE, &value);
            Self(format!("{VARIABLE}={value}"))
        }
    }

    pub(super) fn kill_all(leader: u32, mark: &Mark) {
        let session = Pid::from_raw(leader.cast_signed());
        // More than one round, because a process may fork between being seen and being killed.
        for _ in 0..3 {
            let strays = environments().filter_map(|(id, environment)| {
                let id = Pid::from_raw(id);
                (environment.contains(&mark.0) || getsid(Some(id)) == Ok(session)).then_some(id)
            });
            let killed = strays.filter(|id| kill(*id, Signal::SIGKILL).is_ok());
            if killed.count() == 0 {
                break;
            }
        }
    }

    #[cfg(target_os = "linux")]
    fn environments() -> impl Iterator<Item = (i32, String)> {
        std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| {
                let id = entry.file_name().to_str()?.parse().ok()?;
                let environment = std::fs::read(entry.path().join("environ")).ok()?;
                Some((id, String::from_utf8_lossy(&environment).into_owned()))
            })
    }

    #[cfg(not(target_os = "linux"))]
    fn environments() -> impl Iterator<Item = (i32, String)> {
        let listing = Command::new("/bin/ps")
            .args(["-xEww", "-o", "pid=", "-o", "command="])
            .output();
        let listing = listing.map(|listing| listing.stdout).unwrap_or_default();
        let row = |line: &str| {
            Some((
                line.split_whitespace().next()?.parse().ok()?,
                line.to_owned(),
            ))
        };
        String::from_utf8_lossy(&listing)
            .lines()
            .filter_map(row)
            .collect::<Vec<_>>()
            .into_iter()
    }
}
