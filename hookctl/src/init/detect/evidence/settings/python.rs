//! The tools that a Python project is set up for.

use super::{Usual, usual};
use crate::init::detect::Survey;
use crate::init::detect::commands::purpose::has_word;
use crate::init::detect::commands::spelling::is_pytest_file;
use crate::init::detect::environments::{requires, ruff_settings};
use crate::init::detect::packages::Language;
use crate::init::detect::tree::{join, quoted, split, upwards};

pub(super) fn python(survey: &Survey, dir: &str) -> Vec<Usual> {
    let tree = &survey.tree;
    let manifest = tree.data(dir, "pyproject.toml");
    let tool = &manifest["tool"];
    let file = tree
        .first_of(dir, "pyproject.toml setup.cfg setup.py requirements.txt")
        .unwrap_or("tests");
    let is_required = |name| upwards(dir).any(|outer| requires(tree, outer, name));
    let mut found = Vec::new();
    let has_ruff = !ruff_settings(tree, dir).is_null() || requires(tree, dir, "ruff");
    if has_ruff && !survey.ruff_only_formats(dir) {
        found.push(usual(
            tree.first_of(dir, ".ruff.toml ruff.toml").unwrap_or(file),
            "ruff check",
        ));
    }
    let mypy_ini = tree.first_of(dir, "mypy.ini .mypy.ini");
    if (tool["mypy"].is_object() || mypy_ini.is_some()) && is_required("mypy") {
        let name = manifest["project"]["name"]
            .as_str()
            .unwrap_or("src")
            .replace('-', "_")
            .to_lowercase();
        let names_files = ["files", "packages"].iter().any(|key| {
            !tool["mypy"][key].is_null()
                || mypy_ini.is_some_and(|it| tree.text(dir, it).contains(&format!("\n{key}")))
        });
        let sources = ["src", &name, "."].into_iter().find(|it| tree.has(dir, it));
        let sources = sources
            .filter(|_| !names_files)
            .map(quoted)
            .unwrap_or_default();
        found.push(usual(mypy_ini.unwrap_or(file), &format!("mypy {sources}")));
    }
    for checker in ["pyright", "basedpyright"] {
        if (tool[checker].is_object() || tree.has(dir, "pyrightconfig.json"))
            && is_required(checker)
        {
            found.push(usual(file, checker));
        }
    }

    let is_own = |path: &&str| {
        let package = survey
            .packages
            .at(split(&join(dir, path)).0, Language::Python);
        package.is_some_and(|it| it.dir == dir || it.is_beside)
    };
    let tests: Vec<_> = tree
        .below(dir)
        .filter(|path| is_pytest_file(path))
        .collect();
    let is_for_pytest = |path: &&str| {
        let text = tree.text(dir, path);
        text.contains("import pytest") || text.lines().any(|line| line.starts_with("def test"))
    };
    let has_settings = tool["pytest"].is_object() || tree.has(dir, "pytest.ini");
    let managers = tree.below(dir).filter(|it| split(it).1 == "manage.py");
    let is_near = |path: &&str| !has_word(path, "example examples demo test tests");
    let manager = (managers.filter(is_own).filter(is_near)).min_by_key(|it| it.len());
    let mut own = tests.iter().copied().filter(is_own).peekable();
    if own.peek().is_some()
        && (has_settings || is_required("pytest") || own.any(|it| is_for_pytest(&it)))
    {
        // pytest would collect the tests of the projects inside this one too.
        let others = tests
            .iter()
            .filter(|path| !is_own(path))
            .filter_map(|path| {
                let package = survey
                    .packages
                    .at(split(&join(dir, path)).0, Language::Python)?;
                Some(format!(
                    " --ignore={}",
                    quoted(package.dir[dir.len()..].trim_matches('/'))
                ))
            });
        let mut others: Vec<_> = others
            .filter(|_| tool["pytest"]["ini_options"]["testpaths"].is_null())
            .collect();
        others.dedup();
        found.push(usual(file, &format!("pytest{}", others.concat())));
    } else if let Some(manager) = manager {
        // Django looks for tests below the folder that it is started in.
        let folder = quoted(&join(".", split(manager).0));
        let line = format!("cd {folder} && python manage.py test");
        found.push(usual(manager, &line));
    } else if has_settings && tests.is_empty() {
        found.push(usual(file, "pytest"));
    }
    found
}
