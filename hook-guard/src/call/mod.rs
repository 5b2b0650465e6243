//! What a tool call would run and touch, whichever tool it came through. Nothing here judges.

pub(crate) mod command_line;
pub(crate) mod file_use;
pub(crate) mod git;
mod inner;
mod inspection;
pub(crate) mod location;
pub(crate) mod one_liner;
mod option_values;
mod program_path;
mod questions;
mod reach;
mod read_only;
pub(crate) mod script;
pub(crate) mod sed;
mod shown;
pub(crate) mod unsaved;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;

use file_use::FileUse;
use git::Questions;
use hook_core::Tool;
use hook_project::config::GuardSettings;
use hook_project::{Project, paths};
use hook_shell::{Analysis, Invocation};
pub(crate) use inner::Via;
pub use inspection::Inspection;
use script::{Allowance, Script};
use serde_json::Value;
pub(crate) use shown::Subject;
use typed_arena::Arena;

const NEARBY: usize = 16;
const NEARBY_USES: usize = 64;

/// The texts in a field of an MCP call, which may hold one or a list.
pub(crate) fn texts_of(field: &Value) -> impl Iterator<Item = &str> {
    let items = field
        .as_array()
        .map_or(std::slice::from_ref(field), |all| all);
    items.iter().filter_map(Value::as_str)
}

/// What is known of a call that was made in an earlier session.
pub(crate) struct Past {
    /// The local time.
    pub(crate) time: Option<jiff::civil::DateTime>,
    pub(crate) branch: Option<String>,
    /// Git's answers to the other calls of the replay. No file changes meanwhile.
    pub(crate) git: Rc<Questions>,
}

/// What a tool call would run, read, write and delete. An [`Inspection`] holds one.
//
// The fields and the crate's own methods describe one command line, which is how the built-in rules
// look at a call: first the typed line, then each in `inner`. The public methods cover them all.
pub struct Call<'a> {
    pub(crate) project: &'a Project,
    pub(crate) tool: Tool<'a>,
    /// The subagent's type.
    pub(crate) agent: Option<&'a str>,
    pub(crate) past: Option<&'a Past>,
    /// Empty unless the call is a command line.
    pub(crate) analysis: &'a Analysis,
    /// Every path that it reads or changes, by a program, a redirection or a file tool.
    pub(crate) uses: Vec<FileUse<'a>>,
    pub(crate) git: Rc<Questions>,
    pub(crate) via: Via<'a>,
    /// The script that this line is, or that holds its one-liner or alias.
    pub(crate) script: Option<Rc<Script>>,
    pub(crate) inner: Vec<Call<'a>>,
    home: OnceLock<PathBuf>,
}

impl<'a> Call<'a> {
    fn new(
        project: &'a Project,
        tool: Tool<'a>,
        agent: Option<&'a str>,
        past: Option<&'a Past>,
        analyses: &'a Arena<Analysis>,
    ) -> Self {
        let analysis = analyses.alloc(inner::analyze_typed(project, tool));
        let mut call = Self {
            project,
            tool,
            agent,
            past,
            analysis,
            uses: file_use::list(project, tool, analysis),
            git: Rc::new(Questions::new(
                project,
                past.map(|past| Rc::clone(&past.git)),
            )),
            via: Via::Typed,
            script: None,
            inner: Vec::new(),
            home: OnceLock::new(),
        };
        call.follow(analyses, &mut Allowance::default(), None);
        call
    }

    /// Every program that it would run.
    pub(crate) fn runs(&self) -> &'a [Invocation] {
        &self.analysis.invocations
    }

    /// The last few runs before `run`. The bound keeps the time in line with the size of the call.
    pub(crate) fn before(&self, run: &Invocation) -> &'a [Invocation] {
        let at = self.runs().element_offset(run).unwrap_or_default();
        &self.runs()[at.saturating_sub(NEARBY)..at]
    }

    /// The first few runs after `run`.
    pub(crate) fn after(&self, run: &Invocation) -> &'a [Invocation] {
        let runs = self.runs();
        let next = runs.element_offset(run).map_or(runs.len(), |at| at + 1);
        &runs[next..runs.len().min(next + NEARBY)]
    }

    /// The last few uses before `file_use`.
    pub(crate) fn uses_before(&self, file_use: &FileUse<'a>) -> &[FileUse<'a>] {
        let at = self.uses.element_offset(file_use).unwrap_or_default();
        &self.uses[at.saturating_sub(NEARBY_USES)..at]
    }

    /// The first few uses after `file_use`.
    pub(crate) fn uses_after(&self, file_use: &FileUse<'a>) -> &[FileUse<'a>] {
        let all = &self.uses;
        let next = all.element_offset(file_use).map_or(all.len(), |at| at + 1);
        &all[next..all.len().min(next + NEARBY_USES)]
    }

    pub(crate) fn settings(&self) -> &'a GuardSettings {
        &self.project.config().guard
    }

    /// The home folder, free of symbolic links.
    pub(crate) fn home(&self) -> &Path {
        (self.home).get_or_init(|| paths::resolve(self.project.environment().home()))
    }
}
