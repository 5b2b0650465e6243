//! Finds the calls that touch files or start programs, and what they are given.

use std::collections::BTreeMap;

use super::quoted;
use super::tokens::Token::{self, Command, Mark, Name, Text};
use super::tokens::{LONGEST, expression};

/// The most commands that one program is put into. The rest counts as hidden.
const MOST_LINES: usize = 2000;
const DELETE: &str = "rm --";
const DELETE_TREE: &str = "rm -r --";

/// The shell commands for these tokens, one a line.
pub(super) fn commands(tokens: &[Token], language: &str) -> Option<String> {
    let mut reader = Reader {
        language,
        variables: BTreeMap::new(),
        lines: Vec::new(),
        listed: None,
        deletes_items: None,
    };
    for at in 0..tokens.len() {
        reader.statement(&tokens[..at], &tokens[at..]);
        if reader.lines.len() > MOST_LINES {
            reader.lines.push("eval \"$rest\"".to_owned());
            break;
        }
    }
    if let Some(delete) = reader.deletes_items {
        match reader.listed {
            Some(items) => reader.lines.push(format!("{delete} {items}")),
            None if delete == DELETE_TREE => reader.lines.push(format!("{delete} \"$path\"")),
            None => {}
        }
    }
    (!reader.lines.is_empty()).then(|| reader.lines.join("\n"))
}

struct Reader<'a> {
    language: &'a str,
    /// What each variable holds, as a shell word.
    variables: BTreeMap<&'a str, String>,
    lines: Vec<String>,
    /// The files that the code lists, as shell words.
    listed: Option<String>,
    /// How it deletes paths that it does not spell out, which are taken to be those.
    deletes_items: Option<&'static str>,
}

impl<'a> Reader<'a> {
    fn statement(&mut self, before: &[Token<'a>], tokens: &[Token<'a>]) {
        match tokens {
            [Command(line), ..]
            | [Name("$"), Text(line), ..]
            | [Name("shell"), Name("script"), Text(line), ..] => {
                self.lines.push((*line).to_owned())
            }
            [Name(name), Mark('='), value @ ..] if value.first() != Some(&Mark('=')) => {
                match self.path(expression(value, ";\n,")) {
                    Some(word) => self.variables.insert(name, word),
                    None => self.variables.remove(name),
                };
            }
            [Name(name), Mark('('), rest @ ..] => self.call(name, before, expression(rest, "")),
            [Name(name), rest @ ..]
                if matches!(self.language, "perl" | "ruby")
                    && matches!(rest.first(), Some(Text(_) | Name(_))) =>
            {
                self.call(name, before, expression(rest, ";\n"));
            }
            _ => {}
        }
    }

    fn call(&mut self, name: &str, before: &[Token<'a>], arguments: &[Token<'a>]) {
        let first = expression(arguments, ",");
        let rest = &arguments[first.len()..];
        let opens_to_write = rest.iter().take(4).any(|token| matches!(token, Text(mode) if mode.len() <= 3 && mode.starts_with(['w', 'a', '>'])));
        let recursive = rest.contains(&Name("recursive"));
        let env_file = || Some(".env".to_owned());
        let receiver = || self.receiver(before);
        let (program, path) = match name {
            "exec" | "eval"
                if arguments
                    .iter()
                    .any(|token| matches!(token, Name("urlopen" | "requests" | "fetch"))) =>
            {
                ("curl url | sh", Some(String::new()))
            }
            "load_dotenv" => ("source", self.path(first).or(env_file())),
            "config"
                if before
                    .iter()
                    .rev()
                    .take(4)
                    .any(|token| matches!(token, Text("dotenv") | Name("dotenv"))) =>
            {
                ("source", env_file())
            }
            "dotenv_values" => ("cat --", self.path(first).or(env_file())),
            "print" | "log" => ("printenv", printed_variable(arguments)),
            "system" | "popen" | "run" | "call" | "check_call" | "check_output" | "Popen"
            | "getoutput" | "exec" | "execSync" | "execFileSync" | "spawn" | "spawnSync"
            | "shell_exec" | "passthru" | "execute" => {
                return self.lines.extend(self.command(name, before, arguments));
            }
            "rmtree" | "remove_tree" | "rm_rf" | "rm_r" | "remove_dir" | "remove_entry"
            | "rimraf" | "rimrafSync" | "removeSync" | "emptyDirSync" => {
                (DELETE_TREE, self.path(first))
            }
            "rm" | "rmSync" | "rmdir" | "rmdirSync" | "remove" | "unlink" if recursive => {
                (DELETE_TREE, self.path(first))
            }
            "unlink" if arguments.is_empty() => (DELETE, receiver()),
            "unlink" | "unlinkSync" | "rm" | "rmSync" | "rm_f" => (DELETE, self.path(first)),
            "remove" | "delete"
                if matches!(before, [.., Name("os" | "File" | "Deno"), Mark('.')]) =>
            {
                (DELETE, self.path(first))
            }
            "read_text" | "read_bytes" => ("cat --", receiver()),
            "write_text" | "write_bytes" => ("tee --", receiver()),
            "open" | "fopen" if self.language == "perl" => {
                let file = arguments.iter().rev().find_map(|token| {
                    if let Text(text) = token {
                        Some(*text)
                    } else {
                        None
                    }
                });
                (
                    "cat --",
                    file.map(|file| quoted(file.trim_start_matches(['<', '>', ' ']))),
                )
            }
            "open" | "fopen" if opens_to_write => ("tee --", self.path(first)),
            "write" if matches!(before, [.., Name("File" | "Bun"), Mark('.')]) => {
                ("tee --", self.path(first))
            }
            "writeFile" | "writeFileSync" | "appendFile" | "appendFileSync" | "writeTextFile"
            | "file_put_contents" => ("tee --", self.path(first)),
            "open" | "fopen" | "read" | "readlines" | "readFile" | "readFileSync"
            | "readTextFile" | "readTextFileSync" | "createReadStream" | "file_get_contents"
            | "readfile" | "file" | "copy" | "copyfile" | "copyFileSync" => {
                ("cat --", self.path(first))
            }
            "glob" | "iglob" | "globSync" | "rglob" | "iterdir" | "listdir" | "readdirSync"
            | "walk" => {
                self.listed = self.listed.take().or(self.listing(name, before, first));
                return;
            }
            "chdir" => ("cd", self.path(first)),
            _ => return,
        };
        match path {
            Some(path) => self.lines.push(format!("{program} {path}")),
            None if program == DELETE || program == DELETE_TREE => {
                self.deletes_items = self.deletes_items.max(Some(program))
            }
            None => {}
        }
    }

    /// The shell words for what a call such as `glob('*.log')` or `listdir('src')` lists.
    fn listing(&self, name: &str, before: &[Token<'a>], argument: &[Token<'a>]) -> Option<String> {
        let folder = self.receiver(before);
        if !name.contains("glob") {
            return Some(format!("{}/*", self.path(argument).or(folder)?));
        }
        let (folder, [Text(pattern)]) = (folder.unwrap_or_else(|| ".".to_owned()), argument) else {
            return None;
        };
        Some(
            match pattern
                .split_once("**/")
                .or((name == "rglob").then_some(("", pattern)))
            {
                Some((start, name)) => {
                    format!("$(find {folder}/{} -name {})", quoted(start), quoted(name))
                }
                None if pattern.starts_with('/') => quoted(pattern).replace('*', "'*'"),
                None => format!("{folder}/{}", quoted(pattern).replace('*', "'*'")),
            },
        )
    }

    /// The path that a method is called on, as in `Path('a').unlink()`.
    fn receiver(&self, before: &[Token<'a>]) -> Option<String> {
        let [before @ .., Mark('.')] = &before[before.len().saturating_sub(LONGEST)..] else {
            return None;
        };
        let mut depth = 0;
        let start = before.iter().rposition(|token| {
            match token {
                Mark(')') => depth += 1,
                Mark('(') => depth -= 1,
                Mark(mark) => return depth == 0 && *mark != '.',
                _ => {}
            }
            depth < 0
        });
        self.path(&before[start.map_or(0, |at| at + 1)..])
    }

    /// The shell word for an expression that only joins literals and well-known folders.
    fn path(&self, tokens: &[Token<'a>]) -> Option<String> {
        const JOINING: &str = "os path pathlib Path PurePath File Dir join resolve expanduser expand_path expandvars abspath \
            str r environ env ENV $ENV getenv get process require tempfile fs __import__";
        let mut parts = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let is_module = at > 1 && matches!(tokens[at - 2], Name("require" | "__import__"));
            parts.push(match *token {
                Name("home" | "homedir" | "HOME") | Text("HOME" | "~") => "~".to_owned(),
                Name("cwd" | "getcwd" | "pwd" | "__dirname") => ".".to_owned(),
                Name("mkdtemp" | "mkdtempSync" | "mktmpdir" | "TemporaryDirectory") => {
                    return Some("\"$(mktemp -d)\"".to_owned());
                }
                Name("gettempdir" | "tmpdir") => "/tmp".to_owned(),
                Name(name)
                    if self.variables.contains_key(name)
                        && tokens.get(at + 1) != Some(&Mark('.')) =>
                {
                    self.variables[name].clone()
                }
                Name(name) if JOINING.split_whitespace().any(|known| known == name) => continue,
                Text(_) if is_module => continue,
                Text(text) => text
                    .strip_prefix("~/")
                    .map_or_else(|| quoted(text), |rest| format!("~/{}", quoted(rest))),
                Mark(_) => continue,
                Name(_) | Command(_) => return None,
            });
        }
        Some(parts.join("/")).filter(|word| (1..4096).contains(&word.len()))
    }

    /// The command that a call starts: one line, or a program with its words.
    fn command(&self, name: &str, before: &[Token], mut arguments: &[Token<'a>]) -> Option<String> {
        let is_method = matches!(before.last(), Some(Mark('.')));
        let of_processes = matches!(
            before,
            [
                ..,
                Name("subprocess" | "sp" | "os" | "cp" | "child_process") | Mark(')'),
                Mark('.')
            ]
        );
        if is_method && !of_processes && matches!(name, "run" | "call" | "exec" | "execute") {
            return None;
        }
        if let [Text(line)] | [Name("f" | "r"), Text(line)] = expression(arguments, ",+")
            && (line.contains(' ') || arguments.len() == 1)
        {
            return Some(line.replace("\\\"", "\"").replace("\\'", "'"));
        }
        let mut words = Vec::new();
        while let [first, rest @ ..] = arguments {
            let word = expression(arguments, ",");
            arguments = match first {
                Mark('[' | ']' | ',') => rest,
                // What follows is options, such as `check=True`.
                _ if word.is_empty() || word.contains(&Mark('=')) || *first == Mark('{') => break,
                _ => {
                    let known = self.path(word);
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

/// The variable whose value the arguments of a `print` are. Empty for all of them.
fn printed_variable(arguments: &[Token]) -> Option<String> {
    match arguments {
        [
            Name("os" | "process"),
            Mark('.'),
            Name("environ" | "env" | "getenv"),
            rest @ ..,
        ] => {
            let name = rest.iter().find_map(|token| match token {
                Name(name) | Text(name) if *name != "get" => Some(quoted(name)),
                _ => None,
            });
            Some(name.unwrap_or_default())
        }
        _ => None,
    }
}
