//! Secrets that can be told without knowing their values.

use super::{Found, names};
use crate::excerpt;
use crate::mask::{has_random_part, is_random, runs, tokens};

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

/// Each long value after a secret name, as `env`, YAML, JSON, code or a request's header has it.
fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const SHORTEST: usize = 12;
    const AROUND: [char; 4] = [' ', '"', '\'', '\\'];
    let signs = text.match_indices('=').chain(text.match_indices(':'));
    signs.filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let rest = rest[..rest.floor_char_boundary(4096)].trim_start_matches(AROUND);
        let (is_bearer, rest) = rest
            .strip_prefix("Bearer ")
            .map_or((false, rest), |it| (true, it));
        let is_in_value = |c: char| c.is_ascii_alphanumeric() || "_-+/=.~".contains(c);
        rest.get(..SHORTEST)
            .filter(|start| start.chars().all(is_in_value))?;

        let before =
            text[text.floor_char_boundary(at.saturating_sub(80))..at].trim_end_matches(AROUND);
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        if !(5..=64).contains(&name.len()) || !is_bearer && !names::is_secret_name(name) {
            return None;
        }
        let value = rest.split(|c| !is_in_value(c)).next()?;
        // Elsewhere than in the environment, a name is often followed by code.
        let is_variable =
            text[..=at].ends_with(&format!("{name}=")) && !name.contains(char::is_lowercase);
        (is_variable || is_random(value)).then_some((name, value))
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
