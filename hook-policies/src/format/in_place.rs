//! Running a formatter that rewrites the file itself, while a person may be saving that file too.
//!
//! No system says who wrote a file. So when it matters, the formatter runs once more on a copy of
//! what the agent wrote. What it also does to the copy is its own work, and may be replaced.
//! Anything else is somebody's edit, and stays.

use std::fs::{self, Permissions};
use std::io;
use std::path::Path;
use std::time::Duration;

use hook_project::state::write_atomically;

use super::invocation::Invocation;
use super::outcome::{self, Outcome, is_wiped};
use super::watch::{self, Content};

/// A version that is gone sooner is a step of the formatter's, which a second run may not show.
const SETTLED: Duration = Duration::from_millis(40);

pub(super) fn format(invocation: &Invocation, before: Vec<u8>) -> io::Result<Outcome> {
    let path = &invocation.file;
    let permissions = fs::metadata(path)?.permissions();
    let (outcome, seen) = watch::during(path, || outcome::run(invocation));
    let after = watch::content(path)?;
    let is_sound = matches!(outcome, Outcome::Passed)
        && (after.as_ref()).is_some_and(|after| !is_wiped(&before, after));

    let is_news = |content: &Content| content.as_ref() != Some(&before);
    // A formatter empties the file and then fills it, which may take a while.
    let is_on_the_way = |content: &Content| match (content, &after) {
        (Some(part), Some(whole)) => whole.starts_with(part),
        _ => *content == after,
    };
    let mut overwritten: Vec<_> = (seen.into_iter())
        .filter(|version| version.lasted >= SETTLED)
        .map(|version| version.content)
        .filter(|content| is_news(content) && !is_on_the_way(content))
        .collect();
    if overwritten.is_empty() && !is_news(&after) {
        return Ok(outcome);
    }
    if overwritten.is_empty() && is_sound {
        return Ok(Outcome::Changed);
    }

    let own = run_on_a_copy(invocation, &before, &permissions).unwrap_or_default();
    if !own.contains(&after) {
        return Ok(if is_sound {
            Outcome::Changed
        } else {
            Outcome::Unexplained(Box::new(outcome))
        });
    }
    overwritten.retain(|content| !own.contains(content));
    let (wanted, outcome) = match (overwritten.pop(), outcome) {
        (Some(edit), outcome) => (edit, Outcome::Unexplained(Box::new(outcome))),
        (None, _) if is_sound => return Ok(Outcome::Changed),
        (None, Outcome::Passed) => {
            let cause = "It left nothing of the file, which has been put back.";
            (Some(before), Outcome::Failed(cause.into()))
        }
        (None, failure) => (Some(before), failure),
    };
    if watch::content(path)? != after {
        return Ok(Outcome::Unexplained(Box::new(outcome)));
    }
    match wanted {
        Some(content) => put(path, &content, permissions)?,
        // The file was moved or deleted, and the formatter wrote it anew from memory.
        None => fs::remove_file(path)?,
    }
    Ok(outcome)
}

/// Every version that the formatter makes of `text`. The copy has the file's name and lies below
/// the file's folder, so that the same settings apply to it.
fn run_on_a_copy(
    invocation: &Invocation,
    text: &[u8],
    permissions: &Permissions,
) -> Option<Vec<Content>> {
    let folder = tempfile::Builder::new()
        .prefix(".hook-format-")
        .tempdir_in(invocation.file.parent()?)
        .ok()?;
    let copy = folder.path().join(invocation.file.file_name()?);
    let rehearsal = invocation.on(&copy)?;
    fs::write(folder.path().join(".gitignore"), "*\n").ok()?;
    put(&copy, text, permissions.clone()).ok()?;
    let (_, seen) = watch::during(&copy, || outcome::run(&rehearsal));
    let seen = seen.into_iter().map(|version| version.content);
    Some(seen.chain(watch::content(&copy)).collect())
}

fn put(path: &Path, content: &[u8], permissions: Permissions) -> io::Result<()> {
    write_atomically(path, content)?;
    fs::set_permissions(path, permissions)
}
