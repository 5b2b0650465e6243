//! Facts about a git repository. Reading its files is far cheaper than starting git.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::paths;
use crate::process::Process;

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
            let link = fs::read_to_string(&dot_git).ok()?;
            let git_dir = paths::resolve(&top.join(link.strip_prefix("gitdir:")?.trim()));
            let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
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
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // The placeholder of a repository that keeps its refs in a reftable.
            ".invalid" => {
                let asked = command(&self.top)
                    .args(["branch", "--show-current"])
                    .run()
                    .ok()?;
                Some(asked.stdout_text().trim().to_owned()).filter(|name| !name.is_empty())
            }
            name => Some(name.to_owned()),
        }
    }
}

/// git in `dir`, set up to take no optional lock, ask nothing and start no monitor program.
///
/// It keeps stdout whole and has ten seconds. Put `--literal-pathspecs` first and `--` before
/// paths that come from outside.
pub fn command(dir: &Path) -> Process {
    let mut git = Process::program("git")
        .args([
            "--no-optional-locks",
            "--no-pager",
            "-c",
            "core.fsmonitor=false",
        ])
        .dir(dir)
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("LC_ALL", "C")
        .timeout(Duration::from_secs(10))
        .keep(usize::MAX);
    // Set when the host was started from a git hook, and they would override `dir`.
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
    ] {
        git = git.env_remove(name);
    }
    git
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
