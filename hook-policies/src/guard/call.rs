//! A tool call as the rules see it, whichever door it came through.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;

use hook_core::Tool;
use hook_shell::{Analysis, Context, Dialect, GapKind, Invocation};
use serde_json::Value;

use super::touch::{self, Touch};
use super::unsaved::Questions;
use super::{git, one_liner};
use crate::config::GuardSettings;
use crate::paths;
use crate::project::Project;

const NEARBY: usize = 16;
const NEARBY_TOUCHES: usize = 64;

/// The texts in a field of an MCP call, which may hold one or a list.
pub(super) fn texts_of(field: &Value) -> impl Iterator<Item = &str> {
    let items = field
        .as_array()
        .map_or(std::slice::from_ref(field), |all| all);
    items.iter().filter_map(Value::as_str)
}

pub(super) struct Call<'a> {
    pub(super) project: &'a Project,
    pub(super) tool: Tool<'a>,
    /// The subagent's type.
    pub(super) agent: Option<&'a str>,
    /// Empty unless the call is a command line.
    pub(super) analysis: &'a Analysis,
    /// Every path that it reads or changes, by a program, a redirection or a file tool.
    pub(super) touches: Vec<Touch<'a>>,
    pub(super) git: Rc<Questions>,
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
            git: Rc::default(),
            home: OnceLock::new(),
        }
    }

    /// The same call, about one of its [`Self::inner_lines`].
    pub(super) fn inner(&self, analysis: &'a Analysis) -> Self {
        Self {
            git: Rc::clone(&self.git),
            ..Self::new(self.project, self.tool, self.agent, analysis)
        }
    }

    /// Every program that it would run.
    pub(super) fn runs(&self) -> &'a [Invocation] {
        &self.analysis.invocations
    }

    /// The last few runs before `run`. The bound keeps the time in line with the size of the call.
    pub(super) fn before(&self, run: &Invocation) -> &'a [Invocation] {
        let at = self.runs().element_offset(run).unwrap_or_default();
        &self.runs()[at.saturating_sub(NEARBY)..at]
    }

    /// The first few runs after `run`.
    pub(super) fn after(&self, run: &Invocation) -> &'a [Invocation] {
        let runs = self.runs();
        let next = runs.element_offset(run).map_or(runs.len(), |at| at + 1);
        &runs[next..runs.len().min(next + NEARBY)]
    }

    /// The last few touches before `touch`.
    pub(super) fn touches_before(&self, touch: &Touch<'a>) -> &[Touch<'a>] {
        let at = self.touches.element_offset(touch).unwrap_or_default();
        &self.touches[at.saturating_sub(NEARBY_TOUCHES)..at]
    }

    /// The first few touches after `touch`.
    pub(super) fn touches_after(&self, touch: &Touch<'a>) -> &[Touch<'a>] {
        let all = &self.touches;
        let next = all.element_offset(touch).map_or(all.len(), |at| at + 1);
        &all[next..all.len().min(next + NEARBY_TOUCHES)]
    }

    pub(super) fn settings(&self) -> &'a GuardSettings {
        &self.project.config().guard
    }

    /// What its interpreters' one-liners and git aliases would run in turn.
    pub(super) fn inner_lines(&self) -> impl Iterator<Item = Analysis> {
        self.runs().iter().filter_map(|run| {
            let line = one_liner::as_shell(run).or_else(|| git::aliased(self, run))?;
            let (dir, line) = match run.place.dir() {
                Some(dir) => (dir, line),
                None if run.place.is_remote() => (
                    self.project.cwd(),
                    format!("ssh host {}", one_liner::quoted(&line)),
                ),
                None => (self.project.cwd(), format!("cd \"$dir\" || exit\n{line}")),
            };
            let mut analysis = hook_shell::analyze(&line, &context(self.project, dir));
            // A string that is only part of a command is no fault of the line.
            analysis.gaps.retain(|gap| gap.kind != GapKind::Syntax);
            Some(analysis)
        })
    }

    /// The home folder, free of symbolic links.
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
    // Cursor's shell tool can name a folder of its own.
    let dir = tool
        .input()
        .get("working_directory")
        .and_then(|dir| dir.as_str());
    let dir = dir.map_or_else(
        || project.cwd().to_owned(),
        |dir| paths::resolve(&project.cwd().join(dir)),
    );
    hook_shell::analyze(line, &context(project, &dir).with_dialect(dialect))
}

fn context(project: &Project, dir: &Path) -> Context {
    let environment = project.environment().clone();
    Context::new(dir)
        .with_home(environment.home())
        .with_env(move |name| environment.variable(name))
}
