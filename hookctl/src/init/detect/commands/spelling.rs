//! A step as a command line that works on a developer's machine, outside its task or CI job.

use std::collections::BTreeSet;

use hook_shell::Word;

use super::purpose::{Objection, has_word};
use super::{Job, Step};
use crate::init::detect::Survey;
use crate::init::detect::environments::{
    lacks_cargo_lock, node_runner, python_manager, uv_group, virtual_python,
};
use crate::init::detect::packages::Language;
use crate::init::detect::tree::{lists, quoted, split};

/// Flags that only serve CI: reports, coverage, chatter, and the steps that it ran before.
const FOR_CI: &str = "-v -vv -vvv --verbose --coverage --cov --cov-branch --cov-append --no-cov-on-fail -cover --cover --cover-quiet \
    --stacktrace --scan --info --no-daemon --no-build --no-restore --no-sync --no-progress --color";

/// The same, for flags that take a value.
const FOR_CI_WITH_VALUE: &str = "--cov-report --cov-context --cov-config --cov-fail-under --junitxml --junit-xml \
    --durations -coverprofile -covermode -coverpkg --junitfile --output-format --out-format \
    --reporter --reporters --outputFile --output-file --format --out --logger --collect \
    --results-directory --verbosity --message-format --error-format --python --resolution \
    --coverage-clover --log-junit";

/// `None` if a part of it is not known, or if its tool is known only by its task's name.
pub fn alone(survey: &Survey, step: &Step) -> Option<String> {
    let mut args = for_a_developer(step, &step.args);
    args.retain(|word| !step.is_fixing_flag(word.text()));
    if step.program == "cargo" && lacks_cargo_lock(&survey.tree, &step.dir) {
        args.retain(|word| !lists("--locked --frozen", word.text()));
    }
    let mut words = Vec::from_iter(step.variables.iter().filter(|it| is_needed(it)).cloned());
    words.push(start(survey, step)?);
    for word in &args {
        words.push(spelled(word)?);
    }
    if step.program == "ruff" && step.job != Job::Formats && survey.ruff_fixes(&step.dir) {
        words.push("--no-fix --no-fix-only".into());
    }
    if step.is_any("vue-cli-service lint") && !step.has("--no-fix") {
        words.push("--no-fix".into());
    }
    // As a variable, the flag would make Cargo build everything anew.
    let denies =
        |flags: &String| flags.starts_with("RUSTFLAGS=") && has_word(flags, "warnings dwarnings");
    let denies_itself = step
        .words()
        .any(|it| lists("warnings -Dwarnings --deny=warnings", it));
    if step.is_any("cargo clippy") && step.variables.iter().any(denies) && !denies_itself {
        words.extend((!step.has("--")).then(|| "--".into()));
        words.push("-D warnings".into());
    }
    words.extend(step.flag_to_end().map(String::from));
    if !args.iter().any(|word| {
        !word.text().starts_with('-') && survey.tree.has(&step.dir, word.text()) && word != "tests"
    }) {
        words.extend(without_other_suites(survey, step));
    }
    Some(words.join(" "))
}

fn is_needed(variable: &str) -> bool {
    let name = variable.split('=').next().unwrap_or_default();
    // Tests that run only on request are slow, or not safe on a developer's machine.
    let adds_tests = has_word(name, "run enable") && has_word(name, "tests slow integration e2e");
    !adds_tests && !has_word(name, "color coverage path ci rustflags")
}

fn spelled(word: &Word) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./*".contains(c);
    match word.known() {
        // The shell leaves the stand-in for a template as it is, if that stood in single quotes.
        Some(text) => (!text.contains("${")).then(|| quoted(text)),
        None => (word.text().chars().all(is_plain)).then(|| word.text().to_owned()),
    }
}

fn for_a_developer(step: &Step, words: &[Word]) -> Vec<Word> {
    let mut kept = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let flag = word.text().split(['=', ':']).next().unwrap_or_default();
        let takes_value = lists(FOR_CI_WITH_VALUE, flag)
            || lists("--cov --color", flag)
            || (flag == "-v" && step.program == "dotnet")
            || (flag == "-f" && step.is_any("rubocop, standardrb, eslint"));
        if takes_value && flag == word.text() {
            words.next_if(|value| !value.text().starts_with('-'));
        } else if !takes_value && !lists(FOR_CI, flag) && !flag.starts_with("--coverage.") {
            kept.push(word.clone());
        }
    }
    kept
}

/// The words before the tool's arguments, with the runner that finds the package's own copy.
fn start(survey: &Survey, step: &Step) -> Option<String> {
    let (tree, dir) = (&survey.tree, &step.dir);
    let words = for_a_developer(step, &step.start);
    let written = words
        .iter()
        .map(spelled)
        .collect::<Option<Vec<_>>>()?
        .join(" ");
    let name = words.first()?.text();
    // A path that git does not have was made by an earlier step of the task or the job.
    let is_path = name.contains('/') && (tree.has(dir, name) || name.contains("vendor/"));
    let program = &step.program;
    Some(match step.language {
        Language::Python if program.ends_with(".py") && !written.contains(" run ") => {
            let script = spelled(words.last()?)?;
            format!("{} {script}", python(survey, dir))
        }
        _ if words.len() > 1 || (is_path && !name.contains("node_modules")) => written,
        Language::Python if program != "hatch" => python_tool(survey, dir, program),
        Language::Node if !lists("node bun deno", program) => {
            format!("{} {program}", node_runner(tree, dir))
        }
        Language::Ruby => format!("bundle exec {program}"),
        Language::Php => format!("vendor/bin/{program}"),
        _ => quoted(split(name).1),
    })
}

fn python(survey: &Survey, dir: &str) -> String {
    let system = if cfg!(windows) { "python" } else { "python3" };
    let managed = python_runner(survey, dir, []).map(|runner| runner + " python");
    (managed.or_else(|| virtual_python(&survey.tree, dir))).unwrap_or_else(|| system.into())
}

/// The words that start these tools in the project's environment, if a manager keeps one.
fn python_runner<'a>(
    survey: &Survey,
    dir: &str,
    tools: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let tree = &survey.tree;
    // A library may use uv and commit no lock file.
    let uses_uv = || {
        let mut here = survey.sightings.iter().filter(|it| it.dir == dir);
        let is_by_uv = |step: &Step| step.start.len() > 1 && step.start[0] == "uv";
        here.any(|it| it.line.contains("uv run ") || it.steps.iter().any(is_by_uv))
    };
    Some(
        match python_manager(tree, dir).or_else(|| uses_uv().then_some("uv"))? {
            "uv" => {
                let groups = tools.into_iter().filter_map(|it| uv_group(tree, dir, it));
                let groups = String::from_iter(BTreeSet::from_iter(groups));
                format!("uv run{}{groups}", survey.uv_flags())
            }
            manager => format!("{manager} run"),
        },
    )
}

/// The runner for a task that counts on an active environment: poe lies in one, and a recipe may
/// name its Python tools bare.
pub fn runner_of_task(survey: &Survey, line: &str, dir: &str, steps: &[Step]) -> Option<String> {
    let is_python = |step: &&Step| step.language == Language::Python && step.role().is_some();
    let tools = Vec::from_iter(steps.iter().filter(is_python));
    let is_bare = |step: &&Step| {
        let is_name = |name: &Word| name.known().is_some_and(|it| !it.contains('/'));
        (matches!(&step.start[..], [name] if is_name(name))
            || (step.start.is_empty() && step.is_any("python, python3, coverage")))
            && step.dir == dir
            && step.program != "hatch"
    };
    let program = line.split(' ').next()?;
    let needs_it = program == "poe"
        || (lists("make just task", program) && !tools.is_empty() && tools.iter().all(is_bare));
    needs_it.then(|| python_runner(survey, dir, tools.iter().map(|it| &*it.program)))?
}

fn python_tool(survey: &Survey, dir: &str, tool: &str) -> String {
    let python = python(survey, dir);
    match python_runner(survey, dir, [tool]) {
        Some(runner) if tool != "unittest" => format!("{runner} {tool}"),
        // As a module, a test runner also finds a project that is not installed.
        _ if python.contains('/') || lists("pytest unittest", tool) => {
            format!("{python} -m {tool}")
        }
        _ => tool.to_owned(),
    }
}

/// Flags that keep a runner, which would collect every test, away from the slow suites.
fn without_other_suites(survey: &Survey, step: &Step) -> Vec<String> {
    if step.program == "rspec" && survey.tree.has(&step.dir, "spec/system") {
        return vec!["--exclude-pattern 'spec/system/**/*_spec.rb'".into()];
    }
    if step.program != "pytest" {
        return Vec::new();
    }
    let suite = |path: &str| {
        let mut ends = path.match_indices('/').take(2).map(|(at, _)| &path[..at]);
        let is_slow = |dir: &&str| {
            let name = split(dir).1;
            // `integrations` mostly holds the unit tests of adapters.
            name != "integrations" && Objection::named(name).is_some_and(Objection::is_other_suite)
        };
        let flag = format!("--ignore={}", quoted(ends.find(is_slow)?));
        (has_word(path.split('/').next()?, "test tests e2e") && is_pytest_file(path))
            .then_some(flag)
    };
    let mut flags: Vec<_> = survey.tree.below(&step.dir).filter_map(suite).collect();
    flags.dedup();
    flags.retain(|flag| !step.has(flag));
    flags
}

pub fn is_pytest_file(path: &str) -> bool {
    let name = split(path).1;
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}
