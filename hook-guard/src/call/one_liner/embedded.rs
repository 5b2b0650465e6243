//! The files and commands inside the small languages of sed, awk, editors and SQL shells.

use hook_shell::{Invocation, Language, Word};

use super::tokens::Token::{Mark, Name, Text};
use super::tokens::tokens;
use super::{interpreter, quoted};
use crate::call::file_use::SED;

/// Shell commands that do what the run's script does beyond filtering its input.
pub(super) fn commands(run: &Invocation) -> Vec<String> {
    let given = || run.args.iter().chain(&run.stdin).map(Word::text);
    match &*run.program {
        "sed" | "gsed" => {
            let read = SED.read(&run.args);
            let mut operands = read.operands.iter().filter(|word| !word.text().is_empty());
            let first = operands.next().filter(|_| !read.has("e") && !read.has("f"));
            let scripts = read.values("e").chain(first);
            scripts.flat_map(|script| sed(script.text())).collect()
        }
        _ if interpreter(run) == Some(Language::Awk) => given().flat_map(awk).collect(),
        "sftp" => {
            let sent = escapes(given(), &["put ", "mput "]).into_iter();
            sent.map(|files| format!("scp {files} host:")).collect()
        }
        "psql" => escapes(given(), &["\\!"]),
        "sqlite3" | "duckdb" => escapes(given(), &[".shell ", ".system "]),
        "mysql" | "mariadb" => escapes(given(), &["\\!", "system "]),
        "vi" | "vim" | "nvim" | "ex" => escapes(given(), &["!", ":!", "+!"]),
        _ => Vec::new(),
    }
}

/// What follows one of the `marks` at the start of a line.
fn escapes<'a>(texts: impl Iterator<Item = &'a str>, marks: &[&str]) -> Vec<String> {
    let escape = |line: &'a str| marks.iter().find_map(|mark| line.strip_prefix(mark));
    let lines = texts.flat_map(str::lines).filter_map(escape);
    lines.map(str::to_owned).collect()
}

/// The commands `r`, `w` and `e`, each of which takes the rest of its line.
fn sed(script: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " \t\n;{}!,$~+".contains(c));
        let mut chars = rest.chars();
        let Some(command) = chars.next() else {
            return commands;
        };
        let after = chars.as_str();
        let line = || after.split_once('\n').unwrap_or((after, ""));
        rest = match (command, chars.next()) {
            ('/', _) => past(after, '/'),
            ('s' | 'y', Some(divider)) => past(past(chars.as_str(), divider), divider),
            // What follows is text, which may go on over several lines.
            ('a' | 'i' | 'c', _) => return commands,
            ('#', _) => line().1,
            ('b' | 't' | 'T' | ':', _) => after.trim_start_matches(|c| c != ';' && c != '\n'),
            ('r' | 'R' | 'w' | 'W' | 'e', _) => {
                let (operand, rest) = line();
                commands.push(match command {
                    'e' => operand.trim_start_matches(';').to_owned(),
                    'r' | 'R' => format!("cat -- {}", quoted(operand.trim())),
                    _ => format!("tee -- {}", quoted(operand.trim())),
                });
                rest
            }
            _ => after,
        };
    }
}

/// What follows the next `divider` that is not escaped.
fn past(text: &str, divider: char) -> &str {
    let mut escaped = false;
    let divides = |c: char| {
        let is_plain = !escaped;
        escaped = is_plain && c == '\\';
        is_plain && c == divider
    };
    text.split_once(divides).map_or("", |(_, rest)| rest)
}

/// `getline < "file"`, `print > "file"`, `"command" | getline` and `print "command" | "sh"`.
fn awk(program: &str) -> Vec<String> {
    if !program.contains('"') || !program.contains(['<', '>', '|']) {
        return Vec::new();
    }
    let tokens = tokens(program, Language::Awk);
    let statements = tokens.split(|token| matches!(token, Mark(';' | '{' | '}' | '\n')));
    let mut commands = Vec::new();
    for statement in statements {
        let prints = matches!(statement.first(), Some(Name("print" | "printf")));
        let reads = statement.contains(&Name("getline"));
        commands.extend(statement.windows(3).filter_map(|three| match three {
            [_, Mark('<'), Text(file)] if reads => Some(format!("cat -- {}", quoted(file))),
            [_, Mark('>'), Text(file)] if prints => Some(format!("tee -- {}", quoted(file))),
            [Text(line), Mark('|'), Name("getline") | Text("sh" | "bash")] => {
                Some((*line).to_owned())
            }
            _ => None,
        }));
    }
    commands
}
