//! Files of hooks or rules that stand where nothing reads them.

use std::path::{Path, PathBuf};

use hook_project::config::{Config, Scope};
use hook_project::settings::read_json;
use hook_project::{file, paths};
use serde_json::Value;

use crate::diagnosis::{Diagnosis, Place, misspelling_of};
use crate::scopes::Scopes;

/// Only a plugin keeps its hooks in a file of this name.
const OF_PLUGINS: [&str; 2] = [".claude/hooks.json", ".claude/hooks/hooks.json"];

const RULES_FILES: [&str; 2] = ["hooks.toml", "hooks.local.toml"];

/// Where a rules file gets put by mistake, apart from `.claude`, its folders and its misspellings.
const NEAR: [&str; 5] = [".hooks", ".config", ".codex", ".gemini", ".github"];

/// A file with one of these in its name is not meant to be read.
const SPARE: &str = "example sample template tmpl dist bak backup old orig disabled off";

/// A file with one of these tables is ours, and not another tool's.
const TABLES: [&str; 9] = [
    "guard", "rule", "format", "lint", "check", "context", "skill", "learning", "journal",
];

pub fn check(scopes: &Scopes) -> Vec<Diagnosis> {
    let mut findings = hooks_files(scopes);
    let own = scopes.project.root().join(".claude");
    let users = scopes.project.environment().config_dir();
    let root = scopes.project.root();
    let is_near = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == "claude" || NEAR.contains(&&*name) || misspelling_of(&name, [".claude"]).is_some()
    };
    let near = entries(root).filter(is_near).chain(entries(&own));
    let near = near
        .chain([root.to_owned(), own.clone()])
        .map(|folder| (folder, &*own));
    for (folder, proper) in near.chain([(users.to_owned(), users)]) {
        findings.extend(entries(&folder).filter_map(|path| rules_file(scopes, &path, proper)));
    }
    findings
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Warnings only: a script may merge such a file into the settings.
fn hooks_files(scopes: &Scopes) -> Vec<Diagnosis> {
    let named = named_by_plugins(&scopes.start);
    let files = OF_PLUGINS.iter().map(|file| scopes.start.join(file));
    let unread = files.filter(|file| {
        read_json(file).is_object()
            && !named.contains(file)
            && scopes.hooks.iter().all(|hook| hook.place.file != *file)
    });
    let describe = |file: PathBuf| {
        Diagnosis::warning(
            "unread-file",
            Place::new(&file, 1),
            "the host does not read this file",
        )
        .effect("Its hooks never run.")
        .fix("Move them to `hooks` in .claude/settings.json.")
    };
    unread.map(describe).collect()
}

/// The hooks files of the plugins that this project publishes.
fn named_by_plugins(start: &Path) -> Vec<PathBuf> {
    let manifest = |root: &Path| read_json(&root.join(".claude-plugin/plugin.json"));
    let roots = [start.to_owned(), start.join(".claude")].into_iter();
    let mut plugins: Vec<_> = roots.map(|root| (manifest(&root), root)).collect();
    let market = read_json(&start.join(".claude-plugin/marketplace.json"));
    for entry in market["plugins"].as_array().into_iter().flatten() {
        plugins.extend(
            entry["source"]
                .as_str()
                .map(|source| (entry.clone(), start.join(source))),
        );
    }
    let files = |(manifest, root): (Value, PathBuf)| {
        let listed = manifest["hooks"].as_array().into_iter().flatten();
        let names = listed.chain([&manifest["hooks"]]).filter_map(Value::as_str);
        let names = names.chain(manifest.is_object().then_some("hooks/hooks.json"));
        Vec::from_iter(names.map(|name| paths::normalize(&root.join(name))))
    };
    plugins.into_iter().flat_map(files).collect()
}

fn rules_file(scopes: &Scopes, path: &Path, proper: &Path) -> Option<Diagnosis> {
    let name = path.file_name()?.to_str()?;
    // Some editors add `.txt` without showing it.
    let bare = name.trim_start_matches('.').trim_end_matches(".txt");
    let is_it = |own: &&str| *own == bare || own.strip_suffix(".toml") == Some(bare);
    let misspelt = RULES_FILES
        .into_iter()
        .find(is_it)
        .or_else(|| misspelling_of(bare, RULES_FILES));
    let mut parts = bare.split(['.', '-', '_']);
    let is_spare = bare.ends_with('~') || parts.any(|part| SPARE.split(' ').any(|it| it == part));
    let may_be_meant =
        bare.contains("hook") || (bare.ends_with(".toml") && path.starts_with(proper));
    let meant = misspelt
        .or((may_be_meant && !is_spare).then(|| RULES_FILES[usize::from(bare.contains("local"))]))?;
    let real = dunce::canonicalize(path).ok()?;
    let is_read = |(_, read): &(_, PathBuf)| dunce::canonicalize(read).is_ok_and(|it| it == real);
    let text = file::read_to_string(path).ok()?;
    let mut headers = text
        .lines()
        .filter_map(|line| line.trim_start_matches('\u{feff}').trim().strip_prefix('['));
    let is_ours = headers.any(|it| {
        TABLES.contains(
            &it.trim_start_matches('[')
                .split([']', '.'])
                .next()
                .unwrap_or(it),
        )
    });
    // Under a name that is not close to ours, only a file that would load is taken for ours.
    let would_load = || {
        Config::parse(Scope::Project, path, &text)
            .validate()
            .is_empty()
    };
    let is_ours = is_ours && (misspelt.is_some() || would_load());
    (is_ours && !scopes.project.config().files.iter().any(is_read)).then(|| {
        Diagnosis::fault(
            "unread-file",
            Place::new(path, 1),
            "no hook reads a rules file of this name or in this place",
        )
        // Beside a file that is read, it may be a draft or a template.
        .fault_if(!proper.join(meant).exists())
        .effect("Its rules, formatters and checks do nothing.")
        .fix(format!(
            "Move what it holds to {}.",
            proper.join(meant).display()
        ))
    })
}
