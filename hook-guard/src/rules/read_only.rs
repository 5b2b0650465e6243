//! `[guard] read_only`: files that are never written, by a tool or by the shell.

use std::path::Path;

use hook_project::paths;
use hook_shell::Word;

use crate::call::Call;
use crate::call::file_use::{ANY_NAME, FileUse, Manner};
use crate::call::git::Git;
use crate::rules::{Family, Findings, Rule, Verdict};

pub(super) static FAMILY: Family = Family {
    name: "Read-only files",
    rules: &[&READ_ONLY],
    check,
};

pub(super) static READ_ONLY: Rule = Rule {
    id: "read-only",
    verdict: Verdict::Deny,
    reason: "This changes a file that `read_only` in hooks.toml protects.",
    instead: "Leave it as it is, and tell the person if it has to change.",
    stops: &[
        "Edit: frozen/001.sql",
        "sed -i s/a/b/ frozen/001.sql",
        "echo x > frozen/002.sql",
        "mv frozen thawed",
    ],
    passes: &[
        "cat frozen/001.sql",
        "cp frozen/001.sql draft.sql",
        "git restore frozen/001.sql",
    ],
};

fn check(call: &Call, findings: &mut Findings) {
    let settings = call.settings();
    if settings
        .tables
        .iter()
        .all(|table| table.read_only.is_empty())
    {
        return;
    }
    for file_use in call
        .uses
        .iter()
        .filter(|file_use| file_use.effect.changes() && !restores(file_use))
    {
        let protection = |path: &Path| {
            let relative = call.project.relative(path)?;
            Some((settings.read_only(&relative)?, relative))
        };
        let protected = file_use.reached_where(|path| protection(path).is_some());
        // The earliest file's word counts, since a later one cannot take it back.
        let firmest =
            (protected.filter_map(|path| protection(&path))).min_by_key(|(origin, _)| origin.scope);
        if let Some((origin, relative)) = firmest {
            let detail = format!("The file is {}.", paths::with_slashes(&relative));
            findings.add_with(&READ_ONLY, file_use, &detail, Some(origin));
        }
    }
}

/// Whether git puts back what the index or the last commit holds. Another commit's version would be
/// a change like any other.
pub(super) fn restores(file_use: &FileUse) -> bool {
    let Some(git) = file_use.run.and_then(Git::read) else {
        return false;
    };
    match git.verb.text() {
        // `git show HEAD:a > a`
        "show" | "cat-file" if matches!(file_use.manner, Manner::Erase) => {
            (git.args.iter()).any(|arg| {
                arg.split_once(':')
                    .is_some_and(|(from, _)| is_current(&from))
            })
        }
        _ => {
            let is_redirection = git
                .run
                .redirections
                .iter()
                .any(|to| to.target == file_use.word);
            !is_redirection && is_a_restore(&git)
        }
    }
}

/// Whether the command restores nothing but read-only paths. What it throws away is then a change
/// that should not have been made.
pub(super) fn is_mended_by(call: &Call, git: &Git, pathspecs: &[Word]) -> bool {
    let is_protected = |path: &Path| {
        let relative = call.project.relative(path);
        relative.is_some_and(|it| call.settings().read_only(&it).is_some())
    };
    let names_one = |word: &Word| {
        let path = git.place.path(word);
        path.is_some_and(|it| is_protected(&it) || it.is_dir() && is_protected(&it.join(ANY_NAME)))
    };
    let names_only_them = |spec| {
        git.place
            .expand(spec)
            .is_some_and(|all| all.iter().all(names_one))
    };
    !pathspecs.is_empty() && is_a_restore(git) && pathspecs.iter().all(names_only_them)
}

fn is_a_restore(git: &Git) -> bool {
    let read = &git.arguments;
    let is_path =
        |word: &&Word| word.is_glob() || git.place.path(word).is_some_and(|it| it.exists());
    let source = match (git.verb.text(), read.double_dash) {
        ("restore", _) => read.value("source"),
        ("checkout", Some(0)) => None,
        ("checkout", Some(_)) => read.operands.first(),
        ("checkout", None) => read.operands.first().filter(|first| !is_path(first)),
        _ => return false,
    };
    source.is_none_or(is_current)
}

fn is_current(revision: &Word) -> bool {
    matches!(revision.known(), Some("HEAD" | "@" | ""))
}
