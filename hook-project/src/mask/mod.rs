//! Hiding tokens, keys and passwords in text that is about to be stored or sent.
//!
//! A secret gives itself away in three ways: by a known shape, by the name that stands before it,
//! or by looking random.

mod named;
mod random;
mod shapes;
pub(crate) mod tokens;

use std::ops::Range;

pub(crate) use named::parts;
pub(crate) use random::{has_random_part, is_random};

const MASK: &str = "[masked]";

/// The text with every recognised secret replaced by `[masked]`. Mask before cutting.
pub fn mask(text: &str) -> String {
    let found = [shapes::find, named::find, random::find].map(|find| find(text));
    hide(text, found.concat())
}

/// As [`mask`], for text that an agent has to work from. Neither a name nor its looks alone hide a
/// value here, or `expected token = 5` and a failed comparison of ids would lose their point.
pub fn mask_sparingly(text: &str) -> String {
    let mut secrets = named::find(text);
    secrets.retain(|secret| {
        let value = text[secret.clone()].trim_matches(|c| "\"'`,;.".contains(c));
        let has = |kind: fn(&u8) -> bool| value.as_bytes().iter().any(kind);
        let name = text[..secret.start].strip_suffix('=');
        let is_variable = name.is_some_and(|name| name.ends_with(char::is_uppercase));
        let is_code = value.contains(|c| "()<>[]{}".contains(c)) || value.contains("::");
        let is_random = value.len() > 6 && has(u8::is_ascii_digit);
        !is_code && has(u8::is_ascii_alphabetic) && (is_variable || is_random)
    });
    hide(text, [secrets, shapes::find(text)].concat())
}

/// The ranges may overlap.
fn hide(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= done {
            masked += &text[done..secret.start];
            masked += MASK;
        }
        done = done.max(secret.end);
    }
    masked + &text[done..]
}

/// `$TOKEN`, `{item.id}`, the opening of a list and the mask itself give nothing away.
fn is_literal(value: &str) -> bool {
    let value = value.trim_matches('"');
    let is_variable = |name: &str| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    let is_stand_in = value.starts_with(['{', '[']);
    !(value.is_empty() || is_stand_in || value.strip_prefix('$').is_some_and(is_variable))
}

/// The stretches of `text` that consist of ASCII letters, digits and `others`.
pub(crate) fn runs<'a>(
    text: &'a str,
    others: &'a str,
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && !others.contains(c));
    parts
        .filter(|part| !part.is_empty())
        .map(move |part| (crate::excerpt::range(part, text), part))
}

#[cfg(test)]
mod tests;
