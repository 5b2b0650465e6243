//! What can be wrong with one skill.

use hook_policies::catalog::{Override, Skill, Source};
use hook_project::config::closest;

use super::dead_references::Surroundings;
use super::listing::{Budget, Shown};
use super::problem::Severity::{Fault, Warning};
use super::problem::SkillProblem;
use super::{KEPT_PER_SKILL, Row};
use crate::skills::grouped;

const SWITCHES: [&str; 2] = ["disable-model-invocation", "user-invocable"];
/// The fields whose misspelling changes whether a skill loads.
const LOADING_FIELDS: [&str; 4] = ["description", "when_to_use", SWITCHES[0], SWITCHES[1]];

pub fn of_skill(
    skill: &Skill,
    row: &Row,
    budget: Budget,
    surroundings: &Surroundings,
) -> Vec<SkillProblem> {
    let mut findings = front_matter(skill);
    findings.extend(unloadable(skill));
    findings.extend(listing(skill, row, budget));
    findings.extend(long_body(row));
    findings.extend(surroundings.dead_references(skill));
    if matches!(skill.source, Source::Plugin(_) | Source::Managed) {
        // The team cannot mend these, so they must not fail its CI.
        findings
            .iter_mut()
            .for_each(|it| it.severity = it.severity.max(Warning));
    }
    let locate = |finding: SkillProblem| finding.about(&skill.name).in_file(&skill.file);
    findings.into_iter().map(locate).collect()
}

fn front_matter(skill: &Skill) -> Vec<SkillProblem> {
    let front = &skill.front;
    if let Some(error) = front.error() {
        let problem = format!(
            "Broken front matter: {}. The host loads the skill without the fields concerned, and says nothing.",
            error.cause
        );
        let fix = "Mend that line. A value is safest in double quotes.";
        return vec![
            Fault
                .finding("broken-front-matter", problem, fix)
                .on_line(error.line),
        ];
    }
    let mut findings = Vec::new();
    for key in front.keys().filter(|key| !LOADING_FIELDS.contains(key)) {
        let is_near =
            |meant: &&str| meant.len().abs_diff(key.len()) <= 2 && front.get(meant).is_none();
        if let Some(meant) = closest(key, LOADING_FIELDS).filter(is_near) {
            let problem = format!("The host ignores the field `{key}`.");
            let finding = Warning.finding("misspelt-field", problem, &format!("Write `{meant}`."));
            findings.push(finding.on_line(front.line(key)));
        }
    }
    let is_open = |text: String| text.starts_with(['[', '{']) && !text.contains([']', '}']);
    for key in front
        .keys()
        .filter(|key| front.text(key).is_some_and(is_open))
    {
        let problem = format!(
            "Broken front matter: `{key}` opens a bracket and does not close it. The host reads it as text."
        );
        let finding = Warning.finding("open-bracket", problem, "Close it, or remove it.");
        findings.push(finding.on_line(front.line(key)));
    }
    for key in SWITCHES {
        if front.get(key).is_some() && front.switch(key).is_none() {
            let problem = format!("`{key}` is not a switch, so the host reads it as false.");
            let finding = Warning.finding("bad-switch", problem, "Write `true` or `false`.");
            findings.push(finding.on_line(front.line(key)));
        }
    }
    if front.text("description").is_none() && !skill.is_command() && !skill.is_hidden_from_model() {
        let problem = "It has no description, so the model cannot tell when to load it.";
        let fix = "Add a `description` that says what it does and when to use it.";
        findings.push(Warning.finding("no-description", problem, fix));
    }
    findings
}

fn unloadable(skill: &Skill) -> Option<SkillProblem> {
    // `off` is how a person says that they want just this.
    let is_meant = skill.overridden == Some(Override::Off);
    let cause = skill
        .barred_from_model()
        .filter(|_| !skill.is_user_invocable() && !is_meant)?;
    let problem = format!(
        "Nobody can load it: not the model, because {cause}, and no person, because `user-invocable` is false."
    );
    let finding = Fault.finding("unloadable", problem, "Remove one of the two.");
    Some(finding.on_line(skill.front.line("user-invocable")))
}

fn listing(skill: &Skill, row: &Row, budget: Budget) -> Option<SkillProblem> {
    let (length, limit) = (row.listing.description_chars, budget.entry_limit_chars);
    let is_described = !matches!(row.listing.shown, Shown::Hidden | Shown::NameOnly);
    (is_described && length > limit).then(|| {
        let (length, limit) = (grouped(length), grouped(limit));
        let problem = format!("Its description has {length} characters and is cut at {limit}.");
        let fix = "Say first when to use it, and move the rest into the body.";
        Warning
            .finding("description-cut", problem, fix)
            .on_line(skill.front.line("description"))
    })
}

fn long_body(row: &Row) -> Option<SkillProblem> {
    row.cut_by_compaction.then(|| {
        let problem = format!(
            "Its body has about {} tokens. Only the first {} survive a compaction.",
            grouped(row.body_tokens),
            grouped(KEPT_PER_SKILL)
        );
        let fix = "Put what matters most first, and move details into files that it links to.";
        Warning.finding("long-body", problem, fix)
    })
}
