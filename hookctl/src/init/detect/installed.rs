//! Which of the programs behind a proposal are missing on this machine.

use std::collections::BTreeSet;

use hook_policies::PACKAGE_BINS;

use super::commands::{Job, Step};
use super::environments::{is_plug_and_play, requires};
use super::packages::Language;
use super::tree::{Tree, lists, upwards};
use super::{Proposal, Survey};

/// These install a tool when it is first run, or keep it where only they can find it.
const PROVIDERS: &str = "uv uvx poetry pdm pipenv hatch pixi pipx bundle pre-commit mise composer";

pub(super) fn missing(survey: &Survey, proposal: &Proposal, steps: &[Step]) -> BTreeSet<String> {
    let tree = &survey.tree;
    let mut words = proposal.run.split(' ');
    let first = words.find(|word| !word.contains('=')).unwrap_or_default();
    let dir = steps
        .first()
        .filter(|it| it.tasks.is_empty())
        .map(|it| it.dir.as_str());
    let mut needed = vec![(
        first.to_owned(),
        dir.or(proposal.dir.as_deref()).unwrap_or(""),
    )];
    let is_provided = |step: &Step| match step.language {
        // A runner finds only what the project depends on, and otherwise looks on `PATH`.
        Language::Python
            if step.start.len() > 1 || lists(PROVIDERS, first) || proposal.run.contains(" -m ") =>
        {
            lists("pre-commit uvx pipx", first)
                || lists("unittest manage.py runtests.py", &step.program)
                || upwards(&step.dir).any(|dir| requires(tree, dir, &step.program))
        }
        _ => lists(PROVIDERS, first) || step.start.len() > 1 || is_plug_and_play(tree, &step.dir),
    };
    let tools = steps
        .iter()
        .filter(|it| matches!(it.job, Job::Checks(_) | Job::Formats));
    for step in tools.filter(|it| !is_provided(it)) {
        let program = match (step.operands().next(), step.start.last()) {
            (Some(verb @ ("clippy" | "nextest")), _) if step.program == "cargo" => {
                format!("cargo-{verb}")
            }
            // A task may fetch the tool that it names by a path.
            (_, Some(name)) if !name.text().contains('/') && step.language != Language::Ruby => {
                name.text().to_owned()
            }
            _ => continue,
        };
        needed.push((program, &step.dir));
    }
    let missing = needed
        .into_iter()
        .filter(|(program, dir)| !is_installed(tree, program, dir));
    missing.map(|(program, _)| program).collect()
}

fn is_installed(tree: &Tree, program: &str, dir: &str) -> bool {
    if program.contains('/') {
        return tree.has(dir, program);
    }
    let bins =
        upwards(dir).flat_map(|outer| PACKAGE_BINS.map(|bin| tree.absolute(outer).join(bin)));
    let own = std::env::join_paths(bins).ok();
    which::which_in(program, own, tree.absolute(dir)).is_ok() || which::which(program).is_ok()
}
