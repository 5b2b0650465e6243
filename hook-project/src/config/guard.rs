//! `[guard]`

use std::path::Path;

use hook_core::Globs;
use serde::Deserialize;

use super::file::Table;
use super::{Entry, Origin, Scope, Wildcard};

/// One file's `[guard]`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct GuardTable {
    /// Whether every ask is a deny, and so is every recursive delete.
    pub strict: bool,
    /// Branches that are never force-pushed or deleted. The default is `main` and `master`.
    pub protected_branches: Option<Vec<Wildcard>>,
    /// Globs of files that are never read, beside the built-in list.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub secrets: Globs,
    /// Globs of files that are never written.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub read_only: Globs,
    /// Ids of built-in rules to switch off.
    pub disable: Vec<String>,
    /// Ids of built-in rules that ask the person instead of denying.
    pub ask: Vec<String>,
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

    /// Whether a file switches off this built-in rule.
    pub fn disables(&self, id: &str) -> bool {
        self.disables_up_to(id, Scope::Local)
    }

    /// Whether the rule is off for a denial that the table at `origin` asks for, through its
    /// `secrets`, `read_only` or `protected_branches`. A later file cannot switch that off.
    pub fn disables_for(&self, id: &str, origin: &Origin) -> bool {
        self.disables_up_to(id, origin.scope)
    }

    /// Whether this built-in denial asks instead. `origin` is as for [`Self::disables_for`].
    pub fn asks_instead(&self, id: &str, origin: Option<&Origin>) -> bool {
        let last = origin.map_or(Scope::Local, |origin| origin.scope);
        self.entitled(last).any(|table| lists(&table.ask, id))
    }

    fn disables_up_to(&self, id: &str, last: Scope) -> bool {
        // A file that wants to be asked has not agreed to silence.
        let asking = self.tables.iter().find(|table| lists(&table.ask, id));
        let last = asking.map_or(last, |table| table.origin.scope.min(last));
        self.entitled(last).any(|table| lists(&table.disable, id))
    }

    /// The tables that may weaken a rule: those up to the scope `last`, and none after `strict`.
    fn entitled(&self, last: Scope) -> impl Iterator<Item = &Entry<GuardTable>> {
        let strict = self.tables.iter().find(|table| table.strict);
        let last = strict.map_or(last, |table| table.origin.scope.min(last));
        (self.tables.iter()).filter(move |table| table.origin.scope <= last)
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

fn lists(ids: &[String], id: &str) -> bool {
    ids.iter().any(|listed| listed.eq_ignore_ascii_case(id))
}
