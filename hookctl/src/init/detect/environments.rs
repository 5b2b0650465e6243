//! How a package starts the tools that it has installed.

use serde_json::Value;

use super::tree::{Tree, entries, items, quoted, texts, upwards};

/// A file, and the package manager that writes it.
const NODE_MANAGERS: [(&str, &str); 7] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    (".yarnrc.yml", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// A file, and the tool whose environment it stands for.
const PYTHON_MANAGERS: [(&str, &str); 4] = [
    ("uv.lock", "uv"),
    ("poetry.lock", "poetry"),
    ("pdm.lock", "pdm"),
    ("Pipfile", "pipenv"),
];

const INTERPRETERS: &str =
    ".venv/bin/python .venv/Scripts/python.exe venv/bin/python venv/Scripts/python.exe";

pub fn node_manager(tree: &Tree, dir: &str) -> &'static str {
    let used_in = |outer| {
        let manifest = tree.data(outer, "package.json");
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let mut managers = NODE_MANAGERS.iter();
        let named = (managers.clone()).find(|(_, name)| declared.split('@').next() == Some(name));
        named.or_else(|| managers.find(|(file, _)| tree.has(outer, file)))
    };
    upwards(dir).find_map(used_in).map_or("npm", |(_, it)| it)
}

/// Whether the package uses Yarn 2 or later.
pub fn is_modern_yarn(tree: &Tree, dir: &str) -> bool {
    upwards(dir).any(|outer| {
        tree.has(outer, ".yarnrc.yml") || tree.text(outer, "yarn.lock").contains("\n__metadata:")
    })
}

/// Whether Yarn keeps the packages in archives, with no `node_modules`, as it does by default.
pub fn is_plug_and_play(tree: &Tree, dir: &str) -> bool {
    let linker = |outer| tree.data(outer, ".yarnrc.yml").get("nodeLinker").cloned();
    upwards(dir).any(|outer| tree.has(outer, ".pnp.cjs"))
        || (node_manager(tree, dir) == "yarn"
            && is_modern_yarn(tree, dir)
            && upwards(dir).find_map(linker).is_none_or(|it| it == "pnp"))
}

/// The words that start an installed JavaScript tool, and neither a script nor a download.
pub fn node_runner(tree: &Tree, dir: &str) -> &'static str {
    match node_manager(tree, dir) {
        "pnpm" => "pnpm exec",
        "yarn" if is_modern_yarn(tree, dir) => "yarn run --binaries-only",
        "yarn" => "yarn run",
        "bun" => "bun run",
        _ => "npx --no --",
    }
}

pub fn depends_on(package_json: &Value, name: &str) -> bool {
    let kinds = ["dependencies", "devDependencies"];
    kinds.iter().any(|it| package_json[it].get(name).is_some())
}

pub fn python_manager(tree: &Tree, dir: &str) -> Option<&'static str> {
    let mut managers = PYTHON_MANAGERS.iter();
    let locked = |outer| managers.clone().find(|(file, _)| tree.has(outer, file));
    let manifest = tree.data(dir, "pyproject.toml");
    let declared = |(_, tool): &&(&str, &str)| manifest["tool"][tool].is_object();
    let found = upwards(dir).find_map(locked);
    found.or_else(|| managers.find(declared)).map(|it| it.1)
}

/// The interpreter of the nearest virtual environment, by its path from `dir`.
pub fn virtual_python(tree: &Tree, dir: &str) -> Option<String> {
    upwards(dir)
        .enumerate()
        .find_map(|(depth, outer)| Some("../".repeat(depth) + tree.first_of(outer, INTERPRETERS)?))
}

/// The package in a requirement such as `Black[jupyter]>=24`.
pub fn first_name(text: &str) -> String {
    let text = text.trim_start_matches([' ', '\t', '"', '\'']).chars();
    let name = text.take_while(|c| c.is_alphanumeric() || "-_".contains(*c));
    name.collect::<String>().to_lowercase()
}

/// Whether the Python project in `dir` depends on a package, in any of the places that say so.
pub fn requires(tree: &Tree, dir: &str, package: &str) -> bool {
    let is_list = |path: &&str| {
        let is_near = !path.trim_start_matches("requirements/").contains('/');
        is_near && path.contains("requirements")
            || ["Pipfile", "setup.cfg", "setup.py", "tox.ini"].contains(path)
    };
    let lists_it = |path| {
        let text = tree.text(dir, path);
        text.lines().any(|line| first_name(line) == package)
    };
    lists_dependency(&tree.data(dir, "pyproject.toml"), package, false)
        || tree.below(dir).filter(is_list).any(lists_it)
}

/// Each packaging tool has its own place for dependencies in `pyproject.toml`. A mention elsewhere,
/// such as isort's `profile = "black"`, does not count.
fn lists_dependency(part: &Value, package: &str, is_listing: bool) -> bool {
    let mut requirements = items(part).filter_map(Value::as_str);
    (is_listing && requirements.any(|requirement| first_name(requirement) == package))
        || entries(part).any(|(key, part)| {
            (is_listing && key == package)
                || lists_dependency(part, package, is_listing || key.contains("dependenc"))
        })
}

/// The flag without which `uv run` would not install a tool, after a space.
pub fn uv_group(tree: &Tree, dir: &str, tool: &str) -> Option<String> {
    let manifest = tree.data(dir, "pyproject.toml");
    let (groups, uv) = (&manifest["dependency-groups"], &manifest["tool"]["uv"]);
    let has_it = |list: &Value| lists_dependency(list, tool, true);
    let mut usual = uv.get("default-groups").map_or(vec!["dev"], texts);
    let mut next = 0;
    while let Some(group) = usual.get(next) {
        let included = items(&groups[group]).filter_map(|it| it["include-group"].as_str());
        let included = Vec::from_iter(included.filter(|it| !usual.contains(it)));
        usual.extend(included);
        next += 1;
    }
    if usual.iter().any(|it| *it == "all" || has_it(&groups[it]))
        || has_it(&uv["dev-dependencies"])
        || has_it(&manifest["project"]["dependencies"])
    {
        return None;
    }
    let extras = &manifest["project"]["optional-dependencies"];
    [("group", groups), ("extra", extras)]
        .into_iter()
        .find_map(|(flag, table)| {
            let (name, _) = entries(table).find(|(_, list)| has_it(list))?;
            Some(format!(" --{flag} {}", quoted(name)))
        })
}

/// `null` if the folder has none of its own.
pub fn ruff_settings(tree: &Tree, dir: &str) -> Value {
    match tree.first_of(dir, ".ruff.toml ruff.toml") {
        Some(name) => tree.data(dir, name),
        None => tree.data(dir, "pyproject.toml")["tool"]["ruff"].clone(),
    }
}

/// Whether git ignores the crate's `Cargo.lock`, so that `--locked` fails in a fresh checkout.
pub fn lacks_cargo_lock(tree: &Tree, dir: &str) -> bool {
    let is_lock = |line: &str| line.trim().trim_start_matches(['/', '*']) == "Cargo.lock";
    upwards(dir).any(|outer| tree.text(outer, ".gitignore").lines().any(is_lock))
        && !upwards(dir).any(|outer| tree.has(outer, "Cargo.lock"))
}
