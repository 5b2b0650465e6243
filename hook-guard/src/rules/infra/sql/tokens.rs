//! Splits SQL into words, literals and signs, and drops its comments.

/// How a client's SQL differs from the standard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Standard,
    /// `#` starts a comment, a backslash escapes, and `/*! … */` is run.
    MySql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword, a number, or a name without quotes.
    Word(&'a str),
    /// A name in quotes, without them.
    Name(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Sign(char),
}

impl Token<'_> {
    /// Whether it is one of these keywords, which are separated by spaces.
    pub(super) fn is(self, keywords: &str) -> bool {
        matches!(self, Self::Word(word) if keywords.split(' ').any(|one| one.eq_ignore_ascii_case(word)))
    }
}

pub(super) fn split(sql: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let mysql = dialect == Dialect::MySql;
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = sql.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else {
            return tokens;
        };
        let after = &rest[first.len_utf8()..];
        let between_statements = tokens.last().is_none_or(|last| *last == Token::Sign(';'));
        let (token, left) = match first {
            '-' if after.starts_with('-') => (None, until(after, "\n").1),
            '#' if mysql => (None, until(after, "\n").1),
            '/' if mysql && after.starts_with("*!") => (
                None,
                after[2..].trim_start_matches(|c: char| c.is_ascii_digit()),
            ),
            '/' if after.starts_with('*') => (None, until(&after[1..], "*/").1),
            // A command to the client itself, such as `\h DROP TABLE` or `.mode csv`.
            '\\' if after.starts_with("gexec") => (Some(Token::Word("gexec")), &after[5..]),
            '\\' => (Some(Token::Sign(';')), until(after, "\n").1),
            '.' if between_statements => (None, until(after, "\n").1),
            '\'' => {
                let escapes = mysql || tokens.last().is_some_and(|last| last.is("e"));
                let (text, left) = quoted(after, first, escapes);
                (Some(Token::Text(text)), left)
            }
            '"' | '`' => {
                let (name, left) = quoted(after, first, mysql && first == '"');
                (Some(Token::Name(name)), left)
            }
            '$' if let Some(tag) = dollar_tag(rest) => {
                let (text, left) = until(&rest[tag.len()..], tag);
                (Some(Token::Text(text)), left)
            }
            _ if is_in_word(first) => {
                let (word, left) =
                    rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
                (Some(Token::Word(word)), left)
            }
            _ => (Some(Token::Sign(first)), after),
        };
        tokens.extend(token);
        rest = left;
    }
}

/// A shell variable whose value is not known stands as it was written, and reads as a name.
fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_$@%{}".contains(character)
}

fn until<'a>(text: &'a str, end: &str) -> (&'a str, &'a str) {
    text.split_once(end).unwrap_or((text, ""))
}

/// A doubled quote needs no care: it reads as two strings side by side.
fn quoted(text: &str, quote: char, escapes: bool) -> (&str, &str) {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return (&text[..at], &text[at + 1..]);
        } else if character == '\\' && escapes {
            characters.next();
        }
    }
    (text, "")
}

/// The `$$` or `$body$` that opens a string in PostgreSQL.
fn dollar_tag(text: &str) -> Option<&str> {
    let end = 1 + text[1..].find(|c: char| !c.is_ascii_alphabetic() && c != '_')?;
    text[end..].starts_with('$').then(|| &text[..=end])
}
