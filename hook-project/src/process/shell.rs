//! Handing a command line to the system's shell.
//!
//! A value such as a file name never becomes part of the line. It travels in a variable, and its
//! placeholder turns into a reference to that variable, quoted to suit the place where it stands.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub(super) fn command(line: &str, values: &[(&str, &OsStr)]) -> Command {
    let slots: Vec<_> = values.iter().map(|(name, _)| Slot::new(name)).collect();
    let mut command = match posix_shell() {
        Some(shell) => sh(
            &shell,
            &slots
                .iter()
                .fold(line.to_owned(), |line, slot| slot.fill_for_sh(&line)),
        ),
        None => cmd(&slots
            .iter()
            .fold(line.to_owned(), |line, slot| slot.fill_for_cmd(&line))),
    };
    command.envs(
        slots
            .iter()
            .zip(values)
            .map(|(slot, (_, value))| (&slot.variable, value)),
    );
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

/// The `PATH` that a line sees when its shell is given this one. Git Bash puts its own tools first.
pub fn shell_search_path(given: OsString) -> OsString {
    let bash = posix_shell().filter(|_| cfg!(windows));
    let Some(git) = bash.as_deref().and_then(|bash| bash.ancestors().nth(2)) else {
        return given;
    };
    let own = ["mingw64/bin", "usr/bin", "bin"].map(|dir| git.join(dir));
    std::env::join_paths(own.into_iter().chain(std::env::split_paths(&given))).unwrap_or(given)
}

fn sh(shell: &Path, line: &str) -> Command {
    let mut command = Command::new(shell);
    if cfg!(windows) {
        // Git Bash splits its command line by rules of its own, which turn `\\` into `\`.
        command.args(["-c", r#"eval "$HOOK_LINE""#]);
        command.env("HOOK_LINE", line);
    } else {
        command.args(["-c", line]);
    }
    command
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

/// A placeholder such as `{file}`, and the variable that carries its value.
struct Slot {
    placeholder: String,
    variable: String,
}

impl Slot {
    fn new(name: &str) -> Self {
        Self {
            placeholder: format!("{{{name}}}"),
            variable: format!("HOOK_{}", name.to_uppercase()),
        }
    }

    fn fill_for_sh(&self, line: &str) -> String {
        let variable = &self.variable;
        let mut filled = String::new();
        // The quotes and brackets that are open, innermost last.
        let mut open = Vec::new();
        let mut rest = line;
        while let Some(character) = rest.chars().next() {
            let inside = open.last().copied();
            if let Some(after) = rest.strip_prefix(&self.placeholder) {
                filled += &match inside {
                    Some('"') => format!("${{{variable}}}"),
                    Some('\'') => format!("'\"${variable}\"'"),
                    _ => format!("\"${variable}\""),
                };
                rest = after;
                continue;
            }
            if !matches!(inside, Some('"' | '\''))
                && matches!(character, '"' | '\'')
                && expects_script(&filled)
                && let Some((script, after)) = self.fill_script(rest)
            {
                filled += &script;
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
                // An apostrophe in a comment opens no quote.
                (_, '#') if filled.chars().next_back().is_none_or(char::is_whitespace) => {
                    length = rest.find('\n').unwrap_or(rest.len());
                }
                (_, '\'' | '(') => open.push(character),
                _ => {}
            }
            filled += &rest[..length];
            rest = &rest[length..];
        }
        filled
    }

    /// Fills the quoted script at the start of `text` and returns it with what follows. The inner
    /// shell must be the one to expand the variable, or it would read the value as code.
    fn fill_script<'a>(&self, text: &'a str) -> Option<(String, &'a str)> {
        if let Some(text) = text.strip_prefix('\'') {
            let (script, after) = text.split_once('\'')?;
            return Some((hook_shell::quoted(&self.fill_for_sh(script)), after));
        }
        let end = text.replace(r"\\", "  ").replace(r#"\""#, "  ")[1..].find('"')? + 1;
        let script = self
            .fill_for_sh(&text[1..end].replace(r#"\""#, "\""))
            .replace('"', r#"\""#);
        let escaped = [
            format!("${}", self.variable),
            format!("${{{}}}", self.variable),
        ]
        .iter()
        .fold(script, |script, reference| {
            script.replace(reference, &format!("\\{reference}"))
        });
        Some((format!("\"{escaped}\""), &text[end + 1..]))
    }

    /// `cmd` expands a variable once, and a Windows file name cannot hold the `"` that ends a quote.
    fn fill_for_cmd(&self, line: &str) -> String {
        let line = line.replace(&format!("'{}'", self.placeholder), &self.placeholder);
        let parts = line.split('"').enumerate().map(|(index, part)| {
            let quote = if index % 2 == 0 { "\"" } else { "" };
            part.replace(
                &self.placeholder,
                &format!("{quote}%{}%{quote}", self.variable),
            )
        });
        parts.collect::<Vec<_>>().join("\"")
    }
}

/// Whether the line so far ends in `eval`, or in a shell and its `-c`.
fn expects_script(line: &str) -> bool {
    let mut words = line.split_whitespace().rev();
    let is_shell = |word: &str| {
        matches!(
            word.rsplit(['/', '(', ';']).next(),
            Some("sh" | "bash" | "zsh" | "dash" | "ksh")
        )
    };
    match words.next() {
        Some("eval") => true,
        Some(flag) if flag.starts_with('-') && flag.contains('c') => words.take(4).any(is_shell),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_gets_one_pair_of_quotes() {
        for line in ["fmt {file}", "fmt \"{file}\"", "fmt '{file}'"] {
            assert_eq!(Slot::new("file").fill_for_cmd(line), "fmt \"%HOOK_FILE%\"");
        }
    }
}
