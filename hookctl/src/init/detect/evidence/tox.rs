//! The commands of tox's environments. tox itself builds environments, so only its tools are proposed.

use std::collections::BTreeSet;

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
        let django = django_settings(&tree.text(dir, file)).filter(|_| file == "tox.ini");
        let django = django.unwrap_or_default();
        let lines = lines.iter().filter(|(name, _)| !is_elsewhere(name));
        found.extend(lines.map(|(name, line)| {
            Sighting::new(
                Origin::Environment(name.clone()),
                &join(dir, file),
                dir,
                format!("{django}{line}"),
            )
        }));
    }
    found
}

/// A line that names Django's settings, if all environments have the same.
fn django_settings(text: &str) -> Option<String> {
    let lines = text.lines().map(|line| line.replace([' ', '\t'], ""));
    let values =
        lines.filter_map(|it| Some(it.strip_prefix("DJANGO_SETTINGS_MODULE=")?.to_owned()));
    let values = BTreeSet::from_iter(values);
    let value = values
        .first()
        .filter(|it| values.len() == 1 && !it.contains('{'))?;
    Some(format!("export DJANGO_SETTINGS_MODULE={}\n", quoted(value)))
}

/// Each line, after the name of its environment. Those that hold for only some environments, as
/// `mypy: mypy src` does, come last and have that factor in their name.
fn of_ini(text: &str) -> Vec<(String, String)> {
    let (mut found, mut conditional) = (Vec::new(), Vec::new());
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
            let (name, line) = (name.trim_start_matches(':'), line.trim());
            match line.split_once(": ").filter(|it| !it.0.contains(' ')) {
                // A line that starts with `-` may fail.
                _ if key.trim() != "commands" || line.starts_with('-') => {}
                Some((factor, line)) => {
                    let name = format!("{name}-{factor}");
                    conditional.push((name.trim_start_matches('-').to_owned(), filled(line)));
                }
                None => found.push((name.to_owned(), filled(line))),
            }
        }
    }
    [found, conditional].concat()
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
