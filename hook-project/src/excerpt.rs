//! Cutting text to a length, visibly. Lengths are in UTF-16 units, as the host counts them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// The length of a text as the host counts it.
pub fn length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Where `part`, which is a slice of `whole`, lies in it, in bytes.
pub fn range(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The start of `text`, ending in `…` if it was cut, at most `limit` long.
pub fn start(text: &str, limit: usize) -> Cow<'_, str> {
    match cut_after(text.chars(), limit) {
        None => text.into(),
        Some(_) if limit == 0 => "".into(),
        Some(bytes) => format!("{}…", &text[..bytes]).into(),
    }
}

/// The end of `text`, starting with `…` if it was cut, at most `limit` long.
pub fn end(text: &str, limit: usize) -> Cow<'_, str> {
    match cut_after(text.chars().rev(), limit) {
        None => text.into(),
        Some(_) if limit == 0 => "".into(),
        Some(bytes) => format!("…{}", &text[text.len() - bytes..]).into(),
    }
}

/// The start and the end of `text`, with `…` between them if it was cut, at most `limit` long.
pub fn both_ends(text: &str, limit: usize) -> Cow<'_, str> {
    if length(text) <= limit {
        return text.into();
    }
    let ending = end(text, limit / 3);
    let ending = ending.strip_prefix('…').unwrap_or(&ending);
    format!("{}{ending}", start(text, limit - length(ending))).into()
}

/// The length to which texts of these lengths are cut, so that together they fit into `room`.
/// Short ones stay whole, and the long ones share what is left.
pub fn fair_share(lengths: impl IntoIterator<Item = usize>, mut room: usize) -> usize {
    let mut lengths: Vec<_> = lengths.into_iter().collect();
    lengths.sort_unstable();
    let mut share = room;
    for (placed, length) in lengths.iter().enumerate() {
        share = room / (lengths.len() - placed);
        if *length > share {
            break;
        }
        room -= length;
    }
    share
}

/// A program's output without colour codes, and with only the last state of a progress bar.
pub fn plain(output: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[ -/]*[0-~])|[\x00\x07\x08]")
            .expect("the pattern is valid")
    });
    let text = ESCAPES.replace_all(output, "");
    let lines = text.lines().map(|line| line.trim_end().rsplit('\r').next());
    let lines: Vec<_> = lines.flatten().collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

/// The text with its line breaks, and whatever else a terminal would obey, written as escapes.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        // Unicode's own line breaks, and the marks that turn the direction of text.
        match c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            true => line.extend(c.escape_default()),
            false => line.push(c),
        }
    }
    line
}

/// How many bytes fit beside the mark, or `None` if everything fits without one.
fn cut_after(characters: impl Iterator<Item = char>, limit: usize) -> Option<usize> {
    let (mut units, mut bytes) = (0, 0);
    for character in characters {
        units += character.len_utf16();
        if units > limit {
            return Some(bytes);
        }
        if units < limit {
            bytes += character.len_utf8();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_is_marked_and_stays_within_the_limit() {
        assert_eq!(start("größe", 5), "größe");
        assert_eq!(start("größe", 4), "grö…");
        assert_eq!(end("größe", 4), "…öße");
        assert_eq!(end("🦀🦀🦀", 4), "…🦀");
        assert_eq!(start("a", 0), "");
        assert_eq!(both_ends("0123456789", 9), "012345…89");
    }

    #[test]
    fn what_only_a_terminal_would_show_is_removed() {
        let output = "\x1b[1;31mFAIL\x1b(B\x1b[m a\r\n1%\r99%\r\x1b[2Kdone\n\x1b]8;;url\x1b\\b\x1b]8;;\x07\n";
        assert_eq!(plain(output), "FAIL a\ndone\nb");
    }
}
