//! Secrets that follow their name, in code (`DB_PASS=…`) or in prose ("my password is …").

use std::ops::Range;

use super::is_literal;
use crate::excerpt;

/// How far after its name a secret may begin, in bytes and in words.
const REACH: usize = 200;
const WORDS: usize = 7;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// What "the password is" goes on with when it does not tell the password.
const PREDICATES: &str = "a actually already also always an at available bad blank case correct \
    different empty fine for from hidden in incorrect invalid it just long mandatory never no not \
    now null of ok on only optional part plain right same secret secure sent set short shown still \
    strong that the there this too undefined valid visible weak what written wrong";

/// What a name promises, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    /// `key`, `auth`: as often something harmless.
    Doubtful,
    /// A machine made it, so it is long.
    Token,
    /// A person chose it, so it may be any word.
    Password,
}

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut previous = "";
    for (range, word) in super::runs(text, "_-") {
        let reach = text.floor_char_boundary(range.end + REACH);
        let rest = &text[range.end..reach];
        let name = Name::of(std::mem::replace(&mut previous, word), word, rest);
        let is_hidden = secrets.last().is_some_and(|last| range.start < last.end);
        let Some(name) = name.filter(|_| !is_hidden) else {
            continue;
        };
        let value = if text[..range.start].ends_with('<') && rest.starts_with('>') {
            rest[1..].split_once("</").map(|(content, _)| content)
        } else {
            name.in_code(word, rest).or_else(|| name.in_prose(rest))
        };
        if let Some(value) = value.filter(|value| is_literal(value)) {
            let mut secret = excerpt::range(value, text);
            if secret.end == reach {
                secret.end += bare_word(&text[reach..]).len();
            }
            secrets.push(secret);
        }
    }
    secrets
}

impl Name {
    /// What `word` names, between the word before it and the rest of the text.
    fn of<'a>(mut previous: &'a str, word: &'a str, rest: &str) -> Option<Self> {
        let is_variable = word.contains('_') && !word.contains(char::is_lowercase);
        let is_given = word.starts_with("--") || rest.trim_start().starts_with(['=', ':']);
        let mut name = None;
        for part in parts(word) {
            let qualifiers = "api access account private secret signing encryption master license";
            let is_qualified = is_variable || is_any(previous, qualifiers);
            previous = part;
            // `pass` is a verb too, and what a test runner says.
            let is_short = is_any(part, "pass pwd") && is_given;
            let own = if ends_with_any(part, "password passwd passphrase passwort passcode")
                || is_any(part, "pw")
                || is_short && (word != part || !rest.starts_with(':'))
            {
                Some(Self::Password)
            } else if ends_with_any(part, "secret token apikey credential credentials bearer")
                || is_any(part, "key") && is_qualified
                || is_short && word != "PASS"
            {
                Some(Self::Token)
            } else {
                is_any(part, "key auth pat sig signature").then_some(Self::Doubtful)
            };
            // `SECRET_KEY_BASE` may hold a secret, but `PasswordError` is not followed by one.
            name = own.max(name.min(is_given.then_some(Self::Token)));
        }
        name
    }

    /// The value of an assignment, a flag or a field.
    fn in_code<'a>(self, word: &str, rest: &'a str) -> Option<&'a str> {
        let after_name = rest.trim_start_matches(['"', '\'', '`', '\\', '*']);
        let is_quoted_key = rest.starts_with(['"', '\'', '\\']);
        let link = after_name.trim_start_matches([' ', '\t']);
        let links = [":=", "=>", ": string =", ": str =", ": &str =", "=", ":"];
        let (link, after) = match links.iter().find(|own| link.starts_with(**own)) {
            Some(own) => (*own, &link[own.len()..]),
            None if word.starts_with("--") && rest.starts_with(' ') => (" ", link),
            None => return None,
        };
        let after = after.trim_start_matches('*').trim_start();
        let value = quoted(after).unwrap_or_else(|| bare_word(after));
        let ends_line = after[value.len()..].lines().next().unwrap_or_default();
        let is_secret = match self {
            _ if link == "=" && value.starts_with('=') || link == ":" && value.starts_with(':') => {
                false
            }
            _ if link == " " && value.starts_with('-') => false,
            Self::Doubtful => self.stands_out(value),
            _ if link != ":" || is_quoted_key || quoted(after).is_some() => true,
            Self::Password => true,
            Self::Token => {
                self.stands_out(value)
                    || value.len() >= 12 && ends_line.trim().is_empty() && !value.ends_with(',')
            }
        };
        is_secret.then_some(value)
    }

    /// The word that stands out right after the name, or after an "is" in the same sentence.
    fn in_prose(self, rest: &str) -> Option<&str> {
        let mut words = rest.lines().next()?.split(' ');
        let mut previous = words.next().filter(|glued| !glued.ends_with(['.', ',']))?;
        for (index, word) in words.take(WORDS).enumerate() {
            let tells = is_any(previous, "is is: was are 's ist now be");
            let from_word = &rest[excerpt::range(word, rest).start..];
            let value = word.trim_end_matches(['.', ',', ';', '?', ')']);
            if let Some(quoted) = quoted(from_word).filter(|_| tells && self != Self::Doubtful) {
                return Some(quoted);
            }
            let follows =
                index == 0 || tells || is_any(previous, "to -") || previous.ends_with(':');
            let is_told = tells && self == Self::Password && !is_predicate(value);
            if is_told || follows && self.stands_out(value) {
                return Some(value);
            }
            previous = Some(word).filter(|word| !word.ends_with(['.', '?']))?;
        }
        None
    }

    /// "The token is missing" holds no secret, and "the token is x7Hq2p" does.
    fn stands_out(self, value: &str) -> bool {
        let value = value.trim_matches(QUOTES).trim_end_matches(['!', ':']);
        let is_path = value.contains('/') && value.contains('.');
        let is_variable = value.contains('_') && !value.contains(char::is_lowercase);
        let is_odd = value.contains(|c: char| c.is_ascii_digit() || "!@#%^&+".contains(c));
        let has_letter = value.contains(char::is_alphabetic);
        let is_long = value.len() >= 20 && value.chars().all(|c| c.is_ascii_alphanumeric());
        !(is_path || is_variable)
            && match self {
                Self::Doubtful => is_odd && value.len() >= 16 || is_long,
                Self::Token => is_odd && value.len() >= if has_letter { 6 } else { 10 } || is_long,
                Self::Password => is_odd && value.len() >= 4 || is_long,
            }
    }
}

/// `DB_PASS`, `x-api-key` and `apiKey` fall into their words.
pub(crate) fn parts(word: &str) -> impl Iterator<Item = &str> {
    word.split(['_', '-']).flat_map(|part| {
        let is_one_word = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
        let words = part.as_bytes().chunk_by(is_one_word);
        words.filter_map(|word| str::from_utf8(word).ok())
    })
}

fn is_any(word: &str, list: &str) -> bool {
    let mut known = list.split_ascii_whitespace();
    known.any(|known| known.eq_ignore_ascii_case(word))
}

/// `PGPASSWORD` ends with `password`.
fn ends_with_any(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| {
        let end = word.get(word.len().saturating_sub(known.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(known))
    })
}

fn is_predicate(word: &str) -> bool {
    let word = word.trim_end_matches([':', '!']);
    let is_inflected = word.chars().all(|c| c.is_ascii_lowercase())
        && ["ed", "ing", "ly"].iter().any(|end| word.ends_with(end));
    word.len() < 3 || is_inflected || is_any(word, PREDICATES)
}

/// The quoted text that `text` begins with, quotes included. They may be escaped, as in JSON.
fn quoted(text: &str) -> Option<&str> {
    let opening = text.strip_prefix('\\').unwrap_or(text);
    let quote = opening.chars().next().filter(|c| QUOTES.contains(c))?;
    let length = opening[1..].lines().next()?.find(quote);
    // One that does not close within reach ends with its line.
    let length = length.map_or(opening.lines().next()?.len(), |length| length + 2);
    Some(&text[..text.len() - opening.len() + length])
}

fn bare_word(text: &str) -> &str {
    let ends = |c: char| c.is_whitespace() || c == '"' || c == '\'';
    text.split(ends).next().unwrap_or_default()
}
