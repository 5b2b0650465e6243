//! Bash's compound commands.

use super::Reader;
use crate::syntax::{Expansion, Node, Token};

impl Reader<'_> {
    pub(super) fn at_compound(&self) -> bool {
        self.text.peek() == Some(b'(')
            || self.at_zsh_compound()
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
        let keyword = match self.reserved() {
            [b'{', ..] => b"{",
            keyword => keyword,
        };
        self.text.at += keyword.len();
        self.skip();
        match keyword {
            b"{" => {
                let list = self.list_until("}")?;
                self.with_always(Node::Group(Box::new(list)))
            }
            b"repeat" => self.counted_loop(),
            b"foreach" => self.zsh_loop(true),
            b"function" if self.is_zsh => self.zsh_function(),
            b"" if self.is_zsh && self.text.eat("()") => self.anonymous_function(),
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

    pub(super) fn list_until(&mut self, keyword: &str) -> Option<Node> {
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

    pub(super) fn branches(&mut self) -> Option<Node> {
        let (test, is_short) = self.condition()?;
        if is_short {
            return self.short_branches(test);
        }
        self.keyword("then")?;
        let mut arms = vec![(test, self.list()?)];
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
        let (word, mut arms) = (self.word()?, Vec::new());
        self.skip_empty_statements();
        let has_braces = self.is_zsh && self.keyword("{").is_some();
        let closer = if has_braces {
            "}"
        } else {
            self.keyword("in").map(|()| "esac")?
        };
        let mut falls_through = false;
        while self.keyword(closer).is_none() {
            // In zsh the first parenthesis may also open a group, as in `(a|b)*)`.
            let start = self.text.at;
            let grouped = (self.is_zsh && self.text.peek() == Some(b'(')).then(|| self.patterns());
            let patterns = grouped.flatten().or_else(|| {
                self.text.at = start;
                self.text.eat("(");
                self.patterns()
            })?;
            arms.push((patterns, self.list()?));
            match [";;&", ";;", ";&", ";|"]
                .into_iter()
                .find(|end| self.text.eat(end))
            {
                Some(end) => falls_through |= end != ";;",
                None if self.reserved() == closer.as_bytes() => {}
                None => return None,
            }
        }
        Some(Node::Match {
            word,
            arms,
            falls_through,
        })
    }

    /// Reads the patterns of one branch of a `case`, and their `)`.
    fn patterns(&mut self) -> Option<Vec<Token>> {
        let mut patterns = Vec::new();
        loop {
            self.skip();
            patterns.push(match self.text.peek()? {
                b'|' | b')' if self.is_zsh => {
                    self.budget.spend(crate::limits::WORD_COST)?;
                    Token::literal("")
                }
                _ => self.word()?,
            });
            self.skip();
            if !self.text.eat("|") {
                return self.expect(")").map(|()| patterns);
            }
        }
    }

    fn repeat(&mut self, until: bool) -> Option<Node> {
        let test = Box::new(self.condition()?.0);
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
        if self.is_zsh {
            return self.zsh_loop(false);
        }
        Some(Node::For {
            name: self.word()?.source.to_string(),
            items: self.items_after_in()?,
            body: self.loop_body()?,
        })
    }

    pub(super) fn items_after_in(&mut self) -> Option<Vec<Token>> {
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
        Some(items)
    }

    pub(super) fn loop_body(&mut self) -> Option<Box<Node>> {
        self.skip();
        self.text.eat(";");
        let closer = self
            .keyword("do")
            .map(|()| "done")
            .or_else(|| self.keyword("{").map(|()| "}"));
        let body = match closer {
            None if self.is_zsh && self.at_list_end() => Some(Node::nothing()),
            None if self.is_zsh => self.chain(),
            closer => self.list_until(closer?),
        };
        body.map(Box::new)
    }
}
