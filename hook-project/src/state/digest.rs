//! Short texts that stand for a content or a key.

use std::fmt::Write;

use sha2::{Digest, Sha256};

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

pub(super) fn labelled_digest(label: &str, identity: &[u8]) -> String {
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
