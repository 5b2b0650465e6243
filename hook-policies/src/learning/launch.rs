//! Starts the worker from a Stop, without waiting for it.
//!
//! The worker is `hookctl`, not this program once more: a team's own Stop program would run its
//! other policies again, and the program might as well be a test or a server.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use hook_project::{Environment, Install, Project, process};
use jiff::Timestamp;

use super::LearningError;
use super::folder::Folder;
use super::ledger::{Runs, Single};
use super::log_in::IN_BACKGROUND;
use super::schedule::{self, Failure};

pub(super) fn start_if_due(project: &Project, now: Timestamp) -> Result<(), LearningError> {
    let (state, settings) = (project.state(), project.learning());
    let runs = Runs::read(&state);
    if schedule::pause(&runs, &settings, now).is_some() {
        return Ok(());
    }
    let sessions = schedule::candidates(&Folder::of(project), &settings)?;
    if schedule::shortage(&runs, &settings, &sessions).is_some() {
        return Ok(());
    }
    let Err(error) = start(project).map_err(LearningError::Launch) else {
        return Ok(());
    };
    Runs::change(&state, |runs| {
        runs.failure = Some(Failure::after(runs.failure.as_ref(), &error, now));
    })?;
    Err(error)
}

fn start(project: &Project) -> Result<(), String> {
    let environment = project.environment();
    let hookctl = hookctl(environment).ok_or("hookctl was not found")?;
    let mut command = Command::new(&hookctl);
    command
        .args(["learn", "run"])
        .current_dir(project.root())
        .env("CLAUDE_PROJECT_DIR", project.started_in())
        .env(IN_BACKGROUND, "1");
    if environment.install() != Install::Project {
        // The worker must go by the same tables as this hook: an untrusted one sets no cost cap.
        command.arg("--user");
    }
    process::detach(command).map_err(|cause| format!("{}: {cause}", hookctl.display()))
}

/// The copy beside this program comes first, because it is of the same version.
fn hookctl(environment: &Environment) -> Option<PathBuf> {
    let own = std::env::current_exe().and_then(dunce::canonicalize).ok();
    own.map(|own| own.with_file_name(format!("hookctl{EXE_SUFFIX}")))
        .filter(|beside| beside.is_file())
        .or_else(|| environment.on_path("hookctl"))
}
