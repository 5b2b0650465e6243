//! Gemini CLI reads the settings of the folder that it starts in, if that folder is trusted.

use std::path::Path;

use hook_core::Host;
use serde_json::{Value, json};

use super::{Loaded, Paths, Skipped, Syntax, items};
use crate::settings::Layer;
use crate::{Environment, paths};

pub(super) const PATHS: Paths = (
    &["settings.json", "trustedFolders.json"],
    &[".gemini/settings.json"],
);

const TIMEOUT_MS: f64 = 60_000.0;

pub(super) fn load(loaded: &mut Loaded, environment: &Environment, user_dir: &Path, start: &Path) {
    let mut files = vec![(Layer::User, user_dir.join("settings.json"))];
    if paths::resolve(&start.join(".gemini")) != paths::resolve(user_dir) {
        files.push((Layer::Project, start.join(".gemini").join("settings.json")));
    }
    let contents: Vec<_> = (files.iter())
        .map(|(_, file)| loaded.read(file, Syntax::JsonWithComments))
        .collect();
    let folders = loaded.read(
        &user_dir.join("trustedFolders.json"),
        Syntax::JsonWithComments,
    );
    let is_trusted = match environment
        .variable("GEMINI_CLI_TRUST_WORKSPACE")
        .as_deref()
    {
        Some("false") => false,
        // Inside a session it may come from `--skip-trust`, which leaves the project's hooks out.
        Some("true") if environment.host() != Host::Gemini => true,
        _ => contents[0]["security"]["folderTrust"]["enabled"] == false || lists(&folders, start),
    };
    let in_force = || contents.iter().take(if is_trusted { 2 } else { 1 });
    let mut switch = in_force().filter_map(|it| it["hooksConfig"]["enabled"].as_bool());
    let is_off = switch.next_back() == Some(false);
    let disabled: Vec<_> = in_force()
        .flat_map(|it| items(&it["hooksConfig"]["disabled"]))
        .collect();

    for ((layer, file), content) in files.iter().zip(&contents) {
        loaded.add(Host::Gemini, (*layer, file), content, |found| {
            let written = found.written;
            let name = written.get("name").unwrap_or(&written["command"]);
            let skipped = match is_off || disabled.contains(&name) {
                true => Some(Skipped::Disabled),
                false => (*layer != Layer::User && !is_trusted).then_some(Skipped::Untrusted),
            };
            let seconds = written["timeout"].as_f64().unwrap_or(TIMEOUT_MS) / 1000.0;
            Some((
                json!({"command": written["command"], "timeout": seconds}),
                skipped,
            ))
        });
    }
}

/// Whether the longest entry that covers the folder trusts it.
fn lists(folders: &Value, start: &Path) -> bool {
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        let parent = path.parent().filter(|_| *level == "TRUST_PARENT");
        start.starts_with(paths::resolve(parent.unwrap_or(path)))
    };
    let covering = folders.as_object().into_iter().flatten().filter(covers);
    let longest = covering.max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
