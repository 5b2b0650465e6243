//! The journal's folder: copies of files under their ids, and records.
//!
//! Whoever writes holds the journal's lock. Each file appears by a rename, so a reader needs none.

use std::cell::{Cell, RefCell};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::state::{State, StateError, versioned};

const FORMAT: u32 = 1;

/// Every hook that writes reads the list of secrets.
const MOST_BANNED: usize = 64;

pub(super) const COPIES: &str = "copies";

#[derive(Debug)]
pub(super) struct Store {
    dir: PathBuf,
    /// The space that was taken since [`Store::take_written`].
    written: Cell<u64>,
    /// After the first failure nothing more is written, so no record names what is missing.
    fault: RefCell<Option<String>>,
    /// The ids of secrets, oldest first. A secret stays one when it is copied to a harmless name.
    pub(super) banned: RefCell<Vec<String>>,
}

impl Store {
    pub(super) fn new(state: &State) -> Self {
        Self {
            dir: state.dir().join("journal"),
            written: Cell::default(),
            fault: RefCell::default(),
            banned: RefCell::default(),
        }
    }

    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn fault(&self) -> Option<String> {
        self.fault.borrow().clone()
    }

    pub(super) fn fail(&self, cause: impl ToString) {
        self.fault.borrow_mut().get_or_insert(cause.to_string());
    }

    pub(super) fn written(&self) -> u64 {
        self.written.get()
    }

    pub(super) fn take_written(&self) -> u64 {
        self.written.take()
    }

    /// A record that is missing, damaged or of another format is `None`.
    pub(super) fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        versioned::decode(&fs::read(self.dir.join(name)).ok()?, FORMAT)
    }

    /// Returns the space that the record takes.
    pub(super) fn save(&self, name: &str, record: &impl Serialize) -> u64 {
        match versioned::encode(record, FORMAT) {
            Ok(json) => self.write(&self.dir.join(name), &json),
            Err(cause) => {
                self.fail(cause);
                0
            }
        }
    }

    /// As [`Store::save`], for a record that replaces none.
    pub(super) fn add(&self, name: &str, record: &impl Serialize) {
        self.written.set(self.written() + self.save(name, record));
    }

    pub(super) fn remove(&self, name: &str) {
        if self.fault.borrow().is_none() {
            let _ = fs::remove_file(self.dir.join(name));
        }
    }

    /// The names of the files in one of the journal's folders.
    pub(super) fn names_in(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        let entries = fs::read_dir(self.dir.join(folder)).into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    }

    pub(super) fn copy_path(&self, id: &str) -> PathBuf {
        self.dir.join(COPIES).join(id)
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.copy_path(id).exists()
    }

    /// Deletes any copy that was made while the content had a harmless name, and allows no new one.
    pub(super) fn ban(&self, id: &str) {
        self.remove(&format!("{COPIES}/{id}"));
        let mut banned = self.banned.borrow_mut();
        banned.retain(|other| other != id);
        banned.push(id.to_owned());
        if banned.len() > MOST_BANNED {
            banned.remove(0);
        }
    }

    pub(super) fn is_banned(&self, id: &str) -> bool {
        self.banned.borrow().iter().any(|other| other == id)
    }

    pub(super) fn keep(&self, id: &str, content: &[u8]) {
        let path = self.copy_path(id);
        // A power cut can leave an empty file under a good name.
        if !fs::metadata(&path).is_ok_and(|found| found.len() == content.len() as u64) {
            let space = self.write(&path, content);
            self.written.set(self.written() + space);
        }
    }

    fn write(&self, path: &Path, content: &[u8]) -> u64 {
        if self.fault.borrow().is_some() {
            return 0;
        }
        let written = match self.replace(path, content) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                make_private_folder(path.parent().unwrap_or(&self.dir))
                    .and_then(|()| self.replace(path, content))
            }
            other => other,
        };
        if let Err(cause) = written {
            let _ = fs::remove_file(self.dir.join("draft"));
            self.fail(StateError::at(path)(cause));
        }
        space_for(content.len() as u64)
    }

    /// The draft always has the same name, so a killed hook leaves at most one behind.
    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let draft = self.dir.join("draft");
        let mut options = File::options();
        options.write(true).create(true).truncate(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.open(&draft)?.write_all(content)?;
        match exchange(&draft, path) {
            true => fs::remove_file(draft),
            false => fs::rename(draft, path),
        }
    }
}

/// Swaps two files in one step, and says whether it could. A rename over a file makes ext4 begin to
/// write the new one to the disk, which takes up to a millisecond. The journal can do
/// without that, since a record that a power cut has damaged reads as absent.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn exchange(one: &Path, other: &Path) -> bool {
    use nix::fcntl::{AT_FDCWD, RenameFlags, renameat2};
    other.is_file()
        && renameat2(AT_FDCWD, one, AT_FDCWD, other, RenameFlags::RENAME_EXCHANGE).is_ok()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// What a file of this size takes on a usual disk.
pub(super) fn space_for(size: u64) -> u64 {
    size.next_multiple_of(4096)
}

fn make_private_folder(dir: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}
