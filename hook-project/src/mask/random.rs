//! Secrets that stand alone, with a prefix that is not known or none at all.

use std::ops::Range;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let random = super::runs(text, "_-+/").filter(|(_, run)| is_random(run));
    random.map(|(range, _)| range).collect()
}

/// Random text has about as many capitals as small letters, and keeps switching between them.
/// Names and paths do not, and neither do commit ids, digests and UUIDs, which have one case.
pub(crate) fn is_random(run: &str) -> bool {
    if run.len() < 24 {
        return false;
    }
    let count = |is: fn(&u8) -> bool| run.bytes().filter(is).count();
    let (upper, lower, digits) = (
        count(u8::is_ascii_uppercase),
        count(u8::is_ascii_lowercase),
        count(u8::is_ascii_digit),
    );
    let separators = run.len() - upper - lower - digits;
    let class = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let pairs = run.as_bytes().windows(2);
    let switches = pairs.filter(|pair| class(pair[0]) != class(pair[1]));
    (digits > 0 || run.len() >= 32)
        && upper.max(lower) < 3 * upper.min(lower)
        && separators * 8 <= run.len()
        && switches.count() * 3 >= run.len()
}

/// Whether a machine drew some stretch of a value at random. Unlike [`is_random`] it takes digests
/// and UUIDs, so it suits text that is under suspicion already.
pub(crate) fn has_random_part(value: &str) -> bool {
    let is_drawn = |stretch: &str, least: usize| {
        let bytes = stretch.as_bytes();
        let class = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
        let pairs = bytes
            .windows(2)
            .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
        let switches = pairs
            .filter(|pair| class(pair[0]) != class(pair[1]))
            .count();
        match bytes.iter().any(u8::is_ascii_digit) {
            _ if bytes.len() < least => false,
            true => switches * 4 >= bytes.len(),
            false => bytes.len() >= 20 && switches * 5 >= bytes.len() * 2,
        }
    };
    let is_long = |stretch: &str| {
        let has = |kind: fn(&u8) -> bool| stretch.as_bytes().iter().any(kind);
        stretch.len() >= 24 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
    };
    super::runs(value, "").any(|(_, stretch)| is_drawn(stretch, 12) || is_long(stretch))
        || super::runs(value, "_-+/").any(|(_, stretch)| is_drawn(stretch, 20))
}
