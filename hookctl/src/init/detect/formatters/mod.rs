//! Proposes the formatters and linters that a project already uses, on the files that it uses them on.

mod reach;
mod set_up;
mod style;

use std::collections::BTreeSet;

use self::set_up::{DOTNET, Found, GOFMT, PRETTIER, RUFF_FORMAT, RUSTFMT, Tool, WHERE_RUN};
use super::commands::purpose::has_word;
use super::commands::{self, Job, Step};
use super::environments::{is_plug_and_play, node_runner, python_manager, virtual_python};
use super::evidence::file_filter::UNREADABLE;
use super::evidence::{Origin, Sighting};
use super::packages::Language;
use super::tree::{anywhere_in, entries, is_within, lists, split};
use super::{Detected, Proposal, Survey, Table};

/// A folder with a file whose name holds one of these may choose a tool.
const SIGNS: &str = "package.json prettier oxfmt biome.json ruff.toml pyproject.toml requirements \
    Pipfile setup.cfg tox.ini .pre-commit-config.yaml";

/// The last of prettier's extensions.
const PROSE_AND_DATA: &str = ",json,md,yml,yaml";

/// The most common of the settings that only the nightly rustfmt knows.
const UNSTABLE: &str = "unstable_features imports_granularity group_imports wrap_comments \
    format_code_in_doc_comments overflow_delimited_expr";

/// A tool, with the folders that are set up for it.
struct Entry {
    tool: &'static Tool,
    source: String,
    /// The first of those folders.
    dir: String,
    globs: Vec<String>,
}

pub fn propose(survey: &Survey, detected: &mut Detected) {
    let is_sign = |path: &&str| SIGNS.split_whitespace().any(|it| path.contains(it));
    let folder = |path| {
        split(path)
            .0
            .trim_end_matches("requirements")
            .trim_end_matches('/')
    };
    let dirs: BTreeSet<_> = survey.tree.files().filter(is_sign).map(folder).collect();
    let choices = [
        set_up::web_formatter,
        set_up::python_formatter,
        set_up::python_linter,
    ];
    let where_run = |tool: &'static Tool| {
        let (sighting, step) = survey.runs(tool).min_by_key(|it| it.1.dir.len())?;
        Some(Entry {
            tool,
            source: sighting.file.clone(),
            dir: step.dir.clone(),
            globs: vec![anywhere_in(&step.dir, &tool.names())],
        })
    };
    let mut entries = Vec::from_iter(WHERE_RUN.into_iter().filter_map(where_run));
    entries.extend(
        choices
            .into_iter()
            .flat_map(|it| by_folder(survey, &dirs, it)),
    );
    // These come with their language, so one package is reason enough for the whole project.
    for (language, tool, manifest) in [
        (Language::Rust, &RUSTFMT, "Cargo.toml"),
        (Language::Go, &GOFMT, "go.mod"),
        (Language::Dotnet, &DOTNET, "the .NET projects"),
    ] {
        if survey
            .packages
            .iter()
            .any(|it| it.language == language && !it.is_beside)
        {
            entries.push(Entry {
                tool,
                source: manifest.into(),
                dir: String::new(),
                globs: vec![tool.names()],
            });
        }
    }
    for mut entry in entries {
        if let Some((globs, file)) = reach::limit(survey, entry.tool, &entry.tool.names()) {
            let rivals = entry
                .globs
                .iter()
                .filter(|glob| glob.starts_with('!'))
                .cloned();
            entry.globs = match entry.tool == &PRETTIER {
                true => globs.into_iter().chain(rivals).collect(),
                false => [&entry.globs, &globs[1..]].concat(),
            };
            entry.source = format!("{file}, with the files that it names");
        }
        // Settings alone do not show that the project lets prettier at its prose and data.
        if entry.tool == &PRETTIER && survey.runs(&PRETTIER).next().is_none() {
            entry
                .globs
                .iter_mut()
                .for_each(|glob| *glob = glob.replace(PROSE_AND_DATA, ""));
        }
        let (run, dir) = command(survey, &entry);
        let style = style::flags(survey, entry.tool, dir.as_deref().unwrap_or_default());
        let run = run.replace("{file}", &(style + "{file}"));
        if let Some(reason) = objection(survey, &entry) {
            detected.leave_out(&run, "", &entry.source, &reason);
            continue;
        }
        let steps = commands::steps(survey, &run.replace("{file}", "file"), &entry.dir);
        let proposal = Proposal {
            table: entry.tool.table,
            name: None,
            files: entry.globs,
            dir,
            run,
            source: entry.source,
            waits_for_push: false,
        };
        detected.propose(survey, proposal, &steps);
    }
}

/// One entry for each tool, covering the folders that chose it but not the rivals inside them.
fn by_folder(
    survey: &Survey,
    dirs: &BTreeSet<&str>,
    choice: fn(&Survey, &str) -> Found,
) -> Vec<Entry> {
    let mut chosen: Vec<(&str, &Tool)> = Vec::new();
    let mut entries: Vec<Entry> = Vec::new();
    for dir in dirs {
        let is_beside = survey
            .packages
            .iter()
            .any(|it| it.dir == *dir && it.is_beside);
        // Settings in a folder such as `.config` are for other files than its own.
        let is_hidden = split(dir).1.starts_with('.');
        let Some((tool, source)) = choice(survey, dir).filter(|_| !is_beside && !is_hidden) else {
            continue;
        };
        let inherited = chosen
            .iter()
            .rfind(|(outer, _)| is_within(dir, outer))
            .map(|it| it.1);
        if inherited == Some(tool) {
            continue;
        }
        chosen.push((dir, tool));
        if entries.iter().all(|entry| entry.tool != tool) {
            entries.push(Entry {
                tool,
                source,
                dir: (*dir).to_owned(),
                globs: Vec::new(),
            });
        }
        for entry in &mut entries {
            if entry.tool == tool {
                entry.globs.push(anywhere_in(dir, &tool.names()));
            } else if Some(entry.tool) == inherited {
                entry.globs.push(format!("!{}", anywhere_in(dir, "*")));
            }
        }
    }
    entries
}

/// The line and its folder. A tool that lies in no `node_modules` or `.venv` needs its runner.
fn command(survey: &Survey, entry: &Entry) -> (String, Option<String>) {
    let (tree, dir, run) = (&survey.tree, &entry.dir, entry.tool.run);
    let manager = python_manager(tree, dir).filter(|it| lists("poetry pipenv", it));
    let line = match manager {
        _ if entry.tool.extensions.starts_with("js") && is_plug_and_play(tree, dir) => {
            format!("{} {run}", node_runner(tree, dir))
        }
        Some(manager)
            if entry.tool.extensions.starts_with("py") && virtual_python(tree, dir).is_none() =>
        {
            format!(
                "{manager} run {}",
                run.replace("check", "check --no-fix --no-fix-only")
            )
        }
        // The stable rustfmt would pass over the settings that only the nightly one knows.
        _ if entry.tool == &RUSTFMT && formats_with_nightly(survey) => {
            return ("rustfmt +nightly {file}".into(), None);
        }
        // These look for their settings where they start.
        _ if WHERE_RUN.contains(&entry.tool) => run.to_owned(),
        _ => return (run.to_owned(), None),
    };
    (line, (!dir.is_empty()).then(|| dir.clone()))
}

/// The project's own command decides, and else a setting that the stable rustfmt does not know.
fn formats_with_nightly(survey: &Survey) -> bool {
    let mut runs = survey.runs(&RUSTFMT).peekable();
    if runs.peek().is_some() {
        return runs.any(|(_, step)| step.words().any(|it| it.starts_with("+nightly")));
    }
    let mut files = survey
        .tree
        .first_of("", "rustfmt.toml .rustfmt.toml")
        .into_iter();
    files.any(|file| entries(&survey.tree.data("", file)).any(|it| lists(UNSTABLE, it.0)))
}

/// A tool's settings may be left over from before the project changed to another.
fn objection(survey: &Survey, entry: &Entry) -> Option<String> {
    if entry.globs.iter().any(|glob| glob.contains(UNREADABLE)) {
        return Some("its file filter cannot be written as globs".into());
    }
    if entry.tool.table == Table::Lint && survey.ruff_only_formats(&entry.dir) {
        return Some("the project runs ruff only as a formatter".into());
    }
    if entry.tool.table != Table::Format
        || entry.tool == &GOFMT
        || survey.runs(entry.tool).next().is_some()
    {
        return None;
    }
    let language = commands::steps(survey, entry.tool.run, "")
        .first()?
        .language;
    let mut steps = survey.steps();
    let is_rival = |step: &&Step| {
        step.job == Job::Formats
            && step.language == language
            && is_within(&entry.dir, &step.dir)
            && step.program != "isort"
    };
    if let Some(rival) = steps.clone().find(is_rival) {
        return Some(format!("the project formats with {}", rival.program));
    }
    let tools = ".config/dotnet-tools.json dotnet-tools.json Directory.Packages.props";
    let tools = String::from_iter(tools.split(' ').map(|it| survey.tree.text("", it)));
    if entry.tool == &DOTNET && has_word(&tools.to_lowercase(), "csharpier resharper") {
        return Some("the project installs another formatter".into());
    }
    let has_style = || survey.tree.files().any(|it| it.ends_with(".editorconfig"));
    let has_ci = survey.sightings.iter().any(|it| it.origin == Origin::Ci);
    if entry.tool == &DOTNET && has_ci && !has_style() {
        return Some("CI does not run it, and no .editorconfig sets a style".into());
    }
    let has_node = survey
        .packages
        .iter()
        .any(|it| it.language == Language::Node && !it.is_beside);
    if entry.tool == &PRETTIER && has_ci && !has_node {
        return Some("CI does not run it, and no package installs it".into());
    }
    // Other tools, such as ESLint's plugins, need the package and bring a style of their own.
    let is_only_installed = entry.source.ends_with("package.json")
        && survey.tree.data(&entry.dir, "package.json")["prettier"].is_null();
    if entry.tool == &PRETTIER && has_ci && is_only_installed {
        return Some("nothing runs it, and it has no settings".into());
    }
    let only_lints = entry.tool == &RUFF_FORMAT && steps.any(|step| step.program == "ruff");
    only_lints.then(|| "the project runs ruff only as a linter".into())
}

impl Tool {
    /// A glob for the names of its files.
    fn names(&self) -> String {
        match self.extensions.contains(',') {
            true => format!("*.{{{}}}", self.extensions),
            false => format!("*.{}", self.extensions),
        }
    }
}

impl Survey {
    /// Each use of a tool in CI, a git hook or a task.
    fn runs<'a>(&'a self, tool: &'a Tool) -> impl Iterator<Item = (&'a Sighting, &'a Step)> {
        let steps = self
            .sightings
            .iter()
            .flat_map(|it| it.steps.iter().map(move |step| (it, step)));
        steps.filter(|(_, step)| !tool.commands.is_empty() && step.is_any(tool.commands))
    }
}

#[cfg(test)]
mod tests;
