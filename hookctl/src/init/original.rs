//! Getting a settings file back byte for byte.
//!
//! Taking our entries out cannot tell an empty `"deny": []` of the person's from one that `init`
//! made, nor fold a list back onto its line. Only for such a file does `init` keep a copy.

use hook_project::state::{Record, digest};
use serde::{Deserialize, Serialize};

use super::target::Target;

#[derive(Serialize, Deserialize)]
struct Original {
    text: String,
    /// The digest of what taking our entries out leaves, while the person has changed nothing.
    stripped: String,
}

impl Record for Original {
    const KIND: &'static str = "original-settings";
    const VERSION: u32 = 1;
    const EXPIRES: bool = false;
}

/// Notes what the file held before the first `init`, if there was one.
pub fn keep(target: &Target, text: Option<&str>, stripped: Option<&str>) {
    let Some(text) = text.filter(|text| Some(*text) != stripped) else {
        return forget(target);
    };
    let original = Original {
        text: text.to_owned(),
        stripped: digest(stripped.unwrap_or_default()),
    };
    // Without the copy, only layout and empty lists are lost.
    let _ = target.state().save(&key(target), &original);
}

/// The file as it was, if the person has not changed it since, and otherwise `stripped`.
pub fn restore(target: &Target, stripped: Option<String>) -> Option<String> {
    let kept = target.state().load::<Original>(&key(target));
    kept.filter(|kept| kept.stripped == digest(stripped.as_deref().unwrap_or_default()))
        .map(|kept| kept.text)
        .or(stripped)
}

pub fn forget(target: &Target) {
    let _ = target.state().remove::<Original>(&key(target));
}

fn key(target: &Target) -> String {
    target.settings.to_string_lossy().into_owned()
}
