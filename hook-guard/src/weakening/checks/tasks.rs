//! The scripts and tasks that run a check.

use std::collections::BTreeMap;

use super::{commands, entries};
use crate::weakening::rule::CHECK_WEAKENED;
use crate::weakening::{Notice, Revision, file_name, lists, quote};

const RECIPE_FILES: &str = "Makefile makefile GNUmakefile *.mk justfile Justfile .justfile";
/// Files in which a value is a command line.
const TASK_FILES: &str =
    "package.json deno.json* Taskfile.y*ml mise.toml .mise.toml hooks.toml pyproject.toml tox.ini";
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

#[derive(Default)]
struct Task {
    line: usize,
    lines: Vec<String>,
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
    is_shell && (is_named(name, check_lines) || is_checking(name))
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
        let before = old.get(OPTIONS).map_or(&[][..], |task| &task.lines);
        if let Some(how) = commands::looser_options(before, &options.lines) {
            note(OPTIONS, options.line, how);
        }
    }
    let is_check =
        |name: &str| is_checking(name) || is_named(name, check_lines) || is_workflow(file.path);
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
            is_check(caller) && task.lines.iter().any(|line| is_named(name, &[line]))
        };
        let counts = is_check(name) || old.iter().any(runs_it);
        let Some(before) = old.get(name).filter(|it| counts && it.lines != task.lines) else {
            continue;
        };
        if let Some(how) = commands::weakening(&before.lines, &task.lines) {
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

/// What a Makefile or a justfile assigns at its top level.
fn variables(text: &str) -> BTreeMap<&str, String> {
    let mut variables: BTreeMap<_, String> = BTreeMap::new();
    for (head, value) in text.lines().filter_map(|line| line.split_once('=')) {
        let name = head.trim_end_matches([' ', '\t', ':', '?', '+']);
        if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let words = variables.entry(name).or_default();
            *words = format!("{words} {}", value.trim().trim_matches('"'))
                .trim()
                .to_owned();
        }
    }
    variables
}

/// A recipe's line with its variables filled in, one level deep.
fn expand(line: &str, variables: &BTreeMap<&str, String>) -> String {
    /// A longer value is no list of options, and would only cost memory.
    const LONGEST: usize = 500;
    let (mut expanded, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['$', '{']) {
        let found = [("$(", ")"), ("${", "}"), ("{{", "}}")]
            .into_iter()
            .find_map(|(open, close)| {
                let (name, after) = rest[at..].strip_prefix(open)?.split_once(close)?;
                let value = variables
                    .get(name.trim())
                    .filter(|it| it.len() <= LONGEST)?;
                Some((value.as_str(), after))
            });
        let (value, after) = found.unwrap_or((&rest[at..=at], &rest[at + 1..]));
        expanded.extend([&rest[..at], value]);
        rest = after;
    }
    expanded + rest
}

/// The name under which a runner's options are kept among the tasks.
const OPTIONS: &str = "the runner's options";

fn tasks(path: &str, text: &str, check_lines: &[&str]) -> BTreeMap<String, Task> {
    let mut tasks: BTreeMap<String, Task> = BTreeMap::new();
    let mut add = |name: &str, line, command: &str| {
        let first = || Task {
            line,
            ..Task::default()
        };
        let task = tasks.entry(name.to_owned()).or_insert_with(first);
        task.lines.push(command.trim().to_owned());
    };
    let name = file_name(path);
    let lines = || text.lines().zip(1..);
    if lists(RECIPE_FILES, name) {
        let (mut target, variables) = (None, variables(text));
        for (text, line) in lines().filter(|(text, _)| !text.trim().is_empty()) {
            if text.starts_with([' ', '\t']) {
                target.inspect(|name: &&str| {
                    add(
                        name,
                        line,
                        &expand(text.trim_start().trim_start_matches('@'), &variables),
                    )
                });
            } else if let Some((head, needs)) =
                text.split_once(':').filter(|(_, it)| !it.starts_with('='))
            {
                target = head.trim_start_matches('@').split_whitespace().next();
                let needs = needs
                    .split('#')
                    .next()
                    .unwrap_or_default()
                    .split_whitespace();
                for command in needs
                    .map(|need| format!("make {need}"))
                    .chain([String::new()])
                {
                    target.inspect(|name| add(name, line, &command));
                }
            }
        }
    } else if lists(".rspec maven.config", name) {
        lines().for_each(|(text, line)| add(OPTIONS, line, text));
    } else if is_script(path, check_lines) {
        lines().for_each(|(text, line)| add(name, line, text));
    } else if lists(TASK_FILES, name) || lists(OPTION_FILES, name) || is_workflow(path) {
        let all_lines: Vec<_> = text.lines().collect();
        let mut last_line = 0;
        for entry in entries::read(path, text) {
            // Where a value needs no quotes, the whole of its line is the command.
            let line = all_lines.get(entry.line - 1).copied().unwrap_or_default();
            let is_quoted = lists("*.json *.jsonc *.toml", name);
            let command = if is_quoted {
                entry.value.replace("\\\"", "\"")
            } else if std::mem::replace(&mut last_line, entry.line) == entry.line {
                continue;
            } else {
                without_key(line, name).to_owned()
            };
            let holder = entry
                .keys
                .iter()
                .position(|key| lists("scripts tasks", key));
            if entry.is_under("addopts") {
                add(OPTIONS, entry.line, &command);
            } else if entry.keys == ["check", "run"] || entry.keys == ["testenv", "commands"] {
                add("check", entry.line, &command);
            } else if is_workflow(path) {
                if entry.is_under("run script") {
                    add(name, entry.line, &command);
                }
            } else if let Some(holder) = holder.filter(|_| !entry.is_under("desc description")) {
                add(&entry.keys[holder + 1..].join(":"), entry.line, &command);
            }
        }
    }
    tasks
}
