//! Takes one Bash word apart.

use std::mem;
use std::rc::Rc;

use super::Reader;
use super::scan::{backtick_body, closing, find_unescaped, reads_as_command};
use crate::limits;
use crate::syntax::{Expansion, Node, Operator, Part, Token, push_quoted, unescape};

/// Longer symbols come before their prefixes.
const OPERATORS: [&str; 21] = [
    ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^",
    "^", ",,", ",", ":",
];

/// Whether `byte` ends a word unless it is quoted.
pub(super) fn ends(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')'
    )
}

pub(super) fn push_bare(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Bare(before)) => before.push_str(text),
        _ => parts.push(Part::Bare(text.to_owned())),
    }
}

impl<'a> Reader<'a> {
    /// `None` also if no word starts here.
    pub(super) fn word(&mut self) -> Option<Token> {
        self.budget.spend(limits::WORD_COST)?;
        let start = self.text.at;
        let mut parts = Vec::with_capacity(1);
        match self.is_zsh {
            true => self.zsh_word(&mut parts)?,
            false => self.unquoted(ends, &mut parts)?,
        }
        while let ([b'(', next, ..], Some(Part::Bare(before))) = (self.text.bytes(), parts.last())
            && *next != b')'
            && before.ends_with(['?', '*', '+', '@', '!'])
        {
            self.extended_glob(&mut parts)?;
            self.unquoted(ends, &mut parts)?;
        }
        let written = Some(self.text.since(start)).filter(|written| !written.is_empty())?;
        let source = match written.as_bytes().contains(&b'\n') {
            true => written.replace("\\\n", "").into(),
            false => written.into(),
        };
        Some(Token { source, parts })
    }

    /// Reads the parentheses of `!(a|b)`.
    fn extended_glob(&mut self, parts: &mut Vec<Part>) -> Option<()> {
        let mut open = 0;
        loop {
            open += if self.text.peek()? == b'(' { 1 } else { -1 };
            push_bare(parts, self.text.take_char());
            if open == 0 {
                return Some(());
            }
            self.unquoted(|byte| matches!(byte, b'(' | b')'), parts)?;
        }
    }

    /// Reads `text` as a here-document or an expression, where only `$`, `` ` `` and `\` act.
    pub(super) fn nested(&self, text: &str) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        Reader::new(text, self.is_zsh, self.budget)
            .quoted(None, &mut parts)
            .map(|()| parts)
    }

    fn until(&mut self, ends: fn(u8) -> bool) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        self.unquoted(ends, &mut parts).map(|()| parts)
    }

    /// Reads up to the first unquoted byte that `ends` the text.
    pub(super) fn unquoted(&mut self, ends: fn(u8) -> bool, parts: &mut Vec<Part>) -> Option<()> {
        loop {
            self.budget.spend(limits::PART_COST / 2)?;
            let start = self.text.at;
            match self.text.bytes() {
                [] => return Some(()),
                [b'<' | b'>', b'(', ..] => {
                    self.text.at += 2;
                    let list = self.deeper(Self::substitution)?;
                    parts.push(self.part(Expansion::Process(list), start, true));
                }
                [byte, ..] if ends(*byte) => return Some(()),
                [b'\\', b'\n', ..] => self.text.at += 2,
                [b'\\', _, ..] => {
                    self.text.at += 1;
                    push_quoted(parts, self.text.take_char());
                }
                [b'\'', ..] => {
                    self.text.at += 1;
                    push_quoted(parts, self.text.until("'")?);
                }
                [b'$', b'\'', ..] => {
                    self.text.at += 2;
                    push_quoted(parts, &unescape(self.escaped_until(b'\'')?));
                }
                [b'"', b'"', ..] => {
                    self.text.at += 2;
                    push_quoted(parts, "");
                }
                [b'"', ..] | [b'$', b'"', ..] => {
                    self.text.until("\"");
                    self.quoted(Some(b'"'), parts)?;
                }
                _ if self.at_expansion() => {
                    let kind = self.deeper(|reader| reader.expansion(false))?;
                    parts.push(self.part(kind, start, false));
                }
                _ => push_bare(
                    parts,
                    self.text.run(|byte| {
                        ends(byte)
                            || matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'<' | b'>')
                    }),
                ),
            }
        }
    }

    fn quoted(&mut self, closer: Option<u8>, parts: &mut Vec<Part>) -> Option<()> {
        while self.text.peek() != closer {
            let start = self.text.at;
            match self.text.bytes() {
                [] => return None,
                [b'\\', b'\n', ..] => self.text.at += 2,
                [b'\\', next, ..] if b"$`\\".contains(next) || Some(*next) == closer => {
                    self.text.at += 1;
                    push_quoted(parts, self.text.take_char());
                }
                _ if self.at_expansion() => {
                    let kind = self.deeper(|reader| reader.expansion(closer.is_some()))?;
                    parts.push(self.part(kind, start, true));
                }
                _ => push_quoted(
                    parts,
                    self.text
                        .run(|byte| matches!(byte, b'\\' | b'$' | b'`' | b'"')),
                ),
            }
        }
        self.text.at += usize::from(closer.is_some());
        Some(())
    }

    pub(super) fn part(&self, kind: Expansion, start: usize, quoted: bool) -> Part {
        let (kind, shown) = (Rc::new(kind), self.text.since(start).into());
        Part::Expansion {
            kind,
            shown,
            quoted,
        }
    }

    fn at_expansion(&self) -> bool {
        match self.text.bytes() {
            _ if self.at_flagged_parameter() => true,
            [b'$', b'\\', b'\n', b'(' | b'{', ..] => true,
            [b'$', next, ..] => next.is_ascii_alphanumeric() || b"_({[@*#?$!-".contains(next),
            rest => rest.starts_with(b"`"),
        }
    }

    fn expansion(&mut self, quoted: bool) -> Option<Expansion> {
        // A substitution whose `$(` is split over two lines is reported rather than read.
        if self.text.eat("$\\") {
            return None;
        }
        Some(if self.text.eat("`") {
            Expansion::Command(Node::Script(backtick_body(
                self.escaped_until(b'`')?,
                quoted,
            )))
        } else if self.text.eat("$(") {
            match self.arithmetic() {
                Some(expression) => Expansion::Number(self.nested(expression)?),
                None => Expansion::Command(self.substitution()?),
            }
        } else if self.text.eat("$[") {
            let expression = self.escaped_until(b']')?;
            Expansion::Number(self.nested(expression)?)
        } else if self.text.eat("${") {
            let expansion = match self.is_zsh {
                true => self.zsh_parameter(quoted, true)?,
                false => self.braced(quoted)?,
            };
            self.expect("}").map(|()| expansion)?
        } else {
            self.text.at += 1;
            if self.is_zsh {
                return self.zsh_parameter(quoted, false);
            }
            let name = self.name(1).to_owned();
            Expansion::Parameter {
                name,
                index: None,
                operator: None,
            }
        })
    }

    /// Reads the commands of a substitution, and its `)`.
    pub(super) fn substitution(&mut self) -> Option<Node> {
        let outer = mem::take(&mut self.pending);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let list = self.list();
        self.in_substitution = was_inside;
        let unread = mem::replace(&mut self.pending, outer);
        self.pending.extend(unread);
        self.expect(")").and(list)
    }

    /// Takes `(…))` if it ends an arithmetic expression, and returns that.
    pub(super) fn arithmetic(&mut self) -> Option<&'a str> {
        let rest = self.text.rest().strip_prefix('(')?;
        let allowed = &rest.as_bytes()[..rest.len().min(self.lookahead)];
        let found = closing(allowed);
        let Some(end) = found.filter(|&end| rest[end..].starts_with("))")) else {
            self.lookahead -= found.unwrap_or(allowed.len());
            return None;
        };
        if reads_as_command(&rest[..end]) {
            self.lookahead -= end;
            return None;
        }
        self.text.at += end + 3;
        Some(&rest[..end])
    }

    pub(super) fn name(&mut self, most_digits: usize) -> &'a str {
        let (start, rest) = (self.text.at, self.text.bytes().iter());
        self.text.at += match self.text.peek() {
            Some(b'0'..=b'9') => rest
                .take(most_digits)
                .take_while(|byte| byte.is_ascii_digit())
                .count(),
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
            _ => rest
                .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
                .count(),
        };
        self.text.since(start)
    }

    /// Reads what is between `${` and `}`.
    pub(super) fn braced(&mut self, quoted: bool) -> Option<Expansion> {
        let closes = |byte| byte == b'}';
        if self.text.eat("|") || self.text.rest().starts_with([' ', '\t', '\n']) {
            return self.list().map(Expansion::Command);
        }
        let name = if self.text.bytes().starts_with(b"$(") {
            ""
        } else {
            self.name(usize::MAX)
        };
        match name {
            _ if self.text.peek() == Some(b'}') => {}
            "#" => return self.until(closes).map(Expansion::Number),
            "!" => return self.until(closes).map(Expansion::Opaque),
            _ => {}
        }
        let mut index = None;
        if self.text.eat("[") {
            index = Some(self.until(|byte| matches!(byte, b']' | b'}'))?);
            self.text.eat("]");
        }
        let symbol = OPERATORS.into_iter().find(|symbol| self.text.eat(symbol));
        let mut operand = Vec::new();
        match symbol.and_then(|symbol| symbol.bytes().last().zip(symbol.bytes().next())) {
            Some((_, b'/')) => self.unquoted(|byte| matches!(byte, b'/' | b'}'), &mut operand)?,
            // Within double quotes, the single quotes of a default are text and shield nothing.
            Some((b'-' | b'=' | b'+' | b'?', _)) if quoted => loop {
                self.unquoted(|byte| matches!(byte, b'\'' | b'}'), &mut operand)?;
                let start = self.text.at;
                if !self.text.eat("'") {
                    break;
                }
                self.text.until("'")?;
                operand.extend(self.nested(self.text.since(start))?);
            },
            _ => self.unquoted(closes, &mut operand)?,
        }
        let replacement = if self.text.eat("/") {
            self.until(closes)?
        } else {
            Vec::new()
        };
        if symbol.is_none() && (name.is_empty() || !operand.is_empty()) {
            return Some(Expansion::Opaque(
                [index.unwrap_or_default(), operand].concat(),
            ));
        }
        let operator = symbol.map(|symbol| Operator {
            symbol,
            operand,
            replacement,
        });
        Some(Expansion::Parameter {
            name: name.to_owned(),
            index,
            operator,
        })
    }

    fn escaped_until(&mut self, closer: u8) -> Option<&'a str> {
        let rest = self.text.rest();
        let length = find_unescaped(rest.as_bytes(), closer)?;
        self.text.at += length + 1;
        Some(&rest[..length])
    }
}
