//! What a suite of unit tests needs beside its code. Such a suite waits for a push, because at a
//! stop it would be slow, or red for no fault of the agent's.

use super::candidates::Candidate;
use crate::init::detect::Survey;
use crate::init::detect::commands::Step;
use crate::init::detect::commands::purpose::{Objection, Role, has_word};
use crate::init::detect::evidence::Origin;
use crate::init::detect::packages::Language;
use crate::init::detect::tree::Tree;

pub(super) fn of(survey: &Survey, candidate: &Candidate) -> Option<&'static str> {
    let mut tests = candidate
        .checks()
        .filter(|it| it.role() == Some(Role::Tests));
    tests.find_map(|step| {
        let services = needs_services(survey, step).then_some("a database or another service");
        services.or_else(|| needs_browser(&survey.tree, step).then_some("a browser"))
    })
}

/// Whether CI never runs the package's tests without them.
fn needs_services(survey: &Survey, step: &Step) -> bool {
    let package = |step: &Step, language| {
        let package = survey.packages.at(&step.subject(), language)?;
        let root = package
            .workspace
            .as_ref()
            .filter(|_| language != Language::Node);
        Some(root.unwrap_or(&package.dir))
    };
    let is_alike = |other: &&Step| {
        other.tested_language() == Some(step.language)
            && !other.objections().any(Objection::is_other_suite)
            && !other.is_narrow()
            && package(other, step.language) == package(step, step.language)
    };
    let mut in_ci = survey.steps_of(&Origin::Ci).filter(is_alike).peekable();
    let names = step.tasks.iter().map(|task| task.name.as_str());
    let is_self_contained = names.chain(step.words()).any(|it| has_word(it, "unit"))
        || step.is_any("go test -short, cargo --lib");
    !is_self_contained && in_ci.peek().is_some() && in_ci.all(|it| it.has_services)
}

fn needs_browser(tree: &Tree, step: &Step) -> bool {
    let is_settings =
        |path: &&str| path.starts_with("vitest.config.") || path.starts_with("vite.config.");
    let has_browser = |path: &str| {
        let text = String::from_iter(tree.text(&step.dir, path).split_whitespace());
        text.contains("browser:{enabled:true")
    };
    let is_whole = !step.words().any(|it| it.starts_with("--project"));
    let mut settings = tree.below(&step.dir).filter(is_settings);
    (step.is_any("ng test") && tree.text(&step.dir, "angular.json").contains(":karma"))
        || (step.is_any("vitest, vp test") && is_whole && settings.any(has_browser))
}
