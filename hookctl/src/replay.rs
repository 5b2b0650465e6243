//! `hookctl replay`: what today's rules would have stopped in past sessions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use console::style;
use hook_guard::{Guard, Replay};
use hook_project::{Environment, transcripts};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::log::coloured;
use crate::report::{Page, Report, count, inline};

const BASIS: &str = "The calls were judged by today's rules and today's files. Where a verdict \
    depends on a file or a commit, it might have been different at the time.";

#[derive(clap::Args)]
pub struct Args {
    /// Read the Claude Code transcripts in this folder, such as a teammate's, instead of your own
    #[arg(long, value_name = "DIR")]
    transcripts: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Replayed {
    #[serde(flatten)]
    replay: Replay,
    /// What the verdicts go by.
    basis: &'static str,
    /// Faults in `hooks.toml`.
    errors: Vec<String>,
}

pub fn run(args: &Args) -> Result<Replayed> {
    let environment = Environment::default();
    let project = environment.project(std::env::current_dir()?);
    let mut files = Vec::new();
    for folder in &args.transcripts {
        (folder.metadata()).with_context(|| format!("cannot read {}", inline(folder.display())))?;
        files.extend(transcripts::below(folder));
    }
    if args.transcripts.is_empty() {
        files = transcripts::of(&project);
    }
    let style = ProgressStyle::with_template("Replaying {bar:30} {pos}/{len} transcripts, {msg}")?;
    let progress = ProgressBar::new(files.len() as u64).with_style(style);
    let replay = Guard::new(environment).replay(project.root(), &files, |so_far| {
        progress.set_position(so_far.transcripts as u64);
        progress.set_message(count(so_far.calls, "call"));
    });
    progress.finish_and_clear();
    let faults = project.config().validate();
    Ok(Replayed {
        replay,
        basis: BASIS,
        errors: faults.iter().map(ToString::to_string).collect(),
    })
}

/// What `init` ends with, if the project has past sessions.
pub fn invitation(root: &Path) -> Option<String> {
    let project = Environment::default().without_project_dir().project(root);
    let folders = transcripts::folders(&project);
    let sessions = folders
        .iter()
        .flat_map(|it| transcripts::sessions(it))
        .count();
    (sessions > 0).then(|| {
        let sessions = count(sessions, "past session");
        format!(
            "`hookctl replay` shows what these rules would have stopped in your {sessions} here."
        )
    })
}

impl Report for Replayed {
    fn render(&self, page: &mut Page) {
        let replay = &self.replay;
        if replay.calls == 0 {
            page.line(
                "No tool call was found in past sessions of Claude Code. Other agents' sessions are \
                 not read. If the transcripts are elsewhere, pass `--transcripts DIR`.",
            );
        } else {
            page.heading(format!(
                "{} of {} in {} would have been stopped",
                replay.stopped,
                count(replay.calls, "call"),
                count(replay.sessions, "session"),
            ));
            page.line(self.basis);
        }
        for hits in &replay.rules {
            page.gap();
            page.line(format!(
                "{} {}: {} in {}",
                coloured(hits.verdict.into()),
                style(inline(&hits.rule)).bold(),
                count(hits.count, "call"),
                count(hits.sessions, "session"),
            ));
            page.fitted_table(&[], hits.examples.iter().map(|it| vec![inline(it)]));
        }
        for error in self.errors.iter().chain(&replay.unreadable) {
            page.gap();
            page.line(format!("{} {}", style("error:").red(), inline(error)));
        }
    }

    /// A call that would have been stopped is an answer, not a fault.
    fn has_fault(&self) -> bool {
        !self.errors.is_empty() || !self.replay.unreadable.is_empty()
    }
}
