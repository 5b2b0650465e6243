//! Hooks that read a field which their event does not have, and so never see what they judge.

mod reads;

use hook_core::event::EventKind::{self, PostToolUse, PostToolUseFailure};
use hook_core::testing::Sample;

use self::reads::Path;
use super::{matcher, source_warnings, tools};
use crate::diagnosis::{Diagnosis, misspelling_of};
use crate::scopes::{Hook, Scopes};

/// Fields that only some events have.
const OF_OTHER_EVENTS: [&str; 5] = [
    "tool_name",
    "tool_input",
    "tool_response",
    "prompt",
    "stop_hook_active",
];

/// Names that get passed around, and the field that they stand for.
const GUESSES: [(&str, &str); 6] = [
    ("tool", "tool_name"),
    (
        "input parameters params arguments args tool_args",
        "tool_input",
    ),
    ("tool_output tool_result output", "tool_response"),
    ("user_prompt user_message message", "prompt"),
    ("path file filename", "file_path"),
    ("cmd", "command"),
];

/// `sources` are the command line and the scripts that it starts.
pub fn check(hook: &Hook, scopes: &Scopes, sources: &[String]) -> Option<Diagnosis> {
    let reads: Vec<_> = sources.iter().flat_map(|code| reads::of(code)).collect();
    let text = sources.join("\n");
    // One script may serve several events, and read the fields of each.
    let has_same_command = |other: &&Hook| other.command().eq(hook.command());
    let siblings: Vec<_> = scopes.hooks.iter().filter(has_same_command).collect();
    let tells_events_apart = text.contains("hook_event_name") || text.contains("argv");
    let (read, meant) = reads.iter().find_map(|read| {
        let meant = mistake(hook, read, &reads)?;
        let is_for_another = meant.is_none()
            && (tells_events_apart
                || siblings
                    .iter()
                    .any(|it| mistake(it, read, &reads).is_none()));
        // A hook that serves several hosts tries each one's spelling.
        let has_fallback = meant.as_ref().is_some_and(|meant| {
            let is_unparsed = |key: &String| {
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == key)
                    && !reads.iter().flatten().any(|it| it == key)
            };
            reads.iter().any(|it| it.starts_with(meant)) || meant.first().is_some_and(is_unparsed)
        });
        (!is_for_another && !has_fallback).then_some((read, meant))
    })?;
    let problem = format!(
        "the hook reads `.{}`, which is not in its {} payload",
        read.join("."),
        hook.event
    );
    let decides = hook.event.can_veto()
        && !matches!(hook.event, PostToolUse | PostToolUseFailure)
        && source_warnings::can_block(&text);
    // A hook that also reads the call properly may still work.
    let sees_the_call = reads
        .iter()
        .any(|it| it.len() > 1 && mistake(hook, it, &reads).is_none());
    let fix = match meant {
        Some(meant) => format!("Read `.{}`.", meant.join(".")),
        None => "Register it for an event and a matcher that have this field.".to_owned(),
    };
    let finding = Diagnosis::warning("missing-field", hook.place.clone(), problem);
    Some(
        finding
            .fault_if(decides && !sees_the_call)
            .effect("The value is always empty, so whatever depends on it never changes.")
            .fix(fix),
    )
}

/// `None` if the field may be there. Otherwise the path that was meant, if this hook has one.
fn mistake(hook: &Hook, read: &Path, all: &[Path]) -> Option<Option<Path>> {
    let fields = fields(hook.event);
    let fields = || fields.iter().map(String::as_str);
    let top = read.first()?.as_str();
    let inputs = input_fields(hook);
    let in_input = |field: &str| vec!["tool_input".to_owned(), field.to_owned()];
    if top == "tool_input" && hook.event.has_tool() {
        let (field, inputs) = (read.get(1)?, inputs?);
        if inputs.contains(&field.as_str()) {
            return None;
        }
        let has_any = all
            .iter()
            .any(|it| it[0] == top && it.get(1).is_some_and(|it| inputs.contains(&it.as_str())));
        return match meant_by(field, inputs.iter().copied()) {
            Some(meant) => Some(Some(in_input(meant))),
            None => (!has_any && tools::is_input_field(field)).then_some(None),
        };
    }
    if fields().any(|field| field == top) {
        return None;
    }
    if let Some(meant) = meant_by(top, fields()) {
        return Some(Some(vec![meant.to_owned()]));
    }
    let common = || ["file_path", "command", "content", "new_string"].into_iter();
    match common()
        .find(|it| *it == top)
        .or_else(|| misspelling_of(top, common()))
    {
        Some(field) => Some(hook.event.has_tool().then(|| in_input(field))),
        None => (OF_OTHER_EVENTS.contains(&top) || misspelling_of(top, OF_OTHER_EVENTS).is_some())
            .then_some(None),
    }
}

fn fields(event: EventKind) -> Vec<String> {
    let sample = Sample::of(event).json();
    let fields = sample.as_object().into_iter().flatten();
    fields.map(|(name, _)| name.clone()).collect()
}

/// `None` unless the matcher names only tools whose fields are known.
fn input_fields(hook: &Hook) -> Option<Vec<&'static str>> {
    let mut all = Vec::new();
    for tool in matcher::selected(hook) {
        all.extend(tools::input_fields(&tool)?);
    }
    (!all.is_empty() && !hook.matcher.contains("mcp")).then_some(all)
}

fn meant_by<'a>(written: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let guess = GUESSES
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name == written));
    let guessed = guess.and_then(|(_, meant)| known.clone().find(|it| it == meant));
    // Only another style of the same name counts: `agent_id` is no slip for `prompt_id`.
    let bare = |name: &str| name.to_lowercase().replace('_', "");
    guessed.or_else(|| known.clone().find(|it| bare(it) == bare(written)))
}
