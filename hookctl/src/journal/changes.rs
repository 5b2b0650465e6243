//! `hookctl changes`: the calls that changed files, and what one of them changed.

use anyhow::Result;
use console::style;
use hook_project::journal::{Author, Change, Entry, Kind, Omission};
use hook_project::{Environment, Project};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{diff, find, open, shown, title, why_empty};
use crate::report::{Page, Report, count, inline};

const MOST_CALLS: usize = 30;
const MOST_FILES: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Show this call's diff
    id: Option<u64>,
}

#[derive(Serialize)]
pub struct Changes {
    /// Latest first.
    changes: Vec<Call>,
    #[serde(skip)]
    why_empty: &'static str,
    #[serde(skip)]
    has_diffs: bool,
}

#[derive(Serialize)]
struct Call {
    id: String,
    time: String,
    author: Author,
    session: String,
    subagent: Option<String>,
    tool: Option<String>,
    command: Option<String>,
    checkout: String,
    /// From the top of `checkout`.
    files: Vec<String>,
    details: Vec<File>,
    #[serde(skip)]
    heading: String,
}

#[derive(Serialize)]
struct File {
    path: String,
    change: Kind,
    not_kept: Option<Omission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub fn run(args: &Args) -> Result<Changes> {
    let project = Environment::default().project(std::env::current_dir()?);
    let journal = open(&project);
    let entries = match args.id {
        Some(id) => vec![find(journal.entries(), id)?],
        None => journal.entries(),
    };
    let (zone, has_diffs) = (TimeZone::system(), args.id.is_some());
    let call = |entry| Call::of(&project, entry, &zone, has_diffs);
    Ok(Changes {
        changes: entries.into_iter().map(call).collect(),
        why_empty: why_empty(&journal),
        has_diffs,
    })
}

impl Call {
    fn of(project: &Project, entry: Entry, zone: &TimeZone, has_diffs: bool) -> Self {
        let time = Timestamp::try_from(entry.time).unwrap_or_default();
        let local = time
            .to_zoned_datetime(zone.clone())
            .strftime("%b %d %H:%M:%S");
        let file = |change: &Change| File {
            path: shown(project, &change.path()),
            change: change.kind(),
            not_kept: change.omission(),
            diff: has_diffs.then(|| diff::of(change)),
        };
        Self {
            heading: format!("{}  {local}  {}", style(entry.id).bold(), title(&entry)),
            id: entry.id.to_string(),
            time: format!("{time:.0}"),
            checkout: entry.checkout.display().to_string(),
            files: entry.changes.iter().map(|it| it.name.clone()).collect(),
            details: entry.changes.iter().map(file).collect(),
            author: entry.author,
            session: entry.session,
            subagent: entry.subagent,
            tool: entry.tool,
            command: entry.command,
        }
    }

    /// A file that cannot be brought back is always named.
    fn render(&self, page: &mut Page, most_files: usize) {
        page.line(&self.heading);
        let files = self.details.iter().enumerate();
        let files = files.filter(|(at, file)| *at < most_files || file.not_kept.is_some());
        let rows: Vec<_> = files.map(|(_, file)| file.row()).collect();
        let more = self.details.len() - rows.len();
        page.table(&[], rows);
        if more > 0 {
            page.line(format!("  and {more} more"));
        }
    }
}

impl File {
    fn row(&self) -> Vec<String> {
        let change = match self.change {
            Kind::Created => style("created").green(),
            Kind::Edited => style("edited ").yellow(),
            Kind::Deleted => style("deleted").red(),
        };
        let note = self.not_kept.map(|why| format!(" ({why})"));
        vec![
            change.to_string(),
            inline(&self.path) + &note.unwrap_or_default(),
        ]
    }
}

impl Report for Changes {
    fn render(&self, page: &mut Page) {
        if self.changes.is_empty() {
            return page.line(self.why_empty);
        }
        for call in self.changes.iter().take(MOST_CALLS) {
            call.render(
                page,
                if self.has_diffs {
                    usize::MAX
                } else {
                    MOST_FILES
                },
            );
            for text in call.details.iter().filter_map(|file| file.diff.as_deref()) {
                page.gap();
                diff::render(text, page);
            }
            page.gap();
        }
        if let earlier @ 1.. = self.changes.len().saturating_sub(MOST_CALLS) {
            page.line(format!(
                "--json also lists {}.",
                count(earlier, "earlier call")
            ));
        }
        page.line(match self.has_diffs {
            true => format!("`hookctl undo {}` takes this back.", self.changes[0].id),
            false => {
                "`hookctl changes ID` shows a diff, and `hookctl undo ID` takes a call back.".into()
            }
        });
    }
}
