//! Python projects that pytest can test, in the environment that they keep.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Package, Toolchain, Tree, follow, split, toml, upwards, word};

pub(super) const TOOLCHAIN: Toolchain = Toolchain {
    name: "pytest",
    packages,
    shared: &["pyproject.toml", "uv.lock", "pytest.ini", "conftest.py"],
};

/// A folder with one of these is a project.
const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "Pipfile",
    "requirements.txt",
];

/// A file, and the tool whose environment it stands for.
const MANAGERS: [(&str, &str); 4] = [
    ("uv.lock", "uv"),
    ("poetry.lock", "poetry"),
    ("pdm.lock", "pdm"),
    ("Pipfile", "pipenv"),
];

const INTERPRETERS: [&str; 4] = [
    ".venv/bin/python",
    ".venv/Scripts/python.exe",
    "venv/bin/python",
    "venv/Scripts/python.exe",
];

/// For a project that is set up for pytest and has no test yet, where pytest exits with 5.
const OR_NO_TESTS: &str = " || test $? = 5";

fn packages(tree: &Tree) -> Vec<Package> {
    let marked = MANIFESTS.iter().flat_map(|name| tree.dirs_with(name));
    // A folder of tests may have requirements of its own, but it tests what lies around it.
    let marked = marked.filter(|dir| !matches!(split(dir).1, "test" | "tests"));
    let dirs: BTreeSet<_> = marked.chain([""]).collect();
    let owner = |path| upwards(split(path).0).find(|dir| dirs.contains(dir));
    let tests: Vec<_> = tree.files().filter(|path| is_test(split(path).1)).collect();
    let is_tested = |dir: &&str| {
        let own = tests.iter().filter(|path| owner(path) == Some(dir));
        // With nothing to collect pytest fails, unless its settings name other files.
        let has_tests = own.clone().next().is_some();
        let is_set_up = mentions(tree, dir, "pytest") || tree.has(dir, "pytest.ini");
        (has_tests && is_set_up)
            || mentions(tree, dir, "python_files")
            || own.into_iter().any(|path| is_for_pytest(tree, path))
    };
    let tested: Vec<_> = dirs.iter().copied().filter(is_tested).collect();

    let manifests: Vec<_> = dirs
        .iter()
        .map(|dir| (*dir, toml(tree, dir, "pyproject.toml")))
        .collect();
    let package = |(dir, manifest): &(&str, Value)| Package {
        dir: (*dir).to_owned(),
        run: if tested.contains(dir) {
            Some(runner(tree, dir, manifest) + &without_nested(dir, &tested))
        } else {
            (tests.is_empty() && has_settings(tree, dir, manifest))
                .then(|| runner(tree, dir, manifest) + OR_NO_TESTS)
        },
        uses: local_sources(dir, manifest, &manifests),
    };
    manifests.iter().map(package).collect()
}

fn has_settings(tree: &Tree, dir: &str, manifest: &Value) -> bool {
    manifest["tool"]["pytest"].is_object() || tree.has(dir, "pytest.ini")
}

fn is_test(name: &str) -> bool {
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}

fn is_for_pytest(tree: &Tree, test: &str) -> bool {
    let text = tree.text("", test);
    text.contains("import pytest") || text.lines().any(|line| line.starts_with("def test"))
}

fn mentions(tree: &Tree, dir: &str, text: &str) -> bool {
    let mut files = MANIFESTS.iter().chain(&["requirements-dev.txt"]);
    files.any(|name| upwards(dir).any(|outer| tree.text(outer, name).contains(text)))
}

fn runner(tree: &Tree, dir: &str, manifest: &Value) -> String {
    let kept_in = |(depth, outer): (usize, &str)| {
        let manager = MANAGERS.iter().find(|(file, _)| tree.has(outer, file));
        let python = INTERPRETERS.iter().find(|python| tree.has(outer, python));
        let managed = manager.map(|(_, tool)| format!("{tool} run pytest"));
        managed.or(python.map(|python| format!("{}{python} -m pytest", "../".repeat(depth))))
    };
    let declared = ["uv", "poetry"].into_iter();
    let mut declared = declared.filter(|tool| manifest["tool"][tool].is_object());
    // As a module, it also finds a project that is not installed.
    let python = if cfg!(windows) { "python" } else { "python3" };
    upwards(dir)
        .enumerate()
        .find_map(kept_in)
        .or(declared.next().map(|tool| format!("{tool} run pytest")))
        .unwrap_or_else(|| format!("{python} -m pytest"))
}

/// pytest would collect the tests of the projects inside this one too.
fn without_nested(dir: &str, tested: &[&str]) -> String {
    let nested = tested.iter();
    let nested = nested.filter(|other| upwards(other).skip(1).any(|outer| outer == dir));
    let flag = |other: &&str| format!(" --ignore={}", word(other[dir.len()..].trim_matches('/')));
    nested.map(flag).collect()
}

fn local_sources(dir: &str, manifest: &Value, all: &[(&str, Value)]) -> Vec<String> {
    let member = |name: &str| {
        let is_named = |other: &str| other.replace('_', "-") == name.replace('_', "-");
        let mut all = all.iter();
        let found = all.find(|(_, it)| it["project"]["name"].as_str().is_some_and(is_named))?;
        Some(found.0.to_owned())
    };
    let tool = &manifest["tool"];
    let tables = [&tool["uv"]["sources"], &tool["poetry"]["dependencies"]];
    let sources = tables.into_iter().filter_map(Value::as_object).flatten();
    let by_path = sources.filter_map(|(_, source)| follow(dir, source["path"].as_str()?));
    let required = manifest["project"]["dependencies"].as_array();
    let by_name = required.into_iter().flatten().filter_map(|requirement| {
        let ends_name = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
        member(requirement.as_str()?.split(ends_name).next()?)
    });
    by_path.chain(by_name).collect()
}
