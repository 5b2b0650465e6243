//! `hookctl log`: what the hooks denied, asked, blocked and formatted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use console::style;
use hook_project::Environment;
use hook_project::log::{self, Action, Decision};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::report::{Output, Page, Report, count, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Only the session whose id starts like this, or `last` for the latest in the log
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only from this time on: a span such as `2h` or `7d`, a date, or a date and a time
    #[arg(long, value_name = "WHEN", value_parser = start_of)]
    since: Option<Timestamp>,

    /// Every project on this machine, not only this one
    #[arg(long)]
    all: bool,

    /// Only these verdicts
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    verdict: Vec<Wanted>,

    /// Only this rule, check or formatter
    #[arg(long, value_name = "ID")]
    rule: Option<String>,

    /// List the latest N decisions; the summary counts them all [default: 50, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Only sum up by rule
    #[arg(long, conflicts_with = "limit")]
    summary: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wanted {
    Deny,
    Ask,
    Note,
    Block,
    Format,
    Pass,
    LetGo,
    Log,
    Allow,
}

impl From<Wanted> for Action {
    fn from(wanted: Wanted) -> Self {
        match wanted {
            Wanted::Deny => Self::Deny,
            Wanted::Ask => Self::Ask,
            Wanted::Note => Self::Note,
            Wanted::Block => Self::Block,
            Wanted::Format => Self::Format,
            Wanted::Pass => Self::Pass,
            Wanted::LetGo => Self::LetGo,
            Wanted::Log => Self::Log,
            Wanted::Allow => Self::Allow,
        }
    }
}

#[derive(Serialize)]
struct Log {
    /// How many decisions fit the filters.
    total: usize,
    /// The latest of them, oldest first.
    decisions: Vec<Decision>,
    /// The noisiest first.
    rules: Vec<Tally>,
    #[serde(skip)]
    names_projects: bool,
    /// How many decisions the log has, whatever the filters.
    #[serde(skip)]
    logged: usize,
}

#[derive(Serialize)]
struct Tally {
    rule: String,
    verdict: Action,
    count: usize,
    sessions: usize,
    median_us: u64,
}

pub fn run(args: Args, output: Output) -> Result<ExitCode> {
    let project = Environment::default().project(std::env::current_dir()?);
    let all = match args.all {
        true => log::read_all(&project.state()),
        false => log::read(&project.state()),
    };
    let logged = all.len();
    let mut decisions = args.filter(all);
    let (total, rules) = (decisions.len(), tally(&decisions));
    let limit = match args.limit {
        Some(limit) => limit,
        None if args.summary => 0,
        None if output.is_json() => total,
        None => 50,
    };
    decisions.drain(..total.saturating_sub(limit));
    output.print(&Log {
        total,
        decisions,
        rules,
        names_projects: args.all,
        logged,
    })
}

impl Args {
    fn filter(&self, mut decisions: Vec<Decision>) -> Vec<Decision> {
        let session = match self.session.as_deref() {
            Some("last") => decisions.last().map(|latest| latest.session.clone()),
            _ => self.session.clone(),
        };
        // `s1` means that session alone, even if there is an `s10`.
        let is_whole = decisions
            .iter()
            .any(|one| Some(&one.session) == session.as_ref());
        let verdicts: Vec<Action> = self.verdict.iter().map(|&wanted| wanted.into()).collect();
        decisions.retain(|decision| {
            let in_session = |id: &String| {
                decision.session == *id || !is_whole && decision.session.starts_with(id)
            };
            session.as_ref().is_none_or(in_session)
                && self
                    .since
                    .is_none_or(|since| decision.time.parse().is_ok_and(|time| since <= time))
                && (self.rule.as_ref()).is_none_or(|rule| decision.rule.eq_ignore_ascii_case(rule))
                && (verdicts.is_empty() || verdicts.contains(&decision.verdict))
        });
        decisions
    }
}

/// The moment that `--since` names. A time without an offset is local.
fn start_of(when: &str) -> Result<Timestamp, String> {
    let now = ZonedDateTime::now();
    let ago = || {
        now.checked_sub(when.to_lowercase().parse::<Span>().ok()?.abs())
            .ok()
    };
    let local = || {
        let time = when.parse::<DateTime>().ok()?;
        time.to_zoned_datetime(now.time_zone().clone()).ok()
    };
    (when.parse().ok())
        .or_else(|| ago().or_else(local).map(|time| time.timestamp()))
        .ok_or_else(|| {
            "write a span such as `30m`, `2h` or `7d`, or a date such as `2026-03-06`".into()
        })
}

fn tally(decisions: &[Decision]) -> Vec<Tally> {
    let mut groups = BTreeMap::<_, Vec<&Decision>>::new();
    for decision in decisions {
        groups
            .entry((&decision.rule, decision.verdict))
            .or_default()
            .push(decision);
    }
    let mut tallies: Vec<_> = groups
        .into_iter()
        .map(|((rule, verdict), mut group)| {
            group.sort_by_key(|decision| decision.duration_us);
            let sessions: BTreeSet<_> = group.iter().map(|decision| &decision.session).collect();
            Tally {
                rule: rule.clone(),
                verdict,
                count: group.len(),
                sessions: sessions.len(),
                median_us: group[group.len() / 2].duration_us,
            }
        })
        .collect();
    tallies.sort_by_key(|tally| Reverse(tally.count));
    tallies
}

impl Log {
    /// The second column is the project's, and is shown only with `--all`.
    fn columns<T>(&self, row: [T; 7]) -> Vec<T> {
        let mut row = Vec::from(row);
        if !self.names_projects {
            row.remove(1);
        }
        row
    }
}

impl Report for Log {
    fn render(&self, page: &mut Page) {
        if self.total == 0 {
            return page.line(match (self.logged, self.names_projects) {
                (0, true) => "No decisions. A call that no rule matches is not logged.".into(),
                (0, false) => "No decisions in this project. A call that no rule matches is not \
                               logged. `--all` shows your other projects."
                    .into(),
                (logged, _) => format!(
                    "The log has {}, but none fits these filters.",
                    count(logged, "decision")
                ),
            });
        }
        if !self.decisions.is_empty() {
            page.heading(match self.decisions.len() {
                shown if shown < self.total => {
                    format!("The latest {shown} of {} decisions", self.total)
                }
                _ => count(self.total, "decision"),
            });
            let zone = TimeZone::system();
            let rows = self.decisions.iter().map(|decision| {
                let project = Path::new(&decision.project).file_name().unwrap_or_default();
                self.columns([
                    local_time(&decision.time, &zone),
                    inline(project.display()),
                    format!("{:.8}", inline(&decision.session)),
                    coloured(decision.verdict),
                    inline(&decision.rule),
                    duration(decision.duration_us),
                    inline(&decision.subject),
                ])
            });
            page.fitted_table(
                &self.columns([
                    "time",
                    "project",
                    "session",
                    "verdict",
                    "rule",
                    "took",
                    "command or path",
                ]),
                rows,
            );
        }
        page.heading("By rule");
        let rows = self.rules.iter().map(|tally| {
            vec![
                tally.count.to_string(),
                coloured(tally.verdict),
                inline(&tally.rule),
                tally.sessions.to_string(),
                duration(tally.median_us),
            ]
        });
        page.table(&["count", "verdict", "rule", "sessions", "median"], rows);
    }
}

/// The verdict's name, in its colour.
pub fn coloured(verdict: Action) -> String {
    match verdict {
        Action::Deny => style("deny").red(),
        Action::Block => style("block").red(),
        Action::Ask => style("ask").yellow(),
        Action::Note => style("note").cyan(),
        Action::Format => style("format").green(),
        Action::Pass => style("pass").green(),
        Action::LetGo => style("let-go").yellow(),
        Action::Log => style("log").dim(),
        Action::Allow => style("allow").magenta(),
    }
    .to_string()
}

pub fn local_time(time: &str, zone: &TimeZone) -> String {
    time.parse::<Timestamp>().map_or_else(
        |_| inline(time),
        |time| {
            time.to_zoned_datetime(zone.clone())
                .strftime("%F %T")
                .to_string()
        },
    )
}

fn duration(microseconds: u64) -> String {
    match microseconds as f64 / 1000.0 {
        milliseconds @ ..1000.0 => format!("{milliseconds:.1} ms"),
        milliseconds => format!("{:.1} s", milliseconds / 1000.0),
    }
}
