//! An interpreter's one-liner, put into shell commands so that every rule applies to it.
//!
//! This reads calls and string literals, not the languages. It is for the accident in
//! `python -c "shutil.rmtree('src')"`, and a program that hides what it does gets past it.

mod calls;
mod embedded;
mod functions;
mod paths;
mod processes;
mod tokens;
mod variables;

pub(crate) use calls::commands;
pub(crate) use hook_shell::quoted;
use hook_shell::{Interpreter, Invocation, Language};
pub(crate) use tokens::{Token, expression, tokens};

/// The most commands that one program is put into. The rest counts as hidden.
const MOST_LINES: usize = 2000;
const HIDDEN: &str = "eval \"$rest\"";

/// The language that a program interprets, unless it is a shell.
pub(crate) fn interpreter(run: &Invocation) -> Option<Language> {
    let language = Interpreter::named(&run.program)?.language();
    (!matches!(language, Language::Shell | Language::PowerShell)).then_some(language)
}

/// Shell commands that do to files what the run's code does. `None` if there are none.
pub(crate) fn as_shell(run: &Invocation) -> Option<String> {
    let mut lines = embedded::commands(run);
    if let Some((language, code)) = run.code() {
        lines.extend(
            commands(code, language, None)
                .into_iter()
                .map(|(_, line)| line),
        );
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push(HIDDEN.to_owned());
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}
