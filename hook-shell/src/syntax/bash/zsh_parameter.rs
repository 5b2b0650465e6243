//! The flags, subscripts and modifiers of a parameter in zsh.

use std::rc::Rc;

use super::Reader;
use crate::syntax::{Edit, Expansion, Part};

impl Reader<'_> {
    /// Whether `$=name`, `$~name` or one of their kin starts here.
    pub(super) fn at_flagged_parameter(&self) -> bool {
        self.is_zsh
            && matches!(self.text.bytes(), [b'$', b'=' | b'~' | b'^' | b'+' | b'#', next, ..]
                if next.is_ascii_alphabetic() || *next == b'_')
    }

    /// Reads a parameter from after its `$` or, if it `has_braces`, from after its `${`.
    pub(super) fn zsh_parameter(&mut self, quoted: bool, has_braces: bool) -> Option<Expansion> {
        let start = self.text.at;
        let mut edits = if has_braces {
            self.flags()?
        } else {
            Vec::new()
        };
        loop {
            edits.push(match self.text.peek() {
                Some(b'=') => Edit::Words,
                Some(b'~') => Edit::Glob,
                Some(b'^') => Edit::Each,
                _ => break,
            });
            self.text.at += 1;
        }
        let mut inner = Vec::new();
        let mut modifiers = Vec::new();
        match self.text.bytes() {
            [b'+' | b'#', next, ..] if next.is_ascii_alphabetic() && !has_braces => {
                self.text.at += 1;
                self.name(1);
                return Some(Expansion::Number(Vec::new()));
            }
            [b'$', b'{' | b'(', ..] | [b'"', ..] if has_braces => {
                self.unquoted(|byte| !matches!(byte, b'$' | b'"'), &mut inner)?;
                modifiers = self.modifiers();
                let before = self.text.at;
                self.unquoted(|byte| byte == b'}', &mut inner)?;
                edits.extend((self.text.at > before).then_some(Edit::Unknown));
            }
            _ => {
                let mut kind = self.subscripted(quoted, has_braces, &mut modifiers)?;
                if let Expansion::Parameter { name, index, .. } = &mut kind
                    && index.is_none()
                    && name != "@"
                {
                    // A name alone stands for all its items, which quotes join.
                    let is_list = |edit: &Edit| matches!(edit, Edit::Items | Edit::Join(_));
                    let joins = quoted && !edits.iter().any(is_list);
                    *index = Some(vec![Part::Bare(if joins { "*" } else { "@" }.to_owned())]);
                }
                if edits.is_empty() && modifiers.is_empty() {
                    return Some(kind);
                }
                let shown = format!("${}", self.text.since(start)).into();
                inner.push(Part::Expansion {
                    kind: Rc::new(kind),
                    shown,
                    quoted: true,
                });
            }
        }
        modifiers.append(&mut edits);
        Some(Expansion::Edited(inner, modifiers))
    }

    /// A name, its subscript and its modifiers, or else whatever Bash would read in braces.
    fn subscripted(
        &mut self,
        quoted: bool,
        has_braces: bool,
        modifiers: &mut Vec<Edit>,
    ) -> Option<Expansion> {
        let start = self.text.at;
        let name = self.name(usize::MAX).to_owned();
        let rest = self.text.rest().strip_prefix('[');
        let subscript = rest.and_then(|rest| {
            let end = rest
                .bytes()
                .take(64)
                .position(|byte| matches!(byte, b']' | b' ' | b'"' | b'}'))?;
            rest[end..].starts_with(']').then(|| &rest[..end])
        });
        self.text.at += subscript.map_or(0, |subscript| subscript.len() + 2);
        *modifiers = self.modifiers();
        if has_braces && self.text.peek() != Some(b'}') {
            modifiers.clear();
            self.text.at = start;
            return self.braced(quoted);
        }
        let index = match subscript {
            Some("*") if !quoted => None,
            Some(subscript) => Some(self.nested(subscript)?),
            None => None,
        };
        Some(Expansion::Parameter {
            name,
            index,
            operator: None,
        })
    }

    /// As in `$file:t:r`.
    fn modifiers(&mut self) -> Vec<Edit> {
        let mut modifiers = Vec::new();
        while let [b':', letter, ..] = self.text.bytes()
            && b"htreaAPul".contains(letter)
        {
            modifiers.push(Edit::Modifier(*letter));
            self.text.at += 2;
        }
        modifiers
    }

    /// As in `${(f)text}` or `${(j:,:)list}`.
    fn flags(&mut self) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        if !self.text.eat("(") {
            return Some(edits);
        }
        loop {
            self.budget.spend(crate::limits::PART_COST)?;
            let flag = self.text.take_char();
            let mut argument = || {
                let closer = match self.text.take_char() {
                    "" => return None,
                    "(" => ")",
                    "[" => "]",
                    "{" => "}",
                    "<" => ">",
                    opener => opener,
                };
                self.text.until(closer).map(str::to_owned)
            };
            edits.push(match flag {
                "" => return None,
                ")" => return Some(edits),
                "@" => Edit::Items,
                "f" => Edit::Split("\n".to_owned()),
                "s" => Edit::Split(argument()?),
                "F" => Edit::Join("\n".to_owned()),
                "j" => Edit::Join(argument()?),
                "U" => Edit::Modifier(b'u'),
                "L" => Edit::Modifier(b'l'),
                _ => Edit::Unknown,
            });
        }
    }
}
