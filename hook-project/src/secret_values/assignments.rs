//! The names and values in an env file, an INI, TOML, YAML or JSON file, a `.netrc` or a key.

use serde_json::Value;

/// A value that stands alone, such as a line of a key, has an empty name.
pub(super) fn of(file_name: &str, text: &str) -> Vec<(String, String)> {
    let text = text.trim_start_matches('\u{feff}');
    let mut pairs = Vec::new();
    if let Ok(document @ Value::Object(_)) = serde_json::from_str(text) {
        of_json("", &document, &mut pairs);
        return pairs;
    }
    let mut add = |name: &str, value: &str| pairs.push((name.to_owned(), value.to_owned()));
    if file_name.ends_with("netrc") {
        let words: Vec<_> = text.split_whitespace().collect();
        let passwords = words.windows(2).filter(|pair| pair[0] == "password");
        passwords.for_each(|pair| add(pair[0], unquoted(pair[1])));
        return pairs;
    }
    for line in text.lines().map(str::trim) {
        // A secret that is commented out is often still valid.
        let line = line.trim_start_matches(['#', ' ']);
        match split(line) {
            _ if file_name.ends_with(".pgpass") => {
                add("password", line.splitn(5, ':').nth(4).unwrap_or_default())
            }
            Some((name, value)) => add(name, unquoted(value)),
            None => line
                .split_whitespace()
                .for_each(|word| add("", word.trim_matches(['"', '\'', ',']))),
        }
    }
    pairs
}

fn of_json(name: &str, value: &Value, pairs: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => pairs.push((name.to_owned(), text.clone())),
        Value::Array(items) => items.iter().for_each(|item| of_json(name, item, pairs)),
        Value::Object(fields) => {
            (fields.iter()).for_each(|(name, field)| of_json(name, field, pairs))
        }
        _ => {}
    }
}

/// `NAME=value` or `name: value`.
fn split(line: &str) -> Option<(&str, &str)> {
    let colon = line.find(": ");
    let at = [line.find('='), colon].into_iter().flatten().min()?;
    let (name, value) = (line[..at].trim_end(), line[at + 1..].trim());
    // Such a line is a URL, or the end of a key in base64.
    if name.contains("://")
        || name.len() > 8
            && value.bytes().all(|byte| byte == b'=')
            && !name.contains(['_', ' '])
            && name.contains(char::is_lowercase)
    {
        return None;
    }
    // What stands before the name is `export`, a list's dash or npm's registry.
    let name = name.rsplit([' ', ':']).next()?;
    Some((name.trim_matches(['"', '\'']), value))
}

/// Without its quotes, or else without a comment.
fn unquoted(value: &str) -> &str {
    match value.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => {
            let inside = &value[1..];
            let mut ends = inside.match_indices(quote).map(|(at, _)| at);
            &inside[..ends
                .find(|at| !inside[..*at].ends_with('\\'))
                .unwrap_or(inside.len())]
        }
        _ => value.split(" #").next().unwrap_or_default().trim_end(),
    }
}
