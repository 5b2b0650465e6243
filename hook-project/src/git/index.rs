//! What git's index holds and `git status` is silent about.

use std::path::{Path, PathBuf};

use super::{Repository, command};
use crate::paths;

/// The entries of an index whose files git does not look at.
#[derive(Debug, Default)]
pub struct Unwatched {
    dir: PathBuf,
    /// The submodules and committed clones, whether or not they are checked out.
    pub submodules: Vec<IndexEntry>,
    /// The files that are marked `assume-unchanged` or `skip-worktree`. A sparse checkout marks
    /// those that it leaves out.
    pub marked: Vec<IndexEntry>,
}

/// One path as the index has it.
#[derive(Debug)]
pub struct IndexEntry {
    /// From the folder that was listed.
    pub path: PathBuf,
    /// In octal, as in `100644`.
    pub mode: String,
    /// The id of its object.
    pub id: String,
}

impl Unwatched {
    /// Those at or below `dir`, among the paths that git's `pathspecs` match. `None` if git refuses.
    pub fn list(dir: &Path, pathspecs: &[&str]) -> Option<Self> {
        let listing = command(dir, ["ls-files", "--stage", "-v", "-z", "--"]).args(pathspecs);
        let listed = listing.run().ok().filter(|listed| listed.succeeded())?;
        let mut unwatched = Self {
            dir: dir.to_owned(),
            ..Self::default()
        };
        for row in listed.stdout.split(|byte| *byte == 0) {
            match row {
                [_, b' ', rest @ ..] if rest.starts_with(b"160000 ") => {
                    unwatched.submodules.extend(IndexEntry::parse(rest));
                }
                [b'h' | b's' | b'S', b' ', rest @ ..] => {
                    unwatched.marked.extend(IndexEntry::parse(rest));
                }
                _ => {}
            }
        }
        Some(unwatched)
    }

    /// The submodules that are checked out.
    pub fn checkouts(&self) -> Vec<Repository> {
        let tops = (self.submodules.iter()).map(|it| paths::normalize(&self.dir.join(&it.path)));
        // A link could lead back to where it lies.
        let tops = tops.filter(|top| !top.is_symlink());
        tops.filter_map(|top| Repository::open(&top)).collect()
    }
}

impl IndexEntry {
    /// A row is `MODE ID STAGE`, a tab and the name.
    fn parse(row: &[u8]) -> Option<Self> {
        let (facts, name) = row.split_at(row.iter().position(|byte| *byte == b'\t')?);
        let mut facts = str::from_utf8(facts).ok()?.split(' ').map(str::to_owned);
        Some(Self {
            path: paths::from_bytes(&name[1..]),
            mode: facts.next()?,
            id: facts.next()?,
        })
    }
}
