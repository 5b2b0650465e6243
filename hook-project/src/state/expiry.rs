//! Deleting the state that nothing has written for a month.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);
pub(super) const LIFETIME: Duration = DAY.saturating_mul(30);

/// The folder for records that never expire.
pub(super) const KEPT: &str = "kept";

/// Sweeps the state of all projects, if that was last done over a day ago.
pub(super) fn sweep_if_due(all_projects: &Path) -> io::Result<()> {
    // Some people keep `~/.claude` in git. The file's age also tells when the last sweep was.
    let ignore_file = all_projects.join(".gitignore");
    if age(&ignore_file).is_none_or(|age| age > DAY) {
        fs::create_dir_all(all_projects)?;
        fs::write(&ignore_file, "*\n")?;
        delete_expired(all_projects);
    }
    Ok(())
}

fn age(path: &Path) -> Option<Duration> {
    fs::symlink_metadata(path)
        .ok()?
        .modified()
        .ok()?
        .elapsed()
        .ok()
}

/// Best effort: whatever cannot be deleted now is tried again by the next sweep.
fn delete_expired(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let path = entry.path();
        let expired = age(&path).is_some_and(|age| age > LIFETIME);
        let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_dir && entry.file_name() != KEPT {
            delete_expired(&path);
        }
        if expired {
            let _ = if is_dir {
                fs::remove_dir(&path)
            } else {
                fs::remove_file(&path)
            };
        }
    }
}
