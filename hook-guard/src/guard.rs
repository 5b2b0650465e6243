//! The guard as a policy: it judges the call, logs the decision and answers the host.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use hook_core::event::{EventKind, PreSkillShellCommand, PreToolUse};
use hook_core::{Answer, Event, Host, Policy, Result, Tool, ToolEvent};
use hook_project::Environment;
use hook_project::allow::Attempt;
use hook_project::config::ConfigError;
use hook_project::log::{self, Decision};

use crate::call::{Call, Inspection};
use crate::rules::{self, Finding, Judgement, Verdict, waving};

/// Stops destructive commands, keeps secrets from the model, and applies a team's `[[rule]]`s.
///
/// It answers deny, ask or nothing, and never allow, so the person's own permission prompts still
/// appear. It is a safety net against accidents, not a sandbox.
///
/// ```no_run
/// use hook_core::{Hook, event::PreToolUse};
/// use hook_guard::Guard;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PreToolUse>::new().with(Guard::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Guard {
    environment: Environment,
    added: Vec<AddedRule>,
    has_only_added: bool,
}

const THROUGH_THE_AGENT: &str =
    "If this is a false alarm, the person can run `hookctl allow` to let it through once.";

type Check = dyn Fn(&Call) -> Option<Finding> + Send + Sync;

#[derive(Clone)]
struct AddedRule {
    id: String,
    check: Arc<Check>,
}

// The guard keeps nothing of its own between calls that a rule's panic could leave half-done.
impl UnwindSafe for AddedRule {}
impl RefUnwindSafe for AddedRule {}

impl fmt::Debug for AddedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

impl Guard {
    /// A guard that goes by `environment` instead of the running process.
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            added: Vec::new(),
            has_only_added: false,
        }
    }

    /// Adds a rule. What it finds is told and logged under `id`, like any other rule's finding.
    #[must_use]
    pub fn with_rule(
        mut self,
        id: impl Into<String>,
        check: impl Fn(&Call) -> Option<Finding> + Send + Sync + 'static,
    ) -> Self {
        let (id, check) = (id.into(), Arc::new(check));
        self.added.push(AddedRule { id, check });
        self
    }

    /// Leaves out the built-in rules and those of `hooks.toml`. It suits a program that runs beside
    /// `hook-pretooluse`, which would otherwise tell and log each of their findings a second time.
    #[must_use]
    pub fn only_added_rules(self) -> Self {
        Self {
            has_only_added: true,
            ..self
        }
    }

    /// Adds configuration, written as in `hooks.toml`. See [`Environment::with_config`].
    ///
    /// # Errors
    ///
    /// If the text has a fault.
    pub fn with_config(self, hooks_toml: &str) -> Result<Self, ConfigError> {
        Ok(Self {
            environment: self.environment.with_config(hooks_toml)?,
            ..self
        })
    }

    /// Judges a call that the main agent would make in `cwd`. It runs and records nothing.
    ///
    /// ```
    /// use hook_core::Tool;
    /// use hook_guard::{Guard, Verdict};
    /// use hook_project::testing::Scratch;
    ///
    /// let scratch = Scratch::new();
    /// let guard = Guard::new(scratch.environment()).with_config("guard.read_only = ['gen/']")?;
    ///
    /// let input = serde_json::json!({"command": "echo > gen/a.ts"});
    /// let judgement = guard.judge(scratch.root(), Tool::new("Bash", &input));
    /// assert_eq!(judgement.verdict(), Some(Verdict::Deny));
    /// # Ok::<(), hook_core::Error>(())
    /// ```
    pub fn judge(&self, cwd: impl AsRef<Path>, tool: Tool<'_>) -> Judgement {
        self.judge_call(Inspection::new(&self.environment.project(cwd), tool, None).call())
    }

    /// As [`Self::judge`], for a call that is already worked out. It goes by the configuration of
    /// that call's project.
    pub fn judge_call(&self, call: &Call) -> Judgement {
        let added = self.added.iter().filter_map(|rule| {
            let found = (rule.check)(call)?;
            Some(Finding {
                rule: rule.id.clone(),
                subject: match found.subject.is_empty() {
                    true => call.shown(),
                    false => found.subject,
                },
                ..found
            })
        });
        match self.has_only_added {
            true => rules::judge_only(call, added),
            false => rules::judge(call, added),
        }
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The findings that stand, and the line that tells the person how to wave them through.
    fn judge_and_log(
        &self,
        kind: EventKind,
        event: &impl ToolEvent,
    ) -> (Judgement, Option<&'static str>) {
        let started = Instant::now();
        let inspection = Inspection::of(&self.environment, event);
        let call = inspection.call();
        let mut judgement = self.judge_call(call);
        let mut hint = None;
        if judgement.verdict() >= Some(Verdict::Ask) {
            let attempt = Attempt::call(call.project, kind, event);
            hint = waving::settle(call, &attempt, &mut judgement);
        }
        // Every install denies and asks, but one of them keeps the log and gives the notes.
        // Copilot CLI runs the user's hooks first, and no further one after a denial.
        let is_last =
            event.common().host == Host::Copilot && judgement.verdict() == Some(Verdict::Deny);
        if judgement.findings.is_empty() || !is_last && call.project.stands_down(kind) {
            judgement
                .findings
                .retain(|found| found.verdict >= Verdict::Ask);
            return (judgement, hint);
        }
        let (session, took) = (&event.common().session_id, started.elapsed());
        for (at, found) in judgement.findings.iter().enumerate() {
            // A rule that is being tried out is counted even where a stronger one decides.
            if at == 0 || found.verdict == Verdict::Log {
                // The command as it was written, which holds no value from the environment.
                let subject = call.tool.command().unwrap_or(&found.subject);
                let action = found.verdict.into();
                let decision = Decision::new(session, kind, action, &found.rule, subject, took);
                log::append(&call.project.state(), &decision);
            }
        }
        (judgement, hint)
    }
}

impl Policy<PreToolUse> for Guard {
    fn honours_passes(&self) -> bool {
        true
    }

    fn takes_whole_patches(&self) -> bool {
        true
    }

    fn evaluate(&self, call: &PreToolUse) -> Result<Answer<PreToolUse>> {
        let (judgement, hint) = self.judge_and_log(EventKind::PreToolUse, call);
        let host = call.common.host;
        let told = |verdict| judgement.told(verdict);
        let answer = match judgement.verdict() {
            // There a hook's message is not shown, and the reason is.
            Some(Verdict::Deny) if host == Host::Copilot && hint.is_some() => {
                Answer::deny(format!("{}\n{THROUGH_THE_AGENT}", told(Verdict::Deny)))
            }
            Some(Verdict::Deny) => Answer::deny(told(Verdict::Deny)).merge(tell(hint)),
            Some(Verdict::Ask) if host.can_ask() => Answer::ask(told(Verdict::Ask)),
            // The runner makes a denial of this, which points to `hookctl allow`.
            Some(Verdict::Ask) if hint.is_some() => {
                Answer::ask(told(Verdict::Ask)).merge(tell(hint))
            }
            Some(Verdict::Ask) => Answer::deny(format!(
                "{}\n\nA hook cannot ask in {host}, and this cannot be waved through. Tell the \
                 person what you want to do, so that they can do it themselves.",
                told(Verdict::Ask)
            )),
            Some(Verdict::Note | Verdict::Log) | None => Answer::no_opinion(),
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
        let (judgement, hint) = self.judge_and_log(EventKind::PreSkillShellCommand, call);
        Ok(match judgement.verdict() {
            Some(Verdict::Deny) => Answer::deny(judgement.told(Verdict::Deny)).merge(tell(hint)),
            Some(Verdict::Ask) => Answer::ask(judgement.told(Verdict::Ask)),
            // This event cannot carry a note.
            Some(Verdict::Note | Verdict::Log) | None => Answer::no_opinion(),
        })
    }
}

fn tell<E: Event>(hint: Option<&str>) -> Answer<E> {
    hint.map_or_else(Answer::no_opinion, Answer::message)
}
