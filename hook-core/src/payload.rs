//! From the bytes that a host sends to an event.

use serde_json::Value;

use crate::event::record::Fields;
use crate::event::{Event, EventKind, Veto};
use crate::surrogates::without_lone_surrogates;
use crate::tool;

pub(crate) const MAX_BYTES: usize = 64 << 20;

/// Other hosts' names for a field, and ours.
const SPELLINGS: [(&str, &str); 7] = [
    ("hookEventName", "hook_event_name"),
    ("sessionId", "session_id"),
    ("conversation_id", "session_id"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("tool_result", "tool_response"),
    ("tool_output", "tool_response"),
];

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

/// A JSON object in Claude Code's spelling, whichever host sent it.
pub(crate) struct Payload {
    /// Empty if the host named no event.
    pub(crate) name: String,
    fields: Fields,
}

impl Payload {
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
        respell(&mut fields);
        let name = match fields.remove("hook_event_name") {
            Some(Value::String(name)) => EventKind::ALL
                .iter()
                .find(|kind| kind.name().eq_ignore_ascii_case(&name))
                .map_or(name, |kind| kind.name().into()),
            None | Some(Value::Null) => String::new(),
            Some(_) => return Err(InputError::field("hook_event_name", "it is not a string")),
        };
        Ok(Self { name, fields })
    }

    /// A payload that names no event is taken to be the one that the hook expects.
    pub(crate) fn is_for<E: Event>(&self) -> bool {
        E::KIND.is_none_or(|kind| self.name.is_empty() || self.name == kind.name())
    }

    pub(crate) fn kind<E: Event>(&self) -> Option<EventKind> {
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

fn respell(fields: &mut Fields) {
    for (theirs, ours) in SPELLINGS {
        if let Some(value) = fields.get(theirs)
            && !fields.contains_key(ours)
        {
            fields.insert(ours.into(), value.clone());
        }
    }
    // Copilot CLI sends the arguments as JSON inside a string.
    if let Some(input) = fields.get_mut("tool_input")
        && let Some(Ok(object @ Value::Object(_))) = input.as_str().map(serde_json::from_str)
    {
        *input = object;
    }
    if let Some(root) = fields.get("workspace_roots").and_then(|roots| roots.get(0))
        && fields
            .get("cwd")
            .is_none_or(|cwd| cwd.is_null() || cwd == "")
    {
        // Cursor spells a Windows folder as the path of a URL: `/c:/src/app`.
        let on_drive = (root.as_str().and_then(|root| root.strip_prefix('/')))
            .filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":"));
        let root = on_drive.map_or_else(|| root.clone(), Value::from);
        fields.insert("cwd".into(), root);
    }
}
