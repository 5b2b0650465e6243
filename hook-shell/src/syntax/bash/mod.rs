//! Bash's lists, pipes and simple commands.
//!
//! This is not a published grammar, because those hide a command in some valid lines, or take more
//! than linear time on deep nesting. It stops at a fixed depth and reports what it cannot read.

mod compound;
mod heredoc;
mod redirect;
mod scan;
mod word;
mod zsh;
mod zsh_parameter;

use std::rc::Rc;

use super::cursor::Cursor;
use super::{Budget, Node, Part, Simple, Token};

pub(super) fn parse(text: &str, is_zsh: bool, budget: &Budget) -> Node {
    let mut reader = Reader::new(text, is_zsh, budget);
    super::statements(budget, || {
        reader.skip_empty_statements();
        (reader.text.rest(), reader.statement())
    })
}

/// Every method that returns `None` has met a fault.
struct Reader<'a> {
    text: Cursor<'a>,
    is_zsh: bool,
    budget: &'a Budget,
    /// The here-documents whose text starts on the next line.
    pending: Vec<heredoc::Pending>,
    in_substitution: bool,
    /// How many more bytes may be looked through to tell `((` from `( (`.
    lookahead: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, is_zsh: bool, budget: &'a Budget) -> Self {
        Self {
            text: Cursor::new(text),
            is_zsh,
            budget,
            pending: Vec::new(),
            in_substitution: false,
            lookahead: text.len() * 4,
        }
    }

    fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.budget.deeper(|| inner(self))
    }

    /// Skips blanks, line continuations and a comment.
    fn skip(&mut self) {
        loop {
            self.text.at += match self.text.bytes() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                [b'#', rest @ ..] => 1 + rest.iter().take_while(|&&byte| byte != b'\n').count(),
                _ => return,
            };
        }
    }

    /// Skips line ends too, with the here-documents that follow them.
    fn skip_lines(&mut self) {
        self.skip();
        while self.text.eat("\n") {
            self.read_pending();
            self.skip();
        }
    }

    /// The next word, if it is short enough to be a reserved one.
    fn reserved(&self) -> &'a [u8] {
        const LONGEST: usize = "function".len();
        let rest = self.text.bytes();
        let length = rest
            .iter()
            .take(LONGEST + 2)
            .take_while(|&&byte| !word::ends(byte))
            .count();
        // A line continuation may follow it with no blank between.
        match &rest[..length] {
            [word @ .., b'\\'] if matches!(rest[length..], [b'\n', next, ..] if word::ends(next)) => {
                word
            }
            word => word,
        }
    }

    /// Takes the reserved word `word`, which may stand on a later line.
    fn keyword(&mut self, word: &str) -> Option<()> {
        self.skip_lines();
        (self.reserved() == word.as_bytes()).then(|| self.text.at += word.len())
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.text.eat(text).then_some(())
    }

    fn at_list_end(&self) -> bool {
        matches!(self.text.bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || self.is_zsh && (self.reserved() == b"end" || self.text.bytes().starts_with(b";|"))
            || matches!(
                self.reserved(),
                b"}" | b"then" | b"elif" | b"else" | b"fi" | b"do" | b"done" | b"esac"
            )
    }

    /// The commands up to whatever closes them.
    fn list(&mut self) -> Option<Node> {
        let mut nodes = Vec::new();
        loop {
            self.skip_empty_statements();
            if self.at_list_end() {
                return Some(Node::sequence(nodes));
            }
            nodes.push(self.statement()?);
        }
    }

    /// Pipelines joined by `&&` and `||`, with the `;` or `&` after them.
    fn statement(&mut self) -> Option<Node> {
        let chain = self.chain()?;
        self.ended(chain)
    }

    fn chain(&mut self) -> Option<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(link) = super::link(&mut self.text) {
            self.skip_lines();
            rest.push((link, self.pipeline()?));
        }
        Some(Node::chain(first, rest))
    }

    /// Takes the `;` or `&` after `node`.
    fn ended(&mut self, node: Node) -> Option<Node> {
        // The first two are zsh's.
        if self.text.eat("&!") || self.text.eat("&|") || self.text.eat("&") {
            return Some(Node::Background(Box::new(node)));
        }
        (self.at_list_end() || self.text.eat(";") || self.text.peek() == Some(b'\n'))
            .then_some(node)
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut negated = false;
        loop {
            let start = self.text.at;
            match self.reserved() {
                word @ (b"!" | b"time") => {
                    negated ^= word == b"!";
                    self.text.at += word.len();
                    self.skip();
                    self.text.eat("-p ");
                    self.skip();
                    // With other options it is the program of that name.
                    if word == b"time"
                        && matches!(self.text.peek(), None | Some(b'-' | b';' | b'\n'))
                    {
                        self.text.at = start;
                        break;
                    }
                }
                _ => break,
            }
        }
        let mut stages = vec![self.command()?];
        while !self.text.bytes().starts_with(b"||") && (self.text.eat("|&") || self.text.eat("|")) {
            self.skip_lines();
            stages.push(self.command()?);
        }
        let node = Node::pipeline(stages);
        Some(if negated {
            Node::Not(Box::new(node))
        } else {
            node
        })
    }

    fn command(&mut self) -> Option<Node> {
        if self.at_list_end() {
            return None;
        }
        if !self.at_compound() {
            return self.simple();
        }
        let node = self.deeper(Self::compound)?;
        let mut redirects = Vec::new();
        self.skip();
        while self.redirect(&mut redirects)? {
            self.skip();
        }
        Some(if redirects.is_empty() {
            node
        } else {
            Node::Redirected(Box::new(node), redirects)
        })
    }

    fn simple(&mut self) -> Option<Node> {
        let mut simple = Simple {
            address: self.text.address(),
            ..Simple::default()
        };
        let start = self.text.at;
        loop {
            if self.redirect(&mut simple.redirects)? {
                self.skip();
                let is_first = simple.words.is_empty() && simple.assignments.is_empty();
                if self.is_zsh && is_first && self.at_compound() {
                    return Some(Node::Redirected(
                        Box::new(self.command()?),
                        simple.redirects,
                    ));
                }
                continue;
            }
            match (self.text.peek(), &simple.words[..]) {
                (None | Some(b'\n' | b';' | b'|' | b'&' | b')'), _) => break,
                _ if self.is_zsh && self.reserved() == b"}" => break,
                (Some(b'('), _)
                    if self.is_zsh
                        && !self.text.rest()[1..]
                            .trim_start_matches(' ')
                            .starts_with(')') => {}
                (Some(b'('), [name]) if simple.assignments.is_empty() => {
                    return self
                        .empty_parentheses()
                        .and_then(|()| self.function(&name.source));
                }
                (Some(b'('), names @ [_, _, ..]) if self.is_zsh => {
                    return self
                        .empty_parentheses()
                        .and_then(|()| self.functions(names));
                }
                _ => {}
            }

            let mut token = self.word()?;
            let assigns = token.assignment_target().is_some();
            if assigns && token.source.ends_with('=') && self.text.eat("(") {
                token = self.array(token)?;
            }
            match assigns && simple.words.is_empty() {
                true => simple.assignments.push(token),
                false => simple.words.push(token),
            }
            self.skip();
        }
        (self.text.at > start).then_some(Node::Simple(simple))
    }

    /// Reads what follows `NAME=(`.
    fn array(&mut self, mut target: Token) -> Option<Token> {
        let start = self.text.at;
        target.parts.push(Part::Array(self.items()?));
        target.source = format!("{}({}", target.source, self.text.since(start)).into();
        Some(target)
    }

    /// Reads words up to a `)`, and takes that.
    fn items(&mut self) -> Option<Vec<Token>> {
        let mut items = Vec::new();
        self.skip_lines();
        while !self.text.eat(")") {
            items.push(self.word()?);
            self.skip_lines();
        }
        Some(items)
    }

    /// Takes the `()` after a function's name.
    fn empty_parentheses(&mut self) -> Option<()> {
        let rest = self
            .text
            .rest()
            .strip_prefix('(')?
            .trim_start_matches([' ', '\t'])
            .strip_prefix(')')?;
        self.text.at = self.text.text.len() - rest.len();
        Some(())
    }

    /// Reads a function's body.
    fn function(&mut self, name: &str) -> Option<Node> {
        self.skip_lines();
        (self.is_zsh || self.at_compound()).then_some(())?;
        Some(Node::Function(
            name.to_owned(),
            Rc::new(self.deeper(Self::command)?),
        ))
    }
}
