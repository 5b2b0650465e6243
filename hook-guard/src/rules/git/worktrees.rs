//! Removing or resetting another checkout: a linked worktree or a submodule.

use hook_project::git::{Repository, submodules};
use hook_shell::Word;

use super::working_tree::{DISCARD, UNSEEN};
use super::{Git, history};
use crate::call::Call;
use crate::call::git::is_linked;
use crate::call::unsaved::{Change, Checkout, at_stake};
use crate::rules::Findings;

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let Some((action, named)) = git.arguments.operands.split_first() else {
        return;
    };
    let is_forced = git.arguments.has("force");
    let detail = match (git.verb.text(), action.text(), named) {
        ("worktree", "remove", [tree]) => lost_with_worktree(call, git, tree, is_forced),
        ("submodule", "deinit" | "update", paths) if is_forced => {
            match lost_in_submodules(call, git, paths, action == "deinit") {
                Some(names) => at_stake(names),
                None => Some(UNSEEN.to_owned()),
            }
        }
        _ => None,
    };
    if let Some(detail) = detail {
        findings.add_with(&DISCARD, git.run, &detail, None);
    }
}

/// Claude Code's `ExitWorktree` deletes the session's worktree and its branch. Without
/// `discard_changes` it refuses to lose anything.
pub(super) fn check_exit(call: &Call, findings: &mut Findings) {
    let input = call.tool.input();
    if call.tool.name() != "ExitWorktree"
        || input["action"] == "keep"
        || matches!(input["discard_changes"].as_bool(), Some(false))
        || input["discard_changes"].is_null()
    {
        return;
    }
    let Some(here) = Repository::discover(call.project.cwd()) else {
        return;
    };
    let around = here.top().ancestors().filter_map(Repository::discover);
    let mut trees: Vec<_> = around.filter(is_linked).take(1).collect();
    // The agent has left it with `cd`, so it may be any that the host has made.
    if trees.is_empty() {
        let folder = here.top().join(".claude/worktrees");
        trees = call.git.worktrees(&here);
        trees.retain(|tree| tree.top().starts_with(&folder));
    }
    for tree in trees {
        if let Some(detail) = lost_with(call, &tree) {
            findings.add_with(&DISCARD, &"ExitWorktree", &detail, None);
        }
        let is_lost = |name: &String| history::loses_work(call, &tree, name, &[name], None);
        if let Some(detail) = at_stake(tree.branch().filter(is_lost)) {
            findings.add_with(&history::BRANCH, &"ExitWorktree", &detail, None);
        }
    }
}

fn lost_with_worktree(call: &Call, git: &Git, named: &Word, is_forced: bool) -> Option<String> {
    let Some(path) = git.place.path(named) else {
        return is_forced.then(|| UNSEEN.to_owned());
    };
    let trees = call.git.worktrees(&git.repository()?);
    // Git also takes the last names of a worktree's path.
    let by_name = || trees.iter().find(|tree| tree.top().ends_with(named.text()));
    let tree = (trees.iter().find(|tree| tree.top() == path)).or_else(by_name)?;
    match is_forced {
        true => lost_with(call, tree),
        // Git itself refuses to lose files then, but not the commits of a detached `HEAD`.
        false => (call.git.has_own_history(tree))
            .then(|| "It has commits that are on no branch.".to_owned()),
    }
}

fn lost_with(call: &Call, tree: &Repository) -> Option<String> {
    let Some(changes) = call.git.unsaved_at(tree, tree.top()) else {
        return Some(UNSEEN.to_owned());
    };
    let lost = changes.iter().filter(|change| change.is_work(false));
    at_stake(lost.map(Change::shown))
}

/// A forced update overwrites edits, and a forced `deinit` empties the whole folder.
fn lost_in_submodules(
    call: &Call,
    git: &Git,
    paths: &[Word],
    empties: bool,
) -> Option<Vec<String>> {
    let dir = git.dir()?;
    let Some(outer) = git.repository() else {
        return Some(Vec::new());
    };
    let is_recursive = git.arguments.has("recursive");
    let mut lost = Vec::new();
    for module in submodules(&dir, &super::pathspecs(paths))? {
        let is_lost = |change: &&Change| match empties {
            true => change.is_work(false),
            false => change.is_uncommitted() && (is_recursive || change.checkout == Checkout::Own),
        };
        let changes = call.git.unsaved_at(&module, module.top())?;
        let folder = module.top().strip_prefix(outer.top()).ok()?.display();
        let changes = changes.iter().filter(is_lost);
        lost.extend(changes.map(|change| format!("{} in {folder}", change.shown())));
    }
    Some(lost)
}
