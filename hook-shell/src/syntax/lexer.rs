//! Takes one Bash word apart.
//!
//! The grammar's own word trees drop which characters were escaped, and lose substitutions inside
//! nested backticks and deep `${…}`. So only the extent of a word is taken from it.

use std::ops::Range;
use std::sync::Arc;

use super::cursor::Cursor;
use super::{Expansion, Operator, Part, Token, push_quoted, unescape};
use crate::{GapKind, limits};

/// Longer symbols come before their prefixes.
const OPERATORS: [&str; 21] = [
    ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^",
    "^", ",,", ",", ":",
];

pub(super) struct Lexer<'a> {
    pub(super) text: Cursor<'a>,
    /// Where the grammar found substitutions, in order. Only it can tell the `)` of a `case`
    /// pattern or a here-document from the one that closes.
    substitutions: &'a [Range<usize>],
    depth: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, at: usize, substitutions: &'a [Range<usize>]) -> Self {
        Self {
            text: Cursor { text, at },
            substitutions,
            depth: 0,
        }
    }

    /// Reads up to the first unquoted byte that `ends` the word. `None` if something is left open.
    pub(super) fn word(&mut self, ends: fn(u8) -> bool) -> Option<Token> {
        let start = self.text.at;
        let parts = self.unquoted(ends)?;
        let source = self.text.since(start).into();
        Some(Token { source, parts })
    }

    /// Reads the rest as a here-document or an expression, where only `$`, `` ` `` and `\` act.
    pub(super) fn document(&mut self) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        self.quoted(None, &mut parts)?;
        Some(parts)
    }

    fn unquoted(&mut self, ends: fn(u8) -> bool) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        while let Some(byte) = self.text.peek().filter(|&byte| !ends(byte)) {
            let start = self.text.at;
            if self.text.eat("\\\n") {
            } else if self.text.eat("\\") {
                let escaped = self.text.rest().chars().next();
                self.text.at += escaped.map_or(0, char::len_utf8);
                push_quoted(&mut parts, escaped.unwrap_or('\\').encode_utf8(&mut [0; 4]));
            } else if self.text.eat("'") {
                let (text, _) = self.text.rest().split_once('\'')?;
                self.text.at += text.len() + 1;
                push_quoted(&mut parts, text);
            } else if self.text.eat("$'") {
                let text = self.escaped_until(b'\'')?;
                push_quoted(&mut parts, &unescape(text));
            } else if self.text.eat("\"\"") {
                push_quoted(&mut parts, "");
            } else if self.text.eat("\"") || self.text.eat("$\"") {
                self.quoted(Some(b'"'), &mut parts)?;
            } else if self.text.eat("<(") || self.text.eat(">(") {
                let body = self.parenthesized(start)?;
                parts.push(self.part(Expansion::Process(body.to_owned()), start, true));
            } else if self.starts_expansion(byte) {
                let kind = self.expansion(false)?;
                parts.push(self.part(kind, start, false));
            } else {
                let text = self
                    .text
                    .run(|byte| ends(byte) || b"\\'\"$`<>".contains(&byte));
                match parts.last_mut() {
                    Some(Part::Bare(before)) => before.push_str(text),
                    _ => parts.push(Part::Bare(text.to_owned())),
                }
            }
        }
        Some(parts)
    }

    fn quoted(&mut self, closer: Option<u8>, parts: &mut Vec<Part>) -> Option<()> {
        while self.text.peek() != closer {
            let (start, byte) = (self.text.at, self.text.peek()?);
            let next = self.text.text.as_bytes().get(start + 1).copied();
            if self.text.eat("\\\n") {
            } else if byte == b'\\'
                && next.is_some_and(|next| b"$`\\".contains(&next) || Some(next) == closer)
            {
                self.text.at += 2;
                push_quoted(parts, self.text.since(start + 1));
            } else if self.starts_expansion(byte) {
                let kind = self.expansion(true)?;
                parts.push(self.part(kind, start, true));
            } else {
                push_quoted(
                    parts,
                    self.text
                        .run(|byte| matches!(byte, b'\\' | b'$' | b'`' | b'"')),
                );
            }
        }
        self.text.at += usize::from(closer.is_some());
        Some(())
    }

    fn part(&self, kind: Expansion, start: usize, quoted: bool) -> Part {
        let shown = self.text.since(start).into();
        Part::Expansion {
            kind: Arc::new(kind),
            shown,
            quoted,
        }
    }

    fn starts_expansion(&self, byte: u8) -> bool {
        let opens = |next: &u8| next.is_ascii_alphanumeric() || b"_({[@*#?$!-".contains(next);
        byte == b'`'
            || byte == b'$'
                && self
                    .text
                    .text
                    .as_bytes()
                    .get(self.text.at + 1)
                    .is_some_and(opens)
    }

    fn expansion(&mut self, quoted: bool) -> Option<Expansion> {
        if self.depth >= limits::DEPTH / 2 {
            self.text.at = self.text.text.len();
            return None;
        }
        self.depth += 1;
        let start = self.text.at;
        let expansion = if self.text.eat("`") {
            Expansion::Command(backtick_body(self.escaped_until(b'`')?, quoted))
        } else if self.text.eat("$(") {
            let body = self.parenthesized(start)?;
            match body
                .strip_prefix('(')
                .filter(|inner| closing(inner) == inner.len().checked_sub(1))
            {
                Some(expression) => Expansion::Number(self.nested(expression)?),
                None => Expansion::Command(body.to_owned()),
            }
        } else if self.text.eat("$[") {
            let expression = self.escaped_until(b']')?;
            Expansion::Number(self.nested(expression)?)
        } else if self.text.eat("${") {
            self.braced(quoted)?
        } else {
            self.text.at += 1;
            let name = self.name(1).to_owned();
            Expansion::Parameter {
                name,
                index: None,
                operator: None,
            }
        };
        self.depth -= 1;
        Some(expansion)
    }

    fn nested(&self, text: &str) -> Option<Vec<Part>> {
        Lexer {
            depth: self.depth,
            ..Lexer::new(text, 0, &[])
        }
        .document()
    }

    fn name(&mut self, most_digits: usize) -> &'a str {
        let rest = self.text.rest();
        let length = match self.text.peek() {
            Some(b'0'..=b'9') => rest
                .bytes()
                .take(most_digits)
                .take_while(u8::is_ascii_digit)
                .count(),
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
            _ => rest
                .bytes()
                .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
                .count(),
        };
        self.text.at += length;
        &rest[..length]
    }

    /// Reads what follows `${`.
    fn braced(&mut self, quoted: bool) -> Option<Expansion> {
        let closes = |byte| byte == b'}';
        if self.text.rest().starts_with([' ', '\t', '\n', '|']) {
            self.text.eat("|");
            let body = self.word(closes)?.source.to_string();
            return self.text.eat("}").then_some(Expansion::Command(body));
        }
        let name = self.name(usize::MAX).to_owned();
        if matches!(&*name, "#" | "!") && self.text.peek() != Some(b'}') {
            let parts = self.unquoted(closes)?;
            let kind = if name == "#" {
                Expansion::Number
            } else {
                Expansion::Opaque
            };
            return self.text.eat("}").then(|| kind(parts));
        }
        let mut index = None;
        if self.text.eat("[") {
            index = Some(self.unquoted(|byte| byte == b']')?);
            self.text.eat("]");
        }
        let symbol = OPERATORS.into_iter().find(|symbol| self.text.eat(symbol));
        let start = self.text.at;
        let replaces = symbol.is_some_and(|symbol| symbol.starts_with('/'));
        let mut operand = self.unquoted(if replaces {
            |byte| b"/}".contains(&byte)
        } else {
            closes
        })?;
        // Within double quotes, the single quotes of a default are text and shield nothing.
        let written = self.text.since(start);
        if quoted
            && written.starts_with('\'')
            && symbol.is_some_and(|symbol| symbol.ends_with(['-', '=', '+']))
        {
            operand = self.nested(written)?;
        }
        let replacement = if self.text.eat("/") {
            self.unquoted(closes)?
        } else {
            Vec::new()
        };
        self.text.eat("}").then(|| match symbol {
            None if name.is_empty() || !operand.is_empty() => Expansion::Opaque(operand),
            _ => {
                let operator = symbol.map(|symbol| Operator {
                    symbol,
                    operand,
                    replacement,
                });
                Expansion::Parameter {
                    name,
                    index,
                    operator,
                }
            }
        })
    }

    fn escaped_until(&mut self, closer: u8) -> Option<&'a str> {
        let rest = self.text.rest();
        let length = find_unescaped(rest.as_bytes(), closer)?;
        self.text.at += length + 1;
        Some(&rest[..length])
    }

    /// Reads the body of the substitution that opened at `start`, and its `)`.
    fn parenthesized(&mut self, start: usize) -> Option<&'a str> {
        let rest = self.text.rest();
        let found = self
            .substitutions
            .binary_search_by_key(&start, |span| span.start)
            .ok();
        let length = found
            .and_then(|index| self.substitutions[index].end.checked_sub(self.text.at + 1))
            .filter(|&length| rest.as_bytes().get(length) == Some(&b')'))
            .or_else(|| closing(rest))?;
        self.text.at += length + 1;
        Some(&rest[..length])
    }
}

/// A word that stands for code which could not be read.
pub(super) fn unreadable(source: &str) -> Token {
    Token::expansion(
        Expansion::Unreadable(GapKind::Syntax, source.to_owned()),
        source,
    )
}

fn find_unescaped(bytes: &[u8], wanted: u8) -> Option<usize> {
    let mut at = 0;
    while *bytes.get(at)? != wanted {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

/// The offset of the `)` that closes a parenthesis opened just before `text`.
fn closing(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            b'\'' => at += 1 + text[at + 1..].find('\'')?,
            quote @ (b'"' | b'`') => at += 1 + find_unescaped(&bytes[at + 1..], quote)?,
            b'(' => depth += 1,
            b')' if depth == 0 => return Some(at),
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Removes the one level of escaping that backticks add.
fn backtick_body(text: &str, quoted: bool) -> String {
    let mut body = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = |next: &char| c == '\\' && ("$`\\".contains(*next) || quoted && *next == '"');
        body.push(chars.next_if(escaped).unwrap_or(c));
    }
    body
}
