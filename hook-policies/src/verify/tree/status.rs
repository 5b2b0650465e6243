//! Asking git which paths differ from `HEAD`.

use std::path::Path;
use std::time::Duration;

use hook_project::git::{self, Repository};

use super::{File, is_bookkeeping};

/// For a large repository on a cold disk.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Status {
    pub(super) commit: Option<String>,
    pub(super) files: Vec<File>,
}

/// The status of `dir`, which may lie below the top. `None` if git is missing or refuses.
pub(super) fn read(repository: &Repository, dir: &Path) -> Option<Status> {
    let below_top = dir.strip_prefix(repository.top()).ok()?;
    // Each flag overrides a setting that would hide a change or cost time.
    let status = git::command(
        dir,
        [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
        ],
    )
    .timeout(PATIENCE);
    let pathspec = (dir != repository.top()).then_some(".");
    let output = status.args(pathspec).run().ok()?;
    output
        .succeeded()
        .then(|| parse(&output.stdout, below_top.components().count()))
}

/// Git prints paths from the top, which lies `depth` folders up.
fn parse(output: &[u8], depth: usize) -> Status {
    let mut status = Status {
        commit: None,
        files: Vec::new(),
    };
    for row in output.split(|byte| *byte == 0) {
        let (path_at, mode_at) = match row.first() {
            Some(b'1') => (8, Some(5)),
            Some(b'u') => (10, Some(6)),
            Some(b'?') => (1, None),
            _ => {
                if let Some(id) = row.strip_prefix(b"# branch.oid ")
                    && id != b"(initial)"
                {
                    status.commit = Some(String::from_utf8_lossy(id).into_owned());
                }
                continue;
            }
        };
        let fields: Vec<_> = row.splitn(path_at + 1, |byte| *byte == b' ').collect();
        let Some(path) = fields.get(path_at) else {
            continue;
        };
        let file = File {
            path: hook_project::paths::from_bytes(path)
                .components()
                .skip(depth)
                .collect(),
            is_executable: mode_at.map(|at| fields[at] == b"100755"),
        };
        if !is_bookkeeping(&file.name()) {
            status.files.push(file);
        }
    }
    status
}
