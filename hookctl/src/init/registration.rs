//! Which stock program answers which event, and how the settings say so.

use anyhow::Result;
use hook_core::event::EventKind;
use hook_core::settings::{Action, Handler};
use hook_project::config::{Check, Entry};
use hook_project::installs;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use serde_json::json;

use super::settings_file::{SettingsFile, array_in, object_in, remove_if_empty};
use super::{other_hosts, presence, vendor};

pub struct Registration {
    pub event: EventKind,
    pub program: &'static str,

    /// Whether a missing or crashed program stops the call.
    pub is_gate: bool,
    pub runs_checks: bool,
}

impl Registration {
    const fn new(event: EventKind, program: &'static str) -> Self {
        Self {
            event,
            program,

            is_gate: false,
            runs_checks: false,
        }
    }

    const fn gate(mut self) -> Self {
        self.is_gate = true;
        self
    }

    const fn running_checks(mut self) -> Self {
        self.runs_checks = true;
        self
    }
}

/// The matcher that 0.1.0 gave to `PostToolUse`.
pub const FILE_TOOLS_ONLY: &str = "Write|Edit|MultiEdit|NotebookEdit|Read|Skill";

/// None has a matcher, because a team's rule can name any tool, and any tool may write a file.
pub const STOCK: &[Registration] = &[
    Registration::new(EventKind::SessionStart, "hook-sessionstart"),
    Registration::new(EventKind::UserPromptSubmit, "hook-userpromptsubmit"),
    Registration::new(EventKind::PreToolUse, "hook-pretooluse")
        .gate()
        .running_checks(),
    Registration::new(EventKind::PreSkillShellCommand, "hook-pretooluse")
        .gate()
        .running_checks(),
    Registration::new(EventKind::PostToolUse, "hook-posttooluse"),
    Registration::new(EventKind::PostToolUseFailure, "hook-posttooluse"),
    Registration::new(EventKind::SubagentStart, "hook-subagentstart"),
    Registration::new(EventKind::SubagentStop, "hook-stop").running_checks(),
    Registration::new(EventKind::Stop, "hook-stop").running_checks(),
    Registration::new(EventKind::PreCompact, "hook-precompact"),
    Registration::new(EventKind::ConfigChange, "hook-configchange"),
];

/// Where the host finds the programs.
#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    Path,
    Vendored,
    Plugin,
}

/// How the host is to start the programs.
#[derive(Clone)]
pub struct Launch {
    pub location: Location,
    pub flags: Vec<String>,
    /// The time limit of a hook that runs checks, in seconds.
    pub check_timeout: u64,
}

impl Launch {
    /// The program with its arguments, as a handler that needs no shell.
    pub fn handler(&self, program: &str) -> Handler {
        let handler = json!({"type": "command", "command": self.command(program), "args": self.args(program)});
        serde_json::from_value(handler).expect("a command with arguments is a handler")
    }

    /// Copilot CLI reads these settings too, but drops `args` and gives the path to a shell
    /// unquoted. It prefers a line under these keys, which Claude Code ignores.
    fn lines(&self, program: &str) -> [(&'static str, Option<CstInputValue>); 2] {
        let is_vendored = self.location == Location::Vendored;
        let line = || is_vendored.then(|| other_hosts::handlers::vendored_line(program).into());
        [("bash", line()), ("powershell", line())]
    }

    fn command(&self, program: &str) -> String {
        match self.location {
            Location::Path => program.into(),
            Location::Vendored => vendor::COMMAND.into(),
            Location::Plugin => format!("${{CLAUDE_PLUGIN_ROOT}}/bin/{program}"),
        }
    }

    fn args(&self, program: &str) -> Vec<String> {
        let name = (self.location == Location::Vendored).then(|| program.into());
        name.into_iter().chain(self.flags.clone()).collect()
    }
}

/// Leaves room for every check to use up its own time, so that the gate reports a timeout before
/// the host kills it, and for checks that are added later.
pub fn check_timeout<'a>(checks: impl IntoIterator<Item = &'a Entry<Check>>) -> u64 {
    let checks = checks.into_iter().map(|check| check.timeout().as_secs());
    (checks.sum::<u64>() + 60).max(3600)
}

/// The stock program that a handler starts in the way that `init` registers it.
pub fn stock_program(handler: &Handler) -> Option<&'static str> {
    let Action::Command {
        command,
        args: Some(args),
        ..
    } = &handler.action
    else {
        return None;
    };
    let program = installs::Launch::stock(handler)?.program;
    let is_vendored =
        vendor::is_started_by(handler) && args.first().is_some_and(|name| name == program);
    (command == program || is_vendored).then_some(program)
}

/// The handlers of every event.
pub fn all_handlers(settings: &SettingsFile) -> Vec<Handler> {
    let hooks = settings.root().object_value("hooks");
    let events = hooks.iter().flat_map(|hooks| hooks.properties());
    let groups = events.filter_map(|event| event.array_value());
    let groups = groups.flat_map(|groups| groups.elements());
    let all = groups.flat_map(|group| handlers(&group));
    all.map(|(_, handler)| handler).collect()
}

/// Where these settings have the programs, if they register them.
pub fn location(settings: &SettingsFile) -> Option<Location> {
    let mut stock = all_handlers(settings);
    stock.retain(|handler| stock_program(handler).is_some());
    let is_vendored = stock.iter().map(vendor::is_started_by).max()?;
    Some(if is_vendored {
        Location::Vendored
    } else {
        Location::Path
    })
}

/// Adds what is missing, and returns how many events are new.
pub fn register(settings: &SettingsFile, launch: &Launch) -> Result<usize> {
    let hooks = object_in(&settings.root(), "hooks")?;
    let mut added = 0;
    for stock in STOCK {
        let groups = array_in(&hooks, stock.event.name())?;
        groups.elements().iter().for_each(widen);
        let mut existing = groups
            .elements()
            .into_iter()
            .flat_map(|group| handlers(&group));
        match existing.find(|(_, handler)| stock_program(handler) == Some(stock.program)) {
            Some((object, handler)) => repair(&object, &handler, stock, launch),
            None => {
                groups.append(group(stock, launch));
                added += 1;
            }
        }
    }
    if let Some(line) = presence::check(launch.location) {
        register_presence_check(&array_in(&hooks, presence::EVENT.name())?, line);
    }
    Ok(added)
}

/// Frees our handler from the matcher of 0.1.0. Handlers that the person put beside it keep it.
fn widen(group: &CstNode) {
    let Some(object) = group.as_object() else {
        return;
    };
    let Some(matcher) = object.get("matcher") else {
        return;
    };
    let value = matcher.value().and_then(|value| value.to_serde_value());
    let mut ours = handlers(group);
    ours.retain(|(_, handler)| stock_program(handler).is_some());
    if ours.is_empty() || value != Some(FILE_TOOLS_ONLY.into()) {
        return;
    }
    match object
        .array_value("hooks")
        .is_some_and(|all| all.elements().len() == ours.len())
    {
        true => matcher.remove(),
        false => ours.into_iter().for_each(|(handler, _)| handler.remove()),
    }
}

fn register_presence_check(groups: &CstArray, line: String) {
    let mut existing = groups
        .elements()
        .into_iter()
        .flat_map(|group| handlers(&group));
    match existing.find(|(_, handler)| presence::is_check(handler)) {
        Some((handler, _)) => set(&handler, "command", line.into()),
        None => {
            let handler = object([
                ("type", Some("command".into())),
                ("command", Some(line.into())),
            ]);
            groups.append(object([("hooks", Some(vec![handler].into()))]));
        }
    }
}

/// Removes the stock programs and what they leave empty, and returns how many there were.
pub fn unregister(settings: &SettingsFile) -> usize {
    remove(settings, |handler| stock_program(handler).is_some())
}

/// As [`unregister`], for the handlers that `is_stock` knows.
pub fn remove(settings: &SettingsFile, is_stock: impl Fn(&Handler) -> bool) -> usize {
    let Some(hooks) = settings.root().object_value("hooks") else {
        return 0;
    };
    let mut removed = 0;
    for event in hooks.properties() {
        let mut is_changed = false;
        for group in event
            .array_value()
            .iter()
            .flat_map(|groups| groups.elements())
        {
            let mut ours = handlers(&group);
            ours.retain(|(_, handler)| is_stock(handler) || presence::is_check(handler));
            removed += ours.iter().filter(|(_, handler)| is_stock(handler)).count();
            is_changed |= !ours.is_empty();
            let siblings = group
                .as_object()
                .and_then(|group| group.array_value("hooks"));
            if !ours.is_empty() && siblings.is_some_and(|all| all.elements().len() == ours.len()) {
                group.remove();
            } else {
                ours.into_iter().for_each(|(object, _)| object.remove());
            }
        }
        if let Some(name) = event.decoded_name().filter(|_| is_changed) {
            remove_if_empty(&hooks, &name);
        }
    }
    if removed > 0 {
        remove_if_empty(&settings.root(), "hooks");
    }
    removed
}

pub fn handlers(group: &CstNode) -> Vec<(CstObject, Handler)> {
    let list = group
        .as_object()
        .and_then(|group| group.array_value("hooks"));
    let read = |node: CstNode| {
        let handler = serde_json::from_value(node.to_serde_value()?).ok()?;
        Some((node.as_object()?, handler))
    };
    list.iter()
        .flat_map(|list| list.elements())
        .filter_map(read)
        .collect()
}

pub fn object<const N: usize>(fields: [(&str, Option<CstInputValue>); N]) -> CstInputValue {
    let present = fields
        .into_iter()
        .filter_map(|(key, value)| Some((key.into(), value?)));
    CstInputValue::Object(present.collect())
}

pub fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => drop(object.append(key, value)),
    }
}

fn group(stock: &Registration, launch: &Launch) -> CstInputValue {
    let [bash, powershell] = launch.lines(stock.program);
    let handler = object([
        ("type", Some("command".into())),
        ("command", Some(launch.command(stock.program).into())),
        ("args", Some(launch.args(stock.program).into())),
        (
            "timeout",
            stock.runs_checks.then(|| launch.check_timeout.into()),
        ),
        ("onFailure", stock.is_gate.then(|| "block".into())),
        bash,
        powershell,
    ]);
    object([("hooks", Some(CstInputValue::Array(vec![handler])))])
}

/// Brings an earlier registration up to date. What else the person set on it stays.
fn repair(object: &CstObject, handler: &Handler, stock: &Registration, launch: &Launch) {
    if let Action::Command {
        command,
        args: Some(args),
        ..
    } = &handler.action
    {
        let mut wanted = launch.args(stock.program);
        if *command != launch.command(stock.program) || !wanted.iter().all(|arg| args.contains(arg))
        {
            let theirs = args.iter().filter(|arg| !wanted.contains(arg));
            wanted.extend(theirs.cloned().collect::<Vec<_>>());
            set(object, "command", launch.command(stock.program).into());
            set(object, "args", wanted.into());
        }
    }
    for (key, line) in launch.lines(stock.program) {
        if let Some(line) = line.filter(|_| object.get(key).is_none()) {
            set(object, key, line);
        }
    }
    let is_short = |seconds: f64| seconds < launch.check_timeout as f64;
    if stock.runs_checks && handler.timeout.is_none_or(is_short) {
        set(object, "timeout", launch.check_timeout.into());
    }
    if stock.is_gate && handler.on_failure.is_none() {
        set(object, "onFailure", "block".into());
    }
}
