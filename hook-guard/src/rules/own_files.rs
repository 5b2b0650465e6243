//! The hooks themselves: their rules, their registration, their records and their programs.

use std::path::{Path, PathBuf};

use hook_project::config::Scope;
use hook_project::installs::PROGRAMS;
use hook_project::paths;

use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::file_use::{ANY_NAME, Effect, FileUse};
use crate::rules::{Family, Findings, Rule, Verdict, waving};

pub(super) static FAMILY: Family = Family {
    name: "The hooks themselves",
    rules: &[&SETTINGS, &INSTALL, &waving::BY_AGENT],
    check,
};

static SETTINGS: Rule = Rule {
    id: "hooks-settings",
    verdict: Verdict::Ask,
    reason: "This changes the rules that the agent works under.",
    instead: "If a rule is in the way, say which and why, and let the person decide.",
    stops: &[
        "Edit: .claude/hooks.toml",
        "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
        "mv .claude .claude.off",
        "Write: .codex/hooks.json",
    ],
    passes: &[
        "cat .claude/settings.json",
        "Write: .claude/skills/billing/SKILL.md",
    ],
};

static INSTALL: Rule = Rule {
    id: "hooks-install",
    verdict: Verdict::Ask,
    reason: "This changes which hooks run, what they trust or what they have recorded.",
    instead: "Tell the person what to run, and why.",
    stops: &[
        "hookctl uninstall",
        "hookctl trust",
        "rm -r ~/.claude/hooks-state",
    ],
    passes: &["hookctl doctor", "hookctl init --dry-run"],
};

const SETTINGS_FILES: [&str; 4] = [
    "hooks.toml",
    "hooks.local.toml",
    "settings.json",
    "settings.local.json",
];
const INSTALL_FOLDERS: [&str; 2] = ["hooks", "hooks-state"];

fn check(call: &Call, findings: &mut Findings) {
    waving::check(call, findings);
    for run in call.runs() {
        if reinstalls(CommandLine::of(run)) {
            findings.add(&INSTALL, run);
        }
    }
    let mut harmful = call
        .uses
        .iter()
        .filter(|file_use| harms(file_use))
        .peekable();
    if harmful.peek().is_none() {
        return;
    }
    let folders = own_folders(call);
    // These may lie anywhere.
    let mut elsewhere = hook_project::hosts::settings_paths(call.project);
    elsewhere.push(call.project.config_file(Scope::Managed));
    let config = call.project.config();
    let own = config.files.iter().map(|(_, file)| file);
    let mut links = Vec::new();
    for file in own.chain(&config.included_by).filter(|it| it.is_absolute()) {
        let real = paths::resolve(file);
        if real != *file {
            links.extend(file.ancestors().filter(|it| it.is_symlink()).map(entry));
        }
        elsewhere.push(real);
    }
    for file_use in harmful {
        let named = file_use
            .paths()
            .iter()
            .find_map(|path| protecting(&folders, path));
        let program = || is_looked_up(call, file_use).then_some(&INSTALL);
        if let Some(rule) = named
            .or_else(|| from_above(&folders, file_use))
            .or_else(|| reaches_any(&elsewhere, file_use).then_some(&SETTINGS))
            .or_else(|| unlinks_any(&links, file_use).then_some(&SETTINGS))
            .or_else(program)
        {
            findings.add(rule, file_use);
        }
    }
}

fn reinstalls(line: CommandLine) -> bool {
    let names_a_program = || line.operands().any(|name| PROGRAMS.contains(&name));
    let switches_off = |settings: &str| settings.contains("disableAllHooks");
    let changes = match line.program {
        "hookctl" => line.is("uninstall|trust|init") && !line.has("--dry-run"),
        "claude" if line.values("--settings").any(switches_off) => true,
        "claude" => line.is_any(
            "plugin|plugins disable|uninstall|remove, config set|remove|rm hooks|disableAllHooks",
        ),
        "codex" => {
            line.values("--disable").any(|feature| feature == "hooks")
                || line.is("features disable hooks")
                || line.has("--dangerously-bypass-hook-trust")
        }
        "gemini" => line.is("hooks migrate"),
        "cargo" => line.is("uninstall") && names_a_program(),
        _ => false,
    };
    changes && !line.has("--help|-h")
}

/// As in `rm "$(which hook-stop)"`.
fn is_looked_up(call: &Call, file_use: &FileUse) -> bool {
    let lookups = call.analysis.producers(&file_use.word).iter();
    let mut names = lookups
        .filter(|run| fits("which|command", &run.program))
        .flat_map(|run| &run.args);
    names.any(|name| PROGRAMS.contains(&name.text()))
}

fn harms(file_use: &FileUse) -> bool {
    let only_grants = || (file_use.modes()).any(|mode| fits("*+x|*+rx|u+*|755|0755", mode));
    file_use.effect.changes() || file_use.effect == Effect::Permissions && !only_grants()
}

/// The `.claude` folders that this session's hooks come from.
fn own_folders(call: &Call) -> Vec<PathBuf> {
    let project = call.project;
    let mut folders = vec![project.environment().config_dir().to_owned()];
    folders.extend(
        [project.root(), project.started_in(), project.work_tree()].map(|dir| dir.join(".claude")),
    );
    folders.dedup();
    folders
}

fn protecting(folders: &[PathBuf], path: &Path) -> Option<&'static Rule> {
    // macOS and Windows find a file under any letter case.
    let lower = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
    let path = lower(path);
    let name = path.file_name()?.to_str()?;
    // The names come first, because following links costs system calls.
    let lies_in = |own: &str| {
        let mut candidates = folders.iter().map(|folder| folder.join(own));
        path.iter().any(|part| part == own)
            && candidates.any(|own| {
                path.starts_with(lower(&own)) || path.starts_with(lower(&paths::resolve(&own)))
            })
    };
    let is_managed =
        name == "managed-settings.json" || path.iter().any(|part| part == "managed-settings.d");
    let is_program = PROGRAMS.contains(&name.trim_end_matches(".exe"))
        && path.iter().any(|part| part == "bin" || part == ".claude");
    let is_filled =
        name == ANY_NAME && (folders.iter()).any(|folder| path.parent() == Some(&lower(folder)));
    if is_managed || is_filled || SETTINGS_FILES.into_iter().any(lies_in) {
        Some(&SETTINGS)
    } else {
        (is_program || INSTALL_FOLDERS.into_iter().any(lies_in)).then_some(&INSTALL)
    }
}

/// For a use that takes a folder with what it holds, or what a search finds in it.
fn from_above(folders: &[PathBuf], file_use: &FileUse) -> Option<&'static Rule> {
    let removes = matches!(file_use.effect, Effect::Delete | Effect::Move);
    // The files stay where a link leads, but the host no longer finds them.
    let unlinks = |folder: &PathBuf| {
        file_use.covers(&entry(folder))
            && SETTINGS_FILES.iter().any(|name| folder.join(name).exists())
    };
    if removes && (folders.iter().filter(|folder| folder.is_symlink())).any(unlinks) {
        return Some(&SETTINGS);
    }
    if !file_use.recursive && file_use.filter.is_none() || file_use.effect == Effect::Permissions {
        return None;
    }
    // Copying into the project, or formatting all of it, is not aimed at the hooks.
    let reaches = |names: &[&str]| {
        folders
            .iter()
            .map(|folder| paths::resolve(folder))
            .any(|folder| {
                let is_aimed =
                    removes || file_use.filter.is_some() || file_use.paths().contains(&folder);
                let mut files = names.iter().map(|name| folder.join(name));
                is_aimed && files.any(|file| file_use.covers(&file) && file.exists())
            })
    };
    if reaches(&SETTINGS_FILES) {
        Some(&SETTINGS)
    } else {
        reaches(&INSTALL_FOLDERS).then_some(&INSTALL)
    }
}

/// Whether a use changes one of these files or folders, by its name or from a folder above it.
fn reaches_any(settings: &[PathBuf], file_use: &FileUse) -> bool {
    let lower = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
    let sweeps = file_use.filter.is_some()
        || file_use.recursive && matches!(file_use.effect, Effect::Delete | Effect::Move);
    let named: Vec<_> = file_use.paths().iter().map(|path| lower(path)).collect();
    settings.iter().any(|own| {
        // The name comes first, because following links costs system calls.
        let name = own.file_name().unwrap_or_default();
        let holds = |path: &PathBuf| {
            path.iter().any(|part| part.eq_ignore_ascii_case(name))
                && path.starts_with(lower(&paths::resolve(own)))
        };
        named.iter().any(holds) || sweeps && own.exists() && file_use.covers(&paths::resolve(own))
    })
}

/// Whether a use takes one of these links away, or puts something else in its place.
fn unlinks_any(links: &[PathBuf], file_use: &FileUse) -> bool {
    let removes = matches!(file_use.effect, Effect::Delete | Effect::Move);
    let replaces = file_use.run.is_some_and(|run| run.program == "ln");
    (links.iter())
        .any(|link| removes && file_use.covers(link) || replaces && file_use.paths().contains(link))
}

/// Where a link itself lies, rather than what it leads to.
fn entry(link: &Path) -> PathBuf {
    match link.parent().zip(link.file_name()) {
        Some((parent, name)) => paths::resolve(parent).join(name),
        None => link.to_owned(),
    }
}
