//! `hookctl learn list`

use anyhow::Result;
use console::style;
use hook_policies::learning::lessons::{self, Lesson};
use hook_policies::learning::{LearningError, Status};
use hook_project::Project;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{headline, removal_advice};
use crate::report::{Page, Report, count, inline};

#[derive(Serialize)]
pub struct List {
    lessons: Vec<Lesson>,
    worker: Status,
}

pub fn run(project: &Project) -> Result<List> {
    Ok(List {
        lessons: lessons::list(project)?,
        worker: Status::of(project)?,
    })
}

impl Report for List {
    fn render(&self, page: &mut Page) {
        if self.lessons.is_empty() {
            page.line("No lessons yet.");
        }
        for group in self
            .lessons
            .chunk_by(|one, other| one.target == other.target)
        {
            page.heading(inline(format!("{} ({})", group[0].target, group[0].file)));
            for lesson in group {
                page.line(headline(lesson));
                for detail in details(lesson) {
                    page.line(format!("           {detail}"));
                }
            }
        }
        page.heading("Worker");
        page.table(&[], status(&self.worker));
    }
}

fn details(lesson: &Lesson) -> Vec<String> {
    let origin = match &lesson.date {
        Some(date) => format!("learned {}", inline(date)),
        None => "written by hand".to_owned(),
    };
    let repeated = format!("repeated {} since", count(lesson.repeats, "time"));
    let mut lines = vec![match lesson.repeats {
        0 => format!("{origin}, {}", style(repeated).green()),
        _ => format!(
            "{origin}, {}. To enforce it: hookctl learn promote {}",
            style(repeated).red(),
            lesson.id
        ),
    }];
    let quotes = lesson.quotes.iter();
    lines.extend(quotes.map(|quote| style(format!("\"{}\"", inline(quote))).dim().to_string()));
    lines.extend(removal_advice(lesson));
    lines
}

fn status(worker: &Status) -> Vec<Vec<String>> {
    let cost = worker.last_cost_usd.map(|cost| format!(", ${cost:.4}"));
    let model = worker
        .last_model
        .as_ref()
        .map(|name| format!(", {}", inline(name)));
    let last_run = worker.last_run.map_or("never".into(), local_time)
        + &model.unwrap_or_default()
        + &cost.unwrap_or_default();
    let mut rows = vec![vec!["last run".into(), last_run]];
    rows.extend(worker.failure.iter().map(|failure| {
        let text = format!("{}: {}", local_time(failure.at), inline(&failure.cause));
        vec![style("failed").red().to_string(), text]
    }));
    rows.push(match worker.waiting {
        _ if !worker.enabled => vec!["off".into(), LearningError::Off.to_string()],
        Some(wait) => vec!["waiting".into(), wait.to_string()],
        None => vec!["due".into(), "it starts when an agent next stops".into()],
    });
    rows
}

fn local_time(seconds: i64) -> String {
    let time = Timestamp::from_second(seconds).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%F %R")
        .to_string()
}
