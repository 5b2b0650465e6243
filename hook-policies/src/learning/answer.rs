//! The one model call, through the person's own `claude -p`, and what comes back.

use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use super::{INSIDE_WORKER, launch, prompt};
use crate::config::LearningSettings;
use crate::excerpt;
use crate::mask::mask;
use crate::process::{Ending, Output, Process, ProcessError};
use crate::project::Project;

/// A lesson as the model proposes it. Nothing in it is trusted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Proposal {
    pub rule: String,
    pub target: String,
    pub quotes: Vec<String>,
}

/// What the model says about a lesson that exists.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Remark {
    pub id: String,
    pub quotes: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Answer {
    pub lessons: Vec<Proposal>,
    pub repeated: Vec<Remark>,
    pub contradicted: Vec<Remark>,
    pub cost_usd: Option<f64>,
}

/// The model gave no usable answer.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum AskError {
    #[error("`claude` was not found on PATH. Install Claude Code, or add its folder to PATH")]
    Missing,
    #[error(transparent)]
    Start(#[from] ProcessError),
    #[error("`claude` timed out after {0} s. Raise `timeout` under [learning] if that recurs")]
    TimedOut(u64),
    #[error("`claude` is not logged in ({0}). Start it and run /login")]
    LoggedOut(String),
    #[error("`claude` hit a rate limit ({0})")]
    RateLimited(String),
    #[error("the run reached its cost cap. Raise `max_cost_usd` under [learning]")]
    OverBudget,
    #[error("`claude` failed: {0}")]
    Failed(String),
    #[error("`claude` gave a bad answer, with no list of lessons: {0}")]
    Unreadable(String),
}

pub(super) fn ask(
    project: &Project,
    settings: &LearningSettings,
    message: String,
) -> Result<Answer, AskError> {
    let claude = launch::on_path(project.environment(), "claude").ok_or(AskError::Missing)?;
    // npm installs a batch file on Windows, and no argument of one can hold a line break.
    let line_break = if cfg!(windows) { " " } else { "\n" };
    let instructions = Vec::from_iter(prompt::INSTRUCTIONS.lines()).join(line_break);
    let mut command = Command::new(claude);
    command
        .args(["-p", "--model", &settings.model, "--tools", ""])
        .args(["--safe-mode", "--no-session-persistence"])
        .args(["--output-format", "json"])
        .args(["--json-schema", &prompt::schema().to_string()])
        .args(["--max-budget-usd", &settings.max_cost_usd.to_string()])
        .args(["--system-prompt", &instructions])
        // Outside the project, none of its settings or files can shape the call.
        .current_dir(project.state().dir())
        .env_remove("CLAUDE_PROJECT_DIR")
        .env_remove("CLAUDECODE")
        .env(INSIDE_WORKER, "1");
    let process = Process::from(command).input(message).keep(4 << 20);
    let output = process.timeout(settings.timeout).run()?;
    match output.ending {
        Ending::TimedOut => Err(AskError::TimedOut(settings.timeout.as_secs())),
        Ending::Exited(_) => read(&output),
    }
}

fn read(output: &Output) -> Result<Answer, AskError> {
    // A model may copy the escape letter by letter.
    let copied_escape = prompt::ESCAPED_AT.escape_default().to_string();
    let stdout = output.stdout_text().replace(&copied_escape, "@");
    // A wrapper script may print a line of its own first.
    let mut candidates = std::iter::once(&*stdout).chain(stdout.lines().rev());
    let result = match candidates.find_map(|text| serde_json::from_str(text).ok()) {
        // With the `verbose` setting, the host prints every event and the result last.
        Some(Value::Array(mut events)) => events.pop().unwrap_or_default(),
        other => other.unwrap_or_default(),
    };
    let said = || {
        let all = format!("{} {stdout}", output.stderr_text());
        let text = mask(result["result"].as_str().unwrap_or(&all));
        let line = Vec::from_iter(text.split_whitespace()).join(" ");
        match line.as_str() {
            "" => "it printed nothing".to_owned(),
            line => excerpt::start(line, 200).into_owned(),
        }
    };
    if !output.succeeded() || result["is_error"] == true {
        return Err(refusal(&result, said()));
    }
    let answer = &result["structured_output"];
    if !answer["lessons"].is_array() {
        return Err(AskError::Unreadable(said()));
    }
    Ok(Answer {
        lessons: each(&answer["lessons"]),
        repeated: each(&answer["repeated"]),
        contradicted: each(&answer["contradicted"]),
        cost_usd: result["total_cost_usd"].as_f64(),
    })
}

fn refusal(result: &Value, said: String) -> AskError {
    let (status, lower) = (&result["api_error_status"], said.to_lowercase());
    if result["subtype"] == "error_max_budget_usd" {
        AskError::OverBudget
    } else if *status == 401 || lower.contains("/login") {
        AskError::LoggedOut(said)
    } else if *status == 429 || lower.contains("rate_limit") {
        AskError::RateLimited(said)
    } else {
        AskError::Failed(said)
    }
}

/// An item of the wrong shape reads as an empty one, which is refused without costing the others.
fn each<'a, T: Deserialize<'a> + Default>(list: &'a Value) -> Vec<T> {
    let items = list.as_array().into_iter().flatten();
    items
        .map(|item| T::deserialize(item).unwrap_or_default())
        .collect()
}
