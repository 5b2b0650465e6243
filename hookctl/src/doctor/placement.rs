//! Hooks that are well written, and stand where the host does not run them.

use hook_core::event::EventKind::{SessionEnd, SessionStart, SubagentStart};
use hook_core::settings::Action;
use hook_project::settings::read_json;

use super::matcher::NEVER_RUNS;
use crate::diagnosis::{Diagnosis, Place};
use crate::scopes::{Hook, Scope, Scopes};

/// Only a plugin keeps its hooks in a file of this name.
const UNREAD: [&str; 2] = [".claude/hooks.json", ".claude/hooks/hooks.json"];

/// A type of handler that its event does not take.
pub fn of_handler(hook: &Hook) -> Option<Diagnosis> {
    let kind = match (&hook.handler.action, hook.event) {
        (Action::Prompt { .. }, SessionStart | SessionEnd | SubagentStart) => "prompt",
        (Action::Agent { .. }, SessionStart | SessionEnd | SubagentStart) => "agent",
        (Action::Http { .. }, SessionStart) => "http",
        _ => return None,
    };
    let problem = format!("{} takes no hook of the type `{kind}`", hook.event);
    let finding = Diagnosis::fault("handler-type", hook.place.clone(), problem);
    Some(finding.effect(NEVER_RUNS).fix("Use a `command` hook."))
}

/// Warnings only: a script may merge such a file into the settings.
pub fn of_files(scopes: &Scopes) -> Vec<Diagnosis> {
    let files = UNREAD.iter().map(|file| scopes.start.join(file));
    let unread = files.filter(|file| {
        read_json(file).is_object() && scopes.hooks.iter().all(|hook| hook.place.file != *file)
    });
    let describe = |file: std::path::PathBuf| {
        Diagnosis::warning(
            "unread-file",
            Place::new(&file, 1),
            "the host does not read this file",
        )
        .effect("Its hooks never run.")
        .fix("Move them to `hooks` in .claude/settings.json.")
    };
    unread.map(describe).chain(subfolder(scopes)).collect()
}

fn subfolder(scopes: &Scopes) -> Option<Diagnosis> {
    let hook = scopes.loaded().find(|hook| hook.scope == Scope::Project)?;
    let here = scopes.project.cwd();
    (here != scopes.start).then(|| {
        Diagnosis::warning(
            "subfolder",
            hook.place.clone(),
            format!("{} lies below the folder of these settings", here.display()),
        )
        .effect("A session that starts there loads none of this file's hooks.")
        .fix(format!(
            "Start Claude Code in {}, or run `hookctl init --user`.",
            scopes.start.display()
        ))
    })
}
