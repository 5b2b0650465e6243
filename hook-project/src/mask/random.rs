//! Secrets that stand alone, with a prefix that is not known or none at all.

use std::ops::Range;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let random = super::runs(text, "_-+/").filter(|(_, run)| is_random(run));
    random.map(|(range, _)| range).collect()
}

/// Random text has about as many capitals as small letters, and keeps switching between them.
/// Names and paths do not, and neither do commit ids, digests and UUIDs, which have one case.
fn is_random(run: &str) -> bool {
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
