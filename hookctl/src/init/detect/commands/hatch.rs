//! The scripts of Hatch's environments, which are named as in `hatch run types:check`.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::tasks::Task;
use crate::init::detect::tree::{Tree, entries, join, quoted, texts};

/// All scripts in `dir`, and the name of the file that defines them.
pub(super) fn scripts(tree: &Tree, dir: &str) -> (Vec<Task>, &'static str) {
    let (file, table) = match tree.has(dir, "hatch.toml") {
        true => ("hatch.toml", "/envs"),
        false => ("pyproject.toml", "/tool/hatch/envs"),
    };
    let data = tree.data(dir, file);
    let environments = data.pointer(table).into_iter().flat_map(entries);
    let mut found = Vec::new();
    // Those named `hatch-…` are the settings of Hatch's own commands, and one with a matrix would run
    // a script once for each of its Pythons.
    let is_single =
        |it: &(&String, &Value)| !it.0.starts_with("hatch-") && it.1["matrix"].is_null();
    for (environment, settings) in environments.filter(is_single) {
        let full = |name: &str| match environment.as_str() {
            "default" => name.to_owned(),
            _ => format!("{environment}:{name}"),
        };
        for (name, script) in entries(&settings["scripts"]) {
            let line = |line: &str| {
                let line = filled(line.trim_start_matches("- "));
                let first = line.split(' ').next().unwrap_or_default();
                match first != name && settings["scripts"].get(first).is_some() {
                    true => format!("hatch run {}", quoted(&full(first))),
                    false => line,
                }
            };
            found.push(Task {
                name: full(name),
                file: join(dir, file),
                dir: dir.to_owned(),
                lines: texts(script).into_iter().map(line).collect(),
            });
        }
    }
    (found, file)
}

/// A line of Hatch or tox as it runs without arguments. A field that is not known becomes a variable.
pub fn filled(line: &str) -> String {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{([^{}:]*):?([^{}]*)\}").expect("a valid regex"));
    let value = |found: &Captures| match found[1].replace('_', "").as_str() {
        "args" | "posargs" => found[2].to_owned(),
        "root" | "toxinidir" | "toxroot" => ".".into(),
        "envpython" => "python".into(),
        "/" => "/".into(),
        _ => "$FIELD".into(),
    };
    // The inner fields first, as in `{posargs:{toxinidir}/tests}`.
    let inner = FIELD.replace_all(line, value);
    FIELD.replace_all(&inner, value).into_owned()
}
