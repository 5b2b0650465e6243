//! Git commands that throw work away, judged by a look at the repository.

mod clean;
mod discard;
mod history;
mod push;
mod records;
mod refspecs;
mod saved;
mod verify;
mod working_tree;
mod worktrees;

pub(super) use saved::saved_before;

use hook_shell::Word;

use crate::call::Call;
use crate::call::git::Git;
use crate::rules::{Family, Findings};

pub(super) static FAMILY: Family = Family {
    name: "Git",
    rules: &[
        &working_tree::RESET_HARD,
        &working_tree::DISCARD_ALL,
        &working_tree::DISCARD,
        &clean::CLEAN,
        &history::STASH,
        &history::BRANCH,
        &history::REFLOG,
        &history::REWRITE,
        &records::RECORDS,
        &push::PROTECTED,
        &push::FORCE,
        &push::DELETE,
        &verify::SKIP_HOOKS,
    ],
    check,
};

fn check(call: &Call, findings: &mut Findings) {
    verify::check_removal(call, findings);
    records::check(call, findings);
    working_tree::check_reversal(call, findings);
    worktrees::check_exit(call, findings);
    for git in call.runs().iter().filter_map(Git::read) {
        if git.verb == "push" || git.verb == "send-pack" {
            push::check(call, &git, findings);
        }
        let checks: &[fn(&Call, &Git, &mut Findings)] = match git.verb.text() {
            "push" | "commit" | "merge" | "rebase" | "am" | "pull" | "cherry-pick" | "revert"
            | "config" => &[verify::check],
            "clean" => &[clean::check],
            "reset" | "restore" | "rm" | "read-tree" | "checkout-index" => &[working_tree::check],
            "checkout" | "switch" => &[working_tree::check, history::check],
            "worktree" | "submodule" => &[worktrees::check, history::check],
            "stash" | "branch" | "update-ref" | "reflog" | "gc" | "prune" | "filter-branch"
            | "filter-repo" | "fetch" | "lfs" => &[history::check],
            _ => continue,
        };
        if !git.is_throwaway(call) {
            checks.iter().for_each(|check| check(call, &git, findings));
        }
    }
}

/// The words as pathspecs for a question to git. If one is not known, they could match anything.
fn pathspecs(words: &[Word]) -> Vec<&str> {
    let are_known = words.iter().all(|word| word.origin().is_none());
    words.iter().map(Word::text).filter(|_| are_known).collect()
}
