//! Which findings the person can wave through, and that the agent cannot do it for them.

use std::path::Path;

use hook_project::allow::{self, Attempt, Bar, Obstacle};
use hook_project::paths;

use crate::call::Call;
use crate::call::command_line::CommandLine;
use crate::call::file_use::{Effect, FileUse};
use crate::rules::{Finding, Findings, Judgement, Rule, Verdict, files};

pub(super) static BY_AGENT: Rule = Rule {
    id: "hooks-allow",
    verdict: Verdict::Deny,
    reason: "Only the person can wave a stopped call through, and no setting changes that.",
    instead: "Say why the call is needed, and that `hookctl allow` would let it through.",
    stops: &[
        "hookctl allow",
        "cargo run -p hookctl -- allow --session",
        "echo {} > ~/.claude/hooks-state/shop-1a2b/allow/project.json",
    ],
    passes: &["hookctl allow --help", "hookctl log --verdict allow"],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    for run in call
        .runs()
        .iter()
        .filter(|run| grants(CommandLine::of(run)))
    {
        findings.insist(&BY_AGENT, Verdict::Deny, run, "", None);
    }
    for file_use in call.uses.iter().filter(|it| forges(call, it)) {
        findings.insist(&BY_AGENT, Verdict::Deny, file_use, "", None);
    }
}

fn grants(line: CommandLine) -> bool {
    let grants = match line.program {
        "hookctl" => line.is("allow"),
        "cargo" => {
            line.is("run|r")
                && ["hookctl", "allow"]
                    .iter()
                    .all(|word| line.args.iter().any(|arg| arg == word))
        }
        _ => false,
    };
    grants && !line.has("--help|-h")
}

fn forges(call: &Call, file_use: &FileUse) -> bool {
    let is_record = |path: &Path| {
        // The name comes first, because following links costs system calls.
        path.iter().any(|part| part.eq_ignore_ascii_case("allow")) && {
            let state = call.project.state();
            let all = state.dir().parent().unwrap_or(state.dir());
            let lower = |path: &Path| path.as_os_str().to_ascii_lowercase();
            let lies_in = |all: &Path| {
                Path::new(&lower(path))
                    .strip_prefix(lower(all))
                    .is_ok_and(allow::is_record)
            };
            lies_in(all) || lies_in(&paths::resolve(all))
        }
    };
    (file_use.effect.changes() || file_use.effect == Effect::Permissions)
        && file_use.paths().iter().any(|path| is_record(path))
}

/// Takes out the findings that the person has waved through, and records a stop if any is left.
/// Returns the line that tells the person how to wave it through, if they can.
pub(crate) fn settle(
    call: &Call,
    attempt: &Attempt,
    judgement: &mut Judgement,
) -> Option<&'static str> {
    // Recording this would put it in the place of the call that the person is about to allow.
    if judgement
        .findings
        .iter()
        .any(|found| found.rule == BY_AGENT.id)
    {
        return None;
    }
    let stops = |found: &Finding| found.verdict >= Verdict::Ask;
    let stopping = judgement.findings.iter().filter(|found| stops(found));
    let standing = attempt.stopped_by(stopping.map(|found| obstacle(call, found)).collect());
    let stands = |found: &Finding| standing.iter().any(|obstacle| obstacle.id == found.rule);
    judgement
        .findings
        .retain(|found| !stops(found) || stands(found));
    allow::hint(&standing)
}

fn obstacle(call: &Call, found: &Finding) -> Obstacle {
    let mut obstacle = Obstacle::rule(&found.rule, found.origin.as_ref());
    obstacle.bar = (found.rule == files::VITAL.id)
        .then_some(Bar::Vital)
        .or(obstacle.bar)
        .or(call.settings().is_strict().then_some(Bar::Strict));
    obstacle
}
