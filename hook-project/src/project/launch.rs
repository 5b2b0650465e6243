//! Which program a handler in the settings starts. This is how ours are told from other hooks.

use std::path::Path;

use hook_core::settings::{Action, Handler};
use hook_shell::{Context, Invocation, Word};

use super::environment::Install;

/// The stock programs.
pub const PROGRAMS: [&str; 8] = [
    "hook-pretooluse",
    "hook-posttooluse",
    "hook-stop",
    "hook-sessionstart",
    "hook-userpromptsubmit",
    "hook-subagentstart",
    "hook-precompact",
    "hook-configchange",
];

/// A program that a handler starts: directly, by a line of shell, or as `hookctl hook-stop`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch<'a> {
    /// The program's name.
    pub program: &'a str,
    /// What its flags say of how it was installed.
    pub install: Install,
}

impl<'a> Launch<'a> {
    /// The first of `programs` that the handler starts. One that it only mentions does not count.
    pub fn among(handler: &Handler, programs: &[&'a str]) -> Option<Self> {
        let Action::Command { command, args, .. } = &handler.action else {
            return None;
        };
        let quoted = |word: &String| hook_shell::quoted(word);
        let Some(args) = args else {
            return Self::in_line(command, programs);
        };
        let words: Vec<_> = std::iter::once(command).chain(args).map(quoted).collect();
        // Any argument may be what a wrapper of the team's own goes on to start.
        (0..words.len()).find_map(|at| Self::in_line(&words[at..].join(" "), programs))
    }

    fn in_line(line: &str, programs: &[&'a str]) -> Option<Self> {
        if !programs.iter().any(|program| line.contains(program)) {
            return None;
        }
        // Only the last part of a path matters here, so any value does for a variable.
        let context = Context::new("/")
            .with_home("/")
            .with_env(|_| Some("/folder".to_owned()));
        let runs = hook_shell::analyze(line, &context).invocations;
        runs.iter().find_map(|run| Self::of(run, programs))
    }

    fn of(run: &Invocation, programs: &[&'a str]) -> Option<Self> {
        let name = match &*run.program {
            "hookctl" => run.args.first()?.text(),
            name => name,
        };
        Some(Self {
            program: programs
                .iter()
                .find(|program| program.eq_ignore_ascii_case(name))?,
            install: Install::from_arguments(run.args.iter().map(Word::text)),
        })
    }
}

impl Launch<'static> {
    /// The stock program that the handler starts, from wherever.
    pub fn stock(handler: &Handler) -> Option<Self> {
        Self::among(handler, &PROGRAMS)
    }
}

/// Whether the handler names its program by a path that leads nowhere, for a session in `start`.
pub fn is_dangling(handler: &Handler, start: &Path) -> bool {
    let Action::Command {
        command,
        args: Some(_),
        ..
    } = &handler.action
    else {
        return false;
    };
    let path = command.replace("${CLAUDE_PROJECT_DIR}", &start.to_string_lossy());
    Path::new(&path).parent() != Some(Path::new(""))
        && which::which_in(&path, None::<&str>, start).is_err()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_program_is_known_however_it_is_started_and_not_where_it_is_mentioned() {
        for (command, args, expected) in [
            ("hook-stop", Some(&[][..]), Some(Install::Project)),
            (
                r"C:\Jo's bin\hook-stop.exe",
                Some(&["--user"]),
                Some(Install::User),
            ),
            (
                "${CLAUDE_PROJECT_DIR}/a/hookctl",
                Some(&["hook-stop"]),
                Some(Install::Project),
            ),
            ("sh", Some(&["-c", "hook-stop --user"]), Some(Install::User)),
            (
                "my-timer",
                Some(&["hook-stop", "--user"]),
                Some(Install::User),
            ),
            (
                "\"$CLAUDE_PLUGIN_ROOT\"/bin/hook-stop --plugin",
                None,
                Some(Install::Plugin),
            ),
            (
                "cd ~ && ~/bin/hookctl hook-stop",
                None,
                Some(Install::Project),
            ),
            ("my-hook-stop", Some(&[]), None),
            ("true # hook-stop", None, None),
            ("command -v hook-stop || echo hook-stop", None, None),
        ] {
            let mut handler = json!({"type": "command", "command": command});
            if let Some(args) = args {
                handler["args"] = json!(args);
            }
            let launch = Launch::stock(&serde_json::from_value(handler).unwrap());
            assert_eq!(launch.map(|launch| launch.install), expected, "{command}");
        }
    }
}
