//! Which of the stock programs the settings files would have the host start.

use std::io;
use std::path::{Path, PathBuf};

use hook_core::settings::{Action, Group, Handler, Selector, Settings};
use hook_project::Project;
use hook_project::installs::PROGRAMS;
use hook_shell::{Context, analyze};
use serde::{Deserialize, Serialize};
use serde_json::Value;

type HasType = fn(&Value) -> bool;

/// One value of the wrong type makes the host drop the whole file. These are the ones that people
/// edit most.
const TYPES: [(&str, &str, HasType); 9] = [
    ("/hooks", "an object", Value::is_object),
    ("/env", "an object", Value::is_object),
    ("/model", "a string", Value::is_string),
    ("/disableAllHooks", "true or false", Value::is_boolean),
    ("/permissions", "an object", Value::is_object),
    ("/permissions/allow", "a list", Value::is_array),
    ("/permissions/ask", "a list", Value::is_array),
    ("/permissions/deny", "a list", Value::is_array),
    ("/permissions/defaultMode", "a string", Value::is_string),
];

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
        for file in project.settings_files() {
            let settings = match hook_project::file::read(&file) {
                Ok(bytes) => parse(&String::from_utf8_lossy(&bytes)),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                Err(cause) => Err(cause.to_string()),
            };
            match settings {
                Ok(settings) => found.add(file, &settings, project),
                Err(cause) => found.broken.push((file, cause)),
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
                let ours = group.hooks.iter().filter_map(|handler| {
                    Some(Registration {
                        event: event.clone(),
                        program: started_by(handler, project)?.to_owned(),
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

fn parse(text: &str) -> Result<Settings, String> {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(Settings::default());
    }
    let json: Value = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    let mistyped = TYPES
        .iter()
        .find(|(key, _, fits)| json.pointer(key).is_some_and(|value| !fits(value)));
    match mistyped {
        Some((key, wanted, _)) => Err(format!("`{}` must be {wanted}", key[1..].replace('/', "."))),
        None if !json.is_object() => Err("it must hold one object".to_owned()),
        None => Settings::deserialize(json).map_err(|cause| cause.to_string()),
    }
}

/// The stock program that a handler starts. One whose path leads nowhere starts none.
fn started_by(handler: &Handler, project: &Project) -> Option<&'static str> {
    let Action::Command { command, args, .. } = &handler.action else {
        return None;
    };
    let stock = |name: &str| PROGRAMS.into_iter().find(|program| *program == name);
    let started = project.started_in().to_string_lossy().into_owned();
    let in_shell = |line: &str| {
        let dir = started.clone();
        let context = Context::new(&started)
            .with_env(move |name| (name == "CLAUDE_PROJECT_DIR").then(|| dir.clone()));
        let runs = analyze(line, &context).invocations;
        runs.iter().find_map(|run| stock(&run.program))
    };
    let Some(args) = args else {
        return in_shell(command);
    };
    let path = PathBuf::from(command.replace("${CLAUDE_PROJECT_DIR}", &started));
    let is_bare = path.parent() == Some(Path::new(""));
    let exists = is_bare || which::which_in(&path, None::<&str>, &started).is_ok();
    let direct = path.file_stem().and_then(|stem| stock(stem.to_str()?));
    let program = direct.or_else(|| args.iter().find_map(|argument| in_shell(argument)));
    program.filter(|_| exists)
}
