//! The command lines of the programs that a program starts.

use hook_shell::Language;

use super::calls::Reader;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::expression;

impl<'a> Reader<'a> {
    /// The command that a call starts: one line, or a program with its words.
    pub(super) fn command(
        &self,
        name: &str,
        before: &[Token],
        mut arguments: &[Token<'a>],
    ) -> Option<String> {
        let is_method = matches!(before.last(), Some(Mark('.')));
        let of_processes = matches!(
            before,
            [
                ..,
                Name("subprocess" | "sp" | "os" | "cp" | "child_process") | Mark(')'),
                Mark('.')
            ]
        );
        // Under another name, `subprocess` is known by what it is given.
        let of_processes = of_processes
            || self.language == Language::Python
                && (arguments.contains(&Name("shell")) || arguments.first() == Some(&Mark('[')));
        if is_method && !of_processes && matches!(name, "run" | "call" | "exec" | "execute") {
            return None;
        }
        let first = expression(arguments, ",");
        if let [Name(_)] = first
            && let Some(lines) = self.paths.of(first).filter(|word| is_whole_line(word))
        {
            return Some(format!("for line in {lines}; do eval \"$line\"; done"));
        }
        let start = expression(first, "+%");
        if let [Text(text)] | [Name("f" | "r"), Text(text)] = *start
            && (text.contains(' ') || arguments.len() == 1)
        {
            let plain = |text: &str| text.replace("\\\"", "\"").replace("\\'", "'");
            let is_template =
                start[0] == Name("f") || self.language == Language::Ruby && text.contains("#{");
            return Some(match &first[start.len()..] {
                _ if self.language == Language::JavaScript && text.contains("${") => {
                    self.paths.interpolated(text, plain)
                }
                _ if is_template => self.paths.filled(text, plain),
                [Mark('+'), added @ ..] => plain(text) + &self.paths.or_unknown(added),
                [Mark('%'), value @ ..] => plain(text).replace("%s", &self.paths.or_unknown(value)),
                _ => plain(text),
            });
        }
        let mut words = Vec::new();
        while let [first, rest @ ..] = arguments {
            let word = expression(arguments, ",");
            arguments = match first {
                Mark('[' | ']' | ',') => rest,
                // What follows is options, such as `check=True`.
                _ if word.is_empty() || word.contains(&Mark('=')) || *first == Mark('{') => break,
                _ => {
                    let known = self.paths.of(word);
                    // A command whose program is not spelled out is left alone.
                    words.push(
                        known.or_else(|| (!words.is_empty()).then(|| "\"$word\"".to_owned()))?,
                    );
                    &arguments[word.len()..]
                }
            };
        }
        Some(words.join(" "))
    }
}

/// Whether a variable's shell word holds a program with its arguments, rather than a path.
fn is_whole_line(word: &str) -> bool {
    let text = word.trim_start_matches('{').strip_prefix('\'');
    let first = text.and_then(|text| text.split('\'').next());
    first.is_some_and(|first| first.contains(' ') && !first.starts_with('/'))
}
