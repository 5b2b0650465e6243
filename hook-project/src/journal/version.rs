//! What a file holds, as an id that can be compared with git's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::Digest;

use crate::git::Repository;
use crate::state::hexadecimal;
use crate::{file, paths};

pub(super) const PLAIN: &str = "100644";
pub(super) const RUNNABLE: &str = "100755";
pub(super) const LINK: &str = "120000";
pub(super) const SUBMODULE: &str = "160000";

/// A mode and an id. The id is the one that git gives to the same bytes, so that committing a file
/// does not change its version. A file that was not read has its size and times for an id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Version(String);

impl Version {
    pub(super) fn new(mode: &str, id: &str) -> Self {
        Self(format!("{mode} {id}"))
    }

    pub(super) fn mode(&self) -> &str {
        self.0.split_once(' ').unwrap_or_default().0
    }

    pub(super) fn id(&self) -> &str {
        self.0.split_once(' ').unwrap_or_default().1
    }
}

/// How a repository names content, and which modes its file system can tell apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    is_sha256: bool,
    has_run_bits: bool,
    has_links: bool,
}

impl Format {
    /// `git init` writes all three keys to the repository's own config, so git need not be asked.
    pub(super) fn of(repository: Option<&Repository>) -> Self {
        let config = repository.map(|repository| repository.common_dir().join("config"));
        let config = config.and_then(|path| file::read_to_string(path).ok());
        let config = config.unwrap_or_default().to_lowercase();
        let config = config.replace([' ', '\t'], "");
        let says = |setting| config.lines().any(|line| line == setting);
        Self {
            is_sha256: says("objectformat=sha256"),
            has_run_bits: cfg!(unix) && !says("filemode=false"),
            has_links: !says("symlinks=false"),
        }
    }

    pub(super) fn id_of(self, content: &[u8]) -> String {
        fn hash<D: Digest>(content: &[u8]) -> String {
            let header = format!("blob {}\0", content.len());
            hexadecimal(&D::new_with_prefix(header).chain_update(content).finalize())
        }
        match self.is_sha256 {
            true => hash::<sha2::Sha256>(content),
            false => hash::<sha1::Sha1>(content),
        }
    }

    pub(super) fn has_run_bits(self) -> bool {
        self.has_run_bits
    }

    /// The version of a file that git lists. `None` if it is absent or a submodule.
    pub(super) fn listed(self, mode: &str, id: &str) -> Option<Version> {
        let mode = match mode {
            "000000" | SUBMODULE => return None,
            RUNNABLE if self.has_run_bits => RUNNABLE,
            LINK if self.has_links => LINK,
            _ => PLAIN,
        };
        Some(Version::new(mode, id))
    }
}

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

/// A path as text. Each byte that is not UTF-8 becomes `�` and two digits, so that no name is lost.
pub(super) fn name_from_bytes(bytes: &[u8]) -> String {
    let escaped = |bytes: &[u8]| -> String {
        let each = bytes.iter().map(|byte| format!("{ESCAPE}{byte:02x}"));
        each.collect()
    };
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        match chunk.valid() {
            text if text.contains(ESCAPE) => {
                name += &text.replace(ESCAPE, &escaped(ESCAPE.to_string().as_bytes()));
            }
            text => name += text,
        }
        name += &escaped(chunk.invalid());
    }
    name
}

/// The name of a relative path, with `/` between its parts.
pub(super) fn name_of(path: &Path) -> String {
    name_from_bytes(path.as_os_str().as_encoded_bytes()).replace(std::path::MAIN_SEPARATOR, "/")
}

/// The relative path that a name stands for.
pub(super) fn path_of(name: &str) -> PathBuf {
    let mut pieces = name.split(ESCAPE);
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    paths::from_bytes(&bytes).components().collect()
}
