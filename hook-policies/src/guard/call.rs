//! A tool call as the rules see it, whichever door it came through.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hook_core::Tool;
use hook_shell::{Analysis, Context, Dialect, Invocation};

use super::touch::{self, Touch};
use crate::config::GuardSettings;
use crate::paths;
use crate::project::Project;

pub(super) struct Call<'a> {
    pub(super) project: &'a Project,
    pub(super) tool: Tool<'a>,
    /// The subagent's type.
    #[allow(dead_code)]
    pub(super) agent: Option<&'a str>,
    /// Empty unless the call is a command line.
    pub(super) analysis: &'a Analysis,
    /// Every path that it reads or changes, by a program, a redirection or a file tool.
    pub(super) touches: Vec<Touch<'a>>,
    home: OnceLock<PathBuf>,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        project: &'a Project,
        tool: Tool<'a>,
        agent: Option<&'a str>,
        analysis: &'a Analysis,
    ) -> Self {
        Self {
            project,
            tool,
            agent,
            analysis,
            touches: touch::list(project, tool, analysis),
            home: OnceLock::new(),
        }
    }

    /// Every program that it would run.
    pub(super) fn runs(&self) -> &'a [Invocation] {
        &self.analysis.invocations
    }

    pub(super) fn settings(&self) -> &'a GuardSettings {
        &self.project.config().guard
    }

    /// The home folder, free of symbolic links.
    #[allow(dead_code)]
    pub(super) fn home(&self) -> &Path {
        (self.home).get_or_init(|| paths::resolve(self.project.environment().home()))
    }
}

/// What the call's command line would run.
pub(crate) fn analyze(project: &Project, tool: Tool<'_>) -> Analysis {
    let Some(line) = tool.command() else {
        return Analysis::default();
    };
    let dialect = match tool {
        Tool::PowerShell(_) => Dialect::PowerShell,
        _ => Dialect::Bash,
    };
    let environment = project.environment().clone();
    let context = Context::new(project.cwd())
        .with_home(environment.home())
        .with_env(move |name| environment.variable(name))
        .with_dialect(dialect);
    hook_shell::analyze(line, &context)
}
