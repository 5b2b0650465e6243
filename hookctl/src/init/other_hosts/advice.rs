//! What only the person can do in these hosts, and which of them they use.

use hook_core::Host;
use hook_project::Environment;
use hook_project::config::Scope;
use hook_project::git::Repository;
use hook_project::hosts::{self, OTHERS, Skipped};
use hook_project::installs::Launch;
use hook_project::settings::Layer;

use super::Plan;
use crate::init::target::{Target, program_of};
use crate::scopes::place_of_fault;

/// Whether this person has the host.
pub fn is_installed(environment: &Environment, host: Host) -> bool {
    hosts::user_dir(environment, host).is_dir() || environment.on_path(program_of(host)).is_some()
}

/// What the person can do so that the host runs a hook.
pub fn how_to_enable(host: Host, skipped: Skipped) -> String {
    let program = program_of(host);
    match skipped {
        Skipped::Untrusted if host == Host::Codex => "Start `codex` in the project once. Trust the folder, and review the hooks when it asks.".into(),
        Skipped::Untrusted => {
            format!("Start `{program}` in the project once, and trust the folder when it asks.")
        }
        Skipped::Unreviewed => format!(
            "Start `{program}` once, and review the hooks when it asks. It asks again after any change to them."
        ),
        Skipped::Disabled => {
            let setting = match host {
                Host::Codex => "`features.hooks`, or `enabled` under `hooks.state`,",
                Host::Gemini => "`hooksConfig`",
                _ => "`disableAllHooks`",
            };
            format!("Look for {setting} in the host's settings.")
        }
    }
}

pub(super) fn still_to_do(target: &Target, notes: &mut Vec<String>, faults: &mut Vec<String>) {
    let (host, is_users) = (target.host, target.scope == Scope::User);
    let mut loaded = hosts::load(&Environment::default(), host, &target.root);
    loaded.hooks.retain(|hook| {
        (hook.layer == Layer::User) == is_users && Launch::stock(&hook.handler).is_some()
    });
    let has = |why| loaded.hooks.iter().any(|hook| hook.skipped == Some(why));
    let advise = |what: &str, why| format!("{what} {}", how_to_enable(host, why));
    // After a dry run there may be nothing to look at.
    let is_new = loaded.hooks.is_empty();
    let step = match has(Skipped::Untrusted) || is_new && !is_users {
        true => Some(Skipped::Untrusted),
        false => (host == Host::Codex && (is_new || has(Skipped::Unreviewed)))
            .then_some(Skipped::Unreviewed),
    };
    notes.extend(step.map(|why| {
        let what = match host {
            Host::Codex => "Codex skips each hook that you have not reviewed, and `codex exec` does not say so.".into(),
            _ => format!("{host} runs a project's hooks only in a folder that you trust."),
        };
        advise(&what, why)
    }));
    if has(Skipped::Disabled) {
        faults.push(advise(
            &format!("The hooks are switched off in {host}."),
            Skipped::Disabled,
        ));
    }
    // A dry run has not taken the mark out of the host's own file.
    loaded
        .broken
        .retain(|it| it.file == target.settings && !(target.dry_run && it.cause == hosts::HAS_BOM));
    for broken in &loaded.broken {
        let effect = match broken.drops_file {
            true => "ignores the whole file until that is fixed, and no hook in it runs",
            false => "skips that handler",
        };
        let (file, line) = (broken.file.display(), place_of_fault(broken).line);
        faults.push(format!("{file}:{line}: {}. {host} {effect}.", broken.cause));
    }
    let top = Repository::discover(&target.root).filter(|git| git.top() != target.root);
    match (host, top) {
        _ if is_users => {}
        (Host::Gemini, _) => notes.push("Gemini CLI runs these hooks only when it starts in this folder, and not in a subfolder. With --user they run everywhere.".into()),
        (Host::Copilot, Some(git)) => faults.push(format!(
            "Copilot CLI reads hooks only at the top of the repository. Run this in {}.",
            git.top().display()
        )),
        _ => {}
    }
}

/// Why Copilot CLI has a file of its own beside Claude Code's settings, or why it has none.
pub(super) fn copilots_file(target: &Target) -> Option<String> {
    super::reads_claudes_hooks(target).then(|| match super::refusal_of_claudes(target) {
        None => "Copilot CLI runs the hooks in .claude/settings.json, so it needs no file of its own.".into(),
        Some(broken) => format!(
            "Copilot CLI has a file of its own, because it does not load .claude/settings.json (line {}: {}). If you change that, run `hookctl init` again, or each hook runs twice.",
            place_of_fault(&broken).line,
            broken.cause,
        ),
    })
}

/// Copilot CLI reads the local settings for Claude Code as well as its own file.
pub fn doubled_in_copilot(target: &Target) -> Option<String> {
    let copilots = super::location(&target.of_host(Host::Copilot));
    (target.scope == Scope::Local && copilots.is_some()).then(|| {
        "Copilot CLI now runs each hook twice: from .github/hooks and from your local settings. \
         `hookctl init` without --local leaves one set for both hosts."
            .into()
    })
}

/// Names the hosts that are in use here and that this install does not reach.
pub fn unregistered_hosts(target: &Target, plan: &Plan) -> Option<String> {
    let environment = Environment::default();
    let is_missed = |&host: &Host| {
        let marks: &[&str] = match host {
            Host::Codex => &[".codex"],
            Host::Gemini => &[".gemini", "GEMINI.md"],
            _ => &[".github/copilot", ".github/hooks"],
        };
        let is_used = is_installed(&environment, host)
            || target.scope != Scope::User && marks.iter().any(|it| target.root.join(it).exists());
        is_used && !plan.covers(host)
    };
    let found: Vec<_> = OTHERS.into_iter().filter(is_missed).collect();
    let names: Vec<_> = found.iter().map(ToString::to_string).collect();
    let flags: Vec<_> = found.into_iter().map(program_of).collect();
    let scope = if target.scope == Scope::User {
        " --user"
    } else {
        ""
    };
    (!names.is_empty()).then(|| {
        format!(
            "Also found: {}. To set the hooks up there too, run `hookctl init{scope} --host {}`.",
            names.join(", "),
            flags.join(","),
        )
    })
}
