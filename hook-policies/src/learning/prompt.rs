//! What the worker sends. `prompt.md` holds the instructions.

use std::cmp::Reverse;

use hook_project::excerpt;
use hook_project::mask::mask;
use serde_json::{Value, json};

use super::ledger::{Runs, Undone};
use super::lessons::Lesson;
use super::observation::Observation;
use super::target::Targets;
use super::wording;

pub(super) const INSTRUCTIONS: &str = include_str!("prompt.md");

/// How JSON may spell `@`. The host would attach the file that an `@path` in its prompt names,
/// tools or no tools.
pub(super) const ESCAPED_AT: &str = "\\u0040";

/// With these limits 20 sessions come to at most about 80,000 tokens.
const CHARACTERS_A_SESSION: usize = 10_000;
const AGENTS_A_SESSION: usize = 10;
const MOST_LESSONS: usize = 200;
const LONGEST_TEXT: usize = 400;

/// The shape of the answer. Limits are left to the review: the host would answer a breach by
/// asking the model again, at the person's cost.
pub(super) fn schema() -> Value {
    let text = json!({"type": "string"});
    let quotes = json!({"type": "array", "items": text});
    let list = |properties: Value, required: &[&str]| {
        let item = json!({"type": "object", "properties": properties, "required": required});
        json!({"type": "array", "items": item})
    };
    let lessons = list(
        json!({"rule": text, "target": text, "quotes": quotes}),
        &["rule", "target", "quotes"],
    );
    let remarks = list(json!({"id": text, "quotes": quotes}), &["id", "quotes"]);
    json!({
        "type": "object",
        "properties": {"lessons": lessons, "repeated": remarks, "contradicted": remarks},
        "required": ["lessons"],
    })
}

pub(super) fn message(
    sessions: &[Observation],
    runs: &Runs,
    lessons: &[Lesson],
    undone: &Undone,
    targets: &Targets,
) -> String {
    let session = |session: &Observation| {
        let agents = last(&session.agents_run, AGENTS_A_SESSION).map(|run| {
            json!({
                "type": safe(&run.r#type),
                "prompt_preview": safe(&run.prompt_preview),
                "output_preview": safe(&run.output_preview),
            })
        });
        let skills = session.skills_read.iter().map(|name| safe(name));
        json!({
            "session_id": safe(&session.session_id),
            "ts": session.ts,
            "new": runs.is_new(session),
            "human_messages": messages(session),
            "agents_run": Value::from_iter(agents),
            "skills_read": Value::from_iter(skills),
        })
    };
    let lesson = |lesson: &Lesson| json!({"id": lesson.id, "target": lesson.target, "rule": safe(&lesson.rule)});
    let undone = last(&undone.0, MOST_LESSONS).map(|lesson| safe(&lesson.rule));
    let message = json!({
        "sessions": Value::from_iter(sessions.iter().map(session)),
        "lessons": Value::from_iter(last(lessons, MOST_LESSONS).map(lesson)),
        "undone": Value::from_iter(undone),
        "targets": targets.all().collect::<Vec<_>>(),
    });
    message.to_string().replace('@', ESCAPED_AT)
}

/// People write into these files too, so what they hold is masked once more.
fn safe(text: &str) -> String {
    excerpt::start(&mask(text), LONGEST_TEXT).into_owned()
}

fn last<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items.iter().skip(items.len().saturating_sub(count))
}

/// A session's messages in order. Of too many, corrections and then the latest are sent.
fn messages(session: &Observation) -> Vec<String> {
    let mut chosen: Vec<_> = session
        .numbered()
        .map(|(number, text)| (number, safe(text)))
        .collect();
    chosen.sort_by_cached_key(|(number, text)| Reverse((wording::corrects(text), *number)));
    let mut used = 0;
    chosen.retain(|(_, text)| {
        used += text.chars().count();
        used <= CHARACTERS_A_SESSION
    });
    chosen.sort();
    chosen.into_iter().map(|(_, text)| text).collect()
}
