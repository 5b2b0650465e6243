//! One type for each event, with the fields of its payload.
//!
//! Input is read leniently. A missing field gets its default, and unknown fields, values and
//! events are kept.

mod catalog;
mod common;
mod kind;
mod permission_update;
pub(crate) mod record;
mod values;

use serde_json::Value;

pub use catalog::*;
pub use common::Common;
pub(crate) use common::HOST_KEY;
pub(crate) use kind::Veto;
pub use permission_update::*;
pub use values::*;

use crate::payload::Payload;
use crate::{Answer, InputError, Tool};

pub(crate) mod sealed {
    use super::EventKind;
    use super::record::Fields;
    use crate::InputError;

    pub trait Wire: Sized {
        /// `None` for a type that stands for any event.
        const KIND: Option<EventKind>;

        fn read(name: &str, fields: Fields) -> Result<Self, InputError>;

        fn write(&self) -> (&str, Fields);
    }
}

/// An event that the host sends to a hook. Only this crate implements it.
pub trait Event: sealed::Wire + 'static {
    /// Which event it is. `None` for one that this release does not know.
    fn kind(&self) -> Option<EventKind>;

    /// The fields that every event has.
    fn common(&self) -> &Common;

    /// Reads a payload.
    ///
    /// # Errors
    ///
    /// If it is no JSON object, is another event's, or has a field that a hook could misjudge,
    /// such as a `command` that is a number.
    fn from_json(payload: impl AsRef<[u8]>) -> Result<Self, InputError> {
        Payload::parse(payload.as_ref())?.into_event()
    }

    /// The payload that stands for this event, in Claude Code's terms whichever host sent it.
    fn to_json(&self) -> Value {
        let (name, mut fields) = self.write();
        fields.insert("hook_event_name".into(), name.into());
        fields.into()
    }

    /// Turns this event's answer into the answer of a hook that serves [`AnyEvent`].
    ///
    /// ```
    /// use hook_core::{Answer, Event, Hook, event::AnyEvent};
    ///
    /// let hook = Hook::new().with(|event: &AnyEvent| match event {
    ///     AnyEvent::SessionStart(start) => start.reply(Answer::context("Today is a code freeze.")),
    ///     AnyEvent::PreToolUse(call) => call.reply(Answer::ask("Today is a code freeze.")),
    ///     _ => Answer::no_opinion(),
    /// });
    /// let response = hook.respond(br#"{"hook_event_name": "SessionStart"}"#);
    /// assert!(response.stdout.contains("code freeze"));
    /// ```
    fn reply(&self, answer: Answer<Self>) -> Answer<AnyEvent> {
        answer.cast()
    }
}

/// An event about one tool call.
pub trait ToolEvent: Event {
    /// The call, typed.
    fn tool(&self) -> Tool<'_>;
}

macro_rules! tool_events {
    ($($name:ident),*) => {
        /// The call that an event is about, if it is about one.
        pub(crate) fn tool_of<E: Event>(event: &E) -> Option<Tool<'_>> {
            let event: &dyn std::any::Any = event;
            match event.downcast_ref() {
                $(Some(AnyEvent::$name(call)) => Some(call.tool()),)*
                _ => None$(.or_else(|| event.downcast_ref().map($name::tool)))*,
            }
        }

        $(impl $name {
            /// The call, typed.
            pub fn tool(&self) -> Tool<'_> {
                Tool::new(&self.tool_name, &self.tool_input)
            }
        }

        impl ToolEvent for $name {
            fn tool(&self) -> Tool<'_> {
                self.tool()
            }
        })*
    };
}

tool_events!(
    PreToolUse,
    PreSkillShellCommand,
    PermissionRequest,
    PermissionDenied,
    PostToolUse,
    PostToolUseFailure
);

impl UserPromptSubmit {
    /// Whether the host made this prompt to report that a background task has finished.
    pub fn is_task_notification(&self) -> bool {
        self.prompt.trim_start().starts_with("<task-notification>")
    }
}
