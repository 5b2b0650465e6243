//! Where a hook is: the project whose `hooks.toml` applies, and the checkout being worked in.

pub(crate) mod environment;
pub mod hosts;
pub mod installs;
mod launch;
pub mod trust;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use hook_core::event::EventKind;

use crate::config::{Config, Entry, LearningSettings, Loader, Origin, Scope, managed_last};
use crate::git::Repository;
use crate::settings::SettingsFile;
use crate::state::State;
use crate::{Environment, Install, paths};

/// A project as seen from one working directory. Its folders are absolute and free of symlinks.
#[derive(Debug)]
pub struct Project {
    this: Weak<Self>,
    environment: Environment,
    cwd: PathBuf,
    root: PathBuf,
    root_repository: Option<Repository>,
    checkout: OnceLock<Option<(PathBuf, Repository)>>,
    config: OnceLock<Config>,
    trusted: OnceLock<bool>,
}

/// A path inside the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// The project's root in the checkout that holds the path.
    pub tree: PathBuf,
    /// The path from there, which is what globs are matched against.
    pub relative: PathBuf,
}

impl Project {
    fn find(environment: Environment, cwd: &Path) -> Arc<Self> {
        let real = |dir: &Path| paths::resolve(&std::path::absolute(dir).unwrap_or(dir.into()));
        let cwd = Some(cwd).filter(|cwd| !cwd.as_os_str().is_empty());
        let started = environment.project_dir().or(cwd).unwrap_or(Path::new("."));
        let start = real(started);
        let cwd = cwd.filter(|cwd| *cwd != started).map_or_else(
            || start.clone(),
            |cwd| {
                real(&if environment.project_dir().is_some() {
                    start.join(cwd)
                } else {
                    cwd.into()
                })
            },
        );
        let root_repository = Repository::discover(&start);
        let root = find_root(&environment, &start, root_repository.as_ref());
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            environment,
            cwd,
            root,
            root_repository,
            checkout: OnceLock::new(),
            config: OnceLock::new(),
            trusted: OnceLock::new(),
        })
    }

    /// A handle that keeps this project, with what it has loaded, past the borrow.
    pub fn shared(&self) -> Arc<Self> {
        self.this
            .upgrade()
            .expect("a project is only made in an `Arc`")
    }

    /// The environment that this project was found in.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The payload's `cwd`, or the folder in which the session started if that was empty.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The folder whose `.claude/hooks.toml` applies, whether or not that file exists.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder being worked in: [`Self::root`], or the same place in the linked worktree that
    /// holds `cwd`. It lies below the top of the repository if the root does.
    pub fn work_tree(&self) -> &Path {
        self.checkout().map_or(&self.root, |(tree, _)| tree)
    }

    /// The repository of [`Self::work_tree`].
    pub fn repository(&self) -> Option<&Repository> {
        self.checkout()
            .map(|(_, repository)| repository)
            .or(self.root_repository.as_ref())
    }

    fn checkout(&self) -> Option<&(PathBuf, Repository)> {
        self.checkout
            .get_or_init(|| self.checkout_holding(&self.cwd))
            .as_ref()
    }

    /// The root's counterpart in whichever checkout of the project's repository holds `path`.
    fn checkout_holding(&self, path: &Path) -> Option<(PathBuf, Repository)> {
        let own = self
            .root_repository
            .as_ref()
            .filter(|_| path != self.root)?;
        let mut other = Repository::discover(path)?;
        // A submodule or a nested clone still lies in some checkout.
        while other.common_dir() != own.common_dir() {
            other = Repository::discover(other.top().parent()?)?;
        }
        Some((self.root_in(other.top())?, other))
    }

    fn root_in(&self, top: &Path) -> Option<PathBuf> {
        let below_top = self
            .root
            .strip_prefix(self.root_repository.as_ref()?.top())
            .ok()?;
        Some(paths::normalize(&top.join(below_top)))
    }

    /// Finds a path, absolute or relative to `cwd`, in any checkout of the project. Symlinks are
    /// followed only if the path as written lies outside.
    pub fn locate(&self, path: impl AsRef<Path>) -> Option<Located> {
        let inside = |path: &Path| {
            let tree = self
                .checkout_holding(path)
                .map_or_else(|| self.root.clone(), |found| found.0);
            let relative = path.strip_prefix(&tree).ok()?.to_owned();
            Some(Located { tree, relative })
        };
        let written = self.cwd.join(path);
        inside(&paths::normalize(&written)).or_else(|| inside(&paths::resolve(&written)))
    }

    /// The path as globs see it, or `None` if it lies outside the project.
    pub fn relative(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        self.locate(path).map(|located| located.relative)
    }

    /// Where the `hooks.toml` of a scope is, or would be.
    pub fn config_file(&self, scope: Scope) -> PathBuf {
        match scope {
            Scope::Managed => self.environment.managed_dir().join("hooks.toml"),
            Scope::User => self.environment.config_dir().join("hooks.toml"),
            Scope::Project => self.root.join(".claude").join("hooks.toml"),
            Scope::Local => self.root.join(".claude").join("hooks.local.toml"),
        }
    }

    /// The folder whose settings the host reads: where it started, which may lie below the root.
    pub fn started_in(&self) -> &Path {
        self.environment.project_dir().unwrap_or(&self.root)
    }

    /// The host's settings files. A later one overrides.
    pub fn settings_files(&self) -> Vec<SettingsFile> {
        let environment = &self.environment;
        SettingsFile::all(
            environment.config_dir(),
            self.started_in(),
            environment.managed_dir(),
        )
    }

    /// The managed, the user's, the project's and the local file added up, read on first use.
    pub fn config(&self) -> &Config {
        self.config.get_or_init(|| {
            let mut loader = Loader::new(self.environment.home());
            let main = self.main_tree();
            if main != self.root {
                loader.in_worktree(&self.root, main);
            }
            for text in self.environment.config_in_code() {
                loader.add_code(text);
            }
            for scope in [Scope::Managed, Scope::User, Scope::Project, Scope::Local] {
                loader.add_file(scope, self.config_file(scope));
            }
            loader.finish()
        })
    }

    /// The root's counterpart in the repository's main checkout.
    pub fn main_tree(&self) -> PathBuf {
        let main = self
            .root_repository
            .as_ref()
            .and_then(Repository::main_checkout);
        main.and_then(|top| self.root_in(top))
            .unwrap_or_else(|| self.root.clone())
    }

    /// The project's stored records. All worktrees of a repository share them.
    pub fn state(&self) -> State {
        State::new(self.environment.config_dir(), &self.main_tree())
    }

    /// Whether the project's own code may run, by its own settings or by `hookctl trust`.
    pub fn is_trusted(&self) -> bool {
        self.environment.install() == Install::Project
            || *self.trusted.get_or_init(|| trust::is_granted(self))
    }

    /// Whether an entry from there may run a command or spend tokens. Ask before every `run`.
    pub fn trusts(&self, origin: &Origin) -> bool {
        !origin.scope.is_in_project() || self.is_trusted()
    }

    /// Whether another install answers this event too and takes precedence. A policy that does
    /// work (runs, records, adds context) then has no opinion. Denials apply regardless.
    pub fn stands_down(&self, event: EventKind) -> bool {
        installs::is_outranked(self, event)
    }

    /// The `[learning]` tables that are trusted, added up.
    pub fn learning(&self) -> LearningSettings {
        let tables = managed_last(&self.config().learning);
        LearningSettings::from_tables(
            tables
                .filter(|table| table.only_switches_off() || self.trusts(&table.origin))
                .map(Entry::value),
        )
    }
}

/// The nearest folder with a `hooks.toml`, else the top of the repository, else `start`.
fn find_root(environment: &Environment, start: &Path, repository: Option<&Repository>) -> PathBuf {
    let has_config = |dir: &Path| {
        [".claude/hooks.toml", ".claude/hooks.local.toml"]
            .iter()
            .any(|file| dir.join(file).symlink_metadata().is_ok())
    };
    // The consent to a project's settings does not reach whatever folder lies above it.
    let consent_ends_here = repository.is_none()
        && environment.project_dir().is_some()
        && environment.install() == Install::Project;
    let top = repository.map(Repository::top);
    if top == Some(start) || consent_ends_here {
        return start.to_owned();
    }
    // A home folder may be a repository of dotfiles, but it is not the project.
    let home = paths::resolve(environment.home());
    let mut candidates = start.ancestors().take_while(|dir| !home.starts_with(dir));
    candidates
        .find(|dir| has_config(dir) || top == Some(dir))
        .unwrap_or(start)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    #[test]
    fn the_root_is_found_from_a_subfolder_and_from_an_empty_cwd() {
        let scratch = Scratch::with_config("");
        scratch.write("api/src/a.rs", "");
        let from_below = Environment::new(scratch.home()).project(scratch.root().join("api/src"));
        assert_eq!(from_below.root(), scratch.root());
        assert_eq!(
            from_below.relative("a.rs").unwrap(),
            Path::new("api/src/a.rs")
        );
        assert_eq!(from_below.relative("../../../elsewhere"), None);

        let from_nowhere = scratch.environment().project("");
        assert_eq!(from_nowhere.cwd(), scratch.root());
        assert_eq!(from_nowhere.work_tree(), scratch.root());
    }

    #[test]
    fn a_worktree_is_the_work_tree_and_shares_the_state() {
        let scratch = Scratch::with_config("");
        scratch.commit();
        scratch.git(&["worktree", "add", "-b", "side", ".claude/worktrees/agent"]);
        let linked = scratch.root().join(".claude/worktrees/agent");

        let project = scratch.environment().project(linked.join(".claude"));
        assert_eq!(
            (project.root(), project.work_tree()),
            (scratch.root(), linked.as_path())
        );
        assert_eq!(
            project.repository().unwrap().branch().as_deref(),
            Some("side")
        );
        let relative = PathBuf::from("src/new.rs");
        let located = scratch.project().locate(linked.join(&relative));
        assert_eq!(
            located,
            Some(Located {
                tree: linked.clone(),
                relative
            })
        );

        let started_there = Environment::new(scratch.home()).project(&linked);
        assert_eq!(started_there.state().dir(), project.state().dir());
    }

    #[test]
    fn an_unrelated_repository_is_not_the_work_tree() {
        let (scratch, other) = (Scratch::with_config(""), Scratch::with_config(""));
        scratch.commit();
        other.commit();
        assert_eq!(
            scratch.environment().project(other.root()).work_tree(),
            scratch.root()
        );
    }

    #[test]
    fn the_users_file_does_not_make_the_home_a_project() {
        let scratch = Scratch::new();
        scratch.write(scratch.home().join(".claude/hooks.toml"), "");
        let notes = scratch.home().join("notes");
        assert_eq!(
            Environment::new(scratch.home()).project(&notes).root(),
            notes
        );
    }
}
