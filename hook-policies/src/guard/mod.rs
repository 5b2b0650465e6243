//! The guard: judges a tool call by its consequences before it runs.
//!
//! [`judge`] reads the call once into a `Call`: the programs that it would run and the paths that
//! it would touch. Every [`Family`] then looks at that and adds its findings.

mod broken_config;
mod call;
mod disks;
mod files;
mod finding;
mod gaps;
mod git;
mod infra;
mod location;
mod one_liner;
mod own_files;
mod read_only;
mod rule;
mod secrets;
mod team;
mod touch;
mod unsaved;

use std::path::PathBuf;
use std::time::Instant;

use hook_core::event::{Common, PreSkillShellCommand, PreToolUse};
use hook_core::{Answer, Policy, Result, Tool};

use crate::Environment;
use crate::log::{self, Decision};
use call::Call;
pub(crate) use call::analyze;
use finding::Findings;
pub use finding::{Finding, Judgement, Verdict};
pub use rule::{Family, Rule, example_call};
pub use team::matches_example;

use crate::project::Project;

/// Every family of built-in rules. Of two findings with one verdict, the earlier is told first.
pub static FAMILIES: &[&Family] = &[
    &files::FAMILY,
    &disks::FAMILY,
    &git::FAMILY,
    &secrets::FAMILY,
    &read_only::FAMILY,
    &infra::sql::FAMILY,
    &infra::stores::FAMILY,
    &infra::migrations::FAMILY,
    &infra::platforms::FAMILY,
    &infra::provisioning::FAMILY,
    &infra::kubernetes::FAMILY,
    &infra::clouds::FAMILY,
    &infra::containers::FAMILY,
    &infra::forges::FAMILY,
    &infra::system::FAMILY,
    &own_files::FAMILY,
    // Last, because it reports when the others have run into a limit.
    &gaps::FAMILY,
];

/// Every built-in rule.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

/// Judges a call by the main agent, or by a subagent of this type. It changes and records nothing.
pub fn judge(project: &Project, tool: Tool<'_>, agent: Option<&str>) -> Judgement {
    let analysis = call::analyze(project, tool);

    let call = Call::new(project, tool, agent, &analysis);
    let mut findings = Findings::new(&project.config().guard);
    apply_rules(&call, &mut findings, 0);
    let findings = broken_config::settle(&call, findings);
    Judgement { findings, analysis }
}

/// The paths that a call would write, move or delete, as far as they can be told.
pub(crate) fn changed_paths(project: &Project, tool: Tool<'_>) -> Vec<PathBuf> {
    let analysis = call::analyze(project, tool);
    let touches = touch::list(project, tool, &analysis);
    let changing = touches.iter().filter(|touch| touch.effect.changes());
    (changing.flat_map(|touch| touch.reached_where(|_| true))).collect()
}

fn apply_rules(call: &Call, findings: &mut Findings, depth: usize) {
    const DEEPEST: usize = 3;
    team::check(call, findings);
    for family in FAMILIES {
        (family.check)(call, findings);
    }
    for analysis in call.inner_lines().take_while(|_| depth < DEEPEST) {
        // Each has limits of its own, so the first that runs into one is the last.
        if gaps::is_reported(findings) {
            break;
        }
        apply_rules(&call.inner(&analysis), findings, depth + 1);
    }
}

/// Stops destructive commands, keeps secrets from the model, and applies a team's `[[rule]]`s.
///
/// It answers deny, ask or nothing, and never allow, so the person's own permission prompts still
/// appear. It is a safety net against accidents, not a sandbox.
///
/// ```no_run
/// use hook_core::{Hook, event::PreToolUse};
/// use hook_policies::Guard;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PreToolUse>::new().with(Guard::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Guard {
    environment: Environment,
}

impl Guard {
    /// A guard that goes by `environment` instead of the running process.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    fn judge_and_log(&self, event: &str, common: &Common, tool: Tool<'_>) -> Judgement {
        let started = Instant::now();
        let project = self.environment.project(&common.cwd);
        let mut judgement = judge(&project, tool, common.agent_type.as_deref());
        let Some(decisive) = judgement.findings.first() else {
            return judgement;
        };
        // Every install denies and asks, but one of them keeps the log and gives the notes.
        if project.stands_down(event) {
            judgement
                .findings
                .retain(|found| found.verdict != Verdict::Note);
            return judgement;
        }
        let verdict = decisive.verdict.into();
        // The command as it was written, which holds no value from the environment.
        let subject = tool.command().unwrap_or(&decisive.subject);
        let (session, took) = (&common.session_id, started.elapsed());
        let decision = Decision::new(session, event, verdict, &decisive.rule, subject, took);
        log::append(&project.state(), &decision);
        judgement
    }
}

impl Policy<PreToolUse> for Guard {
    fn evaluate(&self, call: &PreToolUse) -> Result<Answer<PreToolUse>> {
        let judgement = self.judge_and_log("PreToolUse", &call.common, call.tool());
        let answer = match judgement.verdict() {
            Some(Verdict::Deny) => Answer::deny(judgement.told(Verdict::Deny)),
            Some(Verdict::Ask) => Answer::ask(judgement.told(Verdict::Ask)),
            Some(Verdict::Note) | None => Answer::no_opinion(),
        };
        let notes = judgement.told(Verdict::Note);
        Ok(if notes.is_empty() {
            answer
        } else {
            answer.with_context(notes)
        })
    }
}

impl Policy<PreSkillShellCommand> for Guard {
    fn evaluate(&self, call: &PreSkillShellCommand) -> Result<Answer<PreSkillShellCommand>> {
        let judgement = self.judge_and_log("PreSkillShellCommand", &call.common, call.tool());
        Ok(match judgement.verdict() {
            Some(Verdict::Deny) => Answer::deny(judgement.told(Verdict::Deny)),
            Some(Verdict::Ask) => Answer::ask(judgement.told(Verdict::Ask)),
            // This event cannot carry a note.
            Some(Verdict::Note) | None => Answer::no_opinion(),
        })
    }
}

#[cfg(test)]
mod tests;
