//! Unquoted text, and the home folder that a `~` at its start stands for.

use super::Walk;
use crate::{Dialect, Word};

impl Walk<'_> {
    /// Unquoted text, in which wildcards act, and `~` if it `starts` the word.
    pub(super) fn bare_text(&mut self, text: &str, starts: bool, ends: bool) -> Word {
        // Bash also expands the `~` of an argument that looks like an assignment, as in `of=~/x`.
        let name = text
            .split_once("=~")
            .filter(|(name, _)| crate::syntax::is_name(name) && !self.state.is_zsh);
        let (before, text) = text.split_at(name.map_or(0, |(name, _)| name.len() + 1));
        match self.tilde(text, ends).filter(|_| starts) {
            Some((home, rest)) => {
                let mut word = Word::from(before);
                word.push(&home);
                word.push(&self.literal(rest).into_pattern());
                word
            }
            None if before.is_empty() => self.literal(text).into_pattern(),
            None => self.literal(&format!("{before}{text}")).into_pattern(),
        }
    }

    /// The directory that a leading `~` or `~user` stands for, and the text after it.
    pub(super) fn tilde<'t>(&mut self, text: &'t str, ends: bool) -> Option<(Word, &'t str)> {
        let after = text
            .strip_prefix('~')
            .filter(|_| self.state.dialect != Dialect::Cmd)?;
        let end = after.find(['/', '\\']).or(ends.then_some(after.len()))?;
        let (user, rest) = after.split_at(end);
        let name = match user {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            _ if user.contains(|c: char| !c.is_alphanumeric() && !"._-".contains(c)) => {
                return None;
            }
            _ => return Some((self.home_of(user), rest)),
        };
        let value = self
            .variable(name)
            .and_then(|values| values.first().cloned());
        Some((value.unwrap_or_else(|| Word::variable(&text[..=end])), rest))
    }

    /// Another user's home is taken to lie beside this one's, if there is such a directory.
    fn home_of(&self, user: &str) -> Word {
        let beside = self.home().map(|home| home.with_file_name(user));
        let candidates = beside
            .into_iter()
            .flat_map(|beside| [beside, std::path::Path::new("/home").join(user)]);
        let root = (user == "root").then(|| "/root".into());
        match root
            .into_iter()
            .chain(candidates.filter(|dir| dir.is_dir()))
            .next()
        {
            Some(dir) => Word::from_path(&dir),
            None => Word::variable(&format!("~{user}")),
        }
    }
}
