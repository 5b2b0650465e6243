//! Shows a patch to a policy one file at a time, as the calls that Claude Code would have made.

use serde_json::json;

use crate::tool::Tool;
use crate::{Answer, Decision, Event};

/// One event for each file, if the event is about a patch that names any.
pub(crate) fn split<E: Event>(event: &E) -> Option<Vec<E>> {
    let Tool::Patch(patch) = crate::event::tool_of(event)? else {
        return None;
    };
    let (name, mut shared) = event.write();
    shared.remove("tool_input");
    let has_run = shared.remove("tool_response").is_some();
    let files = patch.files();
    let calls = files.iter().flat_map(|it| it.as_calls(&event.common().cwd));
    let events = calls.map(|(tool, input)| {
        let mut fields = shared.clone();
        if has_run {
            let response = json!({"filePath": input["file_path"]});
            fields.insert("tool_response".into(), response);
        }
        fields.insert("tool_name".into(), tool.into());
        fields.insert("tool_input".into(), input);
        E::read(name, fields).ok()
    });
    events
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
}

/// The answer to a whole patch, from those to its files.
pub(crate) fn join<E: Event>(answers: impl Iterator<Item = Answer<E>>) -> Answer<E> {
    let (mut joined, mut previous) = (Answer::no_opinion(), None);
    let mut all_allow = true;
    for answer in answers {
        all_allow &= answer.decision() == Some(Decision::Allow);
        if previous.as_ref() != Some(&answer) {
            previous = Some(answer.clone());
            joined = joined.merge(answer);
        }
    }
    let parts = &mut joined.parts;
    if parts.specific.remove("updatedInput").is_some() {
        let reason = "A hook would change the arguments for a file of this patch, which it cannot \
                      do inside a patch. Tell the person.";
        return joined.merge(Answer::decide(Decision::Deny, reason.into()));
    }
    // Allowing one file says nothing about the others.
    if parts.decision == Some(Decision::Allow) && !all_allow {
        (parts.decision, parts.decided_by) = (None, None);
    }
    joined
}
