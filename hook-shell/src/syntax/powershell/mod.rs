//! PowerShell's statements and commands.
//!
//! This finds commands; it does not check a script. The inside of every bracket stays text until
//! the walk reaches it, so nesting costs no stack here.

mod brackets;
mod values;

use std::rc::Rc;

use super::cursor::Cursor;
use super::{Budget, Expansion, Node, Redirect, Simple, Token};
use crate::{Access, Dialect, limits, program};

/// Starts the name of a variable of PowerShell's own, to keep `$temp` apart from `$env:TEMP`.
pub(crate) const OWN: &str = "PS:";

pub(super) fn parse(text: &str, budget: &Budget) -> Node {
    let mut reader = Reader {
        text: Cursor::new(text),
        budget,
    };
    super::statements(budget, || {
        reader.skip(";\n");
        let rest = reader.text.rest();
        let statement = reader.statement();
        (
            rest,
            statement.filter(|_| reader.text.rest().len() < rest.len()),
        )
    })
}

struct Reader<'a> {
    text: Cursor<'a>,
    budget: &'a Budget,
}

impl<'a> Reader<'a> {
    /// Skips blanks, comments, line continuations and the characters in `also`.
    fn skip(&mut self, also: &str) {
        loop {
            self.text
                .take_while(|c| c.is_whitespace() && c != '\n' || also.contains(c));
            if self.text.eat("<#") {
                self.text.until("#>");
            } else if self.text.eat("#") {
                self.text.take_while(|c| c != '\n');
            } else if !self.text.eat("`\n") && !self.text.eat("`\r\n") {
                return;
            }
        }
    }

    /// Takes `keyword`, which may stand on a later line.
    fn then(&mut self, keyword: &str) -> bool {
        let start = self.text.at;
        self.skip("\n");
        let found = self.text.eat_keyword(keyword);
        if !found {
            self.text.at = start;
        }
        found
    }

    /// The inside of the next bracket, which must be `opener`.
    fn inside(&mut self, opener: u8) -> Option<&'a str> {
        self.skip("\n");
        (self.text.peek() == Some(opener)).then(|| brackets::inside(&mut self.text, self.budget))?
    }

    fn script(&mut self, opener: u8) -> Option<Node> {
        Some(Node::Script(self.inside(opener)?.to_owned()))
    }

    fn statement(&mut self) -> Option<Node> {
        const KEYWORDS: [&str; 21] = [
            "if", "foreach", "for", "while", "do", "switch", "try", "trap", "function", "filter",
            "param", "begin", "process", "end", "class", "enum", "return", "exit", "throw",
            "break", "continue",
        ];
        self.budget.spend(limits::WORD_COST)?;
        let keyword = KEYWORDS
            .into_iter()
            .find(|keyword| self.text.eat_keyword(keyword));
        Some(match keyword {
            None => self.chain()?,
            Some("if") => {
                let mut arms = vec![(self.script(b'(')?, self.script(b'{')?)];
                while self.then("elseif") {
                    arms.push((self.script(b'(')?, self.script(b'{')?));
                }
                let otherwise = if self.then("else") {
                    self.script(b'{')?
                } else {
                    Node::nothing()
                };
                Node::If(arms, Box::new(otherwise))
            }
            Some("foreach") => {
                let mut header = Reader {
                    text: Cursor::new(self.inside(b'(')?.trim_start()),
                    budget: self.budget,
                };
                let name = header.variable_name()?;
                header.then("in").then_some(())?;
                let items = header.right_side()?;
                Node::For {
                    name,
                    items,
                    body: Box::new(self.script(b'{')?),
                }
            }
            Some("for" | "while") => {
                Node::While(Box::new(self.script(b'(')?), Box::new(self.script(b'{')?))
            }
            Some("do") => {
                let body = self.script(b'{')?;
                (self.then("while") || self.then("until")).then_some(())?;
                Node::While(Box::new(body), Box::new(self.script(b'(')?))
            }
            Some("switch") => self.switch()?,
            Some("try") => self.attempt()?,
            Some("trap") => Node::Case(vec![self.block_after_header()?]),
            Some("function" | "filter") => {
                self.skip("");
                let name = self
                    .text
                    .take_while(|c| !c.is_whitespace() && !"({".contains(c));
                self.inside(b'(');
                Node::Function(name.to_ascii_uppercase(), Rc::new(self.script(b'{')?))
            }
            Some("param") => self.inside(b'(').map(|_| Node::nothing())?,
            Some("begin" | "process" | "end") => self.script(b'{')?,
            Some("class" | "enum") => self.block_after_header().map(|_| Node::nothing())?,
            Some(jump) => {
                self.skip("");
                let value = if self.at_end() {
                    Node::nothing()
                } else {
                    self.chain()?
                };
                let words = vec![Token::literal(jump)];
                Node::Sequence(vec![
                    value,
                    Node::Simple(Simple {
                        words,
                        ..Simple::default()
                    }),
                ])
            }
        })
    }

    fn block_after_header(&mut self) -> Option<Node> {
        self.text.take_while(|c| c != '{');
        self.script(b'{')
    }

    fn attempt(&mut self) -> Option<Node> {
        let mut nodes = vec![Node::Case(vec![self.script(b'{')?])];
        while self.then("catch") {
            nodes.push(Node::Case(vec![self.block_after_header()?]));
        }
        if self.then("finally") {
            nodes.push(self.script(b'{')?);
        }
        Some(Node::Sequence(nodes))
    }

    fn switch(&mut self) -> Option<Node> {
        self.text.take_while(|c| !"({".contains(c));
        let subject = self.script(b'(').unwrap_or_else(Node::nothing);
        let mut body = Reader {
            text: Cursor::new(self.inside(b'{')?),
            budget: self.budget,
        };
        let mut arms = Vec::new();
        loop {
            body.skip(";\n");
            match body.text.peek() {
                None => return Some(Node::Sequence(vec![subject, Node::Case(arms)])),
                Some(b'{') => arms.push(body.script(b'{')?),
                Some(_) => arms.push(Node::Test(vec![body.argument()?])),
            }
        }
    }

    fn chain(&mut self) -> Option<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(link) = super::link(&mut self.text) {
            rest.push((link, self.pipeline()?));
        }
        let chain = Node::chain(first, rest);
        Some(if self.text.eat("&") {
            Node::Background(Box::new(chain))
        } else {
            chain
        })
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.stage()?];
        loop {
            // A pipe may also start the next line.
            let end = self.text.at;
            self.skip("\n");
            if self.text.bytes().starts_with(b"||") || !self.text.eat("|") {
                self.text.at = end;
                return Some(Node::pipeline(stages));
            }
            stages.push(self.stage()?);
        }
    }

    fn at_end(&self) -> bool {
        matches!(self.text.peek(), None | Some(b'\n' | b';' | b'|' | b'&'))
    }

    fn stage(&mut self) -> Option<Node> {
        self.skip("\n");
        if let Some(name) = self.assigned_name() {
            let appends = self.text.text[..self.text.at].ends_with("+=");
            let old = appends.then(|| values::variable(&name, &name));
            let items = old.into_iter().chain(self.right_side()?).collect();
            return Some(Node::Assign(name, items));
        }
        let called = self.text.eat("&") || self.text.eat(". ");
        let expression = match self.text.bytes() {
            [
                b'$' | b'\'' | b'"' | b'(' | b'[' | b'@' | b'{' | b'!' | b'-' | b'+' | b',',
                ..,
            ] => true,
            [b'0'..=b'9', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphabetic),
            _ => false,
        };
        if called || !expression {
            return self.command();
        }
        let node = Node::Print(self.expression()?);
        let mut redirects = Vec::new();
        while self.at_redirect() {
            self.redirect(&mut redirects)?;
        }
        Some(if redirects.is_empty() {
            node
        } else {
            Node::Redirected(Box::new(node), redirects)
        })
    }

    /// Takes `$name =` or `[type]$name +=`, if that comes next.
    fn assigned_name(&mut self) -> Option<String> {
        let start = self.text.at;
        while self.text.peek() == Some(b'[') && self.inside(b'[').is_some() {}
        let at = self.text.at;
        let mut name = self.variable_name();
        // PowerShell refuses to set `$HOME`, and goes on to the next statement with the real one.
        if self.text.since(at).eq_ignore_ascii_case("$home") {
            name = Some(format!("{OWN}HOME"));
        }
        self.skip("");
        if name.is_some() && (self.text.eat("=") || self.text.eat("+=")) {
            return name;
        }
        self.text.at = start;
        None
    }

    /// The value of a statement, as on the right of `=`.
    fn right_side(&mut self) -> Option<Vec<Token>> {
        self.skip("\n");
        let start = self.text.at;
        Some(match self.budget.deeper(|| self.statement())? {
            Node::Print(tokens) => tokens,
            node => vec![Token::expansion(
                Expansion::Command(node),
                self.text.since(start),
            )],
        })
    }

    fn command(&mut self) -> Option<Node> {
        self.skip("");
        let mut simple = Simple {
            address: self.text.address(),
            words: vec![self.argument()?],
            ..Simple::default()
        };
        let name = program::name(&(*simple.words[0].source).into(), Dialect::PowerShell);
        loop {
            self.skip("");
            if self.at_end() {
                return Some(Node::Simple(simple));
            } else if self.at_redirect() {
                self.redirect(&mut simple.redirects)?;
            } else if self.text.eat_keyword("--%") {
                let verbatim = self.text.take_while(|c| c != '\n' && c != '|');
                self.budget.spend(verbatim.len() * limits::PART_COST)?;
                simple.words.extend(
                    verbatim
                        .split_whitespace()
                        .map(|word| Token::literal(word.trim_matches('"'))),
                );
            } else if self.text.eat(",") {
                self.skip("\n");
                // `-Exclude a,b` is read as `-Exclude a -Exclude b`, so that each is a value.
                if let [.., parameter, _] = &simple.words[..]
                    && parameter.source.starts_with('-')
                    && parameter.source.len() < 64
                    && program::is_cmdlet(&name)
                {
                    self.budget.spend(limits::WORD_COST)?;
                    simple.words.push(parameter.clone());
                }
            } else {
                simple.words.push(self.argument()?);
            }
        }
    }

    fn at_redirect(&self) -> bool {
        matches!(
            self.text.bytes(),
            [b'>' | b'<', ..] | [b'1'..=b'6' | b'*', b'>', ..]
        )
    }

    fn redirect(&mut self, into: &mut Vec<Redirect>) -> Option<()> {
        let standard = matches!(
            self.text.take_while(|c| c != '>' && c != '<'),
            "" | "1" | "*"
        );
        let access = super::redirect_operator(&mut self.text)?;
        if !(self.text.eat("&1") || self.text.eat("&2")) {
            self.skip("");
            let mut target = self.argument()?;
            if target.source.eq_ignore_ascii_case("$null") && access != Access::Read {
                target = Token::literal("/dev/null");
            }
            into.push(Redirect::File {
                access,
                target,
                standard,
            });
        }
        self.skip("");
        Some(())
    }
}
