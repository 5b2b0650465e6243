//! `hookctl uninstall`

use std::process::ExitCode;

use anyhow::Result;
use hook_core::Host;
use hook_project::config::Scope;
use hook_project::hosts::OTHERS;
use serde::Serialize;

use super::registration::Location;
use super::settings_file::SettingsFile;
use super::target::{self, Change, FileReport, Target};
use super::{denials, original, other_hosts, registration, vendor};
use crate::report::{Output, Page, Report, count};

#[derive(Serialize)]
struct Uninstalled {
    dry_run: bool,
    files: Vec<FileReport>,
    notes: Vec<String>,
}

/// A settings file without what `init` adds.
pub(super) struct Stripped {
    /// `None` if nothing is left of it.
    pub text: Option<String>,
    hooks: usize,
    denials: usize,
}

pub(super) fn strip(target: &Target, text: &str) -> Result<Stripped> {
    let settings = SettingsFile::parse(&target.settings, text)?;
    let hooks = registration::unregister(&settings);
    let denials = denials::remove(&settings, &target.load_config(), target.scope);
    let is_spent = settings.root().properties().is_empty() && !target.settings.is_symlink();
    Ok(Stripped {
        text: (!is_spent).then(|| settings.text()),
        hooks,
        denials,
    })
}

pub fn run(args: &target::Args, output: Output) -> Result<ExitCode> {
    let target = Target::new(args)?;
    let is_asked = |host| target.hosts.is_empty() || target.hosts.contains(&host);
    let location = |host| other_hosts::location(&target.of_host(host));
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    if is_asked(Host::Claude) {
        files.extend(remove_from_claude(&target)?);
        let served_copilot = target.scope == Scope::Project && location(Host::Copilot).is_none();
        if !files.is_empty() && !is_asked(Host::Copilot) && served_copilot {
            notes.push("Copilot CLI ran these hooks too. To keep them there, run `hookctl init --host copilot`.".into());
        }
    }
    for host in OTHERS.into_iter().filter(|host| is_asked(*host)) {
        if target.scope != Scope::Local {
            files.extend(other_hosts::remove(&target.of_host(host))?);
        }
    }
    if files.is_empty() {
        let host = target.hosts.first().copied().unwrap_or_default();
        let details = match location(Host::Claude) {
            Some(_) if host == Host::Copilot && target.scope != Scope::User => {
                "Copilot CLI runs the project's hooks for Claude Code, which --host claude removes"
            }
            _ => "init has registered nothing here",
        };
        let path = target.of_host(host).settings;
        files.push(target.report(&path, Change::Unchanged, details.into()));
    }
    let mut staying = Host::TESTED.iter().filter(|host| !is_asked(**host));
    let needs_programs = staying.any(|host| location(*host) == Some(Location::Vendored));
    if target.scope == Scope::Project && !needs_programs {
        files.extend(vendor::remove(&target)?);
    }
    notes.extend(still_registered(&target, is_asked));
    output.print(&Uninstalled {
        dry_run: target.dry_run,
        files,
        notes,
    })
}

/// The other scopes from which the hooks go on running here.
fn still_registered(target: &Target, is_asked: impl Fn(Host) -> bool) -> Vec<String> {
    let has_hooks = |scope| {
        let mut hosts = Host::TESTED.iter().filter(|host| is_asked(**host));
        let is_in = |host| other_hosts::location(&target.in_scope(scope).of_host(host)).is_some();
        hosts.any(|&host| (scope != Scope::Local || host == Host::Claude) && is_in(host))
    };
    let others = [
        (Scope::User, "for all of your projects", " --user"),
        (Scope::Project, "for this project", ""),
        (Scope::Local, "in your local settings", " --local"),
    ];
    // In the home folder, the project's settings are the user's.
    let is_other = |scope| target.in_scope(scope).settings != target.settings;
    (others.into_iter())
        .filter(|(scope, ..)| is_other(*scope) && has_hooks(*scope))
        .map(|(_, whose, flag)| {
            format!(
                "The hooks are still registered {whose}. `hookctl uninstall{flag}` removes those."
            )
        })
        .collect()
}

fn remove_from_claude(target: &Target) -> Result<Option<FileReport>> {
    let stripped = strip(target, &target::read(&target.settings)?.unwrap_or_default())?;
    let details = format!(
        "{} and {} taken out",
        count(stripped.hooks, "hook"),
        count(stripped.denials, "permission rule")
    );
    let file = (stripped.hooks > 0).then(|| put_back(target, stripped.text, details));
    file.transpose()
}

/// Writes the settings as they were before `init`, or else as `stripped`.
pub(super) fn put_back(
    target: &Target,
    stripped: Option<String>,
    details: String,
) -> Result<FileReport> {
    let text = original::restore(target, stripped);
    let file = target.put(&target.settings, text.as_deref(), details)?;
    if !target.dry_run {
        original::forget(target);
    }
    Ok(file)
}

impl Report for Uninstalled {
    fn render(&self, page: &mut Page) {
        page.table(&[], self.files.iter().map(|file| file.row(self.dry_run)));
        if self
            .files
            .iter()
            .any(|file| file.change != Change::Unchanged)
        {
            page.gap();
            page.line(
                "hooks.toml and what the hooks have recorded stay. A running session keeps its hooks until it ends.",
            );
        }
        for note in &self.notes {
            page.gap();
            page.line(note);
        }
    }
}
