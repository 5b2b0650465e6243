//! `git clean`, judged by a dry run of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_project::git::Repository;
use hook_project::{generated, paths};

use super::Git;
use super::saved::{Saved, saved_before, unstages_before};
use super::working_tree::UNSEEN;
use crate::call::Call;
use crate::call::file_use::{Effect, FileUse};
use crate::call::git::Config;
use crate::call::unsaved::{Change, Checkout, at_stake};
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
    let read = &git.arguments;
    let needs_force = || Config::of(call, git).switch("clean.requireForce") != Some(false);
    if read.has("dry-run") || read.has("interactive") || !read.has("force") && needs_force() {
        return;
    }
    let detail = match lost(call, git) {
        Some(names) => at_stake(names),
        None => Some(UNSEEN.to_owned()),
    };
    if let Some(detail) = detail {
        findings.add_with(&CLEAN, git.run, &detail, None);
    }
}

/// The files that someone would miss. `None` if git cannot say.
fn lost(call: &Call, git: &Git) -> Option<Vec<String>> {
    let dir = git.dir()?;
    let Some(repository) = Repository::discover(&dir).filter(|_| dir.is_dir()) else {
        return Some(Vec::new());
    };
    let specs = super::pathspecs(&git.arguments.operands);
    let removed = rehearse(call, git, &dir, &specs)?;
    let is_saved = saved_before(call, git.run, &repository) == Saved::All;
    let is_lost = |change: &&Change| {
        let Some(taken) = change.path.ancestors().find(|path| removed.contains(*path)) else {
            return false;
        };
        let name = taken.strip_prefix(&dir).unwrap_or(taken).to_string_lossy();
        let is_secret = || {
            let word = change.path.to_string_lossy().into_owned().into();
            let mut file_use = FileUse::new(Effect::Delete, word, git.place.clone());
            file_use.recursive = true;
            secrets::is_lost_by(call, &file_use)
        };
        let is_own = change.checkout == Checkout::Own;
        !(is_saved && Saved::All.holds(change)) && change.is_work(generated::is_output(&name))
            || is_own && change.is_ignored() && is_secret()
    };
    let mut lost = Vec::new();
    if !removed.is_empty() {
        let mut changes = call.git.unsaved_at(&repository, repository.top())?;
        // A pathspec can pick files out of a folder that git only names as a whole.
        let is_unlisted = |path: &&PathBuf| !changes.iter().any(|own| own.path.starts_with(path));
        for path in removed
            .iter()
            .filter(is_unlisted)
            .take(64)
            .collect::<Vec<_>>()
        {
            changes.extend(call.git.unsaved_at(&repository, path)?);
        }
        lost.extend(changes.iter().filter(is_lost).map(Change::shown));
    }
    if unstages_before(call, git) && !git.arguments.has("X") {
        let changes = call.git.changes(&repository, &dir, &specs, false)?;
        let added = changes.into_iter().filter(Change::is_added);
        lost.extend(added.map(|change| change.name));
    }
    Some(lost)
}

/// What a dry run lists.
fn rehearse(call: &Call, git: &Git, dir: &Path, specs: &[&str]) -> Option<BTreeSet<PathBuf>> {
    let read = &git.arguments;
    let excluded = read
        .values("exclude")
        .map(|glob| format!("--exclude={glob}"));
    let excluded: Vec<_> = excluded.collect();
    let mut arguments = vec!["clean", "--dry-run"];
    arguments.extend(
        ["-d", "-x", "-X"]
            .iter()
            .filter(|flag| read.has(&flag[1..])),
    );
    // Given twice, it takes nested repositories too.
    arguments.extend((read.count("force") > 1).then_some("-ff"));
    arguments.extend(excluded.iter().map(String::as_str).chain(["--"]));
    arguments.extend(specs);
    let output = call.git.ask_bytes(dir, &arguments)?;
    let lines = output.split(|byte| *byte == b'\n');
    let names = lines.filter_map(|line| line.strip_prefix(b"Would remove "));
    let path = |name| paths::normalize(&dir.join(paths::from_bytes(&unquoted(name))));
    Some(names.map(path).collect())
}

/// `git clean` has no `-z`, and prints an unusual name as a string of C.
fn unquoted(name: &[u8]) -> Vec<u8> {
    let [b'"', inside @ .., b'"'] = name else {
        return name.to_vec();
    };
    let (mut bytes, mut rest) = (Vec::new(), inside);
    loop {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle, low, ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
            }
            [b'\\', letter, ..] => {
                let control = (7..).zip(b"abtnvfr").find(|(_, own)| **own == letter);
                (control.map_or(letter, |(code, _)| code), 2)
            }
            [byte, ..] => (byte, 1),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
