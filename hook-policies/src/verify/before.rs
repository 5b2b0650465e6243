//! The gate in front of a command. `Stop` comes only after a push, which is too late.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Instant;

use hook_core::{Answer, Result, ToolEvent, can};
use hook_shell::Invocation;

use super::baseline::{Agent, Baseline};
use super::deadline::Deadline;
use super::gate::{Finding, Gate, is_affected};
use super::history::{Fingerprint, History};
use super::tree::{Listing, Snapshot};
use super::{record, report, trusted_checks};
use crate::config::Check;
use crate::git::Repository;
use crate::guard::analyze;
use crate::log::Verdict;
use crate::project::Project;
use crate::{Environment, command_line, notice, paths};

pub(super) fn answer<E: ToolEvent + can::Deny>(
    environment: &Environment,
    event: &str,
    call: &E,
) -> Result<Answer<E>> {
    let (common, tool) = (call.common(), call.tool());
    if tool.command().is_none() {
        return Ok(Answer::no_opinion());
    }
    let project = environment.project(&common.cwd);
    let all = &project.config().checks;
    if all.iter().all(|check| check.before.is_empty()) {
        return Ok(Answer::no_opinion());
    }
    let analysis = analyze(&project, tool);
    let mut runs = analysis.invocations;
    runs.retain(|run| all.iter().any(|check| comes_before(check, run)));
    if runs.is_empty() || project.stands_down(event) {
        return Ok(Answer::no_opinion());
    }

    let started = Instant::now();
    let deadline = Deadline::new(&project, event, started);
    let trusted = trusted_checks(&project);
    for run in &runs {
        let mut checks = trusted.clone();
        checks.retain(|check| comes_before(check, run));
        let Some(checkout) = checkout_of(&project, run).filter(|_| !checks.is_empty()) else {
            continue;
        };
        let gate = Gate {
            checkout: &checkout,
            state: &project.state(),
            deadline,
            is_undisturbed: false,
        };
        let reds = red_checks(&project, &common.session_id, &gate, &checks)?;
        if !reds.is_empty() {
            record(&project, common, event, Verdict::Deny, &reds, started);
            let reason = report::for_command(&run.to_string(), &reds);
            return Ok(Answer::deny(reason).with_message(report::faults(&reds)));
        }
    }
    if trusted.len() < all.len() {
        return Ok(notice::untrusted(&project, &common.session_id));
    }
    Ok(Answer::no_opinion())
}

fn comes_before(check: &Check, run: &Invocation) -> bool {
    let mut phrases = check.before.iter();
    phrases.any(|phrase| command_line::runs(run, phrase))
}

/// The checkout that a command acts on. `None` for another repository.
fn checkout_of(project: &Project, run: &Invocation) -> Option<PathBuf> {
    let mut place = run.place.clone();
    let mut rest = run.args.as_slice();
    while let ("git", [option, value, more @ ..]) = (run.program.as_str(), rest) {
        match option.text() {
            "-C" => place = place.enter(value),
            "-c" => {}
            _ => break,
        }
        rest = more;
    }
    let dir = paths::resolve(place.dir().unwrap_or(project.cwd()));
    if let Some(located) = project.locate(&dir) {
        return Some(located.tree);
    }
    let own = project.repository().map(Repository::common_dir);
    let is_foreign = Repository::discover(&dir).is_some_and(|it| Some(it.common_dir()) != own);
    (!is_foreign).then(|| project.work_tree().to_owned())
}

/// It goes by the session's start for a subagent too, which would push the main agent's work. Work
/// that no remote has yet, and a tree that is known to be red, count whoever made them.
fn red_checks<'c>(
    project: &Project,
    session: &str,
    gate: &Gate,
    checks: &[&'c Check],
) -> Result<Vec<Finding<'c>>> {
    let baseline = Baseline::snapshot_for(project, Agent::main(session), gate.checkout)?;
    let began_with = baseline.map(|snapshot| Listing::of(&snapshot, gate.checkout));
    let published = LazyCell::new(|| {
        Snapshot::published(gate.checkout).map(|snapshot| Listing::of(&snapshot, gate.checkout))
    });
    let is_due = |check: &Check, now: &Listing| {
        is_affected(check, began_with.as_ref(), now)
            || (published.is_some() && is_affected(check, published.as_ref(), now))
            || History::load(gate.state, gate.checkout, check)
                .was_red_on(&Fingerprint::of(now, check))
    };
    let snapshot = Snapshot::take(gate.checkout, gate.state)?;
    let (mut findings, _) = gate.judge(checks, snapshot, is_due)?;
    findings.retain(Finding::is_red);
    Ok(findings)
}
