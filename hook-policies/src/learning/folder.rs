//! `.claude/learning/`, and the only way in which learning reads and writes the project's files.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hook_project::state::write_atomically;
use hook_project::{Project, paths};

use super::LearningError;

/// Where learning lives in a checkout.
pub(super) const LEARNING: &str = ".claude/learning";

/// The project in its main checkout. A worktree is thrown away sooner or later, and what was
/// learned in it must not go with it.
pub(super) struct Folder {
    root: PathBuf,
}

impl Folder {
    pub(super) fn of(project: &Project) -> Self {
        Self {
            root: project.main_tree(),
        }
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn path(&self, below: &str) -> PathBuf {
        self.root.join(LEARNING).join(below)
    }

    /// A path as messages show it.
    pub(super) fn show(&self, path: &Path) -> String {
        paths::with_slashes(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// Refuses a path that links lead out of the project or to a file of another name. A cloned
    /// repository brings its own links.
    pub(super) fn confine(&self, path: &Path) -> Result<(), LearningError> {
        let real = paths::resolve(path);
        let inside = real.starts_with(&self.root)
            || real.starts_with(paths::resolve(&self.root.join(".claude")));
        let name = |path: &Path| path.file_name().map(|name| name.to_ascii_lowercase());
        if inside && name(&real) == name(path) && !real.is_symlink() {
            Ok(())
        } else {
            Err(LearningError::Link(path.to_owned()))
        }
    }

    pub(super) fn write(&self, path: &Path, content: &[u8]) -> Result<(), LearningError> {
        self.confine(path)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.root))
            .and_then(|()| write_atomically(path, content))
            .map_err(LearningError::at(path))
    }
}

/// A file's bytes. One that does not exist is empty.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, LearningError> {
    match hook_project::file::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(LearningError::at(path)),
    }
}

/// Bytes as text, without a byte order mark.
pub(super) fn text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').to_owned()
}

/// The files in `dir` with this extension, sorted.
pub(super) fn files(dir: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, extension) && path.is_file())
        .collect();
    files.sort();
    files
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a lesson file may be read. What it holds goes to a model, so a link to `.env` or to a
/// key is not followed.
pub(super) fn is_markdown(path: &Path) -> bool {
    has_extension(&paths::resolve(path), "md")
}
