//! The programs that run hooks, each with its own dialect.
//!
//! Events and answers are in Claude Code's terms everywhere else. A module here says how one host
//! differs: how to tell its payloads, what it calls things, and which answers it honours.

mod claude;
mod codex;
mod copilot;
mod editors;
mod gemini;
mod safe_form;
mod tools;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use gemini::without_hook_context;
pub(crate) use safe_form::STOP_FEEDBACK;
use tools::ToolSpelling;
pub(crate) use tools::text_of;

use crate::Response;
use crate::answer::Parts;
use crate::event::EventKind;
use crate::event::record::Fields;
use crate::payload::Payload;

/// A program that runs hooks. The runner tells it from the payload, so a policy rarely needs it.
///
/// ```
/// use hook_core::{Event, Host, event::PreToolUse};
///
/// let payload = r#"{"hook_event_name": "BeforeTool", "tool_name": "run_shell_command",
///                   "tool_input": {"command": "ls"}}"#;
/// let call = PreToolUse::from_json(payload)?;
/// assert_eq!((call.common.host, &*call.tool_name), (Host::Gemini, "Bash"));
/// # Ok::<(), hook_core::InputError>(())
/// ```
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Host {
    /// Claude Code, and any host that cannot be told from it.
    #[default]
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Copilot CLI.
    Copilot,
    /// Cursor. This follows its documentation, and was not run.
    Cursor,
    /// VS Code. This follows its documentation, and was not run.
    VsCode,
}

/// All that is particular to one host.
struct Dialect {
    name: &'static str,
    /// Whether a payload, as it was sent, is this host's.
    sent: fn(&Fields) -> bool,
    /// The events that it has, with what their hooks can do. `None` stands for all of Claude Code's.
    events: Option<&'static [Offered]>,
    /// Whether an ask reaches the person, and is refused when nobody is there.
    asks: bool,
    tools: &'static [ToolSpelling],
    /// Translates a payload, apart from what `events` and `tools` say.
    read: fn(&mut Payload),
    /// Spells an answer that is already in its safe form.
    write: fn(&Sender, Parts) -> Response,
}

/// An event, the host's name for it, and which parts of an answer the host acts on there.
type Offered = (EventKind, &'static str, &'static [Heeds]);

#[derive(Clone, Copy, PartialEq)]
enum Heeds {
    Veto,
    Context,
    Halt,
}

impl Host {
    /// The hosts that this project's tests run hooks in.
    pub const TESTED: &[Self] = &[Self::Claude, Self::Codex, Self::Gemini, Self::Copilot];

    /// The host whose event [`Hook::answer`](crate::Hook::answer) is answering on this thread.
    /// It serves code that is not handed the event. At other times it is `Claude`.
    pub fn current() -> Self {
        crate::per_run::host()
    }

    /// The name under which its settings register a hook for this event, if it has the event.
    pub fn event_name(self, event: EventKind) -> Option<&'static str> {
        match self.dialect().events {
            None => Some(event.name()),
            Some(all) => all.iter().find(|it| it.0 == event).map(|it| it.1),
        }
    }

    /// The event that it means by this name.
    pub fn event(self, name: &str) -> Option<EventKind> {
        let mut all = EventKind::ALL.iter().copied();
        let native = || copilot::native_event(name).filter(|_| self == Self::Copilot);
        all.find(|&event| self.event_name(event) == Some(name))
            .or_else(native)
    }

    /// Its own name for one of Claude Code's tools.
    pub fn tool_name(self, tool: &str) -> &str {
        tools::by_our_name(self.dialect().tools, tool).map_or(tool, |it| it.theirs)
    }

    /// Whether a hook can have the person asked. Where it cannot, the runner denies instead.
    pub fn can_ask(self) -> bool {
        self.dialect().asks
    }

    fn dialect(self) -> &'static Dialect {
        match self {
            Self::Claude => &claude::DIALECT,
            Self::Codex => &codex::DIALECT,
            Self::Gemini => &gemini::DIALECT,
            Self::Copilot => &copilot::DIALECT,
            Self::Cursor => &editors::CURSOR,
            Self::VsCode => &editors::VS_CODE,
        }
    }

    /// Those with the plainest marks are asked first.
    pub(crate) fn of(payload: &Fields) -> Self {
        use Host::*;
        let mut hosts = [Cursor, VsCode, Gemini, Copilot, Codex].into_iter();
        let found = hosts.find(|host| (host.dialect().sent)(payload));
        found.unwrap_or_default()
    }

    /// Puts one of its payloads into Claude Code's terms.
    pub(crate) fn translate(self, payload: &mut Payload) {
        if let Some(event) = self.event(&payload.name) {
            payload.name = event.name().into();
        }
        (self.dialect().read)(payload);
        tools::translate(self.dialect().tools, &mut payload.fields);
    }

    /// A call that it has recorded, by Claude Code's name and arguments.
    pub(crate) fn read_call(self, name: &Value, input: &Value) -> (String, Value) {
        let call = [("tool_name", name), ("tool_input", input)];
        let fields = call.map(|(key, value)| (key.into(), value.clone()));
        let mut payload = Payload::new(self, String::new(), Fields::from_iter(fields));
        self.translate(&mut payload);
        let [name, input] = call.map(|(key, _)| payload.fields.remove(key).unwrap_or_default());
        (text_of(&name), input)
    }

    /// A call of one of Claude Code's tools, as this host would make it.
    pub(crate) fn spell_call(self, tool: &str, input: Fields) -> Fields {
        tools::spell_input(self.dialect().tools, tool, input)
    }

    fn heeds(self, event: EventKind, part: Heeds) -> bool {
        let mut offered = self.dialect().events.into_iter().flatten();
        offered.any(|it| it.0 == event && it.2.contains(&part))
    }
}

impl fmt::Display for Host {
    /// Its makers' name for it, such as `Gemini CLI`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.dialect().name)
    }
}

/// Who waits for an answer, and to what.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sender {
    /// `None` if the payload could not be read.
    pub(crate) host: Option<Host>,
    pub(crate) event: Option<EventKind>,
    /// Claude Code's name for the tool, in a tool event.
    pub(crate) tool: String,
}

impl Sender {
    /// The exit code and output that make the host act on an answer.
    pub(crate) fn respond(&self, mut answer: Parts) -> Response {
        let host = self.host.unwrap_or_default();
        safe_form::deny_before_halting(self.event, &mut answer);
        if let Some(event) = self.event.filter(|_| host.dialect().events.is_some()) {
            safe_form::adapt(host, event, &mut answer);
        }
        (host.dialect().write)(self, answer)
    }

    /// The arguments that the answer puts in the place of the agent's, in the host's spelling.
    fn updated_input(&self, answer: &mut Parts) -> Option<Fields> {
        let Value::Object(input) = answer.specific.remove("updatedInput")? else {
            return None;
        };
        Some(self.host?.spell_call(&self.tool, input))
    }
}

fn text<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str()
}

/// The last parts of the transcript's path, last first. The payload may come from another system.
fn transcript_parts(fields: &Fields) -> impl Iterator<Item = &str> {
    let path = text(fields, "transcript_path").unwrap_or_default();
    path.rsplit(['/', '\\'])
}

/// Gives a field our name too, unless the payload has one of that name.
fn copy(fields: &mut Fields, theirs: &str, ours: &str) {
    if let Some(value) = fields.get(theirs).filter(|_| !fields.contains_key(ours)) {
        fields.insert(ours.into(), value.clone());
    }
}
