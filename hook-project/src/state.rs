//! Records that outlive a hook process. They lie outside the project, so git never sees them.

use std::fmt::Write as _;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LIFETIME: Duration = DAY.saturating_mul(30);
const KEPT: &str = "kept";

/// A kind of stored record.
pub trait Record: Serialize + DeserializeOwned {
    /// The name of the folder for records of this kind.
    const KIND: &'static str;
    /// Raise this when the meaning of a field changes. Other versions read as absent.
    const VERSION: u32;
    /// Whether a record is deleted after 30 days without a write. Turn this off only for a kind
    /// with a fixed number of keys.
    const EXPIRES: bool = true;
}

/// A state file could not be written or locked.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}. Check that its folder is writable and the disk is not full", path.display())]
pub struct StateError {
    path: PathBuf,
    cause: io::Error,
}

impl StateError {
    /// Turns a failure at this path into an error that names it, for `map_err`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self {
            path: path.to_owned(),
            cause,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

/// Held by one process at a time, until it is dropped or the process dies.
#[derive(Debug)]
#[must_use]
pub struct Lock {
    _file: File,
}

/// One project's records. Keys and lock names may be any text.
#[derive(Clone, Debug)]
pub struct State {
    dir: PathBuf,
    project: PathBuf,
}

impl State {
    pub(crate) fn new(config_dir: &Path, project: &Path) -> Self {
        let label = project.file_name().unwrap_or_default().to_string_lossy();
        let key = labelled_digest(&label, project.as_os_str().as_encoded_bytes());
        Self {
            dir: config_dir.join("hooks-state").join(key),
            project: project.to_owned(),
        }
    }

    /// The folder of this project's state, which may not exist yet.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The main checkout that these records are about.
    pub(crate) fn project(&self) -> &Path {
        &self.project
    }

    /// Reads a record. One that is missing, damaged or of another version is `None`.
    pub fn load<T: Record>(&self, key: &str) -> Option<T> {
        let stored: Versioned<T> =
            serde_json::from_slice(&fs::read(self.path::<T>(key)).ok()?).ok()?;
        (stored.version == T::VERSION).then_some(stored.record)
    }

    /// Replaces a record atomically.
    pub fn save<T: Record>(&self, key: &str, record: &T) -> Result<(), StateError> {
        let path = self.path::<T>(key);
        self.prepare(&path)
            .and_then(|()| {
                Ok(serde_json::to_vec(&Versioned {
                    version: T::VERSION,
                    record,
                })?)
            })
            .and_then(|json| write_atomically(&path, &json))
            .map_err(StateError::at(&path))
    }

    /// Reads, changes and saves a record while no other process can.
    pub fn update<T: Record + Default, R>(
        &self,
        key: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, StateError> {
        let _lock = self.lock(&format!("{}-{key}", T::KIND))?;
        let mut record = self.load(key).unwrap_or_default();
        let result = change(&mut record);
        self.save(key, &record)?;
        Ok(result)
    }

    /// Deletes a record, if there is one.
    pub fn remove<T: Record>(&self, key: &str) -> Result<(), StateError> {
        let path = self.path::<T>(key);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(StateError { path, cause })
            }
            _ => Ok(()),
        }
    }

    /// Waits for the lock of this name.
    pub fn lock(&self, name: &str) -> Result<Lock, StateError> {
        let (path, file) = self.lock_file(name)?;
        file.lock().map_err(StateError::at(&path))?;
        Ok(Lock { _file: file })
    }

    /// Waits at most `patience`, which may be zero, for the lock of this name.
    pub fn lock_within(&self, name: &str, patience: Duration) -> Result<Option<Lock>, StateError> {
        let (path, file) = self.lock_file(name)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lock { _file: file })),
                Err(TryLockError::Error(cause)) => return Err(StateError { path, cause }),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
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

    fn path<T: Record>(&self, key: &str) -> PathBuf {
        let dir = if T::EXPIRES {
            self.dir.clone()
        } else {
            self.dir.join(KEPT)
        };
        dir.join(T::KIND).join(file_name(key) + ".json")
    }

    /// Makes the folder for `file`, and once a day deletes what has expired in any project.
    fn prepare(&self, file: &Path) -> io::Result<()> {
        let all_projects = self.dir.parent().unwrap_or(&self.dir);
        // Some people keep `~/.claude` in git. The file's age also tells when the last sweep was.
        let ignore_file = all_projects.join(".gitignore");
        if age(&ignore_file).is_none_or(|age| age > DAY) {
            fs::create_dir_all(all_projects)?;
            fs::write(&ignore_file, "*\n")?;
            delete_expired(all_projects);
        }
        fs::create_dir_all(file.parent().unwrap_or(&self.dir))
    }
}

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

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// A file name that stands for any text, and is safe and distinct on every file system.
pub fn file_name(key: &str) -> String {
    labelled_digest(key, key.as_bytes())
}

fn labelled_digest(label: &str, identity: &[u8]) -> String {
    let plain = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    let label: String = label.chars().take(40).map(plain).collect();
    format!("{label}-{}", &digest(identity)[..16])
}

fn age(path: &Path) -> Option<Duration> {
    fs::symlink_metadata(path)
        .ok()?
        .modified()
        .ok()?
        .elapsed()
        .ok()
}

/// Best effort: whatever cannot be deleted now is tried again by the next sweep.
fn delete_expired(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let path = entry.path();
        let expired = age(&path).is_some_and(|age| age > LIFETIME);
        let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_dir && entry.file_name() != KEPT {
            delete_expired(&path);
        }
        if expired {
            let _ = if is_dir {
                fs::remove_dir(&path)
            } else {
                fs::remove_file(&path)
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Count<const VERSION: u32 = 1, const EXPIRES: bool = true>(u32);

    impl<const VERSION: u32, const EXPIRES: bool> Record for Count<VERSION, EXPIRES> {
        const KIND: &'static str = "count";
        const VERSION: u32 = VERSION;
        const EXPIRES: bool = EXPIRES;
    }

    #[test]
    fn a_damaged_record_or_another_version_reads_as_absent() {
        let scratch = Scratch::new();
        let state = scratch.project().state();
        state.save::<Count>("s", &Count(3)).unwrap();
        assert_eq!(state.load::<Count>("s"), Some(Count(3)));
        assert_eq!(state.load::<Count<2>>("s"), None);
        fs::write(state.path::<Count>("s"), "{\"version\":1,\"rec").unwrap();
        assert_eq!(state.load::<Count>("s"), None);
    }

    #[test]
    fn a_key_is_never_a_path() {
        let state = State::new(Path::new("/claude"), Path::new("/shop"));
        for key in ["../../x", "/etc/passwd", "a\\b", "", "..", &"x".repeat(999)] {
            let path = state.path::<Count>(key);
            assert_eq!(path.parent().unwrap(), state.dir().join("count"));
            assert!(path.file_name().unwrap().len() < 100);
        }
        assert_ne!(file_name("a/b"), file_name("a_b"));
    }

    #[test]
    fn parallel_updates_all_count() {
        let scratch = Scratch::new();
        let state = scratch.project().state();
        std::thread::scope(|threads| {
            for _ in 0..16 {
                threads.spawn(|| state.update("s", |count: &mut Count| count.0 += 1).unwrap());
            }
        });
        assert_eq!(state.load::<Count>("s"), Some(Count(16)));
    }

    #[test]
    fn a_held_lock_is_not_given_out() {
        let scratch = Scratch::new();
        let state = scratch.project().state();
        let _held = state.lock("check").unwrap();
        assert!(
            state
                .lock_within("check", Duration::ZERO)
                .unwrap()
                .is_none()
        );
        assert!(
            state
                .lock_within("other", Duration::ZERO)
                .unwrap()
                .is_some()
        );
    }

    #[test]
    fn old_records_expire_unless_they_are_kept() {
        let scratch = Scratch::new();
        let state = scratch.project().state();
        state.save::<Count>("old", &Count(1)).unwrap();
        state.save::<Count<1, false>>("old", &Count(2)).unwrap();
        let marker = state.dir().with_file_name(".gitignore");
        for path in [
            state.path::<Count>("old"),
            state.path::<Count<1, false>>("old"),
            marker,
        ] {
            let file = File::options().write(true).open(path).unwrap();
            file.set_modified(SystemTime::now() - LIFETIME - DAY)
                .unwrap();
        }
        state.save::<Count>("new", &Count(3)).unwrap();
        assert_eq!(state.load::<Count>("old"), None);
        assert_eq!(state.load::<Count<1, false>>("old"), Some(Count(2)));
    }

    #[test]
    fn a_file_that_is_being_read_is_replaced() {
        let scratch = Scratch::new();
        let path = scratch.write("record", "old");
        let reader = File::open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            drop(reader);
        });
        write_atomically(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }
}
