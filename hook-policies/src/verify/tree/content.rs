//! Giving each file an id that depends on its content, without reading it at every stop.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hook_project::git;
use hook_project::state::{Record, State, digest};
use serde::{Deserialize, Serialize};

use super::File;

/// A larger file is data rather than code, and is known by its size and times.
const LARGEST_READ: u64 = 32 << 20;

/// The coarsest clock of a file system. A file younger than this can change and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);

const SYMLINK: &str = "120000";

type Ids = BTreeMap<String, Option<String>>;

/// The hash of each file, under its path and stamp.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Hashes(BTreeMap<String, String>);

impl Record for Hashes {
    const KIND: &'static str = "hashes";
    const VERSION: u32 = 1;
}

/// A file whose hash is not known.
struct Unread {
    name: String,
    path: PathBuf,
    mode: &'static str,
    stamp: Stamp,
    key: String,
}

pub(super) struct Contents<'a> {
    state: &'a State,
    checkout: String,
    known: Hashes,
    /// What this snapshot needed, which is all that the next one is likely to need.
    used: Hashes,
}

impl<'a> Contents<'a> {
    pub(super) fn load(state: &'a State, dir: &Path) -> Self {
        let checkout = dir.to_string_lossy().into_owned();
        Self {
            known: state.load(&checkout).unwrap_or_default(),
            used: Hashes::default(),
            state,
            checkout,
        }
    }

    pub(super) fn save(self) {
        if self.used != self.known {
            // It only saves time.
            let _ = self.state.save(&self.checkout, &self.used);
        }
    }

    pub(super) fn identify_as_git(&mut self, dir: &Path, files: Vec<File>) -> Ids {
        self.identify(dir, files, "git", |unread| {
            hash_as_git(dir, unread).unwrap_or_default()
        })
    }

    pub(super) fn identify_plainly(&mut self, dir: &Path, files: Vec<File>) -> Ids {
        self.identify(dir, files, "plain", |unread| {
            let hash = |file: &Unread| bytes_of(file).map_or(file.stamp.text.clone(), digest);
            unread.iter().map(hash).collect()
        })
    }

    /// Files for which `hash` gives nothing, or that cannot be read, are known by their stamp.
    fn identify(
        &mut self,
        dir: &Path,
        files: Vec<File>,
        method: &str,
        hash: impl FnOnce(&[Unread]) -> Vec<String>,
    ) -> Ids {
        let mut ids = Ids::new();
        let mut unread = Vec::new();
        for file in files {
            let (name, path) = (file.name(), dir.join(&file.path));
            let found = path.symlink_metadata().ok();
            let Some(found) = found.filter(|found| found.is_file() || found.is_symlink()) else {
                ids.insert(name, None);
                continue;
            };
            let (mode, stamp) = (mode_of(&file, &found), Stamp::of(&found));
            let key = format!("{method} {} {name}", stamp.text);
            if let Some(hash) = self.known.0.get(&key) {
                ids.insert(name, Some(format!("{mode} {hash}")));
                self.used.0.insert(key, hash.clone());
            } else if found.len() > LARGEST_READ {
                ids.insert(name, Some(format!("{mode} {}", stamp.text)));
            } else {
                unread.push(Unread {
                    name,
                    path,
                    mode,
                    stamp,
                    key,
                });
            }
        }
        if unread.is_empty() {
            return ids;
        }
        let mut hashes = hash(&unread).into_iter();
        for file in unread {
            let hash = hashes.next().unwrap_or(file.stamp.text);
            ids.insert(file.name, Some(format!("{} {hash}", file.mode)));
            if file.stamp.is_settled {
                self.used.0.insert(file.key, hash);
            }
        }
        ids
    }
}

/// Only git knows its filters, such as line endings and LFS. It stores nothing here, and stops at
/// the first file that it cannot read.
fn hash_as_git(dir: &Path, files: &[Unread]) -> Option<Vec<String>> {
    // `hash-object` would follow a symlink, so it is given a file that holds the link's text.
    let mut stand_ins = Vec::new();
    let mut input = Vec::new();
    for file in files {
        if file.mode == SYMLINK {
            let stand_in = tempfile::NamedTempFile::new().ok()?.into_temp_path();
            fs::write(&stand_in, bytes_of(file)?).ok()?;
            input.extend(quoted_line(&stand_in));
            stand_ins.push(stand_in);
        } else {
            input.extend(quoted_line(&file.path));
        }
    }
    let hashing = git::command(dir, ["hash-object", "--stdin-paths"]);
    let output = hashing.input(input).run().ok()?;
    Some(output.stdout_text().lines().map(str::to_owned).collect())
}

fn quoted_line(path: &Path) -> Vec<u8> {
    let mut line = vec![b'"'];
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'"' | b'\\' | ..b' ' => line.extend(format!("\\{byte:03o}").bytes()),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}

fn bytes_of(file: &Unread) -> Option<Vec<u8>> {
    if file.mode == SYMLINK {
        let target = fs::read_link(&file.path).ok()?;
        Some(target.into_os_string().into_encoded_bytes())
    } else {
        fs::read(&file.path).ok()
    }
}

fn mode_of(file: &File, found: &Metadata) -> &'static str {
    #[cfg(unix)]
    let has_bit = std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0;
    #[cfg(not(unix))]
    let has_bit = false;
    match (found.is_symlink(), file.is_executable.unwrap_or(has_bit)) {
        (true, _) => SYMLINK,
        (false, true) => "100755",
        (false, false) => "100644",
    }
}

/// What changes whenever a file is written.
struct Stamp {
    text: String,
    is_settled: bool,
}

impl Stamp {
    fn of(found: &Metadata) -> Self {
        let modified = found.modified().unwrap_or(UNIX_EPOCH);
        let touched = inode_changed(found).unwrap_or(modified);
        let nanos = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |t| t.as_nanos());
        Self {
            text: format!("{}-{}-{}", found.len(), nanos(modified), nanos(touched)),
            is_settled: touched.elapsed().is_ok_and(|age| age > CLOCK_TICK),
        }
    }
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
