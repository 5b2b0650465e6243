//! A hook's code, as the checks that read it need it: in a known language, and without comments.

use std::sync::LazyLock;

use hook_shell::{Analysis, Context, Interpreter, Language, analyze};
use regex_lite::{Captures, Regex};

use super::line::Need;
use super::script;

/// A hook's command line, a script that it starts, or the code after `python -c`.
pub struct Source {
    pub language: Language,
    text: String,
    /// Comments and docstrings are blanks here. Every line keeps its number.
    pub code: String,
    /// The same with the insides of strings as blanks too. Every byte keeps its place.
    pub skeleton: String,
}

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

/// A comment is the first group, and anything else is a string.
fn comments_and_strings(language: Language) -> &'static Regex {
    const STRING: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#;
    const LONG: &str = r#""""(?s:.*?)"""|'''(?s:.*?)'''"#;
    static PYTHON: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!(r"(?m)(#.*|^[ \t]*r?(?:{LONG}))|{LONG}|{STRING}")));
    static JAVASCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(
            r"(?m)(^#!.*|//.*|/\*(?s:.*?)\*/)|`[^`]*`|{STRING}"
        ))
    });
    static SHELL: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?m)((?:^|[ \t])#.*)|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"#));
    match language {
        Language::Python => &PYTHON,
        Language::JavaScript => &JAVASCRIPT,
        _ => &SHELL,
    }
}

impl Source {
    pub fn new(language: Language, text: &str) -> Self {
        let blank = |text: &str| -> String {
            let bytes = text.bytes();
            bytes
                .map(|it| if it == b'\n' { '\n' } else { ' ' })
                .collect()
        };
        let without = |strings: bool| {
            let replace = |found: &Captures| match (found.get(1), &found[0]) {
                (Some(_), comment) => blank(comment),
                (None, string) if strings => format!("\"{}\"", blank(&string[1..string.len() - 1])),
                (None, string) => string.to_owned(),
            };
            comments_and_strings(language)
                .replace_all(text, replace)
                .into_owned()
        };
        Self {
            language,
            text: text.to_owned(),
            code: without(false),
            skeleton: without(true),
        }
    }

    /// `None` for a compiled program.
    pub fn of_script(need: &Need) -> Option<Self> {
        let text = script::head(need.file.as_ref()?)?;
        let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let named = shebang.unwrap_or_default().split([' ', '/']);
        let mut readers = need.reader.as_deref().into_iter().chain(named);
        let language = (readers
            .find_map(Interpreter::named)
            .map(Interpreter::language))
        .or_else(|| Language::of_file(&need.name));
        Some(Self::new(language.unwrap_or(Language::Shell), &text))
    }

    /// What it would run, if it is for a shell.
    pub fn commands(&self) -> Option<Analysis> {
        (self.language == Language::Shell).then(|| analyze(&self.text, &Context::new("/")))
    }
}

/// All of the code as one text.
pub fn joined(sources: &[Source]) -> String {
    Vec::from_iter(sources.iter().map(|source| &*source.code)).join("\n")
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines that open the blocks around the last line of `code`, innermost first. This goes by
/// indentation, which JavaScript has by custom.
pub fn enclosing(code: &str) -> impl Iterator<Item = &str> {
    let mut lines = code.rsplit('\n');
    let mut depth = indent(lines.next().unwrap_or_default());
    lines.filter(move |line| {
        let opens = !line.trim().is_empty() && indent(line) < depth;
        if opens {
            depth = indent(line);
        }
        opens
    })
}
