//! Proposes the formatters and linters that a project already uses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::{Proposal, Table, Tree, literal};

#[derive(PartialEq)]
struct Tool {
    table: Table,
    files: &'static str,
    run: &'static str,
}

const fn formatter(files: &'static str, run: &'static str) -> Tool {
    Tool {
        table: Table::Format,
        files,
        run,
    }
}

const PRETTIER: Tool = formatter(
    "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,css,scss,less,json,md,yml,yaml}",
    "prettier --write --ignore-unknown {file}",
);
const BIOME: Tool = formatter(
    "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,css,json,jsonc}",
    "biome format --write --no-errors-on-unmatched {file}",
);
const RUFF_FORMAT: Tool = formatter("*.{py,pyi,ipynb}", "ruff format --force-exclude {file}");
const RUFF_CHECK: Tool = Tool {
    table: Table::Lint,
    files: "*.{py,pyi}",
    run: "ruff check --force-exclude {file}",
};
const BLACK: Tool = formatter("*.{py,pyi}", "black --quiet {file}");
const RUSTFMT: Tool = formatter("*.rs", "rustfmt {file}");
const GOFMT: Tool = formatter("*.go", "gofmt -w {file}");
/// Without `whitespace --folder` it loads the whole solution for each edit.
const DOTNET: Tool = formatter("*.cs", "dotnet format whitespace --folder --include {file}");

/// Which of some rival tools a folder is set up for, if any.
type Choice = fn(&Folder) -> Option<&'static Tool>;

pub fn propose(tree: &Tree) -> Vec<Proposal> {
    let mut names = BTreeMap::<_, BTreeSet<_>>::new();
    for path in tree.files() {
        let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
        match dir
            .strip_suffix("requirements")
            .filter(|above| above.is_empty() || above.ends_with('/'))
        {
            Some(above) => names
                .entry(above.trim_end_matches('/'))
                .or_default()
                .insert(&path[above.len()..]),
            None => names.entry(dir).or_default().insert(name),
        };
    }
    let folders: Vec<_> = names
        .into_iter()
        .map(|(dir, names)| Folder { tree, dir, names })
        .collect();

    let per_package: [Choice; 3] = [web_formatter, python_formatter, |folder| {
        folder.uses_python_tool("ruff").then_some(&RUFF_CHECK)
    }];
    let mut proposals: Vec<_> = per_package
        .iter()
        .flat_map(|choice| by_package(&folders, *choice))
        .collect();
    // These come with their language, so one package is reason enough for the whole project.
    for (manifest, tool) in [
        ("Cargo.toml", &RUSTFMT),
        ("go.mod", &GOFMT),
        (".csproj", &DOTNET),
    ] {
        if tree.files().any(|path| path.ends_with(manifest)) {
            proposals.push(tool.proposal(vec![tool.files.to_owned()]));
        }
    }
    proposals
}

/// One entry for each tool, covering the folders that chose it but not the rivals inside them.
fn by_package(folders: &[Folder], choice: Choice) -> Vec<Proposal> {
    let mut chosen: Vec<(&str, &Tool)> = Vec::new();
    let mut entries: Vec<(&Tool, Vec<String>)> = Vec::new();
    for folder in folders {
        let Some(tool) = choice(folder) else { continue };
        let encloses = |dir: &str| dir.is_empty() || folder.dir.starts_with(&format!("{dir}/"));
        let inherited = chosen
            .iter()
            .rev()
            .find(|(dir, _)| encloses(dir))
            .map(|(_, tool)| *tool);
        if inherited == Some(tool) {
            continue;
        }
        chosen.push((folder.dir, tool));
        if entries.iter().all(|(known, _)| *known != tool) {
            entries.push((tool, Vec::new()));
        }
        for (known, globs) in &mut entries {
            if *known == tool {
                globs.push(folder.glob(tool.files));
            } else if Some(*known) == inherited {
                globs.push(format!("!{}", folder.glob("*")));
            }
        }
    }
    entries
        .into_iter()
        .map(|(tool, globs)| tool.proposal(globs))
        .collect()
}

impl Tool {
    fn proposal(&self, files: Vec<String>) -> Proposal {
        Proposal {
            table: self.table,
            files,
            run: self.run.to_owned(),
            ..Proposal::default()
        }
    }
}

fn web_formatter(folder: &Folder) -> Option<&'static Tool> {
    let package = folder.json("package.json");
    let depends_on = |name| {
        ["dependencies", "devDependencies"]
            .iter()
            .any(|list| package[list].get(name).is_some())
    };
    let biome_config = ["biome.json", "biome.jsonc"]
        .into_iter()
        .find(|name| folder.names.contains(name));
    let biome_formats = biome_config.map(|name| {
        let config = folder.json(name);
        config["formatter"]["enabled"] != false
            || config["javascript"]["formatter"]["enabled"] == true
    });
    let is_prettier_config =
        |name: &&str| name.starts_with(".prettierrc") || name.starts_with("prettier.config.");
    if biome_formats == Some(true) {
        Some(&BIOME)
    } else if folder.names.iter().any(is_prettier_config)
        || package.get("prettier").is_some()
        || depends_on("prettier")
    {
        Some(&PRETTIER)
    } else {
        (biome_formats.is_none() && depends_on("@biomejs/biome")).then_some(&BIOME)
    }
}

fn python_formatter(folder: &Folder) -> Option<&'static Tool> {
    let ruff_formats = folder
        .ruff_settings()
        .is_some_and(|settings| settings.get("format").is_some())
        || folder.pre_commit_runs("ruff-format");
    if !ruff_formats && folder.uses_python_tool("black") {
        Some(&BLACK)
    } else {
        (ruff_formats || folder.uses_python_tool("ruff")).then_some(&RUFF_FORMAT)
    }
}

/// A folder with the names of its files. Those in its `requirements` folder count as its own.
struct Folder<'a> {
    tree: &'a Tree,
    dir: &'a str,
    names: BTreeSet<&'a str>,
}

impl Folder<'_> {
    /// A glob for the files of such a name anywhere below.
    fn glob(&self, name: &str) -> String {
        match self.dir {
            "" => name.to_owned(),
            dir => format!("/{}/**/{name}", literal(dir)),
        }
    }

    fn text(&self, name: &str) -> String {
        if self.names.contains(name) {
            self.tree.text(self.dir, name)
        } else {
            String::new()
        }
    }

    fn json(&self, name: &str) -> Value {
        jsonc_parser::parse_to_serde_value(&self.text(name), &Default::default())
            .unwrap_or_default()
    }

    fn toml(&self, name: &str) -> Item {
        self.text(name)
            .parse::<DocumentMut>()
            .unwrap_or_default()
            .into_item()
    }

    fn ruff_settings(&self) -> Option<Item> {
        let own_file = [".ruff.toml", "ruff.toml"]
            .into_iter()
            .find(|name| self.names.contains(name));
        own_file.map(|name| self.toml(name)).or_else(|| {
            self.toml("pyproject.toml")
                .get("tool")?
                .get("ruff")
                .cloned()
        })
    }

    fn pre_commit_runs(&self, hook: &str) -> bool {
        let text = self.text(".pre-commit-config.yaml");
        let mut ids = text
            .lines()
            .filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:"));
        ids.any(|id| first_name(id) == hook)
    }

    fn uses_python_tool(&self, tool: &str) -> bool {
        let pyproject = self.toml("pyproject.toml");
        let mut requirements = self
            .names
            .iter()
            .filter(|name| name.contains("requirements") || **name == "Pipfile");
        pyproject
            .get("tool")
            .is_some_and(|settings| settings.get(tool).is_some())
            || (tool == "ruff"
                && (self.ruff_settings().is_some() || self.pre_commit_runs("ruff-check")))
            || self.pre_commit_runs(tool)
            || lists_dependency(&pyproject, tool, false)
            || requirements.any(|name| self.text(name).lines().any(|line| first_name(line) == tool))
    }
}

/// Whether a part of `pyproject.toml` depends on a package. Each packaging tool has its own place
/// for that, and a mention elsewhere, such as isort's `profile = "black"`, does not count.
fn lists_dependency(item: &Item, package: &str, is_listing: bool) -> bool {
    let mut strings = item
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|value| value.as_str());
    let mut pairs = item
        .as_table_like()
        .into_iter()
        .flat_map(|table| table.iter());
    (is_listing && strings.any(|requirement| first_name(requirement) == package))
        || pairs.any(|(key, item)| {
            (is_listing && key == package)
                || lists_dependency(item, package, is_listing || key.contains("dependenc"))
        })
}

/// The package in a requirement such as `Black[jupyter]>=24`.
fn first_name(text: &str) -> String {
    let text = text.trim_start_matches([' ', '"', '\'']);
    text.chars()
        .take_while(|c| c.is_alphanumeric() || "-_".contains(*c))
        .collect::<String>()
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use hook_core::Globs;

    use super::*;

    /// The tools that the proposals for a project of these files would run on `edited`.
    fn tools_for(files: &[(&str, &str)], edited: &str) -> String {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let proposals = propose(&Tree::read(root.path()));
        let running = proposals
            .iter()
            .filter(|entry| Globs::new(&entry.files).unwrap().is_match(edited));
        let names = running.map(|entry| {
            if entry.table == Table::Lint {
                "lint".into()
            } else {
                first_name(&entry.run)
            }
        });
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn one_file_is_evidence_for_a_tool() {
        for (file, text, edited, expected) in [
            (".prettierrc.yaml", "", "a.ts", "prettier"),
            (
                "package.json",
                "\u{feff}{\"devDependencies\": {\"prettier\": \"3\"}}",
                "a.css",
                "prettier",
            ),
            (
                "package.json",
                r#"{"devDependencies": {"eslint-config-prettier": "9"}}"#,
                "a.ts",
                "",
            ),
            ("node_modules/x/.prettierrc", "", "node_modules/x/a.ts", ""),
            ("biome.jsonc", "{ // ours\n}", "a.ts", "biome"),
            (
                "biome.json",
                r#"{"formatter": {"enabled": false}}"#,
                "a.ts",
                "",
            ),
            ("ruff.toml", "", "a.py", "ruff lint"),
            (
                "pyproject.toml",
                "[tool.ruff.lint]\n[tool.isort]\nprofile = 'black'",
                "a.py",
                "ruff lint",
            ),
            (
                "pyproject.toml",
                "[tool.black]\n[tool.ruff]",
                "a.py",
                "black lint",
            ),
            (
                "pyproject.toml",
                "[tool.black]\n[tool.ruff.format]",
                "a.py",
                "ruff lint",
            ),
            (
                "pyproject.toml",
                "[dependency-groups]\ndev = ['Black>=24']",
                "a.py",
                "black",
            ),
            (
                "pyproject.toml",
                "[tool.poetry.group.dev.dependencies]\nblack = '*'",
                "a.py",
                "black",
            ),
            (
                "pyproject.toml",
                "[project]\nkeywords = ['black']\ndependencies = ['blackbox']",
                "a.py",
                "",
            ),
            (
                "requirements/dev.txt",
                "# ruff\r\nblack==24\r\n",
                "a.py",
                "black",
            ),
            (
                ".pre-commit-config.yaml",
                "hooks:\n  - id: ruff-format",
                "a.py",
                "ruff",
            ),
            ("core/Cargo.toml", "", "core/src/a.rs", "rustfmt"),
            ("go.mod", "", "a.go", "gofmt"),
            ("src/Api/Api.csproj", "", "src/Api/A.cs", "dotnet"),
        ] {
            assert_eq!(
                tools_for(&[(file, text)], edited),
                expected,
                "{file}: {text}"
            );
        }
    }

    #[test]
    fn each_file_gets_the_formatter_of_its_own_package() {
        let files = [
            (".prettierrc", ""),
            ("apps/[new] web/biome.json", "{}"),
            ("apps/[new] web/legacy/.prettierrc", ""),
            ("api/ruff.toml", ""),
            ("api-v1/pyproject.toml", "[tool.black]"),
        ];
        for (edited, expected) in [
            ("apps/admin/a.ts", "prettier"),
            ("apps/[new] web/src/a.ts", "biome"),
            ("apps/[new] web/legacy/a.ts", "prettier"),
            ("api/a.py", "ruff lint"),
            ("api-v1/a.py", "black"),
            ("scripts/a.py", ""),
        ] {
            assert_eq!(tools_for(&files, edited), expected, "{edited}");
        }
    }
}
