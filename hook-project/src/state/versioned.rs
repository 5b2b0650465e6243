//! A record as it is stored: JSON, with the version of its format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

pub(crate) fn encode(record: &impl Serialize, version: u32) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Versioned { version, record })
}

/// `None` if it is damaged or of another version.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8], version: u32) -> Option<T> {
    let stored: Versioned<T> = serde_json::from_slice(json).ok()?;
    (stored.version == version).then_some(stored.record)
}
