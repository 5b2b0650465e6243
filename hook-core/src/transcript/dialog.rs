//! What the person typed into one of the host's dialogs: a permission prompt, a plan or a question.

use serde_json::Value;

use super::{Human, Kind, PlanApproved, Typed};

/// How the result of a call begins that the person refused.
const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";
const REFUSAL_REASON: &str = "To tell you how to proceed, the user said:\n";

/// What the host gives as the reason when the person leaves the agent's questions to talk instead.
const LEFT_QUESTIONS: [&str; 2] = [
    "The user wants to clarify these questions.",
    "The user has indicated they have provided enough answers",
];

/// How the prompt begins that the host writes when a plan is approved with a cleared context.
const PLAN: &str = "Implement the following plan:";
const PLAN_SOURCE: &str = "read the full transcript at: ";
const PLAN_FEEDBACK: &str = "\n\nUser feedback on this plan: ";

/// What the host puts in place of an answer.
const NO_ANSWERS: [&str; 2] = ["[No preference]", "(notes only)"];

pub(super) fn words(text: &str, typed: Typed) -> Option<Kind> {
    let text = text.trim().to_owned();
    (!text.is_empty()).then_some(Kind::Human(Human { text, typed }))
}

pub(super) fn is_refusal(error: &str) -> bool {
    error.starts_with(REFUSAL)
}

/// The reason for a refusal, unless the host wrote it.
pub(super) fn rejection(reason: &str) -> Option<Kind> {
    let is_the_hosts = LEFT_QUESTIONS.iter().any(|own| reason.starts_with(own));
    words(reason, Typed::Rejection).filter(|_| !is_the_hosts)
}

/// Older transcripts hold the reason for a refusal only in what the agent read.
pub(super) fn reason_in(refusal: &str) -> Option<&str> {
    let (_, reason) = refusal.split_once(REFUSAL_REASON)?;
    reason.split("\n\n<system-reminder>").next()
}

/// The entries of a prompt that starts an approved plan, or nothing for any other prompt. The plan
/// is the agent's text. Older transcripts have no `feedback` field.
pub(super) fn plan(prompt: &str, feedback: Option<String>) -> Option<Vec<Kind>> {
    let rest = prompt.strip_prefix(PLAN)?;
    // A person may open a sentence of their own with the same words.
    if feedback.is_none() && !rest.starts_with(['\n', '\r']) {
        return None;
    }
    let source = rest.rsplit_once(PLAN_SOURCE).map(|(_, after)| after);
    let in_text = source.unwrap_or(rest).split_once(PLAN_FEEDBACK);
    let feedback = feedback.as_deref().or(in_text.map(|(_, text)| text));
    let approved = Kind::PlanApproved(PlanApproved {
        file: None,
        planned_in: source
            .and_then(|after| after.lines().next())
            .map(Into::into),
    });
    let feedback = feedback.and_then(|text| words(text, Typed::PlanFeedback));
    Some([approved].into_iter().chain(feedback).collect())
}

/// What the person wrote in reply to the agent's questions. An option that they picked is in the
/// agent's words.
pub(super) fn typed_answers(details: &Value) -> Vec<Kind> {
    let mut texts = Vec::new();
    for (question, answer) in details["answers"].as_object().into_iter().flatten() {
        let annotation = &details["annotations"][question];
        let mut questions = details["questions"].as_array().into_iter().flatten();
        let asked = questions.find(|asked| asked["question"] == **question);
        let options = asked.and_then(|asked| asked["options"].as_array());
        let labels = options.into_iter().flatten();
        let labels: Vec<_> = labels
            .filter_map(|option| option["label"].as_str())
            .collect();
        let is_multiple = asked.is_some_and(|asked| asked["multiSelect"] == true);
        let answer = answer.as_str().filter(|answer| {
            annotation["unanswered"].is_null()
                && details["afkTimeoutMs"].is_null()
                && !NO_ANSWERS.contains(answer)
        });
        texts.extend(answer.map(|answer| without_picks(answer, &labels, is_multiple)));
        texts.extend(annotation["notes"].as_str());
    }
    texts.extend(details["response"].as_str());
    // Some versions of the host give a typed answer as its own note too.
    texts.dedup();
    let texts = texts.into_iter();
    texts
        .filter_map(|text| words(text, Typed::Answer))
        .collect()
}

/// Several picks are joined by commas, and typed text comes after them.
fn without_picks<'a>(mut answer: &'a str, labels: &[&str], is_multiple: bool) -> &'a str {
    while !labels.contains(&answer) {
        let mut rests = labels.iter().filter(|_| is_multiple);
        match rests.find_map(|label| answer.strip_prefix(label)?.strip_prefix(", ")) {
            Some(rest) => answer = rest,
            None => return answer,
        }
    }
    ""
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Transcript;
    use super::*;

    fn typed(row: Value) -> Vec<(Typed, String)> {
        let line = format!("{row}\n");
        let kinds = Transcript::new(line.as_bytes()).map(|entry| entry.unwrap().kind);
        let words = kinds.filter_map(|kind| match kind {
            Kind::Human(human) => Some((human.typed, human.text)),
            _ => None,
        });
        words.collect()
    }

    #[test]
    fn a_note_on_an_approval_is_the_persons_and_the_hosts_own_notes_are_not() {
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "ok"});
        for (text, is_theirs) in [
            ("always lint after", true),
            ("Tool loaded.", false),
            ("<system-reminder>Be brief.</system-reminder>", false),
            ("[Request interrupted by user for tool use]", false),
        ] {
            let content = json!([result, {"type": "text", "text": text}]);
            let expected = is_theirs.then(|| (Typed::Approval, text.to_owned()));
            let row = json!({"type": "user", "message": {"content": content}});
            assert_eq!(typed(row), Vec::from_iter(expected));
        }
    }

    #[test]
    fn what_the_host_writes_in_the_persons_place_is_not_theirs() {
        let row = |content: Value| json!({"type": "user", "message": {"content": content}});
        let refusal = |reason: &str| {
            let text = format!("{REFUSAL} {REFUSAL_REASON}{reason}");
            row(json!([{"type": "tool_result", "is_error": true, "content": text}]))
        };
        assert_eq!(typed(refusal("ask me later")).len(), 1);
        let left = "The user wants to clarify these questions.\nQuestions asked:\n- \"Use mocks?\"";
        assert_eq!(typed(refusal(left)), []);
        assert_eq!(
            typed(row("Operation stopped by hook: never push".into())),
            []
        );
    }

    #[test]
    fn of_an_approved_plan_only_the_feedback_is_the_persons() {
        let plan = "Implement the following plan:\n\n# Plan\nNever use mocks.\n\nIf you need \
            details, read the full transcript at: /home/jo/a b.jsonl";
        let with_feedback = format!("{plan}\n\nUser feedback on this plan: keep the old api");
        let feedback = [(Typed::PlanFeedback, "keep the old api".to_owned())];
        let row = |text: &str| json!({"type": "user", "message": {"content": text}});
        assert_eq!(typed(row(plan)), []);
        assert_eq!(typed(row(&with_feedback)), feedback);

        let mut present = row(&with_feedback);
        present["origin"] = json!({"kind": "auto-continuation"});
        present["planContent"] = "# Plan".into();
        present["planFeedback"] = "keep the old api".into();
        assert_eq!(typed(present), feedback);
        assert_eq!(
            typed(row("Implement the following plan: a, then b")).len(),
            1
        );
    }

    #[test]
    fn a_typed_answer_is_the_persons_and_a_picked_one_is_not() {
        let options = json!([{"label": "Redis"}, {"label": "Disk, local"}]);
        for (answer, is_multiple, expected) in [
            ("Redis", false, None),
            ("Redis, but cache it", false, Some("Redis, but cache it")),
            ("Redis, Disk, local", true, None),
            ("Redis, never sqlite", true, Some("never sqlite")),
            ("[No preference]", false, None),
        ] {
            let asked =
                json!({"question": "Which?", "options": options, "multiSelect": is_multiple});
            let row = json!({
                "type": "user",
                "message": {"content": [{"type": "tool_result", "tool_use_id": "t"}]},
                "toolUseResult": {
                    "questions": [asked],
                    "answers": {"Which?": answer},
                    "annotations": {"Which?": {"notes": expected}},
                },
            });
            let expected = expected.map(|text| (Typed::Answer, text.to_owned()));
            assert_eq!(typed(row), Vec::from_iter(expected), "{answer}");
        }
    }
}
