//! Cutting text to a length, visibly. Lengths are in UTF-16 units, as the host counts them.

use std::borrow::Cow;

/// The length of a text as the host counts it.
pub fn length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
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
    }
}
