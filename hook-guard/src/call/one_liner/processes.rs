//! The command lines of the programs that a program starts.

use hook_shell::Language;

use super::calls::Reader;
use super::quoted;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::expression;

/// A function of the code's own that starts what it is given.
pub(super) struct Starter {
    /// The words that it puts first.
    words: String,
    folder: Option<String>,
}

impl<'a> Reader<'a> {
    /// Whether a call of this name may start a program.
    pub(super) fn starts_programs(&self, name: &str, before: &[Token]) -> bool {
        const STARTERS: &str = "system popen run call check_call check_output Popen getoutput exec \
            execSync execFile execFileSync spawn spawnSync execa execaSync shell_exec passthru execute";
        STARTERS.split(' ').any(|starter| starter == name)
            || self.starters.contains_key(name)
                && !matches!(before.last(), Some(Mark('.') | Name("def" | "function")))
    }

    /// Takes note of a function such as `def git(*args): run(["git", *args])`.
    pub(super) fn note_starter(&mut self, name: &str, before: &[Token], arguments: &[Token<'a>]) {
        let Some((function, parameter)) = self.function else {
            return;
        };
        let is_literal =
            |token: &&Token| matches!(token, Text(_) | Mark('[' | ']' | ',' | '+' | '*' | '.'));
        let (start, rest) = arguments.split_at(arguments.iter().take_while(is_literal).count());
        let takes_words =
            start.is_empty() || start.contains(&Mark('[')) || start.contains(&Mark(','));
        // After a comma alone it is one word, as in `run(["rm", "-r", path])`.
        let is_all = start.last() != Some(&Mark(',')) || !start.contains(&Mark('['));
        if rest.first() == Some(&Name(parameter))
            && takes_words
            && is_all
            && self.starts_programs(name, before)
            && self.is_of_processes(name, before, arguments)
        {
            let words = start.iter().filter_map(|token| match token {
                Text(word) => Some(quoted(word) + " "),
                _ => None,
            });
            let starter = Starter {
                words: words.collect(),
                folder: self.folder(arguments),
            };
            self.starters.entry(function).or_insert(starter);
        }
    }

    /// The command that a call starts, in the folder that its `cwd` names.
    pub(super) fn command(
        &self,
        name: &str,
        before: &[Token],
        arguments: &[Token<'a>],
    ) -> Option<String> {
        self.is_of_processes(name, before, arguments)
            .then_some(())?;
        let own = self
            .starters
            .get(name)
            .filter(|_| before.last() != Some(&Mark('.')));
        let line = own.map_or("", |it| &it.words).to_owned() + &self.line(arguments)?;
        Some(
            match self.folder(arguments).or_else(|| own?.folder.clone()) {
                Some(folder) => format!("(cd {folder} || exit\n{line}\n)"),
                None => line,
            },
        )
    }

    fn folder(&self, arguments: &[Token<'a>]) -> Option<String> {
        (0..arguments.len()).find_map(|at| match &arguments[at..] {
            [Name("cwd"), Mark('=' | ':'), value @ ..] => self.paths.of(expression(value, ",")),
            _ => None,
        })
    }

    /// False for a method of a common name, such as a database's `execute`.
    fn is_of_processes(&self, name: &str, before: &[Token], arguments: &[Token]) -> bool {
        let is_method = matches!(before.last(), Some(Mark('.')));
        let of_processes = matches!(
            before,
            [
                ..,
                Name("subprocess" | "sp" | "os" | "cp" | "child_process") | Mark(')'),
                Mark('.')
            ]
        );
        // Under another name, `subprocess` is known by what it is given.
        let of_processes = of_processes
            || self.language == Language::Python
                && (arguments.contains(&Name("shell")) || arguments.first() == Some(&Mark('[')));
        !is_method || of_processes || !matches!(name, "run" | "call" | "exec" | "execute")
    }

    /// One line, or a program with its words.
    fn line(&self, mut arguments: &[Token<'a>]) -> Option<String> {
        if let [
            Name("shlex"),
            Mark('.'),
            Name("split"),
            Mark('('),
            rest @ ..,
        ] = arguments
        {
            arguments = expression(rest, "");
        } else if let [Text(_), Mark('.'), Name("split"), ..] = arguments {
            arguments = &arguments[..1];
        }
        let first = expression(arguments, ",");
        if let [Name(_)] = first
            && let Some(lines) = self.paths.of(first).filter(|word| is_whole_line(word))
        {
            return Some(format!("for line in {lines}; do eval \"$line\"; done"));
        }
        let start = expression(first, "+%");
        if let [Text(text)] | [Name("f" | "r"), Text(text)] = *start
            && (text.contains(' ') || arguments.len() == 1)
        {
            let plain = |text: &str| text.replace("\\\"", "\"").replace("\\'", "'");
            let is_template =
                start[0] == Name("f") || self.language == Language::Ruby && text.contains("#{");
            return Some(match &first[start.len()..] {
                _ if self.language == Language::JavaScript && text.contains("${") => {
                    self.paths.interpolated(text, plain)
                }
                _ if is_template => self.paths.filled(text, plain),
                [Mark('+'), added @ ..] => plain(text) + &self.paths.or_unknown(added),
                [Mark('%'), value @ ..] => plain(text).replace("%s", &self.paths.or_unknown(value)),
                _ => plain(text),
            });
        }
        let mut words = Vec::new();
        while let [first, rest @ ..] = arguments {
            let word = expression(arguments, ",");
            arguments = match first {
                Mark('[' | ']' | ',') => rest,
                // What follows is options, such as `check=True`.
                _ if word.is_empty() || word.contains(&Mark('=')) || *first == Mark('{') => break,
                _ => {
                    let known = self.paths.of(word);
                    // A command whose program is not spelled out is left alone.
                    words.push(
                        known.or_else(|| (!words.is_empty()).then(|| "\"$word\"".to_owned()))?,
                    );
                    &arguments[word.len()..]
                }
            };
        }
        Some(words.join(" "))
    }
}

/// Whether a variable's shell word holds a program with its arguments, rather than a path.
fn is_whole_line(word: &str) -> bool {
    let text = word.trim_start_matches('{').strip_prefix('\'');
    let first = text.and_then(|text| text.split('\'').next());
    first.is_some_and(|first| first.contains(' ') && !first.starts_with('/'))
}
