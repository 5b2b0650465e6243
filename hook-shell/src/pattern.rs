//! Shell patterns. A glob crate cannot serve: quoting decides which `*` is a wildcard, and an
//! unknown part matches anything.

use crate::Word;

/// How far a bracket may be from its end, which keeps the search for that linear.
const LONGEST: usize = 256;

#[derive(Debug, PartialEq)]
enum Piece {
    Char(char),
    One,
    Many,
    Class { negated: bool, members: Vec<char> },
    Unknown,
}

pub(crate) struct Pattern {
    pieces: Vec<Piece>,
    takes_hidden: bool,
}

impl Pattern {
    pub(crate) fn new(word: &Word) -> Self {
        let text = word.text();
        let mut pieces = Vec::new();
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let rest = &text[at + c.len_utf8()..];
            let (piece, length) = match (word.hole_at(at), c) {
                (Some(hole), _) => (Piece::Unknown, hole.span.end - at),
                _ if !word.is_wild_at(at) => (Piece::Char(c), c.len_utf8()),
                _ if let Some(length) = word.deep_glob_at(at) => (Piece::Unknown, length),
                // An extended glob is taken at its widest.
                _ if rest.starts_with('(') => (
                    Piece::Many,
                    rest.bytes()
                        .take(LONGEST)
                        .position(|byte| byte == b')')
                        .map_or(1, |end| end + 2),
                ),
                (_, '?') => (Piece::One, 1),
                (_, '[') => class(rest).unwrap_or((Piece::Char('['), 1)),
                _ => (Piece::Many, 1),
            };
            pieces.push(piece);
            at += length;
        }
        let takes_hidden = word.globbing.takes_hidden;
        Self {
            pieces,
            takes_hidden,
        }
    }

    pub(crate) fn make_lowercase(&mut self) {
        for piece in &mut self.pieces {
            match piece {
                Piece::Char(c) => c.make_ascii_lowercase(),
                Piece::Class { members, .. } => {
                    members.iter_mut().for_each(char::make_ascii_lowercase);
                }
                _ => {}
            }
        }
    }

    /// Matches as file names do: no wildcard takes a `/` or the dot that starts a name.
    pub(crate) fn matches_path(&self, text: &str) -> bool {
        self.matching_prefixes(text, true).last() == Some(&text.len())
    }

    /// The lengths of the prefixes of `text` that match, shortest first.
    pub(crate) fn matching_prefixes(&self, text: &str, as_path: bool) -> Vec<usize> {
        let mut reached = vec![false; self.pieces.len() + 1];
        let mut next = reached.clone();
        let mut lengths = Vec::new();
        let mut starts_name = true;
        reached[0] = true;
        for (at, c) in text.char_indices().chain([(text.len(), '\0')]) {
            let hidden = as_path && starts_name && c == '.' && !self.takes_hidden;
            let open = !(hidden || as_path && c == '/');
            next.fill(false);
            for (index, piece) in self.pieces.iter().enumerate() {
                if !reached[index] {
                    continue;
                }
                match piece {
                    Piece::Char(wanted) => next[index + 1] |= *wanted == c,
                    Piece::One => next[index + 1] |= open,
                    Piece::Class { negated, members } => {
                        next[index + 1] |= open && holds(members, c) != *negated;
                    }
                    Piece::Many => {
                        next[index] |= open;
                        reached[index + 1] |= !hidden;
                    }
                    Piece::Unknown => {
                        next[index] = true;
                        reached[index + 1] = true;
                    }
                }
            }
            if reached[self.pieces.len()] {
                lengths.push(at);
            }
            if !next.contains(&true) {
                break;
            }
            std::mem::swap(&mut reached, &mut next);
            starts_name = c == '/';
        }
        lengths
    }
}

/// Reads what follows a `[`, and says how long the whole class is.
fn class(rest: &str) -> Option<(Piece, usize)> {
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let body = rest.strip_prefix(['!', '^']).unwrap_or(rest);
    let negated = body.len() < rest.len();
    // A named class, such as `[[:alpha:]]`, is taken at its widest.
    if body.starts_with("[:") {
        return Some((Piece::One, rest.find(":]]")? + 4));
    }
    let (end, _) = body.char_indices().skip(1).find(|&(_, c)| c == ']')?;
    let members = body[..end].chars().collect();
    Some((
        Piece::Class { negated, members },
        end + 2 + usize::from(negated),
    ))
}

fn holds(mut members: &[char], c: char) -> bool {
    loop {
        members = match members {
            [] => return false,
            [low, '-', high, ..] if (*low..=*high).contains(&c) => return true,
            [_, '-', _, rest @ ..] => rest,
            [member, ..] if *member == c => return true,
            [_, rest @ ..] => rest,
        };
    }
}
