//! `hookctl trust`: lets a user-wide install run a project's commands.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use console::style;
use hook_project::installs::Launch;
use hook_project::settings::SettingsFile;
use hook_project::trust::{self, Request};
use hook_project::{Environment, Install, Project, hosts, paths};
use serde::Serialize;

use crate::report::{Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Show what would be accepted, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Withdraw the trust
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

#[derive(Serialize)]
pub struct Trust {
    project: PathBuf,
    trusted: bool,
    /// Whether the project's own settings start the hooks, which then need no trust.
    has_own_install: bool,
    requests: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    request: Request,
    file: PathBuf,
    line: usize,
    /// Whether it had not been accepted before this run.
    new: bool,
}

pub fn run(args: &Args) -> Result<Trust> {
    ensure!(args.dir.is_dir(), "{} is not a folder", args.dir.display());
    // The folder decides, even inside a session that has another project's `CLAUDE_PROJECT_DIR`.
    let process = Environment::default();
    let environment = Environment::new(process.home()).with_config_dir(process.config_dir());
    let project = environment.project(&args.dir);
    let accepted = trust::accepted(&project).unwrap_or_default();

    let mut errors = project.config().errors.iter();
    if args.revoke {
        trust::revoke(&project)?;
    } else if let Some(error) = errors.find(|error| error.origin.scope.is_in_project()) {
        bail!(
            "{}\nNothing was trusted. Fix the file and run this again.",
            inline(error)
        );
    } else if !args.dry_run {
        trust::grant(&project)?;
    }

    let requests = trust::requests(project.config())
        .into_iter()
        .map(|(origin, request)| Listed {
            new: !accepted.contains(&request),
            request,
            file: origin.file.to_path_buf(),
            line: origin.line,
        });
    Ok(Trust {
        project: project.root().to_owned(),
        trusted: trust::is_granted(&project),
        has_own_install: has_own_install(&project),
        requests: requests.collect(),
    })
}

fn has_own_install(project: &Project) -> bool {
    let claudes = SettingsFile::in_project(project.root())
        .into_iter()
        .flat_map(|file| file.hooks().unwrap_or_default().hooks.into_values())
        .flatten()
        .flat_map(|group| group.hooks);
    let others = (hosts::OTHERS.into_iter())
        .flat_map(|host| hosts::load(project.environment(), host, project.root()).hooks)
        .map(|hook| hook.handler);
    (claudes.chain(others))
        .filter_map(|handler| Launch::stock(&handler))
        .any(|launch| launch.install == Install::Project)
}

impl Report for Trust {
    fn render(&self, page: &mut Page) {
        let status = if self.trusted {
            style("Trusted").green()
        } else if self.has_own_install {
            style("No trust needed").green()
        } else {
            style("Not trusted").yellow()
        };
        page.line(format!("{status}: {}", inline(self.project.display())));
        page.gap();
        // Never cut to the terminal's width: the person has to see all that they accept.
        page.table(&[], self.requests.iter().map(|it| it.row(&self.project)));
        page.gap();
        page.line(match (self.trusted, self.requests.is_empty()) {
            (true, true) => "It has no commands yet. Any that it gains need `hookctl trust` again.",
            (true, false) => {
                "A user-wide install now runs these. A change to them needs `hookctl trust` again."
            }
            (false, _) if self.has_own_install => {
                "The project's own settings start the hooks, so its commands run. Only a user-wide \
                 install or the plugin would wait for `hookctl trust`."
            }
            (false, _) => "A user-wide install runs none of its commands until `hookctl trust`.",
        });
    }
}

impl Listed {
    fn row(&self, project: &Path) -> Vec<String> {
        // An included file is often called `hooks.toml` too.
        let file = self.file.strip_prefix(project).unwrap_or(&self.file);
        let Request { table, action, dir } = &self.request;
        let place = dir
            .as_ref()
            .map(|dir| format!("  (in {})", inline(dir)))
            .unwrap_or_default();
        vec![
            style(if self.new { "new" } else { "" })
                .yellow()
                .to_string(),
            format!("{}:{}", inline(paths::with_slashes(file)), self.line),
            table.clone(),
            inline(action) + &place,
        ]
    }
}
