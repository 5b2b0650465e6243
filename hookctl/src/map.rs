//! `hookctl map`: every hook and rule from every scope, in the order of a turn.

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use hook_core::Host;
use hook_core::event::EventKind::{self, *};
use hook_project::Project;
use serde::Serialize;

use crate::diagnosis::{Diagnosis, Place};
use crate::doctor;
use crate::init::registration::stock_program;
use crate::report::{Page, Report, count, inline};
use crate::scopes::{self, Hook, Idle, OtherHook, Rule, Scopes};

/// The events of a turn. Those that can come at any time follow them.
const TURN: &[EventKind] = &[
    Setup,
    SessionStart,
    InstructionsLoaded,
    UserPromptExpansion,
    UserPromptSubmit,
    PreSkillShellCommand,
    PreToolUse,
    PermissionRequest,
    PermissionDenied,
    Elicitation,
    ElicitationResult,
    SubagentStart,
    SubagentStop,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    TaskCreated,
    TaskCompleted,
    Stop,
    StopFailure,
    Interrupt,
    TeammateIdle,
    PreCompact,
    PostCompact,
    SessionEnd,
];

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    dir: PathBuf,
}

#[derive(Serialize)]
pub struct Map {
    project: PathBuf,
    events: Vec<Step>,
    /// The files and entries that the host does not load, and that are missing from `events`.
    unreadable: Vec<Diagnosis>,
    #[serde(skip)]
    scopes: Scopes,
}

#[derive(Serialize)]
struct Step {
    event: &'static str,
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    /// `hook`, or the table of `hooks.toml`.
    kind: &'static str,
    /// The host whose settings hold a hook. An entry of `hooks.toml` serves them all.
    host: Option<Host>,
    /// What it applies to. Empty means everything.
    trigger: String,
    action: String,
    scope: String,
    #[serde(flatten)]
    place: Place,
    /// Whether an `include` brought its file in, so that the scope does not say where that is.
    #[serde(skip)]
    included: bool,
    /// Why it does nothing.
    off: Option<String>,
}

pub fn run(args: &Args) -> Result<Map> {
    let scopes = Scopes::of(&args.dir)?;
    let config = scopes.project.config();
    let rules = scopes::rules(config);
    let others = EventKind::ALL.iter().filter(|event| !TURN.contains(event));
    let step = |&event: &EventKind| {
        let hooks = scopes.hooks.iter().filter(|hook| hook.event == event);
        let rules = rules.iter().filter(|rule| rule.event == event);
        let others =
            (scopes.other_hooks.iter()).filter(|it| it.event == Some(event) && !it.is_claudes());
        let entries = hooks
            .map(|hook| Entry::hook(hook, &scopes))
            .chain(others.map(|hook| Entry::other_hook(hook, &scopes)))
            .chain(rules.map(|rule| Entry::rule(rule, &scopes)));
        Step {
            event: event.name(),
            entries: entries.collect(),
        }
    };
    let events = TURN
        .iter()
        .chain(others)
        .map(step)
        .chain([Step::of_other_events(&scopes)])
        .filter(|step| !step.entries.is_empty())
        .collect();

    // A switch hides nothing: its hooks are listed as off.
    let hiding = scopes
        .findings
        .iter()
        .filter(|finding| finding.is_fault() && finding.kind != "hooks-disabled");
    let unreadable = hiding
        .cloned()
        .chain(doctor::config_errors(config))
        .collect();
    Ok(Map {
        project: scopes.start.clone(),
        events,
        unreadable,
        scopes,
    })
}

impl Step {
    /// The hooks of other hosts on events that Claude Code does not have.
    fn of_other_events(scopes: &Scopes) -> Self {
        let hooks = (scopes.other_hooks.iter()).filter(|it| it.event.is_none() && !it.is_claudes());
        let entry = |hook: &OtherHook| Entry {
            trigger: format!("{} {}", hook.event_name, hook.matcher)
                .trim()
                .to_owned(),
            ..Entry::other_hook(hook, scopes)
        };
        Self {
            event: "Other",
            entries: hooks.map(entry).collect(),
        }
    }
}

impl Entry {
    fn hook(hook: &Hook, scopes: &Scopes) -> Self {
        let fault = || {
            doctor::inspect(hook, scopes)
                .into_iter()
                .find(Diagnosis::is_fault)
        };
        let handler = &hook.handler;
        let condition = handler.condition.as_ref().map(|rule| format!(" if {rule}"));
        let note = if handler.background || handler.async_rewake {
            " (async)".to_owned()
        } else if stock_program(handler) == Some("hook-pretooluse") {
            format!(" ({})", count(hook_guard::rules().count(), "built-in rule"))
        } else {
            String::new()
        };
        Self {
            kind: "hook",
            host: Some(Host::Claude),
            trigger: (hook.matcher.clone() + &condition.unwrap_or_default())
                .trim()
                .to_owned(),
            action: hook.action() + &note,
            scope: hook.scope.to_string(),
            place: hook.place.clone(),
            included: false,
            off: hook.off.or_else(|| Some(fault()?.kind)).map(str::to_owned),
        }
    }

    fn other_hook(hook: &OtherHook, scopes: &Scopes) -> Self {
        let findings = doctor::other_hosts::inspect(hook, scopes);
        let fault = findings.into_iter().find(Diagnosis::is_fault);
        Self {
            kind: "hook",
            host: Some(hook.host),
            trigger: hook.matcher.clone(),
            action: hook.action(),
            scope: format!("{:?}", hook.layer).to_lowercase(),
            place: hook.place.clone(),
            included: false,
            off: fault.map(|it| it.kind).or(hook.off()).map(str::to_owned),
        }
    }

    fn rule(rule: &Rule, scopes: &Scopes) -> Self {
        let off = scopes.idleness(rule).map(|idle| match idle {
            Idle::Unregistered => "not-registered",
            Idle::Untrusted => "not-trusted",
        });
        Self {
            kind: rule.table,
            host: None,
            trigger: rule.trigger.clone(),
            action: rule.action.clone(),
            scope: format!("{:?}", rule.origin.scope).to_lowercase(),
            place: rule.origin.into(),
            included: *rule.origin.file != scopes.project.config_file(rule.origin.scope),
            off: off.map(str::to_owned),
        }
    }

    /// What it does comes last, because that is what a narrow terminal cuts.
    fn row(&self, event: &str, project: &Project) -> Vec<String> {
        let file = self.place.file.file_name().unwrap_or_default().display();
        let place = match self.included {
            true => self.place.shown(project),
            false => format!("{file}:{}", self.place.line),
        };
        let place = style(inline(place)).dim();
        let other_host = self.host.filter(|host| *host != Host::Claude);
        let what = [
            other_host.map(|host| style(format!("{host}:")).magenta().to_string()),
            self.off
                .as_ref()
                .map(|why| style(format!("[{why}]")).red().to_string()),
            (self.kind != "hook").then(|| style(format!("  {}", self.kind)).cyan().to_string()),
            (!self.trigger.is_empty()).then(|| format!("{} →", inline(&self.trigger))),
            Some(inline(&self.action)),
        ];
        vec![
            style(event).bold().to_string(),
            format!("{} {place}", inline(&self.scope)),
            what.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ]
    }
}

impl Report for Map {
    fn render(&self, page: &mut Page) {
        let rows = self.events.iter().flat_map(|step| {
            let events = std::iter::once(step.event).chain(std::iter::repeat(""));
            events
                .zip(&step.entries)
                .map(|(event, entry)| entry.row(event, &self.scopes.project))
        });
        if self.events.is_empty() {
            page.line("No hooks are in force. `hookctl init` sets them up.");
        } else {
            page.fitted_table(&["event", "where", "what"], rows);
        }
        page.gap();
        for finding in &self.unreadable {
            let place = finding.place.shown(&self.scopes.project);
            page.line(format!(
                "{} {}: {}",
                style("not loaded:").red(),
                inline(place),
                inline(&finding.problem)
            ));
        }
        let entries = self.events.iter().flat_map(|step| &step.entries);
        let troubles = entries.filter(|entry| entry.off.is_some()).count() + self.unreadable.len();
        if troubles > 0 {
            page.line(format!(
                "`hookctl doctor` explains {}.",
                count(troubles, "problem")
            ));
        }
    }

    fn has_fault(&self) -> bool {
        !self.unreadable.is_empty()
    }
}
