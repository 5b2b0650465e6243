//! The process's end of the pipes to the host.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Response, Result, payload};

/// The standard output that the host reads, which nothing else can reach any more.
#[derive(Clone)]
pub(crate) struct Pipe(Option<Arc<File>>);

impl Pipe {
    pub(crate) fn connect() -> Self {
        Self(take_stdout().ok().map(Arc::new))
    }

    /// Returns the exit code. If a pipe is closed, that code is all that is left to say.
    pub(crate) fn send(&self, response: &Response) -> u8 {
        let _ = match self.0.as_deref() {
            Some(mut stdout) => stdout.write_all(response.stdout.as_bytes()),
            None => io::stdout().write_all(response.stdout.as_bytes()),
        };
        let _ = io::stderr().write_all(response.stderr.as_bytes());
        response.exit_code
    }

    /// With `panic = "abort"` nothing can be caught, so the answer has to leave from the panic hook.
    pub(crate) fn answer_panics(&self, respond: impl Fn(&str) -> Response + Send + Sync + 'static) {
        let pipe = self.clone();
        std::panic::set_hook(Box::new(move |panic| {
            let exit_code = pipe.send(&respond(&panic.to_string()));
            std::process::exit(exit_code.into());
        }));
    }
}

/// Reads just past the limit, so that a larger payload is refused without being held.
pub(crate) fn read() -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    let mut stdin = io::stdin().lock().take(payload::MAX_BYTES as u64 + 4);
    stdin.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The program's name, for a person who has several hooks.
pub(crate) fn program() -> String {
    let path = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let name = path.file_stem().unwrap_or("The hook".as_ref());
    name.to_string_lossy().into_owned()
}

/// Keeps standard output for the answer, and points it at standard error for everyone else.
#[cfg(unix)]
#[allow(unsafe_code, reason = "std cannot redirect a standard stream")]
fn take_stdout() -> io::Result<File> {
    use std::ffi::c_int;
    use std::os::fd::AsFd;

    unsafe extern "C" {
        fn dup2(from: c_int, to: c_int) -> c_int;
    }

    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: the call takes no pointer, and descriptor 1 stays open throughout.
    unsafe { dup2(2, 1) };
    Ok(stdout.into())
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "std cannot redirect a standard stream")]
fn take_stdout() -> io::Result<File> {
    use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};

    const STD_OUTPUT_HANDLE: u32 = -11i32 as u32;
    const HANDLE_FLAG_INHERIT: u32 = 1;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetStdHandle(stream: u32, handle: RawHandle) -> i32;
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    // Every child would hold the host's pipes open, and the host would wait for a detached one.
    for handle in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call takes no pointer, and fails cleanly on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let stdout = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: the handle of standard error lives as long as the process.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) };
    Ok(stdout.into())
}

#[cfg(not(any(unix, windows)))]
fn take_stdout() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
