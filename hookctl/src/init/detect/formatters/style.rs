//! The flags with which the project sets a tool's style on the command line, and not in a file.

use super::set_up::Tool;
use crate::init::detect::Survey;
use crate::init::detect::commands::Step;
use crate::init::detect::tree::{lists, quoted};

/// A program, its switches, and its flags that take a value.
#[rustfmt::skip]
const FLAGS: [(&str, &str, &str); 8] = [
    ("prettier", "--single-quote --no-semi --use-tabs --no-bracket-spacing", "--config --ignore-path --print-width --tab-width --trailing-comma --arrow-parens --prose-wrap"),
    ("oxfmt", "", "-c --config --ignore-path"),
    ("biome", "", "--config-path"),
    ("black", "-S --skip-string-normalization -C --skip-magic-trailing-comma --preview", "--config -l --line-length -t --target-version"),
    ("isort", "", "--profile --settings-path --sp -l --line-length"),
    ("dprint", "", "-c --config"),
    ("dart", "", "-l --line-length"),
    ("ruff", "--preview", "--config --line-length --target-version"),
];

/// Those of the tool's first use in `dir`, each with a space after it.
pub(super) fn flags(survey: &Survey, tool: &Tool, dir: &str) -> String {
    let mut uses = survey.runs(tool).map(|(_, step)| step);
    let first = uses.find(|step| step.dir == dir);
    first.and_then(of_step).unwrap_or_default()
}

fn of_step(step: &Step) -> Option<String> {
    let (_, switches, with_value) = FLAGS.iter().find(|row| row.0 == step.program)?;
    let mut kept = Vec::new();
    let mut words = step.args.iter();
    while let Some(word) = words.next() {
        let name = word.text().split('=').next()?;
        if lists(switches, name) || lists(with_value, name) {
            kept.push(word.known()?);
        }
        if lists(with_value, word.text()) {
            kept.push(words.next()?.known()?);
        }
    }
    Some(kept.into_iter().map(|word| quoted(word) + " ").collect())
}
