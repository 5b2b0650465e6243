//! `git clean`, judged by a dry run of it.

use std::path::Path;

use hook_project::generated;
use hook_project::git::Repository;
use hook_shell::{Arguments, Word};

use super::Git;
use super::saved::{Saved, saved_before, unstages_before};
use super::working_tree::UNSEEN;
use crate::call::Call;
use crate::call::file_use::{Effect, FileUse};
use crate::call::unsaved::{self, Change, at_stake};
use crate::rules::{Findings, Rule, Verdict, secrets};

pub(super) static CLEAN: Rule = Rule {
    id: "git-clean",
    verdict: Verdict::Ask,
    reason: "This deletes files that git has never stored.",
    instead: "Look with `git clean -n`, then use `git stash -u` or `rm` each file by name.",
    stops: &["git clean -fd", "git clean -fX"],
    passes: &["git clean -nd", "git clean -fdx dist"],
};

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let read = git.options("f,force n,dry-run i,interactive e,exclude=");
    let needs_no_force = |set: &Word| set.text().to_lowercase().starts_with("clean.requireforce");
    let is_forced = read.has("force") || git.global.values("c").any(needs_no_force);
    if !is_forced || read.has("dry-run") || read.has("interactive") {
        return;
    }
    let detail = match lost(call, git, &read) {
        Some(names) => at_stake(names.iter().map(String::as_str)),
        None => Some(UNSEEN.to_owned()),
    };
    if let Some(detail) = detail {
        findings.add_with(&CLEAN, git.run, &detail, None);
    }
}

/// The files that someone would miss. `None` if git cannot say.
fn lost(call: &Call, git: &Git, read: &Arguments) -> Option<Vec<String>> {
    let dir = git.dir()?;
    let Some(repository) = Repository::discover(&dir).filter(|_| dir.is_dir()) else {
        return Some(Vec::new());
    };
    let is_known = read.operands.iter().all(|spec| spec.origin().is_none());
    let specs = read.operands.iter().map(Word::text).filter(|_| is_known);
    let specs: Vec<_> = specs.collect();
    let listed = |which| rehearse(call, &dir, read, which, &specs);
    let (untracked, ignored) = match () {
        () if read.has("X") => (Vec::new(), listed(Some("-X"))?),
        () if read.has("x") => (listed(None)?, listed(Some("-x"))?),
        () => (listed(None)?, Vec::new()),
    };
    let is_saved = saved_before(call, git.run, &repository) == Saved::All;
    let is_work = |name: &&String| {
        !is_saved
            && !unsaved::is_litter(name)
            && !generated::is_output(name)
            && unsaved::holds_something(&dir.join(name))
    };
    let is_precious = |name: &&String| {
        let mut file_use = FileUse::new(Effect::Delete, name.as_str().into(), git.place.clone());
        file_use.recursive = true;
        !untracked.contains(name)
            && (unsaved::is_data(&dir.join(name)) || secrets::is_lost_by(call, &file_use))
    };
    let lost = (untracked.iter().filter(is_work)).chain(ignored.iter().filter(is_precious));
    let mut lost: Vec<_> = lost.cloned().collect();
    if unstages_before(call, git) && !read.has("X") {
        let changes = call.git.changes(&repository, &dir, &specs, false)?;
        let added = changes.into_iter().filter(Change::is_added);
        lost.extend(added.map(|change| change.name));
    }
    Some(lost)
}

/// What a dry run lists, with `which` as its choice among the ignored files.
fn rehearse(
    call: &Call,
    dir: &Path,
    read: &Arguments,
    which: Option<&str>,
    specs: &[&str],
) -> Option<Vec<String>> {
    let excluded = read
        .values("exclude")
        .map(|glob| format!("--exclude={glob}"));
    let excluded: Vec<_> = excluded.collect();
    let mut arguments = vec!["-c", "core.quotePath=false", "clean", "--dry-run"];
    arguments.extend(which.into_iter().chain(read.has("d").then_some("-d")));
    arguments.extend(excluded.iter().map(String::as_str).chain(["--"]));
    arguments.extend(specs);
    let output = call.git.ask(dir, &arguments)?;
    let names = (output.lines()).filter_map(|line| line.strip_prefix("Would remove "));
    Some(
        names
            .map(|name| name.trim_end_matches('/').to_owned())
            .collect(),
    )
}
