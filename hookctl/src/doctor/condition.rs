//! Whether a handler's `if` can ever hold.

use hook_core::event::EventKind;
use hook_core::settings::Selector;

use super::matcher::{NEVER_RUNS, selects};
use super::tools;
use crate::diagnosis::{Diagnosis, misspelling_of};
use crate::scopes::Hook;

/// The handler's `if`. An empty one is none.
pub fn of(hook: &Hook) -> Option<&str> {
    let rule = hook.handler.condition.as_deref();
    rule.filter(|rule| !rule.is_empty())
}

pub fn check(hook: &Hook) -> Option<Diagnosis> {
    let (problem, fix) = never_holds(hook.event, &hook.matcher, of(hook)?)?;
    let finding = Diagnosis::fault("if", hook.condition_place.clone(), problem);
    Some(finding.effect(NEVER_RUNS).fix(fix))
}

/// The problem and the fix.
fn never_holds(event: EventKind, matcher: &str, rule: &str) -> Option<(String, String)> {
    if !event.has_tool() {
        let fix = "Remove it, and let the hook look at the payload.";
        let problem = format!("`if` tests a tool call, and {event} has none");
        return Some((problem, fix.into()));
    }
    let (tool, arguments) = rule.split_once('(').unwrap_or((rule, ")"));
    let is_mcp = tool.starts_with("mcp__");
    let fits = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c) || c == '*' && is_mcp;
    let has_second_rule = arguments.split(')').skip(1).any(|rest| {
        let next = rest.trim_start_matches([' ', '|', '&', ',']);
        next.split_once('(')
            .is_some_and(|(name, _)| tools::is_built_in(name))
    });
    let selector = Selector::new(matcher);
    let is_agent = |name: &str| ["Agent", "Task"].contains(&name);
    let mut aliases = tools::names().filter(|own| *own == tool || is_agent(own) && is_agent(tool));

    let one_rule = "Write one rule, as in `Bash(git *)`. For several, use a handler each.";
    let (problem, fix) = if !tool.chars().all(fits) || !arguments.ends_with(')') || has_second_rule
    {
        ("is not one permission rule".into(), one_rule.into())
    } else if let Some(meant) = misspelling_of(tool, tools::names()) {
        let fix = format!("Write `{meant}`. Letter case counts.");
        ("names no tool".into(), fix)
    } else if !is_mcp && !tool.starts_with(char::is_uppercase) {
        ("names no tool".into(), one_rule.into())
    } else if tools::is_built_in(tool) && !aliases.any(|name| selects(&selector, name)) {
        let fix = "Name the same tool in both. In `if`, `Edit` does not stand for `Write`.";
        let problem = format!("is about a tool that the matcher `{matcher}` leaves out");
        (problem, fix.into())
    } else {
        return None;
    };
    Some((format!("`{rule}` {problem}"), fix))
}

#[cfg(test)]
mod tests {
    use EventKind::{PreToolUse, Stop};

    use super::*;

    #[test]
    fn an_if_is_one_rule_on_a_tool_that_the_matcher_lets_through() {
        for (matcher, rule) in [
            ("", "Bash"),
            ("Bash", "Bash(git *)"),
            ("Edit|Write", "Edit(*.ts)"),
            ("mcp__.*", "mcp__db__*"),
            ("Agent", "Task"),
            ("^B", "Bash(echo $(date) | x)"),
        ] {
            assert_eq!(never_holds(PreToolUse, matcher, rule), None);
            assert!(never_holds(Stop, matcher, rule).is_some());
        }
        for (matcher, rule) in [
            ("", "bash(git *)"),
            ("", "Bash(git *"),
            ("", "Edit|Write"),
            ("", "Bash(a) || Bash(b)"),
            ("", "git *"),
            ("", "*"),
            ("", "true"),
            ("Write", "Edit(*.ts)"),
        ] {
            assert!(never_holds(PreToolUse, matcher, rule).is_some(), "{rule}");
        }
    }
}
