//! Every hook that the host would load for a project, with its file and line.

mod document;
mod other_hosts;
mod reader;
mod rules;
mod switches;
mod table;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use hook_core::settings::{Action, Selector};
use hook_project::installs::Launch;
use hook_project::settings::SettingsFile;
use hook_project::{Environment, Project, mask, trust};
pub use other_hosts::{OtherHook, place_of_fault};
pub use reader::refusals;
pub use rules::{Rule, rules};
use table::Row;

use crate::diagnosis::Diagnosis;
use crate::init::presence;

/// Where a hook is registered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Managed,
    User,
    Project,
    Local,
    Plugin(String),
    /// In force once the skill has loaded.
    Skill(String),
    /// In force while the agent works.
    Agent(String),
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Managed => f.write_str("managed"),
            Self::User => f.write_str("user"),
            Self::Project => f.write_str("project"),
            Self::Local => f.write_str("local"),
            Self::Plugin(name) => write!(f, "plugin {name}"),
            Self::Skill(name) => write!(f, "skill {name}"),
            Self::Agent(name) => write!(f, "agent {name}"),
        }
    }
}

/// A handler, and where it comes from.
pub struct Hook {
    row: Row,
    pub scope: Scope,
    /// What `CLAUDE_PLUGIN_ROOT` stands for.
    pub root: Option<PathBuf>,
    /// Why the host does not load it.
    pub off: Option<&'static str>,
}

impl Deref for Hook {
    type Target = Row;

    fn deref(&self) -> &Row {
        &self.row
    }
}

impl Hook {
    pub fn selector(&self) -> Selector<'_> {
        Selector::new(&self.matcher)
    }

    /// Whether it starts one of the stock programs, from wherever.
    pub fn is_stock(&self) -> bool {
        Launch::stock(&self.handler).is_some()
    }

    /// The `command` and `args` of a command hook.
    pub fn command(&self) -> impl Iterator<Item = &str> {
        let (command, args) = match &self.handler.action {
            Action::Command { command, args, .. } => (Some(command), args.as_deref()),
            _ => (None, None),
        };
        command
            .into_iter()
            .chain(args.unwrap_or_default())
            .map(String::as_str)
    }

    /// What it does, without the secrets that a command line or a URL may hold.
    pub fn action(&self) -> String {
        if presence::is_unedited(&self.handler) {
            return "(says what to install if hookctl's programs are missing)".into();
        }
        mask::mask(&match &self.handler.action {
            Action::Command { .. } => self.command().collect::<Vec<_>>().join(" "),
            Action::Http { url, .. } => format!("http: {url}"),
            Action::McpTool { server, tool, .. } => format!("mcp: {server} {tool}"),
            Action::Prompt { prompt, .. } => format!("prompt: {prompt}"),
            Action::Agent { prompt, .. } => format!("agent: {prompt}"),
            _ => "a handler of another type".to_owned(),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Idle {
    /// No stock program is registered for its event.
    Unregistered,
    /// It waits for `hookctl trust`.
    Untrusted,
}

pub struct Scopes {
    pub project: Arc<Project>,
    /// The folder whose `.claude/settings.json` was read.
    pub start: PathBuf,
    pub hooks: Vec<Hook>,
    /// Those of Codex, Gemini CLI and Copilot CLI.
    pub other_hooks: Vec<OtherHook>,
    /// What keeps the host from loading a file or an entry.
    pub findings: Vec<Diagnosis>,
    /// The variables that the settings give to hooks.
    pub env: BTreeMap<String, String>,
}

impl Scopes {
    /// Reads what a session in `dir` gets or, if `dir` has no settings, one in the nearest folder
    /// above it that has.
    pub fn of(dir: &Path) -> Result<Self> {
        ensure!(dir.is_dir(), "{} is not a folder", dir.display());
        // The folder decides, even inside a session that has another project's `CLAUDE_PROJECT_DIR`.
        let process = Environment::default();
        let environment = Environment::new(process.home())
            .with_config_dir(process.config_dir())
            .with_managed_dir(process.managed_dir());
        Ok(Self::read(environment, dir))
    }

    fn read(environment: Environment, dir: &Path) -> Self {
        let found = environment.project(dir);
        let has_settings = |dir: &&Path| {
            SettingsFile::in_project(dir)
                .iter()
                .any(|file| file.path.exists())
        };
        let mut inside = found
            .cwd()
            .ancestors()
            .take_while(|dir| dir.starts_with(found.root()));
        let start = inside.find(has_settings).unwrap_or(found.root());
        let mut scopes = Self {
            project: environment.with_project_dir(start).project(found.cwd()),
            start: start.to_owned(),
            hooks: Vec::new(),
            other_hooks: Vec::new(),
            findings: Vec::new(),
            env: BTreeMap::new(),
        };
        scopes.read_all();
        let dirs = [found.cwd(), found.root()];
        let (hooks, findings) = other_hosts::read(found.environment(), dirs);
        scopes.other_hooks = hooks;
        scopes.findings.extend(findings);
        scopes
    }

    /// Why an entry of `hooks.toml` is not acted on here, if it is not.
    pub fn idleness(&self, rule: &Rule) -> Option<Idle> {
        let mut serving = self
            .loaded()
            .filter(|hook| hook.event == rule.event && hook.is_stock())
            .peekable();
        if serving.peek().is_none() {
            let serves = |hook: &OtherHook| {
                hook.event == Some(rule.event)
                    && !hook.is_claudes()
                    && Launch::stock(&hook.handler).is_some()
            };
            return (!self.other_hooks.iter().any(serves)).then_some(Idle::Unregistered);
        }
        let needs_trust = || {
            trust::requests(self.project.config())
                .iter()
                .any(|(origin, _)| *origin == rule.origin)
        };
        let is_user_wide = serving.all(|hook| {
            Launch::stock(&hook.handler)
                .is_some_and(|launch| launch.install != hook_project::Install::Project)
        });
        (is_user_wide && needs_trust() && !trust::is_granted(&self.project))
            .then_some(Idle::Untrusted)
    }

    /// The `PATH` that hooks get.
    pub fn search_path(&self) -> OsString {
        let set = self.env.get("PATH").map(Into::into);
        set.or_else(|| std::env::var_os("PATH")).unwrap_or_default()
    }

    /// The hooks that the host loads.
    pub fn loaded(&self) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().filter(|hook| hook.off.is_none())
    }
}

#[cfg(test)]
mod tests;
