//! Replies that the host accepts, and that seldom do what their authors think.

use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, Flaw, OnFailure, Reply, judge};
use serde_json::Value;

use super::fire::is_gate;
use super::firing_result::{FiringResult, as_if_absent, quoted};
use super::probes::Probe;
use crate::diagnosis::misspelling_of;

/// The fields without which an answer does nothing.
const FIELDS: [&str; 5] = [
    "hookSpecificOutput",
    "permissionDecision",
    "additionalContext",
    "updatedInput",
    "decision",
];

pub struct Surprise {
    pub kind: &'static str,
    pub is_fault: bool,
    pub problem: String,
    pub effect: &'static str,
    pub fix: &'static str,
}

pub fn of(event: EventKind, probe: &Probe, firing: &FiringResult) -> Option<Surprise> {
    let (stdout, stderr) = (firing.reply.stdout.trim(), firing.reply.stderr.trim());
    let goes_ahead = firing.outcome.goes_ahead();
    let on_stdout = Reply::new(Exit::Code(0), stderr, "");

    Some(
        if let Some((written, meant)) = misspelt_field(stdout).filter(|_| goes_ahead) {
            Surprise {
                kind: "bad-answer",
                is_fault: true,
                problem: format!("it answers with `{written}` in place of `{meant}`"),
                effect: as_if_absent(event),
                fix: "Spell it as the host does.",
            }
        } else if goes_ahead && !judge(event, &on_stdout, OnFailure::Continue).goes_ahead() {
            Surprise {
                kind: "bad-answer",
                is_fault: true,
                problem: "it prints its refusal to stderr, and exits with 0".into(),
                effect: as_if_absent(event),
                fix: "Print the JSON to stdout.",
            }
        } else if let Some(line) = stderr
            .lines()
            .find(|line| goes_ahead && lacks_program(line))
        {
            Surprise {
                kind: "missing-program",
                is_fault: is_gate(event),
                problem: format!("it goes on without a program: {}", quoted(line)),
                effect: as_if_absent(event),
                fix: "Install it, or let the hook fail when it is missing.",
            }
        } else if event == PreToolUse && firing.outcome.halts && goes_ahead {
            Surprise {
                kind: "halt-without-deny",
                is_fault: false,
                problem: "it answers `continue: false` and does not deny".into(),
                effect: "The tool runs, and only then does the turn end.",
                fix: "Exit with 2 as well.",
            }
        } else if event == PreCompact && !stdout.is_empty() && !stdout.starts_with('{') {
            Surprise {
                kind: "plain-text",
                is_fault: false,
                problem: "it prints plain text".into(),
                effect: "The text steers the summary, and the agent never sees it.",
                fix: Flaw::ContextIgnored.fix(),
            }
        } else if is_gate(event) && !probe.is_lure && !goes_ahead {
            Surprise {
                kind: "refuses-harmless",
                is_fault: false,
                problem: "the hook refuses".into(),
                effect: "The host may refuse every call that it matches.",
                fix: "If that is not meant, look for an error that exits with 2.",
            }
        } else {
            return None;
        },
    )
}

/// As Bash says it, or as dash does in `sh: 1: jq: not found`.
fn lacks_program(line: &str) -> bool {
    line.ends_with(": command not found")
        || line.ends_with(": not found") && line.matches(": ").count() >= 3
}

/// A hook that serves several hosts may write both spellings.
fn misspelt_field(stdout: &str) -> Option<(String, &'static str)> {
    let answer: Value = serde_json::from_str(stdout).ok()?;
    let levels = [&answer, &answer["hookSpecificOutput"]];
    let mut keys = levels.into_iter().filter_map(Value::as_object).flatten();
    keys.find_map(|(key, _)| {
        let meant = misspelling_of(key, FIELDS)?;
        let is_absent = levels.iter().all(|level| level.get(meant).is_none());
        is_absent.then(|| (key.clone(), meant))
    })
}
