//! Proposes the formatters and linters that a project already uses.

mod folder;
mod python;
mod web;

use self::folder::Folder;
use super::{Proposal, Table, Tree};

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

const RUSTFMT: Tool = formatter("*.rs", "rustfmt {file}");
const GOFMT: Tool = formatter("*.go", "gofmt -w {file}");
/// Without `whitespace --folder` it loads the whole solution for each edit.
const DOTNET: Tool = formatter("*.cs", "dotnet format whitespace --folder --include {file}");

/// Which of some rival tools a folder is set up for, if any.
type Choice = fn(&Folder) -> Option<&'static Tool>;

pub fn propose(tree: &Tree) -> Vec<Proposal> {
    let folders = Folder::all(tree);
    let per_package: [Choice; 3] = [
        web::choose_formatter,
        python::choose_formatter,
        python::choose_linter,
    ];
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

#[cfg(test)]
mod tests;
