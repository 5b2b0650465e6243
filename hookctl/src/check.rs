//! `hookctl check`: what the stop gate would say of the changes since a commit.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use console::style;
use hook_policies::{CheckOutcome, CheckRun, Environment, Verdict, Verify};
use hook_project::log::Action;
use hook_project::paths::with_slashes;
use serde::Serialize;

use crate::report::{Page, Report, count, inline};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// The commit, branch or tag to compare with
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    since: String,
}

#[derive(Serialize)]
pub struct Checked {
    passed: bool,
    base: Option<String>,
    files: Vec<String>,
    checks: Vec<Run>,
    rules: Vec<Remark>,
    notices: Vec<Remark>,
}

#[derive(Serialize)]
struct Run {
    name: String,
    command: String,
    passed: bool,
    summary: String,
    output: String,
    /// `None` if it had passed on the same files before.
    duration_ms: Option<u128>,
}

/// What a team's rule or a built-in one says of one place.
#[derive(Serialize)]
struct Remark {
    rule: String,
    verdict: Action,
    file: String,
    line: Option<usize>,
    reason: String,
}

pub fn run(args: &Args) -> Result<Checked> {
    ensure!(args.dir.is_dir(), "{} is not a folder", args.dir.display());
    // The folder decides, even inside a session that has another project's `CLAUDE_PROJECT_DIR`.
    let verify = Verify::new(Environment::default().without_project_dir());
    let review = verify.review(&args.dir, &args.since)?;
    let rules = review.breaches.iter().map(|breach| Remark {
        rule: breach.rule.clone(),
        verdict: breach.verdict.into(),
        file: with_slashes(&breach.path),
        line: breach.line,
        reason: breach.reason.clone(),
    });
    let notices = review.notices.iter().map(|notice| Remark {
        rule: notice.rule.id.to_owned(),
        verdict: Verdict::Note.into(),
        file: notice.path.clone(),
        line: Some(notice.line),
        reason: notice.what.clone(),
    });
    Ok(Checked {
        passed: review.passes(),
        rules: rules.collect(),
        notices: notices.collect(),
        checks: review.checks.into_iter().map(Run::from).collect(),
        base: review.base,
        files: review.files,
    })
}

impl From<CheckRun> for Run {
    fn from(run: CheckRun) -> Self {
        Self {
            name: run.name,
            command: run.command,
            passed: run.outcome == CheckOutcome::Passed,
            summary: run.summary,
            output: run.output,
            duration_ms: run.took.map(|took| took.as_millis()),
        }
    }
}

impl Report for Checked {
    fn render(&self, page: &mut Page) {
        let files = count(self.files.len(), "file");
        page.line(match &self.base {
            Some(commit) => format!("{files} changed since {commit:.10}."),
            None => format!("{files}, with no commit to compare with."),
        });
        page.heading("Checks");
        if self.checks.is_empty() {
            page.line("None is due for these changes.");
        }
        self.checks.iter().for_each(|run| run.render(page));
        for (heading, remarks) in [
            ("Rules", &self.rules),
            ("Weakened tests and checks", &self.notices),
        ] {
            if !remarks.is_empty() {
                page.heading(heading);
            }
            remarks.iter().for_each(|remark| remark.render(page));
        }
        page.gap();
        page.line(match self.passed {
            true => style("Passed.").green(),
            false => style("Failed.").red(),
        });
    }

    fn has_fault(&self) -> bool {
        !self.passed
    }
}

impl Run {
    fn render(&self, page: &mut Page) {
        let colour = match self.passed {
            true => style("green").green(),
            false => style("red  ").red(),
        };
        let time = match self.duration_ms {
            Some(milliseconds) => format!("({:.1} s)", milliseconds as f64 / 1000.0),
            None => "on the same files before".to_owned(),
        };
        page.line(format!(
            "{colour}  {} {} {time}",
            inline(&self.name),
            self.summary
        ));
        self.output
            .lines()
            .for_each(|line| page.line(format!("       {line}")));
    }
}

impl Remark {
    fn render(&self, page: &mut Page) {
        let verdict = match self.verdict {
            Action::Deny => style("deny ").red(),
            Action::Ask => style("ask  ").yellow(),
            _ => style("note ").yellow(),
        };
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let (file, reason, rule) = (inline(&self.file), inline(&self.reason), inline(&self.rule));
        page.line(format!("{verdict}  {file}{line} {reason} ({rule})"));
    }
}
