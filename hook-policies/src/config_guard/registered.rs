//! Which of the stock programs the settings files would have the host start.

use std::path::PathBuf;

use hook_core::settings::{Group, Selector, Settings};
use hook_project::Project;
use hook_project::installs::{Launch, is_dangling};
use hook_project::settings::Layer;
use serde::{Deserialize, Serialize};

/// One stock program at one event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Registration {
    pub(super) event: String,
    pub(super) program: String,
    pub(super) matcher: String,
    pub(super) condition: Option<String>,
    pub(super) background: bool,
}

impl Registration {
    /// Whether this does at least what `earlier` did.
    pub(super) fn covers(&self, earlier: &Self) -> bool {
        let as_wide = match (
            Selector::new(&self.matcher),
            Selector::new(&earlier.matcher),
        ) {
            (Selector::Everything | Selector::Regex(".*"), _) => true,
            (Selector::Names(now), Selector::Names(then)) => {
                then.iter().all(|name| now.contains(name))
            }
            (now, then) => now == then,
        };
        as_wide
            && (&self.event, &self.program) == (&earlier.event, &earlier.program)
            && (self.condition.is_none() || self.condition == earlier.condition)
            && self.background <= earlier.background
    }
}

/// The settings files as they are on disk.
#[derive(Default)]
pub(super) struct OnDisk {
    pub(super) registrations: Vec<Registration>,
    /// The file whose `disableAllHooks` is in force.
    pub(super) disabled_by: Option<PathBuf>,
    /// The files that the host would drop, each with the cause.
    pub(super) broken: Vec<(PathBuf, String)>,
}

impl OnDisk {
    pub(super) fn read(project: &Project) -> Self {
        let mut found = Self::default();
        // The host lets no hook keep a change to the managed settings out.
        for file in project.settings_files() {
            match file.hooks() {
                _ if file.layer == Layer::Managed => {}
                Ok(settings) => found.add(file.path, &settings, project),
                Err(cause) => found.broken.push((file.path, cause.to_string())),
            }
        }
        found
    }

    fn add(&mut self, file: PathBuf, settings: &Settings, project: &Project) {
        if let Some(disables) = settings.disable_all_hooks {
            self.disabled_by = disables.then_some(file);
        }
        for (event, groups) in &settings.hooks {
            for group @ Group { matcher, .. } in groups {
                let working = group
                    .hooks
                    .iter()
                    .filter(|handler| !is_dangling(handler, project.started_in()));
                let ours = working.filter_map(|handler| {
                    Some(Registration {
                        event: event.clone(),
                        program: Launch::stock(handler)?.program.to_owned(),
                        matcher: matcher.clone().unwrap_or_default(),
                        condition: handler.condition.clone(),
                        background: handler.background || handler.async_rewake,
                    })
                });
                self.registrations.extend(ours);
            }
        }
    }
}
