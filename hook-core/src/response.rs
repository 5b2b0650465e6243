//! From an answer to the exit code and output that make the host act on it.

use std::borrow::Cow;

use serde_json::Value;

use crate::Decision;
use crate::answer::Parts;
use crate::event::record::Fields;
use crate::event::{EventKind, Veto};

/// The most text that the host passes on whole, in UTF-16 units. It swaps a longer context, reason
/// or message for a preview, so the runner cuts each to this length and says that it did.
pub const TEXT_LIMIT: usize = 10_000;

/// What a hook process gives back to the host.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The exit code.
    pub exit_code: u8,
    /// One line of JSON, or nothing. An HTTP hook sends it as the body.
    pub stdout: String,
    /// The reason, when the exit code carries the decision.
    pub stderr: String,
}

impl Response {
    pub(crate) fn new(kind: Option<EventKind>, mut answer: Parts) -> Self {
        let veto = kind.map_or(Veto::None, EventKind::veto);
        // Left to itself, the host runs the call first and halts afterwards.
        if let Some(reason) = &answer.halt
            && veto == Veto::Gate
            && answer.decision != Some(Decision::Deny)
        {
            answer.decision = Some(Decision::Deny);
            answer.reason.clone_from(reason);
        }
        let reason = clip(&answer.reason, TEXT_LIMIT);
        let mut output = Fields::new();
        let mut specific = answer.specific;

        if let Some(decision) = answer.decision {
            let mut details = answer.with_decision;
            match veto {
                Veto::Gate | Veto::Permission => {
                    put(&mut specific, "permissionDecision", word(decision));
                    put(&mut specific, "permissionDecisionReason", &reason);
                }
                Veto::Behavior => {
                    put(&mut details, "behavior", word(decision));
                    put(&mut details, "message", &reason);
                    specific.insert("decision".into(), details.into());
                }
                Veto::Block | Veto::Feedback => {
                    put(&mut output, "decision", word(decision));
                    put(&mut output, "reason", &reason);
                }
                Veto::Action => specific.extend(details),
                Veto::ExitCode | Veto::None => {}
            }
        }
        put(&mut specific, "additionalContext", &answer.context);
        put(&mut output, "systemMessage", &answer.message);
        put(&mut output, "terminalSequence", &answer.terminal_sequence);
        if answer.suppress_output {
            output.insert("suppressOutput".into(), true.into());
        }
        if let Some(reason) = &answer.halt {
            output.insert("continue".into(), false.into());
            put(&mut output, "stopReason", reason);
        }

        // Exit 2 holds even if stray output spoils the JSON. Feedback goes without it, because
        // Copilot CLI takes exit 2 from Stop as a mere warning.
        let exits = matches!(answer.decision, Some(Decision::Deny | Decision::Block))
            && matches!(veto, Veto::Gate | Veto::Block | Veto::ExitCode);
        Self {
            exit_code: if exits { 2 } else { 0 },
            stdout: stdout(kind, output, specific),
            stderr: if exits {
                format!("{reason}\n")
            } else {
                String::new()
            },
        }
    }

    /// For a failure before the event is known. Exit 1 blocks a gate that is registered with
    /// `"onFailure": "block"`, and cannot trap a Stop as exit 2 would.
    pub(crate) fn failure(text: &str) -> Self {
        Self {
            exit_code: 1,
            stdout: String::new(),
            stderr: format!("{text}\n"),
        }
    }
}

fn stdout(kind: Option<EventKind>, mut output: Fields, mut specific: Fields) -> String {
    if kind == Some(EventKind::WorktreeCreate) {
        // The host takes whatever this event's command prints as the path.
        let path = specific.get("worktreePath").and_then(Value::as_str);
        return path.map(|path| format!("{path}\n")).unwrap_or_default();
    }
    if let Some(kind) = kind.filter(|_| !specific.is_empty()) {
        put(&mut specific, "hookEventName", kind.name());
        output.insert("hookSpecificOutput".into(), specific.into());
    }
    if output.is_empty() {
        return String::new();
    }
    format!("{}\n", Value::Object(output))
}

fn word(decision: Decision) -> &'static str {
    match decision {
        Decision::Allow => "allow",
        Decision::Ask => "ask",
        Decision::Defer => "defer",
        Decision::Deny => "deny",
        Decision::Block => "block",
    }
}

fn put(fields: &mut Fields, key: &str, text: &str) {
    if !text.is_empty() {
        fields.insert(key.into(), clip(text, TEXT_LIMIT).into());
    }
}

/// Keeps the start of `text`, within `limit` UTF-16 units with the notice of the cut.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.encode_utf16().count() <= limit {
        return text.into();
    }
    let notice = format!("\n[cut here: the host takes {limit} characters]");
    let mut used = notice.len();
    let kept = text.chars().take_while(|character| {
        used += character.len_utf16();
        used <= limit
    });
    kept.chain(notice.chars()).collect()
}
