//! `hookctl learn`: the worker and its lessons.

mod draft;
mod list;
mod promote;
mod run;

use std::process::ExitCode;

use anyhow::{Result, bail};
use console::style;
use hook_policies::learning::lessons::{self, Lesson};
use hook_project::{Environment, Project};
use serde::Serialize;

use crate::report::{Output, Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Ask the model for lessons now, if enough sessions are new
    Run(run::Args),
    /// Show each lesson with its evidence, and how often you had to repeat it since
    List,
    /// Remove a lesson for good
    Undo {
        /// Its id from `learn list`, or some of its words
        lesson: String,
    },
    /// Turn a lesson that keeps being ignored into a `[[rule]]`
    Promote(promote::Args),
}

pub fn run(args: &Args, output: Output) -> Result<ExitCode> {
    let project = Environment::default().project("");
    match &args.command {
        Command::Run(args) => output.print(&run::run(&project, args)?),
        Command::List => output.print(&list::run(&project)?),
        Command::Undo { lesson } => output.print(&undo(&project, lesson)?),
        Command::Promote(args) => promote::run(&project, args, output),
    }
}

/// The one lesson that an id, a whole rule or some of its words name.
fn select(mut all: Vec<Lesson>, wanted: &str) -> Result<Lesson> {
    let text = wanted.trim().to_lowercase();
    let is_exact = |lesson: &Lesson| lesson.id == text || lesson.rule.to_lowercase() == text;
    if all.iter().any(is_exact) {
        all.retain(is_exact);
    } else {
        // `1` is more likely meant as a place in the list than as a word.
        all.retain(|lesson| text.len() > 2 && lesson.rule.to_lowercase().contains(&text));
    }
    all.dedup_by(|one, other| one.id == other.id);
    match all.len() {
        0 => bail!(
            "no lesson matches `{}`. `hookctl learn list` shows their ids",
            inline(wanted)
        ),
        1 => Ok(all.remove(0)),
        _ => {
            let found: Vec<_> = all.iter().map(headline).collect();
            bail!(
                "`{}` matches several lessons. Give one id:\n{}",
                inline(wanted),
                found.join("\n")
            )
        }
    }
}

fn headline(lesson: &Lesson) -> String {
    format!("  {}  {}", style(&lesson.id).yellow(), inline(&lesson.rule))
}

/// What to do about a lesson that a newer correction contradicts.
fn removal_advice(lesson: &Lesson) -> Option<String> {
    let newer = inline(lesson.contradicted_by.as_ref()?);
    let how = match lesson.date {
        Some(_) => format!("hookctl learn undo {}", lesson.id),
        None => format!("edit {}:{}", inline(&lesson.file), lesson.line),
    };
    Some(format!(
        "{} by \"{newer}\". To remove it: {how}",
        style("contradicted").red()
    ))
}

#[derive(Serialize)]
struct Undo {
    undone: Lesson,
}

fn undo(project: &Project, wanted: &str) -> Result<Undo> {
    let undone = select(lessons::list(project)?, wanted)?;
    lessons::undo(project, &undone)?;
    Ok(Undo { undone })
}

impl Report for Undo {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "Removed from {}, and it will not be learned again:",
            inline(&self.undone.file)
        ));
        page.line(headline(&self.undone));
    }
}
