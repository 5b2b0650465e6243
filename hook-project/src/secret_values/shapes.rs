//! Secrets that can be told without knowing their values.

use super::{Found, names};
use crate::excerpt;
use crate::mask::{has_random_part, runs, tokens};

pub(super) fn find(text: &str) -> Vec<Found> {
    let found = |part: &str, label: &str| Found {
        range: excerpt::range(part, text),
        label: label.to_owned(),
    };
    let is_drawn = |value: &str| {
        has_random_part(value) && !tokens::is_placeholder(value) && !names::is_ordinary(value)
    };
    let mut all: Vec<_> = (variables(text).filter(|(_, value)| is_drawn(value)))
        .map(|(name, value)| found(value, name))
        .collect();
    let whole = tokens::find(text).filter(tokens::Token::is_whole);
    all.extend(whole.map(|token| found(&text[token.range], token.kind)));
    let passwords = names::passwords_in_urls(text).filter(|password| is_drawn(password));
    all.extend(passwords.map(|password| found(password, "password in a URL")));
    all.extend(lines_of_keys(text).map(|line| found(line, "private key")));
    all
}

/// Each `SECRET_NAME=value`, as `env` prints it, also in a container or on another machine.
fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices('=').filter_map(|(at, _)| {
        let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let name = &text[text[..at].trim_end_matches(is_in_name).len()..at];
        if !(5..=64).contains(&name.len()) || !names::is_secret_name(name) {
            return None;
        }
        let rest = text[at + 1..].trim_start_matches(['"', '\'']);
        let rest = &rest[..rest.floor_char_boundary(4096)];
        let is_in_value = |c: char| c.is_ascii_alphanumeric() || "_-+/=.~".contains(c);
        Some((name, rest.split(|c| !is_in_value(c)).next()?))
    })
}

/// The lines of each private key, one by one, so that the numbers of the lines after it hold.
fn lines_of_keys(text: &str) -> impl Iterator<Item = &str> {
    const LONGEST: usize = 16 << 10;
    const LINE: usize = 40;
    let bodies = text.split("-----BEGIN ").skip(1).filter_map(|block| {
        let (kind, rest) = block.split_once("-----")?;
        let body = rest.split("-----END ").next()?;
        (kind.len() < LINE && kind.contains("PRIVATE KEY"))
            .then(|| &body[..body.floor_char_boundary(LONGEST)])
    });
    bodies.flat_map(|body| {
        let stretches = body.split("\\n").flat_map(|line| runs(line, "+/="));
        let mut follows_a_line = false;
        // The last line is shorter. A search puts names and numbers between the lines.
        stretches
            .map(|(_, stretch)| stretch)
            .filter(move |stretch| {
                let is_line = stretch.len() >= LINE && has_random_part(stretch);
                follows_a_line |= is_line;
                is_line
                    || follows_a_line
                        && (stretch.ends_with('=') && stretch.len() % 4 == 0
                            || has_random_part(stretch))
            })
    })
}
