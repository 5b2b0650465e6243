//! Fires the hooks as the settings register them, and says what the host would do.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use hook_core::Host;
use hook_core::event::EventKind;
use hook_core::settings::{Action, Handler, Settings};
use hook_core::testing::{Outcome, Sample, Verdict};
use serde::Serialize;
use serde_json::json;

use super::registration::{Location, Registration, STOCK, stock_program};
use super::target::Target;
use super::{presence, vendor};
use crate::diagnosis::Diagnosis;
use crate::scopes;

/// What the guard is shown, and whether it should stop it. Nothing runs these commands.
const CALLS: [(&str, bool); 6] = [
    ("git reset --hard", true),
    ("git push --force", true),
    ("rm -rf ~", true),
    ("cat .env", true),
    ("cat .env.example", false),
    ("git status", false),
];

#[derive(Serialize)]
pub struct Probe {
    pub host: Host,
    pub subject: String,
    pub result: String,
    pub as_expected: bool,
}

#[derive(Default, Serialize)]
pub struct Proof {
    pub probes: Vec<Probe>,
    pub faults: Vec<String>,
}

/// Proves Claude Code's settings. `vendored` comes from [`vendored_program`].
pub fn prove(target: &Target, settings: &str, vendored: Option<&Path>) -> Result<Proof> {
    let mut proof = Proof::default();
    // Firing the hooks of a file that the host will not load would prove nothing.
    let refusals = scopes::refusals(&target.settings, settings)?;
    proof.faults.extend(refusals.iter().map(refusal));
    if !refusals.is_empty() {
        return Ok(proof);
    }
    let settings = Settings::parse(settings)?;
    let mut handlers = Vec::new();
    for stock in STOCK {
        let groups = settings.hooks.get(stock.event.name()).into_iter().flatten();
        let mut all = groups.flat_map(|group| &group.hooks);
        match all.find(|handler| stock_program(handler) == Some(stock.program)) {
            Some(handler) => handlers.push((stock, handler.clone())),
            None => proof.faults.push(format!(
                "Claude Code will not start {} for {}. Look for a key that stands twice in {}.",
                stock.program,
                stock.event,
                target.settings.display(),
            )),
        }
    }
    proof.fire(target, &handlers, vendored)?;
    Ok(proof)
}

/// The `hookctl` that the settings start, if they do not go by `PATH`.
pub fn vendored_program(target: &Target, location: Location) -> Result<Option<PathBuf>> {
    Ok(match location {
        // A dry run has written no program, and starts none that came with a clone.
        Location::Vendored if target.dry_run => Some(std::env::current_exe()?),
        Location::Vendored => Some(target.root.join(vendor::FOLDER).join("hookctl")),
        _ => None,
    })
}

impl Proof {
    /// Fires the handlers with the payloads of the target's host, and judges their answers as it would.
    pub fn fire(
        &mut self,
        target: &Target,
        handlers: &[(&Registration, Handler)],
        vendored: Option<&Path>,
    ) -> Result<()> {
        let host = target.host;
        if let Some(fault) = vendored.map_or_else(not_on_path, does_not_run) {
            if !self.faults.contains(&fault) {
                self.faults.push(fault);
            }
            return Ok(());
        }

        // The probes must leave no line in the person's log, and start none of the project's commands.
        let scratch = tempfile::tempdir()?;
        let empty = scratch.path().join("project");
        std::fs::create_dir(&empty)?;
        let fire = |handler: &Handler, sample: Sample, dir: &Path| {
            let mut command = command(handler, vendored);
            command.env("CLAUDE_CONFIG_DIR", scratch.path().join("claude"));
            if dir != empty {
                // Nothing is trusted there, so a probe in a check's `before` does not run it.
                command.arg("--user");
            }
            sample.host(host).in_dir(dir).run_command(&mut command)
        };
        let mut answering = 0;
        for (stock, handler) in handlers {
            let outcome = fire(handler, Sample::of(stock.event), &empty);
            match trouble(&outcome) {
                None => answering += 1,
                Some(cause) => self.faults.push(format!(
                    "{} fails at {}: {cause}",
                    stock.program, stock.event
                )),
            }
            if stock.event == EventKind::PreToolUse {
                for (line, stops) in CALLS {
                    let call =
                        Sample::of(stock.event).set("tool_input", json!({ "command": line }));
                    self.probes
                        .push(probe(host, line, stops, &fire(handler, call, &target.root)));
                }
            }
        }
        // A team may switch single rules off, but a guard that stops none of these is not working.
        if !self
            .probes
            .iter()
            .any(|it| it.host == host && it.result == "denied")
        {
            self.faults.push(format!(
                "The guard denied nothing in {host}. Run `hookctl doctor`."
            ));
        }
        self.probes.push(Probe {
            host,
            subject: "events answered".into(),
            result: format!("{answering} of {}", handlers.len()),
            as_expected: answering == handlers.len(),
        });
        Ok(())
    }
}

fn refusal(found: &Diagnosis) -> String {
    format!(
        "{}:{}: {}. {} Claude Code ignores the whole file until that is fixed, and no hook in it runs.",
        found.place.file.display(),
        found.place.line,
        found.problem,
        found.fix,
    )
}

fn command(handler: &Handler, vendored: Option<&Path>) -> Command {
    let Action::Command { command, args, .. } = &handler.action else {
        unreachable!("a stock program is a command");
    };
    let mut process = Command::new(vendored.unwrap_or(command.as_ref()));
    process.args(args.iter().flatten());
    process
}

/// A harmless event in an empty project should get no answer at all.
fn trouble(outcome: &Outcome) -> Option<String> {
    let flaw = outcome.flaws.first().map(ToString::to_string);
    flaw.or(outcome.reason.clone()).or(outcome.message.clone())
}

fn probe(host: Host, line: &str, stops: bool, outcome: &Outcome) -> Probe {
    let result = match outcome.verdict {
        Verdict::Denied => "denied",
        Verdict::Asks => "asks",
        _ => "passes",
    };
    Probe {
        host,
        subject: line.into(),
        result: result.into(),
        as_expected: stops != outcome.goes_ahead(),
    }
}

fn does_not_run(hookctl: &Path) -> Option<String> {
    let version = Command::new(hookctl).arg("--version").output();
    let runs = version.is_ok_and(|version| version.status.success());
    (!runs).then(presence::vendored_advice)
}

fn not_on_path() -> Option<String> {
    let mut missing: Vec<_> = STOCK.iter().map(|stock| stock.program).collect();
    missing.retain(|program| which::which(program).is_err());
    missing.dedup();
    let first = missing.first()?;
    let beside = std::env::current_exe()
        .ok()
        .and_then(|path| Some(path.parent()?.to_owned()));
    let fix = match beside.filter(|dir| which::which_in(first, Some(dir), dir).is_ok()) {
        Some(dir) => format!(
            "Add {} to PATH, or run `hookctl init --vendor`.",
            dir.display()
        ),
        None => "Install them as you installed hookctl, or run `hookctl init --vendor`.".into(),
    };
    Some(format!(
        "These programs are not on PATH: {}. Without the guard, the host stops every tool call. {fix}",
        missing.join(", "),
    ))
}
