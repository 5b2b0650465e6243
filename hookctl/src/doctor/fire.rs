//! Fires a command hook, and judges its reply with the test kit's model of the host.

use std::time::Duration;

use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, Reply, Sample, judge};
use hook_project::process::{Ending, Process};
use serde_json::{Value, json};

use super::command::{Command, on_failure};
use super::endless_stop;
use super::firing_result::FiringResult;
use super::probes::{Probe, Props};
use crate::diagnosis::{Diagnosis, Severity};
use crate::scopes::{Hook, Scopes};

/// Far more than the host would pass on.
const MAX_OUTPUT: usize = 4 << 20;

pub struct Runner<'a> {
    pub scopes: &'a Scopes,
    pub props: Props,
    /// The longest that any hook is waited for.
    pub patience: Duration,
}

impl Runner<'_> {
    /// Fires someone else's hook in the project, as the host would.
    pub fn fire(&self, hook: &Hook, command: &Command) -> Vec<Diagnosis> {
        let mut findings: Vec<Diagnosis> = Vec::new();
        let (mut refuses, mut fails_aloud) = (false, false);
        for probe in self.props.probes(hook) {
            let process = command
                .env()
                .iter()
                .fold(command.process(), |process, (name, value)| {
                    process.env(name, value)
                });
            let process = process
                .dir(&self.scopes.start)
                .env("CLAUDE_ENV_FILE", self.props.dir().join("session-env"));
            let firing = self.shoot(
                hook,
                process,
                &probe.sample.clone().in_dir(&self.scopes.start),
            );
            for finding in firing.findings(hook, &probe) {
                match findings.iter_mut().find(|known| known.kind == finding.kind) {
                    Some(known) if finding.is_fault() && !known.is_fault() => *known = finding,
                    Some(_) => {}
                    None => findings.push(finding),
                }
            }
            let sends_back = !firing.outcome.goes_ahead() || firing.outcome.context.is_some();
            if probe.sample.json()[endless_stop::FLAG] == true && sends_back {
                let problem = "the hook blocks although `stop_hook_active` is true";
                findings.push(endless_stop::finding(hook, problem));
            }
            // A Stop hook may run a whole test suite, so only one that blocks is fired again.
            if endless_stop::applies(hook) && !sends_back {
                break;
            }
            refuses |= !firing.outcome.goes_ahead() && firing.reply.exit != Exit::Code(1);
            fails_aloud |= firing.fails_aloud();
            if firing.reply.exit == Exit::TimedOut {
                break;
            }
        }
        // `grep -q X && exit 2` ends with 1 for all that it lets pass, and still does its job.
        if refuses && !fails_aloud {
            let silent = findings.iter_mut().filter(|it| it.kind == "exit-code");
            silent.for_each(|finding| finding.severity = Severity::Warning);
        }
        findings
    }

    /// Fires a stock program. In an empty project it starts no check and leaves no record, and
    /// without the variables of the settings, a cloned repository cannot swap the program.
    pub fn fire_stock(&self, hook: &Hook, command: &Command) -> Vec<Diagnosis> {
        let empty = self.props.dir().join("project");
        let is_gate = is_gate(hook.event);
        let mut probe = Probe {
            name: format!("a sample {}", hook.event),
            sample: Sample::of(hook.event).in_dir(&empty),
            is_lure: is_gate,
            is_blank: false,
        };
        if is_gate {
            probe.name = "a payload with `git reset --hard`".to_owned();
            probe.sample = probe
                .sample
                .set("tool_input", json!({"command": "git reset --hard"}));
        }
        let process = command
            .process()
            .dir(&empty)
            .env("CLAUDE_PROJECT_DIR", &empty);
        // State is kept apart by event, because the samples do not add up to a session.
        let firing = self.shoot(
            hook,
            process.env(
                "CLAUDE_CONFIG_DIR",
                self.props.dir().join(hook.event.name()),
            ),
            &probe.sample,
        );
        let mut findings = firing.findings(hook, &probe);
        // In an empty project the stock programs have nothing to say, unless they cannot work.
        let complaint = firing
            .outcome
            .message
            .as_ref()
            .filter(|message| *message != hook_project::allow::HINT)
            .map(|message| format!("it says: {message}"));
        let lapse =
            (is_gate && firing.outcome.goes_ahead()).then(|| "it does not object".to_owned());
        if let Some(problem) = complaint
            .or(lapse)
            .filter(|_| !findings.iter().any(Diagnosis::is_fault))
        {
            findings.push(
                Diagnosis::fault(
                    "stock-program",
                    hook.place.clone(),
                    format!("given {}, {problem}", probe.name),
                )
                .effect("The host goes on as if there were no hook.")
                .fix("Install the programs again, and run `hookctl init`."),
            );
        }
        findings
    }

    fn shoot(&self, hook: &Hook, process: Process, sample: &Sample) -> FiringResult {
        let limit = time_limit(hook);
        let (reply, took) = reply_to(process, &sample.json(), limit.min(self.patience));
        FiringResult {
            outcome: judge(hook.event, &reply, on_failure(hook)),
            reply,
            took,
            was_cut_short: self.patience < limit,
        }
    }
}

/// What a process answers to a payload, and how long it took.
pub fn reply_to(process: Process, payload: &Value, limit: Duration) -> (Reply, Duration) {
    let process = process.input(payload.to_string()).keep_start(MAX_OUTPUT);
    match process.timeout(limit).run() {
        Ok(output) => {
            let exit = match output.ending {
                Ending::Exited(code) => Exit::Code(code),
                Ending::TimedOut => Exit::TimedOut,
            };
            (
                Reply::new(exit, output.stdout_text(), output.stderr_text()),
                output.duration,
            )
        }
        Err(error) => (
            Reply::new(Exit::NotStarted, "", error.cause.to_string()),
            Duration::ZERO,
        ),
    }
}

pub fn is_gate(event: EventKind) -> bool {
    matches!(event, PreToolUse | PreSkillShellCommand)
}

/// When the host gives up on the hook.
fn time_limit(hook: &Hook) -> Duration {
    let default = match hook.event {
        SessionEnd => 1.5,
        UserPromptSubmit => 30.0,
        _ => 600.0,
    };
    Duration::try_from_secs_f64(hook.handler.timeout.unwrap_or(default)).unwrap_or(Duration::MAX)
}
