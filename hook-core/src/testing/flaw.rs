//! The ways in which a hook's work gets lost.

use super::Exit;
use crate::Host;

/// Something that a hook did in vain. `Display` says what, and [`fix`](Self::fix) what to change.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// It ended with neither 0 nor 2.
    #[error("the hook {0}")]
    Failed(Exit),
    /// Its output looks like JSON and is not, for this cause.
    #[error("its output is not valid JSON: {0}")]
    BrokenJson(String),
    /// Its answer stands among other output.
    #[error("it prints other output beside its JSON, which voids the answer")]
    StrayOutput,
    /// This field is `null`.
    #[error("`{0}` is null, which voids the whole answer")]
    Null(String),
    /// A field has a value that the host refuses.
    #[error("`{field}` is not {expected}, which voids the whole answer")]
    #[non_exhaustive]
    Invalid {
        /// The field's name.
        field: String,
        /// What the host takes there.
        expected: String,
    },
    /// `hookEventName` is missing.
    #[error("`hookSpecificOutput` has no `hookEventName`, which voids the whole answer")]
    NoEventName,
    /// `hookEventName` is this, and not the name of the event.
    #[error("`hookEventName` is {0}, not the event that fired, which voids the whole answer")]
    WrongEventName(String),
    /// It prints `hookSpecificOutput` for an event that has none.
    #[error("this event has no `hookSpecificOutput`, so the whole answer is void")]
    NoSpecificOutput,
    /// This field is at the wrong level of the answer.
    #[error("`{0}` is at the wrong level of the answer, where the host does not look")]
    Misplaced(String),
    /// It gives context for an event that takes none.
    #[error("it gives context, but this event passes none to the model")]
    ContextIgnored,
    /// It decides in this way, which the event does not heed.
    #[error("it answers with {0}, which this event does not heed")]
    DecisionIgnored(String),
    /// It prints plain text where an answer has to be JSON.
    #[error("it prints plain text, which this event drops")]
    TextIgnored,
    /// Its context has this many characters, which is over the limit.
    #[error("its context has {0} characters, and over 10,000 the model gets only a preview")]
    ContextTooLong(usize),
    /// It says no without saying why.
    #[error("it blocks without a reason, so the agent cannot tell what to do instead")]
    NoReason,
    /// It answers in a way that another host would understand, but not this one.
    #[error("it answers with {what}, which {host} does not take")]
    #[non_exhaustive]
    OtherDialect {
        /// The part of the answer.
        what: String,
        /// The host that runs the hook.
        host: Host,
    },
    /// It asks in Gemini CLI.
    #[error("it asks, and a headless run then waits for ever")]
    AskHangs,
    /// This host never fires the event.
    #[error("{0} has no such event")]
    NoSuchEvent(Host),
}

impl Flaw {
    /// What to change in the hook.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Failed(Exit::NotStarted) => "Check the program's path and its run bit.",
            Self::Failed(Exit::TimedOut) => "Make the hook faster, or raise its `timeout`.",
            Self::Failed(_) => {
                "Exit with 0 to let it pass, or with 2 and a reason on stderr to block."
            }
            Self::BrokenJson(_) => "Build the answer with a JSON library or with `jq -n`.",
            Self::StrayOutput => "Print one JSON object to stdout, and all else to stderr.",
            Self::Null(_) => "Leave the field out.",
            Self::Invalid { .. } => "Correct the value, or leave the field out.",
            Self::NoEventName | Self::WrongEventName(_) => {
                "Set `hookEventName` to the payload's `hook_event_name`."
            }
            Self::NoSpecificOutput => "Leave `hookSpecificOutput` out.",
            Self::Misplaced(_) => {
                "Put `decision`, `reason`, `continue` and `systemMessage` at the top, and the event's own fields in `hookSpecificOutput`."
            }
            Self::ContextIgnored => {
                "Give it at SessionStart, which also fires after a compaction, or at UserPromptSubmit."
            }
            Self::DecisionIgnored(_) => {
                "Use this event's own way to decide, or move the hook to an event that can block."
            }
            Self::TextIgnored => {
                "Print JSON with `hookSpecificOutput`: `additionalContext` reaches the model."
            }
            Self::ContextTooLong(_) => "Shorten it, or name a file that the agent can read.",
            Self::NoReason => "Give the reason in the JSON or, with exit 2, on stderr.",
            Self::OtherDialect {
                host: Host::Gemini, ..
            } => {
                "Deny with `decision` and `reason` at the top level, and put context in `hookSpecificOutput`."
            }
            Self::OtherDialect {
                host: Host::Copilot,
                ..
            } => {
                "Exit with 0, and put the decision, its reason and `additionalContext` at the top level."
            }
            Self::OtherDialect { .. } => {
                "Leave it out, since it voids the whole answer. Deny in place of asking."
            }
            Self::AskHangs => "Deny, and say in the reason how the person can approve the call.",
            Self::NoSuchEvent(_) => "Move the hook to an event that the host has.",
        }
    }
}
