//! What a policy says about an event.

mod specific;

use std::fmt;
use std::marker::PhantomData;

use serde_json::Value;

use crate::event::PreToolUse;
use crate::event::record::Fields;
use crate::{Event, can};

/// The answer to [`PreToolUse`].
pub type Permission = Answer<PreToolUse>;

/// What a hook decided, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decision {
    /// Go on without asking the person, or accept an MCP server's question.
    Allow,
    /// Ask the person.
    Ask,
    /// Hand the call to the program that drives a headless session.
    Defer,
    /// Refuse a permission, or decline an MCP server's question.
    Deny,
    /// Stop what the event announces, or send the agent back to work.
    Block,
}

impl Decision {
    fn strength(decision: Option<Self>) -> u8 {
        decision.map_or(0, |decision| decision as u8 + 1)
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Defer => "defer",
            Self::Deny => "deny",
            Self::Block => "block",
        }
    }
}

/// A policy's answer to the event `E`. It has only the methods that the host honours for `E`.
///
/// ```
/// use hook_core::{Decision, Permission};
///
/// let answer = Permission::ask("This deploys.")
///     .merge(Permission::deny("It is Friday.").with_message("A deploy was stopped."));
///
/// assert_eq!(answer.decision(), Some(Decision::Deny));
/// assert_eq!(answer.reason(), Some("It is Friday."));
/// ```
#[must_use]
pub struct Answer<E> {
    pub(crate) parts: Parts,
    event: PhantomData<fn() -> E>,
}

/// An answer without its event's type.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Parts {
    pub(crate) decision: Option<Decision>,
    pub(crate) reason: String,
    pub(crate) decided_by: Option<String>,
    /// Outputs that hold only as long as `decision` does.
    pub(crate) with_decision: Fields,
    pub(crate) context: String,
    pub(crate) message: String,
    pub(crate) halt: Option<String>,
    pub(crate) terminal_sequence: String,
    pub(crate) suppress_output: bool,
    /// The rest of `hookSpecificOutput`.
    pub(crate) specific: Fields,
}

impl Parts {
    pub(crate) fn refuses(&self) -> bool {
        matches!(self.decision, Some(Decision::Deny | Decision::Block))
    }
}

impl<E: Event> Answer<E> {
    /// Says nothing, so the host goes on as it would without the hook.
    pub fn no_opinion() -> Self {
        Self::from_parts(Parts::default())
    }

    /// Refuses the permission. The agent reads `reason`, so say what to do instead.
    pub fn deny(reason: impl Into<String>) -> Self
    where
        E: can::Deny,
    {
        Self::decide(Decision::Deny, reason.into())
    }

    /// Has the person asked, and shows them `reason`. With nobody to ask, the host refuses.
    /// In a host that [cannot ask](crate::Host::can_ask), the call is denied.
    pub fn ask(reason: impl Into<String>) -> Self
    where
        E: can::Ask,
    {
        Self::decide(Decision::Ask, reason.into())
    }

    /// Skips the person's permission prompt. To merely not object, use
    /// [`no_opinion`](Self::no_opinion).
    pub fn allow() -> Self
    where
        E: can::Allow,
    {
        Self::decide(Decision::Allow, String::new())
    }

    /// Blocks the event. Each event's page says what that means for it.
    pub fn block(reason: impl Into<String>) -> Self
    where
        E: can::Block,
    {
        Self::decide(Decision::Block, reason.into())
    }

    /// Gives the model text to read. What is past [`TEXT_LIMIT`](crate::TEXT_LIMIT) is cut visibly.
    pub fn context(text: impl AsRef<str>) -> Self
    where
        E: can::AddContext,
    {
        Self::no_opinion().with_context(text)
    }

    /// Shows the person a message. The model does not see it.
    pub fn message(text: impl AsRef<str>) -> Self {
        Self::no_opinion().with_message(text)
    }

    /// Ends the agent's turn, and shows the person `reason`. A call that was about to run is denied.
    pub fn halt(reason: impl Into<String>) -> Self
    where
        E: can::Halt,
    {
        Self::from_parts(Parts {
            halt: Some(reason.into()),
            ..Parts::default()
        })
    }

    /// Adds text for the model.
    pub fn with_context(mut self, text: impl AsRef<str>) -> Self
    where
        E: can::AddContext,
    {
        append(&mut self.parts.context, text.as_ref(), "\n\n");
        self
    }

    /// Adds a message for the person.
    pub fn with_message(mut self, text: impl AsRef<str>) -> Self {
        append(&mut self.parts.message, text.as_ref(), "\n");
        self
    }

    /// Has the host send an escape sequence to the terminal, such as a bell or a window title.
    pub fn with_terminal_sequence(mut self, sequence: impl AsRef<str>) -> Self {
        self.parts.terminal_sequence.push_str(sequence.as_ref());
        self
    }

    /// Keeps the hook's output out of the host's transcript view.
    pub fn with_output_suppressed(mut self) -> Self {
        self.parts.suppress_output = true;
        self
    }

    /// Combines two answers as the host does. The stronger decision wins, and equal ones join
    /// their reasons. Contexts, messages and lists add up. Of other outputs the later one stays.
    pub fn merge(mut self, other: Self) -> Self {
        let (ours, theirs) = (&mut self.parts, other.parts);
        if Decision::strength(theirs.decision) > Decision::strength(ours.decision) {
            ours.decision = theirs.decision;
            ours.reason = theirs.reason;
            ours.decided_by = theirs.decided_by;
            ours.with_decision = theirs.with_decision;
        } else if theirs.decision == ours.decision {
            if theirs.reason != ours.reason {
                append(&mut ours.reason, &theirs.reason, "\n\n");
            }
            extend(&mut ours.with_decision, theirs.with_decision);
        }
        append(&mut ours.context, &theirs.context, "\n\n");
        if theirs.message != ours.message {
            append(&mut ours.message, &theirs.message, "\n");
        }
        ours.halt = ours.halt.take().or(theirs.halt);
        ours.terminal_sequence += &theirs.terminal_sequence;
        ours.suppress_output |= theirs.suppress_output;
        extend(&mut ours.specific, theirs.specific);
        self
    }

    /// The decision, if there is one.
    pub fn decision(&self) -> Option<Decision> {
        self.parts.decision
    }

    /// The reason for the decision.
    pub fn reason(&self) -> Option<&str> {
        filled(&self.parts.reason)
    }

    /// The [name](crate::Policy::name) of the policy that decided, once a [`Hook`](crate::Hook)
    /// has evaluated it.
    pub fn decided_by(&self) -> Option<&str> {
        self.parts.decided_by.as_deref()
    }

    /// The text for the model.
    pub fn context_text(&self) -> Option<&str> {
        filled(&self.parts.context)
    }

    /// The message for the person.
    pub fn message_text(&self) -> Option<&str> {
        filled(&self.parts.message)
    }

    /// Whether it says nothing at all.
    pub fn is_no_opinion(&self) -> bool {
        self.parts == Parts::default()
    }

    pub(crate) fn decide(decision: Decision, reason: String) -> Self {
        Self::from_parts(Parts {
            decision: Some(decision),
            reason,
            ..Parts::default()
        })
    }

    pub(crate) fn cast<T: Event>(self) -> Answer<T> {
        Answer::from_parts(self.parts)
    }
}

impl<E> Answer<E> {
    fn from_parts(parts: Parts) -> Self {
        Self {
            parts,
            event: PhantomData,
        }
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim().is_empty())
}

pub(crate) fn append(text: &mut String, more: &str, separator: &str) {
    if let Some(more) = filled(more) {
        if !text.is_empty() {
            text.push_str(separator);
        }
        text.push_str(more);
    }
}

fn extend(fields: &mut Fields, more: Fields) {
    for (key, value) in more {
        let adds_up = matches!(key.as_str(), "watchPaths" | "updatedPermissions");
        match (fields.get_mut(&key), value) {
            (Some(Value::Array(list)), Value::Array(more)) if adds_up => list.extend(more),
            (_, value) => drop(fields.insert(key, value)),
        }
    }
}

impl<E: Event> Default for Answer<E> {
    fn default() -> Self {
        Self::no_opinion()
    }
}

impl<E: Event> FromIterator<Self> for Answer<E> {
    /// Merges the answers.
    fn from_iter<I: IntoIterator<Item = Self>>(answers: I) -> Self {
        answers.into_iter().fold(Self::no_opinion(), Self::merge)
    }
}

impl<E> Clone for Answer<E> {
    fn clone(&self) -> Self {
        Self::from_parts(self.parts.clone())
    }
}

impl<E> PartialEq for Answer<E> {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl<E> fmt::Debug for Answer<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Answer").field(&self.parts).finish()
    }
}
