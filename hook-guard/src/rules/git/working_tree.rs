//! Commands that throw away uncommitted work.

use hook_project::git::Repository;
use hook_project::paths;
use hook_shell::{Arguments, Word};

use super::Git;
use super::saved::{Saved, saved_before, unstages_before};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::unsaved::{self, Change, at_stake};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static RESET_HARD: Rule = Rule {
    id: "git-reset-hard",
    verdict: Verdict::Deny,
    reason: "This throws away every uncommitted change, also those that others made.",
    instead: "Use `git stash` to set changes aside, and `git reset --keep` to move the branch.",
    stops: &["git reset --hard", "git -C src reset HEAD~1 --har"],
    passes: &[
        "git reset --soft HEAD~1",
        "git commit -m 'Avoid git reset --hard'",
        "cd /tmp/trial && git reset --hard",
    ],
};

pub(super) static DISCARD_ALL: Rule = Rule {
    id: "git-discard-all",
    verdict: Verdict::Deny,
    reason: "This throws away every uncommitted change.",
    instead: "Use `git stash`, which does the same and keeps them.",
    stops: &[
        "git checkout .",
        "git restore :/",
        "git switch --discard-changes main",
    ],
    passes: &["git restore --staged .", "git checkout main"],
};

pub(super) static DISCARD: Rule = Rule {
    id: "git-discard",
    verdict: Verdict::Ask,
    reason: "This throws away uncommitted changes.",
    instead: "Use `git stash push -- PATH`, which does the same and keeps them.",
    stops: &[
        "git checkout -- src/main.ts",
        "git restore src",
        "git rm -f src/main.ts",
    ],
    passes: &[
        "git restore README.md",
        "git checkout --theirs package-lock.json",
    ],
};

pub(super) const UNSEEN: &str = "The repository could not be looked at.";

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let everything = [Word::from(":/")];
    let mut discard = |pathspecs: &[Word], staged_too| {
        if !crate::rules::read_only::is_mended_by(call, git, pathspecs)
            && let Some(detail) = discarded(call, git, pathspecs, staged_too)
        {
            let at_top = || {
                git.repository()
                    .is_some_and(|found| Some(found.top()) == git.dir().as_deref())
            };
            let is_all =
                |spec: &Word| spec == ":/" || matches!(spec.text(), "." | "./" | "*") && at_top();
            let rule = if pathspecs.iter().any(is_all) {
                &DISCARD_ALL
            } else {
                &DISCARD
            };
            findings.add_with(rule, git.run, &detail, None);
        }
    };
    match git.verb.text() {
        "reset" if git.options("hard").has("hard") => findings.add(&RESET_HARD, git.run),
        "checkout" => {
            let read = git.options(
                "f,force b,B,orphan= p,patch ours,theirs,2,3,m,merge,conflict? pathspec-from-file=",
            );
            let (source, paths) = source_and_paths(git, &read);
            let lists_files = |word: &Word| {
                let mut listers = call.analysis.producers(word).iter().filter_map(Git::read);
                listers.any(|lister| fits("diff|ls-files|status", lister.verb.text()))
            };
            match () {
                () if read.has("patch") || read.has("ours") => {}
                () if read.has("pathspec-from-file") || paths.is_empty() && read.has("force") => {
                    discard(&everything, true)
                }
                () if !paths.is_empty() => discard(paths, source),
                () if read.operands.iter().any(lists_files) => discard(&read.operands, false),
                () => {}
            }
        }
        "restore" => {
            let read = git.options(
                "s,source= S,staged W,worktree p,patch ours,theirs,m,merge pathspec-from-file=",
            );
            let paths = if read.has("pathspec-from-file") {
                &everything
            } else {
                &read.operands[..]
            };
            if (read.has("W") || !read.has("S"))
                && !read.has("patch")
                && !read.has("ours")
                && !paths.is_empty()
            {
                discard(paths, read.has("S"));
            }
        }
        "switch"
            if git
                .options("f,force,discard-changes c,create,C,force-create=")
                .has("force") =>
        {
            discard(&everything, true)
        }
        "read-tree" if git.options("").has("u") && git.options("").has("reset") => {
            discard(&everything, true)
        }
        "checkout-index" => {
            let read = git.options("f,force a,all prefix=");
            if read.has("force") && !read.has("prefix") {
                discard(
                    if read.has("all") {
                        &everything
                    } else {
                        &read.operands
                    },
                    false,
                );
            }
        }
        "rm" => {
            let read = git.options("f,force n,dry-run cached");
            if read.has("force") && !read.has("dry-run") && !read.has("cached") {
                discard(&read.operands, true);
            }
        }
        "submodule" => {
            let read = git.options("f,force");
            if let Some((_, paths)) = read
                .operands
                .split_first()
                .filter(|(verb, _)| read.has("force") && (*verb == "deinit" || *verb == "update"))
            {
                let is_dirty = |module: &Repository| {
                    let changes = call.git.changes(module, module.top(), &[], true);
                    changes.is_none_or(|changes| !changes.iter().all(Change::is_ignored))
                };
                let modules = git
                    .dir()
                    .and_then(|dir| hook_project::git::submodules(&dir, &[]));
                if modules.is_none_or(|modules| modules.iter().any(is_dirty)) {
                    discard(paths, true);
                }
            }
        }
        "worktree" => {
            if let Some(detail) = lost_in_worktree(call, git) {
                findings.add_with(&DISCARD, git.run, &detail, None);
            }
        }
        _ => {}
    }
}

/// Undoing changes by their own diff, as in `git diff | patch -R`.
pub(super) fn check_reversal(call: &Call, findings: &mut Findings) {
    for run in call.runs() {
        let line = CommandLine::of(run);
        let applies = run.program == "patch" || run.program == "git" && line.is("apply");
        if !applies || !line.has("-R|--reverse") || line.has("--cached|--check|--dry-run") {
            continue;
        }
        let feeders = call.analysis.upstream(run).iter().rev().take(2);
        for diff in feeders.filter_map(Git::read) {
            if diff.verb == "diff" && !diff.is_throwaway(call) {
                let read = diff.options("");
                let paths = source_and_paths(&diff, &read).1;
                if let Some(detail) = discarded(call, &diff, paths, false) {
                    findings.add_with(&DISCARD, run, &detail, None);
                }
            }
        }
    }
}

/// Whether a checkout names a commit to take files from, and the paths that it restores.
fn source_and_paths<'a>(git: &Git, read: &'a Arguments) -> (bool, &'a [Word]) {
    let is_path = |word: &Word| {
        word.text().contains('*')
            || word.text().starts_with(':')
            || matches!(word.text(), "." | "./")
            || git
                .place
                .entry(word)
                .is_some_and(|path| path.exists() && !is_branch(git, word))
    };
    let first_path = read
        .double_dash
        .unwrap_or_else(|| usize::from(!read.operands.first().is_some_and(is_path)));
    let paths = read.operands.get(first_path..).filter(|_| !read.has("b"));
    (first_path > 0, paths.unwrap_or_default())
}

/// A branch wins over a folder of the same name.
fn is_branch(git: &Git, word: &Word) -> bool {
    let is_ref = |found: Repository| {
        found
            .common_dir()
            .join("refs/heads")
            .join(word.text())
            .is_file()
    };
    git.repository().is_some_and(is_ref)
}

/// A sentence about the edits that restoring these paths would lose.
fn discarded(call: &Call, git: &Git, pathspecs: &[Word], staged_too: bool) -> Option<String> {
    let Some(dir) = git.dir() else {
        return Some(UNSEEN.to_owned());
    };
    let repository = Repository::discover(&dir).filter(|_| dir.is_dir())?;
    let is_deleted = |spec: &Word| match call.analysis.producers(spec) {
        [lister] => CommandLine::of(lister).is("ls-files -d|--deleted") && lister.args.len() == 2,
        _ => false,
    };
    if saved_before(call, git.run, &repository) != Saved::Nothing
        || matches!(pathspecs, [spec] if is_deleted(spec))
    {
        return None;
    }
    let is_known = pathspecs.iter().all(|spec| spec.origin().is_none());
    let specs: Vec<_> = pathspecs
        .iter()
        .map(Word::text)
        .filter(|_| is_known)
        .collect();
    let Some(changes) = call.git.changes(&repository, &dir, &specs, false) else {
        return Some(UNSEEN.to_owned());
    };
    let staged_too = staged_too || unstages_before(call, git);
    let is_lost = |change: &&Change| {
        // Taking one side's version is how a conflict is resolved.
        let is_resolved = change.is_conflicted() && specs != [":/"];
        !is_resolved && (change.is_edited() || staged_too && change.is_uncommitted())
    };
    at_stake(changes.iter().filter(is_lost).map(|change| &*change.name))
}

fn lost_in_worktree(call: &Call, git: &Git) -> Option<String> {
    let read = git.options("f,force");
    let [verb, tree] = &read.operands[..] else {
        return None;
    };
    if verb != "remove" || !read.has("force") {
        return None;
    }
    // Git also takes the last name of a worktree's path.
    let by_name = || {
        let record = git
            .repository()?
            .common_dir()
            .join("worktrees")
            .join(tree.known()?);
        let link = hook_project::file::read_to_string(record.join("gitdir")).ok()?;
        Some(paths::resolve(record.join(link.trim()).parent()?))
    };
    let Some(tree) = by_name().or_else(|| git.place.path(tree)) else {
        return Some(UNSEEN.to_owned());
    };
    let repository = Repository::discover(&tree).filter(|found| found.top() == tree)?;
    let Some(changes) = call.git.changes(&repository, &tree, &[], true) else {
        return Some(UNSEEN.to_owned());
    };
    let is_lost = |change: &&Change| {
        change.is_uncommitted() || change.is_untracked() && !unsaved::is_litter(&change.name)
    };
    at_stake(changes.iter().filter(is_lost).map(|change| &*change.name))
}
