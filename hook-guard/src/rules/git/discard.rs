//! What is lost when git overwrites files in the working tree.

use std::path::Path;

use hook_project::git::Repository;
use hook_project::paths;
use hook_shell::Word;

use super::Git;
use super::saved::{Saved, saved_before, unstages_before};
use super::working_tree::UNSEEN;
use crate::call::Call;
use crate::call::command_line::CommandLine;
use crate::call::git::Config;
use crate::call::unsaved::{self, Change, Checkout, at_stake};
use crate::rules::secrets;

/// Which files a command overwrites.
pub(super) struct Discard {
    pub(super) pathspecs: Vec<Word>,
    /// Whether it overwrites edits that are not staged, and untracked files that are in the way.
    pub(super) takes_edits: bool,
    takes_staged: bool,
    /// The commit that the new content comes from, which may hold files that are not tracked now.
    source: Option<Word>,
}

impl Discard {
    pub(super) fn of(pathspecs: &[Word]) -> Self {
        Self {
            pathspecs: pathspecs.to_vec(),
            takes_edits: true,
            takes_staged: false,
            source: None,
        }
    }

    pub(super) fn everything() -> Self {
        Self::of(&[":/".into()])
    }

    /// A plain switch of branches refuses to lose anything but ignored files.
    pub(super) fn only_ignored() -> Self {
        Self {
            takes_edits: false,
            ..Self::everything()
        }
    }

    /// As `git reset --merge` does.
    pub(super) fn only_staged() -> Self {
        Self::only_ignored().with_staged()
    }

    pub(super) fn with_staged(self) -> Self {
        Self {
            takes_staged: true,
            ..self
        }
    }

    pub(super) fn taken_from(self, source: Option<&Word>) -> Self {
        Self {
            source: source.cloned(),
            ..self
        }
    }

    /// A sentence about the work that it would lose.
    pub(super) fn loses(&self, call: &Call, git: &Git) -> Option<String> {
        let takes_work = self.takes_edits || self.takes_staged;
        let Some(dir) = git.dir() else {
            return takes_work.then(|| UNSEEN.to_owned());
        };
        let repository = Repository::discover(&dir).filter(|_| dir.is_dir())?;
        // Files that are missing or in conflict hold no edits to lose.
        let is_harmless = |spec: &Word| {
            let mut listers = call.analysis.producers(spec).iter();
            listers.any(|lister| {
                let line = CommandLine::of(lister);
                line.is("ls-files -d|--deleted") && lister.args.len() == 2
                    || line.is("diff --diff-filter=U")
            })
        };
        if matches!(&self.pathspecs[..], [spec] if is_harmless(spec)) {
            return None;
        }
        let saved = saved_before(call, git.run, &repository);
        let mut lost = self.in_the_way(call, &repository, &dir, saved);
        if takes_work {
            let specs = super::pathspecs(&self.pathspecs);
            // `git rm` takes a submodule's whole folder.
            let takes_new = git.verb == "rm";
            let Some(changes) = call.git.changes(&repository, &dir, &specs, takes_new) else {
                return Some(UNSEEN.to_owned());
            };
            if !self.takes_edits && is_merging(call, &repository, &changes) {
                return None;
            }
            let is_lost = |change: &Change| !saved.holds(change) && self.takes(call, git, change);
            lost.extend(
                changes
                    .into_iter()
                    .filter(is_lost)
                    .map(|change| change.name),
            );
        }
        at_stake(lost)
    }

    fn takes(&self, call: &Call, git: &Git, change: &Change) -> bool {
        if change.checkout != Checkout::Own {
            let is_new_work = change.is_untracked() && change.is_work(false);
            return (change.is_uncommitted() || is_new_work) && enters_submodules(call, git);
        }
        // Taking one side's version is how a conflict is resolved.
        if change.is_conflicted() && self.pathspecs != [":/"] {
            return false;
        }
        match change.is_edited() {
            true => self.takes_edits || git.earlier(call).any(|other| other.verb == "add"),
            false => change.is_uncommitted() && (self.takes_staged || unstages_before(call, git)),
        }
    }

    /// The files that git does not track now, and would replace with those of the source.
    fn in_the_way(
        &self,
        call: &Call,
        repository: &Repository,
        dir: &Path,
        saved: Saved,
    ) -> Vec<String> {
        let source = self.source.as_ref().and_then(Word::known);
        let Some(source) = source.filter(|name| !name.starts_with('-')) else {
            return Vec::new();
        };
        let only_there = [
            "diff-index",
            "--cached",
            "--diff-filter=D",
            "--name-only",
            "-z",
            source,
            "--",
        ];
        let question = [&only_there[..], &super::pathspecs(&self.pathspecs)].concat();
        let is_lost = |name: &Path| {
            let (path, name) = (repository.top().join(name), paths::with_slashes(name));
            let ask = |question: &[&str]| call.git.ask(repository.top(), question);
            let is_same = || {
                let stored = ask(&["rev-parse", "--verify", &format!("{source}:{name}")]);
                stored.is_some() && stored == ask(&["hash-object", "--", &name])
            };
            let is_work = || match ask(&["check-ignore", "--", &name]) {
                Some(_) => unsaved::is_data(&name) || secrets::is_secret(call, &path),
                None => self.takes_edits && saved != Saved::All && !unsaved::is_litter(&name),
            };
            let may_be_work =
                || self.takes_edits || unsaved::is_data(&name) || secrets::is_secret(call, &path);
            unsaved::holds_something(&path) && may_be_work() && is_work() && !is_same()
        };
        let names = call.git.ask_names(dir, &question).unwrap_or_default();
        let lost = names.iter().filter(|name| is_lost(name));
        lost.map(|name| paths::with_slashes(name)).collect()
    }
}

fn enters_submodules(call: &Call, git: &Git) -> bool {
    let read = &git.arguments;
    let by_default = || Config::of(call, git).switch("submodule.recurse") == Some(true);
    git.verb == "rm"
        || !read.has("no-recurse-submodules") && (read.has("recurse-submodules") || by_default())
}

/// In a merge, what is staged came from the other side, and `git reset --merge` is the way out.
fn is_merging(call: &Call, repository: &Repository, changes: &[Change]) -> bool {
    let heads = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
    changes.iter().any(Change::is_conflicted)
        || repository.git_dir().join("SQUASH_MSG").exists()
        || (heads.iter()).any(|head| call.git.is_commit(repository.top(), head))
}
