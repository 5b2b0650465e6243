//! The name by which a program is known, however it was spelled.

use crate::{Dialect, Word};

/// Empty if the name is not known.
pub(crate) fn name(word: &Word, _dialect: Dialect) -> String {
    let start = word
        .find(|c| matches!(c, '/' | '\\'))
        .last()
        .map_or(0, |at| at + 1);
    if !word.is_known_from(start) {
        return String::new();
    }
    let mut name = word.text()[start..].to_ascii_lowercase();
    if let Some(at @ 1..) = name.rfind('@') {
        name.truncate(at);
    }
    if let Some((stem, "exe" | "cmd" | "bat" | "com")) = name.rsplit_once('.') {
        name.truncate(stem.len());
    }
    name
}
