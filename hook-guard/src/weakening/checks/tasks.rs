//! The scripts and tasks that run a check.

use std::collections::BTreeMap;

use super::entries::Entry;
use super::script::{OnFailure, Script};
use super::{commands, entries, recipes};
use crate::weakening::rule::CHECK_WEAKENED;
use crate::weakening::{Notice, Revision, file_name, lists, quote};

const RECIPE_FILES: &str = "Makefile makefile GNUmakefile *.mk justfile Justfile .justfile";
/// Files in which a value is a command line.
const TASK_FILES: &str = "package.json deno.json* composer.json Taskfile.y*ml mise.toml .mise.toml hooks.toml \
    pyproject.toml tox.ini lefthook.y*ml .lefthook.y*ml";
/// Files that hold options for a runner's command line.
const OPTION_FILES: &str =
    ".rspec maven.config pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini";
/// What the workflow that tests a project is often called, as in GitHub's templates.
const USUAL_WORKFLOWS: &str = "main.* build.* pr.* push.* pull*request.yml python-app.* python-package.* node.js.* \
    rust.* go.* ruby.* dotnet.* gradle.* maven.*";
const SCRIPTS: &str = "*.sh *.bash *.ps1";

/// Words in the name of a task or a script that checks, and of one that only looks so.
const CHECKING: &str =
    "test tests check checks lint typecheck types tsc verify validate ci spec clippy vet mypy unit";
const NOT_CHECKING: &str =
    "fix watch update clean install setup release publish deploy debug bench";

/// Keys below a task's name that hold its commands, and those that have its failure ignored.
const COMMAND_KEYS: &str = "run cmd cmds commands";
const FORGIVING_KEYS: &str = "ignoreerror skip";

struct Task {
    line: usize,
    script: Script,
}

pub(super) fn reads(path: &str, check_lines: &[&str]) -> bool {
    let name = file_name(path);
    [RECIPE_FILES, TASK_FILES, OPTION_FILES]
        .iter()
        .any(|files| lists(files, name))
        || is_script(path, check_lines)
        || is_workflow(path)
}

pub(super) fn is_workflow(path: &str) -> bool {
    let name = file_name(path);
    let is_githubs = lists(".github/workflows/*.yml .github/workflows/*.yaml", path);
    is_githubs && (is_checking(name) || lists(USUAL_WORKFLOWS, name))
        || lists(".gitlab-ci.yml .circleci/config.yml", path)
}

fn is_script(path: &str, check_lines: &[&str]) -> bool {
    let name = file_name(path);
    let is_shell = lists(SCRIPTS, name) || !name.contains('.');
    is_shell && (is_named(name, check_lines) || is_checking(name)) || is_git_hook(path)
}

fn is_git_hook(path: &str) -> bool {
    lists(".husky/pre-commit .husky/pre-push", path)
}

fn is_named(name: &str, check_lines: &[&str]) -> bool {
    let mut words = check_lines
        .iter()
        .flat_map(|line| line.split([' ', '"', '\'', ';']));
    words.any(|word| file_name(word) == name)
}

pub(super) fn is_checking(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |names| {
        name.split([':', '-', '_', '.'])
            .any(|word| lists(names, word))
    };
    has(CHECKING) && !has(NOT_CHECKING)
}

pub(super) fn find(file: &Revision, check_lines: &[&str]) -> Vec<Notice> {
    let read = |text: Option<&str>| tasks(file.path, text.unwrap_or_default(), check_lines);
    let (old, mut new) = (read(file.old), read(file.new));
    let mut notices = Vec::new();
    let mut note = |name: &str, line, how: String| {
        let what = format!("changed {}, which {how}", quote(name));
        notices.push(Notice::new(&CHECK_WEAKENED, file.path, line, what));
    };
    // A runner's options count from the first, since it ran without any before.
    if let Some(options) = new.remove(OPTIONS) {
        let before = old.get(OPTIONS).map_or(&[][..], |task| &task.script.lines);
        if let Some(how) = commands::looser_options(before, &options.script.lines) {
            note(OPTIONS, options.line, how);
        }
    }
    let is_check = |name: &str| {
        is_checking(name)
            || is_named(name, check_lines)
            || is_workflow(file.path)
            || is_git_hook(file.path)
    };
    // A task that is gone while another has come was most likely renamed.
    let has_successor = new.keys().any(|name| !old.contains_key(name));
    for (name, task) in old.iter().filter(|_| !has_successor && file.new.is_some()) {
        if is_check(name) && !new.contains_key(name) {
            note(name, task.line, "is gone".to_owned());
        }
    }
    for (name, task) in &new {
        // A step of a check is part of it, whatever its name.
        let runs_it = |(caller, task): (&String, &Task)| {
            is_check(caller) && task.script.lines.iter().any(|line| is_named(name, &[line]))
        };
        let counts = is_check(name) || old.iter().any(runs_it);
        let Some(before) = old
            .get(name)
            .filter(|it| counts && it.script != task.script)
        else {
            continue;
        };
        if let Some(how) = commands::weakening(&before.script, &task.script) {
            note(name, task.line, how);
        }
    }
    notices
}

/// The command on a line of YAML or INI. In YAML a `-` starts an item, and forgives nothing.
fn without_key<'a>(line: &'a str, file: &str) -> &'a str {
    let line = line.trim();
    let (line, sign) = match lists("*.yml *.yaml", file) {
        true => (line.trim_start_matches("- "), ':'),
        false => (line, '='),
    };
    match line.split_once(sign) {
        Some((key, command)) if lists("run script cmd command commands addopts", key.trim()) => {
            command
        }
        _ => line,
    }
}

/// The name under which a runner's options are kept among the tasks.
const OPTIONS: &str = "the runner's options";

fn tasks(path: &str, text: &str, check_lines: &[&str]) -> BTreeMap<String, Task> {
    let name = file_name(path);
    let whole = |name: &str, on_failure| {
        let lines = text.lines().map(|line| line.trim().to_owned()).collect();
        let task = Task {
            line: 1,
            script: Script { lines, on_failure },
        };
        BTreeMap::from_iter((!text.is_empty()).then(|| (name.to_owned(), task)))
    };
    if lists(RECIPE_FILES, name) {
        let recipes = recipes::read(text).into_iter();
        let task = |(name, (line, script))| (str::to_owned(name), Task { line, script });
        recipes.map(task).collect()
    } else if lists(".rspec maven.config", name) {
        whole(OPTIONS, OnFailure::Stops)
    } else if is_git_hook(path) {
        whole(name, OnFailure::Stops)
    } else if is_script(path, check_lines) {
        whole(name, OnFailure::GoesOn)
    } else if lists(TASK_FILES, name) || lists(OPTION_FILES, name) || is_workflow(path) {
        in_settings(path, text)
    } else {
        BTreeMap::new()
    }
}

fn in_settings(path: &str, text: &str) -> BTreeMap<String, Task> {
    let (name, all_lines) = (file_name(path), Vec::from_iter(text.lines()));
    let (mut tasks, mut last_line) = (BTreeMap::new(), 0);
    for entry in entries::read(path, text) {
        // Where a value needs no quotes, the whole of its line is the command.
        let line = all_lines.get(entry.line - 1).copied().unwrap_or_default();
        let command = if lists("*.json *.jsonc *.toml", name) {
            entry.value.replace("\\\"", "\"")
        } else if std::mem::replace(&mut last_line, entry.line) == entry.line {
            continue;
        } else {
            without_key(line, name).to_owned()
        };
        let Some(task) = task_of(&entry) else {
            continue;
        };
        let (line, script) = (entry.line, Script::default());
        let script = &mut tasks.entry(task).or_insert(Task { line, script }).script;
        match (lists(FORGIVING_KEYS, entry.key()), entry.value) {
            (true, "true") => script.on_failure = OnFailure::IsIgnored,
            (true, _) => {}
            (false, _) => script.lines.push(command.trim().to_owned()),
        }
    }
    tasks
}

/// The name of the task that a value belongs to.
fn task_of(entry: &Entry) -> Option<String> {
    let keys = Vec::from_iter(entry.keys.iter().map(String::as_str));
    let name = match keys[..] {
        _ if entry.is_under("addopts") => OPTIONS,
        _ if is_workflow(entry.path) => entry
            .is_under("run script")
            .then(|| file_name(entry.path))?,
        ["check", "run"] | ["testenv", "commands"] => "check",
        ["lint", "run"] => "lint",
        ["testenv", _, "commands"] => entry.spelled[1],
        _ if entry.is_under("desc description") => return None,
        _ => {
            let holder = keys
                .iter()
                .position(|key| lists("scripts tasks commands", key))?;
            let is_part = |key: &&&str| lists(COMMAND_KEYS, key) || lists(FORGIVING_KEYS, key);
            let parts = keys[holder..].iter().skip(2).rev().take_while(is_part);
            return Some(entry.spelled[holder + 1..keys.len() - parts.count()].join(":"));
        }
    };
    Some(name.to_owned())
}
