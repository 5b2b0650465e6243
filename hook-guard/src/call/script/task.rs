//! A task of a `package.json`, a Makefile or a justfile, with those that run before and after it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_project::paths;
use hook_project::tasks::{Folder, Line, Task, Tasks};
use hook_shell::{Dialect, Interpreter, Language, Word};

use super::owner::Version;
use super::{Found, MOST_SCRIPTS, Site, Text, code, file, spelled};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runner {
    Package,
    Make,
    Just,
}

/// A file of tasks.
#[derive(Clone)]
pub(super) struct TaskFile {
    pub(super) runner: Runner,
    pub(super) path: PathBuf,
    /// Where its tasks run.
    pub(super) dir: PathBuf,
}

impl TaskFile {
    /// The tasks, with `text_of` for the text of this file and of those that it includes.
    pub(super) fn read(&self, mut text_of: impl FnMut(&Path) -> Option<String>) -> Option<Tasks> {
        let text = text_of(&self.path)?;
        let include = |name: &str| text_of(&self.included(name));
        Some(match self.runner {
            Runner::Package => Tasks::of_package(&text),
            Runner::Make => Tasks::of_makefile(&text, include),
            Runner::Just => Tasks::of_justfile(&text, include),
        })
    }

    fn included(&self, name: &str) -> PathBuf {
        match self.runner {
            Runner::Just => self.path.with_file_name(name),
            _ => self.dir.join(name),
        }
    }
}

/// The tasks of one file that a command starts, in order.
pub(super) struct Plan<'p> {
    site: &'p Site<'p, 'p>,
    file: TaskFile,
    pub(super) tasks: std::rc::Rc<Tasks>,
    /// Whether the tasks before and after a named one run too.
    pub(super) has_companions: bool,
    unread: Option<&'static str>,
    started: BTreeSet<String>,
    found: Vec<Found>,
}

impl<'p> Plan<'p> {
    /// `None` if there is no such file.
    pub(super) fn new(site: &'p Site<'p, 'p>, file: TaskFile) -> Option<Self> {
        let mut unread = None;
        let tasks = file.read(|path| {
            let content = site.read(path)?;
            unread = unread.or(content.unread());
            Some(content.text)
        })?;
        Some(Self {
            site,
            file,
            tasks: tasks.into(),
            has_companions: true,
            unread,
            started: BTreeSet::new(),
            found: Vec::new(),
        })
    }

    /// Adds what runs while the file is read.
    pub(super) fn start(&mut self) {
        for task in self.tasks.clone().at_start() {
            self.add(&task.name, &[], &[]);
        }
    }

    /// Adds a task and its companions. `given` sets variables, and `more` goes after its command.
    pub(super) fn add(&mut self, name: &str, given: &[(String, String)], more: &[Word]) {
        let tasks = self.tasks.clone();
        // Each entry says whether the task's prerequisites have been added.
        let mut waiting = vec![(name, false)];
        while let Some((next, is_ready)) = waiting.pop() {
            let Some(task) = tasks.get(next) else {
                continue;
            };
            if is_ready {
                let more = if next == name { more } else { &[] };
                self.found.extend(self.script(task, given, more));
            } else if self.started.len() <= MOST_SCRIPTS && self.started.insert(task.name.clone()) {
                // A `pre` script has no `pre` of its own.
                let has_companions =
                    self.has_companions && (next == name || self.file.runner != Runner::Package);
                let (before, after) = match has_companions {
                    true => (&task.prerequisites[..], &task.afterwards[..]),
                    false => (&[][..], &[][..]),
                };
                waiting.extend(after.iter().rev().map(|name| (name.as_str(), false)));
                waiting.push((next, true));
                waiting.extend(before.iter().rev().map(|name| (name.as_str(), false)));
            }
        }
    }

    pub(super) fn finish(mut self) -> Vec<Found> {
        if self.unread.is_some() {
            let text = self.site.read(&self.file.path).unwrap_or_default().text;
            self.found.push(Found {
                path: paths::resolve(&self.file.path),
                version: Version::File(text.into()),
                text: Text::default(),
                dialect: Dialect::Bash,
                dir: None,
                arguments: Vec::new(),
                unread: self.unread,
            });
        }
        self.found
    }

    fn script(&self, task: &Task, given: &[(String, String)], more: &[Word]) -> Option<Found> {
        let lines = self.tasks.commands(task, given);
        let path = task.file.as_ref().map(|name| self.file.included(name));
        let path = paths::resolve(path.as_ref().unwrap_or(&self.file.path));
        // make leaves a target alone if it is a file that is up to date.
        let is_certain =
            self.file.runner != Runner::Make || !self.file.dir.join(&task.name).is_file();
        let mut text = Text::default();
        if task.is_script {
            text = one_script(&lines, &path)?;
        } else {
            let more: String = more
                .iter()
                .map(|word| format!(" {}", spelled(word)))
                .collect();
            for line in &lines {
                let is_certain = is_certain && !line.is_conditional;
                text.push(
                    line.number,
                    is_certain,
                    "sh -c",
                    &(line.text.clone() + &more),
                );
            }
        }
        (!lines.is_empty()).then(|| Found {
            path,
            version: Version::Task {
                file: self.file.clone(),
                name: task.name.clone(),
                given: given.to_vec(),
                commands: lines.into_iter().map(|line| line.text).collect(),
            },
            text,
            dialect: Dialect::Bash,
            dir: match &task.folder {
                Folder::Usual => Some(self.file.dir.clone()),
                Folder::Named(name) => Some(self.file.dir.join(name)),
                Folder::Typed => self.site.run.place.dir().map(Path::to_owned),
            },
            arguments: Vec::new(),
            unread: None,
        })
    }
}

/// A recipe whose lines all go to one shell, or to the program in its `#!` line.
fn one_script(lines: &[Line], path: &Path) -> Option<Text> {
    let first = lines.first()?;
    let texts: Vec<_> = lines.iter().map(|line| &*line.text).collect();
    let program = file::program_in(&first.text).unwrap_or("sh");
    let mut text = Text::default();
    match Interpreter::named(program)?.language() {
        Language::Shell => {
            text.line = texts.join("\n");
            let numbers = lines
                .iter()
                .flat_map(|it| it.text.split('\n').map(|_| it.number));
            text.source.numbers = numbers.collect();
        }
        language => text = code::as_shell(&texts.join("\n").into(), language, path, first.number),
    }
    Some(text)
}
