//! The name by which a program is known, however it was spelled.

use crate::{Dialect, Word};

/// Empty if the name is not known.
pub(crate) fn name(word: &Word, dialect: Dialect) -> String {
    let start = word
        .find(|c| matches!(c, '/' | '\\'))
        .last()
        .map_or(0, |at| at + 1);
    if dialect == Dialect::PowerShell && word.text() == "?" {
        return "where-object".to_owned();
    }
    if !word.is_known_from(start) {
        return String::new();
    }
    let mut name = word.text()[start..].to_ascii_lowercase();
    let full = match dialect {
        _ if start > 0 => None,
        Dialect::Bash | Dialect::Zsh => None,
        Dialect::PowerShell if name.starts_with("[system.") => {
            return name.replacen("system.", "", 1);
        }
        Dialect::PowerShell => cmdlet(&name),
        Dialect::Cmd => cmd_builtin(&name),
    };
    if let Some(full) = full {
        return full.to_owned();
    }
    if let Some(at @ 1..) = name.bytes().rposition(|byte| byte == b'@') {
        name.truncate(at);
    }
    if let [stem @ .., b'.', a, b, c] = name.as_bytes()
        && matches!(&[*a, *b, *c], b"exe" | b"cmd" | b"bat" | b"com")
    {
        name.truncate(stem.len());
    }
    name
}

fn cmdlet(alias: &str) -> Option<&'static str> {
    Some(match alias {
        "ri" | "rm" | "rmdir" | "rd" | "del" | "erase" => "remove-item",
        "mi" | "mv" | "move" => "move-item",
        "cpi" | "cp" | "copy" => "copy-item",
        "rni" | "ren" => "rename-item",
        "ni" => "new-item",
        "gi" => "get-item",
        "si" => "set-item",
        "ii" => "invoke-item",
        "cli" => "clear-item",
        "rp" => "remove-itemproperty",
        "gci" | "ls" | "dir" => "get-childitem",
        "gc" | "cat" | "type" => "get-content",
        "sc" => "set-content",
        "ac" => "add-content",
        "clc" => "clear-content",
        "sls" => "select-string",
        "tee" => "tee-object",
        "sl" | "cd" | "chdir" => "set-location",
        "gl" | "pwd" => "get-location",
        "pushd" => "push-location",
        "popd" => "pop-location",
        "rvpa" => "resolve-path",
        "cvpa" => "convert-path",
        "echo" | "write" => "write-output",
        "%" | "foreach" => "foreach-object",
        "where" => "where-object",
        "select" => "select-object",
        "sort" => "sort-object",
        "measure" => "measure-object",
        "iex" => "invoke-expression",
        "icm" => "invoke-command",
        "iwr" => "invoke-webrequest",
        "irm" => "invoke-restmethod",
        "saps" | "start" => "start-process",
        "spps" | "kill" => "stop-process",
        "gps" | "ps" => "get-process",
        "sajb" => "start-job",
        "sv" | "set" => "set-variable",
        "nv" => "new-variable",
        "sal" => "set-alias",
        "nal" => "new-alias",
        "md" => "mkdir",
        _ => return None,
    })
}

/// Whether a normalised name is a cmdlet's rather than a program's, such as `docker-compose`.
pub(crate) fn is_cmdlet(name: &str) -> bool {
    const VERBS: &str = "add clear compress convert copy expand export get import invoke join move new out push remove \
        rename resolve select set split start stop tee test";
    name.split_once('-')
        .is_some_and(|(verb, _)| VERBS.split(' ').any(|known| known == verb))
}

fn cmd_builtin(name: &str) -> Option<&'static str> {
    Some(match name {
        "rd" | "rmdir" => "rmdir",
        "del" | "erase" => "del",
        "md" | "mkdir" => "mkdir",
        "ren" | "rename" => "ren",
        "cd" | "chdir" => "cd",
        "copy" => "copy",
        "move" => "move",
        "type" => "type",
        "dir" => "dir",
        _ => return None,
    })
}

pub(crate) fn is_cmd_builtin(name: &str) -> bool {
    cmd_builtin(name).is_some()
}
