//! Whether a rule's `when` holds.

use hook_project::config::{When, Wildcard, agent_name};
use hook_project::git::Repository;
use hook_shell::{Invocation, Word};
use jiff::ZonedDateTime;
use jiff::civil::DateTime;

use crate::call::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Circumstances {
    Real,
    /// An example gives the same result anywhere and at any time: the variables are those that it
    /// sets, and what it does not say about the branch, the agent and the clock is taken as met.
    Example,
}

impl Circumstances {
    /// `run` is the program that the rule is about, whose line may change the branch or a variable.
    pub(super) fn meet(self, when: &When, call: &Call, run: Option<&Invocation>) -> bool {
        let is_real = self == Self::Real;
        let variable_fits =
            |(name, wanted): (&String, &Wildcard)| match run.and_then(|run| assigned(run, name)) {
                Some(value) => could_be(&value, wanted) && !value.text().is_empty(),
                None => {
                    is_real
                        && call
                            .project
                            .environment()
                            .variable(name)
                            .is_some_and(|value| wanted.matches(&value))
                }
            };
        let branch_fits = || match run.and_then(|run| run.branch.as_ref()) {
            Some(switched) => when.branch.iter().any(|wanted| could_be(switched, wanted)),
            None => !is_real || is_listed(&when.branch, branch(call, run).as_deref()),
        };
        // Lessons, and the rules made from them, know `blog:Post-Writer` as `post-writer`.
        let agent_fits = || {
            is_listed(&when.agent, call.agent)
                || is_listed(&when.agent, call.agent.map(agent_name).as_deref())
        };
        let has_clock = !when.days.is_empty() || when.hours.is_some();
        when.env.iter().all(variable_fits)
            && (when.agent.is_empty() || !is_real || agent_fits())
            && (when.branch.is_empty() || branch_fits())
            && (!has_clock || !is_real || is_due(when, ZonedDateTime::now().datetime()))
    }
}

fn is_listed(list: &[Wildcard], name: Option<&str>) -> bool {
    name.is_some_and(|name| list.iter().any(|wanted| wanted.matches(name)))
}

/// A value that is not known may be the one that the rule is about.
fn could_be(value: &Word, wanted: &Wildcard) -> bool {
    value.origin().is_some() || wanted.matches(value.text())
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

/// The branch of the checkout in which the program runs, or that holds the file.
fn branch(call: &Call, run: Option<&Invocation>) -> Option<String> {
    let dir = match run {
        Some(run) => match &run.args[..] {
            [option, dir, ..] if option == "-C" => run.place.path(dir),
            _ => run.place.dir().map(Into::into),
        },
        None => call.tool.path().map(|file| call.project.cwd().join(file)),
    };
    match dir.and_then(|dir| Repository::discover(&dir)) {
        Some(repository) => repository.branch(),
        None => call.project.repository()?.branch(),
    }
}

pub(super) fn is_due(when: &When, now: DateTime) -> bool {
    let today = now.weekday().to_monday_zero_offset();
    let minute = u16::from(now.hour().unsigned_abs()) * 60 + u16::from(now.minute().unsigned_abs());
    (when.days.is_empty() || when.days.iter().any(|day| *day as i8 == today))
        && when.hours.is_none_or(|hours| hours.contains(minute))
}
