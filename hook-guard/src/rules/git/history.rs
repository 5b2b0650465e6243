//! Commands that throw away stashes, branches, or the means of getting them back.

use hook_project::git::Repository;
use hook_shell::Word;

use super::{Git, push};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::git::Config;
use crate::call::unsaved::at_stake;
use crate::rules::{Findings, Rule, Verdict};

pub(super) static STASH: Rule = Rule {
    id: "git-stash-drop",
    verdict: Verdict::Ask,
    reason: "This throws away stashed work.",
    instead: "Use `git stash pop`, or keep it with `git stash branch NAME`.",
    stops: &["git stash clear", "git stash drop"],
    passes: &["git stash pop", "git stash apply && git stash drop"],
};

pub(super) static BRANCH: Rule = Rule {
    id: "git-branch-unmerged",
    verdict: Verdict::Ask,
    reason: "This drops commits that no other branch holds.",
    instead: "Merge or push the branch first. `git branch -d` deletes only what is merged.",
    stops: &[
        "git branch -D unmerged",
        "git checkout -B unmerged main",
        "git update-ref -d refs/heads/unmerged",
    ],
    passes: &["git branch -D merged", "git branch -d unmerged"],
};

pub(super) static REFLOG: Rule = Rule {
    id: "git-reflog-expire",
    verdict: Verdict::Ask,
    reason: "This removes git's means of recovering lost commits.",
    instead: "Run a plain `git gc`, which keeps what is recent.",
    stops: &["git reflog expire --expire=now --all", "git gc --prune=now"],
    passes: &["git reflog", "git gc"],
};

pub(super) static REWRITE: Rule = Rule {
    id: "git-history-rewrite",
    verdict: Verdict::Ask,
    reason: "This rewrites the whole history in place.",
    instead: "Do it in a fresh clone under the temp folder.",
    stops: &[
        "git filter-repo --path src --force",
        "git filter-branch --tree-filter true HEAD",
    ],
    passes: &["git filter-repo --analyze", "git rebase --abort"],
};

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let read = &git.arguments;
    let first = read.operands.first().map_or("", Word::text);
    let is_dry = || read.has("dry-run");
    match (git.verb.text(), first) {
        ("stash", "drop" | "clear") if loses_stash(call, git, first) => {
            findings.add(&STASH, git.run)
        }
        ("reflog", "expire" | "delete" | "drop") | ("prune", _) if !is_dry() => {
            findings.add(&REFLOG, git.run)
        }
        ("gc", _) => {
            let expires_now = |(key, when)| fits("gc.*expire*", key) && is_now(when);
            if read.value("prune").map(Word::text).is_some_and(is_now)
                || Config::of(call, git).entries().any(expires_now)
            {
                findings.add(&REFLOG, git.run);
            }
        }
        ("filter-branch" | "filter-repo", _) if !is_dry() => findings.add(&REWRITE, git.run),
        ("lfs", _) if CommandLine::of(git.run).is("lfs migrate import|export --everything") => {
            findings.add(&REWRITE, git.run)
        }
        ("fetch", _) if !is_dry() => {
            let forced = |spec: &&Word| read.has("force") || spec.text().starts_with('+');
            for refspec in read.operands.iter().skip(1).filter(forced) {
                if let Some((_, name)) = refspec.split_once(':') {
                    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
                    if !name.text().starts_with("refs/") {
                        reset_branch(call, git, &name, None, findings);
                    }
                }
            }
        }
        ("worktree", "add") => {
            if let Some(name) = read.value("B") {
                reset_branch(call, git, name, read.operands.get(2), findings);
            }
        }
        ("branch", _) => {
            let forced = |letter: &str| {
                read.has(&letter.to_uppercase()) || read.has(letter) && read.has("force")
            };
            match &read.operands[..] {
                _ if read.has("remotes") => {}
                names if forced("d") => drop_branches(call, git, names, None, findings),
                [from, to] if forced("m") || forced("c") => {
                    drop_branches(call, git, std::slice::from_ref(to), Some(from), findings)
                }
                [name, start @ ..] if read.has("force") || forced("m") => {
                    reset_branch(call, git, name, start.first(), findings)
                }
                _ => {}
            }
        }
        ("checkout" | "switch", _) => {
            if let Some(name) = read.value("B").or(read.value("C")) {
                reset_branch(call, git, name, read.operands.first(), findings);
            }
        }
        ("update-ref", _) => {
            let branch = read
                .operands
                .first()
                .and_then(|name| name.strip_prefix("refs/heads/"));
            match (branch, first) {
                (Some(name), _) if read.has("d") => {
                    drop_branches(call, git, &[name], None, findings)
                }
                (Some(name), _) => reset_branch(call, git, &name, read.operands.get(1), findings),
                (None, "refs/stash") if read.has("d") => findings.add(&STASH, git.run),
                _ if read.has("stdin") => {
                    let commands = git.run.stdin.as_ref();
                    if commands.is_none_or(|text| text.text().contains("delete refs/heads")) {
                        findings.add(&BRANCH, git.run);
                    }
                }
                (None, name)
                    if read.has("d")
                        && (name == "HEAD"
                            || read.operands.iter().any(|name| name.origin().is_some())) =>
                {
                    findings.add(&BRANCH, git.run)
                }
                _ => {}
            }
        }
        _ => {}
    }
}

fn is_now(when: &str) -> bool {
    fits("now|all|0|0.*|*second*|*minute*", when)
}

fn loses_stash(call: &Call, git: &Git, action: &str) -> bool {
    let last_stash = git.earlier(call).find(|other| {
        other.verb == "stash"
            && other
                .args
                .first()
                .is_none_or(|verb| verb != "list" && verb != "show")
    });
    if let Some(last) = last_stash {
        let applied = last.args.first().is_some_and(|verb| verb == "apply")
            && last.args[1..] == git.args[1..];
        return !(applied && action == "drop");
    }
    let Some(dir) = git.dir() else {
        return true;
    };
    git.repository().is_some()
        && call
            .git
            .ask(&dir, &["stash", "list", "-1"])
            .is_none_or(|list| !list.is_empty())
}

fn reset_branch(
    call: &Call,
    git: &Git,
    name: &Word,
    start: Option<&Word>,
    findings: &mut Findings,
) {
    let head = Word::from("HEAD");
    drop_branches(
        call,
        git,
        std::slice::from_ref(name),
        Some(start.unwrap_or(&head)),
        findings,
    );
}

/// Objects if commits of these branches would be held by nothing else, not even by `kept`.
fn drop_branches(
    call: &Call,
    git: &Git,
    names: &[Word],
    kept: Option<&Word>,
    findings: &mut Findings,
) {
    if kept.is_none() {
        for name in names
            .iter()
            .filter_map(Word::known)
            .filter(|name| call.settings().protects(name))
        {
            findings.add_with(
                &push::PROTECTED,
                git.run,
                "",
                call.settings().protector(name),
            );
        }
    }
    let is_merged = |name: &Word| {
        let mut listers = call.analysis.producers(name).iter();
        listers.any(|lister| {
            lister
                .args
                .iter()
                .any(|arg| arg.text().starts_with("--merged"))
        })
    };
    let names: Vec<_> = names.iter().filter(|name| !is_merged(name)).collect();
    const MOST_NAMES: usize = 32;
    let dropped: Vec<_> = names.iter().map(|name| name.text()).collect();
    let is_lost = |name: &&&Word| {
        let (Some(name), Some(_), ..MOST_NAMES) = (name.known(), git.dir(), names.len()) else {
            return true;
        };
        let is_kept_earlier = git.earlier(call).any(|other| {
            let operands = &other.arguments.operands;
            match other.verb.text() {
                "merge" => operands.iter().any(|merged| merged == name),
                "branch" | "tag" | "push" => {
                    !other
                        .args
                        .iter()
                        .any(|arg| fits("-d|-D|--delete", arg.text()))
                        && operands.iter().skip(1).any(|kept| kept == name)
                }
                _ => false,
            }
        });
        let kept = kept.and_then(Word::known);
        let loses = |repository| loses_work(call, &repository, name, &dropped, kept);
        !is_kept_earlier && git.repository().is_some_and(loses)
    };
    if let Some(detail) = at_stake(names.iter().filter(is_lost).map(|name| name.source())) {
        findings.add_with(&BRANCH, git.run, &detail, None);
    }
}

/// Whether `branch` holds work that only the `dropped` branches hold, and the commit `kept` does not.
pub(super) fn loses_work(
    call: &Call,
    repository: &Repository,
    branch: &str,
    dropped: &[&str],
    kept: Option<&str>,
) -> bool {
    let excluded: Vec<_> = dropped
        .iter()
        .map(|name| format!("--exclude={name}"))
        .collect();
    let mut keepers: Vec<_> = excluded.iter().map(String::as_str).collect();
    keepers.extend(["--branches", "--remotes", "--tags"]);
    keepers.extend(kept.filter(|start| !start.starts_with('-')));
    let tip = format!("refs/heads/{branch}");
    call.git.has_own_work(repository.top(), &tip, &keepers)
}
