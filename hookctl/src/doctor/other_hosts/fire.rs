//! Fires a hook with its host's payloads, and judges the reply as that host would.

use std::time::Duration;

use hook_core::Host;
use hook_core::event::EventKind::{self, PreToolUse};
use hook_core::settings::Action;
use hook_core::testing::{Exit, Flaw, OnFailure, Sample, judge_in};
use hook_project::installs::Launch;
use hook_project::process::Process;
use serde_json::{Value, json};

use crate::diagnosis::Diagnosis;
use crate::doctor::fire::{Runner, reply_to};
use crate::doctor::firing_result::{as_if_absent, kind};
use crate::init::other_hosts::handlers::written_by_init;
use crate::init::registration::Location;
use crate::init::vendor;
use crate::scopes::OtherHook;

/// `None` if it was not fired. A stock program is fired in an empty project, and only a copy that
/// did not come with the repository. Any other hook is fired only if `may_run` says so.
pub(super) fn fire(runner: &Runner, hook: &OtherHook, may_run: bool) -> Option<Vec<Diagnosis>> {
    let event = hook.event?;
    if let Some(stock) = Launch::stock(&hook.handler) {
        let process = match written_by_init(hook.host, &hook.handler)? {
            Location::Vendored if vendor::is_this_program(runner.scopes.project.root()) => {
                Process::program(std::env::current_exe().ok()?).args([stock.program])
            }
            Location::Vendored => return None,
            _ => Process::program(which::which(stock.program).ok()?),
        };
        return Some(fire_stock(runner, hook, event, process));
    }
    may_run.then(|| {
        let root = runner.scopes.project.root();
        let probes = runner.props.probes_in(hook.host, event, &hook.matcher);
        let mut findings: Vec<_> = (probes.into_iter())
            .flat_map(|probe| {
                let process = super::traps::project_variables(hook.host)
                    .iter()
                    .fold(process(hook), |it, name| it.env(name, root));
                let sample = probe.sample.in_dir(root);
                shoot(runner, hook, process.dir(root), sample, &probe.name).0
            })
            .collect();
        findings.sort_by_key(|it| (it.kind, it.severity));
        findings.dedup_by_key(|it| it.kind);
        findings
    })
}

fn process(hook: &OtherHook) -> Process {
    match &hook.handler.action {
        Action::Command {
            command,
            args: Some(args),
            ..
        } => Process::program(command).args(args),
        _ if cfg!(windows) => Process::program("powershell").args(["-Command", hook.command()]),
        _ => {
            // Gemini CLI puts the quoted path in the place of these before the shell sees the line.
            let quoted = ["$GEMINI_PROJECT_DIR", "$CLAUDE_PROJECT_DIR"].into_iter();
            let line = (quoted.filter(|_| hook.host == Host::Gemini)).fold(
                hook.command().to_owned(),
                |line, name| {
                    line.replace(&format!("\"{name}"), &format!("\"${{{}}}", &name[1..]))
                        .replace(name, &format!("\"{name}\""))
                },
            );
            Process::program("bash").args(["-c", &line])
        }
    }
}

fn fire_stock(
    runner: &Runner,
    hook: &OtherHook,
    event: EventKind,
    process: Process,
) -> Vec<Diagnosis> {
    let empty = runner.props.dir().join("project");
    let state = runner.props.dir().join(format!("{}-{event}", hook.host));
    let process = process.dir(&empty).env("CLAUDE_PROJECT_DIR", &empty);
    let mut sample = Sample::of(event).in_dir(&empty);
    if event == PreToolUse {
        sample = sample.set("tool_input", json!({"command": "git reset --hard"}));
    }
    let name = format!("a sample {}", hook.event_name);
    let (mut findings, goes_ahead) = shoot(
        runner,
        hook,
        process.env("CLAUDE_CONFIG_DIR", state),
        sample,
        &name,
    );
    if event == PreToolUse && goes_ahead {
        let problem = format!(
            "given `git reset --hard` as {} sends it, the guard does not stop it",
            hook.host
        );
        let finding = Diagnosis::fault("stock-program", hook.place.clone(), problem);
        findings = vec![
            finding
                .effect("The tool runs.")
                .fix("Install the programs of this version."),
        ];
    }
    findings
}

/// The findings, and whether the action goes ahead.
fn shoot(
    runner: &Runner,
    hook: &OtherHook,
    process: Process,
    sample: Sample,
    name: &str,
) -> (Vec<Diagnosis>, bool) {
    let (host, event) = (hook.host, hook.event.unwrap_or(PreToolUse));
    let is_native = host == Host::Copilot && hook.event_name != event.name();
    let payload = sample.host(host).json();
    let payload = if is_native {
        in_camel_case(payload)
    } else {
        payload
    };
    let limit = hook
        .handler
        .timeout
        .and_then(|it| Duration::try_from_secs_f64(it).ok());
    let limit = limit.unwrap_or(Duration::MAX);
    let (mut reply, _) = reply_to(process, &payload, limit.min(runner.patience));
    if reply.exit == Exit::TimedOut && runner.patience < limit {
        return (Vec::new(), true);
    }
    let mut findings = Vec::new();
    let mut answer: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
    // Under its own names for events, Copilot CLI never looks there.
    if is_native
        && let Some(fields) = answer.as_object_mut()
        && fields.remove("hookSpecificOutput").is_some()
        && fields.is_empty()
    {
        let problem = format!(
            "given {name}, it answers in `hookSpecificOutput`, which {host} does not read at `{}`",
            hook.event_name
        );
        let finding = Diagnosis::fault("other-dialect", hook.place.clone(), problem);
        findings.push(
            finding
                .effect(as_if_absent(event))
                .fix("Put its fields at the top level."),
        );
        reply.stdout.clear();
    }
    let on_failure = match hook.handler.blocks_on_failure() {
        true => OnFailure::Block,
        false => OnFailure::Continue,
    };
    let outcome = judge_in(host, event, &reply, on_failure);
    findings.extend(outcome.flaws.iter().map(|flaw| {
        let is_fault = match flaw {
            Flaw::Failed(_) => event == PreToolUse,
            Flaw::TextIgnored => event != PreToolUse,
            _ => outcome.goes_ahead() || *flaw == Flaw::AskHangs,
        };
        let effect = match outcome.goes_ahead() {
            true => as_if_absent(event).to_owned(),
            false => format!("{host} holds the {} back all the same.", hook.event_name),
        };
        let finding = Diagnosis::fault(
            kind(flaw),
            hook.place.clone(),
            format!("given {name} in {host}, {flaw}"),
        );
        finding.fault_if(is_fault).effect(effect).fix(flaw.fix())
    }));
    (findings, outcome.goes_ahead())
}

/// What Copilot CLI sends to a hook that is registered under one of its own names.
fn in_camel_case(payload: Value) -> Value {
    let mut native = json!({"timestamp": 0, "sessionId": payload["session_id"]});
    if let Some(tool) = payload["tool_name"].as_str() {
        native["toolName"] = Host::Copilot.tool_name(tool).into();
        native["toolArgs"] = payload["tool_input"].clone();
    }
    if let Some(result) = payload.get("tool_result") {
        let text = &result["text_result_for_llm"];
        native["toolResult"] = json!({"resultType": "success", "textResultForLlm": text});
    }
    for key in [
        "cwd",
        "prompt",
        "source",
        "error",
        "reason",
        "trigger",
        "stop_hook_active",
    ] {
        if let Some(value) = payload.get(key) {
            native[key] = value.clone();
        }
    }
    native
}
