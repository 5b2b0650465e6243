//! `hookctl doctor`: finds hooks, ours or anyone's, that do nothing.

mod command;
mod config;
mod fire;
mod line;
mod matcher;
mod probes;
mod script;
mod shot;
mod version;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use hook_core::event::EventKind;
use hook_core::settings::Action;
use indicatif::ProgressBar;
use serde::Serialize;

use crate::finding::Finding;
use crate::init::registration::stock_program;
use crate::init::vendor;
use crate::report::{Page, Report, count, inline};
use crate::scopes::{Hook, Scope, Scopes};
use command::Command;
pub use config::errors as config_errors;
use fire::Runner;
use probes::Props;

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
pub struct Diagnosis {
    project: PathBuf,
    /// The version of Claude Code, if it is on `PATH`.
    host: Option<String>,
    hooks: usize,
    fired: usize,
    faults: usize,
    warnings: usize,
    findings: Vec<Finding>,
    /// How many more `--run` would fire.
    #[serde(skip)]
    unfired: usize,
    #[serde(skip)]
    scopes: Scopes,
}

pub fn run(args: &Args) -> Result<Diagnosis> {
    let scopes = Scopes::of(&args.dir)?;
    let host = version::installed();
    let mut findings = scopes.findings.clone();
    findings.extend(config::check(&scopes));
    findings.extend(host.as_ref().and_then(|host| version::check(host, &scopes)));
    findings.extend(subfolder(&scopes));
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
            && !read.iter().any(Finding::is_fault)
            && !matches!(
                hook.event,
                EventKind::WorktreeCreate | EventKind::WorktreeRemove
            );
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
            findings.extend(runner.fire(hook, &command));
        } else {
            unfired += 1;
            continue;
        }
        fired += 1;
    }
    progress.finish_and_clear();

    findings.sort();
    findings.dedup();
    let faults = findings.iter().filter(|finding| finding.is_fault()).count();
    Ok(Diagnosis {
        project: scopes.start.clone(),
        host,
        hooks: scopes.hooks.len(),
        fired,
        faults,
        warnings: findings.len() - faults,
        findings,
        unfired,
        scopes,
    })
}

/// What can be told about one hook without firing it.
pub fn inspect(hook: &Hook, scopes: &Scopes) -> Vec<Finding> {
    let mut findings = matcher::check(hook);
    if let Some(command) = Command::of(hook, scopes) {
        findings.extend(command.check(hook, scopes));
    }
    if !findings.iter().any(Finding::is_fault) {
        findings.extend(fails_open(hook));
    }
    findings
}

fn other_platform(scopes: &Scopes) -> Option<Finding> {
    let hook = scopes
        .loaded()
        .find(|hook| vendor::is_started_by(&hook.handler))?;
    vendor::lacks_this_platform(&scopes.start).then(|| {
        let problem = format!("{} has no program for this platform", vendor::FOLDER);
        Finding::fault("missing-program", hook.place.clone(), problem)
            .effect("The host stops every prompt.")
            .fix("Run `hookctl init --vendor`, and commit what it adds.")
    })
}

fn fails_open(hook: &Hook) -> Option<Finding> {
    let handler = &hook.handler;
    let can_fail = matches!(
        handler.action,
        Action::Command { .. } | Action::Http { .. } | Action::McpTool { .. }
    );
    let is_waited_for = !handler.background && !handler.async_rewake;
    // A person cannot act on advice about a plugin's files.
    let is_own = !matches!(hook.scope, Scope::Plugin(_));
    (fire::is_gate(hook.event)
        && can_fail
        && is_waited_for
        && is_own
        && handler.on_failure.is_none())
    .then(|| {
        Finding::warning(
            "fails-open",
            hook.place.clone(),
            "this gate has no `onFailure`",
        )
        .effect("If it crashes, times out or goes missing, the tool runs.")
        .fix(r#"Add "onFailure": "block", or "continue" if it only watches."#)
    })
}

fn subfolder(scopes: &Scopes) -> Option<Finding> {
    let hook = scopes.loaded().find(|hook| hook.scope == Scope::Project)?;
    let here = scopes.project.cwd();
    (here != scopes.start).then(|| {
        Finding::warning(
            "subfolder",
            hook.place.clone(),
            format!("{} lies below the folder of these settings", here.display()),
        )
        .effect("A session that starts there loads none of this file's hooks.")
        .fix(format!(
            "Start Claude Code in {}, or run `hookctl init --user`.",
            scopes.start.display()
        ))
    })
}

impl Report for Diagnosis {
    fn render(&self, page: &mut Page) {
        for finding in &self.findings {
            let severity = if finding.is_fault() {
                style("fault").red()
            } else {
                style("warning").yellow()
            };
            let place = inline(finding.place.shown(&self.scopes.project));
            let kind = style(format!("[{}]", finding.kind)).dim();
            page.line(format!(
                "{}: {}: {} {kind}",
                severity.bold(),
                style(place).bold(),
                inline(&finding.problem)
            ));
            let row = |label, text| vec![style(label).dim().to_string(), inline(text)];
            page.table(
                &[],
                [row("effect", &finding.effect), row("fix", &finding.fix)],
            );
            page.gap();
        }
        let faults = match self.faults {
            0 => style("no faults".to_owned()).green(),
            faults => style(count(faults, "fault")).red(),
        };
        let (hooks, warnings) = (count(self.hooks, "hook"), count(self.warnings, "warning"));
        page.line(format!(
            "Read {hooks} and fired {}: {}, {warnings}.",
            self.fired,
            faults.bold()
        ));
        if self.hooks == 0 && self.findings.is_empty() {
            page.line("`hookctl init` sets up the stock hooks.");
        }
        if self.unfired > 0 {
            page.line(format!(
                "`hookctl doctor --run` also fires {}.",
                count(self.unfired, "other command hook")
            ));
        }
        if self.host.is_none() {
            page.line("Claude Code's version is unchecked: no `claude` on PATH gave one.");
        }
    }

    fn has_fault(&self) -> bool {
        self.faults > 0
    }
}
