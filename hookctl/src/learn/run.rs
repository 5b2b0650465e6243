//! `hookctl learn run`, which is also what a Stop starts in the background.

use std::time::Duration;

use anyhow::Result;
use console::style;
use hook_policies::learning::Wait;
use hook_policies::learning::worker::{self, Outcome};
use hook_project::Project;
use indicatif::ProgressBar;

use super::{headline, removal_advice};
use crate::report::{Page, Report, count, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Run even with too few new sessions, soon after the last run, or after a failure
    #[arg(long)]
    force: bool,

    /// Passed by a user-wide hook, and read by `Environment`: untrusted settings do not apply.
    #[arg(long = "user", hide = true)]
    _user: bool,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let spinner = ProgressBar::new_spinner();
    let outcome = worker::run(project, args.force, |sessions| {
        let settings = project.learning();
        let progress = format!(
            "Asking {} about {}, for at most ${}",
            inline(&settings.model),
            count(sessions, "session"),
            settings.max_cost_usd,
        );
        if spinner.is_hidden() {
            // A closed stream must not end a run that is being paid for.
            let _ = console::Term::stderr().write_line(&progress);
        } else {
            spinner.set_message(progress);
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
    });
    spinner.finish_and_clear();
    Ok(outcome?)
}

impl Report for Outcome {
    fn render(&self, page: &mut Page) {
        if let Some(wait) = self.skipped {
            let can_force = !matches!(wait, Wait::Running | Wait::NoSessions);
            let hint = if can_force {
                " `hookctl learn run --force` runs it anyway."
            } else {
                ""
            };
            return page.line(format!("Not run: {wait}.{hint}"));
        }
        page.line(format!(
            "Read {} ({} new) and learned {}. Model: {}. Cost: {}",
            count(self.sessions, "session"),
            self.new_sessions,
            count(self.learned.len(), "lesson"),
            inline(self.model.as_deref().unwrap_or("unknown")),
            self.cost_usd
                .map_or("unknown".into(), |cost| format!("${cost:.4}")),
        ));
        if !self.learned.is_empty() {
            page.heading("Learned");
        }
        for lesson in &self.learned {
            page.line(format!(
                "{}  {}",
                headline(lesson),
                style(inline(&lesson.file)).dim()
            ));
        }
        if !self.rejected.is_empty() {
            page.heading("Not written");
        }
        for proposal in &self.rejected {
            page.line(format!(
                "  {} ({})",
                inline(&proposal.rule),
                inline(&proposal.target)
            ));
            page.line(format!("    {}", style(inline(&proposal.reason)).dim()));
        }
        if !self.contradicted.is_empty() {
            page.heading("For you to decide");
        }
        for lesson in &self.contradicted {
            page.line(headline(lesson));
            page.line(format!(
                "    {}",
                removal_advice(lesson).unwrap_or_default()
            ));
        }
    }
}
