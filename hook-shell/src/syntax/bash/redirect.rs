//! Reads a redirection.

use std::rc::Rc;

use super::Reader;
use crate::Access;
use crate::syntax::{Part, Redirect};

impl Reader<'_> {
    /// Takes a redirection, and says whether there was one.
    pub(super) fn redirect(&mut self, into: &mut Vec<Redirect>) -> Option<bool> {
        let rest = self.text.bytes();
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let length = match rest {
            [b'&', b'>', ..] => 1,
            [b'{', name @ ..] => match name.iter().take_while(in_name).count() {
                length @ 1.. if name.get(length) == Some(&b'}') => length + 2,
                _ => 0,
            },
            _ => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        };
        let (descriptor, rest) = rest.split_at(length);
        if !matches!(rest, [b'<' | b'>', ..])
            || rest.get(1) == Some(&b'(')
            || self.number_range().is_some()
        {
            return Some(false);
        }
        self.text.at += length;
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">"];
        let operator = operators
            .into_iter()
            .find(|operator| self.text.eat(operator))?;
        // zsh overwrites in spite of `noclobber` with `>!` as with `>|`, and has `>>&` for `&>>`.
        if self.is_zsh && operator.starts_with('>') {
            let _ = operator == ">>" && self.text.eat("&");
            let _ = self.text.eat("!") || self.text.eat("|");
        }
        self.skip();
        let mut target = self.word()?;
        let copies = target
            .source
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-');
        let accesses: &[Access] = match operator {
            "<<<" => {
                target.parts.push(Part::Quoted("\n".to_owned()));
                into.push(Redirect::Text(Rc::new(target.into())));
                return Some(true);
            }
            "<<" | "<<-" => {
                into.push(self.heredoc(&target, operator == "<<-"));
                return Some(true);
            }
            "<&" => &[],
            ">&" if copies || target.source.starts_with('$') => &[],
            "<" => &[Access::Read],
            "<>" => &[Access::Read, Access::Append],
            ">>" => &[Access::Append],
            _ => &[Access::Write],
        };
        if accesses.is_empty() && !copies {
            into.push(Redirect::Copy(target.clone()));
        }
        let standard = matches!(descriptor, b"" | b"0" | b"1" | b"&");
        into.extend(accesses.iter().map(|&access| Redirect::File {
            access,
            target: target.clone(),
            standard,
        }));
        Some(true)
    }
}
