//! A tool call as the journal sees it: who makes it, and what it can change.

use std::path::PathBuf;

use hook_core::Tool;
use hook_core::event::{Common, PostToolUse, PostToolUseFailure, PreSkillShellCommand, PreToolUse};
use serde::{Deserialize, Serialize};

use super::activity::Maker;
use super::change::Author;
use crate::state::digest;
use crate::{excerpt, mask};

/// A heredoc can hold a whole file, which the journal has anyway.
const LONGEST_COMMAND: usize = 1000;

/// What a call can change, as far as can be told before it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It provably changes no file.
    Nothing,
    /// It changes these files, by their absolute paths, and no others.
    Files(Vec<PathBuf>),
    /// It may change any file of the checkout that it runs in.
    Anything {
        /// Folders that it acts on, which may lie in other checkouts of the project.
        folders: Vec<PathBuf>,
        /// Whether it has git put files there.
        git: GitUse,
        /// Whether it may leave a command running.
        is_background: bool,
    },
}

/// Whether a command line has git put files into the checkout, as `git pull` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitUse {
    /// The line does not show it, though a script may.
    Unknown,
    /// It does, and something else in it may write too. So what is newly staged came from git.
    AmongOthers,
    /// As [`GitUse::AmongOthers`], and it may also stage what was written, as `git add` does.
    AmongOthersAndStages,
    /// It does, and nothing else in it writes.
    Alone,
}

/// A tool call, from any of the events around it.
#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    pub(super) common: &'a Common,
    tool: Tool<'a>,
    id: Option<&'a str>,
}

macro_rules! tool_call_from {
    ($($event:ty),*) => {$(
        impl<'a> From<&'a $event> for ToolCall<'a> {
            fn from(event: &'a $event) -> Self {
                Self { common: &event.common, tool: event.tool(), id: event.tool_use_id.as_deref() }
            }
        }
    )*};
}

tool_call_from!(
    PreToolUse,
    PreSkillShellCommand,
    PostToolUse,
    PostToolUseFailure
);

impl ToolCall<'_> {
    pub(super) fn is_shell(&self) -> bool {
        self.tool.command().is_some()
    }

    /// The same before and after the call, also in a host that gives calls no ids.
    pub(super) fn key(&self) -> String {
        let Self { common, tool, id } = self;
        let what = (tool.name(), tool.command(), tool.path());
        let who = (&common.session_id, &common.agent_id);
        digest(format!("{who:?} {id:?} {what:?}"))[..16].to_owned()
    }

    pub(super) fn maker(&self, id: u64, reach: &Reach) -> Maker {
        let shown = |command: &str| {
            // Masking sees a little more than is kept, so that no secret is cut in two.
            let start = &command[..command.floor_char_boundary(4 * LONGEST_COMMAND)];
            excerpt::start(&mask::mask(start), LONGEST_COMMAND).into_owned()
        };
        Maker {
            tool: Some(self.tool.name().to_owned()),
            command: self.tool.command().map(shown),
            git: match reach {
                Reach::Anything { git, .. } => *git,
                _ => GitUse::Unknown,
            },
            ..Maker::new(id, Author::Agent, Some(self.common))
        }
    }
}
