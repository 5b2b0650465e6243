//! `[[format]]`, `[[lint]]`, `[[check]]`, `[[context]]` and `[[skill]]`

use std::num::NonZeroU32;
use std::time::Duration;

use hook_core::Globs;
use serde::Deserialize;

use super::Pattern;
use super::file::{Table, require, require_text};
use super::words::fixed_word;

fn seconds(written: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(written.map_or(default, NonZeroU32::get).into())
}

/// `["!docs/**"]` reads like "all but the docs", and would switch the entry off without a word.
pub(super) fn require_a_match(files: &Globs) -> Result<(), String> {
    require(
        files.is_empty() || files.patterns().any(|glob| !glob.starts_with('!')),
        "`files` has only exceptions, and so matches nothing; put \"*\" before them",
    )
}

/// A formatter or a linter: a command that runs on each file that the agent writes.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct FileTool {
    /// The files that it is for.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub files: Globs,
    /// The command line, in which `{file}` stands for the file.
    pub run: String,
    /// Where it runs, relative to the project.
    pub dir: Option<String>,
    /// How many seconds it may take. The default is 60.
    timeout: Option<NonZeroU32>,
}

impl FileTool {
    /// How long it may run.
    pub fn timeout(&self) -> Duration {
        seconds(self.timeout, 60)
    }
}

impl Table for FileTool {
    fn check(&self) -> Result<(), String> {
        require(
            !self.files.is_empty(),
            "`files` is empty; write [\"*\"] for every file",
        )?;
        require_a_match(&self.files)?;
        require_text("run", &self.run)
    }
}

/// A command that must pass before the agent stops.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Its name in reports. The default is the `run` line.
    name: Option<String>,
    /// It runs only if one of these changed. Empty means any file.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub files: Globs,
    /// Where it runs, relative to the project.
    pub dir: Option<String>,
    /// The command line. `{files}` stands for the changed files that match, and `{base}` for the
    /// commit that they are compared with.
    pub run: String,
    /// How many seconds it may take. The default is 300.
    timeout: Option<NonZeroU32>,
    /// Commands, each a program and its leading words, before which it must pass too.
    #[serde(default)]
    pub before: Vec<String>,
    /// Whether it runs when the agent stops. If not, it runs only before the commands in `before`.
    #[serde(default = "yes")]
    pub at_stop: bool,
}

fn yes() -> bool {
    true
}

impl Check {
    /// Its name, or else its command line.
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.run)
    }

    /// How long it may run.
    pub fn timeout(&self) -> Duration {
        seconds(self.timeout, 300)
    }
}

impl Table for Check {
    fn check(&self) -> Result<(), String> {
        require_text("name", &self.name)?;
        require_text("run", &self.run)?;
        require_a_match(&self.files)?;
        self.before
            .iter()
            .try_for_each(|command| require_text("before", command))
    }
}

/// The ways in which a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Self", rename_all = "lowercase")]
pub enum SessionSource {
    /// A new session.
    Startup,
    /// An earlier session, taken up again.
    Resume,
    /// After `/clear`.
    Clear,
    /// After a compaction.
    Compact,
    /// A copy of another session.
    Fork,
}

fixed_word!(SessionSource);

/// Text for the agent. It has exactly one of `text`, `file` and `run`.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("oneOf" = [
    { "required": ["text"] }, { "required": ["file"] }, { "required": ["run"] },
])))]
#[serde(deny_unknown_fields)]
pub struct ContextEntry {
    /// The session starts at which it is given.
    pub on: Option<Vec<SessionSource>>,
    /// It is given with each prompt that matches.
    pub prompt: Option<Pattern>,
    /// The text itself.
    pub text: Option<String>,
    /// A file that holds the text.
    pub file: Option<String>,
    /// A command line that prints the text.
    pub run: Option<String>,
    /// Where `run` runs and `file` is looked for, relative to the project.
    pub dir: Option<String>,
    /// How many seconds it may take. The default is 10.
    timeout: Option<NonZeroU32>,
}

impl ContextEntry {
    /// How long its command may run.
    pub fn timeout(&self) -> Duration {
        seconds(self.timeout, 10)
    }
}

impl Table for ContextEntry {
    fn check(&self) -> Result<(), String> {
        require_text("file", &self.file)?;
        require_text("run", &self.run)?;
        let sources = [&self.text, &self.file, &self.run]
            .into_iter()
            .flatten()
            .count();
        require(
            sources == 1,
            "a [[context]] needs exactly one of `text`, `file` and `run`",
        )
    }
}

/// When a skill should be loaded.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("anyOf" = [
    { "required": ["files"] }, { "required": ["prompt"] }, { "required": ["trial"] },
])))]
#[serde(deny_unknown_fields)]
pub struct Skill {
    /// The skill's name.
    pub name: String,
    /// The files that call for it.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub files: Globs,
    /// The prompts that call for it.
    pub prompt: Option<Pattern>,
    /// Whether writes to `files` are denied until it is loaded. Otherwise the agent is reminded once.
    #[serde(default)]
    pub require: bool,
    /// What `hookctl skills trial` runs.
    pub trial: Option<Trial>,
}

impl Table for Skill {
    fn check(&self) -> Result<(), String> {
        require_text("name", &self.name)?;
        require(
            !self.files.is_empty() || self.prompt.is_some() || self.trial.is_some(),
            "the [[skill]] matches nothing; give it `files` or `prompt`",
        )
    }
}

/// Tasks that show whether a skill helps.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// One prompt for each task.
    pub prompts: Vec<String>,
    /// A command line that passes if the task was done well.
    pub check: Option<String>,
    /// Where `check` runs, relative to the project.
    pub dir: Option<String>,
    /// How many seconds it may take. The default is 600.
    timeout: Option<NonZeroU32>,
}

impl Trial {
    /// How long one session, and then its check, may run.
    pub fn timeout(&self) -> Duration {
        seconds(self.timeout, 600)
    }
}
