//! Where a text belongs: in CLAUDE.md, in a skill, or in a hook.

use std::sync::LazyLock;

use hook_policies::catalog::{Skill, Source};
use hook_project::Project;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex_lite::Regex;

use super::Row;
use super::problem::Severity::Advice;
use super::problem::SkillProblem;
use crate::report::count;

/// A numbered list this long is a procedure.
const STEPS: usize = 5;
/// With fewer sessions, a skill that never loaded may simply not have been needed.
const ENOUGH_SESSIONS: usize = 10;

static RULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(always|never|must|do not|don't|avoid|prefer)\b").expect("a valid regex")
});
static ALWAYS_APPLIES: LazyLock<Regex> = LazyLock::new(|| {
    let phrases =
        r"always appl|at all times|\b(every|all|any) (task|session|conversation)s?\s*([.,;]|$)";
    Regex::new(&format!("(?i){phrases}")).expect("a valid regex")
});

pub fn of_skill(
    project: &Project,
    skill: &Skill,
    row: &Row,
    sessions: usize,
) -> Option<SkillProblem> {
    if skill.barred_from_model().is_some() {
        return None;
    }
    let usage = row.sessions;
    let is_own =
        !skill.is_command() && !matches!(skill.source, Source::Plugin(_) | Source::Managed);
    let entries = &project.config().skills;
    let has_entry = entries.iter().any(|entry| entry.name == skill.name);
    let finding = if usage.missed >= 2 && usage.missed * 2 >= usage.matched {
        let problem = format!(
            "It was called for in {} and ignored in {}. An ignored rule belongs in a hook.",
            count(usage.matched, "session"),
            usage.missed
        );
        let fix = "Give its [[skill]] `files` and `require = true`, or enforce it with a [[rule]].";
        Advice.finding("belongs-in-hook", problem, fix)
    } else if is_own && !has_entry && !skill.is_conditional() && always_holds(skill) {
        let problem = "It reads as rules that always hold, and those belong in CLAUDE.md.";
        Advice.finding(
            "belongs-in-claude-md",
            problem,
            "Move it there: a skill counts only once it is loaded.",
        )
    } else if is_own && usage.loaded + usage.matched == 0 && sessions >= ENOUGH_SESSIONS {
        let problem = format!("It loaded in none of {sessions} sessions.");
        let fix = "Say in its description when to use it, add a [[skill]] for it, or remove it.";
        Advice.finding("never-loaded", problem, fix)
    } else {
        return None;
    };
    Some(finding.about(&skill.name).in_file(&skill.file))
}

fn always_holds(skill: &Skill) -> bool {
    let description = skill.description();
    let names_occasion =
        description.to_lowercase().contains("when") || skill.front.get("when_to_use").is_some();
    ALWAYS_APPLIES.is_match(&description) || (!names_occasion && is_rules(skill.front.body()))
}

/// Whether most lines command or forbid something.
fn is_rules(text: &str) -> bool {
    let lines = text.lines().map(str::trim);
    let lines: Vec<_> = lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    lines.iter().filter(|line| RULE.is_match(line)).count() * 2 > lines.len()
}

pub fn of_claude_md(project: &Project) -> Vec<SkillProblem> {
    let mut findings = Vec::new();
    for file in ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| project.root().join(name)) {
        let text = hook_project::file::read_to_string(&file).unwrap_or_default();
        for (line, steps) in procedures(text.trim_start_matches('\u{feff}')) {
            let problem = format!(
                "These {steps} steps are sent with every request. A procedure belongs in a skill."
            );
            let finding = Advice.finding(
                "belongs-in-skill",
                problem,
                "Move them to .claude/skills/NAME/SKILL.md.",
            );
            findings.push(finding.in_file(&file).on_line(line));
        }
    }
    findings
}

/// The line and the length of each long numbered list that is not a list of rules.
fn procedures(text: &str) -> Vec<(usize, usize)> {
    let (mut found, mut open_lists) = (Vec::new(), Vec::new());
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, open_lists.last_mut()) {
            (Event::Start(Tag::List(_)), _) => open_lists.push(0),
            (Event::Start(Tag::Item), Some(items)) => *items += 1,
            (Event::End(TagEnd::List(numbered)), _) => {
                let items = open_lists.pop().unwrap_or(0);
                if numbered && items >= STEPS && !is_rules(&text[range.clone()]) {
                    found.push((text[..range.start].matches('\n').count() + 1, items));
                }
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_numbered_list_of_steps_is_a_procedure() {
        let list = |item: &str, times| format!("# Title\n\n{}", item.repeat(times));
        assert_eq!(procedures(&list("1. Tag it.\n   - like so\n", 5)), [(3, 5)]);
        assert_eq!(procedures(&list("1. Tag it.\n", 4)), []);
        assert_eq!(procedures(&list("- Tag it.\n", 9)), []);
        assert_eq!(procedures(&list("1. Never tag it.\n", 9)), []);
    }
}
