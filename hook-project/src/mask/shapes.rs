//! Secrets that are written in a known way.

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use super::is_literal;
use super::tokens::{self, Token};

pub(super) struct Shape {
    /// Lower-case scraps, parted by `|`, of which every match holds one. They spare compiling the
    /// pattern.
    hints: &'static str,
    /// The group `secret` is hidden, or the whole match if there is none.
    pub pattern: &'static str,
    /// Tells a secret from an ordinary word in the same place.
    is_secret: fn(&str) -> bool,
}

pub(super) const SHAPES: [Shape; 8] = [
    Shape {
        hints: "private key",
        pattern: r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|$)",
        is_secret: |_| true,
    },
    // Digits and a slash after the colon are a port and a path.
    Shape {
        hints: "://",
        pattern: r"://[^\s/:@]*:(?P<secret>[^\s/]+|[^\s\d/][^\s@]*)@",
        is_secret: is_literal,
    },
    Shape {
        hints: "://",
        pattern: r"://(?P<secret>[\w-]{20,})[@:]",
        is_secret: has_digit,
    },
    Shape {
        hints: "hooks.slack.com|/api/webhooks/",
        pattern: r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<secret>[\w/-]{16,})",
        is_secret: |_| true,
    },
    Shape {
        hints: "authorization|cookie",
        pattern: r#"(?i)\b(?:authorization|cookie)["']?: *["']?(?:(?:bearer|basic|token) +)?(?P<secret>[^\s"']{6,}(?:; [^\s"']+)*)"#,
        is_secret: |value| is_literal(value) && value != "undefined",
    },
    Shape {
        hints: "curl|mysql|mariadb|sshpass|login|redis-cli",
        pattern: r#"(?:curl\b[^|;&\n]* (?:-u|--user)[ =]?["']?[^\s:]+:|(?:mysql|mariadb)\w*\b[^|;&\n]* -p|(?:sshpass|login\b[^|;&\n]*) -p ?|redis-cli\b[^|;&\n]* -a )(?P<secret>"[^"\n]*"|'[^'\n]*'|[^\s"']+)"#,
        is_secret: is_literal,
    },
    Shape {
        hints: "identified by|password '",
        pattern: r"(?i)(?:identified by|password) (?P<secret>'[^'\n]+')",
        is_secret: |_| true,
    },
    Shape {
        hints: " password| token| key",
        pattern: r"(?P<secret>[^\s/]{6,}) (?:is|as) (?:the|my|our|your) (?:\w+ )?(?:password|token|key)\b",
        is_secret: |value| has_digit(value) && is_literal(value),
    },
];

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    let lower = text.to_ascii_lowercase();
    let possible = tokens::find(text).filter(Token::is_possible);
    let mut secrets: Vec<_> = possible.map(|token| token.range).collect();
    for (shape, compiled) in SHAPES.iter().zip(&COMPILED) {
        if shape.hints.split('|').any(|hint| lower.contains(hint)) {
            let regex = compiled
                .get_or_init(|| Regex::new(shape.pattern).expect("the tests compile every shape"));
            let found = regex.captures_iter(text);
            let found = found.filter_map(|found| found.name("secret").or(found.get(0)));
            let found = found.filter(|secret| (shape.is_secret)(secret.as_str()));
            secrets.extend(found.map(|secret| secret.range()));
        }
    }
    secrets
}
