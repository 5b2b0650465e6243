//! PowerShell's arguments and expressions.

use std::sync::Arc;

use super::{OWN, Reader, brackets};
use crate::limits;
use crate::syntax::cursor::Cursor;
use crate::syntax::{Expansion, Node, Part, Simple, Token, push_quoted};

/// The characters that end an unquoted argument.
const ENDS: &[u8] = b" \t\r\n;|&,(){}<";

pub(super) fn variable(name: &str, shown: &str) -> Token {
    match name.strip_prefix(OWN) {
        Some("TRUE") => Token::literal("true"),
        Some("FALSE") => Token::literal("false"),
        Some("NULL") => Token::literal(""),
        _ => Token::parameter(name, shown),
    }
}

impl Reader<'_> {
    /// Takes `$name`, `${name}` or `$env:name`, and returns the name that it is stored under.
    pub(super) fn variable_name(&mut self) -> Option<String> {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let start = self.text.at;
        let written = if self.text.eat("${") {
            self.text.until("}")?
        } else if self.text.eat("$?") || self.text.eat("$$") {
            "?"
        } else {
            self.text
                .rest()
                .strip_prefix(['$', '@'])
                .filter(|rest| rest.starts_with(is_name))?;
            self.text.at += 1;
            self.text.take_while(is_name);
            if self
                .text
                .rest()
                .strip_prefix(':')
                .is_some_and(|rest| rest.starts_with(is_name))
            {
                self.text.at += 1;
                self.text.take_while(is_name);
            }
            self.text.since(start + 1)
        };
        let written = written.to_ascii_uppercase();
        Some(match written.split_once(':').unwrap_or(("", &written)) {
            ("ENV", name) | (_, name @ ("HOME" | "PWD")) => name.to_owned(),
            (_, "ARGS") => "@".to_owned(),
            (_, "PID") => "$".to_owned(),
            (_, "PSITEM") => format!("{OWN}_"),
            (_, name) => format!("{OWN}{name}"),
        })
    }

    /// One argument of a command. `None` if there is none, or something is left open.
    pub(super) fn argument(&mut self) -> Option<Token> {
        self.budget.spend(limits::WORD_COST)?;
        let start = self.text.at;
        let mut parts = Vec::new();
        match self.text.bytes() {
            [b'(' | b'{', ..] | [b'@', b'(' | b'{' | b'\'' | b'"', ..] => return self.operand(),
            // A package's scope, as in `@types/node`.
            [b'@', rest @ ..]
                if rest
                    .iter()
                    .find(|byte| !byte.is_ascii_alphanumeric())
                    .is_some_and(|byte| b"/-".contains(byte)) => {}
            [b'$' | b'@', next, ..] if next.is_ascii_alphabetic() || b"_({".contains(next) => {
                parts = self.operand()?.parts;
            }
            _ => {}
        }
        while let Some(byte) = self.text.peek().filter(|byte| !ENDS.contains(byte)) {
            if self.text.eat("`\n") || self.text.eat("`\r\n") {
                break;
            } else if byte == b'\'' || byte == b'"' {
                // An argument that starts with a quote ends with it, so `"a\"b` is `a\` and then `b`.
                let is_whole = self.text.at == start;
                self.string(&mut parts)?;
                let next = self.text.peek();
                if next == Some(b'>') || is_whole && !matches!(next, Some(b'.' | b'[')) {
                    break;
                }
            } else if !self.escape_or_expansion(&mut parts)? {
                let from = self.text.at;
                // As in `stash@{0}`, which is meant for git.
                if self
                    .text
                    .run(|byte| ENDS.contains(&byte) || b"`'\"$".contains(&byte))
                    .ends_with('@')
                    && self.text.peek() == Some(b'{')
                {
                    self.inside(b'{')?;
                }
                let text = self.text.since(from);
                // Dashes that were pasted from a page count as hyphens.
                let dashed = text.strip_prefix(['–', '—']).filter(|_| parts.is_empty());
                parts.push(Part::Bare(
                    dashed.map_or_else(|| text.to_owned(), |rest| format!("-{rest}")),
                ));
            }
        }
        (self.text.at > start).then(|| Token {
            source: self.text.since(start).into(),
            parts,
        })
    }

    /// Takes a backtick escape, a variable or `$(…)`, and says whether there was one.
    fn escape_or_expansion(&mut self, parts: &mut Vec<Part>) -> Option<bool> {
        self.budget.spend(limits::PART_COST)?;
        let start = self.text.at;
        if self.text.eat("`") {
            let escaped = match self.text.take_char() {
                "n" => "\n",
                "r" => "\r",
                "t" => "\t",
                other => other,
            };
            push_quoted(parts, escaped);
        } else if self.text.bytes().starts_with(b"$(") {
            self.text.at += 1;
            parts.extend(self.substitution(start)?.parts);
        } else if self.text.peek() == Some(b'$')
            && let Some(name) = self.variable_name()
        {
            parts.extend(variable(&name, self.text.since(start)).parts);
        }
        Some(self.text.at > start)
    }

    fn substitution(&mut self, start: usize) -> Option<Token> {
        let body = brackets::inside(&mut self.text, self.budget)?.to_owned();
        Some(Token::expansion(
            Expansion::Command(Node::Script(body)),
            self.text.since(start),
        ))
    }

    fn string(&mut self, parts: &mut Vec<Part>) -> Option<()> {
        let quote = self.text.take_char();
        push_quoted(parts, "");
        loop {
            self.text.peek()?;
            if self.text.eat(quote) {
                if !self.text.eat(quote) {
                    return Some(());
                }
                push_quoted(parts, quote);
            } else if quote == "'" || !self.escape_or_expansion(parts)? {
                push_quoted(parts, self.text.run(|byte| b"'\"`$".contains(&byte)));
            }
        }
    }

    /// Reads what follows the `@` of `@'…'@` or `@"…"@`.
    fn here_string(&mut self) -> Option<Vec<Part>> {
        let quote = self.text.take_char();
        self.text.take_while(|c| c != '\n');
        let body = self.text.until(&format!("\n{quote}@"))?;
        let body = body
            .strip_prefix('\n')
            .unwrap_or(body)
            .trim_end_matches('\r');
        let mut inner = Reader {
            text: Cursor::new(body),
            budget: self.budget,
        };
        let mut parts = vec![Part::Quoted(String::new())];
        while inner.text.peek().is_some() {
            if quote == "'" || !inner.escape_or_expansion(&mut parts)? {
                push_quoted(&mut parts, inner.text.run(|byte| b"`$".contains(&byte)));
            }
        }
        Some(parts)
    }

    /// A hash table reads as the parameters that it gives when splatted: `-Key:value`.
    fn table(&mut self) -> Option<Vec<Part>> {
        let mut body = Reader {
            text: Cursor::new(self.inside(b'{')?),
            budget: self.budget,
        };
        let mut entries = Vec::new();
        loop {
            body.skip(";\n");
            if body.text.peek().is_none() {
                return Some(vec![Part::Array(entries)]);
            }
            let key = format!("-{}:", body.text.until("=")?.trim_matches([' ', '\'', '"']));
            for mut value in body.right_side()? {
                value.parts.insert(
                    0,
                    Part::Quoted(key[..key.floor_char_boundary(64)].to_owned()),
                );
                entries.push(value);
            }
        }
    }

    /// A value, with the members and indexes that follow it.
    fn operand(&mut self) -> Option<Token> {
        let start = self.text.at;
        let mut parts = Vec::new();
        match self.text.bytes() {
            [b'\'' | b'"', ..] => self.string(&mut parts)?,
            [b'{', ..] => {
                self.inside(b'{')?;
                push_quoted(&mut parts, self.text.since(start));
            }
            [b'(', ..] | [b'$' | b'@', b'(', ..] => {
                self.text.take_while(|c| c != '(');
                parts = self.substitution(start)?.parts;
            }
            [b'@', next @ (b'{' | b'\'' | b'"'), ..] => {
                self.text.at += 1;
                parts = if *next == b'{' {
                    self.table()?
                } else {
                    self.here_string()?
                };
            }
            [b'[', ..] => {
                self.inside(b'[')?;
                push_quoted(&mut parts, self.text.since(start));
            }
            _ => parts = variable(&self.variable_name()?, self.text.since(start)).parts,
        }
        let token = Token {
            source: self.text.since(start).into(),
            parts,
        };
        self.members(token, start)
    }

    /// A method call reads as a command: `[IO.File]::Delete` with its arguments, or `.Delete` with
    /// the object before them.
    fn members(&mut self, mut token: Token, start: usize) -> Option<Token> {
        const LONGEST_CHAIN: usize = 16;
        for _ in 0..LONGEST_CHAIN {
            self.budget.spend(limits::WORD_COST)?;
            let from = self.text.at;
            let of_type = match self.text.bytes() {
                [b':', b':', ..] => true,
                [b'.', next, ..] if next.is_ascii_alphabetic() => false,
                [b'[', ..] if !token.source.starts_with('[') => {
                    token.parts.extend(self.substitution(from)?.parts);
                    token =
                        Token::expansion(Expansion::Opaque(token.parts), self.text.since(start));
                    continue;
                }
                _ => return Some(token),
            };
            self.text.at += 1 + usize::from(of_type);
            let member = self.text.take_while(|c| c.is_alphanumeric() || c == '_');
            let name = Token::literal(self.text.since(if of_type { start } else { from }));
            let kind = if self.text.peek() == Some(b'(') {
                let arguments = self.substitution(self.text.at)?;
                let words = [Some(name), (!of_type).then_some(token), Some(arguments)];
                let words = words.into_iter().flatten().collect();
                Expansion::Command(Node::Simple(Simple {
                    words,
                    ..Simple::default()
                }))
            } else if ["FullName", "Path", "PSPath"]
                .iter()
                .any(|same| member.eq_ignore_ascii_case(same))
            {
                continue;
            } else {
                Expansion::Opaque(token.parts)
            };
            token = Token::expansion(kind, self.text.since(start));
        }
        None
    }

    /// The items of an expression. Lists and the joining of strings are worked out; any other
    /// operator makes one unknown item, in which the commands are still found.
    pub(super) fn expression(&mut self) -> Option<Vec<Token>> {
        let start = self.text.at;
        let mut items: Vec<Token> = Vec::new();
        let (mut opaque, mut joins) = (false, false);
        while !self.at_end() && !self.at_redirect() {
            self.budget.spend(limits::WORD_COST)?;
            let is_variable = |next: &u8| next.is_ascii_alphanumeric() || b"_({?$".contains(next);
            let item = match self.text.bytes() {
                [b'\'' | b'"' | b'(' | b'{' | b'[', ..]
                | [b'@', b'(' | b'{' | b'\'' | b'"', ..] => Some(self.operand()?),
                [b'$', next, ..] if is_variable(next) => Some(self.operand()?),
                [b'0'..=b'9', ..] => {
                    Some(Token::literal(self.text.take_while(char::is_alphanumeric)))
                }
                [b')' | b'}', ..] => return None,
                [b'=', ..] => {
                    self.text.at += 1;
                    opaque = true;
                    items.extend(self.right_side()?);
                    None
                }
                _ => {
                    let operator = self.text.run(|byte| !byte.is_ascii_alphabetic());
                    joins = operator == "+" && !self.text.eat("+");
                    opaque |= !joins && operator != ",";
                    self.skip(if operator == "+" && !joins || operator == "-" {
                        ""
                    } else {
                        "\n"
                    });
                    None
                }
            };
            // A bare type is a cast, which leaves a path as it is.
            match (
                item.filter(|item| !(item.source.starts_with('[') && item.source.ends_with(']'))),
                items.last_mut(),
            ) {
                (Some(item), Some(last)) if std::mem::take(&mut joins) => {
                    last.parts.extend(item.parts)
                }
                (item, _) => items.extend(item),
            }
            self.skip("");
        }
        let source: Arc<str> = self.text.since(start).trim_end().into();
        if opaque {
            let parts = items.into_iter().flat_map(|item| item.parts).collect();
            return Some(vec![Token::expansion(Expansion::Opaque(parts), &source)]);
        }
        Some(items)
    }
}
