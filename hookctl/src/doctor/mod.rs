//! `hookctl doctor`: finds hooks, ours or anyone's, that do nothing.

mod command;
mod condition;
mod config;
mod endless_stop;
mod fire;
mod firing_result;
mod habits;
mod line;
mod matcher;
mod misleading_reply;
pub mod other_hosts;
mod outdated;
mod payload;
mod placement;
mod probes;
mod render;
mod repeats;
mod script;
mod source;
mod source_warnings;
mod syntax;
mod tools;
mod unread_files;
mod version;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use command::Command;
pub use config::errors as config_errors;
use fire::Runner;
use hook_core::event::EventKind;
use indicatif::ProgressBar;
use probes::Props;
use serde::Serialize;

use crate::diagnosis::Diagnosis;
use crate::init::registration::stock_program;
use crate::init::vendor;
use crate::scopes::{Hook, Scopes};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Also fire other people's command hooks, with harmless payloads. They do whatever they do
    /// in a session, so use it only where you would start Claude Code
    #[arg(long)]
    run: bool,

    /// The longest to wait for one hook, in seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

#[derive(Serialize)]
pub struct Checkup {
    project: PathBuf,
    /// The version of Claude Code, if it is on `PATH`.
    host: Option<String>,
    hooks: usize,
    fired: usize,
    faults: usize,
    warnings: usize,
    findings: Vec<Diagnosis>,
    /// How many more `--run` would fire.
    #[serde(skip)]
    unfired: usize,
    #[serde(skip)]
    scopes: Scopes,
}

pub fn run(args: &Args) -> Result<Checkup> {
    let scopes = Scopes::of(&args.dir)?;
    let host = version::installed();
    let mut findings = scopes.findings.clone();
    findings.extend(config::check(&scopes));
    findings.extend(host.as_ref().and_then(|host| version::check(host, &scopes)));
    findings.extend(outdated::check(&scopes));
    findings.extend(unread_files::check(&scopes));
    findings.extend(placement::subfolder(&scopes));
    findings.extend(other_platform(&scopes));

    let runner = Runner {
        scopes: &scopes,
        props: Props::new().context("cannot make a scratch folder")?,
        patience: Duration::from_secs(args.timeout),
    };
    let is_vendored_copy = vendor::is_this_program(&scopes.start);
    let (mut fired, mut unfired) = (0, 0);
    let progress = ProgressBar::new(scopes.hooks.len() as u64);
    for hook in progress.wrap_iter(scopes.hooks.iter()) {
        let read = inspect(hook, &scopes);
        // The hooks of worktrees make and remove folders: no payload is harmless to them.
        let can_fire = hook.off.is_none()
            && !read.iter().any(Diagnosis::is_fault)
            && !matches!(
                hook.event,
                EventKind::WorktreeCreate | EventKind::WorktreeRemove
            );
        let told: Vec<_> = read.iter().map(|finding| finding.kind).collect();
        findings.extend(read);
        let Some(command) = Command::of(hook, &scopes).filter(|_| can_fire) else {
            continue;
        };
        let is_ours = |program| match vendor::is_started_by(&hook.handler) {
            true => is_vendored_copy,
            false => which::which(program).is_ok(),
        };
        // Such as a plugin's copy, which fired in the project would run the checks.
        let is_other_copy = args.run && command.is_exec() && hook.is_stock();
        if is_other_copy || stock_program(&hook.handler).is_some_and(is_ours) {
            findings.extend(runner.fire_stock(hook, &command));
        } else if args.run {
            let shown = runner.fire(hook, &command).into_iter();
            findings.extend(shown.filter(|finding| !told.contains(&finding.kind)));
        } else {
            unfired += 1;
            continue;
        }
        fired += 1;
    }
    progress.finish_and_clear();

    let others = other_hosts::examine(&runner, args.run);
    findings.extend(others.findings);

    findings.sort();
    findings.dedup();
    let findings = repeats::merged(findings);
    let faults = findings.iter().filter(|finding| finding.is_fault()).count();
    Ok(Checkup {
        project: scopes.start.clone(),
        host,
        hooks: scopes.hooks.len() + others.hooks,
        fired: fired + others.fired,
        faults,
        warnings: findings.len() - faults,
        findings,
        unfired: unfired + others.unfired,
        scopes,
    })
}

/// What can be told about one hook without firing it.
pub fn inspect(hook: &Hook, scopes: &Scopes) -> Vec<Diagnosis> {
    let mut findings = Vec::from_iter(matcher::check(hook));
    findings.extend(condition::check(hook));
    findings.extend(placement::of_handler(hook));
    findings.extend(habits::timeout_in_milliseconds(hook, scopes));
    if let Some(command) = Command::of(hook, scopes) {
        findings.extend(command.check(hook, scopes));
    }
    if !findings.iter().any(Diagnosis::is_fault) {
        findings.extend(source_warnings::fails_open(hook));
    }
    findings
}

fn other_platform(scopes: &Scopes) -> Option<Diagnosis> {
    let hook = scopes
        .loaded()
        .find(|hook| vendor::is_started_by(&hook.handler))?;
    vendor::lacks_this_platform(&scopes.start).then(|| {
        let problem = format!("{} has no program for this platform", vendor::FOLDER);
        Diagnosis::fault("missing-program", hook.place.clone(), problem)
            .effect("The host stops every prompt.")
            .fix("Run `hookctl init --vendor`, and commit what it adds.")
    })
}
