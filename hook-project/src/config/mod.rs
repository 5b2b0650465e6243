//! `hooks.toml`: the managed, the user's, the project's and the local file, added up.
//!
//! Loading happens on every guarded call, so regexes are compiled only when they are
//! matched. A bad one is an error at that moment, and [`Config::validate`] finds them all.

mod error;
mod file;
mod guard;
mod journal;
mod learning;
mod load;
mod long_text;
mod pattern;
mod rule;
mod salvage;
mod tables;
mod when;
mod words;

use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::{ConfigError, closest};
pub use guard::{GuardSettings, GuardTable};
pub use journal::{JournalSettings, JournalTable};
pub use learning::{LearningSettings, LearningTable};
pub(crate) use load::Loader;
pub use pattern::{Pattern, Wildcard, agent_name};
pub use rule::{ChangeKind, Examples, Rule, RuleDecision};
use serde::Serialize;
pub use tables::{Check, ContextEntry, FileTool, SessionSource, Skill, Trial};
pub use when::{Day, Hours, When};

/// The newest `version` that this program reads.
pub const VERSION: u32 = 1;

/// Stands for the file of configuration that a program gave in its code.
pub(crate) const IN_CODE: &str = "(in code)";

/// Which of the four files something comes from, in the order in which they add up. An included
/// file has the scope of the file that includes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// `hooks.toml` beside the host's managed settings, and what a program gives in its code.
    Managed,
    /// `~/.claude/hooks.toml`
    User,
    /// `.claude/hooks.toml`
    Project,
    /// `.claude/hooks.local.toml`
    Local,
}

impl Scope {
    /// Whether a repository can ship the file, so that its commands need trust.
    pub fn is_in_project(self) -> bool {
        self >= Self::Project
    }
}

/// Where something was written. Displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Which of the four files.
    pub scope: Scope,
    /// The file's path.
    pub file: Arc<Path>,
    /// The line, counted from 1.
    pub line: usize,
}

impl Origin {
    fn start(scope: Scope, file: &Path) -> Self {
        let file = file.into();
        Self {
            scope,
            file,
            line: 1,
        }
    }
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
        let small = self.regex(pattern)?;
        Ok(match pattern.for_long(text) {
            Some(fast) => fast.is_match(text),
            None => small.is_match(text),
        })
    }

    /// Where in a text one of this entry's regexes matches.
    pub fn find_all(
        &self,
        pattern: &Pattern,
        text: &str,
    ) -> Result<Vec<Range<usize>>, ConfigError> {
        let small = self.regex(pattern)?;
        Ok(match pattern.for_long(text) {
            Some(fast) => fast.find_iter(text).map(|found| found.range()).collect(),
            None => small.find_iter(text).map(|found| found.range()).collect(),
        })
    }

    /// Compiles one of this entry's regexes, once.
    fn regex<'a>(&self, pattern: &'a Pattern) -> Result<&'a regex_lite::Regex, ConfigError> {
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

/// Every sound entry of every file, in the order of [`Scope`].
#[derive(Debug, Default)]
pub struct Config {
    /// The scopes' own files that exist, broken or not.
    pub files: Vec<(Scope, PathBuf)>,
    /// The files that those include, free of links, whether or not they exist.
    pub included: Vec<PathBuf>,
    /// The paths by which they are included, which may lead through links.
    pub included_by: Vec<PathBuf>,
    /// Why files or entries did not load, which must never read as "no rules".
    pub errors: Vec<ConfigError>,
    lost_denial: Option<ConfigError>,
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
    /// Reads those of the files that exist, and what they include. `~` stands for `home`.
    pub fn load(home: &Path, files: impl IntoIterator<Item = (Scope, PathBuf)>) -> Self {
        let mut loader = Loader::new(home);
        for (scope, path) in files {
            loader.add_file(scope, path);
        }
        loader.finish()
    }

    /// Reads one file's text. It opens no file, and so leaves out what the text includes.
    pub fn parse(scope: Scope, path: impl Into<PathBuf>, text: &str) -> Self {
        let (mut config, path) = (Self::default(), path.into());
        file::Parsed::new(Origin::start(scope, &path), text).add_to(&mut config);
        config.files.push((scope, path));
        config.settled()
    }

    fn add_fault(&mut self, error: ConfigError, may_hide_a_denial: bool) {
        if may_hide_a_denial {
            self.lost_denial.get_or_insert_with(|| error.clone());
        }
        self.errors.push(error);
    }

    /// Works out what depends on all the files together.
    fn settled(mut self) -> Self {
        let tables = managed_last(&self.journal_tables).map(Entry::value);
        self.journal = JournalSettings::from_tables(!self.files.is_empty(), tables);
        self
    }

    /// The first fault in something that could have denied a call, such as a rule or an `include`.
    pub fn lost_denial(&self) -> Option<&ConfigError> {
        self.lost_denial.as_ref()
    }

    /// Whether the project has a file of its own, shared or local.
    pub fn has_project_file(&self) -> bool {
        self.files.iter().any(|(scope, _)| scope.is_in_project())
    }

    /// Every fault: what did not load, each regex that does not compile, and each rule that can
    /// never match.
    pub fn validate(&self) -> Vec<ConfigError> {
        let mut faults = self.errors.clone();
        for rule in &self.rules {
            let patterns = rule.content.iter().chain(&rule.unless);
            faults.extend(patterns.filter_map(|pattern| rule.regex(pattern).err()));
            let alive = [
                tables::require_a_match(&rule.files),
                rule.when.require_a_match(),
            ];
            faults.extend(
                alive
                    .into_iter()
                    .filter_map(|it| Some(rule.error(it.err()?))),
            );
        }
        let contexts = self.contexts.iter();
        faults.extend(contexts.filter_map(|entry| entry.regex(entry.prompt.as_ref()?).err()));
        let skills = self.skills.iter();
        faults.extend(skills.filter_map(|skill| skill.regex(skill.prompt.as_ref()?).err()));
        faults
    }
}

/// The order in which tables are laid over each other: the last wins, and nothing over a managed one.
pub fn managed_last<T>(tables: &[Entry<T>]) -> impl Iterator<Item = &Entry<T>> {
    let managed = tables.partition_point(|table| table.origin.scope == Scope::Managed);
    tables[managed..].iter().chain(&tables[..managed])
}

#[cfg(test)]
mod schema;
#[cfg(test)]
mod tests;
