//! Finds out which tools a project already uses.

mod checks;
mod formatters;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

/// Folders that hold other people's packages or samples, whether or not git ignores them.
const FOREIGN: &[&str] = &[
    ".claude",
    "bower_components",
    "fixtures",
    "site-packages",
    "target",
    "testdata",
    "third_party",
    "vendor",
];

/// A table of `hooks.toml` that runs something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    #[default]
    Format,
    Lint,
    Check,
}

impl Table {
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Lint => "lint",
            Self::Check => "check",
        }
    }
}

/// An entry for the new `hooks.toml`.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Proposal {
    pub table: Table,
    /// A check's name.
    pub name: Option<String>,
    pub files: Vec<String>,
    pub dir: Option<String>,
    pub run: String,
}

/// The project's own files, by their paths from its root, with `/` between the parts.
pub struct Tree {
    root: PathBuf,
    files: BTreeSet<String>,
}

impl Tree {
    pub fn read(root: &Path) -> Self {
        let walk = ignore::WalkBuilder::new(root)
            .hidden(false)
            .require_git(false)
            .parents(false)
            .filter_entry(|entry| {
                let is_foreign = FOREIGN.iter().any(|name| entry.file_name() == *name);
                !(is_foreign
                    || entry.path().is_dir() && hook_project::generated::is_skipped(entry.path()))
            })
            .build();
        let files = walk.flatten().filter(|entry| entry.path().is_file());
        let relative = |entry: ignore::DirEntry| {
            let path = entry.path().strip_prefix(root).ok()?;
            Some(hook_project::paths::with_slashes(path))
        };
        Self {
            root: root.to_owned(),
            files: files.filter_map(relative).collect(),
        }
    }

    /// Every file that git does not ignore, in order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The folders that hold a file of this name. The root is `""`.
    pub fn dirs_with<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.files().filter_map(move |path| {
            let (dir, file) = path.rsplit_once('/').unwrap_or(("", path));
            (file == name).then_some(dir)
        })
    }

    /// Whether `dir` holds this path, ignored or not.
    pub fn has(&self, dir: &str, path: &str) -> bool {
        self.root.join(dir).join(path).exists()
    }

    /// The text of a file in `dir`, without a BOM. Empty if it cannot be read.
    pub fn text(&self, dir: &str, path: &str) -> String {
        let text =
            hook_project::file::read_to_string(self.root.join(dir).join(path)).unwrap_or_default();
        text.trim_start_matches('\u{feff}').to_owned()
    }
}

#[cfg(test)]
impl Tree {
    /// What `propose` makes of a project with these files.
    fn with(files: &[(&str, &str)], propose: fn(&Self) -> Vec<Proposal>) -> Vec<Proposal> {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        propose(&Self::read(root.path()))
    }
}

/// A glob that matches this path and no other.
fn literal(path: &str) -> String {
    let escaped = |c: char| {
        "\\*?[]{}!"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    path.chars().flat_map(escaped).collect()
}

pub fn proposals(root: &Path) -> Vec<Proposal> {
    let tree = Tree::read(root);
    let mut proposals = formatters::propose(&tree);
    proposals.extend(checks::propose(&tree));
    proposals
}
