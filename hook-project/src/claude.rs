//! Starting the person's own `claude -p`, and reading how it ended.

use serde_json::Value;

use crate::mask::mask;
use crate::process::{Output, Process};
use crate::{Environment, excerpt};

/// Set in every session that starts here. Nothing is learned from one, and it starts no other.
pub const UNATTENDED: &str = "HOOKCTL_UNATTENDED";

/// Why a session did not do its work.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("`claude` was not found on PATH. Install Claude Code, or add its folder to PATH")]
    Missing,
    #[error("`claude` is not logged in ({0}). Start it and run /login")]
    LoggedOut(String),
    #[error("`claude` hit a rate limit ({0})")]
    RateLimited(String),
    #[error("the run reached its cost cap")]
    OverBudget,
    #[error("`claude` failed: {0}")]
    Failed(String),
}

/// A session with a cost cap that leaves no transcript, and takes its prompt from its input.
/// It stops spending when this process dies.
pub fn one_off(environment: &Environment, max_cost_usd: f64) -> Result<Process, Refusal> {
    let claude = environment.on_path("claude").ok_or(Refusal::Missing)?;
    Ok(Process::program(claude)
        .args(["-p", "--no-session-persistence"])
        .args(["--max-budget-usd", &max_cost_usd.to_string()])
        .env_remove("CLAUDE_PROJECT_DIR")
        .env_remove("CLAUDECODE")
        .env(UNATTENDED, "1")
        .tethered())
}

/// What a session printed, as `json` or as `stream-json`.
#[derive(Debug)]
pub struct Reply<'a> {
    /// The host's closing report, or `null`.
    pub result: Value,
    output: &'a Output,
}

impl<'a> Reply<'a> {
    /// Finds the closing report.
    pub fn read(output: &'a Output) -> Self {
        let stdout = output.stdout_text();
        // A wrapper script may print a line of its own, and a hook's event may come last.
        let candidates = std::iter::once(&*stdout).chain(stdout.lines().rev());
        let result = candidates
            .filter_map(|text| match serde_json::from_str(text).ok()? {
                // With the `verbose` setting, the host prints every event and the result last.
                Value::Array(mut events) => events.pop(),
                event => Some(event),
            })
            .find(|event| event.get("type").is_none_or(|kind| kind == "result"));
        Self {
            result: result.unwrap_or_default(),
            output,
        }
    }

    /// What the session cost, even if it failed.
    pub fn cost_usd(&self) -> Option<f64> {
        self.result["total_cost_usd"].as_f64()
    }

    /// The model that wrote most of the answer, as the host names it.
    pub fn model(&self) -> Option<String> {
        let usage = self.result["modelUsage"].as_object()?.iter();
        let (name, _) = usage.max_by_key(|(_, used)| used["outputTokens"].as_u64())?;
        Some(name.clone())
    }

    /// Its last words as one short line, without secrets or JSON.
    pub fn said(&self) -> String {
        let result = &self.result;
        let ending = (result["subtype"].as_str())
            .and_then(|kind| kind.strip_prefix("error_"))
            .map(|kind| format!("it ended with an error ({})", kind.replace('_', " ")));
        let reported = [&result["result"], &result["errors"][0]].into_iter();
        let reported = reported
            .filter_map(Value::as_str)
            .find(|text| !text.is_empty());
        let errors = self.output.stderr_text();
        let printed = match result.is_object() {
            true if errors.trim().is_empty() => "it gave no reason".to_owned(),
            true => errors.into_owned(),
            false => format!("{errors} {}", self.output.stdout_text()),
        };
        let text = mask(&in_words(
            reported.or(ending.as_deref()).unwrap_or(&printed),
        ));
        let line = Vec::from_iter(text.split_whitespace()).join(" ");
        match line.as_str() {
            "" => "it printed nothing".to_owned(),
            line => excerpt::start(line, 200).into_owned(),
        }
    }

    /// Whether the session did its work.
    pub fn check(&self) -> Result<(), Refusal> {
        if self.output.succeeded() && self.result["is_error"] != true {
            return Ok(());
        }
        let said = self.said();
        let (status, lower) = (
            &self.result["api_error_status"],
            said.to_lowercase().replace(' ', "_"),
        );
        Err(if self.result["subtype"] == "error_max_budget_usd" {
            Refusal::OverBudget
        } else if *status == 401 || lower.contains("/login") {
            Refusal::LoggedOut(said)
        } else if *status == 429 || lower.contains("rate_limit") {
            Refusal::RateLimited(said)
        } else {
            Refusal::Failed(said)
        })
    }
}

/// The host quotes the body of an API's error. This keeps only the message in it.
fn in_words(text: &str) -> String {
    let with_body = text.find('{').and_then(|start| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let body = values.next()?.ok()?;
        let mut messages =
            [&body["error"]["message"], &body["message"], &body["error"]].into_iter();
        let message = messages.find_map(Value::as_str)?;
        let after = &text[start + values.byte_offset()..];
        Some(format!("{}{message}{after}", &text[..start]))
    });
    with_body.unwrap_or_else(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::process::Ending;

    #[test]
    fn an_error_is_given_in_words() {
        let body = r#"API Error: 400 {"type":"error","error":{"message":"No credit."}} Top up."#;
        for (result, expected) in [
            (json!({"result": body}), "API Error: 400 No credit. Top up."),
            (
                json!({"subtype": "error_x", "errors": ["No output"]}),
                "No output",
            ),
            (
                json!({"subtype": "error_max_turns"}),
                "it ended with an error (max turns)",
            ),
            (json!({"is_error": true}), "it gave no reason"),
        ] {
            let output = Output {
                ending: Ending::Exited(1),
                stdout: result.to_string().into(),
                stderr: Vec::new(),
                cut: false,
                duration: Default::default(),
            };
            assert_eq!(Reply::read(&output).said(), expected);
        }
    }
}
