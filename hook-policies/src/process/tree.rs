//! A child process together with everything that it starts.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub(super) struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    /// Takes the command, so that its copies of the pipes close once the child has its own.
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }

    /// Asks after the first process only: what it leaves running is not waited for.
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    pub(super) fn kill(&mut self) {
        // This fails only if the tree has ended by itself in the meantime.
        if self.0.start_kill().is_ok() {
            let _ = self.0.inner_mut().wait();
        }
    }
}
