//! GitHub, GitLab and package registries.

use super::{Broken, each_command};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Forges and registries",
    rules: &[&DELETE, &EXPOSE, &UNPUBLISH],
    check,
};

static DELETE: Rule = Rule {
    id: "forge-delete",
    verdict: Verdict::Ask,
    reason: "This deletes or overwrites something on the forge that no clone holds a copy of.",
    instead: "Close or archive it, which can be undone.",
    stops: &[
        "gh repo delete acme/shop --yes",
        "gh release delete v1.0.0",
        "gh api -X DELETE repos/acme/shop",
    ],
    passes: &["gh pr merge 7 --delete-branch", "gh cache delete --all"],
};

static EXPOSE: Rule = Rule {
    id: "forge-visibility",
    verdict: Verdict::Ask,
    reason: "Making a repository public publishes its whole history, and making it private erases its stars.",
    instead: "Leave this to the person.",
    stops: &["gh repo edit --visibility public"],
    passes: &["gh repo edit --description Shop"],
};

static UNPUBLISH: Rule = Rule {
    id: "package-unpublish",
    verdict: Verdict::Ask,
    reason: "This withdraws a published package, which breaks those who depend on it.",
    instead: "Publish a fixed version, and deprecate the old one.",
    stops: &["npm unpublish shop@1.0.0", "cargo yank --version 1.0.0"],
    passes: &["cargo yank --version 1.0.0 --undo", "npm uninstall shop"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, _| judge(line));
}

fn judge(line: CommandLine) -> Broken {
    const DELETES: &str = "repo|project|release|issue|gist|secret|variable|ssh-key|gpg-key|codespace \
        delete|delete-asset|remove, repo deploy-key delete, repo sync --force";
    let (rule, broken) = match line.program {
        "gh" | "glab" if line.is("repo edit --visibility") => (&EXPOSE, true),
        "gh" | "glab" if line.is("api") => (&DELETE, requests_deletion(line)),
        "gh" | "glab" => (&DELETE, line.is_any(DELETES)),
        "curl" => {
            let is_forge = |url| fits("*//api.github.com/*|*//gitlab.com/api/*", url);
            (
                &DELETE,
                line.operands().any(is_forge) && requests_deletion(line),
            )
        }
        "npm" | "pnpm" | "yarn" | "vsce" => (&UNPUBLISH, line.is("unpublish")),
        "cargo" | "gem" => (&UNPUBLISH, line.is("yank") && !line.has("--undo")),
        "dotnet" => (&UNPUBLISH, line.is("nuget delete")),
        "nuget" => (&UNPUBLISH, line.is("delete")),
        "pod" => (&UNPUBLISH, line.is("trunk delete")),
        "mix" => (&UNPUBLISH, line.is("hex.publish --revert")),
        _ => return None,
    };
    broken.then_some(rule)
}

fn requests_deletion(line: CommandLine) -> bool {
    const ROUTINE: &str = "*/reactions/*|*/labels/*|*/assignees|*/requested_reviewers|*/caches*|*/comments/*|*starred/*|*/subscription";
    let mut methods = line.values("-X|--method|--request");
    let mutates = |query: &str| {
        fits(
            "query=mutation*deleteIssue(*|query=mutation*deleteRef(*|query=mutation*deleteProject*",
            query.trim_start(),
        )
    };
    methods.any(|method| method.eq_ignore_ascii_case("delete"))
        && !line.operands().any(|path| fits(ROUTINE, path))
        || line.values("-f|-F|--field|--raw-field").any(mutates)
        || line.is("api *git/refs/* -f|-F force=true")
}
