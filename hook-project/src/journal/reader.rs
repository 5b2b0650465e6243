//! Reading the files of a checkout, and keeping a copy of each version.

use std::fmt;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::Journal;
use super::version::{LINK, PLAIN, RUNNABLE, Version, path_of};
use crate::{file, secret_files};

/// A larger file is data rather than code, and is known by its size and times.
pub(super) const LARGEST: u64 = 32 << 20;

/// The coarsest clock of a file system. A file younger than this can change and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// Why the journal has no copy of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// The guard counts it as a secret.
    Secret,
    /// It is larger than 32 MiB, or than half of `max_mb`.
    TooLarge,
    /// `max_mb` left no room for it.
    NoRoom,
    /// It could not be read.
    Unreadable,
    /// The journal was switched off, or a `hooks.toml` did not load.
    Off,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Secret => "a secret, so not kept",
            Self::TooLarge => "too large to keep",
            Self::NoRoom => "not kept, since the journal was too large for max_mb",
            Self::Unreadable => "not kept, since it could not be read",
            Self::Off => "not kept, since the journal was off",
        })
    }
}

/// A file at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Held {
    pub(super) version: Version,
    /// While the file has this stamp it need not be read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) permissions: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) omission: Option<Omission>,
}

impl Held {
    /// The size of a file that was not read, and so has its stamp for an id.
    pub(super) fn unread_size(&self) -> Option<u64> {
        self.version.id().split_once('-')?.0.parse().ok()
    }
}

impl From<Version> for Held {
    fn from(version: Version) -> Self {
        Self {
            version,
            stamp: None,
            permissions: None,
            omission: None,
        }
    }
}

/// Whether both are absent, or have the same content and mode.
pub(super) fn same(one: &Option<Held>, other: &Option<Held>) -> bool {
    one.as_ref().map(|held| &held.version) == other.as_ref().map(|held| &held.version)
}

pub(super) struct Reader<'a> {
    journal: &'a Journal,
    /// The space that the journal took when this reader was made.
    used: u64,
    /// Whether to make sure that each known file still has its copy.
    is_thorough: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(journal: &'a Journal, used: u64, is_thorough: bool) -> Self {
        Self {
            journal,
            used,
            is_thorough,
        }
    }

    /// The file as it is now, with a copy kept. `known` is what it held at the last look.
    pub(super) fn read(&self, name: &str, known: Option<&Held>) -> Option<Held> {
        self.read_unless(name, known, |_, _| false)
    }

    /// As [`Reader::read`], for a name that git has not listed, and so may lie below a link now.
    pub(super) fn read_named(&self, name: &str, known: Option<&Held>) -> Option<Held> {
        let path = self.journal.path_of(name);
        in_the_way(&self.journal.checkout, &path).map_or_else(|| self.read(name, known), |_| None)
    }

    /// As [`Reader::read`], with no copy if `is_elsewhere` says so of the id and the content.
    pub(super) fn read_unless(
        &self,
        name: &str,
        known: Option<&Held>,
        is_elsewhere: impl FnOnce(&str, &[u8]) -> bool,
    ) -> Option<Held> {
        let path = self.journal.checkout.join(path_of(name));
        let found = path.symlink_metadata().ok();
        let found = found.filter(|found| found.is_file() || found.is_symlink())?;
        let (stamp, is_settled) = stamp_of(&found);
        if let Some(known) = known.filter(|known| known.stamp.as_ref() == Some(&stamp))
            && !self.wants_copy(known, found.len())
        {
            return Some(known.clone());
        }
        let format = self.journal.format();
        let permissions = permissions_of(&found);
        let mode = match permissions {
            _ if found.is_symlink() => LINK,
            Some(bits) if bits & 0o100 != 0 && format.has_run_bits() => RUNNABLE,
            _ => PLAIN,
        };
        let (id, omission) = match content_of(&path, &found) {
            Ok(content) => {
                let id = format.id_of(&content);
                let omission = match is_elsewhere(&id, &content) {
                    true => None,
                    false => self.keep(&path, &found, &id, &content),
                };
                (id, omission)
            }
            Err(omission) => (stamp.clone(), Some(omission)),
        };
        Some(Held {
            version: Version::new(mode, &id),
            stamp: is_settled.then_some(stamp),
            permissions,
            omission,
        })
    }

    /// A file that lost its copy gets a new one only while that pushes no other copy out.
    fn wants_copy(&self, known: &Held, size: u64) -> bool {
        let store = &self.journal.store;
        let lacks_one = match known.omission {
            Some(Omission::Off) => true,
            Some(Omission::NoRoom) => self.is_thorough,
            None => self.is_thorough && !store.has(known.version.id()),
            Some(_) => false,
        };
        lacks_one
            && self.journal.keeps_copies()
            && self.used + store.written() + size < self.journal.space() / 4 * 3
    }

    fn keep(&self, path: &Path, found: &Metadata, id: &str, content: &[u8]) -> Option<Omission> {
        let (journal, size) = (self.journal, content.len() as u64);
        if size > 0 && found.is_file() && secret_files::is_guarded(&journal.project, path) {
            journal.store.ban(id);
        }
        if journal.store.is_banned(id) {
            Some(Omission::Secret)
        } else if !journal.keeps_copies() {
            Some(Omission::Off)
        } else if size > journal.largest_copy() {
            Some(Omission::TooLarge)
        } else if journal.store.written() + size > journal.space() {
            Some(Omission::NoRoom)
        } else {
            journal.store.keep(id, content);
            None
        }
    }
}

/// The file or link that stands where `path` needs a folder.
pub(super) fn in_the_way<'a>(checkout: &Path, path: &'a Path) -> Option<&'a Path> {
    let folders = path.ancestors().skip(1).take_while(|dir| *dir != checkout);
    folders
        .filter(|dir| dir.symlink_metadata().is_ok_and(|found| !found.is_dir()))
        .last()
}

/// A file's bytes, or the text of a link.
pub(super) fn content_of(path: &Path, found: &Metadata) -> Result<Vec<u8>, Omission> {
    let content = match found.len() {
        _ if found.is_symlink() => {
            fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes())
        }
        ..=LARGEST => file::read_up_to(path, LARGEST),
        _ => return Err(Omission::TooLarge),
    };
    content.map_err(|_| Omission::Unreadable)
}

/// What changes whenever a file is written, and whether it is old enough to be relied on.
pub(super) fn stamp_of(found: &Metadata) -> (String, bool) {
    let modified = found.modified().unwrap_or(UNIX_EPOCH);
    let touched = inode_changed(found).unwrap_or(modified);
    let nanos = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |t| t.as_nanos());
    (
        format!("{}-{}-{}", found.len(), nanos(modified), nanos(touched)),
        touched.elapsed().is_ok_and(|age| age > CLOCK_TICK),
    )
}

/// When a file was made, or else the earliest time that it is known to have been there.
pub(super) fn born(path: &Path) -> Option<SystemTime> {
    let found = path.symlink_metadata().ok()?;
    found.created().ok().or_else(|| inode_changed(&found))
}

/// Unlike the time of modification, `cp -p` and `touch -r` cannot set this one back.
#[cfg(unix)]
fn inode_changed(found: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanos) = (found.ctime().try_into(), found.ctime_nsec().try_into());
    UNIX_EPOCH.checked_add(Duration::new(seconds.ok()?, nanos.ok()?))
}

#[cfg(not(unix))]
fn inode_changed(_: &Metadata) -> Option<SystemTime> {
    None
}

#[cfg(unix)]
fn permissions_of(found: &Metadata) -> Option<u32> {
    (found.is_file()).then(|| std::os::unix::fs::MetadataExt::mode(found) & 0o777)
}

#[cfg(not(unix))]
fn permissions_of(_: &Metadata) -> Option<u32> {
    None
}
