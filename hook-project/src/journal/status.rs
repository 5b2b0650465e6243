//! Asking git which paths differ from `HEAD`.

use std::path::Path;
use std::time::Duration;

use super::version::{Format, Version, name_from_bytes};
use crate::git::{self, ProgramKeys, Repository};
use crate::process::Ending;

pub(super) struct Status {
    pub(super) commit: Option<String>,
    pub(super) rows: Vec<Row>,
    pub(super) took: Duration,
}

#[derive(Default)]
pub(super) struct Row {
    /// Relative to the folder that was asked about.
    pub(super) name: String,
    pub(super) committed: Option<Version>,
    /// Git takes a path below a link for gone, though it can still be opened.
    pub(super) is_gone: bool,
    /// Whether it is a submodule or a nested clone.
    pub(super) may_be_checkout: bool,
    pub(super) is_conflicted: bool,
    /// Whether the index holds what the working file does.
    pub(super) is_staged: bool,
    /// What the index holds, if neither the commit nor the working file does.
    pub(super) only_staged: Option<Version>,
    /// Whether git was told not to look at it.
    pub(super) is_unwatched: bool,
}

pub(super) enum Failure {
    /// Git is missing, or does not accept the repository.
    Refused,
    TimedOut,
}

/// The status of `dir`, which may lie below the top.
pub(super) fn read(
    repository: &Repository,
    dir: &Path,
    format: Format,
    programs: Option<ProgramKeys>,
    patience: Duration,
) -> Result<Status, Failure> {
    // Each flag overrides a setting that would hide a change or cost time.
    let question = [
        "status",
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--untracked-files=all",
    ];
    let depth = dir.components().count() - repository.top().components().count();
    let status = git::command_without(dir, question, || programs).args((depth > 0).then_some("."));
    let output = status.timeout(patience).run().or(Err(Failure::Refused))?;
    match output.ending {
        Ending::Exited(0) => {}
        Ending::Exited(_) => return Err(Failure::Refused),
        Ending::TimedOut => return Err(Failure::TimedOut),
    }
    let text = name_from_bytes(&output.stdout);
    let lines = || text.split('\0');
    let commit = lines().find_map(|line| line.strip_prefix("# branch.oid "));
    Ok(Status {
        commit: commit.filter(|id| *id != "(initial)").map(str::to_owned),
        rows: lines().filter_map(|it| row(it, depth, format)).collect(),
        took: output.duration,
    })
}

/// Git prints paths from the top, which lies `depth` folders up.
fn row(line: &str, depth: usize, format: Format) -> Option<Row> {
    // Where the path is, and where the working file's mode and the committed mode and id are.
    let (path_at, tracked) = match line.bytes().next()? {
        b'1' => (8, Some((5, 3, 6))),
        b'u' => (10, Some((6, 4, 8))),
        b'?' => (1, None),
        _ => return None,
    };
    let fields: Vec<_> = line.splitn(path_at + 1, ' ').collect();
    let name = fields.get(path_at)?.splitn(depth + 1, '/').last()?;
    let differs_from_both = fields[0] == "1" && !fields[1].contains('.');
    Some(Row {
        name: name.trim_end_matches('/').to_owned(),
        committed: tracked.and_then(|(_, mode, id)| format.listed(fields[mode], fields[id])),
        // A file that was only taken out of the index has this mode too, and a second row.
        is_gone: tracked.is_some_and(|(mode, ..)| fields[mode] == "000000" && fields[1] != "D."),
        may_be_checkout: name.ends_with('/') || tracked.is_some() && fields[2].starts_with('S'),
        is_conflicted: fields[0] == "u",
        is_staged: fields[0] == "1" && fields[1].ends_with('.'),
        only_staged: (differs_from_both.then(|| format.listed(fields[4], fields[7]))).flatten(),
        is_unwatched: false,
    })
}
