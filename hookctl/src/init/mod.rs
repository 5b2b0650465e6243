//! `hookctl init`

mod claude;
mod denials;
mod detect;
mod original;
pub mod other_hosts;
pub mod plugin;
pub mod presence;
mod proof;
pub mod registration;
mod settings_file;
mod target;
mod template;
pub mod uninstall;
pub mod vendor;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use console::style;
use hook_core::Host;
use hook_project::config::{Config, Scope};
use hook_project::git::{self, Repository};
use hook_project::{Environment, paths};
use serde::Serialize;

use self::detect::{Detected, Proposal};
use self::proof::Proof;
use self::registration::{Launch, Location};
pub use self::target::Args as TargetArgs;
use self::target::{Change, FileReport, Target};
use self::vendor::Vendored;
use crate::report::{Output, Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,

    /// Learn from your corrections. This spends your tokens
    #[arg(long)]
    learning: bool,

    /// Copy the programs into the project, so that teammates need to install nothing. Run it again to upgrade them
    #[arg(long, conflicts_with_all = ["user", "local"])]
    vendor: bool,

    /// Also vendor this release archive, for teammates on another platform. May be repeated
    #[arg(long, value_name = "FILE", requires = "vendor")]
    archive: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Installed {
    dry_run: bool,
    files: Vec<FileReport>,
    #[serde(flatten)]
    detected: Detected,
    #[serde(flatten)]
    proof: Proof,
    notes: Vec<String>,
}

pub fn run(args: &Args, output: Output) -> Result<ExitCode> {
    let target = Target::new(&args.target)?;
    let config = target.load_config();
    // A shared file is for the team, whatever one person's local file holds.
    let is_set_up = |(scope, _): &(Scope, _)| [Scope::Project, target.scope].contains(scope);
    let detected = match target.scope == Scope::User || config.files.iter().any(is_set_up) {
        true => Detected::default(),
        false => Detected::in_project(&target.root),
    };
    let proposed = Config::parse(
        target.scope,
        &target.config,
        &template::render(&detected.proposals),
    );

    // Everything that can be refused is, before the first file is written.
    let vendored = args
        .vendor
        .then(|| Vendored::upgraded(&target, &args.archive))
        .transpose()?;
    let mut launch = Launch {
        location: Location::Vendored,
        flags: Vec::from_iter((target.scope == Scope::User).then(|| "--user".into())),
        check_timeout: registration::check_timeout(config.checks.iter().chain(&proposed.checks)),
    };
    let earlier = other_hosts::location(&target);
    if !args.vendor {
        launch.location = earlier.unwrap_or(Location::Path);
    }
    // Copilot CLI runs what the project has registered for Claude Code, so that must be current.
    let serves_copilot = target.includes(Host::Copilot) && target.scope == Scope::Project;
    let is_for_claude = target.includes(Host::Claude) || serves_copilot && earlier.is_some();
    let claude = is_for_claude.then(|| claude::Edit::new(&target, &config, &launch));
    let claude = claude.transpose()?;
    let others = other_hosts::Plan::new(&target, &launch)?;

    let mut files = vec![write_config(&target, &detected.proposals, args.learning)?];
    // The programs come before the settings, which a running session loads at once.
    let mut notes = notes(&target);
    if let Some(vendored) = &vendored {
        files.extend(vendored.write(&target)?);
        notes.extend(vendored.notes());
    }
    files.extend(claude.as_ref().map(|it| it.write(&target)).transpose()?);
    files.extend(others.write()?);
    files.extend(keep_out_of_git(&target)?);
    notes.extend(ignored_by_git(&target, &files));

    let proof = claude.map(|it| it.prove(&target, launch.location));
    let mut proof = proof.transpose()?.unwrap_or_default();
    others.prove(&mut proof, &mut notes)?;
    notes.extend(other_hosts::doubled_in_copilot(&target));
    notes.extend(other_hosts::unregistered_hosts(&target, &others));
    proof
        .faults
        .extend(config.validate().iter().map(ToString::to_string));
    proof
        .faults
        .extend(args.learning.then(|| learning_stays_off(&target)).flatten());
    notes.extend(crate::replay::invitation(&target.root));
    output.print(&Installed {
        dry_run: target.dry_run,
        files,
        detected,
        proof,
        notes,
    })
}

fn write_config(target: &Target, detected: &[Proposal], learning: bool) -> Result<FileReport> {
    let path = &target.config;
    // A link to nothing is reported as a fault. It may lead into a checkout that is still to come.
    let is_dangling = path.is_symlink() && !path.exists();
    if is_dangling || path.exists() && !learning {
        return Ok(target.report(path, Change::Unchanged, String::new()));
    }
    let text = target::read(path)?.unwrap_or_else(|| template::render(detected));
    if !learning {
        return target.put(path, Some(&text), String::new());
    }
    let text = template::with_learning(&text)
        .with_context(|| format!("cannot switch learning on in {}", path.display()))?;
    target.put(path, Some(&text), "learning is on".into())
}

fn learning_stays_off(target: &Target) -> Option<String> {
    let project = Environment::default()
        .without_project_dir()
        .project(&target.root);
    let is_off = !target.dry_run && target.scope != Scope::User && !project.learning().enabled;
    is_off.then(|| {
        "Learning stays off, because the managed hooks.toml or your hooks.local.toml switches it off.".into()
    })
}

/// Many projects ignore all of `.claude`, and `git add --all` then skips these files without a word.
fn ignored_by_git(target: &Target, files: &[FileReport]) -> Option<String> {
    if target.scope != Scope::Project {
        return None;
    }
    let kept = files.iter().filter(|file| file.change != Change::Removed);
    let shared = kept.map(|file| paths::with_slashes(&file.path));
    let is_ignored = |path: &String| {
        let asking = git::command(&target.root, ["check-ignore", "--quiet", "--", path]);
        asking.run().is_ok_and(|it| it.succeeded())
    };
    let as_added = |path: String| match path.starts_with(vendor::FOLDER) {
        true => vendor::FOLDER.to_owned(),
        false => path,
    };
    let mut ignored: Vec<_> = shared.filter(is_ignored).map(as_added).collect();
    ignored.dedup();
    let ignored = ignored.join(" ");
    (!ignored.is_empty())
        .then(|| format!("Git ignores files that your teammates need. Run `git add -f {ignored}`."))
}

/// A local install is one person's, so it goes into git's own list and not into `.gitignore`.
fn keep_out_of_git(target: &Target) -> Result<Option<FileReport>> {
    let repository = Repository::discover(&target.root).filter(|_| target.scope == Scope::Local);
    let Some(path) = repository.map(|git| git.common_dir().join("info").join("exclude")) else {
        return Ok(None);
    };
    let mut text = target::read(&path)?.unwrap_or_default();
    for pattern in [
        "**/.claude/settings.local.json",
        "**/.claude/hooks.local.toml",
    ] {
        if !text.lines().any(|line| line == pattern) {
            let separator = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            text = format!("{text}{separator}{pattern}\n");
        }
    }
    target
        .put(&path, Some(&text), "git ignores both".into())
        .map(Some)
}

fn notes(target: &Target) -> Vec<String> {
    let is_below_top =
        Repository::discover(&target.root).is_some_and(|git| git.top() != target.root);
    let note = match target.scope {
        Scope::User => {
            "The formatters and checks of a project's own hooks.toml run once you have run `hookctl trust` there."
        }
        _ if is_below_top && target.includes(Host::Claude) => {
            "These hooks run only when Claude Code starts in this folder."
        }
        _ => return Vec::new(),
    };
    vec![note.into()]
}

impl Report for Installed {
    fn render(&self, page: &mut Page) {
        page.heading("Files");
        page.table(&[], self.files.iter().map(|file| file.row(self.dry_run)));
        self.detected.render(page);
        let mut host = None;
        for probe in &self.proof.probes {
            if host.replace(probe.host) != Some(probe.host) {
                page.heading(format!(
                    "Sample calls in {}, judged but not run",
                    probe.host
                ));
            }
            let result = style(&probe.result);
            let result = if probe.as_expected {
                result.green()
            } else {
                result.yellow()
            };
            page.line(format!("  {}: {result}", probe.subject));
        }
        for note in &self.notes {
            page.gap();
            page.line(note);
        }
        for fault in &self.proof.faults {
            page.gap();
            page.line(format!(
                "{} {}",
                style("fault:").red().bold(),
                inline(fault)
            ));
        }
    }

    fn has_fault(&self) -> bool {
        !self.proof.faults.is_empty()
    }
}
