//! The one line for a teammate who lacks the programs.
//!
//! Without its guard the host refuses every tool call, and names the cause only to the model, in
//! its own terms. A missing program cannot explain itself, so a line of shell looks for it. That
//! runs once a prompt and not once a tool call, and not at the start of a session, whose messages
//! `claude -p` drops.

use hook_core::event::EventKind;
use hook_core::settings::{Action, Handler};
use serde_json::json;

use super::registration::Location;
use super::vendor;

pub const EVENT: EventKind = EventKind::UserPromptSubmit;

/// By this a later version knows the line, whatever its wording.
const MARK: &str = "# added by hookctl init";

/// A shell line that is silent if the programs are there, and otherwise ends the turn with what to
/// install. A plugin brings its own.
pub fn check(location: Location) -> Option<String> {
    let (probe, advice) = match location {
        Location::Plugin => return None,
        Location::Path => (
            "command -v hook-pretooluse".into(),
            format!(
                "The hooks need hook-pretooluse and the other hookctl programs on PATH. Install hookctl {}, then start Claude Code again.",
                source()
            ),
        ),
        Location::Vendored => {
            let program = format!("\"$CLAUDE_PROJECT_DIR/{}/hookctl", vendor::FOLDER);
            (
                format!("{{ {program}\" --version || {program}.exe\" --version; }}"),
                vendored_advice(),
            )
        }
    };
    let answer = json!({"continue": false, "stopReason": advice});
    Some(format!("{probe} >/dev/null 2>&1 || echo '{answer}' {MARK}"))
}

/// It has no apostrophe, because it goes between single quotes.
pub fn vendored_advice() -> String {
    format!(
        "The hooks in {} have no program that runs on this machine. Install hookctl {}, then run: hookctl init --vendor",
        vendor::FOLDER,
        source()
    )
}

fn source() -> String {
    match crate::new::REPOSITORY {
        Some(url) => format!("from {url}/releases"),
        None => "(from its release archive, or with cargo xtask install in its sources)".into(),
    }
}

pub fn is_check(handler: &Handler) -> bool {
    matches!(&handler.action, Action::Command { command, .. } if command.ends_with(MARK))
}

/// Whether it is the line as this version writes it, and so is known to do nothing else.
pub fn is_unedited(handler: &Handler) -> bool {
    let Action::Command { command, .. } = &handler.action else {
        return false;
    };
    let mut lines = [Location::Path, Location::Vendored]
        .into_iter()
        .filter_map(check);
    lines.any(|line| line == *command)
}
