//! The programs that run a script, and which of their arguments the script is.

use crate::{Invocation, Options, Word};

/// What a script is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `sh`, Bash, zsh and their kin.
    Shell,
    /// PowerShell.
    PowerShell,
    /// Python.
    Python,
    /// JavaScript and TypeScript.
    JavaScript,
    /// Ruby.
    Ruby,
    /// Perl.
    Perl,
    /// PHP.
    Php,
    /// awk.
    Awk,
    /// Lua, Julia, Elixir, R or AppleScript.
    Other,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_file(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        let is_it = |own: &str| own.eq_ignore_ascii_case(extension);
        let mut interpreters = INTERPRETERS.iter();
        let found = interpreters.find(|it| it.extensions.split_ascii_whitespace().any(is_it));
        found.map(Interpreter::language)
    }
}

/// A program that runs a script, such as `bash`, `python3` or `bun`.
///
/// ```
/// use hook_shell::{Interpreter, Language, Word};
///
/// let deno = Interpreter::named("deno").unwrap();
/// let args = ["run", "--config", "ci.json", "ship.ts", "prod"].map(Word::from);
/// assert_eq!(deno.language(), Language::JavaScript);
/// assert_eq!(deno.script(&args).unwrap(), ["ship.ts", "prod"]);
/// ```
#[derive(Debug)]
pub struct Interpreter {
    programs: &'static [&'static str],
    language: Language,
    extensions: &'static str,
    /// Those that take a value, and those with several spellings.
    options: Options,
    /// The options with which it runs something other than a file, or nothing.
    no_file: &'static str,
    /// The subcommands that a file follows.
    verbs: &'static str,
    /// Whether it has other subcommands too, so that only an extension tells a file from them.
    needs_extension: bool,
}

const fn interpreter(
    programs: &'static [&'static str],
    language: Language,
    extensions: &'static str,
    options: &'static str,
    no_file: &'static str,
) -> Interpreter {
    Interpreter {
        programs,
        language,
        extensions,
        options: Options::new(options).stop_at_operand().no_abbreviations(),
        no_file,
        verbs: "",
        needs_extension: false,
    }
}

const JAVASCRIPT: Interpreter = interpreter(
    &["node", "nodejs", "ts-node", "vite-node", "zx"],
    Language::JavaScript,
    "js mjs cjs jsx ts mts cts tsx",
    "r,require= import= loader,experimental-loader= env-file= env-file-if-exists= C,conditions= \
     P,project= tsconfig= O,compiler-options= input-type= watch-path= title= e,eval= p,print run=",
    "e p c check test run v version h help",
);

static INTERPRETERS: &[Interpreter] = &[
    interpreter(
        &["sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "rbash", "fish", "csh", "tcsh"],
        Language::Shell,
        "sh bash zsh",
        "o= O= rcfile= init-file= c,command",
        "c s n version help",
    ),
    interpreter(&["source", "."], Language::Shell, "", "", ""),
    Interpreter {
        options: Options::new(
            "c,command e,ec,encodedcommand f,file ex,ep,executionpolicy= w,windowstyle= \
             wd,workingdirectory= inp,inputformat= o,outputformat= configurationname= settingsfile=",
        )
        .stop_at_operand()
        .single_dash(),
        needs_extension: true,
        ..interpreter(&["pwsh", "powershell"], Language::PowerShell, "ps1", "", "c e")
    },
    interpreter(
        &["python", "py", "pypy"],
        Language::Python,
        "py",
        "W= X= c= m= check-hash-based-pycs=",
        "c m V version h help",
    ),
    JAVASCRIPT,
    Interpreter {
        programs: &["tsx"],
        verbs: "watch",
        ..JAVASCRIPT
    },
    Interpreter {
        verbs: "run",
        needs_extension: true,
        ..interpreter(
            &["bun", "deno"],
            Language::JavaScript,
            "",
            "r,preload,require= import= c,config= cwd= import-map= cert= location= seed= \
             L,log-level= d,define= F,filter= tsconfig-override= e,eval= p,print=",
            "e p h help",
        )
    },
    interpreter(
        &["ruby"],
        Language::Ruby,
        "rb",
        "I= r= C= E= e= i? W? F? x?",
        "c e version h help",
    ),
    interpreter(
        &["perl"],
        Language::Perl,
        "pl",
        "I= M? m? i? F? x? e,E=",
        "c e v h",
    ),
    interpreter(&["php"], Language::Php, "php", "d= c= r= S= t=", "r l S v h"),
    Interpreter {
        needs_extension: true,
        ..interpreter(&["awk", "gawk", "mawk", "nawk"], Language::Awk, "", "F= v= f=", "")
    },
    interpreter(
        &["lua", "julia", "elixir", "rscript", "osascript"],
        Language::Other,
        "",
        "e,E,eval= l= r=",
        "e version",
    ),
];

impl Interpreter {
    /// The interpreter that an [`Invocation::program`](crate::Invocation::program) is, whichever
    /// version its name ends in.
    pub fn named(program: &str) -> Option<&'static Self> {
        let name = match program {
            "." => program,
            _ => program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
        };
        (INTERPRETERS.iter()).find(|it| it.programs.contains(&name))
    }

    /// What its scripts are written in.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The file that these arguments make it run, followed by the file's own arguments. `None` if
    /// it runs code from the line, a module or its input, or only checks the file.
    pub fn script<'a>(&self, args: &'a [Word]) -> Option<&'a [Word]> {
        let mut words = self.after_options(args)?;
        if (self.verbs.split_ascii_whitespace()).any(|verb| words[0] == verb) {
            words = self.after_options(&words[1..])?;
        }
        let file = words[0].text();
        let is_file = !file.starts_with('-')
            && !file.contains("://")
            && (!self.needs_extension || Language::of_file(file) == Some(self.language));
        is_file.then_some(words)
    }

    /// Never empty.
    fn after_options<'a>(&self, mut args: &'a [Word]) -> Option<&'a [Word]> {
        loop {
            let read = self.options.read(args);
            if (self.no_file.split_ascii_whitespace()).any(|option| read.has(option)) {
                return None;
            }
            args = &args[args.len() - read.operands.len()..];
            // A shell switches an option off with `+x` or `+o name`.
            match args.first()?.text().strip_prefix('+') {
                Some(letters) => args = args.get(1 + letters.matches(['o', 'O']).count()..)?,
                None => return Some(args),
            }
        }
    }
}

impl Invocation {
    /// The code that an interpreter other than a shell is given by a flag or on its input, as in
    /// `python -c CODE`, with its language. Of an awk program, only one that starts commands.
    pub fn code(&self) -> Option<(Language, &str)> {
        let language = language_of(&self.program)
            .filter(|language| !matches!(language, Language::Shell | Language::PowerShell))?;
        let gives_code = |flag: &Word| {
            let letters = flag
                .text()
                .strip_prefix('-')
                .filter(|letters| letters.len() <= 4);
            letters.is_some_and(|letters| {
                letters.ends_with(['c', 'e', 'E', 'p'])
                    || language == Language::Php && letters == "r"
            }) || matches!(flag.text(), "--eval" | "--print" | "eval")
        };
        let given = self
            .args
            .windows(2)
            .find(|pair| gives_code(&pair[0]) && !pair[1].text().starts_with('-'));
        let attached = self.args.first().and_then(|first| {
            let mut flags = ["--eval=", "-c", "-e"].into_iter();
            let code = flags.find_map(|flag| first.text().strip_prefix(flag));
            code.filter(|code| code.contains('('))
        });
        let reads_input = self
            .args
            .iter()
            .take_while(|arg| *arg != "-")
            .all(|arg| arg.text().starts_with('-'));
        let code = match language {
            Language::Awk => self
                .args
                .iter()
                .find(|arg| arg.text().contains("system("))?,
            _ if attached.is_some() => return Some((language, attached?)),
            _ => given
                .map(|pair| &pair[1])
                .or(self.stdin.as_ref().filter(|_| reads_input))?,
        };
        Some((language, code.text()))
    }
}

/// Whether a program is a shell that reads what `sh` reads, more or less.
pub(crate) fn is_shell(program: &str) -> bool {
    program.ends_with("sh") && language_of(program) == Some(Language::Shell)
}

pub(crate) fn language_of(program: &str) -> Option<Language> {
    Interpreter::named(program).map(Interpreter::language)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_is_the_first_word_that_no_option_takes() {
        for (line, expected) in [
            ("bash -eo pipefail +x +o history a.sh -c", Some("a.sh -c")),
            ("bash -lc a.sh", None),
            ("bash -n a.sh", None),
            (". env.sh", Some("env.sh")),
            ("python3.12 -u -X dev manage.py -m", Some("manage.py -m")),
            ("python -m pytest a.py", None),
            ("python - a.py", None),
            ("node -r dotenv/config bin/cli", Some("bin/cli")),
            ("node --test a.js", None),
            ("tsx watch a.ts", Some("a.ts")),
            ("bun --cwd web run a.ts", Some("a.ts")),
            ("bun run build", None),
            ("bun test a.ts", None),
            ("deno run -A --allow-net a.ts x", Some("a.ts x")),
            ("deno run https://example.com/a.ts", None),
            ("perl -Mstrict -w a.pl", Some("a.pl")),
            ("perl -pi -e s/a/b/ a.pl", None),
            ("php -d a=b artisan migrate", Some("artisan migrate")),
            ("pwsh -ExecutionPolicy Bypass -File a.ps1", Some("a.ps1")),
            ("pwsh -NoProfile -Command a.ps1", None),
            ("awk 1 a.py", None),
        ] {
            let words: Vec<_> = line.split(' ').map(Word::from).collect();
            let script = Interpreter::named(words[0].text())
                .unwrap()
                .script(&words[1..]);
            let script = script.map(|words| Word::join(words, " "));
            assert_eq!(script.as_ref().map(Word::text), expected, "{line}");
        }
    }
}
