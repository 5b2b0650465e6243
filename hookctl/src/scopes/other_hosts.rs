//! The hooks that Codex, Gemini CLI and Copilot CLI would load for a project.

use std::ops::Deref;
use std::path::Path;

use hook_core::Host;
use hook_core::settings::Action;
use hook_project::hosts::{self, Broken, HAS_BOM, Registered, Skipped};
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
        // Any other fault of Claude Code's files is reported for that host.
        let is_news = |it: &&Broken| !is_claudes(&it.file) || is_in_use && it.cause == HAS_BOM;
        for broken in loaded.broken.iter().filter(is_news) {
            let place = Place::new(&broken.file, broken.line);
            let effect = match host {
                Host::Gemini => "Gemini CLI does not start, or skips the entry.".to_owned(),
                _ => format!("{host} does not load it."),
            };
            let finding = Diagnosis::fault("host-settings", place, &broken.cause);
            findings.push(finding.effect(effect).fix("Correct that line."));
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

fn place_of(hook: &Registered) -> Place {
    let text = file::read_to_string(&hook.file).unwrap_or_default();
    if hook.file.extension().is_none_or(|end| end != "toml") {
        return Document::lines_of(&hook.file, &text).place(&hook.pointer);
    }
    let command = hook.written["command"].as_str().unwrap_or_default();
    let line = text.lines().position(|line| line.contains(command));
    Place::new(&hook.file, line.unwrap_or_default() + 1)
}
