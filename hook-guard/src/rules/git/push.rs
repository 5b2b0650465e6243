//! Pushes that overwrite or delete what is on a remote.

use super::Git;
use super::refspecs::Push;
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::git::Config;
use crate::rules::{Findings, Rule, Verdict};

pub(super) static PROTECTED: Rule = Rule {
    id: "git-protected-branch",
    verdict: Verdict::Deny,
    reason: "This overwrites or deletes a protected branch.",
    instead: "Push to another branch and open a pull request, or undo a commit with `git revert`.",
    stops: &[
        "git push --force-with-lease origin main",
        "git push origin +HEAD:refs/heads/master",
        "git push origin :main",
        "git checkout main && git push --force-with-lease",
    ],
    passes: &[
        "git push origin main",
        "git push --force --dry-run origin main",
    ],
};

pub(super) static FORCE: Rule = Rule {
    id: "git-force-push",
    verdict: Verdict::Deny,
    reason: "This overwrites whatever others have pushed.",
    instead: "Use `git push --force-with-lease`.",
    stops: &["git push -f", "git push origin +feature"],
    passes: &["git push --force-with-lease", "git push -u origin feature"],
};

pub(super) static DELETE: Rule = Rule {
    id: "git-remote-delete",
    verdict: Verdict::Ask,
    reason: "This deletes or may overwrite a branch or tag on the remote, for everyone.",
    instead: "Name the one branch, and make sure that it is merged.",
    stops: &[
        "git push origin --delete unmerged",
        "git push --prune origin",
    ],
    passes: &["git fetch --prune"],
};

pub(super) fn check(call: &Call, git: &Git, findings: &mut Findings) {
    let read = &git.arguments;
    if read.has("dry-run") && !read.has("no-dry-run") {
        return;
    }
    let push = Push::new(call, git);
    if stays_in_temp(call, git, &push.config) {
        return;
    }
    let (forced, leased) = (read.has("force"), read.has("force-with-lease"));
    let settings = call.settings();
    if push.mirrors() || read.has("all") && (forced || leased) {
        findings.add(&PROTECTED, git.run);
    }
    if read.has("prune") {
        findings.add(&DELETE, git.run);
    }
    for update in push.updates() {
        let overwrites = forced || update.is_forced;
        if !(update.deletes || overwrites || leased) {
            continue;
        }
        match update.name.as_deref() {
            Some(name) if settings.protects(name) || name.contains('*') => {
                let detail = format!("It goes to {name}.");
                findings.add_with(&PROTECTED, git.run, &detail, settings.protector(name));
            }
            None if !overwrites => findings.add(&DELETE, git.run),
            _ if update.deletes => findings.add(&DELETE, git.run),
            _ => {}
        }
        if overwrites && !update.deletes {
            findings.add(&FORCE, git.run);
        }
    }
}

/// Whether a throwaway repository pushes to another. A clone of a real remote is no throwaway here.
fn stays_in_temp(call: &Call, git: &Git, config: &Config) -> bool {
    let is_real = |address: &str| {
        let is_network = address.contains("://") && !address.starts_with("file:")
            || address.contains('@') && address.contains(':');
        is_network
            || std::path::Path::new(address).is_absolute() && call.is_in_project(address.as_ref())
    };
    let configured = || {
        let is_address = |key| fits("remote.*.url|remote.*.pushurl", key);
        (config.entries()).any(|(key, value)| is_address(key) && is_real(value))
    };
    let remote = git.arguments.operands.first();
    let named_earlier = || {
        git.earlier(call)
            .any(|other| other.args.iter().any(|arg| is_real(arg.text())))
    };
    git.is_throwaway(call)
        && !remote.is_some_and(|remote| is_real(remote.text()))
        && !named_earlier()
        && !configured()
}
