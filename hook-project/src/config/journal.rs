//! `[journal]`

use std::num::NonZeroU32;

use serde::Deserialize;

use super::file::Table;

/// The record of what each call changed, from which `hookctl undo` restores files.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct JournalTable {
    /// Whether changes are recorded. The default is true.
    enabled: Option<bool>,
    /// How many days a change is kept. The default is 7.
    keep_days: Option<NonZeroU32>,
    /// How many megabytes one project's journal may take. The default is 500.
    max_mb: Option<NonZeroU32>,
}

impl Table for JournalTable {
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// The journal settings that apply. For each key, the last file that has it wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JournalSettings {
    /// Whether changes are recorded. They are wherever a `hooks.toml` applies, unless one says no.
    pub enabled: bool,
    /// How many days a change is kept.
    pub keep_days: u32,
    /// How many megabytes one project's journal may take.
    pub max_mb: u32,
}

impl Default for JournalSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            keep_days: 7,
            max_mb: 500,
        }
    }
}

impl JournalSettings {
    /// Lays the tables over the defaults, in order.
    pub(super) fn from_tables<'a>(
        has_a_file: bool,
        tables: impl IntoIterator<Item = &'a JournalTable>,
    ) -> Self {
        let defaults = Self {
            enabled: has_a_file,
            ..Self::default()
        };
        tables.into_iter().fold(defaults, |earlier, table| Self {
            enabled: table.enabled.unwrap_or(earlier.enabled),
            keep_days: table.keep_days.map_or(earlier.keep_days, NonZeroU32::get),
            max_mb: table.max_mb.map_or(earlier.max_mb, NonZeroU32::get),
        })
    }
}
