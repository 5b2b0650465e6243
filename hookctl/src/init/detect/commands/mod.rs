//! Follows a command line through tasks and scripts to the programs that it finally starts.

pub mod extent;
pub mod hatch;
pub mod purpose;
pub mod spelling;
pub mod tasks;
mod tools;
mod workspaces;

use hook_shell::{Analysis, Context, Invocation, Word, analyze};

use self::purpose::{Objection, Role, has_word};
use self::tasks::Task;
pub use self::tools::Job;
use super::Survey;
use super::environments::ruff_settings;
use super::packages::Language;
use super::tree::{follow, lists, quoted, split, upwards};

/// Tasks that start each other more deeply than this go round in a circle.
const DEEPEST: usize = 8;

/// A line that starts more tasks than this is not followed further.
const MOST_TASKS: usize = 2000;

/// Programs that run the tool that is named among their arguments, which `hook-shell` leaves closed.
const LAUNCHERS: &str = "coverage c8 nyc go node php python python3";

/// Wrappers that choose a tool's environment, and so belong to its command.
const ENVIRONMENTS: &str = "uv uvx poetry pdm pipenv pipx hatch pixi rye";

/// One program that a line finally starts.
#[derive(Clone, Debug)]
pub struct Step {
    /// The tool's name, such as `gradle` for `./gradlew`.
    pub program: String,
    /// The words that start it, such as `uv run --frozen pytest` or `./gradlew`.
    pub start: Vec<Word>,
    pub args: Vec<Word>,
    /// The variables that the line sets for it, as shell words.
    pub variables: Vec<String>,
    pub dir: String,
    /// The tasks that lead to it, the outermost first.
    pub tasks: Vec<TaskName>,
    pub language: Language,
    pub job: Job,
    pub objection: Option<Objection>,
    /// Whether CI starts a database or another service for it.
    pub has_services: bool,
}

#[derive(Clone, Debug)]
pub struct TaskName {
    pub name: String,
    /// The file that defines it, from the project's root.
    pub file: String,
}

impl Step {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.args.iter().map(Word::text)
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.words().filter(|word| !word.starts_with(['-', '+']))
    }

    /// Whether it is given one of some words, which have spaces between them.
    pub fn has(&self, words: &str) -> bool {
        self.words().any(|word| lists(words, word))
    }

    /// Whether all of its arguments are known.
    pub fn is_complete(&self) -> bool {
        self.args.iter().all(|word| word.origin().is_none())
    }

    pub fn role(&self) -> Option<Role> {
        match self.job {
            Job::Checks(role) => Some(role),
            _ => None,
        }
    }

    /// The language whose tests it runs, be it through a program that is not followed.
    pub fn tested_language(&self) -> Option<Language> {
        match self.role() {
            Some(Role::Tests) => Some(self.language),
            _ if self.is_any("tox, nox") => Some(Language::Python),
            _ if self.is_any("rake, rails") => {
                let goal = self.operands().next().unwrap_or("test");
                (Role::named(goal) == Some(Role::Tests)).then_some(Language::Ruby)
            }
            _ if self.job == Job::Unknown && self.objection.is_none() => {
                let runners = [
                    ("rspec", Language::Ruby),
                    ("pytest", Language::Python),
                    ("phpunit pest", Language::Php),
                ];
                let first = self.operands().next().filter(|it| it.contains('/'));
                let names = [&self.program, split(first.unwrap_or_default()).1].join(" ");
                let named = runners.into_iter().find(|it| has_word(&names, it.0));
                named.map(|it| it.1)
            }
            _ => None,
        }
    }

    /// What speaks against it or against a task that leads to it.
    pub fn objections(&self) -> impl Iterator<Item = Objection> {
        let named = self
            .tasks
            .iter()
            .filter_map(|it| Objection::named(&it.name));
        named.chain(self.objection)
    }

    /// The folder that it works on.
    pub fn subject(&self) -> String {
        let mut words = self.words().flat_map(|word| word.split('='));
        let manifest = words.find(|word| word.ends_with("Cargo.toml"));
        let named = manifest.and_then(|path| follow(&self.dir, split(path).0));
        named.unwrap_or_else(|| self.dir.clone())
    }
}

/// What `line` finally starts when it runs in `dir`.
pub fn steps(survey: &Survey, line: &str, dir: &str) -> Vec<Step> {
    let mut walk = Walk {
        survey,
        tasks: Vec::new(),
        followed: 0,
        steps: Vec::new(),
    };
    walk.line(line, dir);
    walk.steps
}

struct Walk<'a> {
    survey: &'a Survey,
    tasks: Vec<TaskName>,
    followed: usize,
    steps: Vec<Step>,
}

impl Walk<'_> {
    fn line(&mut self, line: &str, dir: &str) {
        let tree = &self.survey.tree;
        let analysis = analyze(line, &Context::new(tree.absolute(dir)));
        let mut opened: Vec<&Invocation> = Vec::new();
        for run in &analysis.invocations {
            let is_opened = |outer: &Invocation| opened.iter().any(|it| std::ptr::eq(*it, outer));
            let Some(dir) = run.place.dir().and_then(|dir| tree.relative(dir)) else {
                continue;
            };
            if wrappers(&analysis, run).any(is_opened) {
                continue;
            }
            if let Some(tasks) = tasks::started(self.survey, run, &dir) {
                opened.push(run);
                tasks.into_iter().for_each(|task| self.task(task));
                continue;
            }
            let wraps = |inner: &Invocation| {
                analysis
                    .parent(inner)
                    .is_some_and(|it| std::ptr::eq(it, run))
            };
            let step = self.step(&analysis, run, dir, line);
            // `bun test` is a tool of its own, and `docker run … pytest` counts as docker.
            let is_final = step.job != Job::Unknown || step.listed_objection().is_some();
            if is_final || !analysis.invocations.iter().any(wraps) {
                opened.push(run);
                self.steps.extend(step.by_goal());
            }
        }
    }

    fn task(&mut self, task: Task) {
        let is_open = |it: &TaskName| it.name == task.name && it.file == task.file;
        if self.tasks.len() >= DEEPEST
            || self.followed >= MOST_TASKS
            || self.tasks.iter().any(is_open)
        {
            return;
        }
        self.followed += 1;
        let first = self.steps.len();
        let is_script = task.file.ends_with("package.json");
        let named = Role::promised(&task.name);
        self.tasks.push(TaskName {
            name: task.name,
            file: task.file,
        });
        for line in &task.lines {
            self.line(line, &task.dir);
        }
        self.tasks.pop();
        // A task that starts no known tool is taken at its name.
        let steps = &mut self.steps[first..];
        let is_known = |step: &Step| matches!(step.job, Job::Checks(_) | Job::Formats);
        if let Some(role) = named.filter(|_| !steps.iter().any(is_known))
            && let Some(step) = steps.iter_mut().rfind(|step| step.job == Job::Unknown)
        {
            step.job = Job::Checks(role);
            step.language = match is_script {
                true => Language::Node,
                false => self.survey.packages.language_in(&task.dir),
            };
            step.start.clear();
        }
    }

    fn step(&self, analysis: &Analysis, run: &Invocation, dir: String, line: &str) -> Step {
        // `${PREFIX}ruff` is still ruff.
        let name = match run.name.origin() {
            Some(_) => Word::from(split(run.name.suffix()).1),
            None => run.name.clone(),
        };
        let is_exported = |name: &str| {
            !line.contains(&format!("${name}")) && !line.contains(&format!("${{{name}"))
        };
        let variables = run.assignments().filter(|(name, _)| is_exported(name));
        let variables = variables
            .filter_map(|(name, value)| Some(format!("{name}={}", quoted(value.known()?))));
        let is_passed_on = |word: &&Word| !lists("$@ $* ${@} ${@:1}", word.text());
        let mut step = Step {
            program: tool_name(name.text()),
            start: vec![name],
            args: run.args.iter().filter(is_passed_on).cloned().collect(),
            variables: variables.collect(),
            dir,
            tasks: self.tasks.clone(),
            language: Language::Other,
            job: Job::Unknown,
            objection: None,
            has_services: false,
        };
        step.variables.sort();
        let environment = wrappers(analysis, run).find(|it| lists(ENVIRONMENTS, &it.program));
        if let Some(outer) = environment
            && let Some(own) = outer.args.len().checked_sub(run.args.len() + 1)
            && outer.args[own].text() == run.name.text()
            && outer.place.dir() == run.place.dir()
        {
            let words = std::iter::once(&outer.name).chain(&outer.args[..own]);
            step.start.splice(0..0, words.cloned());
        }
        let mut step = launched(&step).unwrap_or(step);
        (step.language, step.job) = step.look_up();
        let builds = |task: &TaskName| has_word(&task.name, "build compile prepare prepack");
        if step.is_any("tsc, tsgo") && !step.has("--noEmit") && step.tasks.iter().any(builds) {
            step.job = Job::Builds;
        }
        let fixes = match step.program.as_str() {
            _ if step.role() != Some(Role::Lint) => false,
            "ruff" => !step.has("--no-fix --diff") && self.survey.ruff_fixes(&step.dir),
            "rake" => {
                let rakefile = self.survey.tree.text(&step.dir, "Rakefile");
                rakefile.contains("--autocorrect") || rakefile.contains("--auto-correct")
            }
            _ => false,
        };
        let finds_other_suite = step.finds_other_suite(&self.survey.tree);
        step.objection = (finds_other_suite.then_some(Objection::EndToEnd))
            .or(step.own_objection())
            .or(fixes.then_some(Objection::Rewrites));
        step
    }
}

impl Survey {
    /// Whether the project runs ruff's formatter, and neither runs its linter nor sets that up.
    pub(super) fn ruff_only_formats(&self, dir: &str) -> bool {
        let settings = ruff_settings(&self.tree, dir);
        let mut uses = self.steps().filter(|it| it.program == "ruff").peekable();
        ["lint", "select", "extend-select", "extend"]
            .iter()
            .all(|key| settings[key].is_null())
            && uses.peek().is_some()
            && uses.all(|it| it.job == Job::Formats)
    }

    /// Whether ruff's settings make a plain `ruff check` change files.
    pub(super) fn ruff_fixes(&self, dir: &str) -> bool {
        let mut settings = upwards(dir).map(|outer| ruff_settings(&self.tree, outer));
        let nearest = settings.find(|it| !it.is_null()).unwrap_or_default();
        nearest["fix"] == true || nearest["fix-only"] == true
    }
}

/// The wrappers around an invocation, the innermost first.
fn wrappers<'a>(analysis: &'a Analysis, run: &Invocation) -> impl Iterator<Item = &'a Invocation> {
    std::iter::successors(analysis.parent(run), |it| analysis.parent(it))
}

fn tool_name(written: &str) -> String {
    let path = written.split('@').next().unwrap_or(written);
    let name = split(path)
        .1
        .trim_end_matches(".bat")
        .trim_end_matches(".cmd")
        .trim_end_matches(".js");
    match name {
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "py.test" => "pytest",
        "_mocha" => "mocha",
        _ => name,
    }
    .to_owned()
}

/// The tool in `coverage run -m pytest`, `go tool golangci-lint run` or `python manage.py test`.
fn launched(outer: &Step) -> Option<Step> {
    // Only a project's scripts tell whether `yarn tsc` starts one of them or a program.
    let is_bare_tool =
        outer.is_any("yarn, pnpm, bun") && outer.words().filter(|it| *it != "run").count() == 1;
    if !(lists(LAUNCHERS, &outer.program) || is_bare_tool)
        || outer.is_any("node --test")
        || (outer.program == "go" && !outer.is_any("go tool, go run"))
    {
        return None;
    }
    (0..outer.args.len()).find_map(|at| {
        let mut step = outer.clone();
        step.program = tool_name(outer.args[at].text());
        step.args.drain(..=at);
        // A coverage tool adds nothing to a verdict, and `hook-shell` opens `python -m` itself.
        if outer.is_any("coverage, c8, nyc") {
            *step.start.last_mut()? = outer.args[at].clone();
        } else if outer.has("-m") {
            return None;
        } else {
            step.start.extend_from_slice(&outer.args[..=at]);
        }
        let is_suite = step
            .listed_objection()
            .is_some_and(Objection::is_other_suite);
        (is_suite || matches!(step.look_up().1, Job::Checks(_) | Job::Formats)).then_some(step)
    })
}
