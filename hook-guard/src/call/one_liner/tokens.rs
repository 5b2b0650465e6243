//! Splits code into names, strings and marks, which is all that these languages have in common.

use hook_shell::Language;

use Token::{Command, Mark, Name, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    /// Backticks in Perl, Ruby and PHP.
    Command(&'a str),
    Mark(char),
}

impl Token<'_> {
    /// Where it starts in the `code` that it was taken from. A mark does not tell.
    pub(crate) fn offset_in(self, code: &str) -> Option<usize> {
        match self {
            Name(text) | Text(text) | Command(text) => {
                Some(text.as_ptr().addr() - code.as_ptr().addr())
            }
            Mark(_) => None,
        }
    }
}

pub(crate) fn tokens<'a>(mut code: &'a str, language: Language) -> Vec<Token<'a>> {
    let is_script = language == Language::JavaScript;
    let comment = match language {
        _ if is_script => "//",
        Language::Python => "#",
        // Perl has `$#list`.
        _ => "# ",
    };
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let length = if code.starts_with(comment) {
            code.find('\n').unwrap_or(code.len())
        } else if matches!(language, Language::JavaScript | Language::Php) && code.starts_with("/*")
        {
            code.find("*/").map_or(code.len(), |end| end + "*/".len())
        } else if is_script
            && first == '/'
            && expects_value(tokens.last())
            && let Ok(end) = end_of(&code[1..], "/", true)
        {
            // A regular expression may hold a lone quote.
            end + "//".len()
        } else if let Some(rest) = ["qx(", "qx{", "%x(", "%x{"]
            .iter()
            .find_map(|start| code.strip_prefix(start))
            .filter(|_| matches!(language, Language::Perl | Language::Ruby))
        {
            let end = rest.find([')', '}']).unwrap_or(rest.len());
            tokens.push(Command(&rest[..end]));
            code.len().min(end + "qx()".len())
        } else if matches!(first, '"' | '\'' | '`') {
            let quote = ["\"\"\"", "'''"]
                .into_iter()
                .find(|triple| code.starts_with(triple))
                .unwrap_or(&code[..1]);
            let body = &code[quote.len()..];
            // An apostrophe in JSX, say, must not turn the rest of the file inside out.
            let is_short =
                matches!(quote, "'" | "\"") && (is_script || language == Language::Python);
            let (Ok(end) | Err(end)) = end_of(body, quote, is_short);
            tokens.push(if first == '`' && !is_script {
                Command(&body[..end])
            } else {
                Text(&body[..end])
            });
            quote.len()
                + end
                + if body[end..].starts_with(quote) {
                    quote.len()
                } else {
                    0
                }
        } else if is_name(first) {
            let end = code.find(|c| !is_name(c)).unwrap_or(code.len());
            tokens.push(Name(&code[..end]));
            end
        } else {
            tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Mark(first)));
            first.len_utf8()
        };
        code = &code[length..];
    }
    tokens
}

/// Where the first `closer` stands that is not escaped, or else where the search ended: at the end
/// of the text or, `in_one_line`, of the line.
fn end_of(text: &str, closer: &str, in_one_line: bool) -> Result<usize, usize> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '\n' if in_one_line => return Err(at),
            _ if text[at..].starts_with(closer) => return Ok(at),
            _ => {}
        }
    }
    Err(text.len())
}

/// Whether a slash after this token starts a regular expression, and is no division.
fn expects_value(last: Option<&Token>) -> bool {
    match last {
        Some(Mark(mark)) => !")]}<\\".contains(*mark),
        Some(token) => *token == Name("return"),
        None => true,
    }
}

/// The longest expression that is read, in tokens.
pub(super) const LONGEST: usize = 96;

/// The tokens up to the end of the statement, or to the bracket that closes around them.
pub(crate) fn expression<'a, 't>(tokens: &'t [Token<'a>], ends: &str) -> &'t [Token<'a>] {
    let tokens = &tokens[..tokens.len().min(LONGEST)];
    let mut depth = 0;
    let is_end = |token: &Token| {
        match token {
            Mark('(' | '[' | '{') => depth += 1,
            Mark(')' | ']' | '}') => depth -= 1,
            Mark(mark) => return depth == 0 && ends.contains(*mark),
            _ => {}
        }
        depth < 0
    };
    &tokens[..tokens.iter().position(is_end).unwrap_or(tokens.len())]
}
