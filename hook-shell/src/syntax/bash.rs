//! The full Bash grammar, from `shuck-parser`. No other module sees its types.

use std::ops::Range;
use std::sync::Arc;
use std::{panic, thread};

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::lexer::{Lexer, unreadable};
use super::{Expansion, Link, Node, Part, Redirect, Simple, Token};
use crate::{Access, GapKind};

pub(super) fn parse(text: &str, depth: usize) -> Node {
    /// The levels that fit on a 1 MB stack with room to spare. An unoptimised build uses several
    /// times as much for each.
    const SHALLOW: usize = if cfg!(debug_assertions) { 1 } else { 16 };
    const STACK: usize = 128 << 20;

    let outcome = if depth + most_levels(text) < SHALLOW {
        panic::catch_unwind(|| read(text)).ok()
    } else {
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK);
            thread.spawn_scoped(scope, || read(text)).ok()?.join().ok()
        })
    };
    outcome.unwrap_or_else(|| Node::Unreadable(GapKind::Syntax, text.to_owned()))
}

/// An upper bound on how deep `text` nests.
fn most_levels(text: &str) -> usize {
    let brackets = text.bytes().filter(|byte| b"({[`!".contains(byte)).count();
    let opens = [
        "if", "for", "while", "until", "case", "select", "time", "coproc", "function",
    ];
    let words = text.split(|c: char| !c.is_ascii_lowercase());
    brackets + words.filter(|word| opens.contains(word)).count()
}

fn read(text: &str) -> Node {
    // The grammar rejects the valid word `\{}`. Words are read from `text` by their offsets, so it
    // can be shown a stand-in of the same length.
    let masked = text.replace(r"\{}", r"\__");
    let parsed = Parser::with_fuel(&masked, text.len() * 4 + 1000).parse();
    let node = Source(text).sequence(&parsed.file.body);
    if parsed.is_ok() {
        return node;
    }
    let offset = parsed
        .diagnostics
        .first()
        .map_or(0, |problem| problem.span.start.offset());
    let line = text[..text.floor_char_boundary(offset)]
        .trim_end()
        .rfind('\n')
        .map_or(0, |at| at + 1);
    Node::Sequence(vec![
        node,
        Node::Unreadable(GapKind::Syntax, text[line..].to_owned()),
    ])
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn substitutions(parts: &[ast::WordPartNode], into: &mut Vec<Range<usize>>) {
    for part in parts {
        match &part.kind {
            ast::WordPart::DoubleQuoted { parts, .. } => substitutions(parts, into),
            ast::WordPart::CommandSubstitution { .. }
            | ast::WordPart::ProcessSubstitution { .. } => {
                into.push(range(part.span));
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl Source<'_> {
    fn sequence(self, body: &ast::StmtSeq) -> Node {
        Node::sequence(
            body.iter()
                .map(|statement| self.statement(statement))
                .collect(),
        )
    }

    fn boxed(self, body: &ast::StmtSeq) -> Box<Node> {
        Box::new(self.sequence(body))
    }

    fn statement(self, statement: &ast::Stmt) -> Node {
        let mut redirects = Vec::new();
        for redirect in &statement.redirects {
            self.redirect(redirect, &mut redirects);
        }
        let mut node = match self.command(&statement.command) {
            Node::Simple(simple) if !matches!(statement.command, ast::Command::Compound(_)) => {
                Node::Simple(Simple {
                    redirects,
                    ..simple
                })
            }
            node if redirects.is_empty() => node,
            node => Node::Redirected(Box::new(node), redirects),
        };
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Node::Background(Box::new(node)),
            _ => node,
        }
    }

    fn command(self, command: &ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !range(name.span).is_empty());
                self.simple(
                    &simple.assignments,
                    self.words(name.into_iter().chain(&simple.args)),
                )
            }
            ast::Command::Builtin(builtin) => self.builtin(builtin),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Binary(binary) => self.binary(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let name = function.static_names().next().map(ToString::to_string);
                Node::Function(
                    name.unwrap_or_default(),
                    Arc::new(self.statement(&function.body)),
                )
            }
            ast::Command::AnonymousFunction(function) => self.statement(&function.body),
        }
    }

    fn simple(self, assignments: &[ast::Assignment], words: Vec<Token>) -> Node {
        Node::Simple(Simple {
            assignments: assignments.iter().map(|one| self.assignment(one)).collect(),
            words,
            redirects: Vec::new(),
        })
    }

    fn builtin(self, builtin: &ast::BuiltinCommand) -> Node {
        use ast::BuiltinCommand::{Break, Continue, Exit, Return};
        let (name, first, rest, assignments) = match builtin {
            Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments),
            Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments),
            Return(it) => ("return", &it.code, &it.extra_args, &it.assignments),
            Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments),
        };
        let mut words = vec![Source(name).token(0..name.len(), &[])];
        words.extend(self.words(first.iter().chain(rest)));
        self.simple(assignments, words)
    }

    fn declaration(self, declaration: &ast::DeclClause) -> Node {
        let mut words = vec![self.token(range(declaration.variant_span), &[])];
        words.extend(declaration.operands.iter().map(|operand| match operand {
            ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => self.word(word),
            ast::DeclOperand::Name(name) => self.token(range(name.span), &[]),
            ast::DeclOperand::Assignment(assignment) => self.assignment(assignment),
        }));
        self.simple(&declaration.assignments, words)
    }

    /// Flattens the grammar's left-leaning tree, so that a long chain is not a deep one.
    fn binary(self, mut binary: &ast::BinaryCommand) -> Node {
        let link = |binary: &ast::BinaryCommand| match binary.op {
            ast::BinaryOp::And => Some(Link::And),
            ast::BinaryOp::Or => Some(Link::Or),
            ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => None,
        };
        let piped = link(binary).is_none();
        let mut rest = Vec::new();
        let first = loop {
            rest.push((
                link(binary).unwrap_or(Link::And),
                self.statement(&binary.right),
            ));
            let left = &binary.left;
            match &left.command {
                ast::Command::Binary(inner)
                    if link(inner).is_none() == piped
                        && !left.negated
                        && left.redirects.is_empty() =>
                {
                    binary = inner;
                }
                _ => break self.statement(left),
            }
        };
        rest.reverse();
        if piped {
            Node::Pipeline(
                [first]
                    .into_iter()
                    .chain(rest.into_iter().map(|(_, node)| node))
                    .collect(),
            )
        } else {
            Node::chain(first, rest)
        }
    }

    fn compound(self, compound: &ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as C;
        let each = |name: &str, items, body| Node::For {
            name: name.to_owned(),
            items,
            body: self.boxed(body),
        };
        match compound {
            C::If(it) => {
                let later = it.elif_branches.iter().map(|(test, body)| (test, body));
                let arms = [(&it.condition, &it.then_branch)].into_iter().chain(later);
                let arms = arms.map(|(test, body)| (self.sequence(test), self.sequence(body)));
                let otherwise = it
                    .else_branch
                    .as_ref()
                    .map_or_else(Node::nothing, |body| self.sequence(body));
                Node::If(arms.collect(), Box::new(otherwise))
            }
            C::For(it) => {
                let name = it.targets.first().and_then(|target| target.name.as_ref());
                let items = match &it.words {
                    Some(words) => self.words(words),
                    None => vec![Source("\"$@\"").token(0..4, &[])],
                };
                each(name.map_or("", |name| name.as_str()), items, &it.body)
            }
            C::Foreach(it) => each(it.variable.as_str(), self.words(&it.words), &it.body),
            C::Select(it) => each(it.variable.as_str(), self.words(&it.words), &it.body),
            C::Repeat(it) => Node::While(
                Box::new(Node::Test(vec![self.word(&it.count)])),
                self.boxed(&it.body),
            ),
            C::ArithmeticFor(it) => {
                let header = self.arithmetic(
                    it.left_paren_span.start.offset()..it.right_paren_span.end.offset(),
                );
                Node::While(Box::new(header), self.boxed(&it.body))
            }
            C::While(it) => Node::While(self.boxed(&it.condition), self.boxed(&it.body)),
            C::Until(it) => Node::While(
                Box::new(Node::Not(self.boxed(&it.condition))),
                self.boxed(&it.body),
            ),
            C::Case(it) => {
                let patterns = it.cases.iter().flat_map(|case| &case.patterns);
                let mut words = vec![self.word(&it.word)];
                words.extend(patterns.map(|pattern| self.token(range(pattern.span), &[])));
                let arms = it.cases.iter().map(|case| self.sequence(&case.body));
                Node::Sequence(vec![Node::Test(words), Node::Case(arms.collect())])
            }
            C::Subshell(body) => Node::Subshell(self.boxed(body)),
            C::BraceGroup(body) => Node::Group(self.boxed(body)),
            C::Arithmetic(it) => self.arithmetic(range(it.span)),
            C::Time(it) => it
                .command
                .as_ref()
                .map_or_else(Node::nothing, |timed| self.statement(timed)),
            C::Conditional(it) => Node::Test(vec![self.token(range(it.span), &[])]),
            C::Coproc(it) => Node::Background(Box::new(self.statement(&it.body))),
            C::Always(it) => Node::Sequence(vec![
                self.sequence(&it.body),
                self.sequence(&it.always_body),
            ]),
        }
    }

    fn arithmetic(self, span: Range<usize>) -> Node {
        let Token { source, parts } = self.document(span, &[]);
        let kind = Arc::new(Expansion::Number(parts));
        let parts = vec![Part::Expansion {
            kind,
            shown: Arc::clone(&source),
            quoted: true,
        }];
        Node::Test(vec![Token { source, parts }])
    }

    fn redirect(self, redirect: &ast::Redirect, into: &mut Vec<Redirect>) {
        use ast::RedirectKind as Kind;
        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => {
                return into.push(Redirect::Text(self.heredoc(heredoc)));
            }
        };
        let descriptor = target
            .source
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-');
        let accesses: &[Access] = match redirect.kind {
            Kind::HereString | Kind::HereDoc | Kind::HereDocStrip => {
                target.parts.push(Part::Quoted("\n".to_owned()));
                return into.push(Redirect::Text(target));
            }
            Kind::DupInput => &[],
            Kind::DupOutput if descriptor => &[],
            Kind::Output | Kind::Clobber | Kind::OutputBoth | Kind::DupOutput => &[Access::Write],
            Kind::Append => &[Access::Append],
            Kind::Input => &[Access::Read],
            Kind::ReadWrite => &[Access::Read, Access::Append],
        };
        let standard = redirect.fd.is_none_or(|fd| fd < 2);
        into.extend(accesses.iter().map(|&access| Redirect::File {
            access,
            target: target.clone(),
            standard,
        }));
    }

    fn heredoc(self, heredoc: &ast::Heredoc) -> Token {
        let span = range(heredoc.body.span);
        if !heredoc.delimiter.expands_body {
            return Token::literal(self.0.get(span).unwrap_or_default());
        }
        let found = heredoc.body.parts.iter();
        let found = found
            .filter(|part| matches!(part.kind, ast::HeredocBodyPart::CommandSubstitution { .. }));
        self.document(
            span,
            &found.map(|part| range(part.span)).collect::<Vec<_>>(),
        )
    }

    fn assignment(self, assignment: &ast::Assignment) -> Token {
        let span = range(assignment.span);
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => {
                let mut found = Vec::new();
                substitutions(&word.parts, &mut found);
                self.token(span, &found)
            }
            ast::AssignmentValue::Compound(array) => {
                let target = format!(
                    "{}{}=",
                    assignment.target.name,
                    if assignment.append { "+" } else { "" }
                );
                let items = self.words(array.elements.iter().map(|element| &element.value().word));
                Token {
                    source: self.0.get(span).unwrap_or(&target).into(),
                    parts: vec![Part::Bare(target), Part::Array(items)],
                }
            }
        }
    }

    fn words<'w>(self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Token> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    fn word(self, word: &ast::Word) -> Token {
        let mut found = Vec::new();
        substitutions(&word.parts, &mut found);
        self.token(range(word.span), &found)
    }

    fn token(self, span: Range<usize>, substitutions: &[Range<usize>]) -> Token {
        let Some(source) = self.0.get(span.clone()) else {
            return unreadable(self.0);
        };
        let mut lexer = Lexer::new(&self.0[..span.end], span.start, substitutions);
        lexer.word(|_| false).unwrap_or_else(|| unreadable(source))
    }

    fn document(self, span: Range<usize>, substitutions: &[Range<usize>]) -> Token {
        let Some(source) = self.0.get(span.clone()) else {
            return unreadable(self.0);
        };
        match Lexer::new(&self.0[..span.end], span.start, substitutions).document() {
            Some(parts) => Token {
                source: source.into(),
                parts,
            },
            None => unreadable(source),
        }
    }
}
