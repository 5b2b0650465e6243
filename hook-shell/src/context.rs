//! Where and how a line starts.

use std::fmt;
use std::path::PathBuf;

/// The language that a command is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Bash, which also serves for `sh` and `zsh`.
    #[default]
    Bash,
    /// PowerShell.
    PowerShell,
    /// Windows' `cmd.exe`.
    Cmd,
}

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;

/// What is known before a line starts.
pub struct Context {
    pub(crate) dir: PathBuf,
    pub(crate) home: Option<PathBuf>,
    pub(crate) env: Box<Lookup>,
    pub(crate) dialect: Dialect,
}

impl Context {
    /// A Bash line that starts in the absolute directory `dir`, with no home and no variables.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            home: None,
            env: Box::new(|_| None),
            dialect: Dialect::Bash,
        }
    }

    /// Sets what `~`, `$HOME` and `%USERPROFILE%` stand for.
    #[must_use]
    pub fn with_home(mut self, home: impl Into<PathBuf>) -> Self {
        self.home = Some(home.into());
        self
    }

    /// Sets how variables are looked up, such as `|name| std::env::var(name).ok()`.
    ///
    /// A variable that is not found is unknown rather than empty, because the shell's profile may
    /// set it. `${X:-y}` then takes its default.
    #[must_use]
    pub fn with_env(
        mut self,
        lookup: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.env = Box::new(lookup);
        self
    }

    /// Sets the language of the line.
    #[must_use]
    pub fn with_dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("dir", &self.dir)
            .field("home", &self.home)
            .field("dialect", &self.dialect)
            .finish_non_exhaustive()
    }
}
