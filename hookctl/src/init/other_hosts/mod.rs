//! `init` and `uninstall` for Codex, Gemini CLI and Copilot CLI.

mod advice;
pub mod handlers;

use std::fs;

use anyhow::{Context, Result, ensure};
use hook_core::Host;
use hook_project::Environment;
use hook_project::config::Scope;
use hook_project::hosts::{self, Broken, OTHERS};

pub use self::advice::{doubled_in_copilot, how_to_enable, is_installed, unregistered_hosts};
use super::proof::{self, Proof};
use super::registration::{self, Launch, Location};
use super::settings_file::SettingsFile;
use super::target::{self, Change, FileReport, Target};
use super::{original, uninstall};
use crate::report::count;

/// The registrations that `init` is about to make. Planning them writes nothing.
pub struct Plan(Vec<Step>);

struct Step {
    target: Target,
    launch: Launch,
    /// `None` where the host runs the project's hooks for Claude Code.
    edit: Option<Edit>,
}

struct Edit {
    before: Option<String>,
    after: String,
    added: usize,
}

impl Plan {
    /// For the hosts that were asked for, and for those that an earlier `init` registered in, so
    /// that all go on starting the same programs.
    pub fn new(target: &Target, launch: &Launch) -> Result<Self> {
        let mut steps = Vec::new();
        for host in OTHERS {
            let (is_asked, target) = (target.hosts.contains(&host), target.of_host(host));
            if target.scope == Scope::Local {
                ensure!(
                    !is_asked,
                    "--local is for Claude Code only. For {host}, leave it out or pass --user"
                );
                continue;
            }
            let earlier = location(&target);
            if !is_asked && earlier.is_none() {
                continue;
            }
            let launch = Launch {
                location: match launch.location {
                    Location::Path => earlier.unwrap_or(Location::Path),
                    chosen => chosen,
                },
                ..launch.clone()
            };
            let edit = (!runs_claudes_hooks(&target)).then(|| Edit::new(&target, &launch));
            let edit = edit.transpose()?;
            steps.push(Step {
                target,
                launch,
                edit,
            });
        }
        Ok(Self(steps))
    }

    pub fn write(&self) -> Result<Vec<FileReport>> {
        let mut files = Vec::new();
        for Step { target, edit, .. } in &self.0 {
            let Some(edit) = edit else {
                files.extend(remove(target)?);
                continue;
            };
            let is_first = location(target).is_none();
            if edit.added == 0 && is_first {
                let details = "the hooks are registered in another way";
                files.push(target.report(&target.settings, Change::Unchanged, details.into()));
                continue;
            }
            let details = (edit.added > 0).then(|| count(edit.added, "hook"));
            files.push(target.put(
                &target.settings,
                Some(&edit.after),
                details.unwrap_or_default(),
            )?);
            if is_first && !target.dry_run {
                let stripped = strip(target, &edit.after)?.1;
                original::keep(target, edit.before.as_deref(), stripped.as_deref());
            }
        }
        Ok(files)
    }

    /// Fires the programs in each host's dialect, and notes what the person must still do.
    pub fn prove(&self, proof: &mut Proof, notes: &mut Vec<String>) -> Result<()> {
        for Step { target, launch, .. } in &self.0 {
            let handlers = handlers::stock(target.host).map(|it| (it, launch.handler(it.program)));
            let vendored = proof::vendored_program(target, launch.location)?;
            proof.fire(target, &handlers.collect::<Vec<_>>(), vendored.as_deref())?;
            notes.extend(advice::copilots_file(target));
            advice::still_to_do(target, notes, &mut proof.faults);
        }
        Ok(())
    }

    pub fn covers(&self, host: Host) -> bool {
        self.0.iter().any(|step| step.target.host == host)
    }
}

impl Edit {
    fn new(target: &Target, launch: &Launch) -> Result<Self> {
        let before = target::read(&target.settings)?;
        let settings = parse(target, before.as_deref().unwrap_or_default())?;
        let added = handlers::register(target, &settings, launch);
        Ok(Self {
            added: added.with_context(|| target.settings.display().to_string())?,
            after: settings.text(),
            before,
        })
    }
}

fn parse(target: &Target, text: &str) -> Result<SettingsFile> {
    SettingsFile::parse_for(target.host, &target.settings, text)
}

/// Where the host's settings have the programs, if `init` has registered them there.
pub fn location(target: &Target) -> Option<Location> {
    let settings = parse(target, &target::read(&target.settings).ok()??).ok()?;
    match target.host {
        Host::Claude => registration::location(&settings),
        host => handlers::location(host, &settings),
    }
}

/// Copilot CLI reads the project's settings for Claude Code, and would run a second set too.
fn runs_claudes_hooks(target: &Target) -> bool {
    reads_claudes_hooks(target) && refusal_of_claudes(target).is_none()
}

fn reads_claudes_hooks(target: &Target) -> bool {
    (target.host, target.scope) == (Host::Copilot, Scope::Project)
        && (target.includes(Host::Claude) || location(&target.of_host(Host::Claude)).is_some())
}

/// Why Copilot CLI drops the project's settings for Claude Code, if it does.
fn refusal_of_claudes(target: &Target) -> Option<Broken> {
    let claudes = target.of_host(Host::Claude).settings;
    let broken = hosts::load(&Environment::default(), Host::Copilot, &target.root).broken;
    broken.into_iter().find(|it| it.file == claudes)
}

/// How many hooks of ours the text has, and what is left without them.
fn strip(target: &Target, text: &str) -> Result<(usize, Option<String>)> {
    let settings = parse(target, text)?;
    let removed = handlers::unregister(target.host, &settings);
    let text = settings.text();
    let bare: String = text.split_whitespace().collect();
    let is_spent = matches!(&*bare, "{}" | r#"{"version":1}"#) && !target.settings.is_symlink();
    Ok((removed, (!is_spent).then_some(text)))
}

/// Takes out what `init` registered in the target's host, if it registered anything.
pub fn remove(target: &Target) -> Result<Option<FileReport>> {
    // A file that never named our programs is none of our business, even if it is broken.
    let text = target::read(&target.settings)?.filter(|text| text.contains("hook-"));
    let (hooks, stripped) = strip(target, &text.unwrap_or_default())?;
    if hooks == 0 {
        return Ok(None);
    }
    let file = uninstall::put_back(
        target,
        stripped,
        format!("{} taken out", count(hooks, "hook")),
    )?;
    if file.change == Change::Removed && !target.dry_run {
        // `init` makes these folders where they are missing. One that holds anything else stays.
        let depth = if target.host == Host::Copilot { 2 } else { 1 };
        for folder in target.settings.ancestors().skip(1).take(depth) {
            let _ = fs::remove_dir(folder);
        }
    }
    Ok(Some(file))
}
