//! Stop hooks that never let the agent stop.

use hook_core::event::EventKind::{Stop, SubagentStop};
use regex_lite::Regex;

use crate::diagnosis::Diagnosis;
use crate::scopes::Hook;

/// The field by which the host says that the agent has been sent back already.
pub const FLAG: &str = "stop_hook_active";

/// What sends the agent back to work. At a stop, context does that too.
const BLOCKS: &str = r#"exit[ (]+2\b|decision\\?["']?\s*:\s*\\?["']block|additionalContext"#;

const TEXTS_AND_COMMENTS: &str = r#"(?m)"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?:^|\s)(?:#|//).*$"#;

const BRANCHES: &str = r"\b(?:if|unless|case|switch|while|for|except|catch|test|trap)\b|\|\||\?|set -\w*e|exit[ (]+[01$]";

/// Whether the host waits for the hook at every stop.
pub fn applies(hook: &Hook) -> bool {
    let handler = &hook.handler;
    matches!(hook.event, Stop | SubagentStop)
        && !handler.background
        && !handler.async_rewake
        && !handler.once
}

/// Finds a hook whose code has no way past its block. `sources` are its line and its scripts.
pub fn by_reading(hook: &Hook, sources: &[String]) -> Option<Diagnosis> {
    let regex = |pattern| Regex::new(pattern).expect("a valid regex");
    let text = sources.join("\n");
    let block = regex(BLOCKS)
        .find(&text)
        .filter(|_| applies(hook) && !text.contains(FLAG))?;
    let line = text[..block.start()].rsplit('\n').next()?.trim_start();
    let code = regex(TEXTS_AND_COMMENTS).replace_all(&text[..block.start()], " ");
    // What follows `echo … &&` always runs, and what follows `npm test &&` does not.
    let code = regex(r"\b(?:echo|printf|cat|cd)\b(?:[^;&|\n]|>&)*&&").replace_all(&code, " ");
    // Code in the quotes of `sh -c` or `jq` may branch too.
    let is_quoted_code =
        regex(r"\s-[ce]\s|\bjq\b").is_match(line) && regex(BRANCHES).is_match(line);
    let always = !line.starts_with(['#', '/']) || !line.contains(' ');
    (always && !is_quoted_code && !code.contains("&&") && !regex(BRANCHES).is_match(&code)).then(
        || {
            finding(
                hook,
                "the hook blocks every time, and never reads `stop_hook_active`",
            )
            .fault_if(true)
        },
    )
}

pub fn finding(hook: &Hook, problem: &str) -> Diagnosis {
    Diagnosis::warning("endless-stop", hook.place.clone(), problem)
        .effect("The agent is sent back again and again. The host gives up only after 8 blocks with no tool call between them.")
        .fix("Let the agent stop when `stop_hook_active` is true in the payload.")
}
