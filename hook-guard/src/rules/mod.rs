//! Judges a [`Call`] by its consequences. Every [`Family`] looks at it and adds its findings.

pub(crate) mod broken_config;
mod disks;
mod files;
mod finding;
pub(crate) mod finished;
mod gaps;
mod git;
mod infra;
mod own_files;
mod read_only;
mod rule;
mod script;
mod secrets;
mod team;
pub(crate) mod waving;

use finding::Findings;
pub use finding::{Finding, Judgement, Verdict};
pub use rule::{Family, Rule, example_call};
pub use team::matches_example;

use crate::call::{Call, Via};

/// Every family of built-in rules. Of two findings with one verdict, the earlier is told first.
pub static FAMILIES: &[&Family] = &[
    &files::FAMILY,
    &disks::FAMILY,
    &git::FAMILY,
    &secrets::FAMILY,
    &read_only::FAMILY,
    &infra::sql::FAMILY,
    &infra::stores::FAMILY,
    &infra::migrations::FAMILY,
    &infra::platforms::FAMILY,
    &infra::provisioning::FAMILY,
    &infra::kubernetes::FAMILY,
    &infra::clouds::FAMILY,
    &infra::containers::FAMILY,
    &infra::forges::FAMILY,
    &infra::system::FAMILY,
    &own_files::FAMILY,
    // Last, because it reports when the others have run into a limit.
    &gaps::FAMILY,
];

/// Every built-in rule.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

/// Applies every rule, after those whose findings are `added`. It changes and records nothing.
pub(crate) fn judge(call: &Call, added: impl Iterator<Item = Finding>) -> Judgement {
    let mut findings = Findings::new(call.settings());
    added.for_each(|finding| findings.push(finding));
    apply_rules(call, &mut findings);
    script::check(call, &mut findings);
    let findings = broken_config::settle(call, findings);
    Judgement { findings }
}

/// Judges by these findings alone.
pub(crate) fn judge_only(call: &Call, added: impl Iterator<Item = Finding>) -> Judgement {
    let mut findings = Findings::new(call.settings());
    added.for_each(|finding| findings.push(finding));
    let findings = findings.finish(call.settings().is_strict());
    Judgement { findings }
}

/// Judges a line with its aliases and one-liners.
fn apply_rules(call: &Call, findings: &mut Findings) {
    team::check(call, findings);
    for family in FAMILIES {
        (family.check)(call, findings);
    }
    for inner in &call.inner {
        // Each has limits of its own, so the first that runs into one is the last.
        if gaps::is_reported(findings) {
            break;
        }
        match inner.via {
            Via::Script | Via::Typed => {}
            Via::OneLiner(run) | Via::Alias(run) if findings.only.is_some() && !run.is_certain => {}
            Via::OneLiner(typed) => {
                findings.quoting(typed, |findings| apply_rules(inner, findings))
            }
            Via::Alias(_) => apply_rules(inner, findings),
        }
    }
}
