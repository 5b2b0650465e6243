//! Asking git. It is started only when a verdict hangs on its answer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hook_project::git::{self, Repository, Unwatched};
use hook_project::{Project, paths};

/// Asks git, each question once, and only so often for one call.
#[derive(Default)]
pub(crate) struct Questions {
    home: Option<PathBuf>,
    /// Keeps the answers for several calls, each of which still has its own limit.
    shared: Option<Rc<Questions>>,
    answers: RefCell<BTreeMap<Question, Option<Rc<[u8]>>>>,
    unwatched: RefCell<BTreeMap<Question, Option<Rc<Unwatched>>>>,
}

type Question = (PathBuf, Vec<OsString>);

impl Questions {
    /// Git will go by the `.gitconfig` in the home that the project's environment names.
    pub(crate) fn new(project: &Project, shared: Option<Rc<Self>>) -> Self {
        Self {
            home: Some(project.environment().home().to_owned()),
            shared,
            ..Self::default()
        }
    }

    /// Whether answers serve many calls, so that one wide question beats a narrow one for each.
    pub(crate) fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// The submodules and the marked files that `pathspecs` match from `dir`.
    pub(super) fn unwatched(&self, dir: &Path, pathspecs: &[&str]) -> Option<Rc<Unwatched>> {
        let question = (dir.to_owned(), pathspecs.iter().map(Into::into).collect());
        let list = || Unwatched::list(dir, pathspecs).map(Rc::new);
        let known = &self.shared.as_deref().unwrap_or(self).unwatched;
        (known.borrow_mut().entry(question).or_insert_with(list)).clone()
    }

    /// The submodules that are checked out among the paths that `pathspecs` match from `dir`.
    pub(crate) fn submodules(
        &self,
        repository: &Repository,
        dir: &Path,
        pathspecs: &[&str],
    ) -> Option<Vec<Repository>> {
        let has_none = |all: Rc<Unwatched>| all.submodules.is_empty();
        if self.is_shared() && self.unwatched(repository.top(), &[]).is_some_and(has_none) {
            return Some(Vec::new());
        }
        Some(self.unwatched(dir, pathspecs)?.checkouts())
    }

    /// What git prints. `None` if it fails, or if the call has asked too much.
    pub(crate) fn ask(&self, dir: &Path, arguments: &[&str]) -> Option<Rc<str>> {
        Some(String::from_utf8_lossy(&self.ask_bytes(dir, arguments)?).into())
    }

    /// As [`Self::ask`], for questions and answers with file names, which need not be UTF-8.
    pub(crate) fn ask_bytes(
        &self,
        dir: &Path,
        arguments: &[impl AsRef<OsStr>],
    ) -> Option<Rc<[u8]>> {
        const MOST: usize = 64;
        let question = (dir.to_owned(), arguments.iter().map(Into::into).collect());
        let mut answers = self.answers.borrow_mut();
        if answers.len() >= MOST && !answers.contains_key(&question) {
            return None;
        }
        let run = || {
            let mut git = git::command(dir, arguments);
            // Git for Windows has its own way of finding the home.
            if let Some(home) = self.home.as_ref().filter(|_| cfg!(unix)) {
                git = git.env("HOME", home);
            }
            let output = git.run().ok()?;
            output.succeeded().then(|| output.stdout.into())
        };
        let recall = |question: &Question| match &self.shared {
            Some(shared) => {
                let mut kept = shared.answers.borrow_mut();
                kept.entry(question.clone()).or_insert_with(run).clone()
            }
            None => run(),
        };
        answers.entry(question).or_insert_with_key(recall).clone()
    }

    /// The names that git prints for a question with `-z`.
    pub(crate) fn ask_names(&self, dir: &Path, arguments: &[&str]) -> Option<Vec<PathBuf>> {
        let listed = self.ask_bytes(dir, arguments)?;
        let names = listed
            .split(|byte| *byte == 0)
            .filter(|name| !name.is_empty());
        Some(names.map(paths::from_bytes).collect())
    }

    /// Whether the name stands for a commit, however git stores its refs.
    pub(crate) fn is_commit(&self, dir: &Path, name: &str) -> bool {
        let commit = format!("{name}^{{commit}}");
        let question = ["rev-parse", "--verify", "--quiet", &commit];
        !name.starts_with('-') && self.ask(dir, &question).is_some()
    }

    /// The linked worktrees of a repository that are still on disk.
    pub(crate) fn worktrees(&self, repository: &Repository) -> Vec<Repository> {
        // Most repositories have never had one.
        if !repository.common_dir().join("worktrees").exists() {
            return Vec::new();
        }
        let listed = self.ask_bytes(repository.top(), &["worktree", "list", "--porcelain"]);
        let lines = listed
            .as_deref()
            .unwrap_or_default()
            .split(|byte| *byte == b'\n');
        let tops = lines.filter_map(|line| line.strip_prefix(b"worktree "));
        tops.filter_map(|top| checkout_at(&paths::resolve(&paths::from_bytes(top))))
            .filter(is_linked)
            .collect()
    }

    /// How many questions have been put.
    pub(crate) fn count(&self) -> usize {
        self.answers.borrow().len()
    }
}

/// The checkout whose top is this very folder.
pub(crate) fn checkout_at(top: &Path) -> Option<Repository> {
    let is_top = top.join(".git").exists() && !top.is_symlink();
    (is_top.then(|| Repository::discover(top))?).filter(|found| found.top() == top)
}

/// Whether `git worktree add` made this checkout.
pub(crate) fn is_linked(checkout: &Repository) -> bool {
    checkout.git_dir() != checkout.common_dir()
}
