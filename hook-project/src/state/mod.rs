//! Records that outlive a hook process. They lie outside the project, so git never sees them.

mod atomic;
mod digest;
mod expiry;
mod lock;
pub(crate) mod versioned;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use atomic::write_atomically;
pub(crate) use digest::hexadecimal;
use digest::labelled_digest;
pub use digest::{digest, file_name};
use expiry::KEPT;
pub use lock::Lock;
use serde::Serialize;
use serde::de::DeserializeOwned;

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
        versioned::decode(&fs::read(self.path::<T>(key)).ok()?, T::VERSION)
    }

    /// Replaces a record atomically.
    pub fn save<T: Record>(&self, key: &str, record: &T) -> Result<(), StateError> {
        let path = self.path::<T>(key);
        self.prepare(&path)
            .and_then(|()| Ok(versioned::encode(record, T::VERSION)?))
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
        expiry::sweep_if_due(self.dir.parent().unwrap_or(&self.dir))?;
        fs::create_dir_all(file.parent().unwrap_or(&self.dir))
    }
}

#[cfg(test)]
mod tests;
