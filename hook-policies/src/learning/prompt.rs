//! What the worker sends. `prompt.md` holds the instructions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hook_project::excerpt;
use hook_project::mask::mask;
use serde_json::{Value, json};

use super::ledger::{Runs, Undone};
use super::lessons::Lesson;
use super::observation::Observation;
use super::target::Targets;
use super::wording;

pub(super) const INSTRUCTIONS: &str = include_str!("prompt.md");

/// With these limits 20 sessions come to at most about 80,000 tokens.
const CHARACTERS_A_SESSION: usize = 10_000;
const REFUSALS_A_SESSION: usize = 10;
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
) -> Value {
    let session = |session: &Observation| {
        let agents: BTreeSet<_> = session
            .agents_run
            .iter()
            .map(|run| safe(&run.r#type))
            .collect();
        let agents = agents.into_iter().map(|name| json!({"type": name}));
        let (numbers, messages): (Vec<_>, Vec<_>) = messages(session).into_iter().unzip();
        let refused = last(&session.refused_calls, REFUSALS_A_SESSION).filter_map(|refused| {
            let next = numbers
                .iter()
                .position(|number| *number == refused.message)?;
            Some(json!({"agent_tried": safe(&refused.call), "before_human_message": next}))
        });
        let skills = session.skills_read.iter().map(|name| safe(name));
        json!({
            "session_id": safe(&session.session_id),
            "ts": session.ts,
            "new": runs.is_new(session),
            "human_messages": messages,
            "refused_calls_not_by_the_person": Value::from_iter(refused),
            "agents_run": Value::from_iter(agents),
            "skills_read": Value::from_iter(skills),
        })
    };
    let lesson = |lesson: &Lesson| json!({"id": lesson.id, "target": lesson.target, "rule": safe(&lesson.rule)});
    let undone = last(&undone.0, MOST_LESSONS).map(|lesson| safe(&lesson.rule));
    json!({
        "sessions": Value::from_iter(sessions.iter().map(session)),
        "lessons": Value::from_iter(last(lessons, MOST_LESSONS).map(lesson)),
        "undone": Value::from_iter(undone),
        "targets": targets.all().collect::<Vec<_>>(),
    })
}

/// People write into these files too, so what they hold is masked once more.
fn safe(text: &str) -> String {
    excerpt::start(&mask(text), LONGEST_TEXT).into_owned()
}

fn last<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items.iter().skip(items.len().saturating_sub(count))
}

/// A session's messages in order, with their numbers. Of too many, corrections and then the latest are sent.
fn messages(session: &Observation) -> Vec<(usize, String)> {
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
    chosen
}
