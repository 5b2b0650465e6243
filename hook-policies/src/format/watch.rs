//! Noting what a file holds, one version after another, while a formatter runs.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use hook_project::file;

const PAUSE: Duration = Duration::from_millis(4);
/// A program that writes the file over and over must not fill the memory.
const MOST_VERSIONS: usize = 16;

/// A file's bytes, or `None` while there is no such file.
pub(super) type Content = Option<Vec<u8>>;

/// Something that the file held for a while.
pub(super) struct Version {
    pub(super) content: Content,
    /// For how long it was seen unchanged.
    pub(super) lasted: Duration,
}

pub(super) fn content(path: &Path) -> io::Result<Content> {
    match file::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Does the work, and returns its result with the versions seen meanwhile, oldest first.
pub(super) fn during<R>(path: &Path, work: impl FnOnce() -> R) -> (R, Vec<Version>) {
    let stamp = || {
        let metadata = fs::metadata(path).ok()?;
        Some((metadata.modified().ok(), metadata.len()))
    };
    let (running, ended) = mpsc::channel::<()>();
    let mut known = stamp();
    let watch = move || {
        let (mut versions, mut since) = (Vec::<Version>::new(), Instant::now());
        while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
            let now = stamp();
            if now != known
                && let Ok(content) = content(path)
            {
                (known, since) = (now, Instant::now());
                versions.drain(..versions.len().saturating_sub(MOST_VERSIONS));
                let lasted = Duration::ZERO;
                versions.push(Version { content, lasted });
            } else if let Some(latest) = versions.last_mut() {
                latest.lasted = since.elapsed();
            }
        }
        versions
    };
    thread::scope(|threads| {
        let watcher = threads.spawn(watch);
        let result = work();
        drop(running);
        (result, watcher.join().unwrap_or_default())
    })
}
