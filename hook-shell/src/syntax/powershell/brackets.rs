//! Finds where a PowerShell bracket closes.

use crate::syntax::Budget;
use crate::syntax::cursor::Cursor;

/// Takes the bracket that opens at `text`, and returns what is inside.
pub(super) fn inside<'a>(text: &mut Cursor<'a>, budget: &Budget) -> Option<&'a str> {
    let mut scan = Cursor { ..*text };
    let mut closers = Vec::new();
    loop {
        let (byte, in_string) = (scan.peek()?, closers.last() == Some(&b'"'));
        let starts_word = scan.text[..scan.at].ends_with([' ', '\t', '\n', ';', '{', '(']);
        scan.take_char();
        match byte {
            b'`' => _ = scan.take_char(),
            _ if closers.last() == Some(&byte) => _ = closers.pop(),
            b'$' if scan.eat("(") => closers.push(b')'),
            _ if in_string => {}
            b'(' => closers.push(b')'),
            b'{' => closers.push(b'}'),
            b'[' if closers.last().is_none_or(|closer| *closer == b']') => closers.push(b']'),
            b'"' => closers.push(b'"'),
            b'\'' => _ = scan.until("'")?,
            b'@' if scan.eat("'\n") || scan.eat("'\r\n") => _ = scan.until("\n'@")?,
            b'@' if scan.eat("\"\n") || scan.eat("\"\r\n") => _ = scan.until("\n\"@")?,
            b'<' if scan.eat("#") => _ = scan.until("#>")?,
            b'#' if starts_word => _ = scan.until("\n")?,
            _ => {}
        }
        budget.allows(closers.len())?;
        if closers.is_empty() {
            let body = scan.text.get(text.at + 1..scan.at - 1)?;
            text.at = scan.at;
            return Some(body);
        }
    }
}
