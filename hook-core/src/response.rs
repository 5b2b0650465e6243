//! The exit code and output of a hook, and the pieces that each host's are made of.

use std::borrow::Cow;

use serde_json::Value;

use crate::event::record::Fields;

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
    /// Prints `output`, with `specific` as the `hookSpecificOutput` of the event of this name.
    pub(crate) fn json(mut output: Fields, event: Option<&str>, mut specific: Fields) -> Self {
        if let Some(event) = event.filter(|_| !specific.is_empty()) {
            put(&mut specific, "hookEventName", event);
            output.insert("hookSpecificOutput".into(), specific.into());
        }
        let line = (!output.is_empty()).then(|| format!("{}\n", Value::Object(output)));
        Self {
            stdout: line.unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Also says no through the exit code, which holds even if stray output spoils the JSON.
    pub(crate) fn refusing_if(self, refuses: bool, reason: &str) -> Self {
        if !refuses {
            return self;
        }
        Self {
            exit_code: 2,
            stderr: format!("{}\n", clip(reason, TEXT_LIMIT)),
            ..self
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

/// Sets a field to a text that is not empty, cut to the limit.
pub(crate) fn put(fields: &mut Fields, key: &str, text: &str) {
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
