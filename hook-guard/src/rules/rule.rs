//! What a built-in rule is. The docs and a test are both made from these values.

use hook_project::config::{GuardSettings, Origin};
use serde_json::{Value, json};

use crate::call::Call;
use crate::rules::{Findings, Verdict};

/// One built-in rule.
#[derive(Debug)]
pub struct Rule {
    /// Its name in reasons, in the log and in `disable`.
    pub id: &'static str,
    /// What it answers, unless `strict` makes that a deny.
    pub verdict: Verdict,
    /// What the call would cost, as a sentence.
    pub reason: &'static str,
    /// What to do instead, as a sentence.
    pub instead: &'static str,
    /// Calls that it stops in the sample project, as [`example_call`] reads them.
    pub stops: &'static [&'static str],
    /// Look-alikes that no rule stops there.
    pub passes: &'static [&'static str],
}

impl Rule {
    /// Its verdict, or an ask if `[guard] ask` names it. `origin` is the table that calls for it.
    pub(super) fn verdict_under(
        &self,
        settings: &GuardSettings,
        origin: Option<&Origin>,
    ) -> Verdict {
        match settings.asks_instead(self.id, origin) {
            true => self.verdict.min(Verdict::Ask),
            false => self.verdict,
        }
    }
}

/// Rules that belong together, with the code that applies them.
#[derive(Debug)]
pub struct Family {
    /// Its heading in the docs.
    pub name: &'static str,
    /// Its rules.
    pub rules: &'static [&'static Rule],
    pub(super) check: fn(&Call, &mut Findings),
}

/// The tool's name and input for an example. That is a Bash line, unless it starts with the name of
/// another tool, as in `PowerShell: rd -r src` or `Read: .env`.
pub fn example_call(example: &str) -> (&str, Value) {
    match example.split_once(": ") {
        Some((tool @ ("PowerShell" | "Monitor"), line)) => (tool, json!({ "command": line })),
        Some((tool @ ("Read" | "Write" | "Edit"), path)) => (tool, json!({ "file_path": path })),
        Some(("Grep", path)) => (
            "Grep",
            json!({ "pattern": ".", "path": path, "output_mode": "content" }),
        ),
        _ => ("Bash", json!({ "command": example })),
    }
}
