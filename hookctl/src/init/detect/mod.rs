//! Finds out what a project already runs, and proposes the entries of a new `hooks.toml`.
//!
//! [`evidence`] gathers the project's command lines with their sources, [`commands`] follows each to
//! the tools that it finally starts, and [`checks`] and [`formatters`] choose among them. Nothing of
//! the project is run.

mod checks;
mod commands;
mod environments;
mod evidence;
mod formatters;
mod installed;
mod packages;
mod report;
mod tree;

use std::path::Path;

use hook_project::config::{Config, Scope};
use serde::Serialize;

use self::commands::Step;
use self::evidence::{Origin, Sighting};
use self::packages::Packages;
use self::tree::Tree;
use super::template;

/// The longest entry that is written, in bytes. It keeps the whole file far below what can load.
const LONGEST_ENTRY: usize = 16 << 10;

/// A table of `hooks.toml` that runs something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    #[default]
    Format,
    Lint,
    Check,
}

impl Table {
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Lint => "lint",
            Self::Check => "check",
        }
    }
}

/// An entry for the new `hooks.toml`.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Proposal {
    pub table: Table,
    /// A check's name.
    pub name: Option<String>,
    pub files: Vec<String>,
    pub dir: Option<String>,
    pub run: String,
    /// Where it came from, for a person to read.
    pub source: String,
    /// Whether a check runs before `git push`, and not when the agent stops. `source` says why.
    #[serde(skip)]
    pub waits_for_push: bool,
}

/// A command that was seen and is not proposed.
#[derive(Debug, Serialize)]
struct LeftOut {
    run: String,
    dir: Option<String>,
    source: String,
    reason: String,
}

/// A program that a proposal needs, and this machine lacks.
#[derive(Debug, Serialize)]
struct NotInstalled {
    program: String,
    /// The proposal's `run`.
    needed_by: String,
}

/// The default is for a project that was not looked at, because it is set up already.
#[derive(Debug, Default, Serialize)]
pub struct Detected {
    #[serde(rename = "detected")]
    pub proposals: Vec<Proposal>,
    left_out: Vec<LeftOut>,
    not_installed: Vec<NotInstalled>,
    #[serde(skip)]
    has_looked: bool,
}

/// All that is known of a project before anything is chosen.
struct Survey {
    tree: Tree,
    packages: Packages,
    sightings: Vec<Sighting>,
}

impl Survey {
    fn of(root: &Path) -> Self {
        let tree = Tree::read(root);
        let mut survey = Self {
            packages: Packages::find(&tree),
            tree,
            sightings: Vec::new(),
        };
        survey.sightings = evidence::gather(&survey);
        survey
    }

    fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.sightings.iter().flat_map(|it| &it.steps)
    }

    fn sightings_of<'a>(&'a self, origin: &'a Origin) -> impl Iterator<Item = &'a Sighting> {
        self.sightings.iter().filter(move |it| it.origin == *origin)
    }

    /// The steps of all commands of one origin.
    fn steps_of<'a>(&'a self, origin: &'a Origin) -> impl Iterator<Item = &'a Step> {
        self.sightings_of(origin).flat_map(|it| &it.steps)
    }

    /// The flag with which the project keeps `uv run` from changing its lock file, after a space.
    fn uv_flags(&self) -> &'static str {
        let mut words = self.steps().flat_map(|step| {
            step.start
                .iter()
                .chain(step.args.iter().filter(|_| step.is_any("uv run")))
        });
        let flag = words.find_map(|word| {
            [" --frozen", " --locked"]
                .into_iter()
                .find(|it| *word == it.trim())
        });
        flag.unwrap_or_default()
    }
}

impl Detected {
    pub fn in_project(root: &Path) -> Self {
        let survey = Survey::of(root);
        let mut detected = Self {
            has_looked: true,
            ..Self::default()
        };
        formatters::propose(&survey, &mut detected);
        checks::propose(&survey, &mut detected);
        detected
    }

    /// Adds an entry, unless the file would not load with it. `steps` are what it starts.
    fn propose(&mut self, survey: &Survey, proposal: Proposal, steps: &[Step]) {
        let text = template::render(std::slice::from_ref(&proposal));
        let error = match text.len() > LONGEST_ENTRY {
            true => Some("its entry would be too long".to_owned()),
            false => (Config::parse(Scope::Project, "hooks.toml", &text)
                .validate()
                .first())
            .map(|error| format!("its entry would not load: {error}")),
        };
        if let Some(reason) = error {
            let dir = proposal.dir.as_deref().unwrap_or_default();
            return self.leave_out(&proposal.run, dir, &proposal.source, &reason);
        }
        for program in installed::missing(survey, &proposal, steps) {
            if self.not_installed.iter().all(|it| it.program != program) {
                let needed_by = proposal.run.clone();
                self.not_installed.push(NotInstalled { program, needed_by });
            }
        }
        self.proposals.push(proposal);
    }

    fn leave_out(&mut self, run: &str, dir: &str, source: &str, reason: &str) {
        let dir = (!dir.is_empty()).then(|| dir.to_owned());
        if !self
            .left_out
            .iter()
            .any(|it| it.run == run && it.dir == dir)
        {
            self.left_out.push(LeftOut {
                run: run.to_owned(),
                dir,
                source: source.to_owned(),
                reason: reason.to_owned(),
            });
        }
    }

    /// What is made of a project with these files.
    #[cfg(test)]
    fn with(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self::in_project(root.path())
    }
}
