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
use hook_shell::{Interpreter, Invocation, Language, Word};
pub(crate) use tokens::{Token, expression, tokens};

/// The most commands that one program is put into. The rest counts as hidden.
const MOST_LINES: usize = 2000;
const HIDDEN: &str = "eval \"$rest\"";

/// The language that a program interprets, unless it is a shell.
pub(crate) fn interpreter(run: &Invocation) -> Option<Language> {
    let language = Interpreter::named(&run.program)?.language();
    (!matches!(language, Language::Shell | Language::PowerShell)).then_some(language)
}

/// The interpreter, and the code that it is given by a flag or on its input.
pub(crate) fn code_of(run: &Invocation) -> Option<(Language, &str)> {
    let language = interpreter(run)?;
    let gives_code = |flag: &Word| {
        let letters = flag
            .text()
            .strip_prefix('-')
            .filter(|letters| letters.len() <= 4);
        letters.is_some_and(|letters| {
            letters.ends_with(['c', 'e', 'E', 'p']) || language == Language::Php && letters == "r"
        }) || matches!(flag.text(), "--eval" | "--print" | "eval")
    };
    let given = run
        .args
        .windows(2)
        .find(|pair| gives_code(&pair[0]) && !pair[1].text().starts_with('-'));
    let attached = run.args.first().and_then(|first| {
        let mut flags = ["--eval=", "-c", "-e"].into_iter();
        let code = flags.find_map(|flag| first.text().strip_prefix(flag));
        code.filter(|code| code.contains('('))
    });
    let reads_input = run
        .args
        .iter()
        .take_while(|arg| *arg != "-")
        .all(|arg| arg.text().starts_with('-'));
    let code = match language {
        Language::Awk => run.args.iter().find(|arg| arg.text().contains("system("))?,
        _ if attached.is_some() => return Some((language, attached?)),
        _ => given
            .map(|pair| &pair[1])
            .or(run.stdin.as_ref().filter(|_| reads_input))?,
    };
    Some((language, code.text()))
}

/// Shell commands that do to files what the run's code does. `None` if there are none.
pub(crate) fn as_shell(run: &Invocation) -> Option<String> {
    let mut lines = embedded::commands(run);
    if let Some((language, code)) = code_of(run) {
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

pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
