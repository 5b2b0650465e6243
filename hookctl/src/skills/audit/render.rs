//! The audit as a person reads it.

use console::style;

use super::listing::Shown;
use super::problem::{Severity, SkillProblem};
use super::{Audit, KEPT_IN_ALL, Row};
use crate::report::{Page, Report, count, inline};
use crate::skills::grouped;

const COLUMNS: [&str; 9] = [
    "skill",
    "from",
    "loadable by",
    "listing",
    "of budget",
    "description",
    "body tokens",
    "loaded",
    "missed",
];

impl Report for Audit {
    fn render(&self, page: &mut Page) {
        if self.skills.is_empty() {
            page.line("No skills found. A project's skills live in .claude/skills/NAME/SKILL.md.");
        } else {
            page.table(&COLUMNS, self.skills.iter().map(|row| self.cells(row)));
            page.gap();
            self.totals(page);
        }
        for finding in &self.findings {
            page.gap();
            self.finding(finding, page);
        }
        page.heading("Where a text belongs");
        let places = [
            ["A rule that always holds", "in CLAUDE.md"],
            ["A procedure", "in a skill"],
            [
                "A rule that gets ignored",
                "in a hook: [[rule]], or [[skill]] with require = true",
            ],
        ];
        page.table(&[], places.map(|row| row.map(String::from).into()));
        page.gap();
        let total = |severity| {
            self.findings
                .iter()
                .filter(|it| it.severity == severity)
                .count()
        };
        page.line(format!(
            "{}, {}, {}",
            count(self.skills.len(), "skill"),
            count(total(Severity::Fault), "fault"),
            count(total(Severity::Warning), "warning")
        ));
    }

    fn has_fault(&self) -> bool {
        self.findings
            .iter()
            .any(|it| it.severity == Severity::Fault)
    }
}

impl Audit {
    fn share(&self, chars: usize) -> String {
        format!(
            "{:.1}%",
            100.0 * chars as f64 / self.budget.chars.max(1) as f64
        )
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let marked = |text: String, is_bad| {
            if is_bad {
                style(text).yellow().to_string()
            } else {
                text
            }
        };
        let loaders = match (row.model_can_load, row.person_can_load) {
            (true, true) => "both",
            (true, false) => "model",
            (false, true) => "person",
            (false, false) => "nobody",
        };
        let shown = match row.listing.shown {
            Shown::Whole => "whole",
            Shown::Cut => "cut",
            Shown::Dropped => "dropped",
            Shown::NameOnly => "name only",
            Shown::Later => "on need",
            Shown::Hidden => "hidden",
        };
        let missed = match row.sessions.matched {
            0 => "-".to_owned(),
            matched => format!("{} of {matched}", row.sessions.missed),
        };
        vec![
            inline(&row.name),
            row.source.clone(),
            marked(loaders.into(), !row.model_can_load && !row.person_can_load),
            grouped(row.listing.chars),
            self.share(row.listing.chars),
            marked(
                shown.into(),
                matches!(row.listing.shown, Shown::Cut | Shown::Dropped),
            ),
            marked(grouped(row.body_tokens), row.cut_by_compaction),
            format!("{} of {}", row.sessions.loaded, self.sessions),
            marked(missed, row.sessions.missed > 0),
        ]
    }

    fn totals(&self, page: &mut Page) {
        let listing = format!(
            "{} of {} characters ({}) at a window of {} tokens; the host's own skills take {}",
            grouped(self.listing_chars),
            grouped(self.budget.chars),
            self.share(self.listing_chars),
            grouped(self.budget.window_tokens),
            grouped(self.budget.bundled_chars),
        );
        let bodies = format!(
            "about {} of the {} tokens that survive a compaction, if all are loaded",
            grouped(self.kept_tokens),
            grouped(KEPT_IN_ALL)
        );
        let sessions = format!(
            "{} read; missed means that its [[skill]] matched and it did not load",
            self.sessions
        );
        let rows = [
            ("Listing", listing),
            ("Bodies", bodies),
            ("Sessions", sessions),
        ];
        page.table(
            &[],
            rows.map(|(label, text)| vec![style(label).bold().to_string(), text]),
        );
    }

    fn finding(&self, finding: &SkillProblem, page: &mut Page) {
        let file = finding.file.as_deref().map(|file| {
            let file = file.strip_prefix(&self.project).unwrap_or(file).display();
            finding
                .line
                .map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
        });
        let place: Vec<_> = finding.skill.iter().chain(&file).map(inline).collect();
        page.line(format!("{} {}", finding.severity.label(), place.join("  ")));
        page.line(format!("  {}", inline(&finding.problem)));
        page.line(format!(
            "  {} {}",
            style("fix:").dim(),
            inline(&finding.fix)
        ));
    }
}
