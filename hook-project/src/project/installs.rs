//! With a project, a user-wide and a plugin install together, the host starts each program up to
//! three times for one event. Each reads the settings to learn whether it is the one to work,
//! and how long it has.

use std::time::Duration;

use hook_core::Host;
use hook_core::event::EventKind;
use hook_core::settings::{Handler, Settings};
use serde::Deserialize;
use serde_json::Value;

use super::hosts::{self, Registered, Skipped};
pub use super::launch::{Launch, PROGRAMS, is_dangling};
use crate::Install;
use crate::project::Project;
use crate::settings::Layer;

/// What the host gives a handler that names no `timeout`, in seconds.
const HOST_TIMEOUT: f64 = 600.0;

pub(super) fn is_outranked(project: &Project, event: EventKind) -> bool {
    let own = project.environment().install();
    own != Install::Project && registrations(project, event).any(|(other, _)| other < own)
}

/// How long the host lets this program run, if the settings register it.
pub fn registered_timeout(project: &Project, event: EventKind) -> Option<Duration> {
    registrations(project, event)
        .filter(|(install, _)| *install == project.environment().install())
        .filter_map(|(_, own)| {
            Duration::try_from_secs_f64(own.timeout.unwrap_or(HOST_TIMEOUT)).ok()
        })
        .min()
}

/// The handlers by which this session's host starts this program.
fn registrations(project: &Project, event: EventKind) -> impl Iterator<Item = (Install, Handler)> {
    let program = project.environment().program();
    let handlers = match project.environment().host() {
        host if hosts::OTHERS.contains(&host) => run_by(host, project, event),
        _ => run_by_claude(project, event),
    };
    (handlers.into_iter())
        .filter_map(move |handler| Some((Launch::among(&handler, &[program?])?.install, handler)))
}

/// A file that the host ignores has none.
fn run_by_claude(project: &Project, event: EventKind) -> Vec<Handler> {
    let files = project.settings_files().into_iter();
    let mut files: Vec<_> = files
        .filter_map(|file| Some((file.layer, file.read().ok()?)))
        .collect();
    if runs_only_managed_hooks(&files) {
        files.retain(|(layer, _)| *layer == Layer::Managed);
    }
    let groups = files.into_iter().flat_map(|(_, content)| {
        let mut settings = Settings::deserialize(content).unwrap_or_default();
        settings.hooks.remove(event.name()).unwrap_or_default()
    });
    groups.flat_map(|group| group.hooks).collect()
}

/// Whether there are managed hooks, and a setting switches all others off. The managed copy must
/// then not leave its work to the project's.
fn runs_only_managed_hooks(files: &[(Layer, Value)]) -> bool {
    let managed = || files.iter().filter(|it| it.0 == Layer::Managed);
    let shuts_out = |content: &Value| {
        let strict = &content["strictPluginOnlyCustomization"];
        content["allowManagedHooksOnly"] == true
            || *strict == true
            || (strict.as_array()).is_some_and(|all| all.contains(&"hooks".into()))
    };
    let mut switches = (files.iter()).filter_map(|it| it.1["disableAllHooks"].as_bool());
    managed().any(|it| it.1.get("hooks").is_some())
        && (managed().any(|it| shuts_out(&it.1)) || switches.next_back() == Some(true))
}

fn run_by(host: Host, project: &Project, event: EventKind) -> Vec<Handler> {
    let environment = project.environment();
    let mut hooks = hosts::load(environment, host, project.started_in()).hooks;
    hooks.retain(|hook| hook.event.and_then(|it| host.event_name(it)) == host.event_name(event));
    // This program runs. If its own hook has had no review, the session was told to need none.
    let is_own = |hook: &&Registered| {
        let launch = environment
            .program()
            .and_then(|it| Launch::among(&hook.handler, &[it]));
        launch.is_some_and(|launch| launch.install == environment.install())
    };
    let own: Vec<_> = hooks
        .iter()
        .filter(is_own)
        .map(|hook| hook.skipped)
        .collect();
    let unreviewed = Some(Skipped::Unreviewed);
    let needs_no_review = own.contains(&unreviewed) && !own.contains(&None);
    hooks.retain(|hook| hook.skipped.is_none() || needs_no_review && hook.skipped == unreviewed);
    hooks.into_iter().map(|hook| hook.handler).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Scratch;

    fn settings(command: &str, args: &[&str]) -> String {
        let handler = json!({"type": "command", "command": command, "args": args});
        json!({"hooks": {"Stop": [{"hooks": [handler]}]}}).to_string()
    }

    fn standing_down(scratch: &Scratch, event: EventKind) -> [bool; 3] {
        [Install::Project, Install::User, Install::Plugin].map(|install| {
            let environment = scratch
                .environment()
                .with_program("hook-stop")
                .with_install(install);
            environment.project("").stands_down(event)
        })
    }

    #[test]
    fn the_project_outranks_the_user_who_outranks_a_plugin() {
        let scratch = Scratch::new();
        assert_eq!(
            standing_down(&scratch, EventKind::Stop),
            [false, false, false]
        );
        scratch.write(
            scratch.home().join(".claude/settings.json"),
            settings("hook-stop", &["--user"]),
        );
        assert_eq!(
            standing_down(&scratch, EventKind::Stop),
            [false, false, true]
        );
        scratch.write(
            ".claude/settings.local.json",
            settings("${CLAUDE_PROJECT_DIR}/bin/hook-stop.exe", &[]),
        );
        assert_eq!(
            standing_down(&scratch, EventKind::Stop),
            [false, true, true]
        );
        assert_eq!(
            standing_down(&scratch, EventKind::SubagentStop),
            [false, false, false]
        );
    }

    #[test]
    fn a_managed_copy_works_where_the_projects_is_switched_off() {
        for (managed, local, stands_down) in [
            ("", "{}", true),
            (r#""allowManagedHooksOnly": true,"#, "{}", false),
            (
                r#""strictPluginOnlyCustomization": ["hooks"],"#,
                "{}",
                false,
            ),
            (
                r#""strictPluginOnlyCustomization": ["skills"],"#,
                "{}",
                true,
            ),
            ("", r#"{"disableAllHooks": true}"#, false),
            ("", r#"{"allowManagedHooksOnly": true}"#, true),
        ] {
            let scratch = Scratch::new();
            scratch.write(".claude/settings.json", settings("hook-stop", &[]));
            scratch.write(".claude/settings.local.json", local);
            scratch.write(
                (scratch.environment().managed_dir()).join("managed-settings.json"),
                settings("hook-stop", &["--user"]).replacen('{', &format!("{{{managed}"), 1),
            );
            let [_, as_user, _] = standing_down(&scratch, EventKind::Stop);
            assert_eq!(as_user, stands_down, "{managed} {local}");
        }
    }

    #[test]
    fn settings_that_start_nothing_of_ours_outrank_nobody() {
        let scratch = Scratch::new();
        for text in [
            settings("my-hook-stop", &[]),
            settings("hook-stop", &[]) + ",",
            settings("hook-stop", &[]).replacen('{', r#"{"verbose": "yes", "#, 1),
        ] {
            scratch.write(".claude/settings.json", text);
            assert_eq!(
                standing_down(&scratch, EventKind::Stop),
                [false, false, false]
            );
        }
    }
}
