//! Whether a run is "this program with these leading words", wherever its options stand.
//!
//! A phrase such as `git push --force|-f` lists operands, which must come first and in order, and
//! options, which may stand anywhere. `|` separates alternatives and `*` stands for any text.

use hook_project::Project;
use hook_project::config::Wildcard;
use hook_shell::{Interpreter, Invocation, Word};

use super::option_values;

use super::program_path;

/// Whether `run` is what a `command` or a `before` of `hooks.toml` names, such as `git push`.
/// Asking for its help is not. A program with a `/` in its name is the one at that path.
pub(crate) fn runs(project: &Project, run: &Invocation, phrase: &str) -> bool {
    let phrase = phrase.trim();
    let (program, words) = phrase
        .split_once(char::is_whitespace)
        .unwrap_or((phrase, ""));
    let is_it = |line: CommandLine| {
        let typed = run.args[..run.args.len() - line.args.len()]
            .last()
            .unwrap_or(&run.name);
        let named = |name: &str| {
            line.is_program(file_name(name))
                && (file_name(name) == name || program_path::may_be(project, run, typed, name))
        };
        program.split('|').any(named)
            && line.is(words)
            && (!line.has("--help") || words.contains("--help"))
    };
    let line = CommandLine::of(run);
    is_it(line) || line.script().is_some_and(is_it)
}

/// A program and its arguments.
#[derive(Clone, Copy)]
pub(crate) struct CommandLine<'a> {
    pub(crate) program: &'a str,
    pub(crate) args: &'a [Word],
}

/// A word that is no option.
#[derive(Clone, Copy)]
struct Operand<'a> {
    at: usize,
    text: &'a str,
    /// It follows an option that is not known, and may be its value.
    doubtful: bool,
}

impl<'a> CommandLine<'a> {
    pub(crate) fn of(run: &'a Invocation) -> Self {
        Self {
            program: &run.program,
            args: &run.args,
        }
    }

    /// The script that an interpreter is given, as if it were run by name.
    pub(crate) fn script(self) -> Option<Self> {
        let words = match self.program {
            // These run a framework's commands as `php` or `ruby` would.
            "sail" | "spring" | "symfony" => &self.args[self.positional().next()?.at..],
            program => Interpreter::named(program)?.script(self.args)?,
        };
        let (script, args) = words.split_first()?;
        let program = file_name(script.text());
        Some(Self { program, args })
    }

    /// `python` for `python3.12`.
    pub(crate) fn unversioned(self) -> &'a str {
        (self.program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }

    fn is_program(self, name: &str) -> bool {
        let name = name.strip_suffix(".exe").unwrap_or(name);
        name.eq_ignore_ascii_case(self.program)
            || name.eq_ignore_ascii_case(self.unversioned())
            || name.contains('*') && Wildcard::covers(name, self.program)
    }

    /// Whether the arguments fit the phrase, which leaves out the program.
    pub(crate) fn is(self, phrase: &str) -> bool {
        self.after(phrase).is_some()
    }

    /// Whether they fit any of these phrases, which are separated by commas.
    pub(crate) fn is_any(self, phrases: &str) -> bool {
        phrases.split(',').any(|phrase| self.is(phrase))
    }

    /// The operands that follow those of the phrase, if the arguments fit it.
    pub(crate) fn after(self, phrase: &str) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        let mut operands = self.positional();
        let mut words = phrase.split_whitespace().peekable();
        while let Some(word) = words.next() {
            if is_option(word) {
                let with_value = |value: &&str| self.values(word).any(|given| fits(value, given));
                (words.next_if(with_value).is_some() || self.has(word)).then_some(())?;
            } else if word.contains('=') || self.takes_targets() {
                let mut anywhere = self.positional();
                anywhere.find(|operand| fits(word, operand.text))?;
            } else {
                let is_it = |operand: &Operand| {
                    (fits(word, operand.text) || fits(word, self.in_full(operand.text)))
                        // `*` would take any option's value for the subcommand.
                        && !(word == "*" && operand.doubtful && self.is_value_first(operand))
                };
                operands
                    .find(|operand| is_it(operand) || !operand.doubtful)
                    .filter(is_it)?;
            }
        }
        Some(operands.map(|operand| operand.text))
    }

    /// The words that are neither options nor known to be their values.
    pub(crate) fn operands(self) -> impl Iterator<Item = &'a str> {
        self.positional().map(|operand| operand.text)
    }

    /// The operands, each with whether it may be the value of an option that is not known.
    pub(crate) fn operands_in_doubt(self) -> impl Iterator<Item = (&'a str, bool)> {
        self.positional()
            .map(|operand| (operand.text, operand.doubtful))
    }

    /// Whether two more operands follow at once, as in `aws --option VALUE ec2 run-instances`.
    fn is_value_first(self, operand: &Operand) -> bool {
        let next = self.args[operand.at + 1..].iter().take(2);
        next.filter(|word| !is_option(word.text())).count() == 2
    }

    /// Whether one of these options is given, and not as `--option=false`. Short ones may be bundled.
    pub(crate) fn has(self, options: &str) -> bool {
        let given = || {
            let is_value =
                |at: usize| at > 0 && self.takes_value(self.args[at - 1].text()) == Some(true);
            let words = self.args.iter().map(Word::text).enumerate();
            words
                .filter(move |&(at, word)| is_option(word) && !is_value(at))
                .map(|(_, word)| word)
        };
        let spelled_out = |option: &str| {
            given().any(|word| match word.split_once('=') {
                _ if fits(option, word) => true,
                Some((name, value)) => fits(option, name) && !matches!(value, "false" | "none"),
                None => false,
            })
        };
        let bundled = |option: &str| {
            let bundles = || given().filter_map(letters);
            letters(option).is_some_and(|wanted| {
                (wanted.chars()).all(|letter| bundles().any(|bundle| bundle.contains(letter)))
            })
        };
        (options.split('|')).any(|option| spelled_out(option) || bundled(option))
    }

    /// What follows each of these options, attached or as the next word.
    pub(crate) fn values(self, options: &str) -> impl Iterator<Item = &'a str> {
        self.args.iter().enumerate().filter_map(move |(at, word)| {
            options
                .split('|')
                .find_map(|option| match word.text().strip_prefix(option)? {
                    "" => self.args.get(at + 1).map(Word::text),
                    rest => rest
                        .strip_prefix('=')
                        .or((option.len() == 2).then_some(rest)),
                })
        })
    }

    fn positional(self) -> impl Iterator<Item = Operand<'a>> {
        self.args.iter().enumerate().filter_map(move |(at, word)| {
            let before = at.checked_sub(1).map(|at| self.args[at].text());
            let option = before.filter(|word| is_option(word) && !word.contains('='));
            let (text, takes) = (
                word.text(),
                option.map_or(Some(false), |option| self.takes_value(option)),
            );
            (!is_option(text) && takes != Some(true)).then_some(Operand {
                at,
                text,
                // `cargo +nightly publish`
                doubtful: takes.is_none() || text.starts_with('+'),
            })
        })
    }

    /// `None` if that is not known.
    fn takes_value(self, option: &str) -> Option<bool> {
        option_values::takes_value(self.unversioned(), option)
    }

    /// Whether each operand is a job of its own, as in `make build deploy`.
    fn takes_targets(self) -> bool {
        matches!(
            self.program,
            "make" | "gmake" | "rake" | "gradle" | "gradlew" | "mvn" | "mvnw"
        )
    }

    fn in_full(self, subcommand: &'a str) -> &'a str {
        match (self.program, subcommand) {
            ("npm", "i" | "in" | "add") | ("pnpm" | "bun", "i") => "install",
            ("npm", "un" | "rm" | "remove") => "uninstall",
            ("npm", "run-script") => "run",
            ("npm" | "pnpm", "t") => "test",
            _ => subcommand,
        }
    }
}

/// Whether a word is one of the alternatives, which are separated by `|`.
pub(crate) fn fits(alternatives: &str, word: &str) -> bool {
    fn bare(text: &str) -> &str {
        text.trim_matches(['"', '\'']).trim_start_matches("./")
    }
    (alternatives.split('|')).any(|wildcard| Wildcard::covers(bare(wildcard), bare(word)))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// The `rf` of `-rf`. A longer word is an option with one dash, such as `-destroy`.
fn letters(option: &str) -> Option<&str> {
    let letters = option.strip_prefix('-')?;
    (letters.len() <= 4 && letters.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .then_some(letters)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use hook_shell::{Context, analyze};

    use super::*;

    #[test]
    fn a_phrase_is_a_program_and_its_leading_words() {
        let scratch = hook_project::testing::Scratch::new();
        for (phrase, line, expected) in [
            ("git push", "git -C api -c a=b --no-pager push origin", true),
            ("git push", "git -C push status; git stash push", false),
            ("git push", "echo git push; git commit -m 'git push'", false),
            ("git push", "git push --help", false),
            ("git push --force|-f", "git push origin main -uf", true),
            ("git push --force", "git push --force-with-lease", false),
            (
                "npm install",
                "cd a && sudo /usr/bin/npm --prefix b i zod",
                true,
            ),
            (
                "npm install",
                "pnpm install; npm -s run install; npm install-test",
                false,
            ),
            ("pip install", "python3 -m pip install x", true),
            ("pip install", "pip3 --unheard-of value install x", true),
            ("cargo publish", "cargo +nightly publish", true),
            ("make deploy", "make -j4 STAGE=x build deploy", true),
            ("make deploy", "make -C deploy deploy-docs", false),
            (
                "./scripts/ship.sh prod*",
                "bash -x scripts/ship.sh production",
                true,
            ),
            ("ship.ts", "tsx ship.ts", true),
            ("ship.ts", "bun ship.ts", true),
            ("ship.ts", "bun run ship.ts", true),
            ("ship.ts prod", "deno run -A scripts/ship.ts prod", true),
            ("ship.ts", "bun test ship.ts; deno fmt ship.ts", false),
            ("ship.sh", "cat ship.sh; bash -n ship.sh", false),
            (
                "python manage.py migrate",
                "python3 ./manage.py migrate",
                true,
            ),
            ("rm -rf", "rm -f -r x", true),
            ("kubectl apply -n prod", "kubectl -n=prod apply -f x", true),
            (
                "kubectl apply -n prod",
                "kubectl apply -n test -f prod",
                false,
            ),
        ] {
            let analysis = analyze(line, &Context::new(scratch.root()));
            let found = analysis
                .invocations
                .iter()
                .any(|run| runs(&scratch.project(), run, phrase));
            assert_eq!(found, expected, "`{phrase}` in `{line}`");
        }
    }
}
