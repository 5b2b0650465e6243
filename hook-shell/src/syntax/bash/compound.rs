//! Bash's compound commands.

use super::Reader;
use crate::syntax::{Expansion, Node, Token};

impl Reader<'_> {
    pub(super) fn at_compound(&self) -> bool {
        self.text.peek() == Some(b'(')
            || matches!(
                self.reserved(),
                b"{" | b"[["
                    | b"if"
                    | b"case"
                    | b"for"
                    | b"select"
                    | b"while"
                    | b"until"
                    | b"function"
                    | b"coproc"
            )
    }

    pub(super) fn compound(&mut self) -> Option<Node> {
        let keyword = self.reserved();
        self.text.at += keyword.len();
        self.skip();
        match keyword {
            b"{" => Some(Node::Group(Box::new(self.list_until("}")?))),
            b"[[" => self.test(),
            b"if" => self.branches(),
            b"case" => self.case(),
            b"for" | b"select" => self.for_each(),
            b"while" | b"until" => self.repeat(keyword == b"until"),
            b"function" => {
                let name = self.word()?;
                self.skip();
                self.empty_parentheses();
                self.function(&name.source)
            }
            b"coproc" => self.coprocess(),
            _ => self.parenthesized(),
        }
    }

    fn list_until(&mut self, keyword: &str) -> Option<Node> {
        let list = self.list()?;
        self.keyword(keyword).map(|()| list)
    }

    fn parenthesized(&mut self) -> Option<Node> {
        let start = self.text.at;
        self.expect("(")?;
        if let Some(expression) = self.arithmetic() {
            let number = Expansion::Number(self.nested(expression)?);
            return Some(Node::Test(vec![Token::expansion(
                number,
                self.text.since(start),
            )]));
        }
        let list = self.list()?;
        self.expect(")").map(|()| Node::Subshell(Box::new(list)))
    }

    fn coprocess(&mut self) -> Option<Node> {
        // A name stands only before a compound command.
        let start = self.text.at;
        if !self.at_compound() {
            self.text
                .take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            self.skip();
            if !self.at_compound() {
                self.text.at = start;
            }
        }
        Some(Node::Background(Box::new(self.command()?)))
    }

    /// Reads what follows `[[`. Only the words matter, so the operators are passed over.
    fn test(&mut self) -> Option<Node> {
        let mut words = Vec::new();
        while self.keyword("]]").is_none() {
            match self.text.bytes() {
                [b'<' | b'>', b'(', ..] => words.push(self.word()?),
                [b'(' | b')' | b'<' | b'>' | b'&' | b'|' | b';', ..] => {
                    self.text.at += 1;
                    // This is within a regular expression, and starts no comment.
                    self.text.take_while(|c| c == '#');
                }
                _ => words.push(self.word()?),
            }
        }
        Some(Node::Test(words))
    }

    fn branches(&mut self) -> Option<Node> {
        let mut arms = vec![(self.list_until("then")?, self.list()?)];
        while self.keyword("elif").is_some() {
            arms.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = match self.keyword("else") {
            Some(()) => self.list()?,
            None => Node::nothing(),
        };
        self.keyword("fi")
            .map(|()| Node::If(arms, Box::new(otherwise)))
    }

    fn case(&mut self) -> Option<Node> {
        let (mut words, mut arms) = (vec![self.word()?], Vec::new());
        self.keyword("in")?;
        while self.keyword("esac").is_none() {
            self.text.eat("(");
            loop {
                self.skip();
                words.push(self.word()?);
                self.skip();
                if !self.text.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            arms.push(self.list()?);
            if ![";;&", ";;", ";&"].iter().any(|end| self.text.eat(end))
                && self.reserved() != b"esac"
            {
                return None;
            }
        }
        Some(Node::Sequence(vec![Node::Test(words), Node::Case(arms)]))
    }

    fn repeat(&mut self, until: bool) -> Option<Node> {
        let test = Box::new(self.list()?);
        let test = if until {
            Box::new(Node::Not(test))
        } else {
            test
        };
        Some(Node::While(test, self.loop_body()?))
    }

    fn for_each(&mut self) -> Option<Node> {
        if self.text.peek() == Some(b'(') {
            return Some(Node::While(
                Box::new(self.parenthesized()?),
                self.loop_body()?,
            ));
        }
        let name = self.word()?.source.to_string();
        let mut items = Vec::new();
        if self.keyword("in").is_some() {
            self.skip();
            while !matches!(self.text.peek(), Some(b';' | b'\n')) {
                items.push(self.word()?);
                self.skip();
            }
        } else {
            items.push(Token::parameter("@", "\"$@\""));
        }
        Some(Node::For {
            name,
            items,
            body: self.loop_body()?,
        })
    }

    fn loop_body(&mut self) -> Option<Box<Node>> {
        self.skip();
        self.text.eat(";");
        let closer = self
            .keyword("do")
            .map(|()| "done")
            .or_else(|| self.keyword("{").map(|()| "}"))?;
        self.list_until(closer).map(Box::new)
    }
}
