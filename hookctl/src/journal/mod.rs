//! `hookctl changes` and `hookctl undo`.

pub mod changes;
mod diff;
pub mod undo;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use hook_project::journal::{Author, Entry, Journal};
use hook_project::{Project, paths};

use crate::report::inline;

/// The project's journal, with whatever no hook has seen yet, such as a background command's work.
fn open(project: &Project) -> Rc<Journal> {
    let journal = Journal::of(project);
    if journal.is_recording() {
        // What was recorded can be read and undone even where a look fails.
        let _ = journal.look();
    }
    journal
}

fn find(entries: Vec<Entry>, id: u64) -> Result<Entry> {
    let found = entries.into_iter().find(|entry| entry.id == id);
    found.with_context(|| {
        format!("there is no change {id}. `hookctl changes` lists those that are kept")
    })
}

fn why_empty(journal: &Journal) -> &'static str {
    match journal.is_on() {
        true => "No call has changed a file in this project yet.",
        false => {
            "The journal is off here. It is on in a project with a hooks.toml, which `hookctl init` \
             writes, unless that sets `enabled = false` under [journal]."
        }
    }
}

/// What was done, on one line.
fn title(entry: &Entry) -> String {
    let command = entry.command.as_deref().map(|command| {
        let mut lines = command.trim().lines();
        let first = inline(lines.next().unwrap_or_default());
        first + if lines.next().is_some() { " …" } else { "" }
    });
    match (entry.tool.as_deref(), command) {
        (Some(_), Some(command)) if entry.author == Author::Hook => format!("{command} (a hook)"),
        (Some(_), Some(command)) => command,
        (Some(tool), None) => inline(tool),
        (None, Some(command)) => format!("Between calls, after starting {command}"),
        (None, None) => "Between calls".into(),
    }
}

/// A file's path from the checkout that the person is in.
fn shown(project: &Project, path: &Path) -> String {
    paths::with_slashes(path.strip_prefix(project.work_tree()).unwrap_or(path))
}
