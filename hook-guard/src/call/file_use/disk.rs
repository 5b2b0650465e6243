//! Looking at the disk, within bounds.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How much the uses of one call may look at. Clones draw on the same allowance.
#[derive(Clone, Debug, Default)]
pub(super) struct Allowance(Rc<Cell<usize>>);

impl Allowance {
    pub(super) const ENTRY: usize = 1;
    pub(super) const PATH: usize = 10;
    pub(super) const GLOB: usize = 100;
    const TOTAL: usize = 250_000;

    /// Whether it still covers this cost.
    pub(super) fn spend(&self, cost: usize) -> bool {
        self.0.set(self.0.get().saturating_add(cost));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() > Self::TOTAL
    }
}

/// A path as the disk spells it. Windows and macOS take any letter case, and elsewhere a name need
/// not be UTF-8.
pub(super) fn as_on_disk(path: PathBuf) -> PathBuf {
    if !cfg!(any(windows, target_os = "macos")) {
        return with_true_bytes(path);
    }
    match (path.parent(), path.file_name()) {
        (Some(dir), Some(name)) if path.is_symlink() => {
            hook_project::paths::resolve(dir).join(name)
        }
        _ => hook_project::paths::resolve(&path),
    }
}

/// A word is text, so a name that is not UTF-8 stands in it with replacement characters.
fn with_true_bytes(path: PathBuf) -> PathBuf {
    let is_lossy = |text: &OsStr| text.to_string_lossy().contains(char::REPLACEMENT_CHARACTER);
    if !is_lossy(path.as_os_str()) {
        return path;
    }
    path.iter().fold(PathBuf::new(), |dir, name| {
        let entries = is_lossy(name).then(|| fs::read_dir(&dir).ok()).flatten();
        let mut names = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let found = names.find(|own| own.to_string_lossy() == name.to_string_lossy());
        dir.join(found.as_deref().unwrap_or(name))
    })
}

/// Each entry below `dir`, breadth first, and whether it is a folder.
pub(crate) fn entries_below(dir: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
    let mut pending = VecDeque::from([dir.to_owned()]);
    let mut current: Option<fs::ReadDir> = None;
    std::iter::from_fn(move || {
        loop {
            let Some(Ok(entry)) = current.as_mut().and_then(Iterator::next) else {
                let dir = pending.pop_front()?;
                let is_real = dir.symlink_metadata().is_ok_and(|found| found.is_dir());
                current = is_real.then(|| fs::read_dir(dir).ok()).flatten();
                continue;
            };
            let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_dir && !hook_project::generated::is_skipped(&entry.path()) {
                pending.push_back(entry.path());
            }
            return Some((entry.path(), is_dir));
        }
    })
}
