//! Every command that could be a check, with how strongly the project speaks for it.

use std::collections::BTreeSet;

use crate::init::detect::Survey;
use crate::init::detect::commands::purpose::{Objection, Role, has_word};
use crate::init::detect::commands::spelling::{self, is_pytest_file};
use crate::init::detect::commands::{Job, Step};

use crate::init::detect::evidence::file_filter::UNREADABLE;
use crate::init::detect::evidence::{Origin, Sighting, settings};
use crate::init::detect::packages::Language;
use crate::init::detect::tree::quoted;

// A candidate's rank is the sum of what speaks for and against it. The project's main task comes
// first, then what CI or a git hook runs, then a tool taken out of a task, then a tool's settings.
const TASK: i32 = 25;
const USUAL_NAME: i32 = 25;
const STARTED_BY_CI: i32 = 20;
const IN_CI: i32 = 40;
const IN_GIT_HOOK: i32 = 30;
const PART_OF_A_TASK: i32 = 20;
/// The hook has its own plugins or leaves files out, so the bare tool would judge otherwise.
const FITTED_HOOK: i32 = 18;
const SETTINGS: i32 = 15;
const EACH_OTHER_ROLE: i32 = -15;
/// No known tool is behind it, only a task's name.
const GUESSED: i32 = -6;
/// The task also starts a program that is not known, and CI does not show that it still works.
const UNPROVEN: i32 = -11;
/// It reads only style sheets or templates.
const NOT_THE_CODE: i32 = -5;
const BUILDS: i32 = -12;
const MEASURES_COVERAGE: i32 = -21;
const UNIT_TESTS_ALONE: i32 = 21;
/// It needs `{files}`, which the programs of release 0.1.0 do not know.
const TAKES_FILES: i32 = 14;
const WHOLE: i32 = 1;
const NARROW: i32 = -35;

/// One kind of check on one package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duty {
    pub role: Role,
    pub language: Language,
    pub dir: String,
}

#[derive(Debug)]
pub struct Candidate {
    pub run: String,
    pub dir: String,
    /// Where it came from, for a person to read.
    pub source: String,
    pub rank: i32,
    pub duties: BTreeSet<Duty>,
    pub objection: Option<Objection>,
    pub origin: Origin,
    /// Whether it is a whole task, and not a tool taken out of one.
    pub is_task: bool,
    /// Whether CI or a git hook runs it.
    pub is_enforced: bool,
    /// Whether it looks at only a part of its package, or at an unusual build of it.
    pub is_narrow: bool,
    /// The globs of a git hook that hands it the changed files.
    pub filter: Vec<String>,
    pub steps: Vec<Step>,
}

pub fn all(survey: &Survey) -> Vec<Candidate> {
    let mut found = Vec::new();
    let sightings = survey.sightings.iter();
    for sighting in sightings.filter(|it| !matches!(it.origin, Origin::Advisory | Origin::EndToEnd))
    {
        if let Origin::Task(name) = &sighting.origin {
            found.push(task(survey, sighting, name));
        }
        let checks = sighting.steps.iter().filter(|step| step.role().is_some());
        found.extend(checks.filter_map(|step| tool(survey, sighting, step)));
    }
    for package in survey.packages.iter().filter(|it| !it.is_beside) {
        let usual = settings::commands(survey, package).into_iter();
        found.extend(usual.filter_map(|it| by_settings(survey, it.followed(survey))));
    }
    found
}

impl Candidate {
    fn new(survey: &Survey, run: String, sighting: &Sighting, steps: Vec<Step>, rank: i32) -> Self {
        let duty = |step: &Step| {
            let package = survey.packages.at(&step.subject(), step.language)?;
            Some(Duty {
                role: step.role()?,
                language: step.language,
                dir: package.dir.clone(),
            })
        };
        let duties: BTreeSet<_> = steps.iter().filter_map(duty).collect();
        let roles: BTreeSet<_> = duties.iter().map(|duty| duty.role).collect();
        let mut checks = steps.iter().filter(|step| step.role().is_some());
        let measures = |step: &Step| step.has("--coverage --cov") || step.is_any("nyc, c8");
        let is_one_crate = |step: &Step| {
            let subject = survey.packages.at(&step.subject(), step.language);
            step.language == Language::Rust
                && !step.has("--workspace --all")
                && subject.is_some_and(|it| it.workspace.is_some())
        };
        let is_one_project = |step: &Step| {
            let mut others = (survey.steps_of(&Origin::Ci)).filter(|it| it.is_any("dotnet test"));
            (step.dotnet_project(&survey.tree)).is_some_and(|own| {
                others.any(|it| match it.dotnet_project(&survey.tree) {
                    Some(other) => other != own && it.objection.is_none(),
                    None => true,
                })
            })
        };
        let is_narrow = checks.clone().all(|it| {
            it.is_narrow() || it.is_share(&survey.tree) || is_one_crate(it) || is_one_project(it)
        });
        let beside_the_code = "stylelint, erb_lint, erblint, haml-lint, slim-lint, herb";
        let by_place = checks.clone().find_map(|it| objection_by_place(survey, it));
        let objection = steps.iter().flat_map(Step::objections).min();
        let rank = rank
            + EACH_OTHER_ROLE * (roles.len().max(1) as i32 - 1)
            + GUESSED * i32::from(checks.clone().all(|it| it.start.is_empty()))
            + BUILDS * i32::from(steps.iter().any(|it| it.job == Job::Builds))
            + MEASURES_COVERAGE * i32::from(steps.iter().any(measures))
            + WHOLE * steps.iter().map(breadth).max().unwrap_or_default()
            + NOT_THE_CODE * i32::from(checks.all(|it| it.is_any(beside_the_code)))
            + NARROW * i32::from(is_narrow);
        Self {
            run,
            dir: sighting.dir.clone(),
            source: sighting.file.clone(),
            rank,
            duties,
            objection: objection.or(by_place),
            origin: sighting.origin.clone(),
            is_task: false,
            is_enforced: is_enforced(survey, &sighting.origin),
            is_narrow,
            filter: Vec::new(),
            steps,
        }
    }

    /// The steps that lint, check types or test.
    pub fn checks(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.role().is_some())
    }

    /// Makes a runner that would wait for changes run once, or objects to it.
    fn end_by_itself(&mut self) {
        let waiting: Vec<_> = self
            .steps
            .iter()
            .filter(|it| it.flag_to_end().is_some())
            .collect();
        let last = self
            .steps
            .last()
            .filter(|it| it.tasks.len() == 1 && it.dir == self.dir);
        match (&waiting[..], last.and_then(Step::flag_to_end)) {
            ([], _) => {}
            // A flag reaches only the last command of a package's own script.
            ([_], Some(flag)) if self.source.contains("package.json") && self.is_task => {
                let dashes = if self.run.starts_with("npm") {
                    " --"
                } else {
                    ""
                };
                self.run += &format!("{dashes} {flag}");
            }
            _ if waiting.iter().any(|it| it.is_any("ng")) => {
                self.objection.get_or_insert(Objection::Watches);
            }
            _ => self.run.insert_str(0, "CI=true "),
        }
    }
}

fn is_enforced(survey: &Survey, origin: &Origin) -> bool {
    let Origin::Environment(name) = origin else {
        return matches!(origin, Origin::Ci | Origin::GitHook);
    };
    let runners = survey
        .steps_of(&Origin::Ci)
        .filter(|it| it.is_any("tox, nox"));
    let mut words = runners
        .flat_map(Step::words)
        .flat_map(|it| it.split([',', '=']));
    !name.is_empty() && words.any(|word| word.strip_prefix("-e").unwrap_or(word) == name)
}

/// What speaks against a tool because of the only place where the project runs it: a linter may be
/// there for advice while the code is not yet clean, and tests may need a deployment.
fn objection_by_place(survey: &Survey, step: &Step) -> Option<Objection> {
    let is_tests = step.role() == Some(Role::Tests);
    let is_in = |origin| {
        let mut steps = survey
            .steps_of(&origin)
            .filter(|it| it.job == step.job && it.dir == step.dir);
        steps.any(|it| it.includes(step) && (!is_tests || it.operands().eq(step.operands())))
    };
    let (place, objection) = match is_tests {
        // Other languages choose such tests by a variable, and run the rest with the same line.
        true if step.language != Language::Node => return None,
        true => (Origin::EndToEnd, Objection::EndToEnd),
        false => (Origin::Advisory, Objection::MayFail),
    };
    (is_in(place) && !is_in(Origin::Ci) && !is_in(Origin::GitHook)).then_some(objection)
}

/// Of Cargo's many variants in one workflow, the one that builds the most needs the least setting up.
fn breadth(step: &Step) -> i32 {
    let count = |flags| i32::from(step.language == Language::Rust && step.has(flags));
    2 * count("--workspace --all") + count("--all-features") - count("--features")
}

/// The file of CI, or else of a git hook, that starts a task.
fn starter<'a>(survey: &'a Survey, name: &str, file: &str) -> Option<&'a str> {
    let starts_it = |sighting: &&Sighting| {
        let mut tasks = sighting.steps.iter().flat_map(|step| &step.tasks);
        matches!(sighting.origin, Origin::Ci | Origin::GitHook)
            && tasks.any(|task| task.name == name && task.file == file)
    };
    Some(&survey.sightings.iter().find(starts_it)?.file)
}

fn task(survey: &Survey, sighting: &Sighting, name: &str) -> Candidate {
    let mut found = Candidate::new(
        survey,
        sighting.line.clone(),
        sighting,
        sighting.steps.clone(),
        TASK,
    );
    found.is_task = true;
    if found
        .duties
        .iter()
        .any(|duty| duty.role.is_usual_name(name))
    {
        found.rank += USUAL_NAME
            + UNIT_TESTS_ALONE * i32::from(has_word(name, "unit") && has_word(name, "test"));
    }
    found.source = format!("`{name}` in {}", sighting.file);
    if let Some(file) = starter(survey, name, &sighting.file) {
        found.rank += STARTED_BY_CI;
        found.is_enforced = true;
        found.source += &format!(", which {file} runs");
    } else if found.steps.iter().any(|it| it.job == Job::Unknown) {
        found.rank += UNPROVEN;
    }
    if has_word(name, "cov cover coverage") {
        found.rank += MEASURES_COVERAGE;
    }
    found.objection = Objection::named(name).or(found.objection);
    if let Some(runner) = spelling::runner_of_task(survey, &found.run, &found.dir, &found.steps) {
        found.run = format!("{runner} {}", found.run);
    }
    found.end_by_itself();
    found
}

/// One tool by itself, without the flags with which it would change files.
fn tool(survey: &Survey, sighting: &Sighting, step: &Step) -> Option<Candidate> {
    let is_direct = step.tasks.is_empty();
    let is_untouched = step.objection.is_none();
    let mut step = step.clone();
    // The flags of a Rake task are in the Rakefile, and so cannot be left off.
    if step.program != "rake" {
        step.objection.take_if(|it| *it == Objection::Rewrites);
    }
    step.tasks
        .retain(|it| Objection::named(&it.name) != Some(Objection::Rewrites));
    // Without the flag, the compiler may write its output.
    if step.is_any("tsc, tsgo")
        && !step.has("--noEmit")
        && !is_direct
        && step.tasks.iter().all(|it| Role::named(&it.name).is_none())
    {
        return None;
    }
    let takes_files =
        sighting.takes_files && is_direct && !step.is_any("cargo, golangci-lint, tsc");
    let mut run = match &sighting.hook_id {
        Some(_) if step.program == "ruff" && takes_files => {
            spelling::alone(survey, &step)? + " --force-exclude"
        }
        Some(id) if is_untouched && takes_files => {
            format!("pre-commit run {} --files", quoted(id))
        }
        Some(id) if is_untouched && step.language == Language::Python => {
            format!("pre-commit run {} --all-files", quoted(id))
        }
        Some(_) => return None,
        None => spelling::alone(survey, &step)?,
    };
    let is_task_of_ci = step
        .tasks
        .iter()
        .all(|it| it.file.ends_with(".sh") || !it.file.contains('.') && it.file.contains('/'));
    let is_fitted = sighting.hook_id.is_some() && step.program != "ruff"
        || step.language == Language::Python
            && sighting.filter.iter().any(|glob| glob.contains(['!', '/']));
    let rank = match sighting.origin {
        Origin::Ci if is_task_of_ci => IN_CI,
        Origin::GitHook if is_direct && !takes_files => IN_GIT_HOOK,
        Origin::GitHook if is_direct && is_fitted => FITTED_HOOK,
        Origin::GitHook if is_direct => TAKES_FILES,
        _ if step
            .tasks
            .last()
            .zip(step.role())
            .is_some_and(|(task, role)| role.is_usual_name(&task.name)) =>
        {
            PART_OF_A_TASK + 2
        }
        _ => PART_OF_A_TASK,
    };
    let source = match step.tasks.last() {
        Some(task) if !is_task_of_ci => format!("a part of `{}` in {}", task.name, task.file),
        Some(script) => script.file.clone(),
        None => sighting.file.clone(),
    };
    let mut filter = Vec::new();
    if takes_files {
        run += " {files}";
        filter.clone_from(&sighting.filter);
    }
    let dir = step.dir.clone();
    // Its line is without the flags for coverage, so they do not count against it.
    step.args
        .retain(|word| word != "--coverage" && word != "--cov");

    let found = Candidate::new(survey, run, sighting, vec![step], rank);
    (!filter.iter().any(|glob| glob.contains(UNREADABLE))).then_some(Candidate {
        dir,
        source,
        filter,
        ..found
    })
}

/// Whether a linter has only its settings, in a project whose CI runs other checks. Outside Python
/// and JavaScript, a build that is not followed may run it.
fn is_never_run(survey: &Survey, linter: &Step) -> bool {
    let tree = &survey.tree;
    let mut steps = survey.steps();
    let is_automation = |path: &&str| path.starts_with('.') && has_word(path, "yml yaml");
    let names_it = |path| tree.text("", path).contains(&linter.program);
    linter.role() == Some(Role::Lint)
        && matches!(linter.language, Language::Python | Language::Node)
        && survey.steps_of(&Origin::Ci).any(|it| it.role().is_some())
        && !steps.any(|it| it.role() == linter.role() && it.includes(linter))
        && !tree.files().filter(is_automation).any(names_it)
}

fn by_settings(survey: &Survey, mut sighting: Sighting) -> Option<Candidate> {
    sighting.steps.retain(|step| step.program != "cd");
    let first = sighting.steps.first_mut()?;
    // A solution without tests is at least compiled.
    if first.is_any("dotnet build") {
        first.job = Job::Checks(Role::Types);
    }
    if let [step] = &sighting.steps[..]
        && step.tasks.is_empty()
    {
        let mut found = tool(survey, &sighting, step)?;
        found.rank = SETTINGS;
        // A whole build runs the linters among its plugins.
        let is_whole_build =
            |it: &Step| it.program == step.program && it.has("build check verify install");
        found.is_enforced =
            step.language == Language::Jvm && survey.steps_of(&Origin::Ci).any(is_whole_build);
        if is_never_run(survey, step) {
            found.objection = Some(Objection::NotRun);
        }
        // pytest exits with 5 while there is no test yet.
        if step.program == "pytest" && !survey.tree.below(&step.dir).any(is_pytest_file) {
            found.run += " || test $? = 5";
        }
        return Some(found);
    }
    let run = sighting.line.clone();
    let mut found = Candidate::new(survey, run, &sighting, sighting.steps.clone(), SETTINGS);
    if let Some(task) = sighting.steps[0].tasks.first() {
        // Whatever speaks against it speaks against each member's own script too.
        found.rank = found.rank.max(1);
        if task.file.ends_with("nx.json") {
            found.rank = SETTINGS;
        }
        found.source = format!("`{}` in the members of the workspace", task.name);
    } else {
        found.rank = SETTINGS;
    }
    found.end_by_itself();
    Some(found)
}
