//! Changes to a check itself: its script, its task, and the settings of its tools.

mod commands;
mod entries;
mod recipes;
mod script;
mod settings;
mod tasks;

use super::{Notice, Revision, folder};

pub(super) fn reads(path: &str, check_lines: &[&str]) -> bool {
    settings::reads(path) || tasks::reads(path, check_lines)
}

pub(super) fn find(change: &[Revision], check_lines: &[&str]) -> Vec<Notice> {
    // A package that is new had no checks to weaken, and one that is gone needs none.
    let comes_or_goes = |file: &&Revision| {
        settings::is_manifest(file.path) && (file.old.is_none() || file.new.is_none())
    };
    let packages: Vec<_> = change.iter().filter(comes_or_goes).collect();
    let counts = |file: &&Revision| {
        !packages.iter().any(|manifest| {
            folder(file.path).starts_with(folder(manifest.path))
                && (file.old.is_some(), file.new.is_some())
                    == (manifest.old.is_some(), manifest.new.is_some())
        })
    };
    let counted: Vec<_> = change.iter().filter(counts).map(|file| file.path).collect();
    let mut notices = settings::find(change);
    notices.extend(
        change
            .iter()
            .flat_map(|file| tasks::find(file, check_lines)),
    );
    notices.retain(|notice| counted.contains(&notice.path.as_str()));
    notices
}
