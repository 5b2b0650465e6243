//! `hookctl explain`: what a command line would run, and what the guard says to it.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use console::style;
use hook_core::Tool;
use hook_guard::{Guard, Inspection, Verdict};
use hook_project::Environment;
use hook_project::mask::mask;
use hook_shell::{Analysis, Invocation};
use serde::Serialize;
use serde_json::json;

use crate::report::{Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    /// The command line, in quotes; `-` reads it from standard input. `Read: PATH`, `Write: PATH`
    /// and `Edit: PATH` stand for those tools
    #[arg(required = true, value_name = "COMMAND")]
    words: Vec<String>,

    /// Read it as PowerShell
    #[arg(long)]
    powershell: bool,

    /// Judge it as a call by this type of subagent
    #[arg(long, value_name = "TYPE")]
    agent: Option<String>,
}

#[derive(Serialize)]
pub struct Explanation {
    /// `null` for no opinion.
    verdict: Option<Verdict>,
    /// The strongest first.
    findings: Vec<Objection>,
    runs: Vec<Run>,
    /// Code that may run but could not be read.
    gaps: Vec<String>,
    /// Faults in `hooks.toml`.
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Objection {
    rule: String,
    verdict: Verdict,
    subject: String,
    reason: String,
    /// `file:line`, or `null` for a built-in rule.
    origin: Option<String>,
}

#[derive(Serialize)]
struct Run {
    program: String,
    command: String,
    /// How many wrappers stand around it.
    depth: usize,
    /// `null` if it is remote or not known.
    dir: Option<String>,
    remote: bool,
}

pub fn run(args: Args) -> Result<Explanation> {
    let line = match args.words.join(" ") {
        dash if dash == "-" => io::read_to_string(io::stdin())
            .context("cannot read the command from standard input")?,
        line => line,
    };
    ensure!(
        !line.trim().is_empty(),
        "the command is empty. Try: hookctl explain 'git reset --hard'"
    );
    let (tool, input) = match args.powershell {
        true => ("PowerShell", json!({ "command": line })),
        false => hook_guard::example_call(&line),
    };
    let project = Environment::default().project(std::env::current_dir()?);
    let inspection = Inspection::new(&project, Tool::new(tool, &input), args.agent.as_deref());
    let judgement = Guard::default().judge_call(inspection.call());
    let analysis = inspection.call().analysis();
    let findings = judgement.findings.iter().map(|found| Objection {
        rule: found.rule.clone(),
        verdict: found.verdict,
        subject: mask(&found.subject),
        reason: found.reason.clone(),
        origin: found.origin.as_ref().map(ToString::to_string),
    });
    Ok(Explanation {
        verdict: judgement.verdict(),
        findings: findings.collect(),
        runs: analysis
            .invocations
            .iter()
            .map(|run| Run::new(analysis, run))
            .collect(),
        gaps: analysis
            .gaps
            .iter()
            .map(|gap| mask(&gap.to_string()))
            .collect(),
        errors: project
            .config()
            .validate()
            .iter()
            .map(ToString::to_string)
            .collect(),
    })
}

impl Run {
    fn new(analysis: &Analysis, run: &Invocation) -> Self {
        Self {
            program: run.program.clone(),
            command: mask(&hide_variables(run)),
            depth: std::iter::successors(analysis.parent(run), |run| analysis.parent(run)).count(),
            dir: run.place.dir().map(|dir| dir.display().to_string()),
            remote: run.place.is_remote(),
        }
    }

    fn place(&self) -> String {
        match &self.dir {
            _ if self.remote => "on another machine or in a container".to_owned(),
            Some(dir) => format!("in {}", inline(dir)),
            None => "in a folder that is not known".to_owned(),
        }
    }
}

/// The expanded command, but with `$NAME` for what may be a secret from the environment.
fn hide_variables(run: &Invocation) -> String {
    let named = |name: &str| run.args.iter().any(|word| word.source().contains(name));
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let is_path = |value: &str| Path::new(value).is_absolute();
    variables
        .filter(|(name, value)| value.len() >= 8 && !is_path(value) && named(name))
        .fold(run.to_string(), |text, (name, value)| {
            text.replace(&value, &format!("${name}"))
        })
}

impl Report for Explanation {
    fn render(&self, page: &mut Page) {
        if !self.runs.is_empty() || !self.gaps.is_empty() {
            page.heading("Would run");
        }
        let mut place = String::new();
        for run in &self.runs {
            if place != run.place() {
                place = run.place();
                page.line(format!("  {}", style(&place).dim()));
            }
            page.line(format!(
                "    {}{}",
                "  ".repeat(run.depth),
                inline(&run.command)
            ));
        }
        for gap in &self.gaps {
            page.line(format!(
                "  {} {}",
                style("not known:").yellow(),
                inline(gap)
            ));
        }
        page.heading(format!("Verdict: {}", coloured(self.verdict)));
        if self.verdict.is_none() {
            page.line("  No rule objects, so Claude Code's own permissions decide.");
        }
        for found in &self.findings {
            let origin = style(inline(found.origin.as_deref().unwrap_or("built in"))).dim();
            page.line(format!(
                "  {} {} ({origin})",
                coloured(Some(found.verdict)),
                inline(&found.rule)
            ));
            page.line(format!("    {}", inline(&found.subject)));
            page.line(format!("    {}", inline(&found.reason)));
        }
        for error in &self.errors {
            page.gap();
            page.line(format!("{} {}", style("error:").red(), inline(error)));
        }
    }

    /// A denial is an answer, not a fault.
    fn has_fault(&self) -> bool {
        !self.errors.is_empty()
    }
}

fn coloured(verdict: Option<Verdict>) -> String {
    match verdict {
        Some(verdict) => crate::log::coloured(verdict.into()),
        None => style("no opinion").green().to_string(),
    }
}
