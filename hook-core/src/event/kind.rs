//! What is generated from the catalog of events.

use std::fmt;

use super::EventKind;

/// How a hook's "no" has to be spelled for an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Veto {
    /// It has none.
    None,
    /// `permissionDecision`, or exit 2.
    Gate,
    /// `permissionDecision`.
    Permission,
    /// `decision.behavior`. Exit 2 is ignored.
    Behavior,
    /// `decision: block` or exit 2, which stops something.
    Block,
    /// `decision: block` or exit 2, which speaks to the agent.
    Feedback,
    /// Exit 2.
    ExitCode,
    /// `action`, or exit 2.
    Action,
}

macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $name:ident can($($ability:ident),*) veto($veto:ident) $(matches($matched:ident))? {
            $($fields:tt)*
        }
    )*) => {
        use $crate::event::record::{Fields, record};
        use $crate::event::{Common, Event, Veto, sealed};
        use $crate::{InputError, can};

        $(
            record! { $(#[$doc])* $name with common { $($fields)* } }

            $(impl can::$ability for $name {})*

            impl Event for $name {
                fn kind(&self) -> Option<EventKind> {
                    Some(EventKind::$name)
                }

                fn common(&self) -> &Common {
                    &self.common
                }
            }

            impl sealed::Wire for $name {
                const KIND: Option<EventKind> = Some(EventKind::$name);

                fn read(_: &str, fields: Fields) -> Result<Self, InputError> {
                    Self::from_fields(fields)
                }

                fn write(&self) -> (&str, Fields) {
                    (stringify!($name), self.to_fields())
                }
            }

            impl From<$name> for AnyEvent {
                fn from(event: $name) -> Self {
                    Self::$name(event)
                }
            }
        )*

        record! {
            /// An event that this release does not know. Its own fields are in `extra`.
            UnknownEvent with common {
                /// The event's name.
                hook_event_name: String,
            }
        }

        /// Any event, for a hook that serves several. See [`Event::reply`] for how to answer it.
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub enum AnyEvent {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name($name),)*
            /// An event that this release does not know.
            Unknown(UnknownEvent),
        }

        impl Event for AnyEvent {
            fn kind(&self) -> Option<EventKind> {
                match self {
                    $(Self::$name(_) => Some(EventKind::$name),)*
                    Self::Unknown(_) => None,
                }
            }

            fn common(&self) -> &Common {
                match self {
                    $(Self::$name(event) => &event.common,)*
                    Self::Unknown(event) => &event.common,
                }
            }
        }

        impl sealed::Wire for AnyEvent {
            const KIND: Option<EventKind> = None;

            fn read(name: &str, fields: Fields) -> Result<Self, InputError> {
                match EventKind::from_name(name) {
                    $(Some(EventKind::$name) => $name::from_fields(fields).map(Self::$name),)*
                    None => Ok(Self::Unknown(UnknownEvent {
                        hook_event_name: name.into(),
                        ..UnknownEvent::from_fields(fields)?
                    })),
                }
            }

            fn write(&self) -> (&str, Fields) {
                match self {
                    $(Self::$name(event) => event.write(),)*
                    Self::Unknown(event) => (&event.hook_event_name, event.to_fields()),
                }
            }
        }

        /// The name of an event, and what the host lets its hooks do.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum EventKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name,)*
        }

        impl EventKind {
            /// Every event that this release knows.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name that stands in payloads and in settings.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// The field of the payload that a `matcher` in the settings is tested against.
            pub fn matched_field(self) -> Option<&'static str> {
                let field: &[&str] = match self {
                    $(Self::$name => &[$(stringify!($matched))?],)*
                };
                field.first().copied()
            }

            /// The traits of [`can`] that the event has, by name.
            fn abilities(self) -> &'static [&'static str] {
                match self {
                    $(Self::$name => &[$(stringify!($ability)),*],)*
                }
            }

            /// Whether a hook can give the model context.
            pub fn takes_context(self) -> bool {
                self.abilities().contains(&"AddContext")
            }

            pub(crate) fn veto(self) -> Veto {
                match self {
                    $(Self::$name => Veto::$veto,)*
                }
            }
        }
    };
}

pub(crate) use events;

impl EventKind {
    /// The event with exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// Whether the event is about one tool call.
    pub fn has_tool(self) -> bool {
        self.matched_field() == Some("tool_name")
    }

    /// Whether a hook can deny, block or decline it.
    pub fn can_veto(self) -> bool {
        self.veto() != Veto::None
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
