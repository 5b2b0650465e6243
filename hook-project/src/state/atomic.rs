//! Replacing a file in one step.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

/// Replaces a file so that a reader sees the old content or the new, never a part. A symlink is
/// written through and an existing file keeps its permissions; a new one is private to the user.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    if let Ok(existing) = fs::metadata(&path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    // Windows refuses to replace a file while another hook or a virus scanner is reading it.
    let started = Instant::now();
    let may_pass = |error: &io::Error| {
        const SHARING_VIOLATION: i32 = 32;
        let is_held = error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION);
        cfg!(windows) && is_held && started.elapsed() < Duration::from_secs(2)
    };
    loop {
        match draft.persist(&path) {
            Ok(_) => return Ok(()),
            Err(failure) if may_pass(&failure.error) => draft = failure.file,
            Err(failure) => return Err(failure.error),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
