//! Commands that throw away uncommitted work.

use hook_shell::Word;

use super::Git;
use super::discard::Discard;
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::git::is_linked;
use crate::rules::{Findings, Rule, Verdict, read_only};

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
    let Some(discard) = discard_of(call, git) else {
        return;
    };
    if git.verb == "reset" && git.arguments.has("hard") {
        // The main checkout is the person's too, and may change before the line runs.
        match git.repository().as_ref().is_some_and(is_linked) {
            true => (discard.loses(call, git).iter())
                .for_each(|detail| findings.add_with(&RESET_HARD, git.run, detail, None)),
            false => findings.add(&RESET_HARD, git.run),
        }
    } else if !read_only::is_mended_by(call, git, &discard.pathspecs)
        && let Some(detail) = discard.loses(call, git)
    {
        let at_top =
            || (git.repository()).is_some_and(|found| Some(found.top()) == git.dir().as_deref());
        let is_all =
            |spec: &Word| spec == ":/" || matches!(spec.text(), "." | "./" | "*") && at_top();
        let rule = match discard.takes_edits && discard.pathspecs.iter().any(is_all) {
            true => &DISCARD_ALL,
            false => &DISCARD,
        };
        findings.add_with(rule, git.run, &detail, None);
    }
}

/// What a run of git overwrites in the working tree, if anything.
fn discard_of(call: &Call, git: &Git) -> Option<Discard> {
    let read = &git.arguments;
    let first = read.operands.first();
    if read.has("patch") || read.has("dry-run") {
        return None;
    }
    let listed = |paths| match read.has("pathspec-from-file") {
        true => Discard::everything(),
        false => Discard::of(paths),
    };
    let discard = match git.verb.text() {
        "reset" if read.has("hard") => Discard::everything().with_staged().taken_from(first),
        "reset" if read.has("merge") => Discard::only_staged(),
        "checkout" => {
            let (source, paths) = source_and_paths(call, git);
            let lists_files = |word: &Word| {
                let mut listers = call.analysis.producers(word).iter().filter_map(Git::read);
                listers.any(|lister| fits("diff|ls-files|status", lister.verb.text()))
            };
            let takes_a_side = ["ours", "theirs", "2", "3"]
                .iter()
                .any(|side| read.has(side));
            match source {
                _ if read.operands.iter().any(lists_files) && paths.is_empty() => {
                    Discard::of(&read.operands)
                }
                _ if takes_a_side && paths.is_empty() => listed(&read.operands),
                _ if paths.is_empty() && !read.has("pathspec-from-file") => switch_to(git, source)?,
                Some(_) => listed(paths).with_staged().taken_from(source),
                None => listed(paths),
            }
        }
        "switch" => switch_to(git, first)?,
        "restore" if read.has("worktree") || !read.has("staged") => {
            let discard = listed(&read.operands).taken_from(read.value("source"));
            match read.has("staged") {
                true => discard.with_staged(),
                false => discard,
            }
        }
        "read-tree" if read.has("u") && read.has("reset") => {
            Discard::everything().with_staged().taken_from(first)
        }
        "checkout-index" if read.has("force") && !read.has("prefix") => {
            match read.has("all") || read.has("stdin") {
                true => Discard::everything(),
                false => Discard::of(&read.operands),
            }
        }
        "rm" if read.has("force") && !read.has("cached") => listed(&read.operands).with_staged(),
        _ => return None,
    };
    (!discard.pathspecs.is_empty()).then_some(discard)
}

fn switch_to(git: &Git, branch: Option<&Word>) -> Option<Discard> {
    match git.arguments.has("force") {
        true => Some(Discard::everything().with_staged().taken_from(branch)),
        false if git.arguments.has("no-overwrite-ignore") => None,
        false => Some(Discard::only_ignored().taken_from(Some(branch?))),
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
                let paths = source_and_paths(call, &diff).1;
                if let Some(detail) = Discard::of(paths).loses(call, &diff) {
                    findings.add_with(&DISCARD, run, &detail, None);
                }
            }
        }
    }
}

/// The commit that a checkout names, and the paths that it restores.
fn source_and_paths<'a>(call: &Call, git: &'a Git) -> (Option<&'a Word>, &'a [Word]) {
    let read = &git.arguments;
    let is_path = |word: &Word| {
        let exists = || git.place.entry(word).is_some_and(|path| path.exists());
        word.text().contains('*')
            || word.text().starts_with(':')
            || matches!(word.text(), "." | "./")
            || exists() && !is_revision(call, git, word.text())
    };
    let first_path = (read.double_dash)
        .unwrap_or_else(|| usize::from(!read.operands.first().is_some_and(is_path)));
    let (source, paths) = read.operands.split_at(first_path.min(read.operands.len()));
    match read.has("b") || read.has("B") {
        true => (read.operands.first(), &[]),
        false => (source.first(), paths),
    }
}

/// A branch or a tag wins over a path of the same name. If only a remote has it, git refuses.
fn is_revision(call: &Call, git: &Git, name: &str) -> bool {
    git.dir().is_some_and(|dir| {
        let remote = [
            "for-each-ref",
            "--count=1",
            &format!("refs/remotes/*/{name}"),
        ];
        call.git.is_commit(&dir, name)
            || (call.git.ask(&dir, &remote)).is_some_and(|found| !found.is_empty())
    })
}
