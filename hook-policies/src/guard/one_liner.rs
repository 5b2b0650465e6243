//! An interpreter's one-liner, put into shell commands so that every rule applies to it.
//!
//! This reads calls and string literals, not the languages. It is for the accident in
//! `python -c "shutil.rmtree('src')"`, and a program that hides what it does gets past it.

use std::collections::BTreeMap;

use hook_shell::{Invocation, Word};

/// The interpreter that a program is, without its version.
pub(super) fn interpreter(run: &Invocation) -> Option<&str> {
    let name = (run.program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_one = matches!(
        name,
        "python"
            | "py"
            | "pypy"
            | "node"
            | "nodejs"
            | "bun"
            | "deno"
            | "tsx"
            | "perl"
            | "ruby"
            | "php"
            | "lua"
    );
    is_one.then_some(name)
}

/// The interpreter, and the code that it is given by a flag or on its input.
pub(super) fn code_of(run: &Invocation) -> Option<(&str, &str)> {
    let language = interpreter(run)?;
    let gives_code = |flag: &Word| {
        let letters = flag
            .text()
            .strip_prefix('-')
            .filter(|letters| letters.len() <= 4);
        letters.is_some_and(|letters| {
            letters.ends_with(['c', 'e', 'E', 'p']) || language == "php" && letters == "r"
        }) || matches!(flag.text(), "--eval" | "--print" | "eval")
    };
    let given = run
        .args
        .windows(2)
        .find(|pair| gives_code(&pair[0]) && !pair[1].text().starts_with('-'));
    let reads_input = run
        .args
        .iter()
        .take_while(|arg| *arg != "-")
        .all(|arg| arg.text().starts_with('-'));
    let code = given
        .map(|pair| &pair[1])
        .or(run.stdin.as_ref().filter(|_| reads_input))?;
    Some((language, code.text()))
}

/// Shell commands that do to files what the run's code does. `None` if there are none.
pub(super) fn as_shell(run: &Invocation) -> Option<String> {
    let (language, code) = code_of(run)?;
    let tokens = tokens(code, language);
    let mut reader = Reader {
        language,
        variables: BTreeMap::new(),
        lines: Vec::new(),
    };
    for at in 0..tokens.len() {
        reader.statement(&tokens[..at], &tokens[at..]);
    }
    (!reader.lines.is_empty()).then(|| reader.lines.join("\n"))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    /// Backticks in Perl, Ruby and PHP.
    Command(&'a str),
    Mark(char),
}

use Token::{Command, Mark, Name, Text};

pub(super) fn tokens<'a>(mut code: &'a str, language: &str) -> Vec<Token<'a>> {
    let is_script = matches!(language, "node" | "nodejs" | "bun" | "deno" | "tsx");
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let length = if code.starts_with(if is_script { "//" } else { "# " }) {
            code.find('\n').unwrap_or(code.len())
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
const LONGEST: usize = 96;

/// The tokens up to the end of the statement, or to the bracket that closes around them.
fn expression<'a, 't>(tokens: &'t [Token<'a>], ends: &str) -> &'t [Token<'a>] {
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

pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

struct Reader<'a> {
    language: &'a str,
    /// What each variable holds, as a shell word.
    variables: BTreeMap<&'a str, String>,
    lines: Vec<String>,
}

impl<'a> Reader<'a> {
    fn statement(&mut self, before: &[Token<'a>], tokens: &[Token<'a>]) {
        match tokens {
            [Command(line), ..] => self.lines.push((*line).to_owned()),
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
        let receiver = || self.receiver(before);
        let (program, path) = match name {
            "system" | "popen" | "run" | "call" | "check_call" | "check_output" | "Popen"
            | "getoutput" | "exec" | "execSync" | "execFileSync" | "spawn" | "spawnSync"
            | "shell_exec" | "passthru" | "execute" => {
                return self.lines.extend(command(name, before, arguments));
            }
            "rmtree" | "remove_tree" | "rm_rf" | "rm_r" | "remove_dir" | "remove_entry"
            | "rimraf" | "rimrafSync" | "removeSync" | "emptyDirSync" => (
                "rm -r --",
                Some(self.path(first).unwrap_or_else(|| "\"$path\"".to_owned())),
            ),
            "rm" | "rmSync" | "rmdir" | "rmdirSync" | "remove" if recursive => (
                "rm -r --",
                Some(self.path(first).unwrap_or_else(|| "\"$path\"".to_owned())),
            ),
            "unlink" if arguments.is_empty() => ("rm --", receiver()),
            "unlink" | "unlinkSync" | "rm" | "rmSync" | "rm_f" => ("rm --", self.path(first)),
            "remove" | "delete"
                if matches!(before, [.., Name("os" | "File" | "Deno"), Mark('.')]) =>
            {
                ("rm --", self.path(first))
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
            | "readfile" | "file" | "dotenv_values" | "copy" | "copyfile" | "copyFileSync" => {
                ("cat --", self.path(first))
            }
            "chdir" => ("cd", self.path(first)),
            _ => return,
        };
        self.lines
            .extend(path.map(|path| format!("{program} {path}")));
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
}

/// The command that a call starts: one line, or a program with its words.
fn command(name: &str, before: &[Token], arguments: &[Token]) -> Option<String> {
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
    let is_word = |token: &&Token| {
        !matches!(token, Name(name) if *name != "f" && *name != "r") && **token != Mark('{')
    };
    let texts = arguments.iter().take_while(is_word).filter_map(|token| {
        if let Text(text) = token {
            Some(*text)
        } else {
            None
        }
    });
    match &texts.collect::<Vec<_>>()[..] {
        [] => None,
        [line] => Some(line.replace("\\\"", "\"").replace("\\'", "'")),
        words => Some(
            words
                .iter()
                .map(|word| quoted(word))
                .collect::<Vec<_>>()
                .join(" "),
        ),
    }
}
