//! Starting a process that outlives this one.

use std::io;
use std::process::{Command, Stdio};

/// Starts it out of reach of whatever ends the hook, and with none of the hook's pipes, on whose
/// closing the host waits.
pub fn detach(mut command: Command) -> io::Result<()> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = spawn(command)?;
    // A hook exits first. A server that links the policy would collect zombies.
    std::thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

#[cfg(unix)]
fn spawn(command: Command) -> io::Result<Box<dyn process_wrap::std::ChildWrapper>> {
    use process_wrap::std::{CommandWrap, ProcessSession};

    CommandWrap::from(command).wrap(ProcessSession).spawn()
}

#[cfg(windows)]
fn spawn(mut command: Command) -> io::Result<std::process::Child> {
    use std::os::windows::process::CommandExt;

    const NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;
    const NO_WINDOW: u32 = 0x0800_0000;

    let mut with = |flags| {
        command
            .creation_flags(NEW_PROCESS_GROUP | NO_WINDOW | flags)
            .spawn()
    };
    // The host's job may forbid leaving it.
    with(BREAKAWAY_FROM_JOB).or_else(|_| with(0))
}
