//! Pushes that overwrite or delete what is on a remote.

use hook_shell::Word;

use super::Git;
use crate::call::Call;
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
    let read = git.options(
        "f,force force-with-lease? force-if-includes follow-tags d,delete n,dry-run mirror all,branches tags \
         prune o,push-option= repo= receive-pack,exec=",
    );
    let is_dry = read.has("dry-run") && !read.has("no-dry-run");
    if is_dry || stays_in_temp(call, git, read.operands.first()) {
        return;
    }
    let (forced, leased) = (read.has("force"), read.has("force-with-lease"));
    let settings = call.settings();
    let mirrors = read.has("mirror")
        || (git.global.values("c")).any(|set| set.text().ends_with(".mirror=true"));
    if mirrors || read.has("all") && (forced || leased) {
        findings.add(&PROTECTED, git.run);
    }
    if read.has("prune") {
        findings.add(&DELETE, git.run);
    }
    let head = [Word::from("HEAD")];
    let named = read.operands.get(1..).filter(|named| !named.is_empty());
    let configured = git.global.values("c").filter_map(|set| set.split_once('='));
    let configured: Vec<_> = configured
        .filter_map(|(key, refspec)| key.text().ends_with(".push").then_some(refspec))
        .collect();
    let unnamed = if configured.is_empty() {
        &head
    } else {
        &configured[..]
    };
    for refspec in named.unwrap_or(unnamed) {
        let plus = refspec.strip_prefix("+");
        let refspec = plus.as_ref().unwrap_or(refspec);
        let (source, destination) = refspec
            .split_once(':')
            .unwrap_or((refspec.clone(), refspec.clone()));
        let deletes =
            read.has("delete") || source.text().is_empty() && !destination.text().is_empty();
        let overwrites = forced || plus.is_some();
        if !(deletes || overwrites || leased) {
            continue;
        }
        let branch =
            branch(call, git, &destination).filter(|_| named.is_some() || !read.has("tags"));
        match branch.as_deref() {
            Some(name) if settings.protects(name) || name.contains('*') => {
                findings.add_with(&PROTECTED, git.run, "", settings.protector(name));
            }
            None if !overwrites => findings.add(&DELETE, git.run),
            _ if deletes => findings.add(&DELETE, git.run),
            _ => {}
        }
        if overwrites && !deletes {
            findings.add(&FORCE, git.run);
        }
    }
}

/// The branch that the destination of a refspec names.
fn branch(call: &Call, git: &Git, destination: &Word) -> Option<String> {
    let prints_current = |arg: &Word| {
        matches!(
            arg.known(),
            Some("--show-current" | "--abbrev-ref" | "symbolic-ref")
        )
    };
    let mut producers = call.analysis.producers(destination).iter();
    if matches!(destination.known(), Some("HEAD" | "@"))
        || producers.any(|run| run.args.iter().any(prints_current))
    {
        return match &git.run.branch {
            Some(switched) => switched.known().map(str::to_owned),
            None => git.repository()?.branch(),
        };
    }
    let name = destination.origin().is_none().then(|| destination.text())?;
    let name = name.strip_prefix("refs/").unwrap_or(name);
    Some(name.strip_prefix("heads/").unwrap_or(name).to_owned())
}

/// Whether a throwaway repository pushes to another. A clone of a real remote is no throwaway here.
fn stays_in_temp(call: &Call, git: &Git, remote: Option<&Word>) -> bool {
    let is_real = |address: &str| {
        let is_network = address.contains("://") && !address.starts_with("file:")
            || address.contains('@') && address.contains(':');
        is_network
            || std::path::Path::new(address).is_absolute() && call.is_in_project(address.as_ref())
    };
    let configured = || {
        let config = git.repository().and_then(|found| {
            hook_project::file::read_to_string(found.common_dir().join("config")).ok()
        });
        let config = config.unwrap_or_default();
        config
            .lines()
            .filter_map(|line| line.trim().strip_prefix("url = "))
            .any(is_real)
    };
    let named_earlier = || {
        git.earlier(call)
            .any(|other| other.args.iter().any(|arg| is_real(arg.text())))
    };
    git.is_throwaway(call)
        && !remote.is_some_and(|remote| is_real(remote.text()))
        && !named_earlier()
        && !configured()
}
