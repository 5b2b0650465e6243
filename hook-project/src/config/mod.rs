//! `hooks.toml`: the user's, the project's and the local file, added up.
//!
//! Loading happens on every guarded call, so regexes are compiled only when they are
//! matched. A bad one is an error at that moment, and [`Config::validate`] finds them all.

mod error;
mod file;
mod guard;
mod journal;
mod learning;
mod pattern;
mod rule;
mod tables;

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::{ConfigError, closest};
pub use guard::{GuardSettings, GuardTable};
pub use journal::{JournalSettings, JournalTable};
pub use learning::{LearningSettings, LearningTable};
pub use pattern::{Pattern, Wildcard, agent_name};
pub use rule::{Day, Examples, Hours, Rule, RuleDecision, When};
use serde::Serialize;
pub use tables::{Check, ContextEntry, FileTool, SessionSource, Skill, Trial};

/// The newest `version` that this program reads.
pub const VERSION: u32 = 1;

/// Stands for the file of configuration that a program gave in its code.
pub(crate) const IN_CODE: &str = "(in code)";

/// Which of the three files something comes from, in the order in which they add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// `~/.claude/hooks.toml`
    User,
    /// `.claude/hooks.toml`
    Project,
    /// `.claude/hooks.local.toml`
    Local,
}

/// Where something was written. Displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Which of the three files.
    pub scope: Scope,
    /// The file's path.
    pub file: Arc<Path>,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.display(), self.line)
    }
}

/// A table with the place where it was written. Dereferences to the table.
#[derive(Debug)]
pub struct Entry<T> {
    /// Where the table starts.
    pub origin: Origin,
    value: T,
    /// The whole file, to find the line of a regex that fails after loading.
    text: Arc<str>,
}

impl<T> Deref for Entry<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Entry<T> {
    /// The table itself.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// Searches a text with one of this entry's regexes.
    pub fn matches_text(&self, pattern: &Pattern, text: &str) -> Result<bool, ConfigError> {
        Ok(self.regex(pattern)?.is_match(text))
    }

    /// Compiles one of this entry's regexes, once.
    pub fn regex<'a>(&self, pattern: &'a Pattern) -> Result<&'a regex_lite::Regex, ConfigError> {
        pattern.compiled().map_err(|cause| {
            self.error_in(
                pattern.as_str(),
                format!("`{pattern}` is not a valid regex: {cause}"),
            )
        })
    }

    /// An error that points at this entry.
    pub fn error(&self, cause: impl fmt::Display) -> ConfigError {
        ConfigError {
            origin: self.origin.clone(),
            cause: cause.to_string(),
        }
    }

    /// An error that points at the line of this entry on which `value` is written.
    pub fn error_in(&self, value: &str, cause: impl fmt::Display) -> ConfigError {
        let spellings = [format!("{value:?}"), format!("'{value}'")];
        let mut lines = self.text.lines().skip(self.origin.line - 1);
        let below = lines.position(|line| spellings.iter().any(|quoted| line.contains(quoted)));
        let mut error = self.error(cause);
        error.origin.line += below.unwrap_or(0);
        error
    }
}

/// Every entry of every file that loaded, in the order of [`Scope`].
#[derive(Debug, Default)]
pub struct Config {
    /// The files that exist, broken or not.
    pub files: Vec<(Scope, PathBuf)>,
    /// Why files did not load. Such a file adds no entry, which must never read as "no rules".
    pub errors: Vec<ConfigError>,
    /// `[guard]`
    pub guard: GuardSettings,
    /// `[[rule]]`
    pub rules: Vec<Entry<Rule>>,
    /// `[[format]]`
    pub formatters: Vec<Entry<FileTool>>,
    /// `[[lint]]`
    pub linters: Vec<Entry<FileTool>>,
    /// `[[check]]`
    pub checks: Vec<Entry<Check>>,
    /// `[[context]]`
    pub contexts: Vec<Entry<ContextEntry>>,
    /// `[[skill]]`
    pub skills: Vec<Entry<Skill>>,
    /// `[learning]`, as written. [`crate::Project::learning`] gives what applies.
    pub learning: Vec<Entry<LearningTable>>,
    /// `[journal]`, added up.
    pub journal: JournalSettings,
    journal_tables: Vec<Entry<JournalTable>>,
}

impl Config {
    /// Reads those of the files that exist.
    pub fn load(files: impl IntoIterator<Item = (Scope, PathBuf)>) -> Self {
        Self::load_after(&[], files)
    }

    /// Reads the texts that a program gave in its code, and then those of the files that exist.
    pub(crate) fn load_after(
        in_code: &[String],
        files: impl IntoIterator<Item = (Scope, PathBuf)>,
    ) -> Self {
        let mut config = Self::default();
        for text in in_code {
            config.add(Scope::User, IN_CODE.into(), Ok(text.clone()));
        }
        for (scope, path) in files {
            // In a session started in the home folder, the project's file is the user's.
            let is_known = |(_, known): &(Scope, PathBuf)| crate::paths::resolve(known) == path;
            let Some(text) = file::read(&path).transpose() else {
                continue;
            };
            if scope == Scope::Project && config.files.iter().any(is_known) {
                continue;
            }
            config.add(scope, path, text);
        }
        config
    }

    /// Reads one file's text.
    pub fn parse(scope: Scope, path: impl Into<PathBuf>, text: &str) -> Self {
        let mut config = Self::default();
        config.add(scope, path.into(), Ok(text.to_owned()));
        config
    }

    fn add(&mut self, scope: Scope, path: PathBuf, text: Result<String, String>) {
        let origin = Origin {
            scope,
            file: path.as_path().into(),
            line: 1,
        };
        let added = match text {
            Ok(text) => file::add_to(self, origin, &text),
            Err(cause) => Err(ConfigError { origin, cause }),
        };
        self.errors.extend(added.err());
        self.files.push((scope, path));
        self.journal =
            JournalSettings::from_tables(true, self.journal_tables.iter().map(Entry::value));
    }

    /// Whether the project has a file of its own, shared or local.
    pub fn has_project_file(&self) -> bool {
        self.files.iter().any(|(scope, _)| *scope != Scope::User)
    }

    /// Every fault: the files that did not load, and each regex that does not compile.
    pub fn validate(&self) -> Vec<ConfigError> {
        let rules = self
            .rules
            .iter()
            .filter_map(|rule| rule.regex(rule.content.as_ref()?).err());
        let contexts = self
            .contexts
            .iter()
            .filter_map(|entry| entry.regex(entry.prompt.as_ref()?).err());
        let skills = self
            .skills
            .iter()
            .filter_map(|skill| skill.regex(skill.prompt.as_ref()?).err());
        self.errors
            .iter()
            .cloned()
            .chain(rules)
            .chain(contexts)
            .chain(skills)
            .collect()
    }
}

#[cfg(test)]
mod tests;
