//! Which of an interpreter's arguments is the script.

use hook_shell::{Invocation, Options, Word};

use crate::doctor::script::Use;

const SCRIPT_EXTENSIONS: &str = "py js mjs cjs ts mts rb pl php ps1 sh";

struct Interpreter {
    programs: &'static str,
    /// Those that take a value.
    options: &'static str,
    /// The options with which it runs something other than a file.
    inline: &'static str,
    reads: Reads,
}

#[derive(Clone, Copy, PartialEq)]
enum Reads {
    ShellScript,
    /// Its first operand, whatever that is called.
    AnyFile,
    /// Its operands may be subcommands or modules, so only a script's extension tells.
    ByExtension,
}

const INTERPRETERS: [Interpreter; 4] = [
    Interpreter {
        programs: "sh bash dash zsh source .",
        options: "o= O= rcfile= init-file=",
        inline: "c s version",
        reads: Reads::ShellScript,
    },
    Interpreter {
        programs: "python",
        options: "W= X=",
        inline: "c m",
        reads: Reads::AnyFile,
    },
    Interpreter {
        programs: "node bun deno tsx ts-node",
        options: "r,require= import= loader= env-file= tsconfig= config=",
        inline: "e eval p print test",
        reads: Reads::ByExtension,
    },
    Interpreter {
        programs: "ruby perl php pwsh",
        options: "I=",
        inline: "c e E r",
        reads: Reads::ByExtension,
    },
];

pub fn is_script(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    !name.contains("://")
        && SCRIPT_EXTENSIONS
            .split(' ')
            .any(|own| Some(own) == extension)
}

/// The file that an interpreter is told to run.
pub fn script_of(run: &Invocation) -> Option<(Word, Use)> {
    let program = match run.name.text() {
        "." => ".",
        _ => (run.program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    };
    let is_it = |it: &&Interpreter| it.programs.split(' ').any(|own| own == program);
    let interpreter = INTERPRETERS.iter().find(is_it)?;
    let options = Options::new(interpreter.options).no_abbreviations();
    let mut given = options.stop_at_operand().read(&run.args);
    if given.operands.first()? == "run" && interpreter.reads == Reads::ByExtension {
        given = options.stop_at_operand().read(&given.operands[1..]);
    }
    let script = given.operands.first()?.clone();
    let is_file = !interpreter.inline.split(' ').any(|flag| given.has(flag))
        && !script.text().starts_with(['-', '+'])
        && (interpreter.reads != Reads::ByExtension || is_script(script.text()));
    is_file.then_some(match interpreter.reads {
        Reads::ShellScript => (script, Use::ShellScript),
        _ => (script, Use::Read),
    })
}
