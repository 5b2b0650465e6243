//! `hookctl uninstall`

use std::process::ExitCode;

use anyhow::Result;
use hook_project::config::Scope;
use serde::Serialize;

use super::settings_file::SettingsFile;
use super::target::{self, Change, FileReport, Target};
use super::{denials, original, registration, vendor};
use crate::report::{Output, Page, Report, count};

#[derive(Serialize)]
struct Uninstalled {
    dry_run: bool,
    files: Vec<FileReport>,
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
    let path = &target.settings;
    let stripped = strip(&target, &target::read(path)?.unwrap_or_default())?;
    let file = if stripped.hooks == 0 {
        let details = "none of the stock hooks is registered here";
        target.report(path, Change::Unchanged, details.into())
    } else {
        let details = format!(
            "{} and {} taken out",
            count(stripped.hooks, "hook"),
            count(stripped.denials, "permission rule")
        );
        let text = original::restore(&target, stripped.text);
        let file = target.put(path, text.as_deref(), details)?;
        if !target.dry_run {
            original::forget(&target);
        }
        file
    };
    let mut files = vec![file];
    if target.scope == Scope::Project {
        files.extend(vendor::remove(&target)?);
    }
    output.print(&Uninstalled {
        dry_run: target.dry_run,
        files,
    })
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
                "hooks.toml and the lessons stay. A running session keeps its hooks until it ends.",
            );
        }
    }
}
