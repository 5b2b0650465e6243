//! Throwaway copies of the working tree.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use hook_project::{Project, git, paths};
use ignore::WalkBuilder;
use tempfile::TempDir;

/// What sets a session up counts even where git ignores it.
const SET_UP: [&str; 2] = [".claude", "CLAUDE.local.md"];

/// The files of a working tree, as they are now.
pub struct Original {
    top: PathBuf,
    /// The project's root, from `top`.
    project: PathBuf,
    branch: Option<String>,
    /// From `top`.
    files: Vec<PathBuf>,
}

/// A copy, which is deleted on drop.
pub struct Copy {
    pub top: PathBuf,
    pub project: PathBuf,
    _folder: TempDir,
}

impl Original {
    /// Lists all that git does not ignore, and all in `included`, given from the project's root.
    pub fn list(project: &Project, included: &[PathBuf]) -> Result<Self> {
        let (root, repository) = (project.root(), project.repository());
        // A home folder may be a repository of dotfiles, but it is not the project.
        let home = paths::resolve(project.environment().home());
        let repository = repository.filter(|it| it.top() != home);
        let top = repository.map_or(root, |it| it.top());
        ensure!(
            !home.starts_with(top),
            "{} is not a project, and every run would copy it. Start the trial in one, or pass --dir",
            top.display()
        );
        let mut files = walk(top, true)?;
        for extra in included {
            let path = paths::normalize(&root.join(extra));
            let is_inside = path.starts_with(top) && path.exists();
            ensure!(
                is_inside,
                "--include {}: the project has no such file or folder",
                extra.display()
            );
            files.extend(walk(&path, false)?);
        }
        for path in SET_UP
            .iter()
            .map(|name| root.join(name))
            .filter(|path| path.exists())
        {
            files.extend(walk(&path, false)?);
        }
        if repository.is_some() {
            let tracked_yet_ignored = [
                "ls-files",
                "-z",
                "--cached",
                "--ignored",
                "--exclude-standard",
            ];
            let listed = git::command(top, tracked_yet_ignored).run()?;
            let listed = listed.stdout_text();
            files.extend(
                listed
                    .split('\0')
                    .map(|file| top.join(file))
                    .filter(|file| file.is_file()),
            );
        }
        let from_top = |path: &Path| path.strip_prefix(top).map(Path::to_owned);
        let mut files = files
            .iter()
            .map(|file| from_top(file))
            .collect::<Result<Vec<_>, _>>()?;
        files.sort();
        files.dedup();
        // What lies behind a linked folder is reached through the link.
        files.dedup_by(|below, link| below.starts_with(link));
        Ok(Self {
            top: top.to_owned(),
            project: from_top(root)?,
            branch: repository.map(|it| it.branch().unwrap_or("main".into())),
            files,
        })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Copies every file except those at and below the absolute paths in `left_out`.
    pub fn copy(&self, left_out: &[PathBuf]) -> Result<Copy> {
        let folder = TempDir::with_prefix("hookctl-trial-").context("cannot make a temp folder")?;
        let top =
            paths::resolve(folder.path()).join(self.top.file_name().unwrap_or("project".as_ref()));
        let project = paths::normalize(&top.join(&self.project));
        fs::create_dir_all(&project)?;
        for file in &self.files {
            let from = self.top.join(file);
            if !left_out.iter().any(|path| from.starts_with(path)) {
                self.copy_file(&from, &top.join(file), &top)
                    .with_context(|| format!("cannot copy {}", from.display()))?;
            }
        }
        Ok(Copy {
            top,
            project,
            _folder: folder,
        })
    }

    fn copy_file(&self, from: &Path, to: &Path, copy_top: &Path) -> io::Result<()> {
        fs::create_dir_all(to.parent().unwrap_or(copy_top))?;
        let Ok(written) = fs::read_link(from) else {
            return fs::copy(from, to).map(drop);
        };
        // A link that led back into the working tree would let a session write there.
        let target = paths::resolve(&from.parent().unwrap_or(&self.top).join(written));
        match target.strip_prefix(&self.top) {
            Ok(inside) => link(&copy_top.join(inside), to, target.is_dir()),
            Err(_) => link(&target, to, target.is_dir()),
        }
    }

    /// Makes the copy a repository of one commit, if the original is one. It has no remote, and
    /// shares nothing with the original's `.git`.
    pub fn commit(&self, copy: &Copy) -> Result<()> {
        let Some(branch) = &self.branch else {
            return Ok(());
        };
        let settings = [
            "user.name=hookctl",
            "user.email=hookctl@localhost",
            "commit.gpgsign=false",
            "core.hooksPath=.git/none",
        ];
        let steps: [&[&str]; 3] = [
            &["init", "--quiet", "--initial-branch", branch],
            &["add", "--all"],
            &[
                "commit",
                "--quiet",
                "--allow-empty",
                "--message=The project before the trial",
            ],
        ];
        for step in steps {
            let settings = settings.iter().flat_map(|it| ["-c", it]);
            let git = git::command(&copy.top, settings.chain(step.iter().copied()));
            let output = git.timeout(Duration::from_secs(600)).run()?;
            ensure!(
                output.succeeded(),
                "`git {}` failed in the copy: {}",
                step[0],
                output.stderr_text()
            );
        }
        Ok(())
    }
}

fn walk(start: &Path, obey_gitignore: bool) -> Result<Vec<PathBuf>> {
    if start.is_symlink() {
        return Ok(vec![start.to_owned()]);
    }
    let walk = WalkBuilder::new(start)
        .standard_filters(false)
        .git_ignore(obey_gitignore)
        .git_exclude(obey_gitignore)
        .git_global(obey_gitignore)
        .require_git(false)
        .filter_entry(|entry| {
            entry.file_name() != ".git" && !entry.path().ends_with(".claude/worktrees")
        })
        .build();
    let mut files = Vec::new();
    for entry in walk {
        let entry = entry.context("cannot list the project's files")?;
        if entry
            .file_type()
            .is_some_and(|kind| kind.is_file() || kind.is_symlink())
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

#[cfg(unix)]
fn link(target: &Path, link: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn link(target: &Path, link: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}
