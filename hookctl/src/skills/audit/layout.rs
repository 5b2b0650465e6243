//! The parts of a skill's Markdown in which a path is only shown.

use std::ops::Range;

use hook_project::excerpt;
use pulldown_cmark::{Event, Parser, Tag};

const SHELLS: [&str; 8] = [
    "",
    "sh",
    "bash",
    "zsh",
    "shell",
    "console",
    "powershell",
    "!",
];

pub struct Layout {
    /// The labels of links, and code blocks with a sample of some other text.
    shown: Vec<Range<usize>>,
    /// Code blocks that may hold commands.
    commands: Vec<Range<usize>>,
}

impl Layout {
    pub fn of(body: &str) -> Self {
        let events = Parser::new(body).into_offset_iter();
        let links = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Link { .. })));
        let (mut shown, mut commands) = (Vec::from_iter(links.map(|(_, it)| it)), Vec::new());
        for (language, block) in code_blocks(body) {
            match SHELLS.contains(&language) {
                true => commands.push(block),
                false => shown.push(block),
            }
        }
        Self { shown, commands }
    }

    /// Whether a path at this offset is no instruction, whatever the words before it.
    pub fn only_shows(&self, body: &str, offset: usize) -> bool {
        let within = |ranges: &[Range<usize>]| ranges.iter().any(|it| it.contains(&offset));
        let line = body[..offset]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start();
        // A command starts with its program, which is in lower case, or with the path itself.
        let is_command = line.is_empty()
            || line.starts_with(|c: char| c.is_ascii_lowercase() || ".$".contains(c));
        within(&self.shown) || (within(&self.commands) && !is_command)
    }
}

/// Each fenced block with its language. People put such blocks into a sample of Markdown, although
/// by the rules the first of them would end the sample.
fn code_blocks(body: &str) -> Vec<(&str, Range<usize>)> {
    let (mut blocks, mut open) = (Vec::new(), Vec::new());
    for line in body.lines() {
        let Some(fence) = line.trim().strip_prefix("```") else {
            continue;
        };
        let (language, place) = (fence.trim_start_matches('`'), excerpt::range(line, body));
        match open.pop_if(|_| language.is_empty()) {
            Some((language, start)) => blocks.push((language, start..place.end)),
            None => open.push((language.split(' ').next().unwrap_or(language), place.start)),
        }
    }
    blocks
}
