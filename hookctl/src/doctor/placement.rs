//! Hooks that are well written, and stand where the host does not run them.

use hook_core::event::EventKind::{SessionEnd, SessionStart, SubagentStart};
use hook_core::settings::Action;

use super::matcher::NEVER_RUNS;
use crate::diagnosis::Diagnosis;
use crate::scopes::{Hook, Scope, Scopes};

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

pub fn subfolder(scopes: &Scopes) -> Option<Diagnosis> {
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
