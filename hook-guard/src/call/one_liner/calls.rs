//! Finds the calls that touch files or start programs, and what they are given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hook_shell::Language;

use super::functions::{self, Given};
use super::paths::Paths;
use super::processes::Starter;
use super::tokens::Token::{self, Command, Mark, Name, Text};
use super::tokens::{expression, tokens};
use super::{HIDDEN, MOST_LINES, quoted};

const DELETE: &str = "rm --";
const DELETE_TREE: &str = "rm -r --";

/// The shell commands for `code`, each with the offset of the call that it stands for. `file` is
/// where the code is kept, unless it is a one-liner.
pub(crate) fn commands(
    code: &str,
    language: Language,
    file: Option<&Path>,
) -> Vec<(usize, String)> {
    let tokens = &tokens(code, language)[..];
    let (mut offsets, mut offset, mut deletes_at) = (Vec::new(), 0, 0);
    let mut reader = Reader {
        language,
        is_file: file.is_some(),
        paths: file.map(Paths::of_script).unwrap_or_default(),
        given: Given::default(),
        apart: BTreeSet::new(),
        function: None,
        starters: BTreeMap::new(),
        fills_environment: file.is_some() && fills_environment(tokens),
        renamed: None,
        lines: Vec::new(),
        ending: wanted_ending(tokens).unwrap_or_default(),
        listed: None,
        deletes_items: None,
    };
    // A function stands before its calls, and often before the constants that it uses.
    if let Some(file) = file {
        (0..tokens.len()).for_each(|at| reader.bind(&tokens[..at], &tokens[at..]));
        reader.paths = Paths::of_script(file).with_constants_of(reader.paths);
        reader.apart.clear();
    }
    for at in 0..tokens.len() {
        offset = tokens[at].offset_in(code).unwrap_or(offset);
        let deletes_items = reader.deletes_items;
        reader.bind(&tokens[..at], &tokens[at..]);
        reader.statement(&tokens[..at], &tokens[at..]);
        offsets.resize(reader.lines.len(), offset);
        if reader.deletes_items != deletes_items {
            deletes_at = offset;
        }
        if reader.lines.len() > MOST_LINES {
            break;
        }
    }
    if let Some(delete) = reader.deletes_items {
        match reader.listed {
            Some(items) => reader.lines.push(format!("{delete} {items}")),
            // Programs clean up folders that they work out, and an empty name deletes nothing there.
            None if reader.is_file => {}
            None if delete == DELETE_TREE => reader.lines.push(format!("{delete} \"$path\"")),
            None => {}
        }
    }
    offsets.resize(reader.lines.len(), deletes_at);
    let mut commands: Vec<_> = offsets.into_iter().zip(reader.lines).collect();
    if commands.len() > MOST_LINES {
        commands.truncate(MOST_LINES);
        commands.push((offset, HIDDEN.to_owned()));
    }
    commands
}

/// The ending that the code's only test of a name asks for, as in `if name.endswith('.pyc')`.
fn wanted_ending<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let mut endings = tokens.windows(3).filter_map(|three| match three {
        [Name("endswith" | "endsWith"), Mark('('), Text(ending)] => Some(*ending),
        _ => None,
    });
    let widens = |token: &Token| {
        matches!(
            token,
            Name("not" | "or" | "continue" | "else") | Mark('!' | '|')
        )
    };
    (endings.next()).filter(|_| endings.next().is_none() && !tokens.iter().any(widens))
}

/// Whether the code sets variables whose names it does not spell out, as a loader of `.env` does.
fn fills_environment(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| match &tokens[at..] {
        [
            Name("environ"),
            Mark('.'),
            Name("setdefault"),
            Mark('('),
            Name(_),
            ..,
        ] => true,
        [Name("environ" | "env"), Mark('['), rest @ ..] => {
            let after = &rest[expression(rest, "").len()..];
            matches!((rest, after), ([Name(_), ..], [_, Mark('='), Name(_), ..]))
        }
        _ => false,
    })
}

pub(super) struct Reader<'a> {
    pub(super) language: Language,
    /// Whether the code is a file's, and no one-liner.
    pub(super) is_file: bool,
    pub(super) paths: Paths<'a>,
    pub(super) given: Given<'a>,
    /// The variables that are known to hold none of the listed files.
    pub(super) apart: BTreeSet<&'a str>,
    /// The function that was defined last, and its first parameter.
    pub(super) function: Option<(&'a str, &'a str)>,
    pub(super) starters: BTreeMap<&'a str, Starter>,
    fills_environment: bool,
    /// The name under which it imports `rmtree`.
    renamed: Option<&'a str>,
    lines: Vec<String>,
    /// How the names end that it takes from a folder's listing.
    ending: &'a str,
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
            [Name("rmtree"), Name("as"), Name(name), ..] => self.renamed = Some(name),
            [Name(name), Mark('('), rest @ ..] | [Name(name), Mark('!'), Mark('('), rest @ ..] => {
                let name = if self.renamed == Some(name) {
                    "rmtree"
                } else {
                    name
                };
                self.call(name, before, expression(rest, ""));
            }
            [Name("rmtree"), ..]
                if self.language == Language::Ruby && self.paths.receiver(before).is_some() =>
            {
                self.call("rmtree", before, &[]);
            }
            [Name(name), rest @ ..]
                if matches!(self.language, Language::Perl | Language::Ruby)
                    && matches!(rest.first(), Some(Text(_) | Name(_))) =>
            {
                self.call(name, before, expression(rest, ";\n"));
            }
            _ => {}
        }
    }

    fn path(&self, tokens: &[Token<'a>]) -> Option<String> {
        self.paths.of(tokens)
    }

    fn call(&mut self, name: &str, before: &[Token<'a>], arguments: &[Token<'a>]) {
        let first = expression(arguments, ",;");
        let rest = &arguments[first.len()..];
        let writes = |mode: &str| {
            mode.len() <= 3 && (mode.starts_with(['w', 'a', 'x', '>']) || mode.contains('+'))
        };
        let opens_to_write = texts(rest).take(2).any(writes);
        // Options in a variable are there for `recursive`.
        let recursive = rest.contains(&Name("recursive"))
            || self.language == Language::JavaScript
                && matches!(rest, [_, Name(_)])
                && name.starts_with("rm");
        let both = || {
            let second = expression(rest.get(1..)?, ",");
            Some(format!("{} {}", self.path(first)?, self.path(second)?))
        };
        let of_module = |modules: &[&str]| {
            let mut near = before.iter().rev().take(4);
            near.any(|token| matches!(token, Name(name) | Text(name) if modules.contains(name)))
        };
        let env_file = || Some(".env".to_owned());
        let receiver = || self.paths.receiver(before);
        let (program, path) = match name {
            "exec" | "eval"
                if arguments
                    .iter()
                    .any(|token| matches!(token, Name("urlopen" | "requests" | "fetch"))) =>
            {
                ("curl url | sh", Some(String::new()))
            }
            "load_dotenv" => ("source", self.path(first).or(env_file())),
            "config" if of_module(&["dotenv"]) => {
                let mut near = before.iter().rev().take(8);
                let is_printed = near.any(|token| *token == Name("log"));
                (if is_printed { "cat --" } else { "source" }, env_file())
            }
            "dotenv_values" => ("cat --", self.path(first).or(env_file())),
            "print" | "log" | "puts" => {
                let names = functions::items(arguments).filter_map(printed_variable);
                return self
                    .lines
                    .extend(names.map(|name| format!("printenv {name}")));
            }
            _ if self.starts_programs(name, before) => {
                return self.lines.extend(self.command(name, before, arguments));
            }
            "rmtree" if arguments.is_empty() => (DELETE_TREE, receiver()),
            "remove" | "emptyDir" if of_module(&["fs-extra", "fse", "fs"]) => {
                (DELETE_TREE, self.path(first))
            }
            "array_map" | "map" => match first.last() {
                Some(Name("remove" | "unlink") | Text("unlink")) => (DELETE, None),
                Some(Name("rmtree")) => (DELETE_TREE, None),
                _ => return,
            },
            "truncate" | "truncateSync" if of_module(&["os", "fs", "File"]) => {
                ("truncate -s 0 --", self.path(first))
            }
            "move" | "rename" | "renameSync" | "mv" | "replace"
                if of_module(&["shutil", "os", "fs", "File", "FileUtils"]) =>
            {
                ("mv --", both())
            }
            "rename" if self.language == Language::Python => {
                let both = receiver().zip(self.path(first));
                ("mv --", both.map(|(from, to)| format!("{from} {to}")))
            }
            "touch" => ("touch --", receiver()),
            "copy" | "copy2" | "copyfile" | "copytree" | "copyFileSync" | "cpSync" | "cp"
                if both().is_some() =>
            {
                ("cp -r --", both())
            }
            "rmtree"
            | "remove_tree"
            | "rm_rf"
            | "rm_r"
            | "remove_dir"
            | "remove_entry"
            | "remove_entry_secure"
            | "rimraf"
            | "rimrafSync"
            | "removeSync"
            | "emptyDirSync" => (DELETE_TREE, self.path(first)),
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
            "open" if self.language == Language::Python && receiver().is_some() => {
                let writes = texts(first).any(writes);
                (if writes { "tee --" } else { "cat --" }, receiver())
            }
            "read_text" | "read_bytes" => ("cat --", receiver()),
            "write_text" | "write_bytes" => ("tee --", receiver()),
            "open" | "fopen" if self.language == Language::Perl => {
                let file = texts(arguments).last();
                let writes = texts(arguments).any(|text| text.starts_with(['>', '+']));
                (
                    if writes { "tee --" } else { "cat --" },
                    file.map(|file| quoted(file.trim_start_matches(['<', '>', '+', ' ']))),
                )
            }
            "open" | "openSync" | "fopen" if opens_to_write => ("tee --", self.path(first)),
            "write" if matches!(before, [.., Name("File" | "Bun"), Mark('.')]) => {
                ("tee --", self.path(first))
            }
            "writeFile" | "writeFileSync" | "appendFile" | "appendFileSync" | "writeTextFile"
            | "writeTextFileSync" | "createWriteStream" | "outputFileSync" | "writeJsonSync"
            | "file_put_contents" => ("tee --", self.path(first)),
            "open" | "fopen" | "read" | "readlines" | "readFile" | "readFileSync"
            | "readTextFile" | "readTextFileSync" | "createReadStream" | "file_get_contents"
            | "readfile" | "binread" | "file" | "copy" | "copyfile" | "copyFileSync" => {
                ("cat --", self.path(first))
            }
            "glob" | "iglob" | "globSync" | "rglob" | "iterdir" | "listdir" | "readdirSync"
            | "walk" => {
                let listing = self.paths.listing(name, before, first, self.ending);
                self.listed = self.listed.take().or(listing);
                return;
            }
            "chdir" => ("cd", self.path(first)),
            _ => return,
        };
        match path {
            Some(path)
                if program == "cat --" && self.fills_environment && path.contains(".env") =>
            {
                self.lines.push(format!("source {path}"))
            }
            Some(path) => self.lines.push(format!("{program} {path}")),
            None if matches!(first, [Name(name), ..] if self.apart.contains(name)) => {}
            None if program == DELETE_TREE
                && self.is_file
                && self.listed.is_none()
                && let Some(folder) = self.paths.known_start(first) =>
            {
                self.lines.push(format!("{program} {folder}/\"$name\""))
            }
            None if program == DELETE || program == DELETE_TREE => {
                self.deletes_items = self.deletes_items.max(Some(program))
            }
            None => {}
        }
    }
}

fn texts<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter_map(|token| match token {
        Text(text) => Some(*text),
        _ => None,
    })
}

/// The variable whose whole value an argument of a `print` is. Empty for all of them.
fn printed_variable(argument: &[Token]) -> Option<String> {
    let lookup = match argument {
        [
            Name("os" | "process"),
            Mark('.'),
            Name("environ" | "env" | "getenv"),
            lookup @ ..,
        ]
        | [Name("ENV"), lookup @ ..] => lookup,
        _ => return None,
    };
    let lookup = lookup
        .strip_prefix(&[Mark('.'), Name("get")])
        .unwrap_or(lookup);
    let (name, after) = match lookup {
        [] => return Some(String::new()),
        [Mark('.'), Name(name), after @ ..] => (name, after),
        [Mark('(' | '['), Text(name), ..] => {
            (name, lookup.get(expression(&lookup[1..], "").len() + 2..)?)
        }
        _ => return None,
    };
    // A default leaves the value whole. A test, a length or a slice does not.
    let is_whole = matches!(
        after,
        [] | [Name("or") | Mark('|'), ..] | [Mark('?'), Mark('?'), ..]
    );
    is_whole.then(|| quoted(name))
}
