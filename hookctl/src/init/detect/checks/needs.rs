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
        if needs_services(survey, step) || starts_containers(&survey.tree, step) {
            return Some("a database or another service");
        }
        (needs_browser(&survey.tree, step) || gets_browser(survey, step)).then_some("a browser")
    })
}

/// Whether CI never runs the package's tests without them. Where it runs those only in parts, one
/// part that has them is enough.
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
            && package(other, step.language) == package(step, step.language)
    };
    let is_part = |it: &Step| it.is_narrow() || names_a_project(it);
    let in_ci = || survey.steps_of(&Origin::Ci).filter(is_alike);
    let mut whole = in_ci().filter(|it| !is_part(it)).peekable();
    let names = step.tasks.iter().map(|task| task.name.as_str());
    let is_self_contained = names.chain(step.words()).any(|it| has_word(it, "unit"))
        || step.is_any("go test -short, cargo --lib");
    match whole.peek() {
        _ if is_self_contained => false,
        Some(_) => whole.all(|it| it.has_services),
        None => in_ci().any(|it| it.has_services && (!is_part(step) || it.args == step.args)),
    }
}

fn names_a_project(step: &Step) -> bool {
    step.language == Language::Node && step.words().any(|it| it.starts_with("--project"))
}

/// Whether a test of the JVM uses Testcontainers, and has no mark by which the build could skip it.
fn starts_containers(tree: &Tree, step: &Step) -> bool {
    let is_test = |path: &&str| {
        path.contains("src/test/") && (path.contains("Test.") || path.contains("Tests."))
    };
    let starts_one = |path: &str| {
        let text = tree.text(&step.dir, path);
        let marks = ["@Tag(", "disabledWithoutDocker", "isDockerAvailable"];
        text.contains("import org.testcontainers") && !marks.iter().any(|it| text.contains(it))
    };
    step.language == Language::Jvm && tree.below(&step.dir).filter(is_test).any(starts_one)
}

/// Whether a workflow installs browsers, and runs no other tests that they could be for.
fn gets_browser(survey: &Survey, step: &Step) -> bool {
    let in_ci = || survey.sightings_of(&Origin::Ci);
    let mut installing = in_ci().filter(|it| it.line.contains("playwright install"));
    installing.any(|install| {
        let steps = in_ci().filter(|it| it.file == install.file);
        let mut tests = steps.flat_map(|it| &it.steps).filter(|it| {
            it.role() == Some(Role::Tests) || it.objections().any(Objection::is_other_suite)
        });
        let is_same =
            |it: &Step| (&it.program, &it.args, &it.dir) == (&step.program, &step.args, &step.dir);
        step.language == Language::Node && tests.next().is_some_and(is_same) && tests.all(is_same)
    })
}

fn needs_browser(tree: &Tree, step: &Step) -> bool {
    let is_settings =
        |path: &&str| path.starts_with("vitest.config.") || path.starts_with("vite.config.");
    let has_browser = |path: &str| {
        let text = String::from_iter(tree.text(&step.dir, path).split_whitespace());
        text.contains("browser:{enabled:true")
    };
    let mut settings = tree.below(&step.dir).filter(is_settings);
    (step.is_any("ng test") && tree.text(&step.dir, "angular.json").contains(":karma"))
        || (step.is_any("vitest, vp test") && !names_a_project(step) && settings.any(has_browser))
}
