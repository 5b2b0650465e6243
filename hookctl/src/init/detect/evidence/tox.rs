//! The commands of tox's environments. tox itself builds environments, so only its tools are proposed.

use serde_json::Value;

use super::ci::is_elsewhere;
use super::{Origin, Sighting};
use crate::init::detect::commands::hatch::filled;
use crate::init::detect::tree::{Tree, entries, items, join, quoted, texts};

pub(super) fn commands(tree: &Tree, dir: &str) -> Vec<Sighting> {
    let in_manifest = tree.data(dir, "pyproject.toml")["tool"]["tox"].clone();
    let files = [
        ("tox.ini", of_ini(&tree.text(dir, "tox.ini"))),
        ("tox.toml", of_toml(&tree.data(dir, "tox.toml"))),
        ("pyproject.toml", of_toml(&in_manifest)),
    ];
    let mut found = Vec::new();
    for (file, lines) in files {
        let lines = lines.iter().filter(|(name, _)| !is_elsewhere(name));
        found.extend(lines.map(|it| Sighting::new(Origin::Tox, &join(dir, file), dir, &it.1)));
    }
    found
}

/// Each line, after the name of its environment.
fn of_ini(text: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let text = format!("\n{}", text.replace("\\\n", " "));
    for section in text.split("\n[").skip(1) {
        let Some((name, body)) = section
            .strip_prefix("testenv")
            .and_then(|it| it.split_once(']'))
        else {
            continue;
        };
        if body.contains("\nchangedir") || body.contains("\nchange_dir") {
            continue;
        }
        let mut key = "";
        for mut line in body.lines().filter(|it| !it.trim().is_empty()) {
            if !line.starts_with([' ', '\t', '#']) {
                (key, line) = line.split_once('=').unwrap_or_default();
            }
            // `py39: pytest` is for some of the environments only.
            let is_conditional = line
                .split_whitespace()
                .next()
                .is_some_and(|it| it.ends_with(':'));
            if key.trim() == "commands" && !is_conditional {
                found.push((name.to_owned(), filled(line.trim())));
            }
        }
    }
    found
}

fn of_toml(settings: &Value) -> Vec<(String, String)> {
    let words = |word: &Value| match word.as_str() {
        Some(text) if text.contains('{') => filled(text),
        Some(text) => quoted(text),
        None => Vec::from_iter(texts(&word["default"]).into_iter().map(quoted)).join(" "),
    };
    let named = entries(&settings["env"]).map(|(name, it)| (name.as_str(), it));
    let mut found = Vec::new();
    for (name, environment) in [("", &settings["env_run_base"])].into_iter().chain(named) {
        let commands = items(&environment["commands"]);
        for command in commands.filter(|_| environment["change_dir"].is_null()) {
            let line = Vec::from_iter(items(command).map(words)).join(" ");
            found.push((name.to_owned(), line));
        }
    }
    found
}
