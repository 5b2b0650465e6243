//! ruff and black.

use serde_json::Value;

use super::folder::first_name;
use super::{Folder, Table, Tool, formatter};

const RUFF_FORMAT: Tool = formatter("*.{py,pyi,ipynb}", "ruff format --force-exclude {file}");
const RUFF_CHECK: Tool = Tool {
    table: Table::Lint,
    files: "*.{py,pyi}",
    run: "ruff check --force-exclude {file}",
};
const BLACK: Tool = formatter("*.{py,pyi}", "black --quiet {file}");

/// Beside the `requirements` files, these list one package a line.
const LISTS: [&str; 3] = ["Pipfile", "setup.cfg", "tox.ini"];

pub(super) fn choose_formatter(folder: &Folder) -> Option<&'static Tool> {
    let ruff_formats =
        !ruff_settings(folder)["format"].is_null() || folder.pre_commit_runs("ruff-format");
    if !ruff_formats && uses(folder, "black") {
        Some(&BLACK)
    } else {
        (ruff_formats || uses_ruff(folder)).then_some(&RUFF_FORMAT)
    }
}

pub(super) fn choose_linter(folder: &Folder) -> Option<&'static Tool> {
    uses_ruff(folder).then_some(&RUFF_CHECK)
}

fn ruff_settings(folder: &Folder) -> Value {
    match [".ruff.toml", "ruff.toml"]
        .into_iter()
        .find(|name| folder.has(name))
    {
        Some(name) => folder.toml(name),
        None => folder.toml("pyproject.toml")["tool"]["ruff"].clone(),
    }
}

fn uses_ruff(folder: &Folder) -> bool {
    !ruff_settings(folder).is_null() || folder.pre_commit_runs("ruff-check") || uses(folder, "ruff")
}

fn uses(folder: &Folder, tool: &str) -> bool {
    let pyproject = folder.toml("pyproject.toml");
    let is_list = |name: &&str| name.contains("requirements") || LISTS.contains(name);
    let lists_it = |name| {
        folder
            .text(name)
            .lines()
            .any(|line| first_name(line) == tool)
    };
    !pyproject["tool"][tool].is_null()
        || folder.pre_commit_runs(tool)
        || lists_dependency(&pyproject, tool, false)
        || folder.names().filter(is_list).any(lists_it)
}

/// Whether a part of `pyproject.toml` depends on a package. Each packaging tool has its own place
/// for that, and a mention elsewhere, such as isort's `profile = "black"`, does not count.
fn lists_dependency(part: &Value, package: &str, is_listing: bool) -> bool {
    match part {
        Value::Array(items) if is_listing => {
            let mut requirements = items.iter().filter_map(Value::as_str);
            requirements.any(|requirement| first_name(requirement) == package)
        }
        Value::Object(table) => table.iter().any(|(key, part)| {
            (is_listing && key == package)
                || lists_dependency(part, package, is_listing || key.contains("dependenc"))
        }),
        _ => false,
    }
}
