//! The one model call, through the person's own `claude -p`, and what comes back.

use hook_project::Project;
use hook_project::claude::{self, Refusal, Reply};
use hook_project::config::LearningSettings;
use hook_project::process::{Ending, Output, ProcessError};
use serde::Deserialize;
use serde_json::Value;

use super::prompt;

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
    #[error(transparent)]
    Refused(Refusal),
    #[error(transparent)]
    Start(#[from] ProcessError),
    #[error("`claude` timed out after {0} s. Raise `timeout` under [learning] if that recurs")]
    TimedOut(u64),
    #[error("the run reached its cost cap. Raise `max_cost_usd` under [learning]")]
    OverBudget,
    #[error("`claude` gave a bad answer, with no list of lessons: {0}")]
    Unreadable(String),
}

impl From<Refusal> for AskError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OverBudget => Self::OverBudget,
            other => Self::Refused(other),
        }
    }
}

pub(super) fn ask(
    project: &Project,
    settings: &LearningSettings,
    message: String,
) -> Result<Answer, AskError> {
    // npm installs a batch file on Windows, and no argument of one can hold a line break.
    let line_break = if cfg!(windows) { " " } else { "\n" };
    let instructions = Vec::from_iter(prompt::INSTRUCTIONS.lines()).join(line_break);
    let process = claude::one_off(project.environment(), settings.max_cost_usd)?
        .args(["--model", &settings.model, "--tools", "", "--safe-mode"])
        .args(["--output-format", "json"])
        .args(["--json-schema", &prompt::schema().to_string()])
        .args(["--system-prompt", &instructions])
        // Outside the project, none of its settings or files can shape the call.
        .dir(project.state().dir())
        .input(message)
        .keep(4 << 20);
    let output = process.timeout(settings.timeout).run()?;
    match output.ending {
        Ending::TimedOut => Err(AskError::TimedOut(settings.timeout.as_secs())),
        Ending::Exited(_) => read(output),
    }
}

fn read(mut output: Output) -> Result<Answer, AskError> {
    // A model may copy the escape letter by letter.
    let copied_escape = prompt::ESCAPED_AT.escape_default().to_string();
    output.stdout = output.stdout_text().replace(&copied_escape, "@").into();
    let reply = Reply::read(&output);
    reply.check()?;
    let answer = &reply.result["structured_output"];
    if !answer["lessons"].is_array() {
        return Err(AskError::Unreadable(reply.said()));
    }
    Ok(Answer {
        lessons: each(&answer["lessons"]),
        repeated: each(&answer["repeated"]),
        contradicted: each(&answer["contradicted"]),
        cost_usd: reply.cost_usd(),
    })
}

/// An item of the wrong shape reads as an empty one, which is refused without costing the others.
fn each<'a, T: Deserialize<'a> + Default>(list: &'a Value) -> Vec<T> {
    let items = list.as_array().into_iter().flatten();
    items
        .map(|item| T::deserialize(item).unwrap_or_default())
        .collect()
}
