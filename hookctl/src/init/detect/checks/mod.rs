//! Chooses a handful of checks: for each package its lint, its types and its unit tests.

mod candidates;
mod helpers;
mod needs;
mod watched;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use self::candidates::{Candidate, Duty};
use self::helpers::Helpers;
use super::commands::purpose::Role;
use super::commands::{Job, Step};
use super::evidence::Origin;
use super::packages::{Language, Package};
use super::tree::{is_within, split};
use super::{Detected, Proposal, Survey, Table};

/// Three kinds of check for each of three parts. More would make every stop slow.
const MOST: usize = 9;

struct Choice<'a> {
    candidate: &'a Candidate,
    package: &'a Package,
}

pub fn propose(survey: &Survey, detected: &mut Detected) {
    let candidates = candidates::all(survey);
    let (mut chosen, of_helpers) = choose(survey, &candidates);
    add_the_rest(survey, &candidates, &mut chosen);
    let surplus = chosen.split_off(chosen.len().min(MOST));
    chosen.sort_by_key(|it| it.roles().last().copied());
    for choice in &chosen {
        let Candidate { run, dir, .. } = choice.candidate;
        let mut source = choice.candidate.source.clone();
        let need = needs::of(survey, choice.candidate);
        if let Some(need) = need {
            source += &format!(". It needs {need}, so it runs before a push and not at each stop");
        }
        let proposal = Proposal {
            table: Table::Check,
            name: Some(name(choice, &chosen)),
            files: watched::globs(survey, choice, &chosen),
            dir: (!dir.is_empty()).then(|| dir.clone()),
            run: run.clone(),
            source,
            waits_for_push: need.is_some(),
        };
        detected.propose(survey, proposal, &choice.candidate.steps);
    }
    let mut leave_out =
        |it: &Candidate, reason: &str| detected.leave_out(&it.run, &it.dir, &it.source, reason);
    for choice in &surplus {
        leave_out(
            choice.candidate,
            &format!("{MOST} checks are proposed at most"),
        );
    }
    for candidate in of_helpers {
        leave_out(
            candidate,
            "CI does not run it, and its package looks like a helper",
        );
    }
    let is_taken = |it: &Candidate| {
        chosen
            .iter()
            .chain(&surplus)
            .any(|choice| (&choice.candidate.run, &choice.candidate.dir) == (&it.run, &it.dir))
    };
    let is_in_view = |it: &Candidate| {
        it.dir.is_empty()
            || survey
                .packages
                .iter()
                .any(|package| package.dir == it.dir && package.workspace.is_none())
    };
    let mut rest: Vec<_> = candidates
        .iter()
        .filter(|it| !is_taken(it) && is_in_view(it))
        .collect();
    rest.sort_by_key(|it| (it.objection.is_none(), Reverse(it.rank)));
    for candidate in rest {
        let is_whole =
            candidate.is_task || candidate.steps.iter().all(|step| step.tasks.is_empty());
        match candidate.objection {
            Some(objection) if is_whole => leave_out(candidate, objection.reason()),
            None if candidate.duties.is_empty()
                && candidate.steps.iter().any(|it| it.job == Job::Formats) =>
            {
                leave_out(candidate, "it only checks the formatting");
            }
            None if candidate.is_task && candidate.duties.is_empty() => {
                leave_out(
                    candidate,
                    "it starts no known linter, type checker or test runner",
                );
            }
            None if candidate.origin == Origin::Ci && is_whole && candidate.duties.is_empty() => {
                leave_out(candidate, "no package of the project installs it");
            }
            None if is_whole && candidate.origin != Origin::Settings => {
                leave_out(candidate, "another command was chosen for this job")
            }
            _ => {}
        }
    }
}

/// The best candidate for each duty that no earlier choice fulfils, outer packages first. Also
/// those that would be chosen if their packages were not helpers.
fn choose<'a>(
    survey: &'a Survey,
    candidates: &'a [Candidate],
) -> (Vec<Choice<'a>>, Vec<&'a Candidate>) {
    let helpers = Helpers::of(survey);
    let mut of_helpers = Vec::new();
    let mut chosen: Vec<Choice> = Vec::new();
    for package in survey.packages.iter().filter(|it| !it.is_beside) {
        // The modules of a compiled project are built and tested together.
        let is_compiled = matches!(
            package.language,
            Language::Rust | Language::Jvm | Language::Dotnet
        );
        let is_served = |root: &String| {
            chosen
                .iter()
                .any(|it| it.package.dir == *root && it.package.language == package.language)
        };
        if (package.language == Language::Other && !chosen.is_empty())
            || (is_compiled && package.workspace.as_ref().is_some_and(is_served))
        {
            continue;
        }
        // Where the root starts tasks, they show all that the project checks.
        let is_led_by_root = chosen.iter().any(|it| {
            it.candidate.steps.iter().any(|step| !step.tasks.is_empty())
                && it.package.language == package.language
                && package.workspace.as_ref() == Some(&it.package.dir)
        });
        let is_helper = helpers.include(package, &chosen);
        let is_minor = helpers.is_minor(package.language) && !chosen.is_empty();
        for role in Role::ALL.into_iter().rev() {
            let does_it = |it: &Choice| {
                covers(survey, it, package, role) && !falls_short(survey, it.candidate, role)
            };
            if chosen.iter().any(does_it) {
                continue;
            }
            let fits = |it: &&Candidate| {
                it.objection.is_none()
                    && it.rank > 0
                    && !(is_led_by_root && it.origin == Origin::Settings)
                    && starts_in_reach(survey, it, package)
                    && it
                        .duties
                        .iter()
                        .any(|duty| is_for(survey, duty, package, role))
                    && !falls_short(survey, it, role)
            };
            let is_barred = |it: &Candidate| {
                !it.is_enforced && (is_helper || (is_minor && it.origin == Origin::Settings))
            };
            let repeats = |it: &Candidate| {
                let mut done = chosen.iter().map(|choice| &choice.candidate.duties);
                done.any(|done| !done.is_disjoint(&it.duties) && !done.is_subset(&it.duties))
            };
            // Of equals, the one that reaches the most packages, and then the first that was seen.
            let order = |it: &&Candidate| {
                let merit = Reverse((it.rank, it.duties.len()));
                (is_barred(it), repeats(it), merit)
            };
            match candidates.iter().filter(fits).min_by_key(order) {
                Some(candidate) if is_barred(candidate) => of_helpers.push(candidate),
                Some(candidate) => {
                    chosen.retain(|it| !it.candidate.duties.is_subset(&candidate.duties));
                    chosen.push(Choice { candidate, package });
                }
                None => {}
            }
        }
    }
    (chosen, of_helpers)
}

/// Whether a command lints or checks types only by the way: in a few of the members that it
/// reaches, or along with tests that wait for a push.
fn falls_short(survey: &Survey, candidate: &Candidate, role: Role) -> bool {
    let reach = |role| candidate.duties.iter().filter(|it| it.role == role).count();
    role != Role::Tests
        && (Role::ALL.iter().any(|it| reach(*it) > 2 * reach(role))
            || needs::of(survey, candidate).is_some())
}

/// A command that starts inside a package covers only a part of it, except in Python, where the
/// sources often lie in a folder of their own.
fn starts_in_reach(survey: &Survey, candidate: &Candidate, package: &Package) -> bool {
    let around = survey.packages.at(&candidate.dir, Language::Python);
    is_within(&package.dir, &candidate.dir) || around.is_some_and(|it| std::ptr::eq(it, package))
}

/// Adds what CI or a git hook also insists on: a second linter, or a member that the command of its
/// workspace does not reach.
fn add_the_rest<'a>(survey: &'a Survey, candidates: &'a [Candidate], chosen: &mut Vec<Choice<'a>>) {
    let is_sound = |it: &&Candidate| it.is_enforced && it.objection.is_none() && !it.is_narrow;
    let mut rest = Vec::from_iter(candidates.iter().filter(is_sound));
    rest.sort_by_key(|it| Reverse(it.rank));
    for candidate in rest {
        let is_new = |step: &Step| {
            let does_it = |done: &Step| {
                (done.job, done.language) == (step.job, step.language)
                    && (is_within(&step.dir, &done.dir) || is_within(&done.dir, &step.dir))
                    && (step.role() == Some(Role::Tests)
                        || done.includes(step)
                        || step.start.is_empty())
            };
            !chosen
                .iter()
                .flat_map(|it| it.candidate.checks())
                .any(does_it)
        };
        let duties = candidate.duties.iter();
        let mut packages = duties.filter_map(|it| survey.packages.at(&it.dir, it.language));
        if candidate.checks().all(is_new)
            && packages
                .clone()
                .all(|it| !it.is_beside && is_within(&it.dir, &candidate.dir))
            && let Some(package) = packages.next()
        {
            chosen.push(Choice { candidate, package });
        }
    }
}

/// A duty on a member counts for its workspace, whose command may start the members' scripts.
fn is_for(survey: &Survey, duty: &Duty, package: &Package, role: Role) -> bool {
    let is_member = || {
        let subject = survey.packages.at(&duty.dir, duty.language);
        subject.is_some_and(|it| !it.is_beside && it.workspace.as_ref() == Some(&package.dir))
    };
    duty.role == role
        && duty.language == package.language
        && (duty.dir == package.dir || is_member())
}

fn covers(survey: &Survey, choice: &Choice, package: &Package, role: Role) -> bool {
    // A linter that starts in a folder reads all below it, except where a module or a crate begins.
    let reads_below =
        role == Role::Lint && matches!(package.language, Language::Python | Language::Ruby);
    choice.candidate.duties.iter().any(|duty| {
        let is_above = package
            .workspace
            .as_ref()
            .is_some_and(|root| *root == duty.dir || *root == choice.package.dir)
            || (reads_below && is_within(&package.dir, &duty.dir));
        is_for(survey, duty, package, role)
            || (duty.role == role && duty.language == package.language && is_above)
    })
}

impl Choice<'_> {
    fn roles(&self) -> BTreeSet<Role> {
        self.candidate.duties.iter().map(|duty| duty.role).collect()
    }
}

/// `lint`, or `web lint` where several packages have checks. A second linter is `lint 2`.
fn name(choice: &Choice, all: &[Choice]) -> String {
    let roles = Vec::from_iter(choice.roles().into_iter().map(Role::name)).join(" and ");
    let Package { dir, language, .. } = choice.package;
    let others = || {
        all.iter()
            .map(|it| it.package)
            .filter(|it| !std::ptr::eq(*it, choice.package))
    };
    let shares_folder = others().any(|it| it.dir == *dir);
    let shares_name = others().any(|it| it.dir != *dir && split(&it.dir).1 == split(dir).1);
    let place = if shares_name { dir } else { split(dir).1 };
    let language = if shares_folder && place != language.name() {
        language.name()
    } else {
        ""
    };
    let is_alike =
        |it: &&Choice| std::ptr::eq(it.package, choice.package) && it.roles() == choice.roles();
    let earlier = all.iter().take_while(|it| !std::ptr::eq(*it, choice));
    let number = match earlier.filter(is_alike).count() {
        0 => String::new(),
        earlier => (earlier + 1).to_string(),
    };
    let parts = [place, language, &roles, &number]
        .into_iter()
        .filter(|it| !it.is_empty());
    Vec::from_iter(parts).join(" ")
}

#[cfg(test)]
mod application_tests;
#[cfg(test)]
mod evidence_tests;
#[cfg(test)]
mod needs_tests;
#[cfg(test)]
mod tests;
