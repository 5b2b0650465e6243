//! Where zsh works a word or a builtin out in another way than Bash.

use super::{Failure, Walk};
use crate::syntax::Edit;
use crate::{Invocation, Word, limits};

impl Walk<'_> {
    /// Applies the flags and modifiers of a parameter. `None` if the result is not known.
    pub(super) fn edited(&mut self, mut values: Vec<Word>, edits: &[Edit]) -> Option<Vec<Word>> {
        for edit in edits {
            let size = values
                .iter()
                .map(|value| value.text().len() + limits::PART_COST);
            self.spend(size.sum::<usize>() * 2).then_some(())?;
            let pieces = |separates: &dyn Fn(char) -> bool| {
                let pieces = values.iter().flat_map(|value| value.split(separates));
                pieces.filter(|piece| !piece.is_empty()).collect()
            };
            values = match edit {
                Edit::Items | Edit::Each => values,
                Edit::Words => pieces(&char::is_whitespace),
                Edit::Split(at) if at.chars().count() == 1 => pieces(&|c| at.contains(c)),
                Edit::Join(with) if self.spend(with.len() * values.len()) => {
                    vec![Word::join(&values, with)]
                }
                Edit::Glob => values.into_iter().map(Word::into_pattern).collect(),
                Edit::Modifier(letter) => {
                    let modified = values.iter().map(|value| self.modified(value, *letter));
                    modified.collect::<Option<_>>()?
                }
                Edit::Split(_) | Edit::Join(_) | Edit::Unknown => return None,
            };
        }
        Some(values)
    }

    fn modified(&mut self, value: &Word, letter: u8) -> Option<Word> {
        let text = value.known()?;
        let head_and_tail = text.trim_end_matches('/').rsplit_once('/');
        let root_and_extension = text.rsplit_once('.').filter(|(_, end)| !end.contains('/'));
        Some(match letter {
            b'h' => match head_and_tail {
                Some((head, _)) if !head.is_empty() => head.into(),
                _ => if text.starts_with('/') { "/" } else { "." }.into(),
            },
            b't' => head_and_tail
                .map_or(text.trim_end_matches('/'), |(_, tail)| tail)
                .into(),
            b'r' => root_and_extension.map_or(text, |(root, _)| root).into(),
            b'e' => root_and_extension.map_or("", |(_, end)| end).into(),
            b'u' => text.to_uppercase().into(),
            b'l' => text.to_lowercase().into(),
            b'a' => Word::from_path(&self.state.place.lexical(value)?),
            _ => self.real_path(value)?,
        })
    }

    /// Follows `run` if it sets how words expand, or is a modifier that stands before a command.
    pub(super) fn zsh_builtin(&mut self, run: &Invocation, index: usize) -> Option<Failure> {
        match (run.name.known()?, &run.args[..]) {
            (name @ ("noglob" | "nocorrect" | "-"), words) => {
                let words = words.iter().cloned();
                let words = match name {
                    "noglob" => words.map(Word::into_literal).collect(),
                    _ => words.collect(),
                };
                return Some(self.within(index, |walk| walk.call(words, Vec::new())));
            }
            // `=rm` is the path of the program `rm`.
            (name, words) if name.len() > 1 && name.starts_with('=') => {
                let words = [&[name[1..].into()], words].concat();
                return Some(self.within(index, |walk| walk.call(words, Vec::new())));
            }
            (name @ ("setopt" | "unsetopt"), options) => {
                for option in options {
                    let option = option.text().replace('_', "").to_ascii_lowercase();
                    let plain = option.strip_prefix("no").unwrap_or(&option);
                    self.set_option(plain, (name == "setopt") == (plain == option));
                }
            }
            ("emulate", [.., shell]) => self.state.splits_parameters = shell != "zsh",
            ("set", [flag, name, items @ ..]) if flag == "-A" => {
                self.assign(name.known()?, items.to_vec());
            }
            _ => return None,
        }
        Some(self.state.never())
    }

    /// An option of `setopt`, or of Bash's `shopt`.
    pub(super) fn set_option(&mut self, name: &str, on: bool) {
        let state = &mut self.state;
        match name {
            "globstar" => state.globbing.is_deep = on,
            "globdots" | "dotglob" => state.globbing.takes_hidden = on,
            "shwordsplit" => state.splits_parameters = on,
            "extendedglob" => state.has_extended_globs = on,
            "errexit" => state.exits_on_error = on,
            _ => {}
        }
    }
}

/// The items that a subscript such as `2`, `-1` or `1,3` picks. They count from 1. One item alone
/// may be a string, whose subscripts pick letters, so that is not known.
pub(super) fn picked(items: &[Word], subscript: &str) -> Option<Vec<Word>> {
    if items.len() == 1 || items.iter().any(|item| item.known().is_none()) {
        return None;
    }
    let position = |text: &str| match text.trim().parse::<isize>().ok()? {
        from_end @ ..0 => Some((items.len() + 1).saturating_add_signed(from_end)),
        from_start => Some(from_start.unsigned_abs()),
    };
    let (first, last) = subscript.split_once(',').unwrap_or((subscript, subscript));
    let range = position(first)?.saturating_sub(1)..position(last)?.min(items.len());
    Some(items.get(range).unwrap_or_default().to_vec())
}

/// A pattern of `extendedglob` at its widest: `^a` and `*~a` both stand for `*`.
pub(super) fn without_exclusions(pattern: &str) -> String {
    let split = pattern
        .split_once('~')
        .filter(|(kept, _)| kept.contains(['*', '^']));
    let names = split.map_or(pattern, |(kept, _)| kept).split('/');
    let names = names.map(|name| if name.starts_with('^') { "*" } else { name });
    names.collect::<Vec<_>>().join("/")
}

/// Applies qualifiers such as `(.D)`. Those that go by size, age or order are taken at their widest.
pub(super) fn qualify(word: &mut Word, qualifiers: &str) {
    let is_plain = !qualifiers.contains(['^', ',', ':', '\'', '"']);
    word.globbing.takes_hidden |= qualifiers.contains('D');
    word.globbing.is_for_files |= is_plain && qualifiers.contains('.');
    word.globbing.is_for_folders |= is_plain && qualifiers.contains('/');
}
