//! How the host treats the answers to each event.
//!
//! This table is kept apart from the event types on purpose: it is the check on them.

use crate::event::EventKind::{self, *};

/// What the host does with the hooks of one event.
#[derive(Debug, Clone, Copy)]
pub(super) struct Habits {
    pub(super) veto: Veto,
    pub(super) context: Context,
    pub(super) halt: Halt,
    /// The fields of `hookSpecificOutput`. `None` if the host refuses that object here.
    pub(super) fields: Option<&'static [&'static str]>,
}

/// How a hook says no.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Veto {
    None,
    /// `permissionDecision`, `decision: block` or exit 2 denies.
    Permission,
    /// Only `decision.behavior` denies.
    Behavior,
    /// `action` or exit 2 declines.
    Action,
    /// `decision: block` or exit 2 blocks.
    Block,
    /// As `Block`, but what it keeps from happening is an agent's rest, so a failure never blocks.
    Resume,
    /// Any failure blocks.
    Failure,
}

/// What reaches the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    None,
    Json,
    JsonOrText,
}

/// The effect of `continue: false`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    Ignored,
    /// The action goes ahead, and then the turn ends.
    After,
    /// The turn ends in place of the action.
    Instead,
}

const CONTEXT: &[&str] = &["additionalContext"];

impl Habits {
    pub(super) fn of(event: EventKind) -> Self {
        let veto = match event {
            PreToolUse | PreSkillShellCommand | PreModelSwitch => Veto::Permission,
            PermissionRequest => Veto::Behavior,
            Elicitation | ElicitationResult => Veto::Action,
            PostToolUse | PostToolUseFailure | PostToolBatch | UserPromptSubmit
            | UserPromptExpansion | TaskCreated | ConfigChange | PreCompact => Veto::Block,
            Stop | SubagentStop | TaskCompleted | TeammateIdle => Veto::Resume,
            WorktreeCreate | WorktreeRemove => Veto::Failure,
            _ => Veto::None,
        };
        let context = match event {
            SessionStart | UserPromptSubmit | UserPromptExpansion | PostModelSwitch => {
                Context::JsonOrText
            }
            PreToolUse | PostToolUse | PostToolUseFailure | PostToolBatch | Stop | SubagentStop
            | SubagentStart => Context::Json,
            _ => Context::None,
        };
        let halt = match event {
            PreSkillShellCommand | UserPromptSubmit | UserPromptExpansion => Halt::Instead,
            PreToolUse | PostToolUse | PostToolBatch | Stop | SubagentStop | TeammateIdle => {
                Halt::After
            }
            _ => Halt::Ignored,
        };
        Self {
            veto,
            context,
            halt,
            fields: fields(event),
        }
    }
}

fn fields(event: EventKind) -> Option<&'static [&'static str]> {
    Some(match event {
        PreToolUse => &[
            "permissionDecision",
            "permissionDecisionReason",
            "updatedInput",
            "additionalContext",
        ],
        PreSkillShellCommand => &[
            "permissionDecision",
            "permissionDecisionReason",
            "updatedInput",
        ],
        PreModelSwitch => &["permissionDecision", "permissionDecisionReason"],
        PermissionRequest => &["decision"],
        PermissionDenied => &["retry"],
        PostToolUse => &[
            "additionalContext",
            "classifierContext",
            "updatedToolOutput",
            "updatedMCPToolOutput",
        ],
        UserPromptSubmit => &[
            "additionalContext",
            "sessionTitle",
            "suppressOriginalPrompt",
        ],
        UserPromptExpansion => &["additionalContext", "suppressOriginalPrompt"],
        SessionStart => &[
            "additionalContext",
            "initialUserMessage",
            "sessionTitle",
            "watchPaths",
            "reloadSkills",
        ],
        PostToolUseFailure | PostToolBatch | Stop | SubagentStop | SubagentStart | Setup
        | PostModelSwitch | Notification => CONTEXT,
        Elicitation | ElicitationResult => &["action", "content"],
        CwdChanged | FileChanged => &["watchPaths"],
        MessageDisplay => &["displayContent"],
        WorktreeCreate => &["worktreePath"],
        _ => return None,
    })
}
