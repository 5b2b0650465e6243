//! Keeps a running session's hooks switched on.

mod registered;

use std::time::Instant;

use hook_core::event::{
    Common, ConfigChange, ConfigSource, EventKind, SessionSource, SessionStart, Stop,
    UserPromptSubmit,
};
use hook_core::{Answer, Event, Policy, Result};
use hook_project::config::Scope;
use hook_project::log::{self, Action, Decision};
use hook_project::settings::SettingsFile;
use hook_project::state::Record;
use hook_project::{Environment, Install, Project};
use serde::{Deserialize, Serialize};

use self::registered::{OnDisk, Registration};

/// Keeps a change to the settings out of the running session if it would switch the hooks off:
/// `disableAllHooks`, a stock program's registration removed or broken, or a file that no longer
/// loads. Every other change goes through.
///
/// It decides at [`ConfigChange`]. At [`SessionStart`] it notes what is registered. The host shows
/// nothing for a blocked change, so it tells the person at the next [`Stop`] or
/// [`UserPromptSubmit`].
#[derive(Clone, Debug, Default)]
pub struct ConfigGuard {
    environment: Environment,
}

/// What a session runs with.
#[derive(Serialize, Deserialize)]
struct InForce(Vec<Registration>);

impl Record for InForce {
    const KIND: &'static str = "registrations";
    const VERSION: u32 = 1;
}

/// What the person has not been told yet.
#[derive(Serialize, Deserialize)]
struct Notice(String);

impl Record for Notice {
    const KIND: &'static str = "config-notice";
    const VERSION: u32 = 1;
}

impl ConfigGuard {
    /// A guard for this environment rather than the process's.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    fn tell<E: Event>(&self, common: &Common, event: EventKind) -> Result<Answer<E>> {
        let project = self.environment.project(&common.cwd);
        let state = project.state();
        match state.load(&common.session_id) {
            Some(Notice(text)) if !project.stands_down(event) => {
                state.remove::<Notice>(&common.session_id)?;
                Ok(Answer::message(text))
            }
            _ => Ok(Answer::no_opinion()),
        }
    }
}

impl Policy<ConfigChange> for ConfigGuard {
    fn evaluate(&self, change: &ConfigChange) -> Result<Answer<ConfigChange>> {
        let started = Instant::now();
        let project = self.environment.project(&change.common.cwd);
        let user = SettingsFile::of_user(self.environment.config_dir()).path;
        let [shared, local] = SettingsFile::in_project(project.started_in()).map(|file| file.path);
        let (scope, file) = match change.source {
            ConfigSource::UserSettings => (Scope::User, user),
            ConfigSource::ProjectSettings => (Scope::Project, shared),
            ConfigSource::LocalSettings => (Scope::Local, local),
            _ => return Ok(Answer::no_opinion()),
        };
        let (state, session) = (project.state(), &change.common.session_id);
        // The host reloads all files after any change, so one that was kept out earlier would
        // come in with the next.
        let now = OnDisk::read(&project);
        let expected = match state.load(session) {
            Some(InForce(registrations)) => registrations,
            None => presumed(&project, scope),
        };
        let is_lost =
            |earlier: &&Registration| !now.registrations.iter().any(|one| one.covers(earlier));
        let lost = expected.iter().find(is_lost);
        let broken = (now.broken.iter()).find(|(path, _)| *path == file || lost.is_some());
        let (rule, problem) = if let Some(path) = &now.disabled_by {
            (
                "hooks-disabled",
                format!("{} sets `disableAllHooks`", path.display()),
            )
        } else if let Some((path, cause)) = broken {
            (
                "settings-broken",
                format!("{} does not load: {cause}", path.display()),
            )
        } else if let Some(Registration { program, event, .. }) = lost {
            (
                "hooks-unregistered",
                format!("`{program}` would no longer run as it does at {event}"),
            )
        } else {
            // Failing to store costs only precision at the next change.
            let _ = state.save(session, &InForce(now.registrations));
            let _ = state.remove::<Notice>(session);
            return Ok(Answer::no_opinion());
        };

        let file = file.display().to_string();
        let text = format!(
            "The change to {file} was kept out of this session, because it would switch hooks off: \
             {problem} ({rule}). If that is an accident, undo it or run `hookctl init`. To switch \
             them off on purpose, leave the file as it is or run `hookctl uninstall`, then restart \
             Claude Code; `claude --continue` picks the conversation up."
        );
        let _ = state.save(session, &Notice(text.clone()));
        if !project.stands_down(EventKind::ConfigChange) {
            let took = started.elapsed();
            let decision = Decision::new(
                session,
                EventKind::ConfigChange,
                Action::Block,
                rule,
                &file,
                took,
            );
            log::append(&state, &decision);
        }
        Ok(Answer::block(text))
    }
}

/// For a session whose start was not seen: what the changed file must have held, given that this
/// program is running and what `hooks.toml` asks for.
fn presumed(project: &Project, changed: Scope) -> Vec<Registration> {
    let config = project.config();
    let held_them = match (project.environment().install(), changed) {
        (Install::User, Scope::User) | (Install::Project, Scope::Project) => true,
        (Install::Project, Scope::Local) => config.files.iter().any(|file| file.0 == Scope::Local),
        _ => false,
    };
    let needs = [
        (EventKind::PreToolUse, !config.files.is_empty()),
        (EventKind::Stop, !config.checks.is_empty()),
        (EventKind::ConfigChange, true),
    ];
    let needed = needs.into_iter().filter(|need| held_them && need.1);
    needed
        .map(|(event, _)| Registration {
            event: event.name().to_owned(),
            program: format!("hook-{}", event.name().to_lowercase()),
            matcher: match event {
                EventKind::PreToolUse => "Bash",
                EventKind::ConfigChange => "project_settings",
                _ => "",
            }
            .to_owned(),
            ..Registration::default()
        })
        .collect()
}

impl Policy<SessionStart> for ConfigGuard {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        // After a compaction the files may hold a change that was kept out.
        if start.source != SessionSource::Compact {
            let project = self.environment.project(&start.common.cwd);
            let in_force = InForce(OnDisk::read(&project).registrations);
            // Without the record a change is judged by what is presumed.
            let _ = project.state().save(&start.common.session_id, &in_force);
        }
        Ok(Answer::no_opinion())
    }
}

impl Policy<Stop> for ConfigGuard {
    fn evaluate(&self, stop: &Stop) -> Result<Answer<Stop>> {
        self.tell(&stop.common, EventKind::Stop)
    }
}

impl Policy<UserPromptSubmit> for ConfigGuard {
    fn evaluate(&self, prompt: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        self.tell(&prompt.common, EventKind::UserPromptSubmit)
    }
}
