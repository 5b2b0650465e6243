//! Whether one program or script can be started.

use std::ffi::OsStr;
use std::fs::{self};
use std::path::{Path, PathBuf};

/// More than a hook's script is long.
const HEAD: u64 = 256 << 10;

/// How a file is going to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// The system starts it.
    Spawned,
    /// A shell starts it, and reads it itself if it has no `#!`.
    Started,
    /// A shell reads it.
    ShellScript,
    /// Another interpreter reads it.
    Read,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    NotOnPath,
    NoFile,
    NoRunBit,
    Crlf,
    NoShebang,
    NotExe,
    NoInterpreter(String),
}

impl Obstacle {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::NotOnPath | Self::NoFile | Self::NoInterpreter(_) => "missing-program",
            Self::NoRunBit => "no-run-bit",
            Self::Crlf => "crlf",
            Self::NoShebang => "no-shebang",
            Self::NotExe => "not-an-exe",
        }
    }

    /// The problem and the fix, for the program of this name.
    pub fn describe(&self, name: &str) -> (String, String) {
        let (problem, fix) = match self {
            Self::NotOnPath => ("is not on PATH", "Install it, or write its path."),
            Self::NoFile => ("does not exist", "Correct the path, or restore the file."),
            Self::NoRunBit => (
                "has no run bit",
                "Run `chmod +x` on it, and commit the mode.",
            ),
            Self::Crlf => (
                "has CRLF line ends",
                "Save it with LF, and give it `eol=lf` in .gitattributes.",
            ),
            Self::NoShebang => (
                "does not begin with `#!`",
                "Make a line such as `#!/bin/sh` its very first, with no BOM.",
            ),
            Self::NotExe => (
                "is not an .exe, and with `args` Windows starts nothing else",
                "Make its interpreter the `command`, or remove `args` so that a shell starts it.",
            ),
            Self::NoInterpreter(interpreter) => {
                let problem = format!("`{name}` needs `{interpreter}`, which is missing");
                return (problem, "Install it, or correct the `#!` line.".into());
            }
        };
        (format!("`{name}` {problem}"), fix.into())
    }
}

/// The file that a bare name stands for. As in a shell, one without a run bit is the last resort.
pub fn on_path(name: &str, search_path: &OsStr, dir: &Path) -> Option<PathBuf> {
    let mut files = std::env::split_paths(search_path).map(|folder| dir.join(folder).join(name));
    which::which_in(name, Some(search_path), dir)
        .ok()
        .or_else(|| files.find(|file| file.is_file()))
}

/// The start of a text file. `None` for a compiled program.
pub fn head(file: &Path) -> Option<String> {
    let head = hook_project::file::read_start(file, HEAD).ok()?;
    (!head.contains(&0)).then(|| String::from_utf8_lossy(&head).into_owned())
}

pub fn obstacle(file: &Path, usage: Use, search_path: &OsStr) -> Option<Obstacle> {
    let is_started = matches!(usage, Use::Spawned | Use::Started);
    // Windows has no run bit and adds extensions itself, and Git Bash reads CRLF.
    if cfg!(windows) {
        let is_exe = file
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("exe"));
        return if file.with_added_extension("exe").is_file() {
            None
        } else if !file.exists() && which::which(file).is_err() {
            Some(Obstacle::NoFile)
        } else {
            (usage == Use::Spawned && !is_exe).then_some(Obstacle::NotExe)
        };
    }
    if !fs::metadata(file).is_ok_and(|found| found.is_file() || !is_started) {
        return Some(Obstacle::NoFile);
    }
    if is_started && which::which(file).is_err() {
        return Some(Obstacle::NoRunBit);
    }
    let text = head(file).filter(|_| usage != Use::Read)?;
    let first_line = text.split('\n').next().unwrap_or_default();
    let Some(shebang) = first_line.strip_prefix("#!").filter(|_| is_started) else {
        let hides_shebang = is_started && first_line.starts_with("\u{feff}#!");
        return if usage == Use::Spawned || hides_shebang {
            Some(Obstacle::NoShebang)
        } else {
            text.contains("\r\n").then_some(Obstacle::Crlf)
        };
    };
    let words: Vec<_> = shebang.split_whitespace().collect();
    let interpreter = match words[..] {
        [env, "-S", program, ..] | [env, program] if env.ends_with("/env") => program,
        _ => words.first()?,
    };
    // `env -S` splits at the carriage return, and most interpreters but shells read past it.
    let minds_crlf =
        interpreter.ends_with("sh") || (shebang.ends_with('\r') && !words.contains(&"-S"));
    if minds_crlf && text.contains("\r\n") {
        return Some(Obstacle::Crlf);
    }
    let is_there = which::which_in(interpreter, Some(search_path), "/").is_ok();
    (!is_there && !interpreter.contains('$'))
        .then(|| Obstacle::NoInterpreter(interpreter.to_owned()))
}
