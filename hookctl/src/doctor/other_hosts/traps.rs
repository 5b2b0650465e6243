//! What can be told about a hook of these hosts without firing it.

use std::path::PathBuf;

use hook_core::Host;
use hook_core::event::EventKind::{self, PreToolUse};
use hook_core::settings::Selector;
use hook_project::installs::Launch;
use hook_project::{file, paths};

use crate::diagnosis::{Diagnosis, misspelling_of};
use crate::init::other_hosts::handlers::written_by_init;
use crate::init::registration::Location;
use crate::init::vendor;
use crate::scopes::{OtherHook, Scopes};

/// Events that only one host has, and that no policy can be written for.
const OWN_EVENTS: [(Host, &str); 6] = [
    (Host::Gemini, "BeforeModel"),
    (Host::Gemini, "AfterModel"),
    (Host::Gemini, "BeforeToolSelection"),
    (Host::Copilot, "userPromptTransformed"),
    (Host::Copilot, "errorOccurred"),
    (Host::Copilot, "ErrorOccurred"),
];

const PROJECT_VARIABLES: [&str; 3] = [
    "GEMINI_PROJECT_DIR",
    "COPILOT_PROJECT_DIR",
    "CLAUDE_PROJECT_DIR",
];

/// The variables in which a host names the project's folder.
pub(super) fn project_variables(host: Host) -> &'static [&'static str] {
    match host {
        Host::Gemini => &["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_CWD"],
        Host::Copilot => &["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
        _ => &[],
    }
}

pub fn inspect(hook: &OtherHook, scopes: &Scopes) -> Vec<Diagnosis> {
    if hook.is_claudes() {
        // The rest has been looked at for Claude Code, and its other events are simply not fired.
        return Vec::from_iter(dropped_arguments(hook).filter(|_| hook.event.is_some()));
    }
    let checks = [
        unknown_event(hook),
        timeout(hook),
        matcher(hook),
        dropped_arguments(hook),
        unset_variable(hook).or_else(|| missing_program(hook, scopes)),
        dialect(hook, scopes),
    ];
    checks.into_iter().flatten().collect()
}

fn unknown_event(hook: &OtherHook) -> Option<Diagnosis> {
    let (host, name) = (hook.host, hook.event_name.as_str());
    if hook.event.is_some() || OWN_EVENTS.contains(&(host, name)) {
        return None;
    }
    let elsewhere = Host::TESTED.iter().find_map(|other| other.event(name));
    let known = EventKind::ALL.iter().filter_map(|it| host.event_name(*it));
    let meant = elsewhere.and_then(|event| host.event_name(event));
    let fix = match meant.or_else(|| misspelling_of(name, known)) {
        Some(meant) => format!("Write `{meant}`."),
        None => "Move the hook to an event that the host has.".to_owned(),
    };
    let problem = format!("`{name}` is not an event of {host}");
    let finding = Diagnosis::fault("unknown-event", hook.place.clone(), problem);
    Some(finding.effect("The host skips it.").fix(fix))
}

fn timeout(hook: &OtherHook) -> Option<Diagnosis> {
    let (host, seconds) = (hook.host, hook.handler.timeout?);
    let found = |unit: &str, written: f64| {
        let problem = format!("the timeout is {written}, and {host} counts in {unit}");
        Diagnosis::warning("timeout-unit", hook.place.clone(), problem)
    };
    if host == Host::Gemini {
        let written = (seconds * 1000.0).round();
        return (seconds < 1.0).then(|| {
            (found("milliseconds", written).fault_if(true))
                .effect("The host gives up on the hook almost at once, and goes on without it.")
                .fix(format!(
                    "For {written} seconds, write {}.",
                    written * 1000.0
                ))
        });
    }
    let looks_like_milliseconds = seconds >= 5000.0 && seconds % 1000.0 == 0.0;
    (looks_like_milliseconds && Launch::stock(&hook.handler).is_none()).then(|| {
        found("seconds", seconds)
            .effect("A hook that hangs holds the session for hours.")
            .fix(format!(
                "If you meant milliseconds, write {}.",
                seconds / 1000.0
            ))
    })
}

/// A matcher that names Claude Code's tool where the host has a name of its own.
fn matcher(hook: &OtherHook) -> Option<Diagnosis> {
    let Selector::Names(names) = Selector::new(&hook.matcher) else {
        return None;
    };
    let is_missed = |name: &&str| {
        let theirs = hook.host.tool_name(name);
        let has_own_name =
            hook.host == Host::Gemini || (hook.host, *name) == (Host::Copilot, "Skill");
        has_own_name && theirs != *name && !names.contains(&theirs)
    };
    let missed = names
        .iter()
        .copied()
        .find(is_missed)
        .filter(|_| hook.event.is_some_and(EventKind::has_tool))?;
    let problem = format!("{} has no tool called `{missed}`", hook.host);
    let finding = Diagnosis::fault("matcher", hook.place.clone(), problem);
    let fix = format!("Write `{}`.", hook.host.tool_name(missed));
    Some(
        finding
            .effect("The hook never runs for that tool.")
            .fix(fix),
    )
}

fn dropped_arguments(hook: &OtherHook) -> Option<Diagnosis> {
    let written = &hook.written;
    let has_own_line =
        hook.host == Host::Copilot && ["bash", "exec"].iter().any(|it| written.get(it).is_some());
    written["args"].get(0).filter(|_| !has_own_line)?;
    let problem = format!("{} drops `args`", hook.host);
    let fix = match hook.is_claudes() {
        true if hook.command() == vendor::COMMAND => "Run `hookctl init`.",
        true => "Add the whole line under `bash`, which Claude Code ignores.",
        false => "Write the whole line in `command`.",
    };
    let finding = Diagnosis::fault("args-dropped", hook.place.clone(), problem);
    Some(
        finding
            .effect("The command goes to a shell alone, unquoted.")
            .fix(fix),
    )
}

/// A line that was copied from another host, with that host's name for the project's folder.
fn unset_variable(hook: &OtherHook) -> Option<Diagnosis> {
    let (line, set) = (hook.command(), project_variables(hook.host));
    let is_needed = |name: &&str| {
        let uses = [format!("${name}"), format!("${{{name}}}")];
        uses.iter().any(|it| line.contains(it)) && !line.contains(&format!("{name}="))
    };
    let mut foreign = PROJECT_VARIABLES.into_iter().filter(|it| !set.contains(it));
    let problem = format!("{} does not set `{}`", hook.host, foreign.find(is_needed)?);
    let fix = match set.first() {
        Some(own) => format!("Write `${own}`."),
        None => "Write `$(git rev-parse --show-toplevel)`.".to_owned(),
    };
    let finding = Diagnosis::fault("unset-variable", hook.place.clone(), problem);
    Some(finding.effect("The path leads nowhere.").fix(fix))
}

/// The words of the line that name a file by its path, as the host's shell would find them.
fn named_files<'a>(
    hook: &'a OtherHook,
    scopes: &'a Scopes,
) -> impl Iterator<Item = (usize, PathBuf)> {
    let words = hook.command().split_whitespace().enumerate();
    words.filter_map(move |(at, word)| {
        let word = word.replace(['"', '{', '}'], "");
        let in_project = PROJECT_VARIABLES
            .iter()
            .find_map(|it| word.strip_prefix(&format!("${it}/")));
        let path = in_project.unwrap_or(&word);
        let is_plain = |letter: char| letter.is_alphanumeric() || "/._-".contains(letter);
        let is_path = (in_project.is_some() || path.contains('/')) && path.chars().all(is_plain);
        // A quoted path with a blank in it has been cut in two.
        let is_whole = hook
            .command()
            .split_whitespace()
            .nth(at)?
            .matches('"')
            .count()
            % 2
            == 0;
        (is_path && is_whole).then(|| (at, paths::normalize(&scopes.project.root().join(path))))
    })
}

fn missing_program(hook: &OtherHook, scopes: &Scopes) -> Option<Diagnosis> {
    let root = scopes.project.root();
    let missing = match written_by_init(hook.host, &hook.handler) {
        Some(Location::Vendored) => {
            let is_there = root.join(vendor::FOLDER).is_dir() && !vendor::lacks_this_platform(root);
            (!is_there).then(|| format!("{}/hookctl", vendor::FOLDER))?
        }
        Some(_) => {
            let program = Launch::stock(&hook.handler)?.program;
            which::which(program).err().map(|_| program.to_owned())?
        }
        None => {
            let (_, program) = named_files(hook, scopes).find(|(at, _)| *at == 0)?;
            which::which(&program)
                .err()
                .map(|_| program.display().to_string())?
        }
    };
    let problem = format!("`{missing}` is not there, or cannot be run");
    let finding = Diagnosis::fault("missing-program", hook.place.clone(), problem);
    Some(
        finding
            .effect("The hook fails each time.")
            .fix("Install it, or correct the path."),
    )
}

/// Words in the line or in its script that belong to another host's way to answer.
fn dialect(hook: &OtherHook, scopes: &Scopes) -> Option<Diagnosis> {
    let mut text = hook.command().to_owned();
    for (_, script) in named_files(hook, scopes).filter(|_| Launch::stock(&hook.handler).is_none())
    {
        let bytes = file::read_start(script, 256 << 10).unwrap_or_default();
        text += str::from_utf8(&bytes).unwrap_or_default();
    }
    let has = |word: &str| {
        text.split(|c: char| !c.is_alphanumeric())
            .any(|it| it == word)
    };
    let asks = ["\"ask\"", "'ask'", "\"ask\\\""]
        .iter()
        .any(|it| text.contains(it));
    let is_gate = hook.event == Some(PreToolUse);
    let (what, effect, fix) = match hook.host {
        Host::Gemini if is_gate && has("permissionDecision") && !has("decision") => (
            "`permissionDecision`",
            "The tool runs.",
            "Deny with `decision` and `reason` at the top level.",
        ),
        Host::Gemini if is_gate && asks => (
            "an ask",
            "A headless run waits for ever.",
            "Deny in place of asking.",
        ),
        Host::Codex if is_gate && asks => (
            "an ask",
            "The tool runs, or is refused without the reason.",
            "Deny in place of asking.",
        ),
        Host::Codex if is_gate && has("permissionDecision") && !has("hookSpecificOutput") => (
            "`permissionDecision` at the top level",
            "The tool runs, or is refused without the reason.",
            "Put it in `hookSpecificOutput`.",
        ),
        Host::Copilot if has("hookSpecificOutput") && hook.event_name != PreToolUse.name() => (
            "`hookSpecificOutput`",
            "The host drops what is in it.",
            "Put the decision and `additionalContext` at the top level.",
        ),
        _ => return None,
    };
    let problem = format!(
        "the hook seems to answer with {what}, which does not work in {}",
        hook.host
    );
    let finding = Diagnosis::warning("other-dialect", hook.place.clone(), problem);
    Some(finding.effect(effect).fix(fix))
}
