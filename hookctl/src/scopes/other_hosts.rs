//! The hooks that Codex, Gemini CLI and Copilot CLI would load for a project.

use std::ops::Deref;
use std::path::Path;

use hook_core::Host;
use hook_core::settings::Action;
use hook_project::hosts::{self, At, Broken, Loaded, Registered, Skipped};
use hook_project::installs::Launch;
use hook_project::settings::{Layer, SettingsFile};
use hook_project::{Environment, file, mask};

use super::document::Document;
use crate::diagnosis::{Diagnosis, Place};
use crate::init::other_hosts::is_installed;

/// A hook of one of these hosts.
pub struct OtherHook {
    registered: Registered,
    pub host: Host,
    pub place: Place,
    /// Whether the person at this machine has the host.
    pub is_in_use: bool,
}

impl Deref for OtherHook {
    type Target = Registered;

    fn deref(&self) -> &Registered {
        &self.registered
    }
}

impl OtherHook {
    /// Whether it stands in Claude Code's settings, which Copilot CLI reads too.
    pub fn is_claudes(&self) -> bool {
        is_claudes(&self.file)
    }

    /// The line that the host gives its shell, or the program that it starts.
    pub fn command(&self) -> &str {
        match &self.handler.action {
            Action::Command { command, .. } => command,
            _ => "",
        }
    }

    /// What it does, without the secrets that a command line may hold.
    pub fn action(&self) -> String {
        mask::mask(self.command())
    }

    /// Why the host does not run it, by the name of that finding.
    pub fn off(&self) -> Option<&'static str> {
        Some(match self.skipped? {
            Skipped::Untrusted => "untrusted-folder",
            Skipped::Unreviewed => "unreviewed",
            Skipped::Disabled => "hooks-disabled",
        })
    }
}

fn is_claudes(file: &Path) -> bool {
    file.parent().is_some_and(|dir| dir.ends_with(".claude"))
}

/// The hooks, and the files that a host does not load. `dirs` are the folder that was asked about
/// and the project's root.
pub(super) fn read(
    environment: &Environment,
    dirs: [&Path; 2],
) -> (Vec<OtherHook>, Vec<Diagnosis>) {
    let (mut hooks, mut findings) = (Vec::new(), Vec::new());
    for host in hosts::OTHERS {
        let is_in_use = is_installed(environment, host);
        // Gemini CLI does not look above the folder that it starts in.
        let looks_up = host != Host::Gemini || dirs[0].join(".gemini").is_dir();
        let loaded = hosts::load(environment, host, dirs[usize::from(!looks_up)]);
        for broken in &loaded.broken {
            match is_claudes(&broken.file) {
                true if is_in_use => findings.extend(lost_to_copilot(broken, &loaded)),
                true => {}
                false => findings.push(diagnosis(host, broken).fix("Correct that line.")),
            }
        }
        let shown = (loaded.hooks.into_iter()).filter(|it| is_in_use || !is_claudes(&it.file));
        hooks.extend(shown.map(|registered| OtherHook {
            place: place_of(&registered),
            registered,
            host,
            is_in_use,
        }));
    }
    (hooks, findings)
}

fn diagnosis(host: Host, broken: &Broken) -> Diagnosis {
    let effect = match (host, broken.drops_file) {
        (_, false) => format!("{host} skips that handler."),
        (Host::Gemini, true) => "Gemini CLI does not start.".to_owned(),
        (_, true) => format!("{host} ignores the whole file, so none of its hooks runs there."),
    };
    Diagnosis::fault("host-settings", place_of_fault(broken), &broken.cause).effect(effect)
}

/// A file for Claude Code that Copilot CLI drops, if that leaves it without the stock hooks.
fn lost_to_copilot(broken: &Broken, loaded: &Loaded) -> Option<Diagnosis> {
    let is_stock = |handler| Launch::stock(handler).is_some();
    let file = SettingsFile {
        layer: Layer::Project,
        path: broken.file.clone(),
    };
    // A file that Claude Code does not load either is reported for that host.
    let groups = file.hooks().ok()?.hooks;
    let mut lost = groups.values().flatten().flat_map(|group| &group.hooks);
    let is_lost = lost.any(is_stock) && !loaded.hooks.iter().any(|it| is_stock(&it.handler));
    let fix = "Run `hookctl init --host copilot`, which gives Copilot CLI a file of its own.";
    is_lost.then(|| diagnosis(Host::Copilot, broken).fix(fix))
}

/// The line of what a host cannot use.
pub fn place_of_fault(broken: &Broken) -> Place {
    match &broken.at {
        At::Line(line) => Place::new(&broken.file, *line),
        At::Value(pointer) => {
            let text = file::read_to_string(&broken.file).unwrap_or_default();
            Document::lines_of(&broken.file, &text).place(pointer)
        }
    }
}

fn place_of(hook: &Registered) -> Place {
    let text = file::read_to_string(&hook.file).unwrap_or_default();
    if hook.file.extension().is_none_or(|end| end != "toml") {
        return Document::lines_of(&hook.file, &text).place(&hook.pointer);
    }
    let command = hook.written["command"].as_str().unwrap_or_default();
    let line = text.lines().position(|line| line.contains(command));
    Place::new(&hook.file, line.unwrap_or_default() + 1)
}
