//! Which of a project's files a tool call is about.

use std::path::PathBuf;

use hook_core::{Globs, Tool};
use hook_guard::Call;

/// The files that a call reads with `Read`, or changes by any means that the guard can follow.
#[derive(Debug)]
pub struct Concern {
    /// Relative to the project.
    pub files: Vec<PathBuf>,
    /// Whether the call changes them.
    pub changes: bool,
}

impl Concern {
    /// Looks at one call.
    pub fn of(call: &Call) -> Self {
        let project = call.project();
        let (paths, changes) = match call.tool() {
            Tool::Read(file) => (vec![file.path().to_owned()], false),
            _ => (call.changes().collect(), true),
        };
        let files = paths.iter().filter_map(|path| project.relative(path));
        Self {
            files: files.collect(),
            changes,
        }
    }

    /// The first of the files that the globs match.
    pub fn matching(&self, globs: &Globs) -> Option<&PathBuf> {
        self.files.iter().find(|file| globs.is_match(file))
    }
}
