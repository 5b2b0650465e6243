//! `[guard] read_only`: files that are never written, by a tool or by the shell.

use std::path::Path;

use hook_project::paths;

use crate::call::Call;
use crate::rules::{Family, Findings, Rule, Verdict};

pub(super) static FAMILY: Family = Family {
    name: "Read-only files",
    rules: &[&READ_ONLY],
    check,
};

static READ_ONLY: Rule = Rule {
    id: "read-only",
    verdict: Verdict::Deny,
    reason: "This changes a file that `read_only` in hooks.toml protects.",
    instead: "Leave it as it is, and tell the person if it has to change.",
    stops: &[
        "Edit: frozen/001.sql",
        "sed -i s/a/b/ frozen/001.sql",
        "echo x > frozen/002.sql",
        "mv frozen thawed",
    ],
    passes: &["cat frozen/001.sql", "cp frozen/001.sql draft.sql"],
};

fn check(call: &Call, findings: &mut Findings) {
    let settings = call.settings();
    if settings
        .tables
        .iter()
        .all(|table| table.read_only.is_empty())
    {
        return;
    }
    for file_use in call
        .uses
        .iter()
        .filter(|file_use| file_use.effect.changes())
    {
        let protection = |path: &Path| {
            let relative = call.project.relative(path)?;
            Some((settings.read_only(&relative)?, relative))
        };
        let mut protected = file_use.reached_where(|path| protection(path).is_some());
        if let Some((origin, relative)) = protected.find_map(|path| protection(&path)) {
            let detail = format!("It is {}.", paths::with_slashes(&relative));
            findings.add_with(&READ_ONLY, file_use, &detail, Some(origin));
        }
    }
}
