//! Writing one file back, whole or not at all, and never through a link.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::Builder;

use super::change::Change;
use super::reader::{Held, in_the_way};
use super::version::{Format, LINK};
use crate::paths;

/// `cwd` is the folder that the person is in, which stays even if it is left empty.
pub(super) fn put_back(change: &Change, format: Format, cwd: &Path) -> io::Result<()> {
    let (step, path, checkout) = (&change.step, change.path(), change.contents.checkout());
    let Some(old) = &step.old else {
        fs::remove_file(&path)?;
        // Git knows no empty folders, so one that this leaves empty is taken to be the call's too.
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|dir| ![checkout, cwd].contains(dir));
        let _ = folders.try_for_each(fs::remove_dir);
        return Ok(());
    };
    let content = (change.contents.of(step, &old.version)).ok_or(io::ErrorKind::NotFound)?;
    if let Some(blocking) = in_the_way(checkout, &path) {
        fs::remove_file(blocking)?;
    }
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        remove_empty_folders(&path)?;
    }
    let folder = path.parent().unwrap_or(checkout);
    fs::create_dir_all(folder)?;
    let draft = if old.version.mode() == LINK {
        let target = paths::from_bytes(&content);
        let link = Builder::new().make_in(folder, |draft| make_link(&target, draft))?;
        link.into_temp_path()
    } else {
        // Unlike a temporary file, this one gets the permissions of any new file.
        let mut draft = Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
        set_permissions(draft.as_file(), &path, old, format)?;
        draft.write_all(&content)?;
        draft.into_temp_path()
    };
    Ok(draft.persist(&path)?)
}

/// Fails, having deleted no file, if there is one anywhere below.
fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

/// Of a committed file only the run bit is known. The rest is that of the file that is replaced.
#[cfg(unix)]
fn set_permissions(draft: &fs::File, path: &Path, old: &Held, format: Format) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let replaced = path.symlink_metadata().ok().filter(|found| found.is_file());
    let usual = replaced.map_or_else(|| draft.metadata(), Ok)?;
    let usual = usual.permissions().mode() & 0o777;
    let bits = old.permissions.unwrap_or(match old.version.mode() {
        super::version::RUNNABLE => usual | (usual & 0o444) >> 2,
        _ if format.has_run_bits() => usual & 0o666,
        _ => usual,
    });
    draft.set_permissions(fs::Permissions::from_mode(bits))
}

#[cfg(not(unix))]
fn set_permissions(_: &fs::File, _: &Path, _: &Held, _: Format) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    match link.with_file_name(target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, link),
        false => std::os::windows::fs::symlink_file(target, link),
    }
}
