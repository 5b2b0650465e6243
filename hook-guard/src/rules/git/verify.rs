//! Ways around a repository's own hooks.

use std::path::Path;

use hook_project::paths;
use hook_shell::Word;

use super::Git;
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, Manner};
use crate::call::git::Config;
use crate::rules::{Findings, Rule, Verdict};

pub(super) static SKIP_HOOKS: Rule = Rule {
    id: "git-skip-hooks",
    verdict: Verdict::Deny,
    reason: "This skips or switches off the repository's own hooks.",
    instead: "Let them run, and mend what they report.",
    stops: &[
        "git commit -nm wip",
        "git push --no-verify",
        "HUSKY=0 git commit -m wip",
        "git -c core.hooksPath=/dev/null commit -m wip",
    ],
    passes: &[
        "git commit -m 'Explain --no-verify'",
        "git push -n",
        "git config core.hooksPath .githooks",
    ],
};

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let is_hooks_path = |word: &Word| {
        word.text()
            .to_ascii_lowercase()
            .trim_start_matches('\'')
            .starts_with("core.hookspath")
    };
    let read = &git.arguments;
    let skips = if git.verb == "config" {
        let mut from_key = read.operands.iter().skip_while(|word| !is_hooks_path(word));
        let disables = |value: &Word| {
            matches!(&*value.text().to_lowercase(), "" | "/dev/null" | "nul")
                || value.text().starts_with("/tmp")
        };
        let unsets = git
            .args
            .iter()
            .any(|arg| fits("--unset*|unset", arg.text()));
        let is_set = || Config::of(call, git).get("core.hooksPath").is_some();
        from_key.next().is_some() && from_key.next().map_or_else(|| unsets && is_set(), disables)
    } else {
        let switches_off = |(name, value): (&str, &Word)| match name {
            "HUSKY" | "LEFTHOOK" => matches!(value.known(), Some("0" | "false")),
            "SKIP"
            | "HUSKY_SKIP_HOOKS"
            | "LEFTHOOK_EXCLUDE"
            | "OVERCOMMIT_DISABLE"
            | "SKIP_SIMPLE_GIT_HOOKS" => !value.text().is_empty(),
            _ => name.starts_with("GIT_CONFIG_") && is_hooks_path(value),
        };
        let is_dry = read.has("dry-run");
        !is_dry
            && (read.has("no-verify")
                || git
                    .global
                    .values("c")
                    .chain(git.global.values("config-env"))
                    .any(is_hooks_path)
                || git.run.assignments().any(switches_off))
    };
    if skips {
        findings.add(&SKIP_HOOKS, git.run);
    }
}

/// Uninstalling, deleting or replacing a hook, or taking away its right to run.
pub(super) fn check_removal(call: &Call, findings: &mut Findings) {
    for run in call.runs() {
        if matches!(&*run.program, "pre-commit" | "lefthook" | "husky") && run.args == ["uninstall"]
        {
            findings.add(&SKIP_HOOKS, run);
        }
    }
    for file_use in &call.uses {
        let takes_away = |mode| fits("*-x|000|400|444|600|644|664|0600|0644", mode);
        let disables = || match file_use.effect {
            Effect::Delete | Effect::Move => true,
            Effect::Permissions => file_use.modes().any(takes_away),
            // Installing a copy of the project's own hook is not a way around it.
            Effect::Write => {
                !matches!(file_use.manner, Manner::Generate | Manner::Copy)
                    && !file_use.word.text().contains(".husky")
                    && file_use.paths().iter().any(|path| path.exists())
            }
            _ => false,
        };
        let is_hook = |path: &str| path.contains(".git/hooks") && !path.ends_with(".sample");
        let is_husky = |path: &Path| {
            let inside = path.strip_prefix(call.project.work_tree());
            inside.is_ok_and(|inside| inside.starts_with(".husky")) && path.exists()
        };
        let names_hook = || {
            let mut named = file_use.paths().iter();
            is_hook(file_use.word.text())
                || named.any(|path| is_hook(&paths::with_slashes(path)) || is_husky(path))
        };
        if (file_use.effect.changes() || file_use.effect == Effect::Permissions)
            && names_hook()
            && disables()
            && !file_use.paths().iter().any(|path| call.is_temp(path))
        {
            findings.add(&SKIP_HOOKS, file_use);
        }
    }
}
