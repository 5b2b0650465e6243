//! What can be wrong among the skills: their places, their totals and their `[[skill]]` entries.

use hook_policies::catalog::Catalog;
use hook_project::Project;
use hook_project::config::closest;

use super::listing::Shown;
use super::problem::Severity::{Fault, Warning};
use super::problem::SkillProblem;
use super::{Audit, KEPT_IN_ALL};
use crate::report::count;
use crate::skills::grouped;

/// The host's own skills that a `[[skill]]` might name. They have no file to be found.
const BUNDLED: [&str; 8] = [
    "claude-api",
    "code-review",
    "dataviz",
    "loop",
    "run",
    "security-review",
    "simplify",
    "update-config",
];

pub fn of_places(project: &Project, catalog: &Catalog) -> Vec<SkillProblem> {
    let shadowed = catalog.shadowed.iter().filter_map(|skill| {
        let winner = catalog.find(&skill.name)?.file.display();
        let problem = format!("It never loads, because {winner} has the same name.");
        let finding = Warning.finding("shadowed", problem, "Rename one of the two.");
        Some(finding.about(&skill.name).in_file(&skill.file))
    });
    let misplaced = Catalog::misplaced(project).into_iter().map(|file| {
        let fix = "Move it to skills/NAME/SKILL.md, with the file's name in capitals.";
        Fault
            .finding("misplaced", "The host does not find this skill.", fix)
            .in_file(&file)
    });
    shadowed.chain(misplaced).collect()
}

pub fn of_entries(project: &Project, catalog: &Catalog) -> Vec<SkillProblem> {
    let config = project.config();
    let mut findings = Vec::new();
    for error in config.validate() {
        let fix = "Mend it. Until then, the counts of matches are too low.";
        let finding = Fault.finding("broken-config", error.cause, fix);
        findings.push(
            finding
                .in_file(&error.origin.file)
                .on_line(error.origin.line),
        );
    }
    for entry in &config.skills {
        let name = entry.name.as_str();
        let is_trigger = !entry.files.is_empty() || entry.prompt.is_some();
        let finding = match catalog.find(name).map(|skill| skill.barred_from_model()) {
            Some(Some(cause)) if is_trigger => {
                let problem = format!(
                    "This [[skill]] does nothing. The model may not load the skill: {cause}."
                );
                Fault.finding("entry-barred", problem, "Lift that, or remove the entry.")
            }
            None if !BUNDLED.contains(&name) => {
                let names = catalog.skills.iter().map(|skill| skill.name.as_str());
                let fix = closest(name, names).map_or_else(
                    || format!("Write .claude/skills/{name}/SKILL.md, or remove the entry."),
                    |meant| format!("Did you mean `{meant}`?"),
                );
                // The user's file may name a skill that only other projects have.
                let severity = if !entry.origin.scope.is_in_project() {
                    Warning
                } else {
                    Fault
                };
                severity.finding(
                    "entry-missing",
                    "This [[skill]] names a skill that does not exist.",
                    &fix,
                )
            }
            _ => continue,
        };
        findings.push(
            finding
                .about(name)
                .in_file(&entry.origin.file)
                .on_line(entry.origin.line),
        );
    }
    findings
}

pub fn of_totals(audit: &Audit) -> Vec<SkillProblem> {
    let mut findings = Vec::new();
    let dropped = audit
        .skills
        .iter()
        .filter(|row| row.listing.shown == Shown::Dropped)
        .count();
    if dropped > 0 {
        let problem = format!(
            "The listing is over its budget: {} will be dropped, those of the least used skills first.",
            count(dropped, "description")
        );
        let fix = "Shorten descriptions, give skills that only people start \
            `disable-model-invocation: true`, or raise `skillListingBudgetFraction`.";
        findings.push(Warning.finding("over-budget", problem, fix));
    }
    if audit.kept_tokens > KEPT_IN_ALL {
        let problem = format!(
            "Together the bodies would keep about {} tokens through a compaction, and the host keeps {}. \
             A session that loads more loses the skills that it loaded first.",
            grouped(audit.kept_tokens),
            grouped(KEPT_IN_ALL)
        );
        let fix = "Shorten the skills that are used together, or give one `context: fork`.";
        findings.push(Warning.finding("bodies-over-total", problem, fix));
    }
    findings
}
