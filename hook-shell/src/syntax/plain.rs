//! A short cut for lists and pipes of simple commands, which is what agents mostly run.
//!
//! Paging in the full grammar costs more than the rest of a guard call. This gives up at the first
//! thing that it does not know, and a test holds its trees equal to the grammar's.

use super::lexer::Lexer;
use super::{Link, Node, Redirect, Simple, Token};
use crate::Access;

const RESERVED: [&str; 22] = [
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
    "function", "if", "in", "select", "then", "time", "until", "while",
];

pub(super) fn parse(text: &str) -> Option<Node> {
    let mut reader = Reader { text, at: 0 };
    let mut nodes = Vec::new();
    loop {
        reader.skip(b" \t\n");
        if reader.rest().is_empty() {
            return Some(Node::sequence(nodes));
        }
        nodes.push(reader.chain()?);
        if !(reader.eat(";") || reader.eat("\n") || reader.rest().is_empty()) {
            return None;
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl Reader<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Skips `blanks`, line continuations and comments.
    fn skip(&mut self, blanks: &[u8]) {
        loop {
            self.at += match self.rest() {
                [b'\\', b'\n', ..] => 2,
                [b'#', rest @ ..] => 1 + rest.iter().take_while(|&&byte| byte != b'\n').count(),
                [byte, ..] if blanks.contains(byte) => 1,
                _ => return,
            };
        }
    }

    fn chain(&mut self) -> Option<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let link = match self.rest() {
                [b'&', b'&', ..] => Link::And,
                [b'|', b'|', ..] => Link::Or,
                _ => return Some(Node::chain(first, rest)),
            };
            self.at += 2;
            rest.push((link, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.simple()?];
        while !self.rest().starts_with(b"||") && self.eat("|") {
            stages.push(self.simple()?);
        }
        Some(Node::pipeline(stages))
    }

    fn simple(&mut self) -> Option<Node> {
        let mut simple = Simple::default();
        self.skip(b" \t\n");
        let start = self.at;
        while !matches!(self.rest(), [] | [b'\n' | b';' | b'|' | b'&', ..]) {
            if matches!(
                self.rest(),
                [b'<' | b'>', ..] | [b'0'..=b'9', b'<' | b'>', ..]
            ) {
                self.redirect(&mut simple.redirects)?;
            } else {
                let token = self.word()?;
                let first = simple.words.is_empty();
                if first && token.assignment_target().is_some() {
                    simple.assignments.push(token);
                } else if first
                    && (RESERVED.contains(&&*token.source) || token.source.contains(['[', '\n']))
                    && &*token.source != "["
                {
                    return None;
                } else {
                    simple.words.push(token);
                }
            }
            self.skip(b" \t");
        }
        (self.at > start).then_some(Node::Simple(simple))
    }

    fn redirect(&mut self, into: &mut Vec<Redirect>) -> Option<()> {
        if self.eat("2>&1 ") || self.rest() == b"2>&1" && self.eat("2>&1") {
            return Some(());
        }
        let standard = !self.eat("2");
        let operators = [
            (">>", Access::Append),
            (">", Access::Write),
            ("<", Access::Read),
        ];
        let (_, access) = operators
            .into_iter()
            .find(|(operator, _)| self.eat(operator))?;
        self.skip(b" \t");
        let target = self.word()?;
        into.push(Redirect::File {
            access,
            target,
            standard,
        });
        Some(())
    }

    fn word(&mut self) -> Option<Token> {
        let mut lexer = Lexer::new(self.text, self.at, &[]);
        let token = lexer.word(|byte| b" \t\n;&|<>()".contains(&byte))?;
        self.at = lexer.at;
        // Finding the end of a substitution takes the grammar, and so does `10>` or `{fd}>`.
        let hard = token.source.as_bytes().windows(2).any(|pair| pair == b"$(")
            || matches!(self.rest(), [b'(' | b')' | b'<' | b'>', ..]);
        (!token.source.is_empty() && !hard).then_some(token)
    }
}
