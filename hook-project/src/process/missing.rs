//! Telling a program that is not installed from one that ran and failed.

use super::{Ending, Output};

/// Two scraps of the line with which a launcher says that the tool behind it is not installed.
const LAUNCHERS: [(&str, &str); 9] = [
    ("error: '", "' is not installed"),          // rustup
    ("npx", "canceled due to missing packages"), // npx
    ("Command \"", "\" not found"),              // pnpm, yarn 1
    ("Usage Error", "find a script named"),      // later yarns
    ("python", ": No module named "),            // python -m
    ("error: ", "Failed to spawn: `"),           // uv
    ("", "Command not found: "),                 // poetry
    ("Could not execute", "was not found"),      // dotnet
    // Outside a batch file `cmd` has no code of its own for it.
    ("", "is not recognized as an internal"),
];

impl Output {
    /// Whether a shell, or a launcher such as `npx`, could not find the program.
    pub fn program_is_missing(&self) -> bool {
        match self.ending {
            Ending::Exited(0) | Ending::TimedOut => false,
            Ending::Exited(127) => true,
            Ending::Exited(9009) if cfg!(windows) => true,
            Ending::Exited(_) => says_so(&self.stdout_text()) || says_so(&self.stderr_text()),
        }
    }
}

/// Further down, such words are the program's own.
fn says_so(printed: &str) -> bool {
    let lines = printed.lines().filter(|line| !line.trim().is_empty());
    lines.take(2).any(|line| {
        let mut launchers = LAUNCHERS.iter();
        launchers.any(|(first, last)| {
            line.split_once(last)
                .is_some_and(|(lead, _)| lead.contains(first))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launchers_words_differ_from_a_programs_own() {
        for (printed, is_missing) in [
            ("/usr/bin/python3: No module named black", true),
            (
                "error: Failed to spawn: `ruff`\n  Caused by: No such file",
                true,
            ),
            ("Command not found: black", true),
            (
                "yarn run v1.22.22\nerror Command \"prettier\" not found.",
                true,
            ),
            (
                "ModuleNotFoundError: No module named 'python_dotenv'",
                false,
            ),
            ("a.ts:1: module \"b\" not found", false),
            ("one\ntwo\n/usr/bin/python3: No module named black", false),
        ] {
            assert_eq!(says_so(printed), is_missing, "{printed}");
        }
    }
}
