//! A `git add` or `git commit -a` that takes in a secret file without naming it.

use std::path::{Path, PathBuf};

use hook_project::git::Repository;
use hook_project::secret_values;
use hook_shell::Word;
use ignore::gitignore::GitignoreBuilder;

use super::harmless::{holds_only_settings, secrets_in};
use super::is_secret;
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::file_use::entries_below;
use crate::call::git::Git;
use crate::call::unsaved::{Change, Checkout, at_stake};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static COMMIT: Rule = Rule {
    id: "secret-commit",
    verdict: Verdict::Deny,
    reason: "This would put a file that holds secrets into git.",
    instead: "Add that file to `.gitignore` first, or name the files that belong in the commit.",
    stops: &["git add --force .", "git add -f packages"],
    passes: &[
        "git add -A && git commit -m 'Add the cart'",
        "git add -f docs",
    ],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    for git in call.runs().iter().filter_map(Git::read) {
        let read = &git.arguments;
        let is_bulk = match git.verb.text() {
            "add" | "stage" => {
                !read.has("patch")
                    && (!read.operands.is_empty() || read.has("all") || read.has("update"))
            }
            "commit" => read.has("all") || !read.operands.is_empty(),
            _ => false,
        };
        if is_bulk
            && !read.has("dry-run")
            && !git.is_throwaway(call)
            && let Some(detail) = taken(call, &git).and_then(at_stake)
        {
            findings.add_with(&COMMIT, git.run, &detail, None);
        }
    }
}

/// The secret files that it would stage.
fn taken(call: &Call, git: &Git) -> Option<Vec<String>> {
    const MOST_ENTRIES: usize = 2000;
    let (read, dir, repository) = (&git.arguments, git.dir()?, git.repository()?);
    // What a substitution lists is the agent's own choice of files, unless it is every new one.
    let lists_all = |spec: &Word| {
        let Some((lister, later)) = call.analysis.producers(spec).split_first() else {
            return false;
        };
        later.iter().all(|stage| {
            fits("awk|cut|sort", &stage.program)
                && !stage.args.iter().any(|it| it.text().contains('/'))
        }) && Git::read(lister).is_some_and(|list| {
            let line = CommandLine::of(lister);
            (list.verb == "status" || list.verb == "ls-files" && line.has("-o|--others"))
                && list.arguments.operands.is_empty()
        })
    };
    let specs = read.operands.iter().map(|spec| match spec.origin() {
        None => Some(spec.text()),
        Some(_) => lists_all(spec).then_some("."),
    });
    let specs: Vec<_> = specs.collect::<Option<_>>()?;
    let takes_new = git.verb != "commit" && !read.has("update");
    let changes = call.git.changes(&repository, &dir, &specs, takes_new)?;

    let mut files = Vec::new();
    for change in changes
        .iter()
        .filter(|change| change.checkout == Checkout::Own)
    {
        if !change.is_ignored() {
            files
                .extend(brings_secret(call, git, &repository, change).then(|| change.path.clone()));
        } else if read.has("force") {
            let below = entries_below(&change.path)
                .take(MOST_ENTRIES)
                .map(|(path, _)| path);
            let is_named = |path: &PathBuf| {
                let mut folders = read.operands.iter().filter_map(|spec| git.place.path(spec));
                specs.is_empty()
                    || *path == change.path
                    || folders.any(|folder| path.starts_with(folder))
            };
            let all = [change.path.clone()].into_iter().chain(below);
            files.extend(all.filter(|path| holds_secret(call, path) && is_named(path)));
        }
    }
    let names = files
        .iter()
        .filter_map(|file| file.strip_prefix(repository.top()).ok());
    Some(names.map(hook_project::paths::with_slashes).collect())
}

fn holds_secret(call: &Call, file: &Path) -> bool {
    // Of a link, git stores only where it leads.
    is_secret(call, file)
        && file.is_file()
        && !file.is_symlink()
        && !holds_only_settings(call, file)
}

fn brings_secret(call: &Call, git: &Git, repository: &Repository, change: &Change) -> bool {
    if !holds_secret(call, &change.path) {
        return false;
    }
    if change.is_untracked() {
        return git.arguments.has("force") || !is_ignored_by_then(call, &change.path);
    }
    let is_unstaged_by_then = || {
        git.earlier(call)
            .any(|other| matches!(other.verb.text(), "rm" | "reset" | "restore"))
    };
    if change.is_added() {
        return !is_unstaged_by_then();
    }
    // The team has committed this file, so only a new secret in it counts.
    secrets_in(&change.path).is_some_and(|secrets| {
        let committed = secret_values::committed(repository.top(), secrets.values());
        secrets.values().any(|value| !committed.contains(value))
    })
}

/// As in `echo .env >> .gitignore && git add -A`.
fn is_ignored_by_then(call: &Call, file: &Path) -> bool {
    call.uses.iter().any(|written| {
        let list = written
            .paths()
            .last()
            .filter(|path| path.ends_with(".gitignore"));
        let (Some(folder), Some(text)) = (list.and_then(|path| path.parent()), &written.text)
        else {
            return false;
        };
        let mut patterns = GitignoreBuilder::new(folder);
        for pattern in text.replace("\\n", "\n").split_whitespace() {
            _ = patterns.add_line(None, pattern);
        }
        file.starts_with(folder)
            && (patterns.build())
                .is_ok_and(|all| all.matched_path_or_any_parents(file, false).is_ignore())
    })
}
