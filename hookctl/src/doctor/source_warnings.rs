//! Warnings about how a hook is written. No payload is sure to set a hook off, so these are read.

use hook_core::settings::Action;
use regex_lite::Regex;

use super::fire::is_gate;
use crate::diagnosis::Diagnosis;
use crate::scopes::{Hook, Scope};

/// `text` is the command line, followed by the scripts that it starts.
pub fn check(hook: &Hook, text: &str) -> impl Iterator<Item = Diagnosis> + use<> {
    let found = [never_blocks(hook, text), unset_variable(hook, text)];
    found.into_iter().flatten()
}

pub fn fails_open(hook: &Hook) -> Option<Diagnosis> {
    let handler = &hook.handler;
    let can_fail = matches!(
        handler.action,
        Action::Command { .. } | Action::Http { .. } | Action::McpTool { .. }
    );
    let is_waited_for = !handler.background && !handler.async_rewake;
    // A person cannot act on advice about a plugin's files.
    let is_own = !matches!(hook.scope, Scope::Plugin(_));
    (is_gate(hook.event) && can_fail && is_waited_for && is_own && handler.on_failure.is_none())
        .then(|| {
            Diagnosis::warning(
                "fails-open",
                hook.place.clone(),
                "this gate has no `onFailure`",
            )
            .effect("If it crashes, times out or goes missing, the tool runs.")
            .fix(r#"Add "onFailure": "block", or "continue" if it only watches."#)
        })
}

fn find<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    let regex = Regex::new(pattern).expect("a valid regex");
    Some(regex.find(text)?.as_str())
}

/// Whether the code shows a way to refuse.
pub fn can_block(text: &str) -> bool {
    find(r#"(exit|return)[ (]+2\b|["'](deny|block|ask)\\?["']"#, text).is_some()
}

fn never_blocks(hook: &Hook, text: &str) -> Option<Diagnosis> {
    if !is_gate(hook.event) || hook.handler.blocks_on_failure() || can_block(text) {
        return None;
    }
    find(r"exit[ (]+1\b", text)?;
    let problem = "this gate can exit with 1, and shows no way to block";
    Some(
        Diagnosis::warning("never-blocks", hook.place.clone(), problem)
            .effect("After exit 1 the tool runs.")
            .fix("To block, exit with 2."),
    )
}

/// Many hooks that are passed around expect the call in a variable.
fn unset_variable(hook: &Hook, text: &str) -> Option<Diagnosis> {
    let used = r"\$\{?(CLAUDE_(TOOL_\w+|FILE_PATHS?|USER_PROMPT)|TOOL_(INPUT|OUTPUT|NAME)\w*)";
    let name = find(used, text)?.trim_start_matches(['$', '{']);
    let is_set = format!(r"{name}(:?[=-])|read\b.*\b{name}");
    let problem = format!("the host does not set `${name}`");
    find(&is_set, text).is_none().then(|| {
        Diagnosis::warning("unset-variable", hook.place.clone(), problem)
            .effect("The variable is empty, so the hook never sees the call.")
            .fix("Read the payload from standard input, as in `jq -r .tool_input.file_path`.")
    })
}
