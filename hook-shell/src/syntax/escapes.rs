//! The backslash escapes of `$'…'`, `printf` and `echo -e`.

pub(crate) fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (c, length) = escape(after).unwrap_or(('\\', 0));
        plain.push(c);
        rest = &after[length..];
    }
    plain + rest
}

/// The character that the text after a backslash stands for, and how much of the text that takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = text[skip..].chars().take(most);
        let end = skip + digits.take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&text[skip..end], radix).ok()?;
        Some((char::from_u32(code)?, end))
    };
    let c = match text.chars().next()? {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        c @ ('\\' | '\'' | '"' | '?') => c,
        'x' => return number(1, 16, 2),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        _ => return number(0, 8, 3),
    };
    Some((c, 1))
}
