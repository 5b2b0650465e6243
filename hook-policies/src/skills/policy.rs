//! `[[skill]]`: reminders, and writes that wait for a skill.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hook_core::event::{Common, EventKind, PostToolUse, PreToolUse, UserPromptSubmit};
use hook_core::{Answer, Event, Host, Policy, Result};
use hook_guard::Inspection;
use hook_project::{Environment, Project, notice};

use super::Concern;
use super::ledger::Ledger;
use super::prompting::{Due, Occasion};
use crate::catalog::{Catalog, Load};

/// Reminds the agent once of each `[[skill]]` that a prompt or a file matches. With
/// `require = true`, it denies changes to those files until the skill is loaded.
///
/// It needs all three of its events: `UserPromptSubmit` and `PostToolUse` see a skill being
/// loaded, and `PreToolUse` goes by that. Each session and each subagent starts over. A skill that
/// is missing, or that the model may not load, never causes a denial.
///
/// ```no_run
/// use hook_core::Hook;
/// use hook_core::event::{PostToolUse, PreToolUse, UserPromptSubmit};
/// use hook_policies::Skills;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PreToolUse>::new()
///         .with(Skills::default())
///         .or(Hook::<PostToolUse>::new().with(Skills::default()))
///         .or(Hook::<UserPromptSubmit>::new().with(Skills::default()))
///         .run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Skills {
    environment: Environment,
}

impl Skills {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

impl Policy<PreToolUse> for Skills {
    fn takes_whole_patches(&self) -> bool {
        true
    }

    fn evaluate(&self, call: &PreToolUse) -> Result<Answer<PreToolUse>> {
        let project = self.environment.project(&call.common.cwd);
        let entries = &project.config().skills;
        if entries.iter().all(|entry| entry.files.is_empty()) {
            return Ok(Answer::no_opinion());
        }
        if let Some(load) = Load::of_call(call.tool()) {
            if !project.stands_down(EventKind::PreToolUse) {
                record(&project, &call.common, load, Ledger::attempt);
            }
            return Ok(Answer::no_opinion());
        }
        let concern = Concern::of(Inspection::of(&self.environment, call).call());
        let matching = entries.iter().filter_map(|entry| {
            let file = Some(concern.matching(&entry.files)?.as_path());
            Some(Due { entry, file })
        });
        let is_required = |due: &Due| due.entry.require && concern.changes;
        let answer = |occasion: &Occasion, due: &Due| match is_required(due) {
            true => occasion.require(due),
            false => occasion.remind(due),
        };
        Ok(settle(
            &project,
            call,
            matching.collect(),
            is_required,
            answer,
        ))
    }
}

impl Policy<PostToolUse> for Skills {
    fn evaluate(&self, call: &PostToolUse) -> Result<Answer<PostToolUse>> {
        let succeeded = call.tool_response["success"] != false;
        if let Some(load) = Load::of_call(call.tool()).filter(|_| succeeded) {
            let project = self.environment.project(&call.common.cwd);
            record(&project, &call.common, load, mark_loaded);
        }
        // Codex has no tool for skills or for reading. It reads a skill's file through the shell.
        let command = call
            .tool()
            .command()
            .filter(|_| call.common.host == Host::Codex);
        if command.is_some_and(|line| line.contains("SKILL.md")) {
            let inspection = Inspection::of(&self.environment, call);
            for file in inspection.call().reads() {
                record(
                    inspection.call().project(),
                    &call.common,
                    Load::Read(&file),
                    mark_loaded,
                );
            }
        }
        Ok(Answer::no_opinion())
    }
}

impl Policy<UserPromptSubmit> for Skills {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        let common = &submit.common;
        let project = self.environment.project(&common.cwd);
        if submit.is_task_notification() {
            return Ok(Answer::no_opinion());
        }
        if let Some(load) = Load::of_prompt(&submit.prompt) {
            record(&project, common, load, mark_loaded);
        }
        let mut faults = Answer::no_opinion();
        let mut matching = Vec::new();
        for entry in &project.config().skills {
            let Some(pattern) = &entry.prompt else {
                continue;
            };
            match entry.matches_text(pattern, &submit.prompt) {
                Ok(true) => matching.push(Due { entry, file: None }),
                Ok(false) => {}
                Err(error) => {
                    let message = format!("A [[skill]] entry was left out. {error}");
                    faults = faults.merge(notice::once(&project, &common.session_id, &message));
                }
            }
        }
        let remind = |occasion: &Occasion, due: &Due| occasion.remind(due);
        Ok(faults.merge(settle(&project, submit, matching, |_| false, remind)))
    }
}

/// Answers for each match that the ledger leaves open. The work grows in steps: no match reads no
/// file, a settled one reads the ledger, and only an open one looks for skills.
fn settle<E: Event>(
    project: &Project,
    event: &E,
    mut matching: Vec<Due>,
    is_required: impl Fn(&Due) -> bool,
    answer: impl Fn(&Occasion, &Due) -> Answer<E>,
) -> Answer<E> {
    let Some(kind) = event.kind().filter(|_| !matching.is_empty()) else {
        return Answer::no_opinion();
    };
    let (common, started) = (event.common(), Instant::now());
    let ledger: Ledger = project
        .state()
        .load(&Ledger::key(common))
        .unwrap_or_default();
    matching.retain(|due| {
        let name = &due.entry.name;
        !ledger.loaded.contains(name) && (is_required(due) || !ledger.reminded.contains(name))
    });
    if matching.is_empty() {
        return Answer::no_opinion();
    }
    // Two entries may name one skill. It gets one answer, the stricter.
    matching.sort_by_key(|due| (&due.entry.name, !is_required(due)));
    matching.dedup_by_key(|due| &due.entry.name);
    let files: Vec<PathBuf> = matching
        .iter()
        .filter_map(|due| due.file.map(Path::to_owned))
        .collect();
    let occasion = Occasion {
        catalog: Catalog::for_files(project, &files),
        event: kind,
        project,
        common,
        ledger,
        started,
    };
    matching.iter().map(|due| answer(&occasion, due)).collect()
}

fn mark_loaded(ledger: &mut Ledger, name: &str) {
    ledger.loaded.insert(name.to_owned());
}

/// Notes a load for each `[[skill]]` that it satisfies. A failure to store it is dropped, because
/// a ledger that cannot be written denies nothing.
fn record(project: &Project, common: &Common, load: Load, note: fn(&mut Ledger, &str)) {
    let entries = &project.config().skills;
    if entries.is_empty() {
        return;
    }
    let absolute;
    let (load, near) = match load {
        Load::Read(file) => {
            absolute = project.cwd().join(file);
            (Load::Read(&absolute), project.relative(file))
        }
        Load::Named(_) => (load, None),
    };
    let catalog = Catalog::for_files(project, near.as_slice());
    let names = entries.iter().map(|entry| entry.name.as_str());
    let names: BTreeSet<_> = names.filter(|name| load.loads(name, &catalog)).collect();
    if !names.is_empty() {
        let _ = project.state().update(&Ledger::key(common), |ledger| {
            names.iter().for_each(|name| note(ledger, name));
        });
    }
}

#[cfg(test)]
mod tests;
