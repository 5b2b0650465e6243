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
        let (mut shown, mut commands, mut headings) = (Vec::new(), Vec::new(), Vec::new());
        for (event, place) in Parser::new(body).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { .. }) => shown.push(place),
                Event::Start(Tag::Heading { .. }) => headings.push(place),
                _ => {}
            }
        }
        // The commands that follow a clone are those of another repository.
        let leaves_at = body.find("git clone ").unwrap_or(body.len());
        for (language, block) in code_blocks(body) {
            let heading = headings.iter().rfind(|it| it.end <= block.start);
            let heading = heading.map_or("", |it| &body[it.clone()]);
            let lead = body[..block.start].trim_end().rsplit('\n').next();
            let is_example = [heading, lead.unwrap_or_default()]
                .iter()
                .any(|text| text.to_lowercase().contains("example"));
            match SHELLS.contains(&language) && !is_example && block.end <= leaves_at {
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
        // Any other path in a command is a sample of an argument.
        let is_run = is_command && body[offset..].starts_with("scripts/");
        within(&self.shown) || (within(&self.commands) && !is_run)
    }
}

/// Whether this offset is in the middle of a quoted sentence, which shows what to say or write.
pub fn is_in_quotation(body: &str, offset: usize) -> bool {
    let (before, after) = body.split_at(offset);
    let before = before.rsplit("\n\n").next().unwrap_or_default();
    let (_, opening) = before.rsplit_once('"').unwrap_or_default();
    before.matches('"').count() % 2 == 1
        && opening.contains(' ')
        && after.lines().next().is_some_and(|rest| rest.contains('"'))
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
