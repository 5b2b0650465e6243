//! Codex runs a hook only in a trusted project, and only once the person has reviewed it.

use std::collections::BTreeMap;
use std::path::Path;

use hook_core::Host;
use serde_json::{Value, json};

use super::{At, Entry, Found, Loaded, Paths, Skipped, Syntax, top_of};
use crate::git::Repository;
use crate::settings::{Layer, Refusal, Shape};
use crate::{paths, state};

pub(super) const PATHS: Paths = (
    &["hooks.json", "config.toml"],
    &[".codex/hooks.json", ".codex/config.toml"],
);

const TIMEOUT: u64 = 600;

pub(super) fn load(loaded: &mut Loaded, user_dir: &Path, start: &Path) {
    let users = loaded.read(&user_dir.join("config.toml"), Syntax::Toml);
    let top = top_of(start);
    let mut layers = vec![(Layer::User, user_dir.to_owned(), users.clone(), true)];
    let dirs: Vec<_> = start
        .ancestors()
        .filter(|it| it.starts_with(&top))
        .collect();
    for dir in dirs.into_iter().rev() {
        let own = dir.join(".codex");
        if own.is_dir() && paths::resolve(&own) != paths::resolve(user_dir) {
            let config = loaded.read(&own.join("config.toml"), Syntax::Toml);
            layers.push((Layer::Project, own, config, is_trusted(&users, dir, &top)));
        }
    }
    let mut configs = layers.iter().rev().filter(|it| it.3);
    let is_off = configs.find_map(|it| it.2["features"]["hooks"].as_bool()) == Some(false);

    for (layer, dir, config, is_trusted) in layers {
        let hooks = hooks_file(loaded, &dir.join("hooks.json"));
        for (name, content) in [("hooks.json", hooks), ("config.toml", config)] {
            let file = dir.join(name);
            loaded.add(Host::Codex, (layer, &file), &content, |found| {
                let review = &users["hooks"]["state"][key(&file, found)];
                let skipped = match () {
                    () if is_off || review["enabled"] == false => Some(Skipped::Disabled),
                    () if !is_trusted => Some(Skipped::Untrusted),
                    () => (review["trusted_hash"] != hash(found)).then_some(Skipped::Unreviewed),
                };
                let written = found.written;
                let handler = json!({
                    "command": written["command"],
                    "timeout": written["timeout"].as_u64().unwrap_or(TIMEOUT),
                    "onFailure": written["onFailure"],
                });
                Some((handler, skipped))
            });
        }
    }
}

fn hooks_file(loaded: &mut Loaded, file: &Path) -> Value {
    let content = loaded.read_checked(file, Syntax::Json, check);
    let mut keys = content.as_object().into_iter().flat_map(|all| all.keys());
    if let Some(key) = keys.find(|key| !matches!(key.as_str(), "hooks" | "description")) {
        let cause = format!("`{key}` is no key of this file");
        return loaded.drop_file(file, At::Value(format!("/{key}")), cause);
    }
    content
}

/// The keys of a command hook that may be left out.
const OPTIONAL: [(&str, Shape); 6] = [
    ("timeout", Shape::Integer),
    ("async", Shape::Flag),
    ("commandWindows", Shape::Text),
    ("statusMessage", Shape::Text),
    ("additionalContextLimit", Shape::Integer),
    ("onFailure", Shape::Word(&["continue", "block"])),
];

fn check(file: &Entry) -> Result<(), Refusal> {
    for (_, groups) in file.events(Host::Codex) {
        groups.must_be(Shape::List)?;
        for group in groups.items() {
            group.must_be(Shape::Object)?;
            group.key("matcher").unless_null().may_be(Shape::Text)?;
            let handlers = group.key("hooks");
            handlers.may_be(Shape::List)?;
            handlers.items().try_for_each(|it| check_handler(&it))?;
        }
    }
    Ok(())
}

fn check_handler(handler: &Entry) -> Result<(), Refusal> {
    handler.must_be(Shape::Object)?;
    let kind = handler.key("type");
    kind.must_be(Shape::Word(&["command", "mcp_tool", "prompt", "agent"]))?;
    if kind.text() != Some("command") {
        return Ok(());
    }
    handler.key("command").must_be(Shape::Text)?;
    (OPTIONAL.iter()).try_for_each(|(key, shape)| handler.key(key).unless_null().may_be(*shape))
}

/// The folder's own entry decides, then that of its repository, then that of the main checkout.
fn is_trusted(users: &Value, dir: &Path, top: &Path) -> bool {
    let repository = Repository::discover(top);
    let main = repository.as_ref().and_then(Repository::main_checkout);
    let level = |dir: &Path| users["projects"][&*dir.to_string_lossy()]["trust_level"].as_str();
    [dir, top].into_iter().chain(main).find_map(level) == Some("trusted")
}

/// Where the user's `config.toml` records the review of a hook.
fn key(file: &Path, found: &Found) -> String {
    let (group, handler) = found.at;
    format!("{}:{}:{group}:{handler}", file.display(), label(found))
}

/// The event's name in snake case.
fn label(found: &Found) -> String {
    let mut label = String::new();
    for letter in found.event_name.chars() {
        label.extend((letter.is_ascii_uppercase() && !label.is_empty()).then_some('_'));
        label.push(letter.to_ascii_lowercase());
    }
    label
}

/// What a review records: the digest of the hook as JSON, with sorted keys and its defaults.
fn hash(found: &Found) -> String {
    let (written, event) = (found.written, found.event_name);
    let timeout = written["timeout"].as_u64();
    let timeout = match event {
        "SessionEnd" | "Interrupt" => timeout.unwrap_or(1).min(3),
        _ => timeout.unwrap_or(TIMEOUT),
    };
    let mut handler = BTreeMap::from([
        ("async", json!(written["async"] == true)),
        ("timeout", json!(timeout.max(1))),
    ]);
    for key in [
        "type",
        "command",
        "statusMessage",
        "additionalContextLimit",
        "onFailure",
    ] {
        let value = written
            .get(key)
            .filter(|it| !it.is_null() && *it != "continue");
        handler.extend(value.map(|value| (key, value.clone())));
    }
    let mut identity = BTreeMap::from([
        ("event_name", json!(label(found))),
        ("hooks", json!([handler])),
    ]);
    let matcher = found.group["matcher"].as_str();
    let matcher = matcher.filter(|_| !matches!(event, "UserPromptSubmit" | "Stop" | "Interrupt"));
    identity.extend(matcher.map(|matcher| ("matcher", json!(matcher))));
    format!("sha256:{}", state::digest(json!(identity).to_string()))
}
