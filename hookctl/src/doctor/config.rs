//! What keeps the entries of `hooks.toml` from working.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hook_policies::PACKAGE_BINS;
use hook_project::config::{Config, Entry, closest};

use super::line::{self, Setting, Start};
use crate::diagnosis::{Diagnosis, Place};
use crate::scopes::{self, Idle, Scopes};

/// The packages of a monorepo lie no deeper.
const PACKAGE_DEPTH: usize = 4;

pub fn check(scopes: &Scopes) -> Vec<Diagnosis> {
    let config = scopes.project.config();
    let mut findings = errors(config);
    findings.extend(idle_entries(scopes));

    let root = scopes.project.root();
    let tools: Vec<_> = config.formatters.iter().chain(&config.linters).collect();
    let bins = if tools.is_empty() {
        Vec::new()
    } else {
        package_bins(root)
    };
    for tool in tools {
        findings.extend(run_line(
            scopes,
            tool,
            &tool.run,
            &tool.dir,
            Some(&bins),
            "The files that the agent writes go without it.",
        ));
    }
    for check in &config.checks {
        findings.extend(run_line(
            scopes,
            check,
            &check.run,
            &check.dir,
            None,
            "The check cannot run, so it proves nothing.",
        ));
    }
    for entry in &config.contexts {
        let effect = "The agent does not get this context.";
        if let Some(run) = &entry.run {
            findings.extend(run_line(scopes, entry, run, &entry.dir, None, effect));
        }
        let in_home = |file: &str| {
            Some(
                scopes
                    .project
                    .environment()
                    .home()
                    .join(file.strip_prefix("~/")?),
            )
        };
        let path =
            |file: &str| in_home(file).unwrap_or_else(|| folder(root, &entry.dir).join(file));
        if let Some(file) = entry.file.as_ref().filter(|file| !path(file).exists()) {
            let finding = Diagnosis::warning(
                "missing-file",
                place_of(entry, file),
                format!("`{file}` does not exist"),
            );
            findings.push(
                finding
                    .effect(effect)
                    .fix("Correct the path, or remove the entry."),
            );
        }
    }
    findings
}

pub fn errors(config: &Config) -> Vec<Diagnosis> {
    let mut findings = Vec::new();
    for error in config.validate() {
        let effect = if config.lost_denial() == Some(&error) {
            "That part does not apply, so each call that does more than read asks. The rest applies."
        } else {
            "That part does not apply. The rest does."
        };
        let finding = Diagnosis::fault("hooks-toml", (&error.origin).into(), &error.cause);
        findings.push(finding.effect(effect).fix("Correct that line."));
    }
    let on_changes = || hook_guard::weakening::RULES.iter().map(|rule| rule.id);
    let ids = || hook_guard::rules().map(|rule| rule.id).chain(on_changes());
    for table in &config.guard.tables {
        for id in (table.disable.iter().chain(&table.ask))
            .filter(|id| !ids().any(|known| known.eq_ignore_ascii_case(id)))
        {
            let fix = closest(id, ids()).map_or(
                "`hookctl explain COMMAND` names the rule that stops a command.".to_owned(),
                |meant| format!("Did you mean `{meant}`?"),
            );
            let finding = Diagnosis::fault(
                "hooks-toml",
                place_of(table, id),
                format!("`{id}` is not a built-in rule"),
            );
            findings.push(finding.effect("No rule is changed.").fix(fix));
        }
        let guard = &config.guard;
        let not_off = table.disable.iter().filter(|id| !guard.disables(id));
        let not_asking = table.ask.iter().filter(|id| !guard.asks_instead(id, None));
        for id in not_off.chain(not_asking) {
            let finding = Diagnosis::warning(
                "hooks-toml",
                place_of(table, id),
                format!("`{id}` is held by `strict` or `ask` in an earlier file"),
            );
            findings.push(
                finding
                    .effect("The rule stays as it is.")
                    .fix("Remove it here, or change that file."),
            );
        }
    }
    findings
}

/// Warnings only: in CI, the user-wide install or the plugin that serves the file is not there.
fn idle_entries(scopes: &Scopes) -> Vec<Diagnosis> {
    let rules = scopes::rules(scopes.project.config());
    let cases = [
        (
            Idle::Unregistered,
            "not-registered",
            "none of hookctl's hooks runs at",
            "Run `hookctl init`, unless a program of your own reads this file.",
        ),
        (
            Idle::Untrusted,
            "not-trusted",
            "this project's commands are not trusted at",
            "Run `hookctl trust`.",
        ),
    ];
    let describe = |(idle, kind, problem, fix)| {
        let idle: Vec<_> = rules
            .iter()
            .filter(|rule| scopes.idleness(rule) == Some(idle))
            .collect();
        let mut events: Vec<_> = idle.iter().map(|rule| rule.event.name()).collect();
        events.sort_unstable();
        events.dedup();
        let finding = Diagnosis::warning(
            kind,
            idle.first()?.origin.into(),
            format!("{problem} {}", events.join(", ")),
        );
        Some(
            finding
                .effect("The entries for these events do nothing.")
                .fix(fix),
        )
    };
    cases.into_iter().filter_map(describe).collect()
}

/// Only formatters and linters have `bins`.
fn run_line<T>(
    scopes: &Scopes,
    entry: &Entry<T>,
    run: &str,
    dir: &Option<String>,
    bins: Option<&[PathBuf]>,
    effect: &str,
) -> Vec<Diagnosis> {
    let root = scopes.project.root();
    if let Some(name) = dir.as_ref().filter(|_| !folder(root, dir).is_dir()) {
        let finding = Diagnosis::fault(
            "missing-file",
            place_of(entry, name),
            format!("`{name}` is not a folder"),
        );
        return vec![
            finding
                .effect(effect)
                .fix("Correct `dir`. It is read from the project's root."),
        ];
    }
    let inherited = hook_project::process::shell_search_path(scopes.search_path());
    let folders = bins
        .into_iter()
        .flatten()
        .cloned()
        .chain(std::env::split_paths(&inherited));
    let search_path: OsString = std::env::join_paths(folders).unwrap_or_else(|_| inherited.clone());
    let setting = Setting {
        dir: folder(root, dir),
        home: scopes.project.environment().home().to_owned(),
        env: BTreeMap::from([(
            "CLAUDE_PROJECT_DIR".to_owned(),
            scopes.start.display().to_string(),
        )]),
        search_path,
        start: if bins.is_some() {
            Start::Offline
        } else {
            Start::Shell
        },
    };
    let place = place_of(entry, run);
    let needs = line::needs(&run.replace("{file}", "$HOOK_FILE"), &setting);
    needs
        .iter()
        .filter_map(|need| Some(need.finding(&place)?.effect(effect)))
        .collect()
}

fn folder(root: &Path, dir: &Option<String>) -> PathBuf {
    hook_project::paths::normalize(&root.join(dir.as_deref().unwrap_or_default()))
}

fn place_of<T>(entry: &Entry<T>, value: &str) -> Place {
    (&entry.error_in(value, "").origin).into()
}

/// Where the project's packages keep their own tools, which formatters and linters use first.
fn package_bins(root: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.max_depth(Some(PACKAGE_DEPTH)).filter_entry(|entry| {
        entry.path().is_dir() && !hook_project::generated::is_skipped(entry.path())
    });
    let packages = walk.build().flatten().map(ignore::DirEntry::into_path);
    let folders = packages.chain(root.ancestors().skip(1).map(Path::to_owned));
    folders
        .flat_map(|dir| PACKAGE_BINS.map(|bin| dir.join(bin)))
        .filter(|bin| bin.is_dir())
        .collect()
}
