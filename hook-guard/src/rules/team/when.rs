//! Whether a rule's `when` holds.

use std::path::{Path, PathBuf};

use hook_project::Project;
use hook_project::config::{When, Wildcard, agent_name};
use hook_project::git::Repository;
use hook_shell::{Invocation, Word};
use jiff::ZonedDateTime;
use jiff::civil::DateTime;

use crate::call::{Call, Past};

/// Where, when and by whom something is done.
pub(crate) struct Setting<'a> {
    project: &'a Project,
    agent: Option<&'a str>,
    /// The program that the rule is about, whose line may change the branch or a variable.
    run: Option<&'a Invocation>,
    file: Option<&'a Path>,
    past: Option<&'a Past>,
    /// An example gives the same result anywhere and at any time: the variables are those that it
    /// sets, and what it does not say about the branch, the agent and the clock is taken as met.
    is_example: bool,
}

impl<'a> Setting<'a> {
    pub(super) fn of_call(call: &Call<'a>, run: Option<&'a Invocation>, is_example: bool) -> Self {
        Self {
            project: call.project,
            agent: call.agent,
            run,
            file: call.tool.path(),
            past: call.past,
            is_example,
        }
    }

    pub(crate) fn of_file(project: &'a Project, agent: Option<&'a str>, file: &'a Path) -> Self {
        Self {
            project,
            agent,
            run: None,
            file: Some(file),
            past: None,
            is_example: false,
        }
    }

    pub(crate) fn meets(&self, when: &When) -> bool {
        let has_clock = !when.days.is_empty() || when.hours.is_some();
        let now = || {
            self.past
                .and_then(|past| past.time)
                .unwrap_or_else(|| ZonedDateTime::now().datetime())
        };
        (when.env.iter()).all(|(name, wanted)| self.variable_fits(name, wanted))
            && (when.agent.is_empty() || self.is_example || self.agent_fits(&when.agent))
            && (when.branch.is_empty() || self.branch_fits(&when.branch))
            && (!has_clock || self.is_example || is_due(when, now()))
    }

    /// A value that is not known may be the one that the rule is about.
    fn variable_fits(&self, name: &str, wanted: &Wildcard) -> bool {
        let value = match self.run.and_then(|run| assigned(run, name)) {
            Some(value) if value.origin().is_some() => return true,
            Some(value) => Some(value.text().to_owned()).filter(|text| !text.is_empty()),
            None if self.is_example => None,
            None => self.project.environment().variable(name),
        };
        is_listed(std::slice::from_ref(wanted), value.as_slice())
    }

    /// Lessons, and the rules made from them, know `blog:Post-Writer` as `post-writer`.
    fn agent_fits(&self, list: &[Wildcard]) -> bool {
        let names = self
            .agent
            .iter()
            .flat_map(|agent| [agent.to_string(), agent_name(agent)]);
        is_listed(list, &names.collect::<Vec<_>>())
    }

    fn branch_fits(&self, list: &[Wildcard]) -> bool {
        match self.run.and_then(|run| run.branch.as_ref()) {
            Some(switched) => {
                switched.origin().is_some() || is_listed(list, &[switched.text().into()])
            }
            None => self.is_example || is_listed(list, self.branch().as_slice()),
        }
    }

    /// The branch of the checkout in which the program runs, or that holds the file.
    fn branch(&self) -> Option<String> {
        if let Some(branch) = self.past.and_then(|past| past.branch.clone()) {
            return Some(branch);
        }
        let dir: Option<PathBuf> = match self.run {
            Some(run) => match &run.args[..] {
                [option, dir, ..] if option == "-C" => run.place.path(dir),
                _ => run.place.dir().map(Into::into),
            },
            None => self.file.map(|file| self.project.cwd().join(file)),
        };
        match dir.and_then(|dir| Repository::discover(&dir)) {
            Some(repository) => repository.branch(),
            None => self.project.repository()?.branch(),
        }
    }
}

/// Whether a list takes something that goes by these names, which may be none. `!` excepts a name,
/// and a list of nothing but exceptions takes everything else.
fn is_listed(list: &[Wildcard], names: &[String]) -> bool {
    let covers = |wildcard: &str| names.iter().any(|name| Wildcard::covers(wildcard, name));
    let mut excepted = list.iter().filter_map(|entry| entry.0.strip_prefix('!'));
    let mut named = list
        .iter()
        .filter(|entry| !entry.0.starts_with('!'))
        .peekable();
    !excepted.any(covers) && (named.peek().is_none() || named.any(|entry| covers(&entry.0)))
}

/// The value from the line. Task runners also take one among their arguments.
fn assigned(run: &Invocation, name: &str) -> Option<Word> {
    let takes_variables = matches!(
        &*run.program,
        "make" | "gmake" | "just" | "task" | "rake" | "rails"
    );
    let mut arguments = run.args.iter().rev().filter(|_| takes_variables);
    let argument = arguments.find_map(|word| word.strip_prefix(name)?.strip_prefix("="));
    argument.or_else(|| run.env(name).cloned())
}

pub(super) fn is_due(when: &When, now: DateTime) -> bool {
    let today = now.weekday().to_monday_zero_offset();
    let minute = u16::from(now.hour().unsigned_abs()) * 60 + u16::from(now.minute().unsigned_abs());
    (when.days.is_empty() || when.days.iter().any(|day| *day as i8 == today))
        && when.hours.is_none_or(|hours| hours.contains(minute))
}
