//! Naming many files in one sentence.

use hook_project::excerpt;

const MOST_NAMES: usize = 5;

/// The first few names, and how many more there are.
pub(crate) fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(MOST_NAMES);
    let shown: Vec<_> = shown.map(|name| excerpt::end(name.as_ref(), 100)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
