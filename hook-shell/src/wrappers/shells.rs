//! Shells started by name.

use super::{Code, Launch};
use crate::interpreter::is_shell;
use crate::{Dialect, Invocation, Word};

pub(super) fn launch(run: &Invocation) -> Option<Launch> {
    match &*run.program {
        program if is_shell(program) => posix(&run.args, dialect_of(program)),
        // Whichever shell it is, it takes the same options.
        "" if matches!(run.name.text(), "$SHELL" | "${SHELL}" | "$BASH" | "$0") => {
            posix(&run.args, Dialect::Bash)
        }
        _ => None,
    }
}

pub(crate) fn dialect_of(shell: &str) -> Dialect {
    if shell.starts_with("zsh") {
        Dialect::Zsh
    } else {
        Dialect::Bash
    }
}

fn posix(mut args: &[Word], dialect: Dialect) -> Option<Launch> {
    let mut flags = String::new();
    while let [first, rest @ ..] = args {
        let Some(option) = first.known().and_then(|text| text.strip_prefix(['-', '+'])) else {
            break;
        };
        args = rest;
        let values = match option {
            "" | "-" => break,
            "-help" | "-version" => return None,
            "-rcfile" | "-init-file" => 1,
            "-command" => {
                flags.push('c');
                0
            }
            _ if option.starts_with('-') => 0,
            _ => {
                flags.extend(option.chars().filter(|_| first.text().starts_with('-')));
                option.matches(['o', 'O']).count()
            }
        };
        args = args.get(values..)?;
    }
    let code = match args.split_first() {
        _ if flags.contains('n') => return None,
        Some((script, args)) if flags.contains('c') => {
            let mut text = Word::from(if flags.contains('e') && script.known().is_some() {
                "set -e\n"
            } else {
                ""
            });
            text.push(script);
            Code::Script(text, dialect, args.to_vec())
        }
        Some((file, _)) if !flags.contains('s') => {
            Code::File(Some(file.clone()), dialect, args.to_vec())
        }
        _ => Code::File(None, dialect, [&["sh".into()], args].concat()),
    };
    Some(Launch::new(code))
}
