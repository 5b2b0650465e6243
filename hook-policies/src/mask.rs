//! Hiding tokens, keys and passwords in text that is about to be stored or sent.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

const MASK: &str = "[masked]";

/// One way in which a secret is written.
struct Shape {
    /// Lower-case scraps of which every match holds one. They spare compiling the pattern.
    hints: &'static [&'static str],
    /// The group `secret` is hidden, or the whole match if there is none.
    pattern: &'static str,
    /// Tells a secret from an ordinary word in the same place.
    is_secret: fn(&str) -> bool,
}

const SHAPES: [Shape; 11] = [
    Shape {
        hints: &["private key"],
        pattern: r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|$)",
        is_secret: |_| true,
    },
    Shape {
        hints: &["://"],
        pattern: r"://[^\s/:@]*:(?P<secret>[^\s/]+)@",
        is_secret: is_literal,
    },
    Shape {
        hints: &["hooks.slack.com", "/api/webhooks/"],
        pattern: r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<secret>[\w/-]{16,})",
        is_secret: |_| true,
    },
    Shape {
        hints: &[
            "sk-",
            "k_live_",
            "k_test_",
            "whsec_",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "xapp-",
            "npm_",
            "pypi-",
            "hf_",
            "aiza",
            "ya29.",
            "sg.",
        ],
        pattern: r"\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|AIza|ya29\.|SG\.)[\w-]{12,}(?:\.[\w-]{12,})*",
        is_secret: |token| {
            token.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                || token.len() > 30
        },
    },
    Shape {
        hints: &["akia", "asia", "eyj"],
        pattern: r"\b(?:A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)",
        is_secret: |_| true,
    },
    Shape {
        hints: &["authorization", "cookie"],
        pattern: r#"(?i)\b(?:authorization|cookie)["']?: *["']?(?:(?:bearer|basic|token) +)?(?P<secret>[^\s"']{6,}(?:; [^\s"']+)*)"#,
        is_secret: is_literal,
    },
    Shape {
        hints: &["bearer"],
        pattern: r"(?i)\bbearer +(?P<secret>[\w.~+/=-]{8,})",
        is_secret: is_no_word,
    },
    Shape {
        hints: SECRET_NAMES,
        pattern: r#"(?i)(?:(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|(?:api|access|account|private|[_-])key)(?:_\w+)?(?:["']? *=|["']:) *|--[\w-]*(?:password|secret|token|api-?key) +)(?P<secret>"[^"\n]*"|'[^'\n]*'|[^\s"'=][^\s"']*)"#,
        is_secret: is_literal,
    },
    Shape {
        hints: &["passw", "passphrase"],
        pattern: r#"(?i)pass(?:word|wd|phrase): *(?P<secret>"[^"\n]*"|'[^'\n]*'|\S+)"#,
        is_secret: is_literal,
    },
    Shape {
        hints: SECRET_NAMES,
        pattern: r#"(?i)(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private)[ _-]?key|_key)(?: *: *| (?:(?:for [\w ]{1,30} )?(?:is|was|to):? )?)(?P<secret>[^\s,;]{6,})"#,
        is_secret: is_no_word,
    },
    Shape {
        hints: &["curl", "mysql", "mariadb", "sshpass", "login", "redis-cli"],
        pattern: r#"(?:curl\b[^|;&\n]* (?:-u|--user)[ =]?["']?[^\s:]+:|(?:mysql|mariadb)\w*\b[^|;&\n]* -p|(?:sshpass|login\b[^|;&\n]*) -p ?|redis-cli\b[^|;&\n]* -a )(?P<secret>"[^"\n]*"|'[^'\n]*'|[^\s"']+)"#,
        is_secret: is_literal,
    },
];

const SECRET_NAMES: &[&str] = &["pass", "pwd", "secret", "token", "credential", "key"];

/// `$TOKEN` says where a secret is kept, and gives nothing away.
fn is_literal(value: &str) -> bool {
    let name = value.trim_matches('"').strip_prefix('$');
    let is_variable = |name: &str| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    !name.is_some_and(is_variable)
}

/// In prose, "the token is missing" holds no secret and "the token is x7Hq2p" does.
fn is_no_word(value: &str) -> bool {
    let value = value.trim_end_matches(['.', '!', '?', ')', ':']);
    let has_odd_character = value.contains(|c: char| c.is_ascii_digit() || "!@#%^&*+=".contains(c));
    is_literal(value) && (has_odd_character || value.len() >= 24 || value.starts_with(['"', '\'']))
}

/// The text with every recognised secret replaced by `[masked]`. Mask before cutting.
pub fn mask(text: &str) -> String {
    mask_where(text, |_, _| true)
}

/// As [`mask`], for text that an agent has to work from. A name alone does not hide a value here,
/// or `expected token = 5` and `at parseToken (a.ts:1)` would lose their point.
pub(crate) fn mask_sparingly(text: &str) -> String {
    mask_where(text, |lead, value| {
        let value = value.trim_matches(|c| "\"'`,;.".contains(c));
        let has = |kind: fn(&u8) -> bool| value.as_bytes().iter().any(kind);
        let is_known_by_form = lead.is_empty() || lead.contains('/');
        let is_variable = lead.ends_with('=') && !lead.contains(char::is_lowercase);
        let is_code = value.contains(|c| "()<>[]{}".contains(c)) || value.contains("::");
        let is_random = value.len() > 6 && has(u8::is_ascii_digit);
        is_known_by_form || (!is_code && has(u8::is_ascii_alphabetic) && (is_variable || is_random))
    })
}

/// `is_wanted` is given what leads up to a secret, and the secret.
fn mask_where(text: &str, is_wanted: fn(&str, &str) -> bool) -> String {
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    let lower = text.to_ascii_lowercase();
    let mut text = text.to_owned();
    for (shape, compiled) in SHAPES.iter().zip(&COMPILED) {
        if shape.hints.iter().any(|hint| lower.contains(hint)) {
            let regex = compiled
                .get_or_init(|| Regex::new(shape.pattern).expect("the tests compile every shape"));
            text = regex
                .replace_all(&text, |found: &Captures| shape.hide(found, is_wanted))
                .into_owned();
        }
    }
    text
}

impl Shape {
    fn hide(&self, found: &Captures, is_wanted: fn(&str, &str) -> bool) -> String {
        let whole = found.get(0).expect("a match has a group 0");
        let secret = found.name("secret").unwrap_or(whole);
        let mut text = whole.as_str().to_owned();
        let span = secret.start() - whole.start()..secret.end() - whole.start();
        if (self.is_secret)(secret.as_str()) && is_wanted(&text[..span.start], secret.as_str()) {
            text.replace_range(span, MASK);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_compiles() {
        for shape in SHAPES {
            Regex::new(shape.pattern).unwrap();
        }
    }

    #[test]
    fn secrets_are_hidden() {
        let body = "Ab1".repeat(12);
        for (before, secret, after) in [
            ("use ", format!("ghp_{body}").as_str(), " for it"),
            ("use ", &format!("sk-ant-api03-{body}"), "."),
            ("id ", &format!("AKIA{}", "Q7".repeat(8)), ""),
            ("", &format!("eyJ{body}.{body}.{body}"), ""),
            ("psql postgres://app:", "p@ss", "@db/shop"),
            ("curl -H 'Authorization: Bearer ", "abcdefgh", "' x"),
            ("curl -u jo:", "hunter", " x"),
            ("mysql -u root -p", "hunter", " shop"),
            ("AWS_SECRET_ACCESS_KEY=", "abc/def", " aws s3 ls"),
            ("deploy --token ", "abc", " now"),
            ("{\"apiKey\": ", "\"a b\"", "}"),
            ("password: ", "swordfish", ""),
            ("my password is ", "hunter2", ", keep it"),
            (
                "key:\n",
                "-----BEGIN RSA PRIVATE KEY-----\nMIIE\ncut off",
                "",
            ),
        ] {
            assert_eq!(
                mask(&format!("{before}{secret}{after}")),
                format!("{before}{MASK}{after}")
            );
        }
    }

    #[test]
    fn sparing_masking_keeps_code_and_test_output_but_no_secret() {
        for text in [
            "expected token = 5, got token = 6",
            "AssertionError: password: expected 'abc' to equal 'abd'",
            "const apiKey = config.get(\"apiKey\");",
            "at parseToken (src/token.ts:10:5)",
            "Authorization: undefined",
            "set MAX_TOKEN=4096 and primary_key=True",
        ] {
            assert_eq!(mask_sparingly(text), text);
        }
        for (before, secret, after) in [
            ("", &*format!("ghp_{}", "Ab".repeat(18)), ""),
            ("postgres://app:", "swordfish", "@db/shop"),
            ("DB_PASSWORD=", "swordfish", ""),
            ("{\"apiKey\": ", "\"x7Hq2pL9\"", "}"),
            ("my password is ", "hunter2", ", keep it"),
        ] {
            assert_eq!(
                mask_sparingly(&format!("{before}{secret}{after}")),
                format!("{before}{MASK}{after}")
            );
        }
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "the token is missing, so reset the password first",
            "never log the secret: redact it",
            "GITHUB_TOKEN=$TOKEN gh pr list",
            "git push https://example.com:8443/a@b",
            "git reset --hard 3a0114a9d1c0b8e7f6a5d4c3b2a19080706050403",
            "mkdir -p task-management-service",
            "if token == other",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
