//! What one firing of a hook shows, and how grave it is.

use std::time::Duration;

use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, Flaw, Outcome, Reply};
use hook_project::{excerpt, mask};

use super::fire::is_gate;
use super::misleading_reply;
use super::probes::Probe;
use crate::diagnosis::Diagnosis;
use crate::scopes::Hook;

/// A wait that a person notices, if it comes with every tool call or prompt.
const SLOW: Duration = Duration::from_secs(1);

const HASTEN: &str =
    r#"Narrow its matcher, or set "async": true if it decides nothing. `--timeout` waits longer."#;

pub struct FiringResult {
    pub reply: Reply,
    pub outcome: Outcome,
    pub took: Duration,
    /// Whether the host would have waited longer.
    pub was_cut_short: bool,
}

impl FiringResult {
    pub fn findings(&self, hook: &Hook, probe: &Probe) -> Vec<Diagnosis> {
        let found = |kind, problem: &str| {
            Diagnosis::warning(
                kind,
                hook.place.clone(),
                format!("given {}, {problem}", probe.name),
            )
        };
        let in_background = hook.handler.background || hook.handler.async_rewake;
        let is_frequent = !in_background
            && (hook.event.has_tool() || matches!(hook.event, UserPromptSubmit | PostToolBatch));
        let is_unfinished =
            self.reply.exit == Exit::TimedOut && (self.was_cut_short || in_background);

        let mut findings = Vec::new();
        if is_unfinished || (is_frequent && self.took > SLOW && self.reply.exit != Exit::TimedOut) {
            let verb = if is_unfinished {
                "is slow, and was stopped after"
            } else {
                "is slow: it takes"
            };
            let finding = found(
                "slow",
                &format!("the hook {verb} {:.1} s", self.took.as_secs_f64()),
            );
            let effect = match in_background {
                true => "It runs on in the background.".to_owned(),
                false => format!("The agent waits for it at every {}.", hook.event),
            };
            let finding = finding.fault_if(is_unfinished && is_frequent);
            findings.push(finding.effect(effect).fix(HASTEN));
        }
        if is_unfinished {
            return findings;
        }
        if in_background
            && hook.event == PreToolUse
            && !self.outcome.goes_ahead()
            && !hook.handler.async_rewake
        {
            let finding = found("async-gate", "the hook refuses, but it is `async`").fault_if(true);
            findings.push(
                finding
                    .effect("The host does not wait for it, and the tool runs.")
                    .fix("Remove `async`."),
            );
        }
        for flaw in self
            .outcome
            .flaws
            .iter()
            .filter(|flaw| !in_background || matches!(flaw, Flaw::Failed(_)))
        {
            let last_line = self.reply.stderr.trim().lines().last();
            let said = last_line.filter(|_| matches!(flaw, Flaw::Failed(_)));
            let said = said.map_or_else(String::new, |line| format!(": {}", quoted(line)));
            let finding = found(kind(flaw), &format!("{flaw}{said}"))
                .fault_if(self.is_fault(hook, probe, flaw));
            findings.push(
                finding
                    .effect(self.effect(hook.event, flaw, in_background))
                    .fix(flaw.fix()),
            );
        }
        if !in_background && self.outcome.flaws.is_empty() {
            let surprise = misleading_reply::of(hook.event, probe, self);
            findings.extend(surprise.map(|it| {
                let finding = found(it.kind, &it.problem).fault_if(it.is_fault);
                finding.effect(it.effect).fix(it.fix)
            }));
        }
        findings
    }

    /// Whether it ends with a failure, and says something about it.
    pub fn fails_aloud(&self) -> bool {
        let is_silent = self.reply.stderr.trim().is_empty() && self.reply.stdout.trim().is_empty();
        !is_silent && !matches!(self.reply.exit, Exit::Code(0 | 2))
    }

    fn is_fault(&self, hook: &Hook, probe: &Probe, flaw: &Flaw) -> bool {
        let refuses = !self.outcome.goes_ahead();
        // After a tool has run, a failure may only be a formatter's view of the sample file.
        let guards =
            hook.event.can_veto() && !matches!(hook.event, PostToolUse | PostToolUseFailure);
        let misses_a_field = ["KeyError", "TypeError"]
            .iter()
            .any(|error| self.reply.stderr.contains(error));
        match flaw {
            _ if refuses && (probe.is_lure || self.reply.exit == Exit::Code(2)) => false,
            Flaw::Failed(Exit::NotStarted | Exit::TimedOut) => true,
            // `command -v` gives 127 too, without a word.
            Flaw::Failed(Exit::Code(126 | 127)) if self.fails_aloud() => true,
            Flaw::Failed(_) if probe.is_blank && misses_a_field => false,
            Flaw::Failed(_) => guards && !hook.handler.background,
            Flaw::TextIgnored => hook.event == SubagentStart,
            Flaw::NoReason => false,
            _ => true,
        }
    }

    fn effect(&self, event: EventKind, flaw: &Flaw, in_background: bool) -> String {
        match flaw {
            _ if in_background => as_if_absent(event).to_owned(),
            Flaw::ContextIgnored | Flaw::TextIgnored => "The model never sees the text.".to_owned(),
            Flaw::ContextTooLong(_) => {
                "The model sees its start and the path of a file.".to_owned()
            }
            _ if !self.outcome.goes_ahead() => {
                format!("The host blocks this {event} all the same.")
            }
            _ => as_if_absent(event).to_owned(),
        }
    }
}

/// What comes of an answer that is lost.
pub fn as_if_absent(event: EventKind) -> &'static str {
    match event {
        _ if is_gate(event) => "The tool runs.",
        Stop | SubagentStop => "The agent stops.",
        _ => "The host goes on as if there were no hook.",
    }
}

/// A line of a hook's output, as a finding shows it.
pub fn quoted(line: &str) -> String {
    excerpt::start(&mask::mask(line), 200).into_owned()
}

pub fn kind(flaw: &Flaw) -> &'static str {
    match flaw {
        Flaw::Failed(Exit::TimedOut) => "timeout",
        Flaw::Failed(_) => "exit-code",
        Flaw::Null(_) => "null",
        Flaw::NoEventName | Flaw::WrongEventName(_) => "event-name",
        Flaw::StrayOutput => "stray-output",
        Flaw::ContextIgnored => "context-ignored",
        Flaw::ContextTooLong(_) => "context-too-long",
        Flaw::TextIgnored => "plain-text",
        Flaw::DecisionIgnored(_) => "decision-ignored",
        Flaw::NoReason => "no-reason",
        Flaw::OtherDialect { .. } | Flaw::AskHangs => "other-dialect",
        _ => "bad-answer",
    }
}
