//! Commands that throw away uncommitted work.

use hook_shell::{Arguments, Word};

use super::Git;
use crate::git::Repository;
use crate::guard::touch::{Effect, Touch};
use crate::guard::unsaved::{self, Change, at_stake};
use crate::guard::{Call, Findings, Rule, Verdict, secrets};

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

pub(super) static CLEAN: Rule = Rule {
    id: "git-clean",
    verdict: Verdict::Ask,
    reason: "This deletes files that git has never stored.",
    instead: "Look with `git clean -n`, then use `git stash -u` or `rm` each file by name.",
    stops: &["git clean -fd", "git clean -fX"],
    passes: &["git clean -nd", "git clean -fdx dist"],
};

const UNSEEN: &str = "The repository could not be looked at.";

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let everything = [Word::from(":/")];
    let mut discard = |pathspecs: &[Word], staged_too| {
        if let Some(detail) = discarded(call, git, pathspecs, staged_too) {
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
            match () {
                () if read.has("patch") || read.has("ours") => {}
                () if read.has("pathspec-from-file") || paths.is_empty() && read.has("force") => {
                    discard(&everything, true)
                }
                () if !paths.is_empty() => discard(paths, source),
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
                let modules = call.git.ask(
                    &git.dir().unwrap_or_default(),
                    &["submodule", "--quiet", "foreach", "git status --porcelain"],
                );
                if modules.is_none_or(|changes| !changes.is_empty()) {
                    discard(paths, true);
                }
            }
        }
        "apply" if git.options("R,reverse").has("R") && !git.options("").has("cached") => {
            for diff in call
                .analysis
                .upstream(git.run)
                .iter()
                .filter_map(Git::read)
                .filter(|diff| diff.verb == "diff")
            {
                let read = diff.options("");
                discard(source_and_paths(&diff, &read).1, false);
            }
        }
        "worktree" => {
            if let Some(detail) = lost_in_worktree(call, git) {
                findings.add_with(&DISCARD, git.run, &detail, None);
            }
        }
        "clean" => {
            if let Some(detail) = cleaned(call, git) {
                findings.add_with(&CLEAN, git.run, &detail, None);
            }
        }
        _ => {}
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

/// Whether the line has just put all changes to tracked files away.
fn is_saved_earlier(call: &Call, git: &Git) -> bool {
    let mut earlier = git
        .earlier(call)
        .filter(|other| other.place.dir() == git.place.dir());
    earlier.next().is_some_and(|last| {
        let read = last.options("m,message= a,all");
        match last.verb.text() {
            "stash" => {
                read.operands.iter().all(|verb| verb == "push")
                    && !read.has("k")
                    && !read.has("keep-index")
            }
            "commit" => {
                let adds_all = |add: Git| {
                    add.verb == "add"
                        && add
                            .args
                            .iter()
                            .any(|arg| matches!(arg.text(), "-A" | "--all" | "."))
                };
                read.has("all") || earlier.next().is_some_and(adds_all)
            }
            _ => false,
        }
    })
}

/// A sentence about the edits that restoring these paths would lose.
fn discarded(call: &Call, git: &Git, pathspecs: &[Word], staged_too: bool) -> Option<String> {
    let Some(dir) = git.dir() else {
        return Some(UNSEEN.to_owned());
    };
    let repository =
        Repository::discover(&dir).filter(|_| dir.is_dir() && !is_saved_earlier(call, git))?;
    let is_known = pathspecs.iter().all(|spec| spec.origin().is_none());
    let specs: Vec<_> = pathspecs
        .iter()
        .map(Word::text)
        .filter(|_| is_known)
        .collect();
    let Some(changes) = call.git.changes(&repository, &dir, &specs, false) else {
        return Some(UNSEEN.to_owned());
    };
    let is_lost = |change: &&Change| change.is_edited() || staged_too && change.is_uncommitted();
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
    let Some(tree) = git.place.path(tree) else {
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

/// A sentence about what `git clean` would lose, from a dry run of it.
fn cleaned(call: &Call, git: &Git) -> Option<String> {
    let read = git.options("f,force n,dry-run i,interactive e,exclude=");
    let is_forced = read.has("force")
        || git
            .global
            .values("c")
            .any(|set| set.text().to_lowercase().starts_with("clean.requireforce"));
    if !is_forced || read.has("dry-run") || read.has("interactive") {
        return None;
    }
    let Some(dir) = git.dir() else {
        return Some(UNSEEN.to_owned());
    };
    Repository::discover(&dir).filter(|_| dir.is_dir())?;
    let excluded: Vec<_> = read
        .values("exclude")
        .map(|glob| format!("--exclude={glob}"))
        .collect();
    let listed = |which: Option<&str>| {
        let mut arguments = vec!["-c", "core.quotePath=false", "clean", "--dry-run"];
        arguments.extend(which.into_iter().chain(read.has("d").then_some("-d")));
        arguments.extend(excluded.iter().map(String::as_str).chain(["--"]));
        if read.operands.iter().all(|spec| spec.origin().is_none()) {
            arguments.extend(read.operands.iter().map(Word::text));
        }
        let output = call.git.ask(&dir, &arguments)?;
        let names = output
            .lines()
            .filter_map(|line| line.strip_prefix("Would remove "));
        Some(
            names
                .map(|name| name.trim_end_matches('/').to_owned())
                .collect::<Vec<_>>(),
        )
    };
    let untracked = if read.has("X") {
        Some(Vec::new())
    } else {
        listed(None)
    };
    let ignored = match () {
        () if read.has("X") => listed(Some("-X")),
        () if read.has("x") => listed(Some("-x")),
        () => Some(Vec::new()),
    };
    let (Some(untracked), Some(ignored)) = (untracked, ignored) else {
        return Some(UNSEEN.to_owned());
    };
    let is_work = |name: &&String| {
        !unsaved::is_litter(name)
            && !unsaved::is_output(name)
            && unsaved::holds_something(&dir.join(name))
    };
    let is_precious = |name: &&String| {
        let mut touch = Touch::new(Effect::Delete, name.as_str().into(), git.place.clone());
        touch.recursive = true;
        !untracked.contains(name)
            && (unsaved::is_data(&dir.join(name)) || secrets::is_lost_by(call, &touch))
    };
    let lost = untracked
        .iter()
        .filter(is_work)
        .chain(ignored.iter().filter(is_precious));
    at_stake(lost.map(String::as_str))
}
