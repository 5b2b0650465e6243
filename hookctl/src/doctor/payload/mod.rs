//! Hooks that read a field which their event does not have, and so never see what they judge.

mod jq;
mod program;
mod shell;
#[cfg(test)]
mod tests;

use hook_core::event::EventKind::{self, PostToolUse, PostToolUseFailure};
use hook_core::testing::Sample;

use super::source::{self, Source, regex};
use super::{matcher, source_warnings, tools};
use crate::diagnosis::{Diagnosis, misspelling_of};
use crate::scopes::{Hook, Scopes};

/// The keys from the top of the payload, such as `tool_input` and `command`.
type Path = Vec<String>;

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
pub fn check(hook: &Hook, scopes: &Scopes, sources: &[Source]) -> Option<Diagnosis> {
    let mut reads: Vec<_> = sources.iter().flat_map(reads_of).collect();
    for analysis in sources.iter().filter_map(Source::commands) {
        let keys = shell::searched_keys(&analysis).into_iter();
        reads.extend(keys.filter_map(|key| place_of(hook, key)));
    }
    let text = source::joined(sources);
    // The code may read a field in a way that is not followed here.
    let names = |key: &str| regex(&format!(r#"["'.]{key}\b"#)).is_match(&text);
    let mistake = |hook: &Hook, read: &Path| mistake(hook, read, names);
    // One script may serve several events, and read the fields of each.
    let has_same_command = |other: &&Hook| other.command().eq(hook.command());
    let siblings: Vec<_> = scopes.hooks.iter().filter(has_same_command).collect();
    let tells_events_apart = text.contains("hook_event_name") || text.contains("argv");
    let (read, meant) = reads.iter().find_map(|read| {
        let meant = mistake(hook, read)?;
        let is_for_another = meant.is_none()
            && (tells_events_apart || siblings.iter().any(|it| mistake(it, read).is_none()));
        // A hook that serves several hosts tries each one's spelling.
        let has_fallback = meant.as_ref().is_some_and(|meant| {
            let is_unfollowed =
                |key: &String| names(key) && !reads.iter().flatten().any(|it| it == key);
            reads.iter().any(|it| it.starts_with(meant)) || meant.iter().any(is_unfollowed)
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
        .any(|it| it.len() > 1 && mistake(hook, it).is_none());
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

/// Only what surely comes from standard input counts, so a read in an unusual form is missed.
fn reads_of(source: &Source) -> Vec<Path> {
    let mut paths = match source.commands() {
        Some(analysis) => shell::reads(&analysis),
        None => program::reads(source),
    };
    paths.retain(|path| !path.is_empty());
    paths
}

/// Where a search for this key expects it. A search finds a key at any depth.
fn place_of(hook: &Hook, key: String) -> Option<Path> {
    let is_an_input = meant_by(&key, tools::all_input_fields()).is_some();
    match hook.event {
        // A tool's response has keys of its own, `filePath` among them.
        PostToolUse if !key.starts_with("tool") => None,
        event if event.has_tool() && is_an_input => Some(vec!["tool_input".to_owned(), key]),
        _ => Some(vec![key]),
    }
}

/// `None` if the field may be there. Otherwise the path that was meant, if this hook has one.
fn mistake(hook: &Hook, read: &Path, names: impl Fn(&str) -> bool) -> Option<Option<Path>> {
    let fields = fields(hook.event);
    let fields = || fields.iter().map(String::as_str);
    let top = read.first()?.as_str();
    let in_input = |field: &str| vec!["tool_input".to_owned(), field.to_owned()];
    if top == "tool_input" && hook.event.has_tool() {
        let (field, (inputs, are_all)) = (read.get(1)?, input_fields(hook));
        let inputs = || inputs.iter().copied();
        return match meant_by(field, inputs()) {
            _ if inputs().any(|it| it == field) => None,
            // `path` is a guess at `file_path`, but also a field of other tools.
            Some(meant) if are_all || is_restyled(field, meant) => Some(Some(in_input(meant))),
            _ => (are_all && !inputs().any(names)).then_some(None),
        };
    }
    if fields().any(|field| field == top) {
        return None;
    }
    if let Some(meant) = meant_by(top, fields()) {
        return Some(Some(vec![meant.to_owned()]));
    }
    let common = || ["file_path", "command", "content", "new_string"].into_iter();
    let last = read.last()?;
    match common()
        .find(|it| it == last)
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

/// The known fields of the tools that the matcher selects, and whether they have no others.
fn input_fields(hook: &Hook) -> (Vec<&'static str>, bool) {
    let selected = matcher::selected(hook);
    let known = Vec::from_iter(selected.iter().filter_map(|it| tools::input_fields(it)));
    let are_all =
        !known.is_empty() && known.len() == selected.len() && !hook.matcher.contains("mcp");
    (known.into_iter().flatten().collect(), are_all)
}

fn meant_by<'a>(written: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let guess = GUESSES
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name == written));
    let guessed = guess.and_then(|(_, meant)| known.clone().find(|it| it == meant));
    guessed.or_else(|| known.clone().find(|it| is_restyled(written, it)))
}

/// Only another style of the same name counts: `agent_id` is no slip for `prompt_id`.
fn is_restyled(written: &str, known: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().replace('_', "");
    bare(written) == bare(known)
}
