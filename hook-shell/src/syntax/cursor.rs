//! A position in a script, which every reader moves along.

pub(super) struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub(super) fn address(&self) -> usize {
        self.rest().as_ptr().addr()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.bytes().first().copied()
    }

    /// The text from `start` up to here.
    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.bytes().starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Takes `keyword` in any letter case, unless it only starts a longer name.
    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self
            .bytes()
            .split_at_checked(keyword.len())
            .is_some_and(|(word, rest)| {
                let ends = rest.first().is_none_or(|next| b" \t\r\n({;".contains(next));
                ends && word.eq_ignore_ascii_case(keyword.as_bytes())
            });
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    pub(super) fn take_char(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        self.since(start)
    }

    pub(super) fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().find(|c| !test(c)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// Takes the rest of the line and its end, and returns the former.
    pub(super) fn take_line(&mut self) -> &'a str {
        let line = self.rest().split('\n').next().unwrap_or_default();
        self.at += line.len();
        self.eat("\n");
        line
    }

    /// Takes one character, and then all up to the next ASCII byte that is `special`.
    pub(super) fn run(&mut self, special: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.take_char();
        self.at += self
            .bytes()
            .iter()
            .position(|&byte| special(byte))
            .unwrap_or(self.bytes().len());
        self.since(start)
    }

    /// Takes the text up to `closer`, and `closer` too.
    pub(super) fn until(&mut self, closer: &str) -> Option<&'a str> {
        let text = match closer.as_bytes() {
            // Much the most common case, and cheaper than a search for a string.
            &[byte] => &self.rest()[..self.bytes().iter().position(|&next| next == byte)?],
            _ => self.rest().split_once(closer)?.0,
        };
        self.at += text.len() + closer.len();
        Some(text)
    }
}
