//! Locks between the hook processes of one project.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::{State, StateError, file_name};

/// Most locks are held for a moment, and a check's for minutes.
const FIRST_PAUSE: Duration = Duration::from_micros(500);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Held by one process at a time, until it is dropped or the process dies.
#[derive(Debug)]
#[must_use]
pub struct Lock {
    _file: File,
}

impl State {
    /// Waits for the lock of this name.
    pub fn lock(&self, name: &str) -> Result<Lock, StateError> {
        let (path, file) = self.lock_file(name)?;
        file.lock().map_err(StateError::at(&path))?;
        Ok(Lock { _file: file })
    }

    /// Waits at most `patience`, which may be zero, for the lock of this name.
    pub fn lock_within(&self, name: &str, patience: Duration) -> Result<Option<Lock>, StateError> {
        let (path, file) = self.lock_file(name)?;
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lock { _file: file })),
                Err(TryLockError::Error(cause)) => return Err(StateError { path, cause }),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    fn lock_file(&self, name: &str) -> Result<(PathBuf, File), StateError> {
        let path = self.dir.join("locks").join(file_name(name));
        let open = || {
            self.prepare(&path)?;
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            // A lock that is in use must not look expired.
            file.set_modified(SystemTime::now())?;
            Ok(file)
        };
        let file = open().map_err(StateError::at(&path))?;
        Ok((path, file))
    }
}
