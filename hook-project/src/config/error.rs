//! Saying what is wrong with a `hooks.toml`.

use super::Origin;
use crate::excerpt;
use crate::mask::mask;

/// A fault in a `hooks.toml`. Displays as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct ConfigError {
    /// Where it is.
    pub origin: Origin,
    /// What is wrong, and where possible what to write instead.
    pub cause: String,
}

/// Puts one of serde's messages into the words of a TOML file, with a guess at what was meant.
pub(super) fn reword(message: &str) -> String {
    let message = message.trim();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = [("unknown field", "key"), ("unknown variant", "value")];
    if let Some((_, noun)) = unknown.iter().find(|(start, _)| message.starts_with(start))
        && let Some(written) = quoted.next()
    {
        if message.starts_with("unknown field `include`") {
            return "`include` belongs at the top of the file, above the first table".to_owned();
        }
        let known: Vec<_> = quoted.collect();
        return match closest(written, known.iter().copied()) {
            Some(meant) => format!("unknown {noun} `{written}`; did you mean `{meant}`?"),
            None => format!(
                "unknown {noun} `{written}`; use one of `{}`",
                known.join("`, `")
            ),
        };
    }
    (TOML_WORDS.iter()).fold(message.to_owned(), |text, (rust, toml)| {
        text.replace(rust, toml)
    })
}

/// Serde's words, and what they mean to someone who writes the file.
const TOML_WORDS: [(&str, &str); 7] = [
    ("missing field", "missing key"),
    (
        "map, expected a sequence",
        "one table, expected a list of them; a header takes two brackets, as in [[rule]]",
    ),
    ("expected a sequence", "expected a list in [ ]"),
    (
        "expected a nonzero u32",
        "expected a whole number above 0, without quotes",
    ),
    ("expected u32", "expected a whole number, without quotes"),
    ("expected f64", "expected a number, without quotes"),
    (
        "expected a boolean",
        "expected true or false, without quotes",
    ),
];

/// Quotes the line of a syntax error. What an editor does not show, such as a no-break space that
/// was pasted in, is spelt out.
pub(super) fn with_line(cause: &str, line: &str) -> String {
    let visible = |c: char| {
        if c.is_ascii_graphic() {
            c.to_string()
        } else {
            c.escape_debug().to_string()
        }
    };
    let line: String = excerpt::start(&mask(&excerpt::start(line, 500)), 80)
        .chars()
        .map(visible)
        .collect();
    if line.trim().is_empty() {
        cause.to_owned()
    } else {
        format!("{cause}, in `{line}`")
    }
}

/// The known word that `written` is most likely a misspelling of.
pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let scored = known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&written, word), word));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
