//! What a hook process knows before it reads its payload.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use hook_core::Host;

use super::Project;
use crate::config::{self, Config, ConfigError, Scope};

/// How a hook program was registered. Where several installs meet, the first of these does the
/// work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Install {
    /// By the project's own settings, to which the person has already consented.
    #[default]
    Project,
    /// For every project, with `--user`. A project's commands run only once it is trusted.
    User,
    /// By a plugin, with `--plugin`. Needs trust as [`Install::User`] does.
    Plugin,
}

impl Install {
    /// The install that a handler's arguments stand for.
    pub fn from_arguments(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let flagged = |argument: &str| match argument {
            "--user" => Some(Self::User),
            "--plugin" => Some(Self::Plugin),
            _ => None,
        };
        let mut arguments = arguments.into_iter();
        arguments
            .find_map(|argument| flagged(argument.as_ref()))
            .unwrap_or_default()
    }
}

/// The flags and environment variables that the stock policies go by.
///
/// `Environment::default()` is that of the running process. [`Environment::new`] makes one that
/// ignores the process, for tests. Clones share the `hooks.toml` that the first of them loads, so
/// make a new one to see a later edit.
///
/// ```
/// use hook_project::{Environment, Install};
///
/// let environment = Environment::new("/home/jo")
///     .with_project_dir("/home/jo/shop")
///     .with_install(Install::User);
/// ```
#[derive(Clone, Debug)]
pub struct Environment {
    home: PathBuf,
    config_dir: PathBuf,
    managed_dir: PathBuf,
    project_dir: Option<PathBuf>,
    install: Install,
    host: Option<Host>,
    program: Option<String>,
    variables: BTreeMap<String, String>,
    inherits_variables: bool,
    config_in_code: Vec<String>,
    latest: Arc<Mutex<Option<Found>>>,
}

/// A payload's `cwd` and the project that it led to.
type Found = (PathBuf, Arc<Project>);

impl Default for Environment {
    fn default() -> Self {
        static PROCESS: LazyLock<Environment> = LazyLock::new(Environment::from_process);
        PROCESS.clone()
    }
}

impl Environment {
    /// An environment with this home folder, no variables and a project install.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        Self {
            config_dir: home.join(".claude"),
            managed_dir: home.join(".claude-managed"),
            home,
            project_dir: None,
            install: Install::default(),
            host: None,
            program: None,
            variables: BTreeMap::new(),
            inherits_variables: false,
            config_in_code: Vec::new(),
            latest: Arc::default(),
        }
    }

    fn from_process() -> Self {
        let folder = |name| {
            std::env::var_os(name)
                .filter(|dir| !dir.is_empty())
                .map(PathBuf::from)
        };
        let mut arguments = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let mut program = arguments.next().and_then(|path| {
            Path::new(&path)
                .file_stem()
                .map(|stem| stem.to_string_lossy().into_owned())
        });
        // A vendored `hookctl` is told which of the programs to be.
        if program.as_deref() == Some("hookctl") {
            program = arguments.next();
        }
        // Not the temp folder: anyone could plant a user's `hooks.toml` there.
        let plain = Self::new(std::env::home_dir().unwrap_or_else(|| "/nonexistent".into()));
        Self {
            config_dir: folder("CLAUDE_CONFIG_DIR").unwrap_or(plain.config_dir),
            managed_dir: crate::settings::managed_dir().to_owned(),
            project_dir: folder("CLAUDE_PROJECT_DIR"),
            install: Install::from_arguments(arguments),
            program,
            inherits_variables: true,
            ..plain
        }
    }

    /// Sets what `CLAUDE_CONFIG_DIR` would: the folder of the user's settings, `~/.claude`.
    #[must_use]
    pub fn with_config_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self {
            config_dir: dir.into(),
            ..self.unshared()
        }
    }

    /// Sets the folder of the managed settings. For the running process it is the host's, and no
    /// variable moves it. [`Environment::new`] looks in `.claude-managed` in its home.
    #[must_use]
    pub fn with_managed_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self {
            managed_dir: dir.into(),
            ..self.unshared()
        }
    }

    /// Sets what `CLAUDE_PROJECT_DIR` would: the folder in which the session started.
    #[must_use]
    pub fn with_project_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self {
            project_dir: Some(dir.into()),
            ..self.unshared()
        }
    }

    /// Lets a folder decide the project, even inside a session that started in another.
    #[must_use]
    pub fn without_project_dir(self) -> Self {
        Self {
            project_dir: None,
            ..self.unshared()
        }
    }

    /// Sets what the `--user` and `--plugin` flags would.
    #[must_use]
    pub fn with_install(self, install: Install) -> Self {
        Self {
            install,
            ..self.unshared()
        }
    }

    /// Sets the host, which is otherwise the one whose event is being answered.
    #[must_use]
    pub fn with_host(self, host: Host) -> Self {
        Self {
            host: Some(host),
            ..self.unshared()
        }
    }

    /// Sets a variable that rules and command lines are judged by.
    #[must_use]
    pub fn with_variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self.unshared()
    }

    /// Adds configuration, written as in `hooks.toml`. It counts as managed: no file takes it back,
    /// `hookctl allow` does not wave its rules through, and its `run` lines need no trust.
    ///
    /// # Errors
    ///
    /// If the text has a fault.
    pub fn with_config(mut self, hooks_toml: &str) -> Result<Self, ConfigError> {
        let faults = Config::parse(Scope::Managed, config::IN_CODE, hooks_toml).validate();
        self.config_in_code.push(hooks_toml.to_owned());
        faults.into_iter().next().map_or(Ok(self.unshared()), Err)
    }

    pub(super) fn config_in_code(&self) -> &[String] {
        &self.config_in_code
    }

    /// Sets the name under which the settings register this program.
    #[must_use]
    pub fn with_program(self, name: impl Into<String>) -> Self {
        Self {
            program: Some(name.into()),
            ..self.unshared()
        }
    }

    /// The same environment, without what it has loaded.
    #[must_use]
    pub fn unshared(self) -> Self {
        Self {
            latest: Arc::default(),
            ..self
        }
    }

    /// The project for a payload's `cwd`, which may be empty. Policies that ask in turn share one.
    pub fn project(&self, cwd: impl AsRef<Path>) -> Arc<Project> {
        let cwd = cwd.as_ref();
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let host = self.host();
        if let Some((asked, project)) = latest.as_ref()
            && (&**asked, project.environment().host()) == (cwd, host)
        {
            return Arc::clone(project);
        }
        let mut environment = self.clone().with_host(host);
        if host == Host::Codex && self.inherits_variables {
            // No variable names the project there, and `cwd` follows each command, even out of
            // it. But hooks start in the folder in which the session did.
            environment.project_dir = std::env::current_dir().ok();
        }
        let project = Project::find(environment, cwd);
        *latest = Some((cwd.to_owned(), Arc::clone(&project)));
        project
    }

    /// The person's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The folder of the user's settings.
    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    /// Where an administrator puts settings for everyone on the machine.
    pub fn managed_dir(&self) -> &Path {
        &self.managed_dir
    }

    /// The folder in which the session started, if the host said so.
    pub fn project_dir(&self) -> Option<&Path> {
        self.project_dir.as_deref()
    }

    /// The host that runs this program.
    pub fn host(&self) -> Host {
        self.host.unwrap_or_else(Host::current)
    }

    /// How this program was registered.
    pub fn install(&self) -> Install {
        self.install
    }

    /// The value of an environment variable.
    pub fn variable(&self, name: &str) -> Option<String> {
        let inherited = || {
            self.inherits_variables
                .then(|| std::env::var(name).ok())
                .flatten()
        };
        self.variables.get(name).cloned().or_else(inherited)
    }

    /// Every environment variable whose name and value are text.
    pub fn variables(&self) -> BTreeMap<String, String> {
        let inherited = self
            .inherits_variables
            .then(std::env::vars_os)
            .into_iter()
            .flatten();
        inherited
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .chain(self.variables.clone())
            .collect()
    }

    /// Where `PATH` finds a program.
    pub fn on_path(&self, program: &str) -> Option<PathBuf> {
        let mut found = which::which_in_global(program, self.variable("PATH")).ok()?;
        found.next()
    }

    /// The name under which the settings register this program.
    pub fn program(&self) -> Option<&str> {
        self.program.as_deref()
    }
}
