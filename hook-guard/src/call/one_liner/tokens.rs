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
            let mut ends = body.match_indices(quote).map(|(at, _)| at);
            let end = ends
                .find(|&at| !body[..at].ends_with('\\'))
                .unwrap_or(body.len());
            tokens.push(if first == '`' && !is_script {
                Command(&body[..end])
            } else {
                Text(&body[..end])
            });
            code.len().min(end + 2 * quote.len())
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

/// The longest expression that is read, in tokens.
pub(super) const LONGEST: usize = 96;

/// The tokens up to the end of the statement, or to the bracket that closes around them.
pub(super) fn expression<'a, 't>(tokens: &'t [Token<'a>], ends: &str) -> &'t [Token<'a>] {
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
