//! Asking the model for lessons, and what comes back.

use hook_project::Project;
use serde::Deserialize;
use serde_json::Value;

use super::model::{self, AskError, Question};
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
    pub model: Option<String>,
}

pub(super) fn lessons(project: &Project, message: Value) -> Result<Answer, AskError> {
    let question = Question {
        instructions: prompt::INSTRUCTIONS,
        schema: prompt::schema(),
        message,
        is_readable: |answer| answer["lessons"].is_array(),
    };
    let response = model::ask(project, &question)?;
    Ok(Answer {
        lessons: each(&response.answer["lessons"]),
        repeated: each(&response.answer["repeated"]),
        contradicted: each(&response.answer["contradicted"]),
        cost_usd: response.cost_usd,
        model: response.model,
    })
}

/// An item of the wrong shape reads as an empty one, which is refused without costing the others.
fn each<'a, T: Deserialize<'a> + Default>(list: &'a Value) -> Vec<T> {
    let items = list.as_array().into_iter().flatten();
    items
        .map(|item| T::deserialize(item).unwrap_or_default())
        .collect()
}
