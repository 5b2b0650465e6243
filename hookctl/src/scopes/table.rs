//! Reads a `hooks` table as the host does: event, group, handler.

use hook_core::event::EventKind;
use hook_core::settings::{Action, Handler};
use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use crate::diagnosis::{Diagnosis, Place, misspelling_of};
use hook_project::settings::Shape;

/// Rather than run without one of these hooks, the host drops the whole file.
const GATES: [EventKind; 3] = [
    EventKind::PreToolUse,
    EventKind::PreSkillShellCommand,
    EventKind::PermissionRequest,
];

const GROUP_EXAMPLE: &str = r#"[{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]"#;

const HANDLER_FIELDS: &[(&str, Shape)] = &[
    (
        "type",
        Shape::Word(&["command", "http", "mcp_tool", "prompt", "agent"]),
    ),
    ("command", Shape::Text),
    ("args", Shape::List),
    ("shell", Shape::Word(&["bash", "powershell"])),
    ("url", Shape::Url),
    ("if", Shape::Text),
    ("timeout", Shape::Positive),
    ("onFailure", Shape::Word(&["continue", "block"])),
    ("statusMessage", Shape::Text),
    ("once", Shape::Flag),
    ("async", Shape::Flag),
    ("asyncRewake", Shape::Flag),
];

/// A handler that the host accepts.
pub struct Row {
    pub event: EventKind,
    pub matcher: String,
    pub handler: Handler,
    pub place: Place,
    pub matcher_place: Place,
    pub condition_place: Place,
}

pub struct Table<'a> {
    document: &'a Document,
    pub rows: Vec<Row>,
    pub findings: Vec<Diagnosis>,
    /// Whether the host ignores the whole file.
    pub is_void: bool,
}

impl<'a> Table<'a> {
    /// Reads the table at a pointer, such as `/hooks`.
    pub fn read(document: &'a Document, pointer: &str) -> Self {
        let mut table = Self {
            document,
            rows: Vec::new(),
            findings: Vec::new(),
            is_void: false,
        };
        match document.value.pointer(pointer) {
            None | Some(Value::Null) => {}
            Some(Value::Object(events)) => {
                for (name, groups) in events {
                    table.event(&format!("{pointer}/{name}"), name, groups);
                }
            }
            Some(_) => table.findings.push(
                Diagnosis::fault(
                    "bad-shape",
                    document.place(pointer),
                    "`hooks` is not an object of events",
                )
                .effect("The host runs none of these hooks.")
                .fix(format!(
                    r#"Write "hooks": {{"PreToolUse": {GROUP_EXAMPLE}}}."#
                )),
            ),
        }
        table.events_outside(pointer);
        table
    }

    fn events_outside(&mut self, pointer: &str) {
        let keys = self
            .document
            .value
            .as_object()
            .into_iter()
            .flat_map(|top| top.iter());
        for (key, value) in keys {
            let place = self.document.place(&format!("/{key}"));
            if let Some(event) = EventKind::from_name(key) {
                let problem = format!("`{key}` stands outside `hooks`");
                self.refuse(
                    event,
                    Diagnosis::fault("bad-shape", place, problem)
                        .fix(r#"Move it into "hooks": {…}."#),
                );
            } else if pointer == "/hooks"
                && value.is_object()
                && misspelling_of(key, ["hooks"]).is_some()
            {
                let finding =
                    Diagnosis::fault("bad-shape", place, format!("`{key}` is not a setting"));
                self.findings.push(
                    finding
                        .effect("The host runs none of these hooks.")
                        .fix("Write `hooks`."),
                );
            }
        }
    }

    fn event(&mut self, pointer: &str, name: &str, groups: &Value) {
        let place = self.document.place(pointer);
        let Some(event) = EventKind::from_name(name) else {
            // People keep notes here, under keys such as `_comment`.
            let is_near = misspelling_of(name, EventKind::ALL.iter().map(|it| it.name())).is_some();
            let first = groups.get(0).unwrap_or(groups);
            let holds_hooks = first.is_object() || is_near && first.is_string();
            self.findings
                .extend(holds_hooks.then(|| unknown_event(place, name)));
            return;
        };
        match groups {
            Value::Null => {}
            Value::Array(groups) => {
                for (index, group) in groups.iter().enumerate() {
                    self.group(&format!("{pointer}/{index}"), event, group);
                }
            }
            _ => {
                let finding = Diagnosis::fault(
                    "bad-shape",
                    place,
                    format!("`{name}` is not a list of groups"),
                );
                self.refuse(event, finding.fix(format!("Write {GROUP_EXAMPLE}.")));
            }
        }
    }

    fn group(&mut self, pointer: &str, event: EventKind, group: &Value) {
        let place = self.document.place(pointer);
        let matcher_place = self.document.place(&format!("{pointer}/matcher"));
        let Some(handlers) = group["hooks"].as_array() else {
            let is_handler = group.is_string()
                || ["type", "command"]
                    .iter()
                    .any(|key| group.get(key).is_some());
            let finding = if is_handler {
                Diagnosis::fault(
                    "handler-outside-group",
                    place,
                    format!("a handler stands straight under `{event}`"),
                )
            } else {
                Diagnosis::fault(
                    "bad-shape",
                    place,
                    format!("a group of `{event}` has no `hooks` list"),
                )
            };
            return self.refuse(event, finding.fix(format!("Write {GROUP_EXAMPLE}.")));
        };
        if group
            .get("matcher")
            .is_some_and(|matcher| !matcher.is_string())
        {
            let finding = Diagnosis::fault("bad-shape", matcher_place, "`matcher` is not a string");
            return self.refuse(
                event,
                finding.fix(r#"Write it as "Edit|Write", or leave it out."#),
            );
        }
        self.stray_keys(
            pointer,
            group,
            &["matcher", "hooks"],
            &["if", "timeout", "onFailure"],
        );
        for (index, handler) in handlers.iter().enumerate() {
            let pointer = format!("{pointer}/hooks/{index}");
            match self.handler(&pointer, handler) {
                Err(finding) => self.refuse(event, *finding),
                Ok(handler) => {
                    let is_command = matches!(handler.action, Action::Command { .. });
                    let main_field = if is_command { "command" } else { "type" };
                    self.rows.push(Row {
                        event,
                        matcher: group["matcher"].as_str().unwrap_or_default().to_owned(),
                        handler,
                        place: self.document.place(&format!("{pointer}/{main_field}")),
                        matcher_place: matcher_place.clone(),
                        condition_place: self.document.place(&format!("{pointer}/if")),
                    });
                }
            }
        }
    }

    fn handler(&mut self, pointer: &str, handler: &Value) -> Result<Handler, Box<Diagnosis>> {
        for (field, shape) in HANDLER_FIELDS {
            if let Some(value) = handler.get(field).filter(|value| !shape.fits(value)) {
                let place = self.document.place(&format!("{pointer}/{field}"));
                let finding =
                    Diagnosis::fault("bad-handler", place, format!("`{field}` is {value}"));
                return Err(finding.fix(format!("Make it {shape}.")).into());
            }
        }
        let known: Vec<_> = HANDLER_FIELDS.iter().map(|(field, _)| *field).collect();
        self.stray_keys(pointer, handler, &known, &["matcher"]);
        Handler::deserialize(handler).map_err(|cause| {
            let problem = format!("the handler is not valid: {cause}");
            let finding = Diagnosis::fault("bad-handler", self.document.place(pointer), problem);
            finding
                .fix(r#"Write it as {"type": "command", "command": "…"}."#)
                .into()
        })
    }

    /// Keys that were meant to do something: misspelt ones, and those of the other level.
    fn stray_keys(&mut self, pointer: &str, object: &Value, known: &[&str], misplaced: &[&str]) {
        for key in object
            .as_object()
            .into_iter()
            .flat_map(|object| object.keys())
        {
            let fix = match misspelling_of(key, known.iter().copied()) {
                _ if key != "timeout" && key.starts_with("timeout") => {
                    "Give the handler a `timeout`, in seconds.".to_owned()
                }
                Some(meant) => format!("Write `{meant}`."),
                None if misplaced.contains(&key.as_str()) => {
                    "`matcher` belongs to the group, and all else to a handler.".to_owned()
                }
                None => continue,
            };
            let place = self.document.place(&format!("{pointer}/{key}"));
            let finding =
                Diagnosis::warning("ignored-key", place, format!("`{key}` means nothing here"));
            self.findings.push(
                finding
                    .effect("The hook runs as if the key were not there.")
                    .fix(fix),
            );
        }
    }

    fn refuse(&mut self, event: EventKind, finding: Diagnosis) {
        let voids = GATES.contains(&event);
        self.is_void |= voids;
        self.findings.push(finding.effect(if voids {
            format!("For a broken {event} entry the host drops every hook of this file.")
        } else {
            "The host skips this entry, so it never runs.".to_owned()
        }));
    }
}

fn unknown_event(place: Place, name: &str) -> Diagnosis {
    let names = || EventKind::ALL.iter().map(|event| event.name());
    let guess =
        misspelling_of(name, names()).or_else(|| hook_project::config::closest(name, names()));
    let fix = match guess {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("Use one of {}.", names().collect::<Vec<_>>().join(", ")),
    };
    Diagnosis::fault("unknown-event", place, format!("`{name}` is not an event"))
        .effect("The host never runs these hooks.")
        .fix(fix)
}
