//! Copilot CLI reads its own files and the project's settings for Claude Code, all at the top of
//! the repository. It does not read the user's settings for Claude Code.

use std::path::{Path, PathBuf};

use hook_core::Host;
use hook_core::event::EventKind::{self, *};
use serde_json::{Value, json};

use super::{Entry, Loaded, Paths, Skipped, Syntax, items};
use crate::settings::{Layer, Refusal, SettingsFile, Shape};
use crate::{Environment, paths};

pub(super) const PATHS: Paths = (
    &["hooks", "settings.json", "config.json"],
    &[
        ".github/hooks",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
);

const TIMEOUT: f64 = 30.0;

pub(super) fn load(loaded: &mut Loaded, environment: &Environment, user_dir: &Path, top: &Path) {
    let config = loaded.read(&user_dir.join("config.json"), Syntax::JsonWithComments);
    let mut folders = items(&config["trustedFolders"])
        .iter()
        .filter_map(Value::as_str);
    let is_trusted = environment.variable("COPILOT_ALLOW_ALL").as_deref() == Some("true")
        || folders.any(|folder| top.starts_with(paths::resolve(folder.as_ref())));

    let github = top.join(".github");
    let (plain, commented) = (Syntax::Json, Syntax::JsonWithComments);
    let mut files = vec![(Layer::User, user_dir.join("settings.json"), commented)];
    for (layer, dir) in [(Layer::User, user_dir), (Layer::Project, &github)] {
        files.extend(json_files(&dir.join("hooks")).map(|file| (layer, file, plain)));
    }
    for claudes in SettingsFile::in_project(top) {
        let name = claudes.path.file_name().unwrap_or_default();
        files.push((claudes.layer, github.join("copilot").join(name), commented));
        files.push((claudes.layer, claudes.path, plain));
    }
    // In a file of the `hooks` folder, a wrong value costs only its own hook, and
    // `disableAllHooks` holds for that file alone.
    let is_settings = |file: &Path| !file.parent().is_some_and(|dir| dir.ends_with("hooks"));
    let read = |(layer, file, syntax): &(Layer, PathBuf, Syntax)| match *layer != Layer::User
        && is_settings(file)
    {
        true => loaded.read_checked(file, *syntax, check),
        false => loaded.read(file, *syntax),
    };
    let contents: Vec<_> = files.iter().map(read).collect();
    let switches = files
        .iter()
        .zip(&contents)
        .filter(|(it, _)| is_settings(&it.1));
    let mut switch = switches.filter_map(|(_, content)| content["disableAllHooks"].as_bool());
    let is_off = switch.next_back() == Some(true);

    for ((layer, file, _), content) in files.iter().zip(&contents) {
        let skipped = match is_off || !is_settings(file) && content["disableAllHooks"] == true {
            true => Some(Skipped::Disabled),
            false => (*layer != Layer::User && !is_trusted).then_some(Skipped::Untrusted),
        };
        loaded.add(Host::Copilot, (*layer, file), content, |found| {
            Some((handler(found.written)?, skipped))
        });
    }
}

/// What it asks of a repository's settings. Some of what it refuses is sound for Claude Code: a
/// prompt hook, an empty matcher, and a list of a plugin's versions.
fn check(file: &Entry) -> Result<(), Refusal> {
    for (_, plugin) in file.key("enabledPlugins").members() {
        plugin.must_be(Shape::Flag)?;
    }
    for (event, groups) in file.events(Host::Copilot) {
        for group in groups.items() {
            let (matcher, handlers) = (group.key("matcher"), group.key("hooks"));
            handlers.may_be(Shape::List)?;
            if matcher.text().is_some() && TESTS_ITS_MATCHER.contains(&event) {
                matcher.must_be(Shape::Filled)?;
            }
            match handlers.value {
                Some(_) => (handlers.items()).try_for_each(|it| check_handler(&it, event))?,
                None => check_handler(&group, event)?,
            }
        }
    }
    Ok(())
}

const TESTS_ITS_MATCHER: [EventKind; 6] = [
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    SubagentStart,
    PreCompact,
    Notification,
];

fn check_handler(handler: &Entry, event: EventKind) -> Result<(), Refusal> {
    handler.must_be(Shape::Object)?;
    let kind = handler.key("type");
    kind.may_be(Shape::Word(match event {
        SessionStart => &["command", "http", "prompt"],
        _ => &["command", "http"],
    }))?;
    let ways = ["exec", "bash", "powershell"].map(|key| handler.key(key));
    let action = match kind.text() {
        Some("http") => Some(handler.key("url")),
        Some("prompt") => Some(handler.key("prompt")),
        _ => ways.into_iter().find(|way| way.value.is_some()),
    };
    (action.unwrap_or_else(|| handler.key("command"))).must_be(Shape::Text)?;
    let optional = [
        ("timeout", Shape::Positive),
        ("timeoutSec", Shape::Positive),
        ("args", Shape::List),
        ("env", Shape::Object),
    ];
    (optional.iter()).try_for_each(|(key, shape)| handler.key(key).may_be(*shape))?;
    (handler.key("args").items()).try_for_each(|it| it.must_be(Shape::Text))
}

/// `args` counts only beside `exec`.
fn handler(written: &Value) -> Option<Value> {
    let first = |keys: [&str; 2]| keys.into_iter().find_map(|key| written.get(key));
    let timeout = first(["timeoutSec", "timeout"]).and_then(Value::as_f64);
    let shell = if cfg!(windows) { "powershell" } else { "bash" };
    let (command, args) = match written.get("exec") {
        Some(program) => (program, Some(items(&written["args"]))),
        None => (first([shell, "command"])?, None),
    };
    Some(json!({"command": command, "args": args, "timeout": timeout.unwrap_or(TIMEOUT)}))
}

fn json_files(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files.sort();
    files.into_iter()
}
