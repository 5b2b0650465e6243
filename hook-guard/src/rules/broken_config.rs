//! A `hooks.toml` that does not load never means "no rules".

use hook_core::Tool;
use hook_project::config::Scope;
use hook_project::paths;

use crate::call::Call;
use crate::call::file_use::{Effect, FileUse};
use crate::rules::{Finding, Findings, Verdict};

pub(crate) const ID: &str = "broken-config";

/// The final findings. The sound entries and the built-in rules apply in any case. While a part that
/// could have denied something is broken, a call is put to the person unless it only reads, or only
/// mends the file.
pub(super) fn settle(call: &Call, findings: Findings) -> Vec<Finding> {
    let config = call.project.config();
    let mends = !config.errors.is_empty() && only_mends(call);
    let mut findings = findings.finish(call.settings().is_strict() && !mends);
    if let Some(error) = config
        .lost_denial()
        .filter(|_| !mends && is_guarded(call.tool))
    {
        let denials = findings.partition_point(|found| found.verdict == Verdict::Deny);
        let finding = Finding {
            rule: ID.to_owned(),
            verdict: Verdict::Ask,
            subject: call.shown(),
            reason: format!(
                "A rule about this may be missing, because part of a file does not load ({error}). \
                 Mend that file first; it can still be read and edited."
            ),
            origin: Some(error.origin.clone()),
        };
        findings.insert(denials, finding);
    }
    if findings.iter().any(|found| found.rule == ID) && call.only_inquires() {
        findings.retain(|found| found.rule != ID);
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
    let errors = call.project.config().errors.iter();
    // Under `strict` the edit would be denied, so a fault must not open a managed file.
    let own = errors.filter(|error| error.origin.scope != Scope::Managed);
    let broken: Vec<_> = own
        .map(|error| paths::resolve(&error.origin.file))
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
