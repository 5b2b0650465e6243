//! Telling a program that is not installed from one that ran and failed.

use super::{Ending, Output};
use crate::excerpt;

/// Two scraps of the line with which a runner says that it cannot start the tool behind it.
const RUNNERS: [(&str, &str); 22] = [
    ("error: '", "' is not installed"),          // rustup
    ("npx", "canceled due to missing packages"), // npx
    ("npm ", "Missing script: "),                // npm
    ("Command \"", "\" not found"),              // pnpm, yarn 1
    ("error ", "Couldn't find the binary "),     // yarn 1
    ("Usage Error", "find a script named"),      // later yarns
    ("Usage Error", "running an install"),
    ("Error", "run \"yarn install\""),
    ("Error", "Required package missing from disk"),
    ("error: ", "Script not found \""), // bun
    ("error: Could not find an existing '", "' binary to run"),
    ("python", ": No module named "), // python -m
    ("error: ", "Failed to spawn: "), // uv, which first installs what the project lacks
    ("", "No solution found when resolving"),
    ("error: ", "Failed to download"),
    ("error: ", "Failed to fetch: "),
    ("error: ", "Request failed after "),
    ("error: ", "No interpreter found for "),
    ("Command '", "' is not found in your PATH"), // pdm
    ("", "Command not found: "),                  // poetry
    ("Could not execute", "was not found"),       // dotnet
    // Outside a batch file `cmd` has no code of its own for it.
    ("", "is not recognized as an internal"),
];

/// How the lines begin that a runner prints while it gets ready.
const BANNERS: &str = "yarn run v|yarn exec v|warning|npm warn|info|$ |> |+ |- |~ |using |\
    creating virtual|removed virtual|skipping virtual|virtualenv is|resolved |prepared |installed |\
    uninstalled |audited |checked |building |built |downloading |downloaded |bytecode compiled";

impl Output {
    /// Whether a shell, or a runner such as `npx` or `uv run`, could not find the program.
    pub fn program_is_missing(&self) -> bool {
        self.missing_program().is_some()
    }

    /// The line that says that the program could not be found, if it could not.
    pub fn missing_program(&self) -> Option<String> {
        let code = match self.ending {
            Ending::Exited(0) | Ending::TimedOut => return None,
            Ending::Exited(code) => code,
        };
        let streams = [self.stderr_text(), self.stdout_text()].map(|text| excerpt::plain(&text));
        let by_shell = || {
            let mut lines = streams.iter().flat_map(|printed| past_banners(printed));
            let line = lines.clone().find(|line| line.contains("not found"));
            line.or_else(|| lines.next())
                .unwrap_or("it exited with 127")
        };
        let is_shells_code = code == 127 || (cfg!(windows) && code == 9009);
        let by_runner = streams.iter().find_map(|printed| runners_line(printed));
        (by_runner.or_else(|| is_shells_code.then(by_shell))).map(str::to_owned)
    }
}

fn past_banners(printed: &str) -> impl Iterator<Item = &str> + Clone {
    let is_banner = |line: &str| {
        let begins = |banner: &str| {
            let start = line.get(..banner.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(banner))
        };
        line.is_empty() || BANNERS.split('|').any(begins)
    };
    let lines = printed.lines().map(str::trim);
    lines
        .skip_while(move |line| is_banner(line))
        .filter(|line| !line.is_empty())
}

/// Further down, such words are the program's own.
fn runners_line(printed: &str) -> Option<&str> {
    past_banners(printed).take(2).find(|line| {
        RUNNERS.iter().any(|(first, last)| {
            line.split_once(last)
                .is_some_and(|(lead, _)| lead.contains(first))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runners_words_differ_from_a_programs_own() {
        for (printed, is_missing) in [
            ("/usr/bin/python3: No module named black", true),
            (
                "error: Failed to spawn: `ruff`\n  Caused by: No such file",
                true,
            ),
            ("Command not found: black", true),
            (
                "Using CPython 3.11.7\nCreating virtual environment at: .venv\nInstalled 1 package\nerror: Failed to spawn: ruff",
                true,
            ),
            (
                "yarn run v1.22.22\n$ jest\nFAIL a\nb\nCommand not found: x",
                false,
            ),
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
            assert_eq!(runners_line(printed).is_some(), is_missing, "{printed}");
        }
    }
}
