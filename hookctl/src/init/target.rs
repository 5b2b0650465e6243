//! Which files an install is about.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hook_core::Host;
use hook_project::config::{Config, Scope};
use hook_project::settings::SettingsFile;
use hook_project::{Environment, hosts, paths, state};
use serde::Serialize;

/// No file that `init` writes is larger, not even a vendored program with its debug symbols.
const LARGEST: u64 = 1 << 30;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The project's folder, where you start Claude Code [default: the current folder]
    dir: Option<PathBuf>,

    /// For all of your projects, in your home folder
    #[arg(long, conflicts_with_all = ["dir", "local"])]
    user: bool,

    /// For you alone, in files that git ignores
    #[arg(long)]
    local: bool,

    /// The coding agents, separated by commas. Without it, init sets up Claude Code, and uninstall cleans up all of them
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', ignore_case = true, value_parser = host_parser())]
    hosts: Vec<Host>,

    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// The command that starts a host, which is also its name on our command line.
pub fn program_of(host: Host) -> &'static str {
    match host {
        Host::Codex => "codex",
        Host::Gemini => "gemini",
        Host::Copilot => "copilot",
        _ => "claude",
    }
}

fn host_parser() -> impl TypedValueParser<Value = Host> {
    let hosts = || Host::TESTED.iter().copied();
    PossibleValuesParser::new(hosts().map(program_of)).map(move |name| {
        let found = hosts().find(|host| program_of(*host).eq_ignore_ascii_case(&name));
        found.unwrap_or_default()
    })
}

#[derive(Clone)]
pub struct Target {
    /// The hosts that the person named.
    pub hosts: Vec<Host>,
    /// The host whose file `settings` is.
    pub host: Host,
    pub scope: Scope,
    pub dry_run: bool,
    /// The project, or for the user's scope the current folder.
    pub root: PathBuf,
    pub settings: PathBuf,
    pub config: PathBuf,
    user_dir: PathBuf,
}

/// What became of a file.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Updated,
    Removed,
    Unchanged,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: PathBuf,
    pub change: Change,
    pub details: String,
}

impl Target {
    pub fn new(args: &Args) -> Result<Self> {
        let dir = args.dir.as_deref().unwrap_or(Path::new("."));
        ensure!(dir.is_dir(), "{} is not a folder", dir.display());
        let root = dunce::canonicalize(dir)?;
        let user_dir = paths::resolve(Environment::default().config_dir());
        let project_dir = root.join(".claude");
        ensure!(
            args.user || paths::resolve(&project_dir) != user_dir,
            "the settings in {} apply to all of your projects. Pass --user for that, or name a project's folder",
            user_dir.display(),
        );
        let scope = match (args.user, args.local) {
            (true, _) => Scope::User,
            (_, true) => Scope::Local,
            _ => Scope::Project,
        };
        let unplaced = Self {
            hosts: args.hosts.clone(),
            host: Host::Claude,
            scope,
            dry_run: args.dry_run,
            settings: PathBuf::new(),
            config: PathBuf::new(),
            root,
            user_dir,
        };
        Ok(unplaced.in_scope(scope))
    }

    /// The install for Claude Code in one of the three scopes that `init` writes to.
    pub fn in_scope(&self, scope: Scope) -> Self {
        let dir = match scope {
            Scope::User => self.user_dir.clone(),
            _ => self.root.join(".claude"),
        };
        let suffix = if scope == Scope::Local { ".local" } else { "" };
        Self {
            host: Host::Claude,
            scope,
            settings: dir.join(format!("settings{suffix}.json")),
            config: dir.join(format!("hooks{suffix}.toml")),
            ..self.clone()
        }
    }

    /// Whether `init` was asked to register in this host.
    pub fn includes(&self, host: Host) -> bool {
        self.hosts.contains(&host) || self.hosts.is_empty() && host == Host::Claude
    }

    /// The same install, about the settings of another host.
    pub fn of_host(&self, host: Host) -> Self {
        let file = match (host, self.scope) {
            (Host::Codex, _) => "hooks.json",
            (Host::Copilot, _) => "hooks/hookctl.json",
            (Host::Claude, Scope::Local) => "settings.local.json",
            _ => "settings.json",
        };
        let dir = match self.scope {
            Scope::User => paths::resolve(&hosts::user_dir(&Environment::default(), host)),
            _ => self
                .root
                .join(hosts::project_folder(host).unwrap_or(".claude")),
        };
        Self {
            host,
            settings: paths::normalize(&dir.join(file)),
            ..self.clone()
        }
    }

    /// The `hooks.toml` files that this install will read.
    pub fn load_config(&self) -> Config {
        let mut files = vec![(Scope::User, self.user_dir.join("hooks.toml"))];
        if self.scope != Scope::User {
            files.push((Scope::Project, self.root.join(".claude").join("hooks.toml")));
            files.push((
                Scope::Local,
                self.root.join(".claude").join("hooks.local.toml"),
            ));
        }
        Config::load(hook_project::Environment::default().home(), files)
    }

    /// The stored records of the project, or for the user's scope those of `~/.claude`.
    pub fn state(&self) -> state::State {
        let dir = match self.scope {
            Scope::User => &self.user_dir,
            _ => &self.root,
        };
        Environment::default()
            .without_project_dir()
            .project(dir)
            .state()
    }

    /// The settings files that the host will read beside these, the strongest first.
    pub fn all_settings(&self) -> [PathBuf; 3] {
        let [shared, local] = SettingsFile::in_project(&self.root);
        [local, shared, SettingsFile::of_user(&self.user_dir)].map(|file| file.path)
    }

    /// Makes a file hold `new`, or deletes it, unless this is a dry run.
    pub fn put(&self, path: &Path, new: Option<&str>, details: String) -> Result<FileReport> {
        let change = self.put_bytes(path, new.map(str::as_bytes))?;
        Ok(self.report(path, change, details))
    }

    /// As [`put`](Self::put), for a file that is run. The old one may be running.
    pub fn put_program(&self, path: &Path, new: &[u8], details: String) -> Result<FileReport> {
        // A link that came with a clone could lead to any of the person's files.
        ensure!(
            !path.is_symlink(),
            "{} is a link. Remove it",
            path.display()
        );
        let change = self.put_bytes(path, Some(new))?;
        #[cfg(unix)]
        if !self.dry_run {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
                .with_context(|| format!("cannot make {} executable", path.display()))?;
        }
        Ok(self.report(path, change, details))
    }

    fn put_bytes(&self, path: &Path, new: Option<&[u8]>) -> Result<Change> {
        let change = match (
            if_present(path, hook_project::file::read_up_to(path, LARGEST))?.as_deref(),
            new,
        ) {
            (old, new) if old == new => Change::Unchanged,
            (None, _) => Change::Created,
            (_, None) => Change::Removed,
            _ => Change::Updated,
        };
        let bytes = new.unwrap_or_default();
        let written = match change {
            _ if self.dry_run => Ok(()),
            Change::Created => fs::create_dir_all(path.parent().unwrap_or(&self.root))
                .and_then(|()| fs::write(path, bytes)),
            Change::Updated => state::write_atomically(path, bytes)
                .or_else(|refusal| set_aside(path, refusal).and_then(|()| fs::write(path, bytes))),
            Change::Removed => fs::remove_file(path).or_else(|refusal| set_aside(path, refusal)),
            Change::Unchanged => Ok(()),
        };
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(change)
    }

    pub fn report(&self, path: &Path, change: Change, details: String) -> FileReport {
        FileReport {
            path: path.strip_prefix(&self.root).unwrap_or(path).into(),
            change,
            details,
        }
    }
}

/// Windows lets a running program be moved, but not replaced or deleted.
fn set_aside(path: &Path, refusal: io::Error) -> io::Result<()> {
    if !cfg!(windows) || path.extension().is_none_or(|ending| ending != "exe") {
        return Err(refusal);
    }
    let aside = std::env::temp_dir().join(format!("hookctl-{}.old", std::process::id()));
    fs::rename(path, aside).map_err(|_| refusal)
}

impl FileReport {
    pub fn row(&self, dry_run: bool) -> Vec<String> {
        let change = match (self.change, dry_run) {
            (Change::Unchanged, _) => "unchanged",
            (Change::Created, false) => "created",
            (Change::Updated, false) => "updated",
            (Change::Removed, false) => "removed",
            (Change::Created, true) => "would create",
            (Change::Updated, true) => "would update",
            (Change::Removed, true) => "would remove",
        };
        vec![
            change.into(),
            crate::report::inline(self.path.display()),
            self.details.clone(),
        ]
    }
}

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    if_present(path, hook_project::file::read_to_string(path))
}

fn if_present<T>(path: &Path, content: io::Result<T>) -> Result<Option<T>> {
    match content {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
