//! From the bytes that a host sends to an event.

use serde::Deserialize;
use serde_json::Value;

use crate::event::record::{Fields, put};
use crate::event::{Event, EventKind, HOST_KEY, Veto};
use crate::host::{Host, Sender};
use crate::surrogates::without_lone_surrogates;
use crate::tool;

pub(crate) const MAX_BYTES: usize = 64 << 20;

/// A payload that cannot be read as an event.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct InputError(#[from] Cause);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("the input is empty")]
    Empty,
    #[error("the input is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the input is not valid JSON: {0}")]
    Json(serde_json::Error),
    #[error("the input is not a JSON object")]
    NotAnObject,
    #[error("`{key}` in the input is wrong: {problem}")]
    Field { key: String, problem: String },
    #[error("the input is a {found} event, not {expected}")]
    OtherEvent { found: String, expected: EventKind },
}

impl InputError {
    pub(crate) fn field(key: impl Into<String>, problem: impl ToString) -> Self {
        Self(Cause::Field {
            key: key.into(),
            problem: problem.to_string(),
        })
    }
}

/// A JSON object in Claude Code's terms, and the host that sent it.
pub(crate) struct Payload {
    host: Host,
    /// Empty if the host named no event.
    pub(crate) name: String,
    pub(crate) fields: Fields,
    pub(crate) delivery: Delivery,
}

/// Whether policies are asked about a payload.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Delivery {
    Always,
    /// The host sends two events under one name, so a hook for the other is not misplaced.
    IfServed,
    /// Claude Code has no such event, and a policy would take it for something else.
    Never,
}

impl Payload {
    pub(crate) fn new(host: Host, name: String, fields: Fields) -> Self {
        Self {
            host,
            name,
            fields,
            delivery: Delivery::Always,
        }
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if bytes.len() > MAX_BYTES {
            return Err(Cause::TooLarge.into());
        }
        if bytes.trim_ascii().is_empty() {
            return Err(Cause::Empty.into());
        }
        let json = serde_json::from_slice(bytes).or_else(|error| {
            serde_json::from_str(&without_lone_surrogates(
                str::from_utf8(bytes).map_err(|_| error)?,
            ))
        });
        let Value::Object(mut fields) = json.map_err(Cause::Json)? else {
            return Err(Cause::NotAnObject.into());
        };
        // What `Event::to_json` wrote is translated already, and names its host.
        let known = fields
            .get(HOST_KEY)
            .and_then(|it| Host::deserialize(it).ok());
        let host = known.unwrap_or_else(|| Host::of(&fields));
        let name = fields.remove("hook_event_name");
        let name = match name.or_else(|| fields.get("hookEventName").cloned()) {
            Some(Value::String(name)) => EventKind::ALL
                .iter()
                .find(|kind| kind.name().eq_ignore_ascii_case(&name))
                .map_or(name, |kind| kind.name().into()),
            None | Some(Value::Null) => String::new(),
            Some(_) => return Err(InputError::field("hook_event_name", "it is not a string")),
        };
        let mut payload = Self::new(host, name, fields);
        if known.is_none() && host != Host::Claude {
            host.translate(&mut payload);
            put(&mut payload.fields, HOST_KEY, &host);
        }
        if payload.tool() == tool::PATCH
            && let Some(input) = payload.fields.get_mut("tool_input")
        {
            tool::Patch::store_writes(input);
        }
        Ok(payload)
    }

    fn tool(&self) -> &str {
        let name = self.fields.get("tool_name").and_then(Value::as_str);
        name.unwrap_or_default()
    }

    /// Whom a hook for `E` has to answer.
    pub(crate) fn sender<E: Event>(&self) -> Sender {
        Sender {
            host: Some(self.host),
            event: self.kind::<E>(),
            tool: self.tool().to_owned(),
        }
    }

    /// A payload that names no event is taken to be the one that the hook expects.
    pub(crate) fn is_for<E: Event>(&self) -> bool {
        E::KIND.is_none_or(|kind| self.name.is_empty() || self.name == kind.name())
    }

    fn kind<E: Event>(&self) -> Option<EventKind> {
        EventKind::from_name(&self.name).or(E::KIND)
    }

    pub(crate) fn into_event<E: Event>(self) -> Result<E, InputError> {
        if let Some(expected) = E::KIND.filter(|_| !self.is_for::<E>()) {
            let found = self.name;
            return Err(Cause::OtherEvent { found, expected }.into());
        }
        if let Some(Veto::Gate | Veto::Behavior) = self.kind::<E>().map(EventKind::veto) {
            tool::validate(&self.fields)?;
        }
        E::read(&self.name, self.fields)
    }
}
