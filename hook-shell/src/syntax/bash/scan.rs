//! Looks ahead in the text of a word, before it is taken apart.

use crate::limits;
use crate::syntax::is_name;

/// Whether `expression` starts as `git push` or `rm -rf x` does. That is no arithmetic, and `sh`
/// runs it in subshells.
pub(super) fn reads_as_command(expression: &str) -> bool {
    let mut words = expression.trim_start_matches(['(', ' ']).split(' ');
    let is_word = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    words.next().is_some_and(is_name)
        && words.next().is_some_and(|next| {
            is_word(next)
                || is_word(next.trim_start_matches('-'))
                    && words.next().is_some_and(|last| !last.is_empty())
        })
}

pub(super) fn find_unescaped(bytes: &[u8], wanted: u8) -> Option<usize> {
    let mut at = 0;
    while *bytes.get(at)? != wanted {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

/// The offset of the `)` that closes a parenthesis opened just before `bytes`.
pub(super) fn closing(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            b'\'' => at += 1 + bytes[at + 1..].iter().position(|&byte| byte == b'\'')?,
            quote @ (b'"' | b'`') => at += 1 + find_unescaped(&bytes[at + 1..], quote)?,
            b'(' if depth == limits::DEPTH => return None,
            b'(' => depth += 1,
            b')' if depth == 0 => return Some(at),
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Removes the one level of escaping that backticks add.
pub(super) fn backtick_body(text: &str, quoted: bool) -> String {
    let mut body = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = |next: &char| c == '\\' && ("$`\\".contains(*next) || quoted && *next == '"');
        body.push(chars.next_if(escaped).unwrap_or(c));
    }
    body
}
