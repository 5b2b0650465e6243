//! What the host does with a hook's reply, and assertions on it.

use serde_json::Value;

use super::Flaw;

/// What becomes of the action that an event announces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It goes on as if there were no hook: the person's own permissions apply, or the agent stops.
    #[default]
    Runs,
    /// It goes ahead, and the person is not asked.
    Allowed,
    /// The person is asked. Under `claude -p` it is refused.
    Asks,
    /// The session pauses before it.
    Deferred,
    /// A call, a request or a switch is refused.
    Denied,
    /// A prompt, a change or a compaction is refused, or the agent is sent back to work. After a
    /// tool has run, the agent is only told the reason.
    Blocked,
}

/// What the host does with a hook's reply.
///
/// The assertions panic with the whole outcome, flaws included, and can be chained.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// What becomes of the action.
    pub verdict: Verdict,
    /// The reason for the verdict.
    pub reason: Option<String>,
    /// The context that reaches the model whole.
    pub context: Option<String>,
    /// The message for the person.
    pub message: Option<String>,
    /// The input that the tool gets in place of the agent's.
    pub updated_input: Option<Value>,
    /// Whether the turn ends. A tool call that is not also denied still runs first.
    pub halts: bool,
    /// What the hook did in vain.
    pub flaws: Vec<Flaw>,
}

impl Outcome {
    /// Whether the hook puts nothing in the action's way.
    pub fn goes_ahead(&self) -> bool {
        matches!(self.verdict, Verdict::Runs | Verdict::Allowed)
    }

    /// Asserts that the verdict is [`Runs`](Verdict::Runs), and not because of a flaw.
    #[track_caller]
    pub fn assert_runs(&self) -> &Self {
        self.expect(self.verdict == Verdict::Runs, "no decision", "")
            .assert_flawless()
    }

    /// Asserts that the verdict is [`Denied`](Verdict::Denied), with this text in the reason.
    #[track_caller]
    pub fn assert_denied(&self, reason: &str) -> &Self {
        self.expect(self.is(Verdict::Denied, reason), "a denial", reason)
    }

    /// Asserts that the verdict is [`Asks`](Verdict::Asks), with this text in the reason.
    #[track_caller]
    pub fn assert_asks(&self, reason: &str) -> &Self {
        self.expect(self.is(Verdict::Asks, reason), "a question", reason)
    }

    /// Asserts that the verdict is [`Blocked`](Verdict::Blocked), with this text in the reason.
    #[track_caller]
    pub fn assert_blocked(&self, reason: &str) -> &Self {
        self.expect(self.is(Verdict::Blocked, reason), "a block", reason)
    }

    /// Asserts that context with this text reaches the model.
    #[track_caller]
    pub fn assert_context(&self, text: &str) -> &Self {
        let holds = self
            .context
            .as_ref()
            .is_some_and(|context| context.contains(text));
        self.expect(holds, "context", text)
    }

    /// Asserts that there is a message with this text for the person.
    #[track_caller]
    pub fn assert_message(&self, text: &str) -> &Self {
        let holds = self
            .message
            .as_ref()
            .is_some_and(|message| message.contains(text));
        self.expect(holds, "a message", text)
    }

    /// Asserts that the hook did nothing in vain.
    #[track_caller]
    pub fn assert_flawless(&self) -> &Self {
        self.expect(self.flaws.is_empty(), "no flaw", "")
    }

    fn is(&self, verdict: Verdict, reason: &str) -> bool {
        self.verdict == verdict && self.reason.as_deref().unwrap_or_default().contains(reason)
    }

    #[track_caller]
    fn expect(&self, holds: bool, wanted: &str, text: &str) -> &Self {
        if !holds {
            let with = if text.is_empty() {
                String::new()
            } else {
                format!(" with {text:?}")
            };
            let flaws: Vec<_> = self
                .flaws
                .iter()
                .map(|flaw| format!("\n{flaw}. {}", flaw.fix()))
                .collect();
            panic!(
                "expected {wanted}{with}, but the host would see {self:#?}{}",
                flaws.concat()
            );
        }
        self
    }
}
