//! One question to a model, through the person's own `claude -p`.

use std::path::PathBuf;

use hook_project::Project;
use hook_project::claude::{self, Refusal, Reply};
use hook_project::process::{Ending, ProcessError};
use hook_project::settings::SettingsFile;
use serde_json::Value;

/// How JSON may spell `@`. The host would attach the file that an `@path` in its prompt names,
/// tools or no tools.
const ESCAPED_AT: &str = "\\u0040";

/// The settings with which a project can provide the log-in.
const LOG_IN_KEYS: [&str; 4] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
];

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
    #[error("`claude` gave a bad answer, not in the form that was asked for: {0}")]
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

pub(super) struct Question<'a> {
    pub instructions: &'a str,
    pub schema: Value,
    pub message: Value,
    /// Whether an answer has the form that was asked for.
    pub is_readable: fn(&Value) -> bool,
}

pub(super) struct Response {
    pub answer: Value,
    pub cost_usd: Option<f64>,
    /// The model that answered. The person's settings can overrule the one that was asked for.
    pub model: Option<String>,
}

pub(super) fn ask(project: &Project, question: &Question) -> Result<Response, AskError> {
    let settings = project.learning();
    // npm installs a batch file on Windows, and no argument of one can hold a line break.
    let line_break = if cfg!(windows) { " " } else { "\n" };
    let instructions = Vec::from_iter(question.instructions.lines()).join(line_break);
    let process = claude::one_off(project.environment(), settings.max_cost_usd)?
        .args(["--model", &settings.model, "--tools", "", "--safe-mode"])
        // In plan mode, which may be the person's default, the host takes a dearer model.
        .args(["--permission-mode", "dontAsk", "--output-format", "json"])
        .args(["--json-schema", &question.schema.to_string()])
        .args(["--system-prompt", &instructions])
        .dir(folder(project))
        .input(question.message.to_string().replace('@', ESCAPED_AT))
        .keep(4 << 20);
    let mut output = process.timeout(settings.timeout).run()?;
    if output.ending == Ending::TimedOut {
        return Err(AskError::TimedOut(settings.timeout.as_secs()));
    }
    // A model may copy the escape letter by letter.
    let copied_escape = ESCAPED_AT.escape_default().to_string();
    output.stdout = output.stdout_text().replace(&copied_escape, "@").into();
    let reply = Reply::read(&output);
    reply.check()?;
    let answer = reply.result["structured_output"].clone();
    if !(question.is_readable)(&answer) {
        return Err(AskError::Unreadable(reply.said()));
    }
    Ok(Response {
        answer,
        cost_usd: reply.cost_usd(),
        model: reply.model(),
    })
}

/// Where `claude` starts. Outside the project, none of its settings or files can shape the call.
/// But a log-in that the project's settings provide works only inside it, and runs its code.
fn folder(project: &Project) -> PathBuf {
    let provides_log_in = |dir: &PathBuf| {
        let mut settings = SettingsFile::in_project(dir)
            .into_iter()
            .flat_map(|file| file.read());
        settings.any(|all| LOG_IN_KEYS.iter().any(|key| all[key].is_string()))
    };
    let inside = [project.started_in().to_owned(), project.main_tree()].into_iter();
    let found = inside
        .filter(|_| project.is_trusted())
        .find(provides_log_in);
    found.unwrap_or_else(|| {
        let outside = project.state().dir().to_owned();
        // If it cannot be made, the start of `claude` fails and names it.
        let _ = std::fs::create_dir_all(&outside);
        outside
    })
}
