//! Turns the expressions of a one-liner into shell words, as far as they spell out paths.

use std::collections::BTreeMap;
use std::path::Path;

use super::quoted;
use super::tokens::Token::{self, Command, Mark, Name, Text};
use super::tokens::{LONGEST, expression, tokens};

const LONGEST_WORD: usize = 4096;
const TEMP: &str = "\"$(mktemp -d)\"";

/// What each variable holds, as a shell word.
#[derive(Default)]
pub(super) struct Paths<'a>(BTreeMap<&'a str, String>);

impl<'a> Paths<'a> {
    /// The names by which a script knows its own file and folder.
    pub(super) fn of_script(file: &Path) -> Self {
        let word = |path: &Path| quoted(&hook_project::paths::with_slashes(path));
        let (folder, file) = (word(file.parent().unwrap_or(file)), word(file));
        let files = ["__file__", "__FILE__", "__filename"].map(|name| (name, file.clone()));
        let folders = ["__dirname", "__dir__", "__DIR__"].map(|name| (name, folder.clone()));
        Self(files.into_iter().chain(folders).collect())
    }

    /// These variables, and those of `other` whose names are in capitals.
    pub(super) fn with_constants_of(mut self, mut other: Self) -> Self {
        other.0.retain(|name, _| !name.contains(char::is_lowercase));
        self.0.extend(other.0);
        self
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The folder that a path such as `join(home(), name)` lies in, if only its end is unknown.
    pub(super) fn known_start(&self, tokens: &[Token<'a>]) -> Option<String> {
        let ends = (0..tokens.len()).filter(|&at| matches!(tokens[at], Mark(',' | '/')));
        ends.rev().find_map(|end| self.of(&tokens[..end]))
    }

    pub(super) fn assign(&mut self, name: &'a str, word: Option<String>) {
        match word {
            Some(word) => self.0.insert(name, word),
            None => self.0.remove(name),
        };
    }

    /// The shell word for an expression that only joins literals and well-known folders. A list of
    /// such expressions gives one in braces.
    pub(super) fn of(&self, tokens: &[Token<'a>]) -> Option<String> {
        let word = match tokens {
            [Name("f"), Text(template)] => {
                Some(self.filled(template, quoted)).filter(|word| !word.contains("${value}"))?
            }
            [Name(_), Mark('='), value @ ..] => self.joined(value)?,
            [Mark('[' | '('), items @ .., Mark(']' | ')')]
                if expression(items, ",").len() < expression(items, "").len() =>
            {
                let (mut words, mut rest) = (Vec::new(), items);
                while !rest.is_empty() {
                    let item = expression(rest, ",");
                    if item.iter().any(|token| *token != Mark('\n')) {
                        words.push(self.joined(item)?);
                    }
                    rest = rest.get(item.len() + 1..).unwrap_or_default();
                }
                match &words[..] {
                    [only] => only.clone(),
                    _ => format!("{{{}}}", words.join(",")),
                }
            }
            _ => self.joined(tokens)?,
        };
        Some(word).filter(|word| (1..LONGEST_WORD).contains(&word.len()))
    }

    /// A template with a shell word in place of each `{expression}`, and its own text as `spell`
    /// gives it.
    pub(super) fn filled(&self, template: &'a str, spell: impl Fn(&str) -> String) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while filled.len() < LONGEST_WORD
            && let Some((text, after)) = rest.split_once('{')
            && let Some((inside, after)) = after.split_once('}')
        {
            let text = text.trim_end_matches('#');
            filled.extend((!text.is_empty()).then(|| spell(text)));
            let word = self.or_unknown(&tokens(inside, hook_shell::Language::Python));
            // The word brings its own quotes, so those of the template pause around it.
            let quote = open_quote(&filled).filter(|_| word != "${value}");
            filled.extend(quote.into_iter().chain(word.chars()).chain(quote));
            rest = after;
        }
        filled + &spell(rest)
    }

    /// As [`Self::filled`], for JavaScript's `${expression}`.
    pub(super) fn interpolated(&self, template: &'a str, spell: impl Fn(&str) -> String) -> String {
        self.filled(template, |text| match text.trim_end_matches('$') {
            "" => String::new(),
            text => spell(text),
        })
    }

    /// As [`Self::of`], with a variable of the shell for what is not spelled out.
    pub(super) fn or_unknown(&self, tokens: &[Token<'a>]) -> String {
        // `~` would not be expanded within quotes or a word.
        let word = self.of(tokens).map(|word| match word.strip_prefix('~') {
            Some(rest) => format!("${{HOME}}{rest}"),
            None => word,
        });
        word.unwrap_or_else(|| "${value}".to_owned())
    }

    fn joined(&self, tokens: &[Token<'a>]) -> Option<String> {
        let (mut word, mut divider) = (String::new(), "");
        let mut taken = 0;
        for (at, token) in tokens.iter().enumerate() {
            if at < taken {
                continue;
            }
            if let Some((part, length)) = self.phrase(&tokens[at..]) {
                word.extend([divider, &part?]);
                (divider, taken) = ("/", at + length);
                continue;
            }
            let is_module = at > 1 && matches!(tokens[at - 2], Name("require" | "__import__"));
            let part = match *token {
                Name("home" | "homedir" | "HOME") | Text("HOME" | "~") => "~".to_owned(),
                Name("__dirname") if !self.0.contains_key("__dirname") => ".".to_owned(),
                Name("cwd" | "getcwd" | "pwd") => ".".to_owned(),
                Name(
                    "mkdtemp" | "mkdtempSync" | "mktmpdir" | "TemporaryDirectory" | "mkstemp"
                    | "NamedTemporaryFile" | "tmp_path",
                ) => {
                    return Some(TEMP.to_owned());
                }
                // Whatever is joined to a temp folder lies in it.
                Name(name) if word.is_empty() && self.0.get(name).is_some_and(|it| it == TEMP) => {
                    return Some(TEMP.to_owned());
                }
                Name("f") if matches!(tokens.get(at + 1), Some(Text(_))) => {
                    taken = at + 2;
                    self.of(&tokens[at..taken])?
                }
                Name("gettempdir" | "tmpdir") => "/tmp".to_owned(),
                Name("parent") if !word.is_empty() => "..".to_owned(),
                Name(name)
                    if self.0.contains_key(name) && !is_module_name(name, &tokens[at + 1..]) =>
                {
                    self.0[name].clone()
                }
                Name("path") if !matches!(tokens.get(at + 1), Some(Mark('.' | '='))) => {
                    return None;
                }
                Name(name) if only_joins(name) => continue,
                Text(_) if is_module => continue,
                Text(text) if text.contains("${") => Some(self.interpolated(text, quoted))
                    .filter(|word| !word.contains("${value}"))?,
                Text(text) => text
                    .strip_prefix("~/")
                    .map_or_else(|| quoted(text), |rest| format!("~/{}", quoted(rest))),
                // A shell knows `~` only before a slash.
                Mark('+') if word != "~" => {
                    divider = "";
                    continue;
                }
                Mark(_) => continue,
                Name(_) | Command(_) => return None,
            };
            word.extend([divider, &part]);
            divider = "/";
        }
        Some(word)
    }

    /// The part of a path that the first few tokens spell together, and how many they are.
    fn phrase(&self, tokens: &[Token<'a>]) -> Option<(Option<String>, usize)> {
        let own = |name| self.0.get(name).cloned();
        Some(match tokens {
            [Name("dirname"), Mark('('), rest @ ..] => {
                let inside = expression(rest, "");
                (
                    self.joined(inside).map(|path| path + "/.."),
                    inside.len() + 2,
                )
            }
            [
                Name("URL"),
                Mark('('),
                Text(name),
                Mark(','),
                Name("import"),
                ..,
            ] => {
                let length = expression(&tokens[2..], "").len() + 2;
                (
                    own("__dirname").map(|folder| format!("{folder}/{}", quoted(name))),
                    length,
                )
            }
            [Name("parents"), Mark('['), Name(level), ..] => {
                let level = level.parse::<u8>().ok()?;
                (Some("../".repeat(level.into()) + ".."), 3)
            }
            [
                Name("import"),
                Mark('.'),
                Name("meta"),
                Mark('.'),
                Name(name),
                ..,
            ] => (
                own(if matches!(*name, "dirname" | "dir") {
                    "__dirname"
                } else {
                    "__file__"
                }),
                5,
            ),
            // Node's list starts with its own name.
            [
                Name(module @ ("sys" | "process")),
                Mark('.'),
                Name("argv"),
                Mark('['),
                Name(at),
                Mark(']'),
                ..,
            ] => {
                let at = at
                    .parse::<u8>()
                    .ok()?
                    .checked_sub((*module == "process").into())?;
                (own("__file__").map(|_| format!("\"${at}\"")), 6)
            }
            _ => return None,
        })
    }

    /// The path that a method is called on, as in `Path('a').unlink()`.
    pub(super) fn receiver(&self, before: &[Token<'a>]) -> Option<String> {
        let [before @ .., Mark('.')] = &before[before.len().saturating_sub(LONGEST)..] else {
            return None;
        };
        let mut depth = 0;
        let start = before.iter().rposition(|token| {
            match token {
                Mark(')' | ']') => depth += 1,
                Mark('(' | '[') => depth -= 1,
                Mark(mark) => return depth == 0 && *mark != '.',
                Name("in" | "with" | "of") => return depth == 0,
                _ => {}
            }
            depth < 0
        });
        self.of(&before[start.map_or(0, |at| at + 1)..])
    }

    /// The shell words for what a call such as `glob('*.log')` or `listdir('src')` lists.
    pub(super) fn listing(
        &self,
        name: &str,
        before: &[Token<'a>],
        argument: &[Token<'a>],
        ending: &str,
    ) -> Option<String> {
        let folder = self.receiver(before);
        if !name.contains("glob") {
            let (folder, ending) = (self.of(argument).or(folder)?, quoted(ending));
            return Some(match name {
                "walk" => format!("$(find {folder} -mindepth 1 -name '*'{ending})"),
                _ => format!("{folder}/*{ending}"),
            });
        }
        let (folder, [Text(pattern)]) = (folder.unwrap_or_else(|| ".".to_owned()), argument) else {
            return None;
        };
        let deep = pattern.split_once("**/");
        Some(match deep.or((name == "rglob").then_some(("", pattern))) {
            Some((start, name)) => {
                format!("$(find {folder}/{} -name {})", quoted(start), quoted(name))
            }
            None if pattern.starts_with('/') => quoted(pattern).replace('*', "'*'"),
            None => format!("{folder}/{}", quoted(pattern).replace('*', "'*'")),
        })
    }
}

/// The quote that a piece of a shell line leaves open.
fn open_quote(line: &str) -> Option<char> {
    let (mut open, mut chars) = (None, line.chars());
    while let Some(c) = chars.next() {
        match (open, c) {
            (None | Some('"'), '\\') => _ = chars.next(),
            (None, '"' | '\'') => open = Some(c),
            _ if open == Some(c) => open = None,
            _ => {}
        }
    }
    open
}

/// Whether the name adds nothing of its own to a path.
fn only_joins(name: &str) -> bool {
    let is_module = matches!(
        name,
        "os" | "path" | "pathlib" | "tempfile" | "process" | "fs"
    );
    let is_type = matches!(
        name,
        "Path" | "PurePath" | "Pathname" | "File" | "Dir" | "str"
    );
    is_module
        || is_type
        || matches!(name, "new" | "r" | "require" | "__import__")
        || matches!(name, "self" | "cls" | "this" | "await" | "promises" | "fsp")
        || matches!(name, "join" | "joinpath" | "resolve" | "abspath")
        || matches!(name, "realpath" | "absolute" | "fileURLToPath")
        || matches!(name, "expanduser" | "expand_path" | "expandvars")
        || matches!(name, "environ" | "env" | "ENV" | "$ENV" | "getenv" | "get")
}

/// Whether a name that is also a variable's stands for the module here, as in `path.join(…)`.
fn is_module_name(name: &str, after: &[Token]) -> bool {
    matches!(name, "path" | "env") && after.first() == Some(&Mark('.'))
}
