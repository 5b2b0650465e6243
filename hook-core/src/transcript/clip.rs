//! Shrinks a row of any size to valid JSON of a bounded size, piece by piece.

use std::mem;

/// How much of each end of a long string stays.
const END: usize = 32 << 10;
/// Past this size of the clipped row, lists lose their remaining items.
const LISTS: usize = 1 << 20;
/// Past this size, which takes an object with thousands of keys, the row is given up.
const ROW: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Clipper {
    row: Vec<u8>,
    /// The brackets that are open.
    open: Vec<u8>,
    /// The depth of the list whose remaining items are being dropped.
    dropping: Option<usize>,
    string: Option<Text>,
    given_up: bool,
}

/// A string that has begun. Its end is unknown, so the last two stretches of it are kept.
#[derive(Default)]
struct Text {
    head: Option<Vec<u8>>,
    previous: Vec<u8>,
    current: Vec<u8>,
    cut: bool,
    escape: Escape,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Escape {
    #[default]
    None,
    Begun,
    Digits(u8),
}

impl Clipper {
    pub(super) fn feed(&mut self, piece: &[u8]) {
        for &byte in piece {
            match &mut self.string {
                Some(text) if byte != b'"' || text.escape != Escape::None => text.push(byte),
                Some(_) => self.close_string(),
                None if self.given_up => return,
                None => self.structure(byte),
            }
        }
    }

    /// The clipped row, or nothing if it could not be kept small.
    pub(super) fn row(&self) -> &[u8] {
        if self.given_up { &[] } else { &self.row }
    }

    fn close_string(&mut self) {
        if let Some(text) = self.string.take().filter(|_| self.dropping.is_none()) {
            self.row.extend(text.head.unwrap_or_default());
            self.row.extend(if text.cut { " […] " } else { "" }.bytes());
            self.row.extend(text.previous);
            self.row.extend(text.current);
            self.row.push(b'"');
        }
    }

    fn structure(&mut self, byte: u8) {
        match byte {
            b'"' => self.string = Some(Text::default()),
            b'[' | b'{' => self.open.push(byte),
            b']' | b'}' => {
                self.dropping.take_if(|depth| *depth == self.open.len());
                self.open.pop();
            }
            b',' if self.row.len() > LISTS && self.open.last() == Some(&b'[') => {
                self.dropping.get_or_insert(self.open.len());
            }
            _ => {}
        }
        if self.dropping.is_none() {
            self.row.push(byte);
        }
        self.given_up = self.row.len() + self.open.len() > ROW;
    }
}

impl Text {
    fn push(&mut self, byte: u8) {
        // No character has more than four bytes, so a longer wait means that this is not UTF-8.
        let starts_character = byte & 0xC0 != 0x80 || self.current.len() > END + 8;
        if self.current.len() >= END && self.escape == Escape::None && starts_character {
            let stretch = mem::replace(&mut self.current, Vec::with_capacity(END + 16));
            if self.head.is_none() {
                self.head = Some(stretch);
            } else {
                self.cut = !mem::replace(&mut self.previous, stretch).is_empty();
            }
        }
        self.current.push(byte);
        self.escape = match (self.escape, byte) {
            (Escape::None, b'\\') => Escape::Begun,
            (Escape::Begun, b'u') => Escape::Digits(4),
            (Escape::Digits(left @ 2..), _) => Escape::Digits(left - 1),
            _ => Escape::None,
        };
    }
}
