//! A throwaway home and project for tests. Everything here panics if it cannot do its job.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use crate::Environment;
use crate::project::Project;

/// A home and a project in a temp folder, which is deleted on drop.
#[derive(Debug)]
pub struct Scratch {
    home: PathBuf,
    root: PathBuf,
    _dir: TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// Both are empty, and the project is no repository yet.
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let real = dunce::canonicalize(dir.path()).unwrap();
        let (home, root) = (real.join("home"), real.join("Jo's project"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&root).unwrap();
        Self {
            home,
            root,
            _dir: dir,
        }
    }

    /// With this `.claude/hooks.toml`.
    pub fn with_config(hooks_toml: &str) -> Self {
        let scratch = Self::new();
        scratch.write(".claude/hooks.toml", hooks_toml);
        scratch
    }

    /// The home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The project's folder. Its name has a space and an apostrophe.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A fresh environment, which sees the files as they are now.
    pub fn environment(&self) -> Environment {
        Environment::new(&self.home).with_project_dir(&self.root)
    }

    /// The project as it is now.
    pub fn project(&self) -> Arc<Project> {
        self.environment().project(&self.root)
    }

    /// Writes a file, absolute or relative to the root, and returns its absolute path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Makes a symbolic link in the root. On Windows that takes developer mode.
    pub fn link(&self, target: impl AsRef<Path>, link: &str) {
        let (target, link) = (self.root.join(target), self.root.join(link));
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, link).unwrap();
        #[cfg(windows)]
        match target.is_dir() {
            true => std::os::windows::fs::symlink_dir(target, link).unwrap(),
            false => std::os::windows::fs::symlink_file(target, link).unwrap(),
        }
    }

    /// Runs git in the root and returns its output.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments)
            .current_dir(&self.root)
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .expect("these tests need git on PATH");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Commits everything, first making the root a repository on `main` if it is none.
    pub fn commit(&self) {
        self.git(&["init", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Save"]);
    }
}
