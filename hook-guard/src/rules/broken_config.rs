//! A `hooks.toml` that does not load never means "no rules".

use hook_core::Tool;
use hook_project::paths;

use crate::call::Call;
use crate::call::file_use::{Effect, FileUse};
use crate::rules::{Finding, Findings, Verdict};

/// The final findings. While a file is broken, the built-in denials stay, and any other call that
/// its rules could have covered is put to the person, except one that only mends the file.
pub(super) fn settle(call: &Call, findings: Findings) -> Vec<Finding> {
    let strict = call.settings().is_strict();
    let Some(error) = call.project.config().errors.first() else {
        return findings.finish(strict);
    };
    if only_mends(call) {
        return findings.finish(false);
    }
    let mut findings = findings.finish(strict);
    if is_guarded(call.tool) {
        let denials = findings.partition_point(|found| found.verdict == Verdict::Deny);
        let finding = Finding {
            rule: "broken-config".to_owned(),
            verdict: Verdict::Ask,
            subject: call.tool.command().unwrap_or(call.tool.name()).to_owned(),
            reason: format!(
                "Its rules cannot be applied, because a file does not load ({error}). Mend that \
                 file first; it can still be read and edited."
            ),
            origin: Some(error.origin.clone()),
        };
        findings.insert(denials, finding);
    }
    findings
}

fn is_guarded(tool: Tool) -> bool {
    tool.command().is_some()
        || tool.path().is_some() && !matches!(tool, Tool::Glob(_))
        || matches!(tool, Tool::Grep(_) | Tool::Mcp { .. })
}

/// Whether the call does nothing but read or edit the broken files.
fn only_mends(call: &Call) -> bool {
    let errors = &call.project.config().errors;
    let broken: Vec<_> = (errors
        .iter()
        .map(|error| paths::resolve(&error.origin.file)))
    .collect();
    let on_broken_file = |file_use: &FileUse| {
        file_use.effect != Effect::MayRead
            && file_use.paths().iter().any(|path| broken.contains(path))
    };
    let has_its_use = |run: &hook_shell::Invocation| {
        let mut runs = call.uses.iter().filter_map(|file_use| file_use.run);
        run.program == "cd" || runs.any(|user| std::ptr::eq(user, run))
    };
    !call.uses.is_empty()
        && call.uses.iter().all(on_broken_file)
        && call.runs().iter().all(has_its_use)
}
