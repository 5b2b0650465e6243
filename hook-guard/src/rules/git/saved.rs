//! What the line has put away, or taken out of the index, before it clears the working tree.

use hook_project::git::Repository;
use hook_shell::Invocation;

use super::Git;
use crate::call::Call;
use crate::call::unsaved::{Change, Checkout};

/// Which changes a stash or a commit holds by then.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Saved {
    #[default]
    Nothing,
    Tracked,
    /// The untracked files too.
    All,
}

impl Saved {
    pub(crate) fn holds(self, change: &Change) -> bool {
        match self {
            _ if change.checkout != Checkout::Own => false,
            Self::Nothing => false,
            Self::Tracked => change.is_uncommitted(),
            Self::All => !change.is_ignored(),
        }
    }
}

/// Whether the line has already unstaged changes, which leaves them only in the working tree.
pub(super) fn unstages_before(call: &Call, git: &Git) -> bool {
    git.earlier(call).any(|earlier| {
        let read = &earlier.arguments;
        earlier.verb == "reset" && !read.has("soft") || earlier.verb == "restore" && read.has("S")
    })
}

/// What the last git command before `run` has saved in `repository`.
pub(crate) fn saved_before(call: &Call, run: &Invocation, repository: &Repository) -> Saved {
    let is_here = |git: &Git| (git.repository()).is_some_and(|own| own.top() == repository.top());
    let earlier = call.before(run).iter().rev().filter_map(Git::read);
    let mut earlier = earlier.filter(is_here);
    let Some(last) = earlier.next() else {
        return Saved::Nothing;
    };
    let read = &last.arguments;
    let adds_all = |add: Git| {
        let at_top = || add.dir().as_deref() == Some(repository.top());
        let mut args = add.args.iter();
        add.verb == "add" && args.all(|arg| arg == "-A" || arg == "--all" || arg == "." && at_top())
    };
    let takes_all = read.operands.iter().all(|verb| verb == "push")
        && !["keep-index", "patch", "staged", "pathspec-from-file"]
            .iter()
            .any(|option| read.has(option));
    match last.verb.text() {
        _ if !takes_all || read.has("dry-run") => Saved::Nothing,
        "stash" if read.has("all") || read.has("include-untracked") => Saved::All,
        "stash" | "commit" if earlier.next().is_some_and(adds_all) => Saved::All,
        "stash" => Saved::Tracked,
        "commit" if read.has("all") => Saved::Tracked,
        _ => Saved::Nothing,
    }
}
