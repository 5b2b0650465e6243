//! The commands that CI runs on a change: GitHub Actions and its likes, GitLab CI, CircleCI,
//! Woodpecker and Drone.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::{Origin, Sighting, matrix, services};
use crate::init::detect::Survey;
use crate::init::detect::commands::Step;
use crate::init::detect::commands::purpose::{Objection, Role, has_word};
use crate::init::detect::tree::{Tree, entries, follow, items, lists, quoted, split, texts};

const ON_A_CHANGE: &str = "pull_request push merge_group workflow_call";

/// Words in the name of a job that is about something other than the code as it is.
const ELSEWHERE: &str =
    "docs nightly msrv minimal downstream ecosystem wasm cross windows examples third";

/// A published action, the command that it stands for, and the inputs that make up the rest of it.
#[rustfmt::skip]
const ACTIONS: [(&str, &str, &str); 10] = [
    ("golangci/golangci-lint-action", "golangci-lint run", "args"),
    ("dominikh/staticcheck-action", "staticcheck ./...", ""),
    ("jakebailey/pyright-action", "pyright", "extra-args"),
    ("dprint/check", "dprint check", ""),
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

const WORKFLOWS: &str = ".github/workflows .forgejo/workflows .gitea/workflows";
const PIPELINES: &str =
    ".gitlab-ci.yml .circleci/config.yml .woodpecker.yml .woodpecker.yaml .drone.yml";

pub(super) fn commands(survey: &Survey) -> Vec<Sighting> {
    let tree = &survey.tree;
    let mut found = Vec::new();
    // Of equal commands the first is proposed, so the main workflow is read first.
    let mut files = Vec::from_iter(tree.files().filter(|it| it.starts_with('.')));
    files.sort_by_cached_key(|file| {
        let stem = split(file).1.split('.').next().unwrap_or_default();
        !lists(MAIN, &stem.to_lowercase())
    });
    for file in files {
        let (dir, name) = split(file);
        let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
        if is_yaml && lists(WORKFLOWS, dir) {
            found.extend(workflow(survey, file, &tree.data("", file)));
        } else if lists(PIPELINES, file) || (is_yaml && dir == ".woodpecker") {
            found.extend(pipeline(survey, file, &tree.data("", file)));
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

fn workflow(survey: &Survey, file: &str, workflow: &Value) -> Vec<Sighting> {
    let events = entries(&workflow["on"]).map(|(name, _)| name.as_str());
    let push = &workflow["on"]["push"];
    let is_release = push.get("tags").is_some()
        && push
            .get("branches")
            .or(push.get("branches-ignore"))
            .is_none();
    let events = events.filter(|event| *event != "push" || !is_release);
    let mut events = events.chain(texts(&workflow["on"]));
    let counts = events.any(|event| lists(ON_A_CHANGE, event)) && !is_elsewhere(split(file).1);
    let is_foreign =
        |step: &Value| step["with"]["repository"].is_string() && step["with"]["path"].is_null();
    let mut found = Vec::new();
    for (name, it) in entries(&workflow["jobs"]) {
        let is_integration = has_word(name, "integration")
            && has_word(name, "test tests")
            && !has_word(name, "unit");
        if is_integration || has_word(name, "e2e") || has_word(split(file).1, "e2e") {
            let mut own = job(survey, file, it, workflow);
            let steps = own.iter().flat_map(|it| &it.steps);
            if !steps
                .flat_map(Step::objections)
                .any(Objection::is_other_suite)
            {
                own.iter_mut().for_each(|it| it.origin = Origin::EndToEnd);
                found.extend(own);
            }
        } else if counts && !is_elsewhere(name) && !items(&it["steps"]).any(is_foreign) {
            found.extend(job(survey, file, it, workflow));
        }
    }
    found
}

fn job(survey: &Survey, file: &str, job: &Value, workflow: &Value) -> Vec<Sighting> {
    let steps = items(&job["steps"]).flat_map(|step| items(&step["parallel"]).chain([step]));
    let steps = Vec::from_iter(steps.flat_map(|step| opened(&survey.tree, step)));
    let mut has_services = entries(&job["services"]).next().is_some();
    let mut found = Vec::new();
    for step in steps.iter().filter(|step| !is_special(step)) {
        let variants = matrix::variants(survey, step, job);
        let commands = variants
            .iter()
            .filter_map(|job| command(file, [step, job, workflow]));
        let sightings = Vec::from_iter(commands.map(|it| it.followed(survey)));
        let mut programs = sightings.iter().flat_map(|it| &it.steps);
        let starts_one = programs.any(services::is_started_by)
            || (step["uses"].as_str()).is_some_and(services::is_started_by_action);
        has_services |= starts_one && !step["if"].to_string().contains("matrix");
        found.extend(sightings);
    }
    if has_services && !has_word(&job["strategy"].to_string(), "sqlite sqlite3") {
        services::provide(&mut found);
    }
    found
}

/// What a step runs. `scopes` are the step, its job and its workflow.
fn command(file: &str, scopes: [&Value; 3]) -> Option<Sighting> {
    static EXPRESSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\{\s*(.*?)\s*\}\}").expect("a valid regex"));
    let [step, job, workflow] = scopes;
    let run = (step["run"].as_str().map(String::from)).or_else(|| action(step))?;
    let fill = |text: &str| {
        let value = |found: &Captures| value_of(&found[1], scopes);
        EXPRESSION.replace_all(text, value).into_owned()
    };
    let dirs = [
        step,
        &step["with"],
        &job["defaults"]["run"],
        &workflow["defaults"]["run"],
    ];
    let dir = dirs.iter().find_map(|it| it["working-directory"].as_str());
    let dir = follow("", &fill(dir.unwrap_or_default())).filter(|it| !it.contains('$'))?;
    let mut line = variables(&run, scopes, &fill) + &fill(&run);
    // Where CI works out the toolchain, a developer uses the default one.
    line = line.replace("cargo +${FROM_CI} ", "cargo ");
    let installs_nightly = |step: &Value| {
        let action = step["uses"].as_str().unwrap_or_default();
        let version = step["with"]["toolchain"].as_str().unwrap_or(action);
        action.contains("toolchain") && has_word(version, "nightly")
    };
    if items(&job["steps"]).any(installs_nightly) {
        line = line.replace("cargo fmt", "cargo +nightly fmt");
    }
    let origin = origin(may_fail(step) || may_fail(job));
    Some(Sighting::new(origin, file, &dir, line))
}

fn may_fail(part: &Value) -> bool {
    part["continue-on-error"] == true
        || part["allow_failure"] == true
        || part["failure"] == "ignore"
}

fn origin(may_fail: bool) -> Origin {
    if may_fail {
        Origin::Advisory
    } else {
        Origin::Ci
    }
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
    let inner = inner().filter(|_| !is_special(step) && !may_fail(step));
    inner.unwrap_or_else(|| vec![step.clone()])
}

/// Whether a step runs only on Windows or with a nightly compiler.
fn is_special(step: &Value) -> bool {
    let condition = step["if"].as_str().unwrap_or_default();
    has_word(condition, "windows nightly") && !condition.contains(['!', '|'])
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
    let value = match expression.split_once('.') {
        Some(("env", name)) => scopes.iter().find_map(|scope| scope["env"].get(name)),
        Some(("matrix", path)) => matrix::values(scopes[1], path).into_iter().next(),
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
/// Woodpecker and Drone have `steps` with `commands`.
fn pipeline(survey: &Survey, file: &str, pipeline: &Value) -> Vec<Sighting> {
    let tables = [pipeline, &pipeline["jobs"], &pipeline["steps"]];
    let named = tables.into_iter().flat_map(entries);
    let listed = items(&pipeline["steps"]).map(|it| (it["name"].as_str().unwrap_or_default(), it));
    let jobs = named.map(|(name, it)| (name.as_str(), it)).chain(listed);
    let script = |(_, job): (_, &Value)| {
        let steps = items(&job["steps"]).map(|step| &step["run"]);
        let steps = steps.filter_map(|run| run.as_str().or(run["command"].as_str()));
        let own = ["before_script", "script", "commands"].map(|key| texts(&job[key]));
        let line = Vec::from_iter(own.into_iter().flatten().chain(steps)).join("\n");
        let mut found = [Sighting::new(origin(may_fail(job)), file, "", line).followed(survey)];
        let scopes = [job, &pipeline["default"], pipeline];
        // CircleCI runs the steps in the first image, and the others beside it.
        if scopes.iter().any(|it| !it["services"].is_null())
            || !job["docker"][1].is_null()
            || found[0].steps.iter().any(services::is_started_by)
        {
            services::provide(&mut found);
        }
        found
    };
    let jobs = jobs.filter(|(name, _)| !is_elsewhere(name));
    jobs.flat_map(script).collect()
}
