//! The gate in front of a command. `Stop` comes only after a push, which is too late.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Instant;

use hook_core::event::EventKind;
use hook_core::{Answer, Result, ToolEvent, can};
use hook_guard::{Call, Inspection};
use hook_project::config::Check;
use hook_project::git::Repository;
use hook_project::journal::{Journal, Listing, Snapshot};
use hook_project::log::Action;
use hook_project::{Environment, Project, notice};
use hook_shell::Invocation;

use super::baseline::{Agent, Baseline};
use super::deadline::Deadline;
use super::gate::{CheckResult, Gate, is_affected};
use super::history::{Fingerprint, History};
use super::{record, report, trusted_checks};

pub(super) fn answer<E: ToolEvent + can::Deny>(
    environment: &Environment,
    event: EventKind,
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
    let inspection = Inspection::of(environment, call);
    let call = inspection.call();
    let comes_before = |check: &Check, run: &Invocation| {
        let mut named = check.before.iter().flat_map(|phrase| call.commands(phrase));
        named.any(|named| std::ptr::eq(named, run))
    };
    let phrases = all.iter().flat_map(|check| &check.before);
    let runs: Vec<_> = phrases.flat_map(|phrase| call.commands(phrase)).collect();
    if runs.is_empty() || project.stands_down(event) {
        return Ok(Answer::no_opinion());
    }

    let started = Instant::now();
    let deadline = Deadline::new(&project, event, started);
    let trusted = trusted_checks(&project);
    for run in &runs {
        let mut checks = trusted.clone();
        checks.retain(|check| comes_before(check, run));
        let Some(checkout) = checkout_of(call, run).filter(|_| !checks.is_empty()) else {
            continue;
        };
        let gate = Gate {
            checkout: &checkout,
            journal: &Journal::at(&project, &checkout),
            state: &project.state(),
            deadline,
            is_undisturbed: false,
        };
        let reds = red_checks(&project, &common.session_id, &gate, &checks)?;
        if !reds.is_empty() {
            record(&project, common, event, Action::Deny, &reds, started);
            let reason = report::for_command(&run.to_string(), &reds);
            return Ok(Answer::deny(reason).with_message(report::faults(&reds)));
        }
    }
    if trusted.len() < all.len() {
        return Ok(notice::untrusted(&project, &common.session_id));
    }
    Ok(Answer::no_opinion())
}

/// The checkout that a command acts on. `None` for another repository.
fn checkout_of(call: &Call, run: &Invocation) -> Option<PathBuf> {
    let project = call.project();
    let dir = call.folder_of(run).unwrap_or(project.cwd().to_owned());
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
) -> Result<Vec<CheckResult<'c>>> {
    let baseline = Baseline::snapshot_for(project, Agent::main(session), gate.checkout)?;
    let began_with = baseline.map(|snapshot| gate.journal.listing(&snapshot));
    let published = LazyCell::new(|| {
        Snapshot::published(gate.checkout).map(|snapshot| gate.journal.listing(&snapshot))
    });
    let is_due = |check: &Check, now: &Listing| {
        is_affected(check, began_with.as_ref(), now)
            || (published.is_some() && is_affected(check, published.as_ref(), now))
            || History::load(gate.state, gate.checkout, check)
                .was_red_on(&Fingerprint::of(now, check))
    };
    let snapshot = gate.journal.look()?;
    let (mut findings, _) = gate.judge(checks, snapshot, is_due)?;
    findings.retain(CheckResult::is_red);
    Ok(findings)
}
