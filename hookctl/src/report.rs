//! How every command prints: colour on a terminal, plain text in a pipe, or JSON.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use console::{Term, measure_text_width, style, truncate_str};
use serde::Serialize;

/// The result of a command. Its fields are the `--json` output, so they only ever grow.
pub trait Report: Serialize {
    /// Writes it for a person.
    fn render(&self, page: &mut Page);

    /// Whether the command exits non-zero.
    fn has_fault(&self) -> bool {
        false
    }
}

/// Standard output, in the format that was asked for.
#[derive(Clone, Copy)]
pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn is_json(self) -> bool {
        self.json
    }

    pub fn print(self, report: &impl Report) -> Result<ExitCode> {
        let text = if self.json {
            serde_json::to_string_pretty(report)? + "\n"
        } else {
            let mut page = Page::default();
            report.render(&mut page);
            page.0
        };
        self.write(text.as_bytes())?;
        Ok(u8::from(report.has_fault()).into())
    }

    /// A reader that has seen enough, such as `head`, is no fault.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        match io::stdout().write_all(bytes) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Reports a command that could not do its job.
    pub fn fail(self, error: &anyhow::Error) -> ExitCode {
        let message = format!("{error:#}");
        if self.json {
            let json = serde_json::json!({ "error": message });
            let _ = self.write(format!("{json}\n").as_bytes());
        }
        eprintln!("{} {message}", style("error:").for_stderr().red().bold());
        ExitCode::FAILURE
    }
}

/// Text for a person. Colour it with [`console::style`], which is plain in a pipe.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, text: impl Display) {
        self.0 += text.to_string().trim_end();
        self.0.push('\n');
    }

    /// An empty line, except at the top or after another.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, text: impl Display) {
        self.gap();
        self.line(style(text).bold());
    }

    /// Indented rows with aligned columns. `header` may be empty.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let header: Vec<_> = header
            .iter()
            .map(|name| style(name).dim().to_string())
            .collect();
        let rows: Vec<_> = [header]
            .into_iter()
            .chain(rows)
            .filter(|row| !row.is_empty())
            .collect();
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = measure_text_width(cell).max(*width);
            }
        }
        for row in &rows {
            let cells = row.iter().zip(&widths).map(|(cell, width)| {
                format!(
                    "  {}",
                    console::pad_str(cell, *width, console::Alignment::Left, None)
                )
            });
            self.line(cells.collect::<String>());
        }
    }

    /// As [`Self::table`], but a terminal gets one line a row: what does not fit is cut.
    pub fn fitted_table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let mut table = Self::default();
        table.table(header, rows);
        let columns = Term::stdout().size_checked().map(|(_, columns)| columns);
        for line in table.0.lines() {
            self.line(truncate_str(
                line,
                columns.map_or(usize::MAX, usize::from),
                "…",
            ));
        }
    }
}

/// Outside text as one line that cannot steer the terminal.
pub fn inline(text: impl Display) -> String {
    let visible = |character: char| match character {
        '\t' => " ".into(),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    text.to_string().trim().chars().map(visible).collect()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_what_is_seen() {
        let mut page = Page::default();
        let red = style("größe").red().force_styling(true).to_string();
        page.table(&[], [vec![red, "1".into()], vec!["a".into(), "2".into()]]);
        assert_eq!(
            console::strip_ansi_codes(&page.0),
            "  größe  1\n  a      2\n"
        );
    }

    #[test]
    fn outside_text_cannot_steer_the_terminal() {
        assert_eq!(inline("a\u{1b}[2J\nb\tü"), r"a\u{1b}[2J\nb ü");
    }
}
