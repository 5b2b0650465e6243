//! `[guard]`

use std::path::Path;

use hook_core::Globs;
use serde::Deserialize;

use super::file::Table;
use super::{Entry, Origin, Wildcard};

/// One file's `[guard]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardTable {
    /// Whether every "ask" is a "deny".
    pub strict: bool,
    /// Branches that are never force-pushed or deleted.
    pub protected_branches: Option<Vec<Wildcard>>,
    /// Files that are never read, beside the built-in list.
    pub secrets: Globs,
    /// Files that are never written.
    pub read_only: Globs,
    /// Ids of built-in rules to switch off.
    pub disable: Vec<String>,
}

impl Table for GuardTable {
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// The `[guard]` tables of all files. Each is matched by itself, so neither `strict = false` nor a
/// `!glob` in one file takes back what another denies.
#[derive(Debug, Default)]
pub struct GuardSettings {
    /// The tables, in the order of their scopes.
    pub tables: Vec<Entry<GuardTable>>,
}

impl GuardSettings {
    /// Whether any file says `strict = true`.
    pub fn is_strict(&self) -> bool {
        self.tables.iter().any(|table| table.strict)
    }

    /// Whether any file protects the branch. If none has a list, `main` and `master` are protected.
    pub fn protects(&self, branch: &str) -> bool {
        let mut lists = self
            .tables
            .iter()
            .filter_map(|table| table.protected_branches.as_ref())
            .peekable();
        match lists.peek() {
            None => matches!(branch, "main" | "master"),
            Some(_) => lists.flatten().any(|protected| protected.matches(branch)),
        }
    }

    /// Whether any file switches off this built-in rule.
    pub fn disables(&self, id: &str) -> bool {
        self.tables
            .iter()
            .any(|table| table.disable.iter().any(|disabled| disabled == id))
    }

    /// Whether the rule is off for a denial that the table at `origin` asks for, through its
    /// `secrets`, `read_only` or `protected_branches`. A later file cannot switch that off.
    pub fn disables_for(&self, id: &str, origin: &Origin) -> bool {
        let mut entitled = self
            .tables
            .iter()
            .filter(|table| table.origin.scope <= origin.scope);
        entitled.any(|table| table.disable.iter().any(|disabled| disabled == id))
    }

    /// The first table whose `protected_branches` names this branch.
    pub fn protector(&self, branch: &str) -> Option<&Origin> {
        let names_it = |table: &&Entry<GuardTable>| {
            table
                .protected_branches
                .iter()
                .flatten()
                .any(|name| name.matches(branch))
        };
        self.tables.iter().find(names_it).map(|table| &table.origin)
    }

    /// The first table whose `secrets` covers a path relative to the project.
    pub fn secret(&self, relative: &Path) -> Option<&Origin> {
        self.covering(relative, |table| &table.secrets)
    }

    /// The first table whose `read_only` covers a path relative to the project.
    pub fn read_only(&self, relative: &Path) -> Option<&Origin> {
        self.covering(relative, |table| &table.read_only)
    }

    fn covering(&self, relative: &Path, list: fn(&GuardTable) -> &Globs) -> Option<&Origin> {
        let covers = |table: &&Entry<GuardTable>| list(table).is_match(relative);
        self.tables.iter().find(covers).map(|table| &table.origin)
    }
}
