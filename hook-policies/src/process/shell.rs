//! Handing a command line to the system's shell.
//!
//! A file name never becomes part of the line. It travels in a variable, and `{file}` turns into
//! a reference to that variable, quoted to suit the place where it stands.

use std::path::{Path, PathBuf};
use std::process::Command;

const PLACEHOLDER: &str = "{file}";
const VARIABLE: &str = "HOOK_FILE";

pub(super) fn command(line: &str, file: Option<&Path>) -> Command {
    let mut command = match posix_shell() {
        Some(shell) => {
            let mut command = Command::new(shell);
            command
                .arg("-c")
                .arg(file.map_or_else(|| line.to_owned(), |_| refer_in_sh(line)));
            command
        }
        None => cmd(&file.map_or_else(|| line.to_owned(), |_| refer_in_cmd(line))),
    };
    if let Some(file) = file {
        let looks_like_a_flag = file.as_os_str().as_encoded_bytes().starts_with(b"-");
        command.env(
            VARIABLE,
            if looks_like_a_flag {
                Path::new(".").join(file)
            } else {
                file.into()
            },
        );
    }
    command.env("NO_COLOR", "1");
    command
}

fn posix_shell() -> Option<PathBuf> {
    if cfg!(unix) {
        return Some("/bin/sh".into());
    }
    // The `bash` on a Windows PATH is often WSL's, which sees other paths. Git's lies near git.
    let named = std::env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    named.filter(|bash| bash.is_file()).or_else(|| {
        let git = which::which("git").ok()?;
        let mut candidates = git
            .ancestors()
            .skip(2)
            .take(2)
            .map(|dir| dir.join("bin/bash.exe"));
        candidates.find(|bash| bash.is_file())
    })
}

fn cmd(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/d", "/v:off", "/s", "/c"]);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("\"{line}\""));
    #[cfg(not(windows))]
    command.arg(line);
    command
}

fn refer_in_sh(line: &str) -> String {
    let mut result = String::new();
    // The quotes and brackets that are open, innermost last.
    let mut open = Vec::new();
    let mut rest = line;
    while let Some(character) = rest.chars().next() {
        let inside = open.last().copied();
        if let Some(after) = rest.strip_prefix(PLACEHOLDER) {
            result += &match inside {
                Some('"') => format!("${{{VARIABLE}}}"),
                Some('\'') => format!("'\"${VARIABLE}\"'"),
                _ => format!("\"${VARIABLE}\""),
            };
            rest = after;
            continue;
        }
        let mut length = character.len_utf8();
        match (inside, character) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('`'), '`') | (Some('('), ')') => {
                open.pop();
            }
            (Some('\''), _) => {}
            (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (_, '$') if rest.starts_with("$(") => {
                open.push('(');
                length = 2;
            }
            (_, '"' | '`') => open.push(character),
            (Some('"'), _) => {}
            (_, '\'' | '(') => open.push(character),
            _ => {}
        }
        result += &rest[..length];
        rest = &rest[length..];
    }
    result
}

/// `cmd` expands a variable once, and a Windows file name cannot hold the `"` that ends a quote.
fn refer_in_cmd(line: &str) -> String {
    let line = line.replace("'{file}'", PLACEHOLDER);
    let parts = line.split('"').enumerate().map(|(index, part)| {
        let quote = if index % 2 == 0 { "\"" } else { "" };
        part.replace(PLACEHOLDER, &format!("{quote}%{VARIABLE}%{quote}"))
    });
    parts.collect::<Vec<_>>().join("\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_gets_one_pair_of_quotes() {
        for line in ["fmt {file}", "fmt \"{file}\"", "fmt '{file}'"] {
            assert_eq!(refer_in_cmd(line), "fmt \"%HOOK_FILE%\"");
        }
    }
}
