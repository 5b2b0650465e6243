//! Changes to git's own files that go around git.

use std::path::PathBuf;

use hook_project::paths;

use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static RECORDS: Rule = Rule {
    id: "git-own-files",
    verdict: Verdict::Ask,
    reason: "This removes or replaces a file that the repository's history depends on.",
    instead: "Use the git command that does this, which checks what would be lost.",
    stops: &["rm .git/refs/heads/unmerged", "echo > .git/config"],
    passes: &["rm -f .git/index.lock", "echo tmp >> .git/info/exclude"],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    const KEPT: &str = "HEAD|config|index|packed-refs|objects*|reftable*|refs|refs/heads*|refs/tags*|refs/stash|logs*|modules*";
    let is_record = |path: &&PathBuf| {
        let path = paths::with_slashes(path);
        let inside = path.split_once("/.git/").map(|(_, inside)| inside);
        inside.is_some_and(|inside| fits(KEPT, inside) && !fits("*.lock|*/tmp_*", inside))
    };
    let replaces = |file_use: &&FileUse| {
        file_use.effect.changes() && file_use.effect != Effect::Edit && file_use.filter.is_none()
    };
    for file_use in call.uses.iter().filter(replaces) {
        let mut records = file_use.paths().iter().filter(is_record);
        if records.any(|path| !call.is_temp(path)) {
            findings.add(&RECORDS, file_use);
        }
    }
}
