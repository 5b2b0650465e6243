//! `hookctl uninstall`

use std::process::ExitCode;

use anyhow::Result;
use hook_policies::config::Scope;
use serde::Serialize;

use super::settings_file::SettingsFile;
use super::target::{self, Change, FileReport, Target};
use super::{denials, registration, vendor};
use crate::report::{Output, Page, Report, count};

#[derive(Serialize)]
struct Uninstalled {
    dry_run: bool,
    files: Vec<FileReport>,
}

pub fn run(args: &target::Args, output: Output) -> Result<ExitCode> {
    let target = Target::new(args)?;
    let path = &target.settings;
    let settings = SettingsFile::parse(path, &target::read(path)?.unwrap_or_default())?;
    let hooks = registration::unregister(&settings);
    let file = if hooks == 0 {
        target.report(
            path,
            Change::Unchanged,
            "none of the stock hooks is registered here".into(),
        )
    } else {
        let denials = denials::remove(&settings, &target.load_config(), target.scope);
        let details = format!(
            "{} and {} taken out",
            count(hooks, "hook"),
            count(denials, "permission rule")
        );
        let is_spent = settings.root().properties().is_empty() && !path.is_symlink();
        target.put(
            path,
            (!is_spent).then(|| settings.text()).as_deref(),
            details,
        )?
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
