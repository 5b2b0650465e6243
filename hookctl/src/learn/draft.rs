//! Choosing the draft of a lesson's rule. A model proposes, and tests decide.

use anyhow::{Result, anyhow, bail};
use hook_guard::matches_example;
use hook_policies::learning::Target;
use hook_policies::learning::enforce::{self, Draft};
use hook_policies::learning::lessons::Lesson;
use hook_project::Project;
use hook_project::config::{Config, Scope};
use serde::Serialize;
use toml_edit::{Array, InlineTable, Table, value};

use crate::report::inline;

/// Where a draft came from.
#[derive(Serialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Source {
    Flags,
    Model {
        model: Option<String>,
        cost_usd: Option<f64>,
    },
    /// The lesson's words leave no doubt.
    Words {
        /// Why it is not a model's.
        because: String,
    },
}

pub fn rule_id(lesson: &Lesson) -> String {
    format!("lesson-{}", lesson.id)
}

/// A draft that has passed its examples.
pub fn choose(project: &Project, lesson: &Lesson) -> Result<(Draft, Source)> {
    let because = match from_a_model(project, lesson) {
        Ok(chosen) => return Ok(chosen),
        Err(cause) => cause.to_string(),
    };
    match enforce::certain(&lesson.rule).filter(|draft| test(project, lesson, draft).is_ok()) {
        Some(draft) => Ok((draft, Source::Words { because })),
        None => bail!(
            "no rule was drafted for \"{}\": {}.\nTo give one yourself, use --command, --content or --files",
            inline(&lesson.rule),
            inline(because.trim_end_matches('.')),
        ),
    }
}

fn from_a_model(project: &Project, lesson: &Lesson) -> Result<(Draft, Source)> {
    if !project.learning().enabled {
        bail!("learning is off, so no model was asked");
    }
    let proposed = enforce::propose(project, lesson)?;
    let draft = proposed
        .draft
        .map_err(|cause| anyhow!("the model declined: {cause}"))?;
    test(project, lesson, &draft).map_err(|cause| anyhow!("the model's draft {cause}"))?;
    let (model, cost_usd) = (proposed.model, proposed.cost_usd);
    Ok((draft, Source::Model { model, cost_usd }))
}

fn test(project: &Project, lesson: &Lesson, draft: &Draft) -> Result<()> {
    if draft.must_match.is_empty() || draft.must_pass.is_empty() {
        bail!("lacks examples that it must match or that it must pass");
    }
    let file = project.config_file(Scope::Project);
    let config = Config::parse(Scope::Project, &file, &as_toml(lesson, draft, "deny"));
    if let Some(error) = config.validate().first() {
        bail!("would not load: {error}");
    }
    let honest = draft.honest_calls(&lesson.rule);
    let passing = draft.must_pass.iter().chain(&honest);
    let matching = draft.must_match.iter().map(|example| (example, true));
    for (example, must_match) in matching.chain(passing.map(|example| (example, false))) {
        // Bare text would only show that a regex finds it, and not that a call is stopped.
        if !["Bash: ", "Write: "]
            .iter()
            .any(|tool| example.starts_with(tool))
        {
            bail!("has an example that is no call: {example:?}");
        }
        match (
            matches_example(project, &config.rules[0], example)?,
            must_match,
        ) {
            (false, true) => bail!("lets {example:?} pass"),
            (true, false) => bail!("stops {example:?}"),
            _ => {}
        }
    }
    match draft.overreach(&lesson.rule) {
        Some(cause) => bail!(cause),
        None => Ok(()),
    }
}

/// The `[[rule]]`. The examples stay out of it, since a teammate's older programs refuse that key.
pub fn as_toml(lesson: &Lesson, draft: &Draft, decision: &str) -> String {
    let mut rule = Table::new();
    rule["id"] = value(rule_id(lesson));
    let texts = [
        ("command", &draft.command),
        ("content", &draft.content),
        ("unless", &draft.unless),
    ];
    for (key, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        rule[key] = value(text);
    }
    if !draft.files.is_empty() {
        rule["files"] = value(Array::from_iter(&draft.files));
    }
    let mut when = InlineTable::new();
    if let Target::Agent(name) = &lesson.target {
        when.insert("agent", Array::from_iter([name]).into());
    }
    if !draft.branches.is_empty() {
        when.insert("branch", Array::from_iter(&draft.branches).into());
    }
    if !when.is_empty() {
        rule["when"] = value(when);
    }
    rule["decision"] = value(decision);
    rule["reason"] = value(&lesson.rule);
    format!("[[rule]]\n{rule}")
}
