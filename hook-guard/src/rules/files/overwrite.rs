//! Writes that lose what a file held, and put nothing of the agent's own in its place.

use std::path::Path;

use super::delete::{self, Loss};
use super::{OUTSIDE, named};
use crate::call::file_use::{Effect, FileUse};
use crate::call::{Call, unsaved};

/// The work that a copy or a move loses by landing on it.
///
/// Putting back a backup, or moving a new version into place, is how files are edited. So the
/// source must be another file that was there before the line.
pub(super) fn loss(call: &Call, file_use: &FileUse) -> Option<Loss> {
    let (source, [target]) = (file_use.source.as_ref()?, file_use.targets()?) else {
        return None;
    };
    let target = &target.path;
    if !target.is_file() {
        return None;
    }
    let source = file_use.place.path(source).filter(|path| path.is_file())?;
    let prepares = |earlier: &FileUse| match earlier.effect {
        Effect::Read | Effect::Move if earlier.covers(target) => true,
        Effect::Write | Effect::Edit => earlier.covers(&source),
        _ => false,
    };
    if is_version_of(&source, target)
        || call.is_temp(&source)
        || call.uses_before(file_use).iter().any(prepares)
    {
        return None;
    }
    if call.is_in_project(target) {
        return delete::loss(call, file_use);
    }
    // Copying a file out under its own name is how a new version of it is handed over.
    let is_kept = |it: &FileUse| it.effect == Effect::Read && it.covers(&source);
    let is_update =
        source.file_name() == target.file_name() && call.uses_before(file_use).iter().any(is_kept);
    (!is_update && target.metadata().ok()?.len() > 0 && named::is_a_persons(call, file_use, target))
        .then(|| (&OUTSIDE, format!("It replaces {}.", target.display())))
}

/// As `app.js.orig`, `app.new.js` and `app_fixed.js` are of `app.js`.
fn is_version_of(source: &Path, target: &Path) -> bool {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let stem = target.file_stem().unwrap_or_default().to_string_lossy();
    let stands_alone = |(at, _): (usize, &str)| {
        !name[..at].ends_with(char::is_alphabetic)
            && !name[at + stem.len()..].starts_with(char::is_lowercase)
    };
    unsaved::is_litter(&name)
        || name.match_indices(&*stem).any(stands_alone) && source.file_name() != target.file_name()
}

/// Whether the line empties a file only to fill it again, as in `: > out; echo a >> out`.
pub(super) fn is_refilled(call: &Call, emptied: &FileUse) -> bool {
    let appends = |later: &FileUse| later.effect == Effect::Edit && later.word == emptied.word;
    call.uses_after(emptied).iter().any(appends)
}
