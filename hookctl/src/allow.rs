//! `hookctl allow`: lets the last stopped call through.

use anyhow::Result;
use hook_project::Environment;
use hook_project::allow::{self, Extent, Granted};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::log::local_time;
use crate::report::{Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Switch off the rule or check that stopped the call, for the rest of that session
    #[arg(long)]
    session: bool,
}

#[derive(Serialize)]
pub struct Pass {
    extent: Extent,
    /// The command, or the tool and its file.
    subject: String,
    /// The ids of the rules and the names of the checks that stopped it.
    rules: Vec<String>,
    session: String,
    stopped_at: String,
    /// When the pass lapses if it is not used.
    expires_at: String,
}

pub fn run(args: &Args) -> Result<Pass> {
    let project = Environment::default().project(std::env::current_dir()?);
    let extent = match args.session {
        true => Extent::Session,
        false => Extent::Once,
    };
    let Granted { stopped, expires } = allow::grant(&project, extent)?;
    Ok(Pass {
        extent,
        rules: stopped.obstacles().into_iter().map(|it| it.id).collect(),
        stopped_at: Timestamp::from_second(stopped.time)?.to_string(),
        expires_at: Timestamp::from_second(expires)?.to_string(),
        subject: stopped.subject,
        session: stopped.session,
    })
}

impl Report for Pass {
    fn render(&self, page: &mut Page) {
        let zone = TimeZone::system();
        let (rules, session) = (inline(self.rules.join(", ")), inline(&self.session));
        let [stopped, expires] =
            [&self.stopped_at, &self.expires_at].map(|it| local_time(it, &zone));
        page.heading(format!(
            "Stopped by {rules} at {stopped}, in session {session:.8}"
        ));
        for line in self.subject.lines() {
            page.line(format!("  {}", inline(line)));
        }
        page.gap();
        page.line(match self.extent {
            Extent::Once => format!(
                "It will be let through once, if the agent repeats it exactly before {expires}."
            ),
            Extent::Session => {
                format!("For the rest of that session, nothing is stopped by {rules}.")
            }
        });
        page.line("Tell the agent to try again.");
    }
}
