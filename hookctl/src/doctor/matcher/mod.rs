//! Whether a `matcher` or an `if` can ever match.

use hook_core::event::EventKind::{self, *};
use hook_core::settings::Selector;
use regex_syntax::hir::{Class, Hir, HirKind};
use regress::Regex;

use crate::finding::{Finding, misspelling_of};
use crate::scopes::Hook;

/// The common ones first. `Task` is the earlier name of `Agent`, and still matches it.
const TOOLS: &[&str] = &[
    "Bash",
    "Write",
    "Edit",
    "Read",
    "Agent",
    "Task",
    "Skill",
    "Glob",
    "Grep",
    "Monitor",
    "PowerShell",
    "NotebookEdit",
    "WebFetch",
    "WebSearch",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "EnterWorktree",
    "ExitWorktree",
    "TodoWrite",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TaskStop",
    "CronCreate",
    "CronDelete",
    "CronList",
    "ScheduleWakeup",
    "SendMessage",
    "ListAgents",
    "LSP",
    "ToolSearch",
    "Workflow",
    "Artifact",
    "PushNotification",
    "RemoteTrigger",
    "ReportFindings",
    "StructuredOutput",
    "ListMcpResourcesTool",
    "ReadMcpResourceTool",
];

const NEVER_RUNS: &str = "The host never runs this hook.";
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

fn selects(selector: &Selector, name: &str) -> bool {
    match selector {
        Selector::Regex(source) => Regex::new(source).is_ok_and(|regex| regex.find(name).is_some()),
        _ => selector.matches(name) == Some(true),
    }
}

/// The known tools or values for which the host would run this hook.
pub fn selected(hook: &Hook) -> Vec<&str> {
    let known = if hook.event.has_tool() {
        TOOLS
    } else {
        values(hook.event)
    };
    let selector = hook.selector();
    let mut names: Vec<_> = known
        .iter()
        .copied()
        .filter(|name| selects(&selector, name))
        .collect();
    if let Selector::Names(written) = selector
        && names.is_empty()
    {
        names = written;
    }
    names
}

pub fn check(hook: &Hook) -> Vec<Finding> {
    let place = &hook.matcher_place;
    let matcher = doubt(hook.event, &hook.matcher).map(|doubt| {
        Finding::fault("matcher", place.clone(), doubt.problem)
            .fault_if(doubt.is_certain)
            .effect(doubt.effect)
            .fix(doubt.fix)
    });
    let condition = hook
        .handler
        .condition
        .as_deref()
        .filter(|rule| !rule.is_empty());
    let condition = condition
        .and_then(|rule| dead_condition(hook.event, rule))
        .map(|(problem, fix)| {
            Finding::fault("if", hook.condition_place.clone(), problem)
                .effect(NEVER_RUNS)
                .fix(fix)
        });
    matcher.into_iter().chain(condition).collect()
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
    if selector == Selector::Everything
        || matches!(event, FileChanged | PreModelSwitch | PostModelSwitch)
    {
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
            let is_dead =
                !values.is_empty() && !values.iter().any(|value| selects(&selector, value));
            is_dead.then(|| {
                Doubt::dead(
                    matcher,
                    format!("{event} matches on {}.", values.join(", ")),
                )
            })
        }
    }
}

fn is_tool(name: &str) -> bool {
    let mcp = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.split_once("__"));
    TOOLS.contains(&name) || mcp.is_some_and(|(_, tool)| !tool.is_empty())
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
            let meant = misspelling_of(name, TOOLS.iter().copied())
                .filter(|meant| !names.contains(meant))?;
            format!("Write `{meant}`. Names are exact, and letter case counts.")
        };
        let mut doubt = Doubt::dead(name, fix);
        if some_match {
            doubt.effect = "The host runs the hook for the other names only.".into();
        }
        Some(doubt)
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
    if TOOLS
        .iter()
        .any(|tool| selects(&Selector::Regex(source), tool))
    {
        return None;
    }
    if is_about_arguments(source)
        || regex_syntax::parse(source).is_ok_and(|regex| !fits_a_name(&regex))
    {
        return Some(Doubt::dead(source, NAME_ONLY));
    }
    if source.contains("mcp") || source.contains("__") {
        return None;
    }
    let any_case = Regex::with_flags(source, "i").ok()?;
    // Without the anchor it could be meant for the last part of an MCP tool's name.
    Some(
        match TOOLS
            .iter()
            .find(|tool| source.starts_with('^') && any_case.find(tool).is_some())
        {
            Some(meant) => Doubt::dead(
                source,
                format!("Letter case counts: the tool is `{meant}`."),
            ),
            None => Doubt::unknown_tool(source),
        },
    )
}

/// Whether it goes on after a tool's name, as `Bash(git *)` does.
fn is_about_arguments(matcher: &str) -> bool {
    let mut rests = TOOLS
        .iter()
        .filter_map(|tool| matcher.trim_start_matches('^').strip_prefix(tool));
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

/// Why an `if` never holds, and the fix.
fn dead_condition(event: EventKind, rule: &str) -> Option<(String, String)> {
    if !event.has_tool() {
        let fix = "Remove it, and let the hook look at the payload.";
        return Some((
            format!("`if` tests a tool call, and {event} has none"),
            fix.into(),
        ));
    }
    let (tool, arguments) = rule.split_once('(').unwrap_or((rule, ")"));
    let is_name = tool
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c));
    let has_second_rule = arguments.split(')').skip(1).any(|rest| {
        let next = rest.trim_start_matches([' ', '|', '&', ',']);
        next.split_once('(')
            .is_some_and(|(name, _)| TOOLS.contains(&name))
    });
    if !is_name || !arguments.ends_with(')') || has_second_rule {
        let fix = "Write one rule, as in `Bash(git *)`. For several, use a handler each.";
        return Some((format!("`{rule}` is not one permission rule"), fix.into()));
    }
    let meant = misspelling_of(tool, TOOLS.iter().copied()).filter(|_| !tool.contains('*'))?;
    Some((
        format!("`{rule}` names no tool"),
        format!("Write `{meant}`. Letter case counts."),
    ))
}

#[cfg(test)]
mod tests;
