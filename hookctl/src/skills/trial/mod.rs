//! `hookctl skills trial`

mod copy;
mod results;
mod session;
mod statistics;

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Component, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use copy::Original;
use hook_policies::catalog::{Catalog, Load, Skill};
use hook_project::Project;
use hook_project::config::{self, closest};
use indicatif::{ProgressBar, ProgressStyle};
use results::Results;
use session::Run;

use crate::report::{count, inline};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// The skill
    name: String,

    /// A task for the agent; repeat it for more [default: `trial.prompts` of the `[[skill]]`]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Vec<String>,

    /// A command line that passes in the copy if the task was done well [default: `trial.check`]
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,

    /// How often to run each prompt with the skill, and as often without
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroU16,

    /// Stop once the sessions have cost this much in all
    #[arg(long, alias = "max-cost-usd", value_name = "USD", default_value = "5", value_parser = dollars)]
    max_cost: f64,

    /// The model [default: the one in your settings]
    #[arg(long)]
    model: Option<String>,

    /// A permission that the sessions get beyond edits and your settings, such as 'Bash(npm test *)'
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,

    /// A file or folder that git ignores and the copies need, such as node_modules
    #[arg(long, value_name = "PATH")]
    include: Vec<PathBuf>,

    /// The time for one session, and again for its check [default: `trial.timeout`, or 600]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok();
    let amount = amount.filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected an amount above zero, such as 2.50")
}

/// The flags and the `[[skill]]` entry, added up.
struct Plan<'a> {
    project: &'a Project,
    catalog: &'a Catalog,
    skill: &'a Skill,
    original: Original,
    prompts: &'a [String],
    check: Option<&'a String>,
    check_dir: PathBuf,
    timeout: Duration,
    max_cost: f64,
    model: Option<&'a str>,
    allow: &'a [String],
}

pub fn run(args: &Args, project: &Project) -> Result<Results> {
    let catalog = Catalog::discover(project);
    let plan = Plan::new(args, project, &catalog)?;
    let planned = usize::from(args.runs.get()) * plan.prompts.len() * 2;
    let progress = Progress::start(planned, plan.max_cost);

    // The sides alternate, so that a trial that ends early has as many runs of each.
    let rounds = (0..args.runs.get()).flat_map(|_| plan.prompts);
    let mut schedule = rounds.flat_map(|prompt| [(prompt, true), (prompt, false)]);
    let (mut runs, mut spent) = (Vec::new(), 0.0);
    let stop = schedule.try_for_each(|(prompt, with_skill)| {
        let run = session::run(&plan, prompt, with_skill, &mut spent)?;
        progress.advance(&run, spent);
        runs.push(run);
        Ok(())
    });
    progress.0.finish_and_clear();
    match stop {
        Err(stop) if runs.is_empty() => bail!("no run finished: {stop}"),
        _ => Ok(Results::new(&plan, planned, runs, spent, stop.err())),
    }
}

impl<'a> Plan<'a> {
    fn new(args: &'a Args, project: &'a Project, catalog: &'a Catalog) -> Result<Self> {
        let skill = catalog.find(&args.name).ok_or_else(|| {
            let meant = closest(&args.name, catalog.skills.iter().map(|it| it.name.as_str()));
            let hint = meant.map_or("`hookctl skills audit` lists them.".into(), |meant| {
                format!("Did you mean `{}`?", inline(meant))
            });
            anyhow!("there is no skill `{}`. {hint}", inline(&args.name))
        })?;
        if let Some(error) = project.config().errors.first() {
            bail!("{error}");
        }
        let entries = project.config().skills.iter().rev();
        let written: Option<&config::Trial> = entries
            .filter(|entry| {
                catalog
                    .find(&entry.name)
                    .is_some_and(|it| it.name == skill.name)
            })
            .find_map(|entry| entry.trial.as_ref());

        let prompts = match written {
            Some(trial) if args.prompt.is_empty() => &trial.prompts,
            _ => &args.prompt,
        };
        ensure!(
            !prompts.is_empty() && prompts.iter().all(|prompt| !prompt.trim().is_empty()),
            "the trial needs prompts, none of them blank. Pass --prompt, or give the [[skill]] \
             `trial = {{ prompts = [\"…\"], check = \"…\" }}`"
        );
        let calls_it = |prompt: &String| {
            Load::of_prompt(prompt).is_some_and(|load| load.loads(&skill.name, catalog))
        };
        if let Some(cause) = skill.barred_from_model() {
            ensure!(
                skill.is_user_invocable() && prompts.iter().any(calls_it),
                "the model may not load this skill, because {cause}, so both sides would be the \
                 same. Lift that, or begin the prompts with /{}",
                inline(&skill.name)
            );
        }
        let check_dir = written
            .filter(|_| args.check.is_none())
            .and_then(|trial| trial.dir.as_deref());
        let check_dir = PathBuf::from(check_dir.unwrap_or_default());
        ensure!(
            check_dir
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir)),
            "`trial.dir` must be a folder inside the project, because the check runs in a copy"
        );
        let timeout = args
            .timeout
            .map(|seconds| Duration::from_secs(seconds.get().into()));
        Ok(Self {
            project,
            catalog,
            skill,
            original: Original::list(project, &args.include)?,
            prompts,
            check: args
                .check
                .as_ref()
                .or(written.and_then(|trial| trial.check.as_ref())),
            check_dir,
            timeout: timeout
                .or(written.map(config::Trial::timeout))
                .unwrap_or(DEFAULT_TIMEOUT),
            max_cost: args.max_cost,
            model: args.model.as_deref(),
            allow: &args.allow,
        })
    }
}

/// A line for each run on standard error, above a bar if that is a terminal.
struct Progress(ProgressBar);

impl Progress {
    fn start(planned: usize, max_cost: f64) -> Self {
        eprintln!(
            "Running {}, with a cost cap of ${max_cost}.",
            count(planned, "session")
        );
        let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {elapsed}");
        let bar = ProgressBar::new(planned as u64).with_style(style.expect("a valid template"));
        bar.enable_steady_tick(Duration::from_millis(200));
        Self(bar)
    }

    fn advance(&self, run: &Run, spent: f64) {
        self.0.inc(1);
        let (done, planned) = (self.0.position(), self.0.length().unwrap_or_default());
        let side = if run.with_skill { "with" } else { "without" };
        let loaded = if run.loaded { "loaded" } else { "not loaded" };
        let check = match run.passed {
            Some(true) => ", passed",
            Some(false) => ", failed",
            None => "",
        };
        let line = format!("[{done}/{planned}] {side}: {loaded}{check} (${spent:.4} so far)");
        self.0.suspend(|| eprintln!("{line}"));
    }
}
