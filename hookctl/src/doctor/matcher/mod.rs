//! Whether a `matcher` can ever match.

use hook_core::event::EventKind::{self, *};
use hook_core::settings::Selector;
use regex_syntax::hir::{Class, Hir, HirKind};
use regress::Regex;

use super::tools;
use crate::diagnosis::{Diagnosis, misspelling_of};
use crate::scopes::Hook;

pub const NEVER_RUNS: &str = "The host never runs this hook.";
const NAME_ONLY: &str = r#"A matcher sees only the tool's name. Match that, and test the arguments with "if", as in "Edit(*.cs)"."#;

/// All that an event's matcher can meet. Empty where people choose the names.
fn values(event: EventKind) -> &'static [&'static str] {
    match event {
        SessionStart => &["startup", "resume", "clear", "compact", "fork"],
        SessionEnd => &["other", "clear", "resume", "logout", "prompt_input_exit"],
        PreCompact | PostCompact => &["manual", "auto"],
        Setup => &["init", "maintenance"],
        ConfigChange => &[
            "project_settings",
            "user_settings",
            "local_settings",
            "policy_settings",
            "skills",
        ],
        InstructionsLoaded => &[
            "session_start",
            "nested_traversal",
            "path_glob_match",
            "include",
            "compact",
        ],
        DirectoryAdded => &["slash_command", "register_repo_root"],
        _ => &[],
    }
}

pub fn selects(selector: &Selector, name: &str) -> bool {
    match selector {
        Selector::Regex(source) => Regex::new(source).is_ok_and(|regex| regex.find(name).is_some()),
        _ => selector.matches(name) == Some(true),
    }
}

/// The known tools or values for which the host would run this hook, or else the names that its
/// matcher suggests.
pub fn selected(hook: &Hook) -> Vec<String> {
    let known = match hook.event.has_tool() {
        true => tools::names().collect(),
        false => values(hook.event).to_vec(),
    };
    let selector = hook.selector();
    let fitting = |names: Vec<&str>| {
        let names = names.into_iter().filter(|name| selects(&selector, name));
        Vec::from_iter(names.map(str::to_owned))
    };
    match (fitting(known), &selector) {
        (names, _) if !names.is_empty() => names,
        (_, Selector::Names(written)) => fitting(written.clone()),
        _ => {
            let filled = hook.matcher.replace(".*", "sample").replace(".+", "sample");
            fitting(filled.trim_matches(['^', '$']).split('|').collect())
        }
    }
}

pub fn check(hook: &Hook) -> Option<Diagnosis> {
    let doubt = doubt(hook.event, &hook.matcher)?;
    let finding = Diagnosis::fault("matcher", hook.matcher_place.clone(), doubt.problem);
    Some(
        finding
            .fault_if(doubt.is_certain)
            .effect(doubt.effect)
            .fix(doubt.fix),
    )
}

struct Doubt {
    is_certain: bool,
    problem: String,
    effect: String,
    fix: String,
}

impl Doubt {
    fn dead(matcher: &str, fix: impl Into<String>) -> Self {
        let problem = format!("the matcher `{matcher}` can never match");
        Self {
            is_certain: true,
            problem,
            effect: NEVER_RUNS.into(),
            fix: fix.into(),
        }
    }

    /// For a dead part of a matcher, if other parts match.
    fn among_others(mut self, others_match: bool) -> Self {
        if others_match {
            self.effect = "The host runs the hook for the other names only.".into();
        }
        self
    }

    /// New releases, MCP servers and other hosts bring tools that are not known here.
    fn unknown_tool(matcher: &str) -> Self {
        Self {
            is_certain: false,
            problem: format!("the matcher `{matcher}` matches no built-in tool"),
            effect: "The hook runs only if a tool of such a name turns up.".into(),
            fix: "Check the name. Letter case counts, and an MCP tool is `mcp__server__tool`."
                .into(),
        }
    }
}

fn doubt(event: EventKind, matcher: &str) -> Option<Doubt> {
    let selector = Selector::new(matcher);
    if selector == Selector::Everything || event == FileChanged {
        return None;
    }
    if event.matched_field().is_none() {
        return (matcher != ".*").then(|| Doubt {
            is_certain: false,
            problem: format!("{event} has nothing for a matcher to test"),
            effect: format!("The hook runs at every {event}."),
            fix: "Remove the matcher, and let the hook look at the payload.".into(),
        });
    }
    if let Selector::Regex(source) = selector
        && let Err(cause) = Regex::new(source)
    {
        let fix = format!(
            "It is not a JavaScript regex ({cause}). Write exact names, as in `Edit|Write`, or `.*` for any text."
        );
        return Some(Doubt::dead(
            matcher,
            if is_about_arguments(matcher) {
                NAME_ONLY.to_owned()
            } else {
                fix
            },
        ));
    }
    match selector {
        Selector::Names(names) if event.has_tool() => tool_names(matcher, &names),
        Selector::Regex(source) if event.has_tool() => tool_regex(source),
        _ => {
            let values = values(event);
            let matches = |selector: &Selector| values.iter().any(|value| selects(selector, value));
            let dead = match &selector {
                _ if values.is_empty() => return None,
                _ if !matches(&selector) => matcher,
                Selector::Names(names) => names.iter().find(|name| {
                    misspelling_of(name, values.iter().copied()).is_some() && !values.contains(name)
                })?,
                _ => return None,
            };
            let fix = format!("{event} matches on {}.", values.join(", "));
            Some(Doubt::dead(dead, fix).among_others(matches(&selector)))
        }
    }
}

fn is_tool(name: &str) -> bool {
    let mcp = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.split_once("__"));
    tools::is_built_in(name) || mcp.is_some_and(|(_, tool)| !tool.is_empty())
}

fn tool_names(matcher: &str, names: &[&str]) -> Option<Doubt> {
    let some_match = names.iter().any(|name| is_tool(name));
    let mistake = |name: &&str| {
        let fix = if name.starts_with("mcp__") {
            format!(
                "A plain name must be exact. For all tools of a server, write `{}__.*`.",
                name.trim_end_matches('_')
            )
        } else if name.contains(' ') {
            "Separate names with `|`.".to_owned()
        } else {
            let meant =
                misspelling_of(name, tools::names()).filter(|meant| !names.contains(meant))?;
            format!("Write `{meant}`. Names are exact, and letter case counts.")
        };
        Some(Doubt::dead(name, fix).among_others(some_match))
    };
    match names.iter().filter(|name| !is_tool(name)).find_map(mistake) {
        None if names.is_empty() => Some(Doubt::dead(
            matcher,
            "To match every tool, leave the matcher out.",
        )),
        None if !some_match => Some(Doubt::unknown_tool(matcher)),
        found => found,
    }
}

fn tool_regex(source: &str) -> Option<Doubt> {
    let matches_a_tool =
        |source| tools::names().any(|tool| selects(&Selector::Regex(source), tool));
    let fits_none = |source| regex_syntax::parse(source).is_ok_and(|regex| !fits_a_name(&regex));
    if matches_a_tool(source) {
        // Within brackets, `|` does not part the whole.
        let mut branches = source.split('|').filter(|_| !source.contains(['(', '[']));
        let dead = branches.find(|branch| fits_none(branch))?;
        return Some(Doubt::dead(dead, NAME_ONLY).among_others(true));
    }
    if is_about_arguments(source) || fits_none(source) {
        return Some(Doubt::dead(source, NAME_ONLY));
    }
    if source.contains("mcp") || source.contains("__") {
        return None;
    }
    // With `.*` in front it may be meant for the last part of an MCP tool's name.
    let any_case = Regex::with_flags(&format!("^(?:{source})$"), "i").ok()?;
    let meant = tools::names().find(|tool| any_case.find(tool).is_some());
    Some(match meant.filter(|_| !source.starts_with('.')) {
        Some(meant) => Doubt::dead(
            source,
            format!("Letter case counts: the tool is `{meant}`."),
        ),
        None => Doubt::unknown_tool(source),
    })
}

/// Whether it goes on after a tool's name, as `Bash(git *)` does.
fn is_about_arguments(matcher: &str) -> bool {
    let mut rests =
        tools::names().filter_map(|tool| matcher.trim_start_matches('^').strip_prefix(tool));
    rests.any(|rest| rest.starts_with(['(', ':', '.', '\\', ' '])) && !matcher.contains("mcp")
}

/// Whether the regex can match within the characters that tools' names are made of.
fn fits_a_name(regex: &Hir) -> bool {
    let in_names = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    match regex.kind() {
        HirKind::Literal(text) => text.0.iter().all(in_names),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: char| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(&c))
            };
            (0..128).filter(in_names).map(char::from).any(holds)
        }
        HirKind::Repetition(repeated) => repeated.min == 0 || fits_a_name(&repeated.sub),
        HirKind::Capture(group) => fits_a_name(&group.sub),
        HirKind::Concat(parts) => parts.iter().all(fits_a_name),
        HirKind::Alternation(branches) => branches.iter().any(fits_a_name),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => true,
    }
}

#[cfg(test)]
mod tests;
