//! Follows what the variables of a program hold: assignments, loops and parameters.

use hook_shell::Language;

use super::calls::Reader;
use super::functions;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{LONGEST, expression};

impl<'a> Reader<'a> {
    /// Takes note of the variables that get a value at the start of `tokens`.
    pub(super) fn bind(&mut self, before: &[Token<'a>], tokens: &[Token<'a>]) {
        if let Some((function, parameters)) = functions::defined(tokens) {
            self.function = parameters.first().map(|first| (function, *first));
            for (at, name) in parameters.into_iter().enumerate() {
                self.paths.assign(name, self.given.to(function, at, name));
                self.apart.remove(name);
            }
            return;
        }
        match tokens {
            [Name(name), Mark('='), value @ ..] if !matches!(value, [Mark('=' | '>'), ..]) => {
                self.assign(before, name, expression(value, ";\n,"));
            }
            [Name(name), Mark('('), rest @ ..]
                if self.is_file && !matches!(before, [.., Name("def" | "function")]) =>
            {
                let arguments = expression(rest, "");
                self.given.note(name, arguments, &self.paths);
                self.note_starter(name, before, arguments);
            }
            _ => {}
        }
        match tokens {
            [Name("for"), ..] => self.bind_loop(tokens),
            // A comprehension uses its variable before it binds it.
            [Mark('['), Name(_), Mark('.' | '('), ..] if self.language == Language::Python => {
                let inside = expression(&tokens[1..], "");
                let start = inside.iter().position(|token| *token == Name("for"));
                self.bind_loop(&inside[start.unwrap_or(inside.len())..]);
            }
            [Name("with"), rest @ ..] => {
                if let [value @ .., Name("as"), Name(name)] = expression(rest, ":,") {
                    let word = self.paths.of(value);
                    self.paths.assign(name, word);
                }
            }
            [
                Name("forEach" | "map"),
                Mark('('),
                Name(name),
                Mark('='),
                ..,
            ]
            | [
                Name("forEach" | "map"),
                Mark('('),
                Mark('('),
                Name(name),
                ..,
            ]
            | [Name("each"), Mark('{'), Mark('|'), Name(name), ..] => {
                let items = self.paths.receiver(before);
                self.paths.assign(name, items);
                self.apart.remove(name);
            }
            _ => {}
        }
    }

    fn assign(&mut self, before: &[Token<'a>], name: &'a str, value: &[Token<'a>]) {
        // In `folder: Path = …`, the name before the sign is a type's.
        let is_type = name.starts_with(char::is_uppercase) || matches!(name, "str" | "string");
        let (before, name) = match before {
            [
                start @ ..,
                Mark('\n' | ';' | '.') | Name("const" | "let" | "var"),
                Name(typed),
                Mark(':'),
            ] if is_type => (&before[..=start.len()], *typed),
            [Name(typed), Mark(':')] => (&[][..], *typed),
            _ => (before, name),
        };
        // A keyword argument leaves the variable of that name as it is.
        let last = before
            .iter()
            .rev()
            .take(LONGEST)
            .find(|token| **token != Mark('\n'));
        if self.language == Language::Python
            && matches!(last, Some(Mark('(' | ',')))
            && self.paths.knows(name)
        {
            return;
        }
        let word = self.paths.of(value);
        self.paths.assign(name, word);
        match value {
            [Name(_), Mark('+'), Text(_)] => self.apart.insert(name),
            _ if value.contains(&Name("parse_args")) => self.apart.insert(name),
            _ => self.apart.remove(name),
        };
    }

    /// Gives the variable of `for name in […]` or `for (const name of […])` all its items at once.
    fn bind_loop(&mut self, tokens: &[Token<'a>]) {
        if let [_, Name(name), Name("in"), items @ ..]
        | [_, Mark('('), _, Name(name), Name("of"), items @ ..] = tokens
        {
            let items = self
                .paths
                .of(expression(&items[..items.len().min(LONGEST)], ":\n"));
            self.paths.assign(name, items);
            self.apart.remove(name);
        }
    }
}
