//! A short cut for lists and pipes of simple commands, which is what agents mostly run.
//!
//! Paging in the full grammar costs more than the rest of a guard call. This gives up at the first
//! thing that it does not know, and a test holds its trees equal to the grammar's.

use super::cursor::Cursor;
use super::lexer::Lexer;
use super::{Node, Redirect, Simple, Token};

pub(super) fn parse(text: &str) -> Option<Node> {
    let text = &mut Cursor::new(text);
    let mut nodes = Vec::new();
    loop {
        skip(text, b" \t\n");
        if text.peek().is_none() {
            return Some(Node::sequence(nodes));
        }
        nodes.push(chain(text)?);
        if !(text.eat(";") || text.eat("\n") || text.peek().is_none()) {
            return None;
        }
    }
}

/// Skips `blanks`, line continuations and comments.
fn skip(text: &mut Cursor, blanks: &[u8]) {
    loop {
        text.at += match text.bytes() {
            [b'\\', b'\n', ..] => 2,
            [b'#', rest @ ..] => 1 + rest.iter().take_while(|&&byte| byte != b'\n').count(),
            [byte, ..] if blanks.contains(byte) => 1,
            _ => return,
        };
    }
}

fn chain(text: &mut Cursor) -> Option<Node> {
    let first = pipeline(text)?;
    let mut rest = Vec::new();
    while let Some(link) = super::link(text) {
        rest.push((link, pipeline(text)?));
    }
    Some(Node::chain(first, rest))
}

fn pipeline(text: &mut Cursor) -> Option<Node> {
    let mut stages = vec![simple(text)?];
    while !text.bytes().starts_with(b"||") && text.eat("|") {
        stages.push(simple(text)?);
    }
    Some(Node::pipeline(stages))
}

fn simple(text: &mut Cursor) -> Option<Node> {
    let mut simple = Simple::default();
    skip(text, b" \t\n");
    let start = text.at;
    while !matches!(text.peek(), None | Some(b'\n' | b';' | b'|' | b'&')) {
        if matches!(
            text.bytes(),
            [b'<' | b'>', ..] | [b'0'..=b'9', b'<' | b'>', ..]
        ) {
            redirect(text, &mut simple.redirects)?;
        } else {
            let token = word(text)?;
            if !simple.words.is_empty() {
                simple.words.push(token);
            } else if token.assignment_target().is_some() {
                simple.assignments.push(token);
            } else if needs_grammar(&token.source) {
                return None;
            } else {
                simple.words.push(token);
            }
        }
        skip(text, b" \t");
    }
    (text.at > start).then_some(Node::Simple(simple))
}

/// Whether a command's first word is reserved, or may be once its lines or brackets are joined.
fn needs_grammar(name: &str) -> bool {
    match name {
        "!" | "]]" | "{" | "}" | "case" | "coproc" | "do" | "done" | "elif" | "else" | "esac"
        | "fi" | "for" | "function" | "if" | "in" | "select" | "then" | "time" | "until"
        | "while" => true,
        "[" => false,
        _ => name.bytes().any(|byte| byte == b'[' || byte == b'\n'),
    }
}

fn redirect(text: &mut Cursor, into: &mut Vec<Redirect>) -> Option<()> {
    let standard = !text.eat("2");
    if let [b'>', b'&', b'1' | b'2', rest @ ..] = text.bytes() {
        text.at += 3;
        return rest
            .first()
            .is_none_or(|next| b" \t\n;|&".contains(next))
            .then_some(());
    }
    let access = super::redirect_operator(text)?;
    skip(text, b" \t");
    let target = word(text)?;
    into.push(Redirect::File {
        access,
        target,
        standard,
    });
    Some(())
}

fn word(text: &mut Cursor) -> Option<Token> {
    let mut lexer = Lexer::new(text.text, text.at, &[]);
    let token = lexer.word(|byte| b" \t\n;&|<>()".contains(&byte))?;
    text.at = lexer.text.at;
    // Finding the end of a substitution takes the grammar, and so does `10>` or `{fd}>`.
    let hard = token.source.as_bytes().windows(2).any(|pair| pair == b"$(")
        || matches!(text.peek(), Some(b'(' | b')' | b'<' | b'>'));
    (!token.source.is_empty() && !hard).then_some(token)
}
