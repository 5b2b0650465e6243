//! A Markdown file with lessons. Edits go by bytes, so whatever people wrote stays as it is.

use jiff::civil::Date;

use super::folder;

const MARK: &str = "<!-- dream ";

/// A line of text in a lesson file, or a list item with the lines that it is wrapped over.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Line {
    /// Counted from 1.
    pub number: usize,
    /// The number of its last line.
    pub last: usize,
    /// Without its bullet and its mark.
    pub rule: String,
    /// The date in its mark, if it was learned rather than written by a person.
    pub learned: Option<String>,
    pub is_item: bool,
}

/// Every line that could state a rule.
pub(super) fn lines(content: &[u8]) -> Vec<Line> {
    let mut joined: Vec<(usize, usize, String)> = Vec::new();
    let (mut is_open, mut is_fenced) = (false, false);
    for (number, text) in (1..).zip(folder::text(content).lines()) {
        let text = text.trim();
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        // A learned line counts even after a fence that somebody left open.
        let is_code = is_fence || (is_fenced && !text.contains(MARK));
        is_fenced ^= is_fence;
        let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
        let is_item = without_bullet(text) != text;
        if is_code || is_heading || text.chars().all(|c| "-*_=".contains(c)) {
            is_open = false;
            continue;
        }
        match joined.last_mut().filter(|_| is_open && !is_item) {
            Some((_, last, item)) => (*last, *item) = (number, format!("{item} {text}")),
            None => {
                joined.push((number, number, text.to_owned()));
                is_open = is_item;
            }
        }
        // The mark ends a lesson, so what follows it is somebody else's text.
        is_open &= !text.ends_with("-->");
    }
    let line = |(number, last, text): (usize, usize, String)| {
        let (text, mark) = text.rsplit_once(MARK).unwrap_or((&text, ""));
        let rule = without_bullet(text);
        (!rule.is_empty()).then(|| Line {
            number,
            last,
            rule: rule.to_owned(),
            learned: mark
                .split_once("-->")
                .map(|(date, _)| date.trim().to_owned()),
            is_item: rule != text.trim(),
        })
    };
    joined.into_iter().filter_map(line).collect()
}

pub(super) fn without_bullet(text: &str) -> &str {
    let text = text.trim();
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match after_number.len() < text.len() {
        true => after_number.strip_prefix(['.', ')']),
        false => text.strip_prefix(['-', '*', '+']),
    };
    rest.filter(|rest| rest.starts_with(char::is_whitespace))
        .map_or(text, str::trim_start)
}

/// Adds a lesson as the last line. The file keeps its line ends, and a missing final one too, so
/// that [`remove`] gives back the same bytes.
pub(super) fn append(content: &[u8], rule: &str, date: Date) -> Vec<u8> {
    let has_crlf = content.windows(2).any(|pair| pair == b"\r\n");
    let end = if has_crlf { "\r\n" } else { "\n" };
    let line = format!("- {rule} {MARK}{date} -->");
    let added = if content.is_empty() || content.ends_with(b"\n") {
        line + end
    } else {
        end.to_owned() + &line
    };
    [content, added.as_bytes()].concat()
}

/// Takes out a line, with those that it is wrapped over.
pub(super) fn remove(content: &[u8], line: &Line) -> Vec<u8> {
    let lines = (1..).zip(content.split_inclusive(|byte| *byte == b'\n'));
    let kept = lines.filter(|(own, _)| !(line.number..=line.last).contains(own));
    let mut rest: Vec<u8> = kept.flat_map(|(_, line)| line).copied().collect();
    if !content.ends_with(b"\n") && rest.pop_if(|byte| *byte == b'\n').is_some() {
        rest.pop_if(|byte| *byte == b'\r');
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_has_a_bullet_or_a_number() {
        let text = "- a\n*\tb\n12. c\n2) d\n\n1.5 is e\n**f**";
        let lines = lines(text.as_bytes());
        let items = lines.iter().filter(|line| line.is_item);
        assert_eq!(
            Vec::from_iter(items.map(|line| &line.rule)),
            ["a", "b", "c", "d"]
        );
    }

    #[test]
    fn a_wrapped_item_is_one_lesson_and_goes_as_a_whole() {
        let text = b"- Never push\r\n  to main. <!-- dream\r\n  2026-03-04 -->\r\nMine.\r\n\
            - Be\r\nbrief.\r\n\r\nProse.\r\n```\r\n- code\r\n```\r\n";
        let lines = lines(text);
        let rules = Vec::from_iter(lines.iter().map(|line| &line.rule));
        assert_eq!(
            rules,
            ["Never push to main.", "Mine.", "Be brief.", "Prose."]
        );
        assert_eq!(lines[0].learned.as_deref(), Some("2026-03-04"));
        assert!(remove(text, &lines[0]).starts_with(b"Mine.\r\n- Be"));
    }

    #[test]
    fn a_lesson_comes_and_goes_without_touching_another_byte() {
        let lesson = "- Be brief. <!-- dream 2026-03-04 -->";
        for (before, added) in [
            (&b""[..], format!("{lesson}\n")),
            (b"# Notes\n\n", format!("{lesson}\n")),
            (b"- mine", format!("\n{lesson}")),
            (b"\xEF\xBB\xBF- a\r\n- b\r\n", format!("{lesson}\r\n")),
            (b"- gr\xF6\xDFe\r\n- b  ", format!("\r\n{lesson}")),
        ] {
            let after = append(before, "Be brief.", jiff::civil::date(2026, 3, 4));
            assert_eq!(after, [before, added.as_bytes()].concat());
            let line = lines(&after).pop().unwrap();
            assert_eq!(
                (&*line.rule, line.learned.as_deref()),
                ("Be brief.", Some("2026-03-04"))
            );
            assert_eq!(remove(&after, &line), before);
        }
    }
}
