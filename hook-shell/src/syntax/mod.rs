//! One small tree for every dialect, and the readers that build it.

mod bash;
mod budget;
mod cmd;
mod cursor;
mod escapes;
mod powershell;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use budget::Budget;
pub(crate) use escapes::unescape;
pub(crate) use powershell::OWN;

use self::cursor::Cursor;
use crate::{Access, Dialect, GapKind};

/// What cannot be read stands in the tree as [`Node::Unreadable`].
pub(crate) fn parse(script: &str, dialect: Dialect, budget: &Budget) -> Node {
    match dialect {
        Dialect::Bash | Dialect::Zsh => bash::parse(script, dialect == Dialect::Zsh, budget),
        Dialect::PowerShell => powershell::parse(script, budget),
        Dialect::Cmd => cmd::parse(script, budget),
    }
}

/// Collects statements from `next`, which also gives the text that was left before it read one.
/// A shell runs the commands before a fault, so those are kept.
fn statements<'a>(budget: &Budget, mut next: impl FnMut() -> (&'a str, Option<Node>)) -> Node {
    let mut nodes = Vec::new();
    loop {
        match next() {
            (_, Some(node)) => nodes.push(node),
            (rest, None) => {
                nodes.extend((!rest.is_empty()).then(|| budget.fault(rest)));
                return Node::sequence(nodes);
            }
        }
    }
}

/// Takes `&&` or `||`.
fn link(text: &mut Cursor) -> Option<Link> {
    (text.eat("&&").then_some(Link::And)).or_else(|| text.eat("||").then_some(Link::Or))
}

/// Takes `>>`, `>` or `<`.
fn redirect_operator(text: &mut Cursor) -> Option<Access> {
    let operators = [
        (">>", Access::Append),
        (">", Access::Write),
        ("<", Access::Read),
    ];
    operators
        .into_iter()
        .find_map(|(operator, access)| text.eat(operator).then_some(access))
}

fn push_quoted(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Quoted(before)) => before.push_str(text),
        _ => parts.push(Part::Quoted(text.to_owned())),
    }
}

#[derive(Debug)]
pub(crate) enum Node {
    Simple(Simple),
    Redirected(Box<Node>, Vec<Redirect>),
    Sequence(Vec<Node>),
    /// Commands joined by `&&` and `||`.
    Chain(Box<Node>, Vec<(Link, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    /// `{ …; }`
    Group(Box<Node>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    /// Conditions with their bodies, then the `else`.
    If(Vec<(Node, Node)>, Box<Node>),
    /// Bodies of which one may run, or none.
    Case(Vec<Node>),
    /// `case`: a word, and the patterns that lead to each body.
    Match {
        word: Token,
        arms: Vec<(Vec<Token>, Node)>,
        /// Whether a body goes on into the next, as after `;&`.
        falls_through: bool,
    },
    For {
        name: String,
        items: Vec<Token>,
        body: Box<Node>,
    },
    /// A condition and a body.
    While(Box<Node>, Box<Node>),
    Function(String, Rc<Node>),
    /// Words that are expanded but not run, as in `[[ … ]]`.
    Test(Vec<Token>),
    /// Text that is parsed when it is reached: a PowerShell block, or what is between backticks.
    Script(String),
    /// A PowerShell expression, whose items are its output.
    Print(Vec<Token>),
    /// PowerShell's `$name = …`.
    Assign(String, Vec<Token>),
    Unreadable(GapKind, String),
}

impl Node {
    fn nothing() -> Self {
        Self::Sequence(Vec::new())
    }

    fn sequence(mut nodes: Vec<Node>) -> Self {
        match nodes.len() {
            1 => nodes.remove(0),
            _ => Self::Sequence(nodes),
        }
    }

    fn pipeline(mut stages: Vec<Node>) -> Self {
        match stages.len() {
            1 => stages.remove(0),
            _ => Self::Pipeline(stages),
        }
    }

    fn chain(first: Node, rest: Vec<(Link, Node)>) -> Self {
        if rest.is_empty() {
            first
        } else {
            Self::Chain(Box::new(first), rest)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Link {
    And,
    Or,
}

#[derive(Debug, Default)]
pub(crate) struct Simple {
    /// The address of its text, which tells its line.
    pub(crate) address: usize,
    /// Each reads `NAME=value`.
    pub(crate) assignments: Vec<Token>,
    pub(crate) words: Vec<Token>,
    pub(crate) redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(crate) enum Redirect {
    File {
        access: Access,
        target: Token,
        /// Whether it takes the place of standard input or output, rather than of errors.
        standard: bool,
    },
    /// A here-string, or a here-document, which is filled in when the reader gets to it.
    Text(Rc<OnceCell<Token>>),
    /// A copy of the descriptor that a word names.
    Copy(Token),
}

impl Redirect {
    pub(crate) fn reads(&self) -> bool {
        matches!(
            self,
            Self::File {
                access: Access::Read,
                ..
            }
        )
    }
}

/// A word before expansion.
#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub(crate) source: Arc<str>,
    pub(crate) parts: Vec<Part>,
}

impl Token {
    fn literal(text: &str) -> Self {
        Self {
            source: text.into(),
            parts: vec![Part::Quoted(text.to_owned())],
        }
    }

    /// A word that is one expansion, and is not split.
    fn expansion(kind: Expansion, source: &str) -> Self {
        let source: Arc<str> = source.into();
        let parts = vec![Part::Expansion {
            kind: Rc::new(kind),
            shown: Arc::clone(&source),
            quoted: true,
        }];
        Self { source, parts }
    }

    fn parameter(name: &str, source: &str) -> Self {
        let name = name.to_owned();
        Self::expansion(
            Expansion::Parameter {
                name,
                index: None,
                operator: None,
            },
            source,
        )
    }

    /// The script, if this is a `<(…)` or `>(…)`.
    pub(crate) fn process(&self) -> Option<&Node> {
        match &self.parts[..] {
            [Part::Expansion { kind, .. }] => match &**kind {
                Expansion::Process(script) => Some(script),
                _ => None,
            },
            _ => None,
        }
    }

    /// The `NAME`, `NAME+` or `NAME[index]` before the `=` of an assignment.
    pub(crate) fn assignment_target(&self) -> Option<&str> {
        let target = &self.source[..self.source.bytes().position(|byte| byte == b'=')?];
        let name = target.strip_suffix('+').unwrap_or(target);
        let name = match name.split_once('[') {
            Some((name, index)) if index.ends_with(']') => name,
            _ => name,
        };
        is_name(name).then_some(target)
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    /// Unquoted text, in which braces, `~` and wildcards act.
    Bare(String),
    Quoted(String),
    Expansion {
        kind: Rc<Expansion>,
        shown: Arc<str>,
        quoted: bool,
    },
    /// The `(a b)` of an assignment.
    Array(Vec<Token>),
    /// What narrows a glob in zsh, such as `(.)`, with its brackets.
    Qualifiers(String),
}

#[derive(Debug)]
pub(crate) enum Expansion {
    Parameter {
        name: String,
        index: Option<Vec<Part>>,
        operator: Option<Operator>,
    },
    Command(Node),
    Process(Node),
    /// A number, with the parts that must be expanded to get it.
    Number(Vec<Part>),
    /// A value that is not worked out, with the parts that must be expanded to get it.
    Opaque(Vec<Part>),
    /// The values of these parts, after zsh has changed them.
    Edited(Vec<Part>, Vec<Edit>),
}

/// A flag or a modifier of a parameter in zsh.
#[derive(Debug)]
pub(crate) enum Edit {
    /// `(@)`: the items stay apart within quotes.
    Items,
    /// `=`: split at blanks.
    Words,
    Split(String),
    Join(String),
    /// `~`: wildcards act.
    Glob,
    /// `^`: each item gets the text around the parameter.
    Each,
    /// The letter of `:h`, `:t` or one of their kin.
    Modifier(u8),
    Unknown,
}

/// What follows the name in `${name…}`.
#[derive(Debug)]
pub(crate) struct Operator {
    /// Such as `:-` or `%%`.
    pub(crate) symbol: &'static str,
    pub(crate) operand: Vec<Part>,
    /// The `b` of `${name/a/b}`.
    pub(crate) replacement: Vec<Part>,
}
