//! The commands that CI runs on a change: GitHub Actions, GitLab CI and CircleCI.

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::{Origin, Sighting};
use crate::init::detect::commands::purpose::{Objection, Role, has_word};
use crate::init::detect::tree::{Tree, entries, follow, items, lists, quoted, split, texts};

const ON_A_CHANGE: &str = "pull_request push merge_group workflow_call";

/// Words in the name of a job that is about something other than the code as it is.
const ELSEWHERE: &str =
    "docs nightly msrv minimal downstream ecosystem wasm cross windows examples third";

/// A published action, the command that it stands for, and the inputs that make up the rest of it.
#[rustfmt::skip]
const ACTIONS: [(&str, &str, &str); 9] = [
    ("golangci/golangci-lint-action", "golangci-lint run", "args"),
    ("dominikh/staticcheck-action", "staticcheck ./...", ""),
    ("jakebailey/pyright-action", "pyright", "extra-args"),
    ("psf/black", "black --check .", ""),
    ("actions-rs/cargo", "cargo", "command args"),
    ("actions-rs/clippy-check", "cargo clippy", "args"),
    ("gradle/gradle-build-action", "./gradlew", "arguments"),
    ("nick-fields/retry", "", "command"),
    ("nick-invision/retry", "", "command"),
];

/// The variables of a workflow that a tool also needs on a developer's machine. The others mostly
/// name CI's own services and caches.
const CARRIED_OVER: &str = "RUSTFLAGS CGO_ENABLED GOEXPERIMENT DJANGO_SETTINGS_MODULE PYTHONPATH \
    PYTHONWARNINGS RAILS_ENV TZ";

/// The names that projects give their main workflow.
const MAIN: &str = "ci main test tests lint check checks build pr";

pub(super) fn commands(tree: &Tree) -> Vec<Sighting> {
    let mut found = Vec::new();
    // Of equal commands the first is proposed, so the main workflow is read first.
    let mut files = Vec::from_iter(tree.files().filter(|it| it.starts_with('.')));
    files.sort_by_cached_key(|file| {
        let stem = split(file).1.split('.').next().unwrap_or_default();
        !lists(MAIN, &stem.to_lowercase())
    });
    for file in files {
        let (dir, name) = split(file);
        if dir == ".github/workflows" && (name.ends_with(".yml") || name.ends_with(".yaml")) {
            found.extend(workflow(tree, file, &tree.data("", file)));
        } else if lists(".gitlab-ci.yml .circleci/config.yml", file) {
            found.extend(pipeline(file, &tree.data("", file)));
        }
    }
    found
}

/// `test-and-release` still tests, but `e2e-tests` does not run the unit tests.
pub(super) fn is_elsewhere(name: &str) -> bool {
    has_word(name, ELSEWHERE)
        || Objection::named(name)
            .is_some_and(|it| it.is_other_suite() || Role::named(name).is_none())
}

fn workflow(tree: &Tree, file: &str, workflow: &Value) -> Vec<Sighting> {
    let events = entries(&workflow["on"]).map(|(name, _)| name.as_str());
    let push = &workflow["on"]["push"];
    let is_release = push.get("tags").is_some()
        && push
            .get("branches")
            .or(push.get("branches-ignore"))
            .is_none();
    let events = events.filter(|event| *event != "push" || !is_release);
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
        let steps = Vec::from_iter(steps.flat_map(|step| opened(tree, step)));
        for step in steps.iter().filter(|step| counts(step)) {
            let Some(run) = step["run"]
                .as_str()
                .map(String::from)
                .or_else(|| action(step))
            else {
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
                let line = variables(&run, [step, job, workflow], &fill) + &fill(&run);
                found.push(Sighting::new(Origin::Ci, file, &dir, line));
            }
        }
    }
    found
}

/// The command for which a published action stands.
fn action(step: &Value) -> Option<String> {
    let name = step["uses"].as_str()?.split('@').next()?;
    let (_, command, inputs) = ACTIONS.iter().find(|it| it.0 == name)?;
    let inputs = inputs.split(' ').filter_map(|it| step["with"][it].as_str());
    Some(Vec::from_iter([*command].into_iter().chain(inputs)).join(" "))
}

/// The steps of an action that lies in the project, or else the step itself.
fn opened(tree: &Tree, step: &Value) -> Vec<Value> {
    let inner = || {
        let dir = follow("", step["uses"].as_str()?.strip_prefix("./")?)?;
        let action = tree.data(&dir, tree.first_of(&dir, "action.yml action.yaml")?);
        action["runs"]["steps"].as_array().cloned()
    };
    let inner = inner().filter(|_| counts(step));
    inner.unwrap_or_else(|| vec![step.clone()])
}

/// Whether a step has to pass, and not only on Windows or with a nightly compiler.
fn counts(step: &Value) -> bool {
    let condition = step["if"].as_str().unwrap_or_default();
    let is_special = has_word(condition, "windows nightly") && !condition.contains(['!', '|']);
    step["continue-on-error"] != true && !is_special
}

/// Lines that set the variables of `env` that a step reads, or that its tools need.
fn variables(run: &str, scopes: [&Value; 3], fill: &dyn Fn(&str) -> String) -> String {
    let all = scopes.into_iter().rev().flat_map(|it| entries(&it["env"]));
    let line = |(name, value): (&String, &Value)| {
        let is_read = run.contains(&format!("${name}")) || run.contains(&format!("${{{name}"));
        let value = fill(&value.as_str().map_or(value.to_string(), String::from));
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_plain && !value.contains('$') && (is_read || lists(CARRIED_OVER, name)))
            .then(|| format!("export {name}={}\n", quoted(&value)))
    };
    all.filter_map(line).collect()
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
