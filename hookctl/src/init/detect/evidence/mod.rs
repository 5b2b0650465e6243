//! The commands that the project really runs: in CI, in its git hooks, and as named tasks.

mod ci;
pub mod file_filter;
mod git_hooks;
mod matrix;
mod nox;
mod services;
pub mod settings;
mod tox;

use super::Survey;
use super::commands::purpose::{Objection, Role, has_word};
use super::commands::{self, Step, tasks};
use super::tree::join;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Ci,
    /// A step of CI that is allowed to fail.
    Advisory,
    /// A step of a job of CI that is named as end-to-end, and starts no such suite by name.
    EndToEnd,
    GitHook,
    /// The task of this name.
    Task(String),
    /// A line of the tox environment or nox session of this name.
    Environment(String),
    /// A tool's settings or a manifest, which stand for the tool's usual command.
    Settings,
}

/// A command line, and where it was found.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub line: String,
    pub dir: String,
    pub origin: Origin,
    /// The file that shows it, from the project's root.
    pub file: String,
    /// The globs that a git hook limits it to. Empty means every file.
    pub filter: Vec<String>,
    /// Whether the names of the changed files follow the line.
    pub takes_files: bool,
    /// The id by which pre-commit runs it in an environment of its own.
    pub hook_id: Option<String>,
    pub steps: Vec<Step>,
}

impl Sighting {
    pub fn new(origin: Origin, file: &str, dir: &str, line: impl Into<String>) -> Self {
        Self {
            line: line.into(),
            dir: dir.to_owned(),
            origin,
            file: file.to_owned(),
            filter: Vec::new(),
            takes_files: false,
            hook_id: None,
            steps: Vec::new(),
        }
    }

    /// The same, with its steps worked out.
    pub fn followed(mut self, survey: &Survey) -> Self {
        self.steps = commands::steps(survey, &self.line, &self.dir);
        self
    }
}

pub fn gather(survey: &Survey) -> Vec<Sighting> {
    let mut found = git_hooks::commands(survey);
    let packages = survey.packages.iter().filter(|it| !it.is_beside);
    let mut dirs: Vec<_> = packages.map(|package| package.dir.as_str()).collect();
    dirs.sort_unstable();
    dirs.dedup();
    for dir in dirs {
        found.extend(tox::commands(&survey.tree, dir));
        found.extend(nox::commands(&survey.tree, dir));
        for task in tasks::listed(survey, dir) {
            if is_of_interest(&task.name) {
                let file = join(dir, task.file);
                found.push(Sighting::new(
                    Origin::Task(task.name),
                    &file,
                    dir,
                    task.command,
                ));
            }
        }
    }
    let found = found.into_iter().map(|it| it.followed(survey));
    ci::commands(survey).into_iter().chain(found).collect()
}

/// Whether a task's name suggests a check or a formatter, or something that looks like one.
fn is_of_interest(name: &str) -> bool {
    Role::named(name).is_some()
        || has_word(
            name,
            "check checks ci verify validate format fmt prettier fix style analyse analyze",
        )
        || (Objection::named(name).is_some_and(Objection::is_other_suite)
            && !has_word(name, "build"))
}
