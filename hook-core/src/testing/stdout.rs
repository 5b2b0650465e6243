//! How the host reads what a hook prints.

use serde_json::{Map, Value};

use super::Flaw;
use super::habits::Habits;
use crate::event::EventKind;

const SPECIFIC: &str = "hookSpecificOutput";
const COMMON: &[&str] = &[
    "continue",
    "stopReason",
    "suppressOutput",
    "decision",
    "reason",
    "systemMessage",
    "terminalSequence",
    SPECIFIC,
];

/// A hook's stdout.
#[derive(Debug)]
pub(super) enum Printed<'a> {
    Nothing,
    /// Plain text. `hides_answer` if there is a JSON answer in it that the host does not see.
    Text {
        text: &'a str,
        hides_answer: bool,
    },
    /// An answer that the host accepts.
    Answer(Value),
    /// An answer that the host refuses, which counts as a failure of the hook.
    Void(Flaw),
}

impl<'a> Printed<'a> {
    pub(super) fn read(event: EventKind, stdout: &'a str) -> Self {
        let text = stdout.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.is_empty() {
            return Self::Nothing;
        }
        let hides_answer = || holds_answer(text);
        if !(text.starts_with('{') && text.ends_with('}')) {
            return Self::Text {
                text,
                hides_answer: hides_answer(),
            };
        }
        let is_json =
            |line: &str| line.trim().is_empty() || serde_json::from_str::<Value>(line).is_ok();
        match serde_json::from_str(text) {
            Ok(answer) => {
                validate(event, &answer).map_or_else(Self::Void, |()| Self::Answer(answer))
            }
            Err(_) if hides_answer() => Self::Void(Flaw::StrayOutput),
            Err(_) if text.lines().all(is_json) => Self::Text {
                text,
                hides_answer: false,
            },
            Err(error) => Self::Void(Flaw::BrokenJson(error.to_string())),
        }
    }
}

/// Whether a line of the text begins an object with one of the fields of an answer.
pub(super) fn holds_answer(text: &str) -> bool {
    let starts = text.match_indices('{').map(|(at, _)| at);
    starts
        .filter(|&at| at == 0 || text[..at].ends_with('\n'))
        .any(|at| {
            let mut objects =
                serde_json::Deserializer::from_str(&text[at..]).into_iter::<Map<_, _>>();
            let object = objects.next().and_then(Result::ok);
            object.is_some_and(|object| {
                let mut fields = COMMON.iter().chain(&["permissionDecision"]);
                fields.any(|field| object.contains_key(*field))
            })
        })
}

fn validate(event: EventKind, answer: &Value) -> Result<(), Flaw> {
    COMMON
        .iter()
        .try_for_each(|field| check(answer, field, common_shape(field)))?;
    let Some(specific) = answer.get(SPECIFIC) else {
        return Ok(());
    };
    let Some(fields) = Habits::of(event).fields else {
        let is_context = specific.get("additionalContext").is_some();
        return Err(if is_context {
            Flaw::ContextIgnored
        } else {
            Flaw::NoSpecificOutput
        });
    };
    match specific.get("hookEventName") {
        None => return Err(Flaw::NoEventName),
        Some(name) if name != event.name() => return Err(Flaw::WrongEventName(name.to_string())),
        Some(_) => {}
    }
    fields
        .iter()
        .try_for_each(|field| check(specific, field, specific_shape(event, field)))?;
    if event == EventKind::PermissionRequest {
        let decision = &specific["decision"];
        let behavior = Shape::Word(&["allow", "deny"]);
        if !behavior.fits(&decision["behavior"]) {
            return Err(behavior.flaw("decision.behavior"));
        }
        if decision["behavior"] == "deny" {
            check(decision, "message", Shape::Text)?;
            check(decision, "interrupt", Shape::Flag)?;
        } else {
            check(decision, "updatedInput", Shape::Object)?;
            check(decision, "updatedPermissions", Shape::List)?;
        }
    }
    Ok(())
}

/// The fields that the host passes over, although the hook surely meant something by them.
pub(super) fn unread_fields(habits: Habits, answer: &Value) -> Vec<Flaw> {
    let specific = &answer[SPECIFIC];
    let takes = |field: &str| habits.fields.is_some_and(|fields| fields.contains(&field));
    let mut flaws = Vec::new();
    for field in ["permissionDecision", "additionalContext", "updatedInput"] {
        let (outside, inside) = (answer.get(field).is_some(), specific.get(field).is_some());
        if takes(field) {
            flaws.extend((outside && !inside).then(|| Flaw::Misplaced(field.to_owned())));
        } else if field == "additionalContext" {
            flaws.extend((outside || inside).then_some(Flaw::ContextIgnored));
        } else {
            flaws.extend((outside || inside).then(|| Flaw::DecisionIgnored(format!("`{field}`"))));
        }
    }
    for field in ["decision", "continue", "systemMessage"] {
        if specific.get(field).is_some() && answer.get(field).is_none() && !takes(field) {
            flaws.push(Flaw::Misplaced(field.to_owned()));
        }
    }
    flaws
}

#[derive(Clone, Copy)]
enum Shape {
    Any,
    Text,
    Flag,
    List,
    Object,
    Word(&'static [&'static str]),
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Text => value.is_string(),
            Self::Flag => value.is_boolean(),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
            Self::Word(words) => words.iter().any(|word| value == word),
        }
    }

    fn flaw(self, field: &str) -> Flaw {
        let expected = match self {
            Self::Any => "a value".to_owned(),
            Self::Text => "a string".to_owned(),
            Self::Flag => "true or false".to_owned(),
            Self::List => "a list".to_owned(),
            Self::Object => "an object".to_owned(),
            Self::Word(words) => format!("one of {}", words.join(", ")),
        };
        Flaw::Invalid {
            field: field.to_owned(),
            expected,
        }
    }
}

fn common_shape(field: &str) -> Shape {
    match field {
        "continue" | "suppressOutput" => Shape::Flag,
        "decision" => Shape::Word(&["approve", "block"]),
        SPECIFIC => Shape::Object,
        _ => Shape::Text,
    }
}

fn specific_shape(event: EventKind, field: &str) -> Shape {
    match field {
        "permissionDecision" if event == EventKind::PreModelSwitch => {
            Shape::Word(&["allow", "deny", "ask"])
        }
        "permissionDecision" => Shape::Word(&["allow", "deny", "ask", "defer"]),
        "action" => Shape::Word(&["accept", "decline", "cancel"]),
        "retry" | "suppressOriginalPrompt" | "reloadSkills" => Shape::Flag,
        "updatedInput" | "decision" | "content" => Shape::Object,
        "watchPaths" => Shape::List,
        "updatedToolOutput" | "updatedMCPToolOutput" => Shape::Any,
        _ => Shape::Text,
    }
}

fn check(object: &Value, field: &str, shape: Shape) -> Result<(), Flaw> {
    match object.get(field).filter(|value| !shape.fits(value)) {
        None => Ok(()),
        Some(Value::Null) => Err(Flaw::Null(field.to_owned())),
        Some(_) => Err(shape.flaw(field)),
    }
}
