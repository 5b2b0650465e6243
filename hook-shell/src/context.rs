//! Where and how a line starts.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Invocation, Word};

/// The language that a command is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Bash, which also serves for `sh`.
    #[default]
    Bash,
    /// PowerShell.
    PowerShell,
    /// Windows' `cmd.exe`.
    Cmd,
    /// zsh, with its default options. What it starts is listed with the dialect [`Bash`](Self::Bash),
    /// because the two hand their words to a program in the same way.
    Zsh,
}

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;
type Reader = dyn Fn(&Path) -> Option<String> + Send + Sync;

/// What is known before a line starts.
pub struct Context {
    pub(crate) dir: PathBuf,
    pub(crate) home: Option<PathBuf>,
    pub(crate) env: Box<Lookup>,
    pub(crate) sourced: Box<Reader>,
    pub(crate) dialect: Dialect,
    pub(crate) caller: Option<Invocation>,
    pub(crate) arguments: Option<Vec<Word>>,
}

impl Context {
    /// A Bash line that starts in the absolute directory `dir`, with no home and no variables.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            home: None,
            env: Box::new(|_| None),
            sourced: Box::new(|_| None),
            dialect: Dialect::Bash,
            caller: None,
            arguments: None,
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

    /// Sets how the text of a file that the line sources is got. The variables that it sets are then
    /// known to the commands after it. Its own commands are not listed.
    #[must_use]
    pub fn with_sourced_files(
        mut self,
        read: impl Fn(&Path) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.sourced = Box::new(read);
        self
    }

    /// Sets the language of the line.
    #[must_use]
    pub fn with_dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }

    /// Makes the text a script that `caller` starts. It inherits the variables that were exported
    /// for `caller`, and the links and the branch that its line had made by then.
    #[must_use]
    pub fn with_caller(mut self, caller: &Invocation) -> Self {
        self.caller = Some(caller.clone());
        self
    }

    /// Sets `$0`, `$1` and so on: the name of a script's file, and then its arguments.
    #[must_use]
    pub fn with_arguments(mut self, words: &[Word]) -> Self {
        self.arguments = Some(words.iter().map(Word::without_producers).collect());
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
