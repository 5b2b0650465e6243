//! From one file on disk to its entries.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::error::{reword, with_line};
use super::{
    Check, Config, ConfigError, ContextEntry, Entry, FileTool, GuardTable, JournalTable,
    LearningTable, Origin, Rule, Skill, VERSION,
};

const LARGEST_FILE: u64 = 1 << 20;

/// A table whose keys can be wrong together although each is right by itself.
pub(super) trait Table {
    fn check(&self) -> Result<(), String>;
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<Spanned<u32>>,
    guard: Option<Spanned<GuardTable>>,
    rule: Vec<Spanned<Rule>>,
    format: Vec<Spanned<FileTool>>,
    lint: Vec<Spanned<FileTool>>,
    check: Vec<Spanned<Check>>,
    context: Vec<Spanned<ContextEntry>>,
    skill: Vec<Spanned<Skill>>,
    learning: Option<Spanned<LearningTable>>,
    journal: Option<Spanned<JournalTable>>,
}

#[derive(Deserialize)]
struct VersionOnly {
    version: Spanned<u32>,
}

/// The text of a file, `None` if there is no such file, or why it cannot be read.
pub(super) fn read(path: &Path) -> Result<Option<String>, String> {
    match crate::file::read_up_to(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            Err("the file is larger than 1 MiB".into())
        }
        Err(error) => Err(format!("cannot read the file: {error}")),
        Ok(bytes) => String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
            .map(Some)
            .ok_or_else(|| {
                "the file is not UTF-8, perhaps UTF-16 or a Windows code page; save it as UTF-8"
                    .into()
            }),
    }
}

/// Adds all of a file's entries, or none.
pub(super) fn add_to(config: &mut Config, start: Origin, text: &str) -> Result<(), ConfigError> {
    // A shell would take the CR in a `run` of several lines for part of a word.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let source = Source {
        start,
        text: text.into(),
        line_ends,
    };
    let file: File = toml::from_str(&source.text).map_err(|error| source.explain(&error))?;
    if let Some(version) = &file.version {
        source.check_version(version)?;
    }
    let guard = source.entries(file.guard)?;
    let rules = source.entries(file.rule)?;
    let formatters = source.entries(file.format)?;
    let linters = source.entries(file.lint)?;
    let checks = source.entries(file.check)?;
    let contexts = source.entries(file.context)?;
    let skills = source.entries(file.skill)?;
    let learning = source.entries(file.learning)?;
    let journal = source.entries(file.journal)?;

    config.guard.tables.extend(guard);
    config.rules.extend(rules);
    config.formatters.extend(formatters);
    config.linters.extend(linters);
    config.checks.extend(checks);
    config.contexts.extend(contexts);
    config.skills.extend(skills);
    config.learning.extend(learning);
    config.journal_tables.extend(journal);
    Ok(())
}

struct Source {
    start: Origin,
    text: Arc<str>,
    line_ends: Vec<usize>,
}

impl Source {
    fn origin(&self, offset: usize) -> Origin {
        let line = 1 + self.line_ends.partition_point(|end| *end < offset);
        Origin {
            line,
            ..self.start.clone()
        }
    }

    fn entries<T: Table>(
        &self,
        tables: impl IntoIterator<Item = Spanned<T>>,
    ) -> Result<Vec<Entry<T>>, ConfigError> {
        let entry = |table: Spanned<T>| {
            let origin = self.origin(table.span().start);
            let entry = Entry {
                origin,
                value: table.into_inner(),
                text: Arc::clone(&self.text),
            };
            entry.check().map_err(|cause| entry.error(cause))?;
            Ok(entry)
        };
        tables.into_iter().map(entry).collect()
    }

    fn check_version(&self, version: &Spanned<u32>) -> Result<(), ConfigError> {
        let cause = match *version.get_ref() {
            1..=VERSION => return Ok(()),
            0 => format!("there is no version 0; write `version = {VERSION}`"),
            newer => format!(
                "the file is version {newer}, and these hooks read up to version {VERSION}; upgrade them"
            ),
        };
        Err(ConfigError {
            origin: self.origin(version.span().start),
            cause,
        })
    }

    fn explain(&self, error: &toml::de::Error) -> ConfigError {
        let origin = self.origin(error.span().map_or(0, |span| span.start));
        let mut cause = reword(error.message());
        if self.text.parse::<toml::Table>().is_err() {
            let line = self.text.lines().nth(origin.line - 1).unwrap_or_default();
            cause = with_line(&cause, line);
        }
        // A newer file has keys that are unknown here, and then the version is the real cause.
        let versioned = toml::from_str::<VersionOnly>(&self.text).ok();
        let too_new = versioned.and_then(|file| self.check_version(&file.version).err());
        too_new.unwrap_or(ConfigError { origin, cause })
    }
}

/// Fails with `fault` unless the condition holds.
pub(super) fn require(condition: bool, fault: &str) -> Result<(), String> {
    if condition {
        Ok(())
    } else {
        Err(fault.to_owned())
    }
}

/// Fails if a key is present with nothing in it.
pub(super) fn require_text<'a>(
    key: &str,
    value: impl Into<Option<&'a String>>,
) -> Result<(), String> {
    match value.into() {
        Some(text) if text.trim().is_empty() => Err(format!("`{key}` is empty")),
        _ => Ok(()),
    }
}
