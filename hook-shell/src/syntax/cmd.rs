//! The command lines of Windows' `cmd.exe`.

use super::cursor::Cursor;
use super::{Budget, Expansion, Node, Part, Redirect, Simple, Token, push_quoted};
use crate::{Dialect, limits, program};

pub(super) fn parse(text: &str, budget: &Budget) -> Node {
    let mut reader = Reader {
        text: Cursor::new(text),
        budget,
        groups: 0,
        counters: Vec::new(),
    };
    reader.list().unwrap_or_else(|| budget.fault(text))
}

struct Reader<'a> {
    text: Cursor<'a>,
    budget: &'a Budget,
    /// How many parentheses are open. Outside them `)` is an ordinary character.
    groups: usize,
    /// The variables of the enclosing `for` loops.
    counters: Vec<u8>,
}

impl Reader<'_> {
    fn skip(&mut self, also: &str) {
        self.text
            .take_while(|c| " \t\r".contains(c) || also.contains(c));
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip("");
        self.text.eat_keyword(keyword)
    }

    fn at_end(&self) -> bool {
        self.text
            .peek()
            .is_none_or(|byte| b"\n&|".contains(&byte) || byte == b')' && self.groups > 0)
    }

    fn list(&mut self) -> Option<Node> {
        let mut nodes = Vec::new();
        loop {
            self.skip("\n&");
            if self.at_end() && self.text.peek() != Some(b'|') {
                return Some(Node::sequence(nodes));
            }
            nodes.push(self.chain()?);
        }
    }

    fn chain(&mut self) -> Option<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(link) = super::link(&mut self.text) {
            rest.push((link, self.pipeline()?));
        }
        Some(Node::chain(first, rest))
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.budget.deeper(|| self.command())?];
        while !self.text.bytes().starts_with(b"||") && self.text.eat("|") {
            stages.push(self.budget.deeper(|| self.command())?);
        }
        Some(Node::pipeline(stages))
    }

    fn command(&mut self) -> Option<Node> {
        self.skip("@");
        let node = if self.keyword("rem") || self.text.eat(":") {
            self.text.take_while(|c| c != '\n');
            Node::nothing()
        } else if self.text.eat("(") {
            self.group()?
        } else if self.keyword("if") {
            self.condition()?
        } else if self.keyword("for") {
            self.for_each()?
        } else {
            self.simple()?
        };
        Some(node)
    }

    fn group(&mut self) -> Option<Node> {
        self.groups += 1;
        let body = Box::new(self.list()?);
        self.groups -= 1;
        self.text.eat(")").then_some(())?;
        let mut redirects = Vec::new();
        self.skip("");
        while self.redirect(&mut redirects)? {
            self.skip("");
        }
        Some(Node::Redirected(body, redirects))
    }

    fn condition(&mut self) -> Option<Node> {
        self.keyword("/i");
        self.keyword("not");
        let unary = ["exist", "defined", "errorlevel"]
            .iter()
            .any(|test| self.keyword(test));
        let left = self.word()?;
        if !unary && (!left.source.contains("==") || left.source.ends_with("==")) {
            let operator = self.word()?;
            if !left.source.ends_with("==")
                && (operator.source.len() == 2 || !operator.source.starts_with("=="))
            {
                self.word()?;
            }
        }
        let body = self.chain()?;
        let otherwise = if self.keyword("else") {
            self.chain()?
        } else {
            Node::nothing()
        };
        Some(Node::Case(vec![body, otherwise]))
    }

    fn for_each(&mut self) -> Option<Node> {
        let options = self.text.until("%")?.to_ascii_lowercase();
        self.text.eat("%");
        let name = self.text.take_char();
        self.keyword("in").then_some(())?;
        self.skip("(");
        self.groups += 1;
        let mut items = Vec::new();
        if options.contains("/f") && self.text.eat("'") {
            let script = self.text.until("'")?;
            items.push(Token::expansion(
                Expansion::Command(Node::Script(script.replace('^', ""))),
                script,
            ));
        }
        while !self.text.eat(")") {
            items.push(self.word_until(b",;")?);
            self.skip(",;");
        }
        self.groups -= 1;
        if options.contains("/r") {
            items
                .iter_mut()
                .for_each(|item| item.parts.insert(0, Part::Bare("**\\".to_owned())));
        }
        self.keyword("do").then_some(())?;
        self.counters.extend(name.bytes().take(1));
        let body = Box::new(self.chain()?);
        self.counters.pop();
        Some(Node::For {
            name: format!("%{name}"),
            items,
            body,
        })
    }

    fn simple(&mut self) -> Option<Node> {
        let mut simple = Simple {
            address: self.text.address(),
            ..Simple::default()
        };
        let start = self.text.at;
        let letters = self.text.take_while(|c| c.is_ascii_alphabetic());
        let own = program::is_cmd_builtin(&program::name(&letters.into(), Dialect::Cmd));
        // The name of a builtin needs no blank after it: `rd/s`, `cd..`.
        if own && self.text.rest().starts_with(['/', '\\'])
            || letters == "cd" && self.text.rest().starts_with("..")
        {
            simple.words.push(Token::literal(letters));
        } else {
            self.text.at = start;
        }
        while !self.at_end() {
            if !self.redirect(&mut simple.redirects)? {
                let word = self.word()?;
                let switches = word.source.strip_prefix('/').map(|rest| rest.split('/'));
                match switches.filter(|switches| {
                    own && word.source.len() < 32
                        && switches.clone().all(|switch| switch.len() == 1)
                }) {
                    Some(switches) => simple
                        .words
                        .extend(switches.map(|switch| Token::literal(&format!("/{switch}")))),
                    None => simple.words.push(word),
                }
            }
            self.skip("");
        }
        (self.text.at > start).then_some(Node::Simple(simple))
    }

    /// Takes a redirection, and says whether there was one.
    fn redirect(&mut self, into: &mut Vec<Redirect>) -> Option<bool> {
        if !matches!(
            self.text.bytes(),
            [b'<' | b'>', ..] | [b'1' | b'2', b'>', ..]
        ) {
            return Some(false);
        }
        let standard = self.text.take_while(|c| c.is_ascii_digit()) != "2";
        let access = super::redirect_operator(&mut self.text)?;
        if !(self.text.eat("&1") || self.text.eat("&2")) {
            let mut target = self.word()?;
            if target.source.eq_ignore_ascii_case("nul") {
                target = Token::literal("/dev/null");
            }
            into.push(Redirect::File {
                access,
                target,
                standard,
            });
        }
        Some(true)
    }

    fn word(&mut self) -> Option<Token> {
        self.word_until(b"")
    }

    fn word_until(&mut self, ends: &[u8]) -> Option<Token> {
        self.skip("");
        let start = self.text.at;
        let (mut parts, mut quoted) = (Vec::new(), false);
        while let Some(byte) = self.text.peek().filter(|&byte| byte != b'\n') {
            self.budget
                .spend(limits::PART_COST + usize::from(parts.is_empty()) * limits::WORD_COST)?;
            if !quoted && (self.at_end() || b" \t\r<>".contains(&byte) || ends.contains(&byte)) {
                break;
            } else if self.text.eat("\"") {
                quoted = !quoted;
                push_quoted(&mut parts, "");
            } else if !quoted && self.text.eat("^") {
                self.text.eat("\r");
                push_quoted(&mut parts, self.text.take_char().trim_matches('\n'));
            } else if let Some(variable) = self.variable() {
                parts.extend(variable.parts);
            } else {
                push_quoted(
                    &mut parts,
                    self.text.run(|byte| b" \t\r\n<>&|)\"^%!,;".contains(&byte)),
                );
            }
        }
        (self.text.at > start).then(|| Token {
            source: self.text.since(start).into(),
            parts,
        })
    }

    /// Takes `%NAME%`, `!NAME!` or the `%i` of a loop.
    fn variable(&mut self) -> Option<Token> {
        let mark = self.text.peek().filter(|byte| b"%!".contains(byte))?;
        let mut scan = Cursor {
            text: self.text.text,
            at: self.text.at + 1,
        };
        let mut counter = Cursor { ..scan };
        let name = scan.take_while(|c| c.is_ascii_alphanumeric() || "_:~,-=()".contains(c));
        counter.eat("%");
        counter.eat("~");
        let (name, end) = match counter.peek() {
            Some(letter) if mark == b'%' && self.counters.contains(&letter) => {
                (format!("%{}", char::from(letter)), counter.at + 1)
            }
            _ if name.is_empty() || scan.peek() != Some(mark) => return None,
            _ if name.eq_ignore_ascii_case("cd") => ("PWD".to_owned(), scan.at + 1),
            _ => (name.to_owned(), scan.at + 1),
        };
        let start = std::mem::replace(&mut self.text.at, end);
        Some(Token::parameter(&name, self.text.since(start)))
    }
}
