//! The tasks of a `package.json`, a Makefile or a justfile, read from their text. Nothing is run.
//!
//! ```
//! use hook_project::tasks::Tasks;
//!
//! let text = "OUT = dist\nclean: stop\n\t@rm -rf $(OUT)\n";
//! let tasks = Tasks::of_makefile(text, |_included| None);
//! let clean = tasks.get("clean").unwrap();
//! assert_eq!(clean.prerequisites, ["stop"]);
//!
//! let commands = tasks.commands(clean, &[]);
//! assert_eq!((commands[0].number, &*commands[0].text), (3, "rm -rf dist"));
//! ```

mod just;
mod make;
mod package;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

/// How many files one Makefile or justfile may bring in.
const MOST_INCLUDES: usize = 32;
/// Stands for a value that only running something would tell. No shell has this variable.
const UNKNOWN: &str = "${value_not_known}";

/// The tasks of one file, with the variables that their recipes use.
#[derive(Clone, Debug)]
pub struct Tasks {
    kind: Kind,
    list: Vec<Task>,
    /// What reading the files runs, as one task for each file.
    at_start: Vec<Task>,
    /// The place in `list` of each name and alias.
    places: BTreeMap<String, usize>,
    /// In the file's own syntax for make, and worked out for just.
    variables: BTreeMap<String, String>,
    /// The variables of make that are set with `?=`.
    optional: BTreeSet<String>,
    default: Option<String>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Package,
    Make,
    Just,
}

/// A package's script, a target of make or a recipe of just.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The name that it is started by.
    pub name: String,
    /// The included file that its recipe stands in, spelled as it is included.
    pub file: Option<String>,
    /// The line that names it, from 1.
    pub line: usize,
    /// The tasks that run before it. For a package's script that is its `pre` script.
    pub prerequisites: Vec<String>,
    /// The tasks that run after it: a `post` script, or what follows `&&` in a justfile.
    pub afterwards: Vec<String>,
    /// The values that it takes from the command line, in a justfile.
    pub parameters: Vec<Parameter>,
    /// Its lines as they are written, with continued lines joined. See [`Tasks::commands`].
    pub recipe: Vec<Line>,
    /// Whether its lines make one script. Otherwise each line gets a shell of its own.
    pub is_script: bool,
    /// Where it runs.
    pub folder: Folder,
}

/// Where a task runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Folder {
    /// Where the runner works: beside the `package.json` or the justfile, or where make starts.
    #[default]
    Usual,
    /// In this folder, seen from the usual one.
    Named(String),
    /// Where the command was typed.
    Typed,
}

/// A value that a recipe of just takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// What it is when no word is given. `None` if it needs one.
    pub default: Option<String>,
    /// Whether it takes all the remaining words.
    pub takes_rest: bool,
}

/// One line of a recipe.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Where it starts in the file, from 1.
    pub number: usize,
    /// Its text.
    pub text: String,
    /// Whether it stands inside a conditional of make, so that it may be left out.
    pub is_conditional: bool,
}

impl Line {
    fn new(number: usize, text: String) -> Self {
        Self {
            number,
            text,
            is_conditional: false,
        }
    }
}

impl Tasks {
    /// The `scripts` of a `package.json`. Text that is not JSON has none.
    pub fn of_package(text: &str) -> Self {
        package::read(without_bom(text))
    }

    /// The plain rules of a Makefile: no pattern rules, and none that a macro makes. Both branches
    /// of a conditional count. `include` is asked for the text of each file that it includes.
    pub fn of_makefile(text: &str, mut include: impl FnMut(&str) -> Option<String>) -> Self {
        make::read(text, &mut include)
    }

    /// The recipes of a justfile. `import` is asked for the text of each file that it imports.
    pub fn of_justfile(text: &str, mut import: impl FnMut(&str) -> Option<String>) -> Self {
        just::read(text, &mut import)
    }

    /// Every task, in the order of the file.
    pub fn all(&self) -> &[Task] {
        &self.list
    }

    /// The task with this name or alias.
    pub fn get(&self, name: &str) -> Option<&Task> {
        match self.places.get(name) {
            Some(&place) => self.list.get(place),
            None => self.at_start.iter().find(|task| task.name == name),
        }
    }

    /// What runs while the file is read, whichever task is asked for: make's `$(shell …)` outside a
    /// recipe, and the backticks in just's variables. No command line can name these tasks.
    pub fn at_start(&self) -> &[Task] {
        &self.at_start
    }

    /// The task that runs when none is named.
    pub fn default_task(&self) -> Option<&Task> {
        self.get(self.default.as_ref()?)
    }

    /// The variables whose values only hold unless the environment has one, as with make's `?=`.
    pub fn optional_variables(&self) -> impl Iterator<Item = &str> {
        self.optional.iter().map(String::as_str)
    }

    /// The lines of a recipe as the shell gets them. `given` holds the variables and parameters that
    /// the command line sets. A value that the text does not tell becomes a shell variable.
    pub fn commands(&self, task: &Task, given: &[(String, String)]) -> Vec<Line> {
        let command = |line: &Line| Line {
            text: match self.kind {
                Kind::Package => line.text.clone(),
                Kind::Make => make::command(self, task, given, &line.text),
                Kind::Just => just::command(self, task, given, &line.text),
            },
            ..*line
        };
        task.recipe.iter().map(command).collect()
    }

    fn new(kind: Kind) -> Self {
        Self {
            kind,
            list: Vec::new(),
            at_start: Vec::new(),
            places: BTreeMap::new(),
            variables: BTreeMap::new(),
            optional: BTreeSet::new(),
            default: None,
        }
    }

    /// Adds a line that runs while `file` is read.
    fn run_at_start(&mut self, file: Option<&str>, line: Line) {
        let name = format!("\0{}", file.unwrap_or_default());
        match self.at_start.iter_mut().find(|task| task.name == name) {
            Some(task) => task.recipe.push(line),
            None => self.at_start.push(Task {
                name,
                file: file.map(str::to_owned),
                recipe: vec![line],
                ..Task::default()
            }),
        }
    }

    /// The place of the task with this name, which is added if it is new.
    fn place_of(&mut self, name: &str, line: usize) -> usize {
        *self.places.entry(name.to_owned()).or_insert_with(|| {
            let name = name.to_owned();
            self.list.push(Task {
                name,
                line,
                ..Task::default()
            });
            self.list.len() - 1
        })
    }
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lines of a file, where one that ends in a backslash goes on in the next.
fn joined_lines(text: &str) -> impl Iterator<Item = Line> {
    let mut lines = without_bom(text).lines().zip(1..);
    std::iter::from_fn(move || {
        let (first, number) = lines.next()?;
        let mut text = first.to_owned();
        while text.ends_with('\\')
            && let Some((next, _)) = lines.next()
        {
            text.pop();
            if next.starts_with([' ', '\t']) && !text.ends_with(' ') {
                text.push(' ');
            }
            text.push_str(next.trim_start());
        }
        Some(Line::new(number, text))
    })
}
