//! Mends JSON that the host, which is written in JavaScript, cut in the middle of a character.

use std::borrow::Cow;

/// JavaScript writes half an emoji as an escape that `serde_json` refuses. This makes it U+FFFD.
pub(crate) fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(json);
    if !json.contains("\\u") {
        return mended;
    }
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut next = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = at + 12,
            (Some(0xD800..=0xDFFF), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}
