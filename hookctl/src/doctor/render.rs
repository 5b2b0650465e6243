//! The diagnosis as a person reads it.

use console::style;

use super::Checkup;
use crate::report::{Page, Report, count, inline};

impl Report for Checkup {
    fn render(&self, page: &mut Page) {
        for finding in &self.findings {
            let place = inline(finding.place.shown(&self.scopes.project));
            let kind = style(format!("[{}]", finding.kind)).dim();
            page.line(format!(
                "{}: {}: {} {kind}",
                finding.severity.label(),
                style(place).bold(),
                inline(&finding.problem)
            ));
            let row = |label, text| vec![style(label).dim().to_string(), inline(text)];
            page.table(
                &[],
                [row("effect", &finding.effect), row("fix", &finding.fix)],
            );
            page.gap();
        }
        let faults = match self.faults {
            0 => style("no faults".to_owned()).green(),
            faults => style(count(faults, "fault")).red(),
        };
        let (hooks, warnings) = (count(self.hooks, "hook"), count(self.warnings, "warning"));
        page.line(format!(
            "Read {hooks} and fired {}: {}, {warnings}.",
            self.fired,
            faults.bold()
        ));
        if self.hooks == 0 && self.findings.is_empty() {
            page.line("`hookctl init` sets up hookctl's own hooks.");
        }
        if self.unfired > 0 {
            page.line(format!(
                "`hookctl doctor --run` also fires {}.",
                count(self.unfired, "other command hook")
            ));
        }
        if self.host.is_none() {
            page.line("Claude Code's version was not checked, because `claude` is not on PATH or did not answer.");
        }
    }

    fn has_fault(&self) -> bool {
        self.faults > 0
    }
}
