//! The commands that CI runs on a change: GitHub Actions, GitLab CI and CircleCI.

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::{Origin, Sighting};
use crate::init::detect::commands::purpose::{Objection, Role, has_word};
use crate::init::detect::tree::{Tree, entries, follow, items, lists, split, texts};

const ON_A_CHANGE: &str = "pull_request push merge_group workflow_call";

/// Words in the name of a job that is about something other than the code as it is.
const ELSEWHERE: &str =
    "docs nightly msrv minimal downstream ecosystem wasm cross windows examples third";

const ACTIONS: [(&str, &str); 4] = [
    ("golangci/golangci-lint-action", "golangci-lint run"),
    ("dominikh/staticcheck-action", "staticcheck ./..."),
    ("jakebailey/pyright-action", "pyright"),
    ("psf/black", "black --check ."),
];

pub(super) fn commands(tree: &Tree) -> Vec<Sighting> {
    let mut found = Vec::new();
    for file in tree.files() {
        let (dir, name) = split(file);
        if dir == ".github/workflows" && (name.ends_with(".yml") || name.ends_with(".yaml")) {
            found.extend(workflow(file, &tree.data("", file)));
        } else if lists(".gitlab-ci.yml .circleci/config.yml", file) {
            found.extend(pipeline(file, &tree.data("", file)));
        }
    }
    found
}

/// `test-and-release` still tests, but `e2e-tests` does not run the unit tests.
fn is_elsewhere(name: &str) -> bool {
    has_word(name, ELSEWHERE)
        || Objection::named(name)
            .is_some_and(|it| it.is_other_suite() || Role::named(name).is_none())
}

fn workflow(file: &str, workflow: &Value) -> Vec<Sighting> {
    let events = entries(&workflow["on"]).map(|(name, _)| name.as_str());
    let mut events = events.chain(texts(&workflow["on"]));
    if !events.any(|event| lists(ON_A_CHANGE, event)) || is_elsewhere(split(file).1) {
        return Vec::new();
    }
    let expression = Regex::new(r"\$\{\{\s*(.*?)\s*\}\}").expect("a valid regex");
    let mut found = Vec::new();
    for (name, job) in entries(&workflow["jobs"]) {
        let is_foreign = items(&job["steps"])
            .any(|step| step["with"]["repository"].is_string() && step["with"]["path"].is_null());
        if is_elsewhere(name) || is_foreign || job["continue-on-error"] == true {
            continue;
        }
        let steps = items(&job["steps"]).flat_map(|step| items(&step["parallel"]).chain([step]));
        for step in steps.filter(|step| step["continue-on-error"] != true) {
            let Some(run) = step["run"].as_str().or(action(step)) else {
                continue;
            };
            let fill = |text: &str| {
                let value = |found: &Captures| value_of(&found[1], [step, job, workflow]);
                expression.replace_all(text, value).into_owned()
            };
            let dirs = [
                step,
                &step["with"],
                &job["defaults"]["run"],
                &workflow["defaults"]["run"],
            ];
            let dir = dirs.iter().find_map(|it| it["working-directory"].as_str());
            if let Some(dir) =
                follow("", &fill(dir.unwrap_or_default())).filter(|it| !it.contains('$'))
            {
                found.push(Sighting::new(Origin::Ci, file, &dir, fill(run)));
            }
        }
    }
    found
}

/// The command for which a published action stands.
fn action(step: &Value) -> Option<&'static str> {
    let name = step["uses"].as_str()?.split('@').next()?;
    ACTIONS.iter().find(|it| it.0 == name).map(|it| it.1)
}

/// What an expression comes to in the first job of a matrix, or else a variable that is not known.
fn value_of(expression: &str, scopes: [&Value; 3]) -> String {
    let matrix = &scopes[1]["strategy"]["matrix"];
    let value = match expression.split_once('.') {
        Some(("env", name)) => scopes.iter().find_map(|scope| scope["env"].get(name)),
        Some(("matrix", name)) => matrix[name].get(0).or(matrix["include"][0].get(name)),
        _ => None,
    };
    match value {
        Some(Value::String(text)) if !text.contains("${{") => text.clone(),
        Some(Value::Null) => String::new(),
        Some(number @ Value::Number(_)) => number.to_string(),
        _ => "${FROM_CI}".into(),
    }
}

/// GitLab has its jobs at the top, each with a `script`. CircleCI has `jobs` with `steps`.
fn pipeline(file: &str, pipeline: &Value) -> Vec<Sighting> {
    let jobs = entries(pipeline).chain(entries(&pipeline["jobs"]));
    let script = |(_, job): (_, &Value)| {
        let steps = items(&job["steps"]).map(|step| &step["run"]);
        let steps = steps.filter_map(|run| run.as_str().or(run["command"].as_str()));
        let lines = [
            texts(&job["before_script"]),
            texts(&job["script"]),
            steps.collect(),
        ];
        Sighting::new(Origin::Ci, file, "", lines.concat().join("\n"))
    };
    jobs.filter(|(name, _)| !is_elsewhere(name))
        .map(script)
        .collect()
}
