//! Here-documents, whose text comes only after the line that opens them.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Reader;
use crate::syntax::{Expansion, Part, Redirect, Token};

pub(super) struct Pending {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Token>>,
}

impl Reader<'_> {
    pub(super) fn heredoc(&mut self, delimiter: &Token, strips_tabs: bool) -> Redirect {
        let pieces = delimiter.parts.iter().map(|part| match part {
            Part::Bare(text) | Part::Quoted(text) | Part::Qualifiers(text) => text,
            Part::Expansion { shown, .. } => &**shown,
            Part::Array(_) => "",
        });
        let text = Rc::default();
        self.pending.push(Pending {
            delimiter: pieces.collect(),
            expands: !delimiter.source.contains(['\'', '"', '\\']),
            strips_tabs,
            text: Rc::clone(&text),
        });
        Redirect::Text(text)
    }

    /// Reads the documents that start here, just after a line end.
    pub(super) fn read_pending(&mut self) {
        for pending in std::mem::take(&mut self.pending) {
            let body = self.body(&pending);

            let parts = match pending.expands {
                true => self.nested(&body),
                false => Some(vec![Part::Quoted(body.clone())]),
            };
            pending.text.get_or_init(|| match parts {
                Some(parts) => Token {
                    source: pending.delimiter.into(),
                    parts,
                },
                None => Token::expansion(Expansion::Command(self.budget.fault(&body)), &body),
            });
        }
    }

    /// Takes the lines up to the delimiter, or to the end.
    fn body(&mut self, pending: &Pending) -> String {
        let mut body = String::new();
        while self.text.peek().is_some() {
            if pending.strips_tabs {
                self.text.take_while(|c| c == '\t');
            }
            // Bash lets the delimiter and the `)` of `$(cat <<EOF` share a line.
            let after = self.text.rest().strip_prefix(&pending.delimiter);
            if self.in_substitution && after.is_some_and(|after| after.starts_with(')')) {
                self.text.at += pending.delimiter.len();
                break;
            }
            let start = body.len();
            loop {
                let line = self.text.take_line();
                let backslashes = line.len() - line.trim_end_matches('\\').len();
                let continued = pending.expands && backslashes % 2 == 1;
                body.push_str(&line[..line.len() - usize::from(continued)]);
                if !continued {
                    break;
                }
            }
            if body[start..] == pending.delimiter {
                body.truncate(start);
                break;
            }
            body.push('\n');
        }
        body
    }
}
