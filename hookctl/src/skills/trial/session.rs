//! One run: a fresh copy, a fresh session, and the check.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript};
use hook_policies::catalog::{Load, Source};
use hook_project::claude::{self, Refusal, Reply};
use hook_project::process::{Ending, Output, Process};
use hook_project::settings::{SettingsFile, read_json};
use hook_project::{Project, excerpt, paths};
use serde::Serialize;
use serde_json::{Value, json};

use super::Plan;
use super::copy::Copy;

const MOST_OUTPUT: usize = 256 << 20;
const TOKEN_FIELDS: [&str; 4] = [
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
];

/// A session that ran to its end.
#[derive(Serialize)]
pub struct Run {
    pub prompt: String,
    pub with_skill: bool,
    pub loaded: bool,
    /// `None` without a check.
    pub passed: Option<bool>,
    /// The end of a failed check's output.
    pub check_output: Option<String>,
    pub tokens: u64,
    pub cost_usd: f64,
    /// The tools whose calls were refused.
    pub refused_tools: BTreeSet<String>,
}

/// Why a trial ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the cost cap was reached. Raise --max-cost for more runs")]
    CostCap,
    #[error(
        "a session timed out after {0} s, so its cost is unknown and the cap cannot be held. Raise --timeout"
    )]
    TimedOut(u64),
    #[error("{0:#}")]
    Failed(#[from] anyhow::Error),
}

/// Runs one prompt within what is left of the cap, and adds what that cost to `spent`.
pub fn run(plan: &Plan, prompt: &str, with_skill: bool, spent: &mut f64) -> Result<Run, Stop> {
    let left = plan.max_cost - *spent;
    if left <= 0.0 {
        return Err(Stop::CostCap);
    }
    let copy = prepare(plan, with_skill)?;
    let (typed, is_command) = wording(plan, prompt, with_skill);
    let output = start(plan, &copy, typed, left)?;
    if output.ending == Ending::TimedOut {
        return Err(Stop::TimedOut(plan.timeout.as_secs()));
    }
    let reply = Reply::read(&output);
    *spent += reply.cost_usd().unwrap_or(0.0);
    reply.check().map_err(|refusal| match refusal {
        Refusal::OverBudget => Stop::CostCap,
        other => Stop::Failed(other.into()),
    })?;
    let cost_usd = reply.cost_usd().with_context(|| {
        format!(
            "`claude` reported no cost, so the cap cannot be held: {}",
            reply.said()
        )
    })?;
    let result = &reply.result;
    let checked = plan
        .check
        .as_ref()
        .map(|line| check(plan, &copy, line))
        .transpose()?;
    let failure = checked.as_ref().filter(|check| !check.succeeded());
    let by_model = result["modelUsage"].as_object().into_iter().flatten();
    let denials = result["permission_denials"]
        .as_array()
        .into_iter()
        .flatten();
    Ok(Run {
        prompt: prompt.to_owned(),
        with_skill,
        loaded: is_command || loads_skill(plan, &output.stdout),
        passed: checked.as_ref().map(Output::succeeded),
        check_output: failure.map(|check| excerpt::end(check.stdout_text().trim(), 500).into()),
        tokens: by_model
            .flat_map(|(_, usage)| TOKEN_FIELDS.map(|it| usage[it].as_u64()))
            .flatten()
            .sum(),
        cost_usd,
        refused_tools: denials
            .filter_map(|it| Some(it["tool_name"].as_str()?.to_owned()))
            .collect(),
    })
}

/// The prompt for this side, and whether it loads the skill by itself. Without the skill, the host
/// would refuse its slash command and never start on the task.
fn wording<'a>(plan: &Plan, prompt: &'a str, with_skill: bool) -> (&'a str, bool) {
    let command = Load::of_prompt(prompt).filter(|load| load.loads(&plan.skill.name, plan.catalog));
    match command {
        Some(_) if !with_skill => {
            let task = prompt.split_once(char::is_whitespace).map(|(_, task)| task);
            (task.unwrap_or(prompt), false)
        }
        _ => (prompt, command.is_some()),
    }
}

fn prepare(plan: &Plan, with_skill: bool) -> Result<Copy> {
    let skill = plan.skill;
    let place = if skill.is_command() {
        &skill.file
    } else {
        skill.folder()
    };
    let places = [place.to_owned(), paths::resolve(place)];
    let copy = plan.original.copy(if with_skill { &[] } else { &places })?;

    let mut settings = json!({});
    let mut denials = vec![path_rule("Edit", plan.original.top())];
    if !with_skill {
        denials.extend(places.iter().map(|place| path_rule("Read", place)));
        match skill.source {
            // `skillOverrides` does not reach a plugin's skills.
            Source::Plugin(_) => denials.push(format!("Skill({})", skill.name)),
            _ => settings["skillOverrides"][&skill.name] = "off".into(),
        }
    }
    settings["permissions"]["deny"] = denials.into();
    add_local_settings(&copy, settings)?;
    plan.original.commit(&copy)?;
    Ok(copy)
}

/// A permission rule for a file, or for a folder with all in it.
fn path_rule(tool: &str, path: &Path) -> String {
    let mut pattern = paths::with_slashes(path);
    if cfg!(windows)
        && let Some((drive, rest)) = pattern.split_once(':')
    {
        pattern = format!("/{}{rest}", drive.to_lowercase());
    }
    // Any character matches `?`, and none of these would match itself.
    let pattern = pattern.replace(['[', ']', '(', ')', '*', '\\'], "?");
    format!(
        "{tool}(/{pattern}{})",
        if path.is_dir() { "/**" } else { "" }
    )
}

/// In a file and not by `--settings`, so that the copy's own hooks see them too.
fn add_local_settings(copy: &Copy, added: Value) -> Result<()> {
    let folder = copy.project.join(".claude");
    ensure!(
        paths::resolve(&folder).starts_with(&copy.top),
        ".claude is a link that leads out of the project, so a copy cannot have settings of its own"
    );
    let file = folder.join("settings.local.json");
    let mut settings = read_json(&file);
    merge(&mut settings, added);
    fs::create_dir_all(&folder)?;
    // It may be a link, which must not be written through.
    let _ = fs::remove_file(&file);
    fs::write(&file, settings.to_string())
        .with_context(|| format!("cannot write {}", file.display()))
}

fn merge(into: &mut Value, added: Value) {
    match (into, added) {
        (Value::Object(into), Value::Object(added)) => {
            for (key, value) in added {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(into), Value::Array(added)) => into.extend(added),
        (into, added) => *into = added,
    }
}

fn start(plan: &Plan, copy: &Copy, prompt: &str, budget: f64) -> Result<Output> {
    let own = allow_rules(copy);
    let allowed = own
        .iter()
        .chain(plan.allow)
        .map(String::as_str)
        .chain(["Skill"]);
    let session = claude::one_off(plan.project.environment(), budget)?
        .args([
            "--output-format",
            "stream-json",
            "--verbose",
            "--permission-mode",
            "acceptEdits",
        ])
        .args(plan.model.iter().flat_map(|model| ["--model", model]))
        .args(["--allowedTools"])
        .args(allowed)
        .input(prompt)
        .keep(MOST_OUTPUT);
    let output = in_copy(session, &copy.project).timeout(plan.timeout).run();
    forget(plan.project, copy);
    Ok(output?)
}

/// The host has never been told to trust the copy, so it would pass over these rules in its files.
fn allow_rules(copy: &Copy) -> Vec<String> {
    let settings = SettingsFile::in_project(&copy.project).map(|file| read_json(&file.path));
    let rules = settings
        .iter()
        .filter_map(|it| it["permissions"]["allow"].as_array());
    let rules = rules.flatten().filter_map(Value::as_str);
    // Anything else is no rule, and could pass for a flag.
    rules
        .filter(|rule| rule.starts_with(char::is_alphabetic))
        .map(String::from)
        .collect()
}

/// Deletes the records that the copy's hooks have left.
fn forget(project: &Project, copy: &Copy) {
    let copied = project.environment().project(&copy.project);
    // A copy with no repository could pass for a part of some project above the temp folder.
    if copied.root().starts_with(&copy.top) {
        let _ = fs::remove_dir_all(copied.state().dir());
    }
}

fn check(plan: &Plan, copy: &Copy, line: &str) -> Result<Output> {
    let folder = paths::normalize(&copy.project.join(&plan.check_dir));
    let process = in_copy(Process::shell(line), &folder).env("CLAUDE_PROJECT_DIR", &copy.project);
    Ok(process.timeout(plan.timeout).run()?)
}

/// Starts in the copy, with no variable that leads back to the working tree.
fn in_copy(process: Process, folder: &Path) -> Process {
    let inherited = [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "OLDPWD",
    ];
    inherited
        .into_iter()
        .fold(process.dir(folder).env("PWD", folder), Process::env_remove)
}

/// The host's stream has a transcript's rows, but not their details, so a call is followed to its
/// result here.
fn loads_skill(plan: &Plan, stream: &[u8]) -> bool {
    let means_it = |load: Load| load.loads(&plan.skill.name, plan.catalog);
    let mut calls = BTreeSet::new();
    Transcript::new(stream)
        .flatten()
        .any(|entry| match entry.kind {
            Kind::ToolUse(call) => {
                if Load::of_call(Tool::new(&call.name, &call.input)).is_some_and(means_it) {
                    calls.insert(call.id);
                }
                false
            }
            Kind::ToolResult(result) => !result.is_error && calls.contains(&result.tool_use_id),
            _ => false,
        })
}
