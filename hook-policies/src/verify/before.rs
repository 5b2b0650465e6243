//! The gate in front of a command. `Stop` comes only after a push, which is too late.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hook_core::event::EventKind;
use hook_core::{Answer, Result, ToolEvent, can};
use hook_guard::{Call, Inspection};
use hook_project::allow::{self, Attempt};
use hook_project::config::{Check, Entry};
use hook_project::git::Repository;
use hook_project::journal::{Journal, Snapshot};
use hook_project::log::Action;
use hook_project::{Environment, Project, notice};
use hook_shell::Invocation;

use super::{log_runs, obstacles, report, standing, work};
use crate::checks::{self, Baseline, CheckResult, Deadline, Fingerprint, History, Runner};

pub(super) fn answer<E: ToolEvent + can::Deny>(
    environment: &Environment,
    event: EventKind,
    tool_event: &E,
) -> Result<Answer<E>> {
    let (common, tool) = (tool_event.common(), tool_event.tool());
    if tool.command().is_none() {
        return Ok(Answer::no_opinion());
    }
    let project = environment.project(&common.cwd);
    let all = &project.config().checks;
    if all.iter().all(|check| check.before.is_empty()) {
        return Ok(Answer::no_opinion());
    }
    let inspection = Inspection::of(environment, tool_event);
    let call = inspection.call();
    let runs_of = |check: &Check| {
        Vec::from_iter(check.before.iter().flat_map(|phrase| call.commands(phrase)))
    };
    if all.iter().all(|check| runs_of(check).is_empty()) || project.stands_down(event) {
        return Ok(Answer::no_opinion());
    }

    // Each check runs once in each checkout, however many commands of the line wait for it.
    let mut waiting: Vec<(PathBuf, &Invocation, &Entry<Check>)> = Vec::new();
    for check in checks::trusted(&project) {
        for run in runs_of(check) {
            if let Some(checkout) = checkout_of(call, run)
                && !waiting
                    .iter()
                    .any(|it| it.0 == checkout && std::ptr::eq(it.2, check))
            {
                waiting.push((checkout, run, check));
            }
        }
    }
    waiting.sort_by(|one, other| one.0.cmp(&other.0));
    let deadline = Deadline::new(&project, event);
    for group in waiting.chunk_by(|one, other| one.0 == other.0) {
        let checks = group.iter().map(|(_, _, check)| *check).collect();
        let results = judge(&project, &common.session_id, &group[0].0, checks, deadline)?;
        let reds = standing(&Attempt::call(&project, event, tool_event), &results);
        let action = if reds.is_empty() {
            Action::LetGo
        } else {
            Action::Deny
        };
        log_runs(&project, common, event, &results, action);
        let is_held = |check: &Entry<Check>| reds.iter().any(|red| std::ptr::eq(red.check, check));
        if let Some((_, run, _)) = group.iter().find(|(_, _, check)| is_held(check)) {
            let hint = allow::hint(&obstacles(&reds)).unwrap_or_default();
            let message = format!("{}\n{hint}", report::faults(&reds));
            let reason = report::for_command(&run.to_string(), &reds);
            return Ok(Answer::deny(reason).with_message(message.trim()));
        }
    }
    if checks::has_untrusted(&project) {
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

/// What leaves the machine must be green whoever wrote it. So all that changed in the session counts,
/// and so do work that no remote has yet and files that are known to be red.
fn judge<'c>(
    project: &Project,
    session: &str,
    checkout: &Path,
    mut checks: Vec<&'c Entry<Check>>,
    deadline: Deadline,
) -> Result<Vec<CheckResult<'c>>> {
    let (started, journal) = (SystemTime::now(), Journal::at(project, checkout));
    let now = journal.look()?;
    let mut listing = journal.listing(&now);
    let began_with = Baseline::of_session(project, session, checkout);
    let mut earlier = Vec::from_iter(Snapshot::published(checkout));
    earlier.push(began_with.clone().or(now.committed()).unwrap_or_default());
    let changes = earlier
        .iter()
        .flat_map(|then| journal.between(&journal.listing(then), &listing));
    let changed = work::listed(&changes.collect::<Vec<_>>(), &earlier[0]);
    checks.retain(|check| {
        let history = || History::load(&project.state(), checkout, check);
        began_with.is_none()
            || changed.concerns(check)
            || history().was_red_on(&Fingerprint::of(&listing, check))
    });
    let runner = Runner {
        project,
        journal: &journal,
        checkout,
        changed: &changed,
        deadline,
        reds_since: started,
    };
    Ok(runner.judge(&checks, &mut listing)?)
}
