//! Splits source code into tokens, so that layout, strings and comments cannot mislead a pattern.

use crate::weakening::languages::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::weakening) enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string or a regular expression, without its quotes.
    Text,
    Symbol,
    /// A comment, with the sign that starts it.
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::weakening) struct Token<'a> {
    pub(in crate::weakening) kind: Kind,
    pub(in crate::weakening) text: &'a str,
    pub(in crate::weakening) line: usize,
    /// How far its line is indented.
    pub(in crate::weakening) indent: usize,
    pub(in crate::weakening) starts_line: bool,
}

impl Token<'_> {
    /// Whether it is one of these symbols.
    pub(in crate::weakening) fn is(&self, symbols: &str) -> bool {
        self.kind == Kind::Symbol && symbols.contains(self.text)
    }

    /// Whether it is one of these words, which may have a `*`.
    pub(in crate::weakening) fn says(&self, words: &str) -> bool {
        self.kind == Kind::Word && crate::weakening::lists(words, self.text)
    }
}

/// `in_word` holds the characters that belong to a word beside letters and digits.
pub(in crate::weakening) fn split<'a>(
    text: &'a str,
    syntax: Syntax,
    in_word: &str,
) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut rest, mut line, mut indent, mut starts_line) = (text, 1, 0, true);
    let mut heredoc = None;
    while let Some(first) = rest.chars().next() {
        if first.is_whitespace() {
            rest = &rest[first.len_utf8()..];
            indent += usize::from(starts_line);
            if first == '\n' {
                (line, indent, starts_line) = (line + 1, 0, true);
                let body = heredoc.take().map_or(0, |name| heredoc_length(rest, name));
                line += rest[..body].matches('\n').count();
                rest = &rest[body..];
            }
            continue;
        }
        let is_in_word = |c: char| c.is_alphanumeric() || in_word.contains(c);
        let (kind, length, quotes) = if let Some(length) = comment(rest, syntax) {
            (Kind::Comment, length, (0, 0))
        } else if let Some((open, inner, close)) = string(rest, syntax, tokens.last()) {
            (Kind::Text, open + inner + close, (open, close))
        } else if is_in_word(first) {
            let end = rest.find(|c| !is_in_word(c));
            (Kind::Word, end.unwrap_or(rest.len()), (0, 0))
        } else {
            heredoc = heredoc.or_else(|| heredoc_name(rest).filter(|_| syntax == Syntax::Ruby));
            (Kind::Symbol, first.len_utf8(), (0, 0))
        };
        tokens.push(Token {
            kind,
            text: &rest[quotes.0..length - quotes.1],
            line,
            indent,
            starts_line,
        });
        starts_line &= kind == Kind::Comment;
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    tokens
}

fn comment(rest: &str, syntax: Syntax) -> Option<usize> {
    let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
    let line = || rest.find(['\r', '\n']).unwrap_or(rest.len());
    match syntax {
        Syntax::Ruby if rest.starts_with("=begin") => Some(through("\n=end")),
        Syntax::Python | Syntax::Ruby => rest.starts_with('#').then(line),
        Syntax::JavaScript if rest.starts_with("<!--") => Some(through("-->")),
        _ if rest.starts_with("/*") => Some(through("*/")),
        _ => rest.starts_with("//").then(line),
    }
}

/// The lengths of the opening quote, the content and the closing quote. A quote that does not close
/// on its line, such as an apostrophe in JSX, is no string.
fn string(rest: &str, syntax: Syntax, before: Option<&Token>) -> Option<(usize, usize, usize)> {
    let raw = |open: usize, close: &str| Some((open, rest[open..].find(close)?, close.len()));
    let escaped = |quote: &str, spans_lines: bool| {
        let inner = escaped_length(&rest[quote.len()..], quote, spans_lines)?;
        Some((quote.len(), inner, quote.len()))
    };
    let expects_value =
        || before.is_none_or(|token| token.is("(,=:[!&|?{;~") || token.says("return"));
    match (rest.as_bytes()[0], syntax) {
        (b'r', Syntax::Rust) => {
            let hashes = rest[1..].bytes().take_while(|byte| *byte == b'#').count();
            rest[1 + hashes..].strip_prefix('"')?;
            raw(hashes + 2, &format!("\"{}", "#".repeat(hashes)))
        }
        (b'"', Syntax::Rust) => escaped("\"", true),
        // Anything longer is a lifetime.
        (b'\'', Syntax::Rust)
            if rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\'') =>
        {
            escaped("'", false)
        }
        (b'\'', Syntax::Rust) => None,
        (b'@', Syntax::Braces) if rest.starts_with("@\"") => raw(2, "\""),
        (b'`', Syntax::Braces) => raw(1, "`"),
        (b'"', Syntax::Braces) if rest.starts_with("\"\"\"") => raw(3, "\"\"\""),
        (b'`', Syntax::JavaScript) => escaped("`", true),
        (b'/', Syntax::JavaScript | Syntax::Ruby) if expects_value() => escaped("/", false),
        (b'"' | b'\'', Syntax::Python) if rest.starts_with("\"\"\"") || rest.starts_with("'''") => {
            escaped(&rest[..3], true)
        }
        (b'"' | b'\'', _) => escaped(&rest[..1], false),
        _ => None,
    }
}

fn escaped_length(text: &str, quote: &str, spans_lines: bool) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' if !spans_lines => return None,
            _ if text.as_bytes()[at..].starts_with(quote.as_bytes()) => return Some(at),
            _ => {}
        }
    }
    None
}

fn heredoc_name(rest: &str) -> Option<&str> {
    let name = rest
        .strip_prefix("<<")?
        .trim_start_matches(['~', '-', '\'', '"']);
    let end = name.find(|c: char| !c.is_ascii_uppercase() && c != '_')?;
    (end > 0).then(|| &name[..end])
}

fn heredoc_length(rest: &str, name: &str) -> usize {
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        length += line.len();
        if line.trim() == name {
            return length;
        }
    }
    0
}
