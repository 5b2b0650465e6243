//! Facts about a git repository. Reading its files is far cheaper than starting git.

mod command;
mod index;

use std::fs;
use std::path::{Path, PathBuf};

use crate::file;
use crate::paths;
pub use command::command;
pub(crate) use command::{ProgramKeys, command_without, may_name_a_filter};
pub use index::{IndexEntry, Unwatched};

/// One checkout of a repository: the main one, a linked worktree or a submodule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    top: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Repository {
    /// The innermost checkout that holds this absolute path, which need not exist.
    pub fn discover(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::open)
    }

    fn open(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let (git_dir, common_dir) = if fs::metadata(&dot_git).ok()?.is_dir() {
            (dot_git.clone(), dot_git)
        } else {
            let link = file::read_to_string(&dot_git).ok()?;
            let git_dir = paths::resolve(&top.join(link.strip_prefix("gitdir:")?.trim()));
            let common_dir = match file::read_to_string(git_dir.join("commondir")) {
                Ok(common) => paths::normalize(&git_dir.join(common.trim())),
                Err(_) => git_dir.clone(),
            };
            (git_dir, common_dir)
        };
        git_dir.join("HEAD").exists().then(|| Self {
            top: top.to_owned(),
            git_dir,
            common_dir,
        })
    }

    /// The folder that holds `.git`.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The folder with this checkout's `HEAD` and index.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The folder with the objects and refs, which all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The top of the main checkout. A bare repository and a submodule have none.
    pub fn main_checkout(&self) -> Option<&Path> {
        self.common_dir
            .parent()
            .filter(|_| self.common_dir.ends_with(".git"))
    }

    /// The current branch, also before its first commit. `None` if `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        let head = file::read_to_string(self.git_dir.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // The placeholder of a repository that keeps its refs in a reftable.
            ".invalid" => {
                let asked = command(&self.top, ["symbolic-ref", "--short", "HEAD"])
                    .run()
                    .ok()?;
                Some(asked.stdout_text().trim().to_owned()).filter(|name| !name.is_empty())
            }
            name => Some(name.to_owned()),
        }
    }
}

/// The submodules and committed clones that are checked out at or below `dir`, among the paths that
/// git's `pathspecs` match. `None` if git refuses.
pub fn submodules(dir: &Path, pathspecs: &[&str]) -> Option<Vec<Repository>> {
    Some(Unwatched::list(dir, pathspecs)?.checkouts())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    #[test]
    fn the_branch_is_read_until_head_is_detached() {
        let scratch = Scratch::new();
        scratch.commit();
        let repository = Repository::discover(&scratch.root().join("not/there")).unwrap();
        assert_eq!(repository.top(), scratch.root());
        assert_eq!(repository.branch().as_deref(), Some("main"));
        scratch.git(&["checkout", "--detach"]);
        assert_eq!(repository.branch(), None);
    }
}
