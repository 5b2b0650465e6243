//! What a trial found.

use std::collections::BTreeSet;

use console::style;
use serde::Serialize;

use super::Plan;
use super::session::{Run, Stop};
use super::statistics::{Difference, Mean, Rate};
use crate::report::{Page, Report, count, inline};
use crate::skills::grouped;

#[derive(Serialize)]
pub struct Results {
    skill: String,
    check: Option<String>,
    planned_runs: usize,
    with_skill: Side,
    without_skill: Side,
    /// The share that passed with the skill, less the share without it.
    gain: Option<Difference>,
    /// This includes a session that was cut off and does not count as a run.
    total_cost_usd: f64,
    max_cost_usd: f64,
    /// Why there are fewer runs than planned.
    stopped: Option<String>,
    runs: Vec<Run>,
    #[serde(skip)]
    failed: bool,
}

#[derive(Serialize)]
struct Side {
    runs: usize,
    loaded: Option<Rate>,
    passed: Option<Rate>,
    tokens: Option<Mean>,
    cost_usd: Option<Mean>,
}

impl Side {
    fn of(runs: &[Run], with_skill: bool) -> Self {
        let runs = || runs.iter().filter(|run| run.with_skill == with_skill);
        Self {
            runs: runs().count(),
            loaded: Rate::of(runs().map(|run| run.loaded)),
            passed: Rate::of(runs().filter_map(|run| run.passed)),
            tokens: Mean::of(runs().map(|run| run.tokens as f64)),
            cost_usd: Mean::of(runs().map(|run| run.cost_usd)),
        }
    }

    fn cells(&self, label: &str) -> Vec<String> {
        let rate = |it: Rate| {
            let [rate, low, high] = [it.rate, it.low, it.high].map(|share| share * 100.0);
            format!("{}/{} {rate:.0}% ({low:.0}-{high:.0}%)", it.count, it.runs)
        };
        let mean = |it: Mean, shown: fn(f64) -> String| match it.standard_error {
            Some(error) => format!("{} ± {}", shown(it.mean), shown(error)),
            None => shown(it.mean),
        };
        let cells = [
            Some(label.to_owned()),
            Some(self.runs.to_string()),
            self.loaded.map(rate),
            self.passed.map(rate),
            self.tokens
                .map(|it| mean(it, |tokens| grouped(tokens.round() as usize))),
            self.cost_usd
                .map(|it| mean(it, |cost| format!("${cost:.4}"))),
        ];
        cells.map(|cell| cell.unwrap_or("-".into())).into()
    }
}

impl Results {
    pub(super) fn new(
        plan: &Plan,
        planned: usize,
        runs: Vec<Run>,
        spent: f64,
        stop: Option<Stop>,
    ) -> Self {
        let (with_skill, without_skill) = (Side::of(&runs, true), Side::of(&runs, false));
        let both = with_skill.passed.zip(without_skill.passed);
        Self {
            skill: plan.skill.name.clone(),
            check: plan.check.cloned(),
            planned_runs: planned,
            with_skill,
            without_skill,
            gain: both.map(|(with, without)| with.less(without)),
            total_cost_usd: spent,
            max_cost_usd: plan.max_cost,
            failed: !matches!(stop, None | Some(Stop::CostCap)),
            stopped: stop.map(|stop| stop.to_string()),
            runs,
        }
    }

    fn verdict(&self) -> String {
        let Some(gain) = self.gain else {
            return match self.check {
                Some(_) => "Too few runs finished to compare the two.".into(),
                None => "Pass --check, or set `trial.check`, to learn whether it helps.".into(),
            };
        };
        let verdict = if gain.low > 0.0 {
            style("The skill helps.").green()
        } else if gain.high < 0.0 {
            style("The skill harms.").red()
        } else {
            style("These runs do not tell whether the skill helps.").yellow()
        };
        let [change, low, high] = [gain.difference, gain.low, gain.high].map(|it| it * 100.0);
        format!(
            "{verdict} It changes the pass rate by {change:+.0} points ({low:+.0} to {high:+.0})."
        )
    }

    /// Signs that the set-up decided the result, and not the skill.
    fn doubts(&self, page: &mut Page) {
        let refused: BTreeSet<_> = self
            .runs
            .iter()
            .flat_map(|run| &run.refused_tools)
            .collect();
        if !refused.is_empty() {
            let tools = Vec::from_iter(refused.into_iter().map(inline)).join(", ");
            page.line(format!(
                "Some calls of {tools} were refused. If the task needs them, see --allow."
            ));
        }
        if self
            .with_skill
            .loaded
            .is_some_and(|loaded| loaded.count == 0)
        {
            page.line("The skill never loaded. Say in its description when to use it, or add a [[skill]].");
        }
        let always_failed = self.runs.iter().all(|run| run.passed == Some(false));
        let last_output = self.runs.last().and_then(|run| run.check_output.as_deref());
        if let Some(output) = last_output.filter(|_| always_failed) {
            page.line("The check never passed. If it needs files that git ignores, see --include.");
            output
                .lines()
                .for_each(|line| page.line(format!("  {}", inline(line))));
        }
    }
}

impl Report for Results {
    fn render(&self, page: &mut Page) {
        page.heading(format!("Trial of {}", inline(&self.skill)));
        let header = ["", "runs", "loaded", "passed", "tokens a run", "cost a run"];
        let sides = [
            self.with_skill.cells("with"),
            self.without_skill.cells("without"),
        ];
        page.table(&header, sides);
        page.line(style("  Ranges are 95% intervals, and ± is one standard error.").dim());
        page.gap();
        page.line(self.verdict());
        self.doubts(page);
        page.line(format!(
            "{} of {} cost ${:.4} in all, with a cap of ${}.",
            self.runs.len(),
            count(self.planned_runs, "run"),
            self.total_cost_usd,
            self.max_cost_usd
        ));
        if let Some(cause) = &self.stopped {
            page.line(format!(
                "{} {}.",
                style("Stopped early:").yellow(),
                inline(cause)
            ));
        }
    }

    fn has_fault(&self) -> bool {
        self.failed
    }
}
