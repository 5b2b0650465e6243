//! Which of some rival tools a folder is set up for.

use crate::init::detect::environments::{depends_on, requires, ruff_settings};
use crate::init::detect::tree::{join, split};
use crate::init::detect::{Survey, Table};

#[derive(PartialEq)]
pub struct Tool {
    pub table: Table,
    /// The extensions of the files that it is for.
    pub extensions: &'static str,
    pub run: &'static str,
    /// The commands that are a use of it.
    pub commands: &'static str,
}

const fn formatter(extensions: &'static str, run: &'static str, commands: &'static str) -> Tool {
    Tool {
        table: Table::Format,
        extensions,
        run,
        commands,
    }
}

pub const PRETTIER: Tool = formatter(
    "js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,css,scss,less,json,md,yml,yaml",
    "prettier --write --ignore-unknown {file}",
    "prettier",
);
const BIOME: Tool = formatter(
    "js,jsx,mjs,cjs,ts,tsx,mts,cts,css,json,jsonc",
    "biome format --write --no-errors-on-unmatched {file}",
    "biome format, biome check, biome ci",
);
const OXFMT: Tool = formatter(
    "js,jsx,mjs,cjs,ts,tsx,mts,cts",
    "oxfmt --no-error-on-unmatched-pattern {file}",
    "oxfmt",
);
pub const RUFF_FORMAT: Tool = formatter(
    "py,pyi,ipynb",
    "ruff format --force-exclude {file}",
    "ruff format",
);
const BLACK: Tool = formatter("py,pyi", "black --quiet {file}", "black");
const RUFF_CHECK: Tool = Tool {
    table: Table::Lint,
    ..formatter("py,pyi", "ruff check --force-exclude {file}", "ruff check")
};
pub const RUSTFMT: Tool = formatter("rs", "rustfmt {file}", "cargo fmt, rustfmt");
pub const GOFMT: Tool = formatter("go", "gofmt -w {file}", "");
/// Without `whitespace --folder` it loads the whole solution for each edit.
pub const DOTNET: Tool = formatter(
    "cs",
    "dotnet format whitespace --folder --include {file}",
    "dotnet format",
);

/// These are proposed only where the project is seen to run them.
pub const WHERE_RUN: [&Tool; 4] = [
    &formatter("py,pyi", "isort --quiet --filter-files {file}", "isort"),
    &formatter(
        "js,jsx,mjs,cjs,ts,tsx,mts,cts,css,json,md,toml,yml,yaml",
        "dprint fmt --allow-no-files {file}",
        "dprint",
    ),
    &formatter("ex,exs", "mix format {file}", "mix format"),
    &formatter("dart", "dart format {file}", "dart format"),
];

/// A tool, and the file that shows it, from the project's root.
pub type Found = Option<(&'static Tool, String)>;

pub fn web_formatter(survey: &Survey, dir: &str) -> Found {
    let tree = &survey.tree;
    let package = tree.data(dir, "package.json");
    let biome_config = tree.first_of(dir, "biome.json biome.jsonc");
    let biome_formats = biome_config.filter(|name| {
        let config = tree.data(dir, name);
        config["formatter"]["enabled"] != false
            || config["javascript"]["formatter"]["enabled"] == true
    });
    let prettier_config = tree
        .below(dir)
        .find(|it| it.starts_with(".prettierrc") || it.starts_with("prettier.config."));
    let in_package = package.get("prettier").is_some() || depends_on(&package, "prettier");
    // Some projects keep an ignore file only to hold off an editor's prettier.
    let is_run = survey.runs(&PRETTIER).any(|(_, step)| step.dir == dir);
    let prettier = (prettier_config.or(in_package.then_some("package.json")))
        .or(tree.first_of(dir, ".prettierignore").filter(|_| is_run));
    let biome = (biome_config.is_none() && depends_on(&package, "@biomejs/biome"))
        .then_some("package.json");
    let runs_oxfmt = survey.runs(&OXFMT).any(|(_, step)| step.dir == dir);
    let oxfmt = (tree.first_of(dir, ".oxfmtrc.json .oxfmtrc.jsonc oxfmt.config.ts"))
        .or(runs_oxfmt.then_some("package.json"));
    let shown = |tool, file: Option<&str>| Some((tool, join(dir, file?)));
    shown(&OXFMT, oxfmt)
        .or_else(|| shown(&BIOME, biome_formats))
        .or_else(|| shown(&PRETTIER, prettier))
        .or_else(|| in_hook(survey, dir, &PRETTIER))
        .or_else(|| shown(&BIOME, biome))
}

pub fn python_formatter(survey: &Survey, dir: &str) -> Found {
    let has_settings = !ruff_settings(&survey.tree, dir)["format"].is_null();
    in_hook(survey, dir, &RUFF_FORMAT)
        .or_else(|| in_hook(survey, dir, &BLACK))
        .or_else(|| {
            python_tool(survey, dir, "black", &BLACK)
                .filter(|_| !has_settings && survey.runs(&RUFF_FORMAT).next().is_none())
        })
        .or_else(|| python_tool(survey, dir, "ruff", &RUFF_FORMAT))
}

pub fn python_linter(survey: &Survey, dir: &str) -> Found {
    python_tool(survey, dir, "ruff", &RUFF_CHECK).or_else(|| in_hook(survey, dir, &RUFF_CHECK))
}

fn python_tool(survey: &Survey, dir: &str, name: &str, tool: &'static Tool) -> Found {
    let tree = &survey.tree;
    let own = tree
        .first_of(dir, ".ruff.toml ruff.toml")
        .filter(|_| name == "ruff");
    let is_used = own.is_some()
        || !tree.data(dir, "pyproject.toml")["tool"][name].is_null()
        || requires(tree, dir, name);
    let file = own.or(tree.first_of(dir, "pyproject.toml setup.cfg Pipfile"));
    is_used.then(|| (tool, join(dir, file.unwrap_or("the requirements"))))
}

/// pre-commit brings its own copy of a tool, so its settings may be the only sign of one.
fn in_hook(survey: &Survey, dir: &str, tool: &'static Tool) -> Found {
    let mut runs = survey.runs(tool).map(|(sighting, _)| sighting);
    let hook = runs.find(|it| split(&it.file) == (dir, ".pre-commit-config.yaml"))?;
    Some((tool, hook.file.clone()))
}
