//! `init` for Claude Code.

use anyhow::{Context, Result};
use hook_core::settings::Settings;
use hook_project::config::{Config, Scope};

use super::proof::{self, Proof};
use super::registration::{self, Launch, Location, STOCK};
use super::settings_file::SettingsFile;
use super::target::{self, FileReport, Target};
use super::{denials, original, uninstall};
use crate::report::count;

/// The settings with the hooks in them, not yet written.
pub struct Edit {
    before: Option<String>,
    after: String,
    is_first: bool,
    details: String,
}

impl Edit {
    pub fn new(target: &Target, config: &Config, launch: &Launch) -> Result<Self> {
        let path = &target.settings;
        let before = target::read(path)?;
        let settings = SettingsFile::parse(path, before.as_deref().unwrap_or_default())?;
        let in_settings = || path.display().to_string();
        let hooks = registration::register(&settings, launch).with_context(in_settings)?;
        let is_first = hooks == STOCK.len();
        let denials =
            denials::add(&settings, config, target.scope, is_first).with_context(in_settings)?;
        let details = match hooks + denials {
            0 => String::new(),
            _ => format!(
                "{}, {}",
                count(hooks, "hook"),
                count(denials, "permission rule")
            ),
        };
        Ok(Self {
            before,
            after: settings.text(),
            is_first,
            details,
        })
    }

    pub fn write(&self, target: &Target) -> Result<FileReport> {
        let file = target.put(&target.settings, Some(&self.after), self.details.clone())?;
        if self.is_first && !target.dry_run {
            let stripped = uninstall::strip(target, &self.after)?;
            original::keep(target, self.before.as_deref(), stripped.text.as_deref());
        }
        Ok(file)
    }

    pub fn prove(&self, target: &Target, location: Location) -> Result<Proof> {
        let hookctl = proof::vendored_program(target, location)?;
        let mut proof = proof::prove(target, &self.after, hookctl.as_deref())?;
        proof.faults.extend(switched_off(target));
        proof.faults.extend(doubled(target, location));
        Ok(proof)
    }
}

fn switched_off(target: &Target) -> Option<String> {
    let (path, off) = target.all_settings().into_iter().find_map(|path| {
        let settings = Settings::parse(&target::read(&path).ok()??).ok()?;
        Some((path, settings.disable_all_hooks?))
    })?;
    off.then(|| {
        format!(
            "No hook runs while {} has \"disableAllHooks\": true.",
            path.display()
        )
    })
}

/// The host runs a handler once only if both files spell it alike.
fn doubled(target: &Target, location: Location) -> Option<String> {
    let [local, shared, _] = target.all_settings();
    let other = match target.scope {
        Scope::Project => local,
        Scope::Local => shared,
        Scope::Managed | Scope::User => return None,
    };
    let settings = SettingsFile::parse(&other, &target::read(&other).ok()??).ok()?;
    (registration::location(&settings)? != location).then(|| {
        "The shared and the local settings start different copies of the programs, so all work \
         is done twice. Run `hookctl uninstall --local`; hooks.local.toml still applies."
            .into()
    })
}
