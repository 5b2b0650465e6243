//! `hookctl undo`: puts files back as they were before a call.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use console::style;
use hook_project::journal::{Change, Entry, Fate, UndoOptions};
use hook_project::{Environment, Project};
use serde::Serialize;

use super::{find, open, shown, title, why_empty};
use crate::report::{Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    /// The call, as `hookctl changes` lists it [default: the latest]
    id: Option<u64>,

    /// Only these files or folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Also put back files that have changed again since
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
pub struct Undo {
    id: String,
    dry_run: bool,
    /// Whether nothing was done, because a file has changed again since.
    refused: bool,
    files: Vec<File>,
    /// The id with which this undo can be undone.
    recorded_as: Option<String>,
    #[serde(skip)]
    title: String,
    /// For each staged version that the call dropped, its file and the command that stages it again.
    #[serde(skip)]
    unstaged: Vec<(String, String)>,
}

#[derive(Serialize)]
struct File {
    path: String,
    result: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

const CHANGED_SINCE: &str = "changed-since";

pub fn run(args: &Args) -> Result<Undo> {
    let project = Environment::default().project(std::env::current_dir()?);
    let journal = open(&project);
    let mut entries = journal.entries();
    let entry = match args.id {
        Some(id) => find(entries, id)?,
        None if entries.is_empty() => bail!("there is nothing to undo. {}", why_empty(&journal)),
        None => {
            entries.retain(Entry::is_of_a_call);
            let has_path = |entry: &Entry| chosen(&project, entry, &args.paths).is_ok();
            let latest = entries.into_iter().find(has_path);
            latest.context(
                "no call is known to have made such a change. Take an id from `hookctl changes`",
            )?
        }
    };
    let options = UndoOptions {
        force: args.force,
        dry_run: args.dry_run,
    };
    let label = format!("hookctl undo {}", entry.id);
    let undone = journal.undo(&label, &chosen(&project, &entry, &args.paths)?, options);
    if let Some(fault) = journal.fault().filter(|_| !args.dry_run) {
        bail!("the undo cannot be recorded: {fault}");
    }
    let refused = undone.is_refused();
    let file = |(path, fate): (PathBuf, Fate)| {
        let (result, reason) = match fate {
            Fate::ChangedSince => (CHANGED_SINCE, None),
            Fate::Left(reason) => ("left", Some(reason)),
            Fate::Restored if !refused => ("restored", None),
            Fate::Removed if !refused => ("removed", None),
            _ => ("unchanged", None),
        };
        let path = shown(&project, &path);
        File {
            path,
            result,
            reason,
        }
    };
    Ok(Undo {
        id: entry.id.to_string(),
        dry_run: args.dry_run,
        refused,
        files: undone.files.into_iter().map(file).collect(),
        recorded_as: undone.id.map(|id| id.to_string()),
        title: title(&entry),
        unstaged: (entry.unstaged.iter())
            .filter_map(|it| Some((shown(&project, &it.path()), it.staging_command()?)))
            .collect(),
    })
}

/// The changes at or below the paths, or all of them. A path in one checkout also names the same
/// file in another, such as a subagent's worktree.
fn chosen<'a>(project: &Project, entry: &'a Entry, paths: &[PathBuf]) -> Result<Vec<&'a Change>> {
    let is_below = |change: &Change, relative: &Option<PathBuf>| {
        let file = change.path();
        let inside = file
            .strip_prefix(&entry.checkout)
            .unwrap_or(change.name.as_ref());
        relative.as_ref().is_some_and(|it| inside.starts_with(it))
    };
    let relatives: Vec<_> = paths.iter().map(|path| project.relative(path)).collect();
    for (path, relative) in paths.iter().zip(&relatives) {
        ensure!(
            entry.changes.iter().any(|it| is_below(it, relative)),
            "call {} did not change {}. `hookctl changes {0}` lists its files",
            entry.id,
            inline(path.display())
        );
    }
    let is_chosen = |it: &&Change| paths.is_empty() || relatives.iter().any(|at| is_below(it, at));
    Ok(entry.changes.iter().filter(is_chosen).collect())
}

impl Report for Undo {
    fn render(&self, page: &mut Page) {
        let (id, title) = (&self.id, &self.title);
        if self.refused {
            page.line(format!(
                "Nothing was undone. These files have changed since {id} ({title}):"
            ));
            let changed = self.files.iter().filter(|it| it.result == CHANGED_SINCE);
            page.table(&[], changed.map(|file| vec![inline(&file.path)]));
            return page.line(format!(
                "Undo the later calls first, name the other files with `hookctl undo {id} -- PATH`, \
                 or add --force."
            ));
        }
        page.line(match (self.dry_run, &self.recorded_as) {
            (true, _) => format!("This is a dry run. Undoing {id} ({title}) would give:"),
            (false, Some(_)) => format!("Undid {id} ({title}):"),
            (false, None) => format!("Nothing of {id} ({title}) was put back:"),
        });
        let row = |file: &File| match &file.reason {
            Some(reason) => vec![
                style(file.result).red().to_string(),
                inline(format!("{}: {reason}", file.path)),
            ],
            None => vec![file.result.to_owned(), inline(&file.path)],
        };
        page.table(&[], self.files.iter().map(row));
        for (file, command) in &self.unstaged {
            page.line(format!(
                "Another version of {} was staged. Undo leaves git's index alone, so to stage it \
                 again run:",
                inline(file)
            ));
            page.line(format!("  {}", command.replace(char::is_control, "?")));
        }
        if let Some(own) = &self.recorded_as {
            page.line(format!("`hookctl undo {own}` takes this undo back."));
        }
    }

    fn has_fault(&self) -> bool {
        self.refused || self.files.iter().any(|file| file.reason.is_some())
    }
}
