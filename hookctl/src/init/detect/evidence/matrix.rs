//! The matrix of a workflow's job. Its first job stands for all, unless the jobs differ in their
//! folder or in their kind of check.

use serde_json::{Value, json};

use crate::init::detect::Survey;
use crate::init::detect::commands::purpose::Role;
use crate::init::detect::tree::{items, split};

/// No more than this could be proposed.
const MOST: usize = 12;

/// What `matrix.PATH` comes to in each job.
pub(super) fn values<'a>(job: &'a Value, path: &str) -> Vec<&'a Value> {
    let matrix = &job["strategy"]["matrix"];
    let name = path.split('.').next().unwrap_or_default();
    let included = items(&matrix["include"]).filter_map(|it| it.get(name));
    let inner = |value: &'a Value| (path.split('.').skip(1)).try_fold(value, |it, key| it.get(key));
    let all = items(&matrix[name]).chain(included);
    all.filter_map(inner).collect()
}

/// The job once for each folder or check that its matrix gives to a step, with that value first.
pub(super) fn variants(survey: &Survey, step: &Value, job: &Value) -> Vec<Value> {
    let dir =
        (step.get("working-directory")).unwrap_or(&job["defaults"]["run"]["working-directory"]);
    let listed = |name| Vec::from_iter(values(job, name).into_iter().filter_map(Value::as_str));
    let (name, choices) = match (variable_in(dir), variable_in(&step["run"])) {
        // An earlier job works the list out, most likely from the project's packages.
        (Some((before, name)), _) if listed(name).is_empty() => {
            let parent = before.trim_start_matches("./").trim_end_matches('/');
            let packages = survey.packages.iter().map(|it| split(&it.dir));
            let here = packages.filter(|it| it.0 == parent && !it.1.is_empty());
            (name, here.map(|it| it.1).collect())
        }
        (Some((_, name)), _) => (name, listed(name)),
        (_, Some((_, name))) if listed(name).iter().any(|it| Role::named(it).is_some()) => {
            (name, listed(name))
        }
        _ => return vec![job.clone()],
    };
    let variant = |choice: &str| {
        let mut job = job.clone();
        let mut matrix = json!({});
        if job["strategy"]["matrix"].is_object() {
            matrix = job["strategy"]["matrix"].take();
        }
        let (outer, inner) = name.split_once('.').unwrap_or((name, ""));
        let keys = inner.rsplit('.').filter(|key| !key.is_empty());
        matrix[outer] = json!([keys.fold(json!(choice), |value, key| json!({key: value}))]);
        job["strategy"] = json!({"matrix": matrix});
        job
    };
    choices.into_iter().take(MOST).map(variant).collect()
}

/// What stands before the first `${{ matrix.PATH }}` of a text, and that path.
fn variable_in(text: &Value) -> Option<(&str, &str)> {
    let (before, rest) = text.as_str()?.split_once("${{")?;
    let path = rest.split_once("}}")?.0.trim().strip_prefix("matrix.")?;
    Some((before, path))
}
