//! The scripts that a command starts: files, package scripts, and recipes of make and just.
//!
//! Each is put into a command line of its own, which is read like a typed one. Nothing is run.

mod code;
mod file;
mod imports;
mod owner;
mod package;
mod recipe;
mod site;
mod task;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

pub(super) use file::sourced_text;
use hook_shell::{Analysis, Dialect, Invocation, Language, Word};
use owner::{Commits, Version};
pub(super) use site::Site;

use super::inner::context;
use super::one_liner::quoted;

/// Bytes in one file.
const LARGEST: u64 = 256 << 10;
/// How many scripts may start each other.
const DEEPEST: usize = 8;
/// Scripts in one call.
const MOST_SCRIPTS: usize = 512;
/// Commands in all the scripts of one call.
const MOST_COMMANDS: usize = 20_000;

/// Goes before a command that may not run.
const PERHAPS: &str = "[ \"$value_not_known\" ] && ";

/// A script that a call would run.
pub(crate) struct Script {
    /// The file that holds it.
    pub(crate) path: PathBuf,
    /// Why it was not read, if it was not.
    pub(crate) unread: Option<&'static str>,
    source: Source,
    version: Version,
    /// The script that starts it, and whether that is certain to.
    caller: Option<(Rc<Script>, bool)>,
    commits: Rc<Commits>,
    is_the_teams: OnceCell<bool>,
}

/// What each line of a script's command line stands for.
#[derive(Default)]
struct Source {
    /// The line in the file. Empty if the command line is the file's own text.
    numbers: Vec<usize>,
    /// The text of a file that is not written for a shell.
    code: Option<(Language, Rc<str>)>,
    /// The lines that stand for a statement of that code, each with its place there.
    statements: Vec<(usize, Range<usize>)>,
}

/// A script as it is found, before it is read as a command line.
pub(super) struct Found {
    path: PathBuf,
    version: Version,
    text: Text,
    dialect: Dialect,
    /// Where it runs, if that is known.
    dir: Option<PathBuf>,
    /// `$0`, `$1` and so on. Empty if it has none of its own.
    arguments: Vec<Word>,
    unread: Option<&'static str>,
}

/// A command line that is being put together.
#[derive(Default)]
struct Text {
    line: String,
    source: Source,
}

impl Text {
    /// Adds a command that stands for the line `number` of the file. A `runner` such as `sh -c`
    /// gets it as one word, so that a fault in it hides no other.
    fn push(&mut self, number: usize, is_certain: bool, runner: &str, command: &str) {
        let test = if is_certain { "" } else { PERHAPS };
        self.line += &format!("{test}{runner} {}\n", quoted(command));
        let count = self.source.numbers.len() + command.split('\n').count();
        self.source.numbers.resize(count, number);
    }
}

/// The scripts that the command at `site` starts.
pub(super) fn started_at(site: &Site) -> Vec<Found> {
    let tasks = match &*site.run.program {
        _ if site.run.place.is_remote() => return Vec::new(),
        "make" | "gmake" | "mingw32-make" => recipe::make(site),
        "just" => recipe::just(site),
        _ => package::scripts(site),
    };
    match tasks.filter(|tasks| !tasks.is_empty()) {
        Some(tasks) => tasks,
        None => {
            let script = file::script(site);
            let modules = imports::modules(site, script.as_ref());
            script.into_iter().chain(modules).collect()
        }
    }
}

/// What the scripts of one call have used up.
#[derive(Default)]
pub(super) struct Allowance {
    seen: BTreeSet<u64>,
    commands: usize,
    commits: OnceCell<Rc<Commits>>,
}

impl Allowance {
    /// Reads a script as a command line. `None` if the call has started it in this way before.
    pub(super) fn analyze(&mut self, found: Found, site: &Site) -> Option<(Rc<Script>, Analysis)> {
        let caller = site.call.script.clone().map(|it| (it, site.is_certain()));
        let mut hasher = DefaultHasher::new();
        (&found.path, &found.text.line, &found.dir, site.is_certain()).hash(&mut hasher);
        found
            .arguments
            .iter()
            .for_each(|word| word.text().hash(&mut hasher));
        for (name, value) in site.run.assignments().take(MOST_SCRIPTS) {
            (name, value.text()).hash(&mut hasher);
        }
        if !self.seen.insert(hasher.finish()) {
            return None;
        }
        let unread = if self.seen.len() > MOST_SCRIPTS || self.commands > MOST_COMMANDS {
            Some("the command starts too many scripts")
        } else if site.scripts_around() >= DEEPEST {
            Some("scripts start each other too deeply")
        } else {
            found.unread
        };
        let analysis = match unread {
            Some(_) => Analysis::default(),
            None => found.analysis(site),
        };
        self.commands += analysis.invocations.len();
        let script = Script {
            path: found.path,
            unread,
            source: found.text.source,
            version: found.version,
            caller,
            commits: Rc::clone(
                self.commits
                    .get_or_init(|| Rc::new(Commits::new(site.call))),
            ),
            is_the_teams: OnceCell::new(),
        };
        Some((Rc::new(script), analysis))
    }

    /// No further script is read, because one has run into a limit.
    pub(super) fn use_up(&mut self) {
        self.commands = MOST_COMMANDS + 1;
    }
}

impl Found {
    fn analysis(&self, site: &Site) -> Analysis {
        let project = site.call.project;
        let context = context(project, self.dir.as_deref().unwrap_or(project.cwd()))
            .with_dialect(self.dialect)
            .with_caller(site.run)
            .with_arguments(&self.arguments);
        let line = self.text.line.trim_start_matches('\u{feff}');
        let mut analysis = match self.dir {
            Some(_) => hook_shell::analyze(line, &context),
            None => hook_shell::analyze(&format!("cd \"$dir\" || exit; {line}"), &context),
        };
        // A command that was put together here may be only part of the real one.
        if !self.text.source.numbers.is_empty() {
            (analysis.gaps).retain(|gap| gap.kind != hook_shell::GapKind::Syntax);
        }
        analysis
    }
}

impl Script {
    /// Whether it is as it was committed, or else nothing that the agent wrote. This starts git.
    pub(crate) fn is_the_teams(&self) -> bool {
        *(self.is_the_teams).get_or_init(|| self.commits.is_the_teams(&self.path, &self.version))
    }

    /// False if a script of the team's starts it in a branch that may not be taken.
    pub(crate) fn is_certain_to_start(&self) -> bool {
        self.caller.as_ref().is_none_or(|(caller, is_certain)| {
            *is_certain && caller.is_certain_to_start() || !caller.is_the_teams()
        })
    }

    /// The line of the file that a line of its command line stands for.
    pub(crate) fn number_of(&self, line: usize) -> usize {
        let number = self.source.numbers.get(line.saturating_sub(1));
        number.copied().unwrap_or(line)
    }

    /// A line of the file, if that is code and no shell script.
    pub(crate) fn code_at(&self, number: usize) -> Option<&str> {
        let (_, code) = self.source.code.as_ref()?;
        Some(code.lines().nth(number.checked_sub(1)?)?.trim())
    }

    /// The statement that `run` stands for, with its language and the code of the whole file.
    pub(crate) fn statement(&self, run: &Invocation) -> Option<(Language, &str, &str)> {
        let (language, code) = self.source.code.as_ref()?;
        let statements = &self.source.statements;
        let at = statements.binary_search_by_key(&run.line, |(line, _)| *line);
        Some((*language, &code[statements[at.ok()?].1.clone()], code))
    }
}

/// A word as a shell would have to be given it.
fn spelled(word: &Word) -> String {
    match word.known() {
        Some(text) => quoted(text),
        None if word.origin().is_none() => quoted(word.text()).replace('*', "'*'"),
        None => "\"$value_not_known\"".to_owned(),
    }
}
