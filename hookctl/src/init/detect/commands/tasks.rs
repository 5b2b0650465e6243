//! The task runners: which tasks a folder has, and which of them a command starts.

use hook_project::tasks::{Folder, Tasks};
use hook_shell::{Invocation, Options, Word};
use serde_json::Value;

use super::{hatch, workspaces};
use crate::init::detect::Survey;
use crate::init::detect::environments::node_manager;
use crate::init::detect::tree::{
    Tree, entries, follow, items, join, lists, quoted, split, texts, upwards,
};

/// A task, or a shell script of the project, as it is about to run.
pub struct Task {
    pub name: String,
    /// The file that defines it, from the project's root.
    pub file: String,
    pub dir: String,
    /// Each runs in a shell of its own. A task that it depends on is a line that starts that task.
    pub lines: Vec<String>,
}

pub struct Listed {
    pub name: String,
    /// The name of the file that defines it.
    pub file: &'static str,
    /// What a person types to start it.
    pub command: String,
}

struct Runner {
    /// The words before a task's name.
    command: &'static str,
    files: &'static str,
    /// Where the tasks stand in a file of data. Make and just have formats of their own.
    table: &'static str,
}

#[rustfmt::skip]
const RUNNERS: [Runner; 9] = [
    Runner { command: "npm run", files: "package.json", table: "" },
    Runner { command: "make", files: "GNUmakefile Makefile makefile", table: "" },
    Runner { command: "just", files: "justfile Justfile .justfile", table: "" },
    Runner { command: "mise run", files: "mise.toml .mise.toml .config/mise.toml", table: "/tasks" },
    Runner { command: "task", files: "Taskfile.yml Taskfile.yaml taskfile.yml", table: "/tasks" },
    Runner { command: "pdm run", files: "pyproject.toml", table: "/tool/pdm/scripts" },
    Runner { command: "poe", files: "pyproject.toml", table: "/tool/poe/tasks" },
    Runner { command: "composer run", files: "composer.json", table: "/scripts" },
    Runner { command: "deno task", files: "deno.json deno.jsonc", table: "/tasks" },
];

pub fn listed(survey: &Survey, dir: &str) -> Vec<Listed> {
    let tree = &survey.tree;
    let mut found = Vec::new();
    for runner in &RUNNERS {
        let Some(file) = tree.first_of(dir, runner.files) else {
            continue;
        };
        let command = |name: &str| match (runner.command, quoted(name)) {
            ("npm run", name) => match node_manager(tree, dir) {
                // `bun test` is bun's own test runner, not the script.
                manager if name == "test" && manager != "bun" => format!("{manager} test"),
                manager => format!("{manager} run {name}"),
            },
            (command, name) => format!("{command} {name}"),
        };
        found.extend(
            runner
                .names(tree, dir, file)
                .into_iter()
                .map(|name| Listed {
                    command: command(&name),
                    name,
                    file,
                }),
        );
    }
    let (scripts, file) = hatch::scripts(tree, dir);
    found.extend(scripts.into_iter().map(|script| Listed {
        command: format!("hatch run {}", quoted(&script.name)),
        name: script.name,
        file,
    }));
    found
}

/// `None` if the invocation is not one of a task runner or of a shell script of the project.
pub(super) fn started(survey: &Survey, run: &Invocation, dir: &str) -> Option<Vec<Task>> {
    let tree = &survey.tree;
    if run.program == "hatch" {
        let mut words = run
            .args
            .iter()
            .map(Word::text)
            .skip_while(|it| *it != "run");
        let name = words.find(|it| *it != "run" && !it.starts_with(['+', '-']))?;
        let mut scripts = hatch::scripts(tree, dir).0.into_iter();
        return Some(vec![scripts.find(|script| script.name == name)?]);
    }
    let is_it = |runner: &&Runner| runner.command.split(' ').next() == Some(&run.program);
    let Some(runner) = RUNNERS[1..].iter().find(is_it) else {
        return workspaces::started(survey, run, dir)
            .or_else(|| Some(vec![shell_script(tree, run, dir)?]));
    };
    let options = Options::new("C,directory,cd,d,dir= f,file,justfile= j,jobs?");
    let given = options.no_abbreviations().read(&run.args);
    let dir = follow(dir, given.value("C").map_or("", Word::text))?;
    let (dir, file) = match given.value("f") {
        Some(file) => (dir.as_str(), file.text()),
        None => upwards(&dir).find_map(|it| Some((it, tree.first_of(it, runner.files)?)))?,
    };
    let words = given.operands.iter().map(Word::text);
    let names = words.filter(|word| !lists("run r run-script task", word) && !word.contains('='));
    let names = names.take(if runner.command == "make" {
        usize::MAX
    } else {
        1
    });
    let mut names = Vec::from_iter(names.map(String::from));
    if names.is_empty() && runner.table.is_empty() {
        let recipes = runner.recipes(tree, dir, file);
        names.extend(recipes.default_task().map(|task| task.name.clone()));
    }
    let mut tasks = Vec::new();
    for pattern in &names {
        let all = if pattern.contains('*') {
            runner.names(tree, dir, file)
        } else {
            vec![pattern.into()]
        };
        let named = all.iter().filter(|name| workspaces::matches(pattern, name));
        tasks.extend(named.filter_map(|name| runner.task(tree, dir, file, name)));
    }
    // `pdm run pytest` starts a program.
    (!tasks.is_empty()).then_some(tasks)
}

/// A script of the `package.json` in `dir`. `args` go to the end of its line.
pub(super) fn package_script(tree: &Tree, dir: &str, name: &str, args: &[Word]) -> Option<Task> {
    let scripts = Tasks::of_package(&tree.text(dir, "package.json"));
    let script = scripts.get(name)?;
    let start = |name: &String| format!("npm run {}", quoted(name));
    let own = scripts
        .commands(script, &[])
        .into_iter()
        .map(|line| line.text);
    let args = args
        .iter()
        .filter(|it| *it != "--")
        .map(|it| quoted(it.text()));
    let own = Vec::from_iter(own.chain(args)).join(" ");
    let before = script.prerequisites.iter().map(start);
    Some(Task {
        name: name.to_owned(),
        file: join(dir, "package.json"),
        dir: dir.to_owned(),
        lines: before
            .chain([own])
            .chain(script.afterwards.iter().map(start))
            .collect(),
    })
}

pub(super) fn script_names(tree: &Tree, dir: &str) -> Vec<String> {
    RUNNERS[0].names(tree, dir, "package.json")
}

fn shell_script(tree: &Tree, run: &Invocation, dir: &str) -> Option<Task> {
    let is_shell = lists("sh bash zsh", &run.program);
    let path = match is_shell {
        true => run
            .args
            .iter()
            .map(Word::text)
            .find(|it| !it.starts_with('-'))?,
        false => Some(run.name.text()).filter(|name| name.contains('/'))?,
    };
    let file = follow(dir, path).filter(|_| !lists("gradlew mvnw", &run.program))?;
    let text = tree.text("", &file);
    let first = text.lines().next()?;
    let has_shell =
        first.starts_with("#!") && first.split([' ', '/']).any(|it| lists("sh bash zsh", it));
    (is_shell || has_shell).then(|| Task {
        name: split(&file).1.trim_end_matches(".sh").to_owned(),
        dir: dir.to_owned(),
        file,
        lines: vec![text],
    })
}

impl Runner {
    fn recipes(&self, tree: &Tree, dir: &str, file: &str) -> Tasks {
        let text = tree.text(dir, file);
        let other = |path: &str| Some(tree.text("", &follow(dir, path)?));
        match self.command {
            "make" => Tasks::of_makefile(&text, other),
            "just" => Tasks::of_justfile(&text, other),
            _ => Tasks::of_package(&text),
        }
    }

    fn names(&self, tree: &Tree, dir: &str, file: &str) -> Vec<String> {
        if !self.table.is_empty() {
            let data = tree.data(dir, file);
            let tasks = data.pointer(self.table).into_iter().flat_map(entries);
            return tasks.map(|(name, _)| name.clone()).collect();
        }
        let recipes = self.recipes(tree, dir, file);
        let needs_no_value = |task: &&hook_project::tasks::Task| {
            task.parameters
                .iter()
                .all(|it| it.default.is_some() || it.takes_rest)
        };
        let tasks = recipes.all().iter().filter(needs_no_value);
        let names = tasks.map(|task| task.name.clone());
        names
            .filter(|name| !name.starts_with(['.', '_']) && !name.contains(['%', '$', '/']))
            .collect()
    }

    fn task(&self, tree: &Tree, dir: &str, file: &str, name: &str) -> Option<Task> {
        let start = |name: &str| format!("{} {}", self.command, quoted(name));
        let (folder, lines) = if self.table.is_empty() {
            let recipes = self.recipes(tree, dir, file);
            let task = recipes.get(name)?;
            // A target that is a path fetches or builds a tool, once.
            let others = task.prerequisites.iter().chain(&task.afterwards);
            let others = others
                .filter(|name| !name.contains('/'))
                .map(|name| start(name));
            let own = recipes
                .commands(task, &[])
                .into_iter()
                .map(|line| line.text);
            let own: Vec<_> = own.collect();
            let own = if task.is_script {
                vec![own.join("\n")]
            } else {
                own
            };
            let folder = match &task.folder {
                Folder::Named(name) => Some(name.clone()),
                _ => None,
            };
            (folder, others.chain(own).collect())
        } else {
            let data = tree.data(dir, file);
            let task = data.pointer(self.table)?.get(name)?;
            (
                task["dir"].as_str().map(String::from),
                lines_of(task, &start),
            )
        };
        Some(Task {
            name: name.to_owned(),
            file: join(dir, file),
            dir: follow(dir, folder.as_deref().unwrap_or_default())?,
            lines,
        })
    }
}

/// The lines of a task that is written as data. The runners differ only in their keys.
fn lines_of(task: &Value, start: &dyn Fn(&str) -> String) -> Vec<String> {
    if let Some(line) = task.as_str() {
        let line = match line.strip_prefix('@') {
            Some(php) if php.starts_with("php ") => php.to_owned(),
            Some(name) => start(name),
            None => line.replace("{{.CLI_ARGS}}", "").replace("{args}", ""),
        };
        // What a template stands for is not known.
        return vec![line.replace("{{", "${TEMPLATE:-").replace("}}", "}")];
    }
    let needed = ["depends", "deps", "dependencies", "task", "ref", "sequence"];
    let needed = needed.iter().flat_map(|key| texts(&task[key])).map(start);
    let own = [
        "run",
        "cmd",
        "cmds",
        "command",
        "shell",
        "composite",
        "sequence",
    ];
    let own = own
        .iter()
        .filter_map(|key| task.get(key))
        .chain(items(task));
    needed
        .chain(own.flat_map(|part| lines_of(part, start)))
        .collect()
}
