//! What `init` tells a person about its proposals.

use super::{Detected, Table};
use crate::report::{Page, inline};

/// `--json` has all that was left out.
const MOST_SHOWN: usize = 12;

impl Detected {
    pub fn render(&self, page: &mut Page) {
        let placed = |run: &str, dir: &Option<String>| match dir {
            Some(dir) => inline(format!("{run} (in {dir})")),
            None => inline(run),
        };
        if !self.proposals.is_empty() {
            page.heading("Detected");
            let rows = self.proposals.iter().map(|it| {
                let source = inline(format!("from {}", it.source));
                vec![it.table.name().into(), placed(&it.run, &it.dir), source]
            });
            page.table(&[], rows);
        }
        if self.has_looked && self.proposals.iter().all(|it| it.table != Table::Check) {
            page.gap();
            page.line(
                "No linter, type checker or unit tests were found, so nothing is checked when the \
                 agent stops. Add a [[check]] to hooks.toml; the file has an example.",
            );
        }
        if !self.left_out.is_empty() {
            page.heading("Seen and left out");
            let rows = self.left_out.iter().take(MOST_SHOWN);
            page.table(
                &[],
                rows.map(|it| vec![placed(&it.run, &it.dir), inline(&it.reason)]),
            );
        }
        if let more @ 1.. = self.left_out.len().saturating_sub(MOST_SHOWN) {
            page.line(format!("  and {more} more, which `--json` lists"));
        }
        if !self.not_installed.is_empty() {
            page.heading("Not installed here");
            let rows = self.not_installed.iter();
            page.table(
                &[],
                rows.map(|it| {
                    vec![
                        inline(&it.program),
                        inline(format!("for `{}`", it.needed_by)),
                    ]
                }),
            );
        }
    }
}
