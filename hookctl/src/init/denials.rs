//! The `permissions.deny` entries for secrets. `@.env` in a prompt passes every hook, so only the
//! host's own rules can stop it.

use anyhow::Result;
use hook_core::Globs;
use hook_project::config::{Config, Scope};
use jsonc_parser::cst::{CstArray, CstNode};

use super::settings_file::{SettingsFile, array_in, object_in, remove_if_empty};

/// The first entry that `init` adds. Whatever stands before it is the person's own, even if it is
/// spelled like one of ours, so any clone of the project can uninstall exactly.
const FIRST: &str = "Read(~/.claude/.credentials.json)";

const BUILT_IN: &[&str] = &[
    "~/.aws/credentials",
    "~/.ssh/id_ecdsa",
    "~/.ssh/id_ed25519",
    "~/.ssh/id_rsa",
    ".env",
    ".env.*",
    "!.env.example",
    "!.env.*.example",
    "!.env.dist",
    "!.env.sample",
    "!.env.template",
];

/// Adds the entries that are missing, and returns how many.
pub fn add(settings: &SettingsFile, config: &Config, scope: Scope, is_new: bool) -> Result<usize> {
    let list = array_in(&object_in(&settings.root(), "permissions")?, "deny")?;
    let before = list.elements().len();
    let first = first_index(&list).filter(|_| !is_new);
    let present: Vec<_> = list.elements().iter().map(text).collect();
    let theirs = &present[..first.unwrap_or(before)];
    let mut missing = entries(config, scope);
    missing.retain(|entry| !present.contains(entry) && !lifts_one_of(theirs, entry));
    for entry in first
        .is_none()
        .then(|| FIRST.into())
        .into_iter()
        .chain(missing)
    {
        list.append(entry.into());
    }
    // A list that the person keeps on one line stays there.
    if before == 0 {
        list.ensure_multiline();
    }
    Ok(list.elements().len() - before)
}

/// Removes the entries that [`add`] added, and returns how many.
pub fn remove(settings: &SettingsFile, config: &Config, scope: Scope) -> usize {
    let permissions = settings.root().object_value("permissions");
    let list = permissions
        .as_ref()
        .and_then(|object| object.array_value("deny"));
    let first = list.as_ref().and_then(first_index);
    let (Some(permissions), Some(list), Some(first)) = (permissions, list, first) else {
        return 0;
    };
    let known = entries(config, scope);
    let mut ours = list.elements().split_off(first);
    ours.retain(|entry| text(entry) == FIRST || known.contains(&text(entry)));
    let removed = ours.len();
    ours.into_iter().for_each(CstNode::remove);
    remove_if_empty(&permissions, "deny");
    remove_if_empty(&settings.root(), "permissions");
    removed
}

fn entries(config: &Config, scope: Scope) -> Vec<String> {
    // A person's own list does not belong in the settings that the team shares.
    let tables = config.guard.tables.iter().filter(|table| {
        table.origin.scope == scope || (scope, table.origin.scope) == (Scope::Local, Scope::Project)
    });
    let configured = tables.flat_map(|table| table.secrets.patterns());
    // The host reads a leading slash from the settings' own root, which is not the project's
    // for the user's file, and has no exceptions that hold for one list only.
    let configured = configured
        .filter(|glob| !glob.starts_with('!'))
        .map(|glob| match scope {
            Scope::User => glob.trim_start_matches('/'),
            _ => glob,
        });
    let mut entries = Vec::new();
    for glob in BUILT_IN.iter().copied().chain(configured) {
        let entry = format!("Read({glob})");
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    entries
}

/// Whether `entry` is an exception that would open a file which the person has denied.
fn lifts_one_of(theirs: &[String], entry: &str) -> bool {
    let glob = |entry: &'_ str| Some(entry.strip_prefix("Read(")?.strip_suffix(')')?.to_owned());
    let Some(file) = glob(entry).and_then(|glob| Some(glob.strip_prefix('!')?.to_owned())) else {
        return false;
    };
    let mut denied = theirs
        .iter()
        .filter_map(|entry| Globs::new(glob(entry)).ok());
    denied.any(|globs| globs.is_match(&file))
}

fn first_index(list: &CstArray) -> Option<usize> {
    list.elements()
        .iter()
        .rposition(|entry| text(entry) == FIRST)
}

fn text(entry: &CstNode) -> String {
    let literal = entry.as_string_lit();
    literal
        .and_then(|text| text.decoded_value().ok())
        .unwrap_or_default()
}
