//! What zsh adds to Bash's grammar: short loops and branches, and groups in a glob.

use std::rc::Rc;

use super::Reader;
use super::word::{ends, push_bare};
use crate::syntax::{Expansion, Node, Part, Simple, Token};

impl Reader<'_> {
    pub(super) fn at_zsh_compound(&self) -> bool {
        self.is_zsh && matches!(self.reserved(), b"repeat" | b"foreach" | [b'{', ..])
    }

    /// Skips line ends, and in zsh a `;` that ends no command, as in `do; a; done`.
    pub(super) fn skip_empty_statements(&mut self) {
        self.skip_lines();
        while self.is_zsh && !self.at_list_end() && self.text.eat(";") {
            self.skip_lines();
        }
    }

    /// Whether a command goes on here, after a test that needs no `;`.
    fn at_short_body(&mut self) -> bool {
        self.skip();
        !self.at_list_end() && !matches!(self.text.peek(), Some(b';' | b'\n' | b'&'))
    }

    /// The test of an `if` or a `while`, and whether its body follows at once, as in `[[ a ]] { b }`.
    pub(super) fn condition(&mut self) -> Option<(Node, bool)> {
        self.skip_empty_statements();
        if !self.is_zsh || self.at_list_end() {
            return Some((self.list()?, false));
        }
        let first = self.chain()?;
        if self.at_short_body() {
            return Some((first, true));
        }
        let first = self.ended(first)?;
        Some((Node::Sequence(vec![first, self.list()?]), false))
    }

    /// Reads on from the first body of `if [[ a ]] { b } else { c }`.
    pub(super) fn short_branches(&mut self, test: Node) -> Option<Node> {
        let arms = vec![(test, self.chain()?)];
        let otherwise = match self.reserved() {
            b"elif" => {
                self.keyword("elif")?;
                self.deeper(Self::branches)?
            }
            b"else" => {
                self.keyword("else")?;
                self.skip_lines();
                match self.text.peek()? {
                    b'{' => self.chain()?,
                    _ => self.list_until("fi")?,
                }
            }
            _ => Node::nothing(),
        };
        Some(Node::If(arms, Box::new(otherwise)))
    }

    /// Reads what follows `function`: any number of names, and the body.
    pub(super) fn zsh_function(&mut self) -> Option<Node> {
        let mut names = Vec::new();
        while self
            .text
            .peek()
            .is_some_and(|byte| byte != b'{' && !ends(byte))
        {
            names.push(self.word()?);
            self.skip();
        }
        self.empty_parentheses();
        match names.is_empty() {
            true => self.anonymous_function(),
            false => self.functions(&names),
        }
    }

    /// Reads a body that several functions share.
    pub(super) fn functions(&mut self, names: &[Token]) -> Option<Node> {
        self.skip_empty_statements();
        let body = Rc::new(self.deeper(Self::command)?);
        let define = |name: &Token| Node::Function(name.source.to_string(), Rc::clone(&body));
        Some(Node::sequence(names.iter().map(define).collect()))
    }

    /// `{ a } always { b }`
    pub(super) fn with_always(&mut self, group: Node) -> Option<Node> {
        self.skip();
        if !self.is_zsh || self.reserved() != b"always" {
            return Some(group);
        }
        self.keyword("always")?;
        self.skip();
        Some(Node::Sequence(vec![group, self.command()?]))
    }

    /// Reads what follows `repeat`. A few rounds are followed exactly, as in `repeat 2 cd ..`.
    pub(super) fn counted_loop(&mut self) -> Option<Node> {
        const FEW: usize = 8;
        let count = self.word()?;
        let body = self.loop_body()?;
        Some(match count.source.parse() {
            Ok(rounds @ 1..=FEW) => Node::For {
                name: String::new(),
                items: vec![Token::literal(""); rounds],
                body,
            },
            _ => Node::While(Box::new(Node::Test(vec![count])), body),
        })
    }

    /// Reads what follows `for` or `foreach`.
    pub(super) fn zsh_loop(&mut self, has_end: bool) -> Option<Node> {
        let mut names = Vec::new();
        while names.is_empty() || !matches!(self.reserved(), b"" | b"in" | b"do" | b"{") {
            let name = self
                .text
                .take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            names.push(Some(name).filter(|name| !name.is_empty())?);
            self.budget.spend(crate::limits::WORD_COST)?;
            self.skip();
        }
        let items = match self.text.eat("(") {
            true => self.items()?,
            false => self.items_after_in()?,
        };
        let body = match has_end {
            true => {
                self.skip();
                self.text.eat(";");
                self.list_until("end")?
            }
            false => *self.loop_body()?,
        };
        // Several names share the items out, so each may hold any of them.
        let first = || vec![Token::parameter(names[0], "$item")];
        let others = (names[1..].iter()).map(|&name| Node::Assign(name.to_owned(), first()));
        Some(Node::For {
            name: names[0].to_owned(),
            items,
            body: Box::new(Node::sequence(others.chain([body]).collect())),
        })
    }

    /// Reads the body and the arguments of a function that has no name, and is called at once.
    pub(super) fn anonymous_function(&mut self) -> Option<Node> {
        // One inside another needs a name of its own, or it would be taken for a recursion.
        let name = format!("(anon {})", self.text.at);
        let function = self.function(&name)?;
        let mut call = Simple {
            address: self.text.address(),
            words: vec![Token::literal(&name)],
            ..Simple::default()
        };
        while !self.at_list_end() && self.text.peek().is_some_and(|byte| !ends(byte)) {
            call.words.push(self.word()?);
            self.skip();
        }
        Some(Node::Sequence(vec![function, Node::Simple(call)]))
    }

    /// Reads the parts of a word. A group `(a|b)` is put as the braces `{a,b}`.
    pub(super) fn zsh_word(&mut self, parts: &mut Vec<Part>) -> Option<()> {
        let start = self.text.at;
        if self.text.eat("=(") {
            let list = self.deeper(Self::substitution)?;
            parts.push(self.part(Expansion::Process(list), start, true));
        }
        loop {
            self.unquoted(ends, parts)?;
            let is_array = self.text.since(start).ends_with('=') && !self.at_choices();
            match self.text.bytes() {
                [b'(', next, ..] if *next != b')' && !is_array => self.group(start, parts)?,
                _ if self.eat_number_range() => push_bare(parts, "[0-9]*"),
                _ => break,
            }
        }
        // The brace that ends `{a b}` is no part of the last word.
        let closed =
            |text: &str| text.matches('}').count() as isize - text.matches('{').count() as isize;
        let bare = |part: &Part| match part {
            Part::Bare(text) => closed(text),
            // As in `${a:-{b}}`, whose last brace is read as text.
            Part::Expansion { shown, .. } if shown.starts_with("${") => closed(shown),
            _ => 0,
        };
        if self.text.since(start).ends_with('}')
            && self.text.since(start).len() > 1
            && parts.iter().map(bare).sum::<isize>() > 0
            && let Some(Part::Bare(last)) = parts.last_mut()
        {
            last.pop();
            self.text.at -= 1;
        }
        Some(())
    }

    /// Whether `(a|` starts here, which no array does.
    fn at_choices(&self) -> bool {
        let inside = self.text.bytes().strip_prefix(b"(").unwrap_or_default();
        inside.iter().find(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'|')
    }

    /// Whether `<1-9>` or `<->` starts here, which is a glob and no redirection.
    pub(super) fn number_range(&self) -> Option<usize> {
        let rest = self.text.rest().strip_prefix('<').filter(|_| self.is_zsh)?;
        let digits = |c: char| c.is_ascii_digit();
        let rest = rest.trim_start_matches(digits).strip_prefix('-')?;
        let rest = rest.trim_start_matches(digits).strip_prefix('>')?;
        Some(self.text.rest().len() - rest.len())
    }

    fn eat_number_range(&mut self) -> bool {
        self.number_range()
            .map(|length| self.text.at += length)
            .is_some()
    }

    fn group(&mut self, word_start: usize, parts: &mut Vec<Part>) -> Option<()> {
        let start = self.text.at;
        let mut choices = Vec::new();
        self.deeper(|reader| {
            while reader.text.take_char() != ")" {
                let mut choice = Vec::new();
                reader.unquoted(|byte| matches!(byte, b'(' | b'|' | b')'), &mut choice)?;
                while reader.text.peek()? == b'(' {
                    reader.group(reader.text.at, &mut choice)?;
                    reader.unquoted(|byte| matches!(byte, b'(' | b'|' | b')'), &mut choice)?;
                }
                choices.push(choice);
            }
            Some(())
        })?;
        let is_last = start > word_start
            && self
                .text
                .peek()
                .is_none_or(|next| next != b'(' && ends(next));
        match &mut choices[..] {
            [_] if is_last => parts.push(Part::Qualifiers(self.text.since(start).to_owned())),
            [only] => parts.append(only),
            several => {
                for (index, choice) in several.iter_mut().enumerate() {
                    push_bare(parts, if index == 0 { "{" } else { "," });
                    parts.append(choice);
                }
                push_bare(parts, "}");
            }
        }
        Some(())
    }
}
