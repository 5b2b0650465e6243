//! Limits a policy to some tools and files.

use std::path::{Component, Path, PathBuf};

use crate::event::Common;
use crate::{Answer, GlobError, Globs, Host, Policy, Result, ToolEvent};

/// Selects tool calls by tool and by path, for [`Hook::when`](crate::Hook::when).
///
/// ```
/// use hook_core::{Hook, Matcher, Permission, event::PreToolUse};
///
/// let hook = Hook::new()
///     .when(Matcher::writes().paths(["migrations/"]), |_: &PreToolUse| {
///         Permission::deny("Add a new migration instead.")
///     })
///     .when(Matcher::tools(["mcp__db__*"]), |_: &PreToolUse| {
///         Permission::ask("This reaches the database.")
///     });
/// ```
///
/// A malformed pattern makes the policy fail, so a gate cannot pass a call because of a typo.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Matcher {
    tools: Option<Result<Globs, GlobError>>,
    paths: Option<Result<Globs, GlobError>>,
    writes_only: bool,
}

impl Matcher {
    /// Matches every call.
    pub fn any() -> Self {
        Self::default()
    }

    /// Matches the tools with these [names](crate::Tool::name), in which `*` stands for any text.
    pub fn tools(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            tools: Some(Globs::new(names)),
            ..Self::any()
        }
    }

    /// Matches every file tool that [writes](crate::Tool::writes).
    pub fn writes() -> Self {
        Self {
            writes_only: true,
            ..Self::any()
        }
    }

    /// Narrows it to calls of a file tool whose path matches these [`Globs`].
    ///
    /// They start at the project's root (`CLAUDE_PROJECT_DIR`, or else the event's `cwd`), and at
    /// the root of each worktree that the host makes in it. In Codex they start at the top of the
    /// repository.
    pub fn paths(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.paths = Some(Globs::new(patterns));
        self
    }

    /// Whether it selects this call.
    ///
    /// # Errors
    ///
    /// If one of its patterns is malformed.
    pub fn is_match(&self, event: &impl ToolEvent) -> Result<bool, GlobError> {
        let tools = self.tools.as_ref().map(Result::as_ref).transpose();
        let paths = self.paths.as_ref().map(Result::as_ref).transpose();
        let (tools, paths) = (tools.map_err(Clone::clone)?, paths.map_err(Clone::clone)?);
        let tool = event.tool();
        let writes = tool.writes();
        let mut files = writes.iter().map(|write| write.path).chain(tool.path());
        Ok(!(self.writes_only && writes.is_empty())
            && tools.is_none_or(|names| tool.names().iter().any(|name| names.is_match(name)))
            && paths.is_none_or(|globs| {
                files.any(|file| globs.is_match(in_project(file, event.common())))
            }))
    }
}

/// `file` relative to the project, or absolute if it lies outside.
fn in_project(file: &Path, session: &Common) -> PathBuf {
    let cwd = &*session.cwd;
    let mut path = PathBuf::new();
    for component in cwd.join(file).components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            _ => path.push(component),
        }
    }
    let project = match session.host {
        // No variable names the project there, and `cwd` follows each command.
        Host::Codex => cwd
            .ancestors()
            .find(|dir| dir.join(".git").exists())
            .map(PathBuf::from),
        _ => std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from),
    };
    let mut roots = project.as_deref().into_iter().chain([cwd]);
    let Some(relative) = roots.find_map(|root| path.strip_prefix(root).ok()) else {
        return path;
    };
    match relative.strip_prefix(".claude/worktrees") {
        Ok(in_worktree) => in_worktree.components().skip(1).collect(),
        Err(_) => relative.into(),
    }
}

pub(crate) struct Matched<P>(pub(crate) Matcher, pub(crate) P);

impl<E: ToolEvent, P: Policy<E>> Policy<E> for Matched<P> {
    fn evaluate(&self, event: &E) -> Result<Answer<E>> {
        if self.0.is_match(event)? {
            self.1.evaluate(event)
        } else {
            Ok(Answer::no_opinion())
        }
    }

    fn name(&self) -> &str {
        self.1.name()
    }

    fn honours_passes(&self) -> bool {
        self.1.honours_passes()
    }

    fn takes_whole_patches(&self) -> bool {
        self.1.takes_whole_patches()
    }
}
