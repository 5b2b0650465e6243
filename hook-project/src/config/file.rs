//! From the text of one file to its entries.

use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::error::{reword, with_line};
use super::salvage::{self, Fault, Piece};
use super::{
    Check, Config, ConfigError, ContextEntry, Entry, FileTool, GuardTable, JournalTable,
    LearningTable, Origin, Rule, Skill, VERSION,
};

/// A table whose keys can be wrong together although each is right by itself.
pub(super) trait Table {
    fn check(&self) -> Result<(), String>;
}

/// Rules, formatters, checks and context for the hooks of a coding agent.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "hooks.toml"))]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    /// The version of the file's format.
    #[cfg_attr(test, schemars(with = "u32", range(min = 1, max = VERSION)))]
    version: Option<Spanned<u32>>,
    /// Other files to add, each by a path from this file or from `~`.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    include: Vec<Spanned<String>>,
    /// Settings of the built-in guard.
    #[cfg_attr(test, schemars(with = "GuardTable"))]
    guard: Option<Spanned<GuardTable>>,
    /// The team's own rules.
    #[cfg_attr(test, schemars(with = "Vec<Rule>"))]
    rule: Vec<Spanned<Rule>>,
    /// Formatters, which run on each file that the agent writes.
    #[cfg_attr(test, schemars(with = "Vec<FileTool>"))]
    format: Vec<Spanned<FileTool>>,
    /// Linters, whose findings go back to the agent.
    #[cfg_attr(test, schemars(with = "Vec<FileTool>"))]
    lint: Vec<Spanned<FileTool>>,
    /// Commands that must pass before the agent stops.
    #[cfg_attr(test, schemars(with = "Vec<Check>"))]
    check: Vec<Spanned<Check>>,
    /// Text for the agent, at the start of a session or with a prompt.
    #[cfg_attr(test, schemars(with = "Vec<ContextEntry>"))]
    context: Vec<Spanned<ContextEntry>>,
    /// When a skill should be loaded.
    #[cfg_attr(test, schemars(with = "Vec<Skill>"))]
    skill: Vec<Spanned<Skill>>,
    /// Drawing lessons from the person's corrections.
    #[cfg_attr(test, schemars(with = "LearningTable"))]
    learning: Option<Spanned<LearningTable>>,
    /// The record of what each call changed, from which `hookctl undo` restores files.
    #[cfg_attr(test, schemars(with = "JournalTable"))]
    journal: Option<Spanned<JournalTable>>,
}

/// One file, as far as it could be read.
pub(super) struct Parsed {
    source: Source,
    pieces: Vec<Piece>,
    faults: Vec<Fault>,
}

impl Parsed {
    pub(super) fn new(start: Origin, text: &str) -> Self {
        // A shell would take the CR in a `run` of several lines for part of a word.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (pieces, faults) = match toml::from_str(&text) {
            Ok(file) => (vec![Piece { offset: 0, file }], Vec::new()),
            Err(_) => salvage::salvage(&text),
        };
        let source = Source {
            start,
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
            text: text.into(),
        };
        Self {
            source,
            pieces,
            faults,
        }
    }

    /// Each path in `include`, with the place where it is written.
    pub(super) fn includes(&self) -> impl Iterator<Item = (Origin, &str)> {
        self.pieces.iter().flat_map(|piece| {
            piece.file.include.iter().map(|path| {
                let origin = self.source.origin(piece.offset + path.span().start);
                (origin, path.get_ref().as_str())
            })
        })
    }

    /// Adds the sound entries, and a fault for each of the others.
    pub(super) fn add_to(self, config: &mut Config) {
        let source = &self.source;
        let mut faults: Vec<_> = (self.faults.iter())
            .map(|fault| (source.explain(fault), fault.may_hide_a_denial))
            .collect();
        for Piece { offset, file } in self.pieces {
            // A newer file has keys that are unknown here, and then the version is the real cause.
            if let Some(version) = file.version
                && let Some(cause) = version_fault(*version.get_ref())
            {
                let origin = source.origin(offset + version.span().start);
                faults = vec![(ConfigError { origin, cause }, true)];
            }
            let mut entries = Entries {
                source,
                offset,
                faults: &mut faults,
            };
            entries.add(file.guard, &mut config.guard.tables, |_| true);
            entries.add(file.rule, &mut config.rules, |it| it.decision.stops());
            entries.add(file.format, &mut config.formatters, |_| false);
            entries.add(file.lint, &mut config.linters, |_| false);
            entries.add(file.check, &mut config.checks, |it| !it.before.is_empty());
            entries.add(file.context, &mut config.contexts, |_| false);
            entries.add(file.skill, &mut config.skills, |it| it.require);
            entries.add(file.learning, &mut config.learning, |_| false);
            entries.add(file.journal, &mut config.journal_tables, |_| false);
        }
        faults.sort_by_key(|(error, _)| error.origin.line);
        for (error, may_hide_a_denial) in faults {
            config.add_fault(error, may_hide_a_denial);
        }
    }
}

fn version_fault(version: u32) -> Option<String> {
    match version {
        1..=VERSION => None,
        0 => Some(format!(
            "there is no version 0; write `version = {VERSION}`"
        )),
        newer => Some(format!(
            "the file is version {newer}, and these hooks read up to version {VERSION}; upgrade them"
        )),
    }
}

/// Turns the tables of one piece into entries.
struct Entries<'a> {
    source: &'a Source,
    offset: usize,
    faults: &'a mut Vec<(ConfigError, bool)>,
}

impl Entries<'_> {
    fn add<T: Table>(
        &mut self,
        tables: impl IntoIterator<Item = Spanned<T>>,
        entries: &mut Vec<Entry<T>>,
        denies: fn(&T) -> bool,
    ) {
        for table in tables {
            let entry = Entry {
                origin: self.source.origin(self.offset + table.span().start),
                value: table.into_inner(),
                text: Arc::clone(&self.source.text),
            };
            match entry.check() {
                Ok(()) => entries.push(entry),
                Err(cause) => self.faults.push((entry.error(cause), denies(&entry))),
            }
        }
    }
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

    fn explain(&self, fault: &Fault) -> ConfigError {
        let origin = self.origin(fault.offset);
        let mut cause = reword(&fault.message);
        // An `include` can name any file, and a message must not show the agent what a key file holds.
        let is_toml = origin.file.extension().is_some_and(|end| end == "toml");
        if fault.is_syntax && is_toml {
            let line = self.text.lines().nth(origin.line - 1).unwrap_or_default();
            cause = with_line(&cause, line);
        }
        ConfigError { origin, cause }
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
