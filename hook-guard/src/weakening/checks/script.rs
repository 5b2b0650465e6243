//! The commands of a task or a script, and whether it fails when one of them does.
//!
//! Make, package scripts and CI each add syntax of their own to the shell's, so this goes by words.

use crate::weakening::{file_name, lists};

/// Programs that cannot find a fault in the project.
const IDLE: &str = "echo printf true : exit cd set export return for case [ [[ test wait";
/// Words that come before a command.
const OPENING: &str = "if elif while until then else do ! { (";
const CLOSING: &str = "fi done esac else elif } )";

#[derive(Clone, Default, PartialEq)]
pub(super) struct Script {
    pub(super) lines: Vec<String>,
    pub(super) on_failure: OnFailure,
}

/// What happens when a line fails, unless the script says `set -e` or `set +e`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum OnFailure {
    /// As in make and CI.
    #[default]
    Stops,
    /// As in a shell, where the last command decides.
    GoesOn,
    /// Whatever runs the script ignores how it ends.
    IsIgnored,
}

/// A command that does something.
pub(super) struct Step<'a> {
    pub(super) words: Vec<&'a str>,
    /// Whether it runs, and its failure is the script's.
    pub(super) is_heeded: bool,
}

/// The words up to an operator, or up to the end of a line, which counts as `"\n"`.
struct Part<'a> {
    words: Vec<&'a str>,
    operator: &'a str,
}

impl<'a> Part<'a> {
    fn command(&self) -> &[&'a str] {
        let opening = self.words.iter().take_while(|word| lists(OPENING, word));
        &self.words[opening.count()..]
    }

    fn starts_with(&self, words: &str) -> bool {
        self.words.first().is_some_and(|first| lists(words, first))
    }

    fn runs(&self, programs: &str) -> bool {
        (self.command().first()).is_some_and(|first| lists(programs, file_name(first)))
    }

    fn succeeds(&self) -> bool {
        self.runs("true : echo printf") || self.command() == ["exit", "0"]
    }

    fn fails(&self) -> bool {
        self.runs("false") || self.runs("exit return") && self.command().get(1) != Some(&"0")
    }

    /// Whether it takes the place of the command before it as the last one.
    fn goes_on(&self) -> bool {
        !self.words.is_empty() && !self.starts_with(CLOSING) && self.words != ["exit"]
    }
}

impl Script {
    pub(super) fn steps(&self) -> Vec<Step<'_>> {
        let parts = self.parts();
        let says = |text: &str| self.lines.iter().any(|line| line.contains(text));
        let reads_status = says("$?") || says("LASTEXITCODE");
        let shebang = self.lines.first().filter(|line| line.starts_with("#!"));
        let mut stops = shebang.is_some_and(|line| line.split(' ').any(stops_at_a_failure));
        let mut line_stops = self.on_failure == OnFailure::Stops;
        let mut is_over = self.on_failure == OnFailure::IsIgnored;
        let mut steps = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let (before, command) = (parts[..at].last(), part.command());
            let follows = |operators| before.is_some_and(|it| lists(operators, it.operator));
            match command {
                ["set", "+e", ..] => (stops, line_stops) = (false, false),
                ["set", options @ ..] => stops |= options.iter().copied().any(stops_at_a_failure),
                _ if part.words == ["exit", "0"] && !follows("&& ||") => {
                    is_over |= parts.get(at + 1).is_some_and(Part::goes_on);
                }
                _ => {}
            }
            if command.is_empty() || part.runs(IDLE) || part.runs(CLOSING) || only_exits(command) {
                continue;
            }
            let chain = parts[at..]
                .iter()
                .take_while(|it| lists("&& |", it.operator));
            let last = (at + chain.count()).min(parts.len() - 1);
            let next = parts.get(last + 1);
            let is_passed_over = !stops && !reads_status && next.is_some_and(Part::goes_on);
            let is_lost = match parts[last].operator {
                _ if part.starts_with("if elif") => false,
                "||" => next.is_some_and(Part::succeeds) && !line_fails(&parts[last + 1..]),
                "&" => !says("wait"),
                ";" => is_passed_over,
                _ => is_passed_over && !line_stops,
            };
            let is_piped = part.operator == "|"
                && !says("pipefail")
                && parts
                    .get(at + 1)
                    .is_some_and(|it| it.runs("tee tail head cat"));
            let is_never_run = is_over || follows("||") && before.is_some_and(Part::succeeds);
            steps.push(Step {
                words: command.to_vec(),
                is_heeded: !(is_lost || is_piped || is_never_run || is_forgiven_by_make(command)),
            });
        }
        steps
    }

    /// How many times it exits with a failure, and how many with 0.
    pub(super) fn exits(&self) -> (usize, usize) {
        let parts = self.parts();
        let exits = parts.iter().filter(|part| part.runs("exit"));
        let (failing, others): (Vec<_>, Vec<_>) = exits.partition(|part| part.fails());
        (failing.len(), others.len())
    }

    fn parts(&self) -> Vec<Part<'_>> {
        let (mut parts, mut words) = (Vec::new(), Vec::new());
        let code = self.lines.iter().filter(|line| !line.starts_with('#'));
        for line in code.filter_map(|line| line.split(" # ").next()) {
            let mut rest = line.trim_end_matches('\\');
            while let Some((at, operator)) = next_operator(rest) {
                words.extend(rest[..at].split_whitespace());
                let words = std::mem::take(&mut words);
                parts.push(Part { words, operator });
                rest = &rest[at + operator.len()..];
            }
            words.extend(rest.split_whitespace());
            if !line.ends_with('\\') && !words.is_empty() {
                let (words, operator) = (std::mem::take(&mut words), "\n");
                parts.push(Part { words, operator });
            }
        }
        parts
    }
}

fn next_operator(text: &str) -> Option<(usize, &'static str)> {
    text.match_indices(['&', '|', ';']).find_map(|(at, _)| {
        let is_redirection = text[..at].ends_with('>') || text[at..].starts_with("&>");
        let mut operators = ["&&", "||", ";", "|", "&"].into_iter();
        let operator = operators.find(|it| !is_redirection && text[at..].starts_with(it))?;
        Some((at, operator))
    })
}

/// Whether the rest of this line ends in a failure after all.
fn line_fails(parts: &[Part]) -> bool {
    let mut lines = parts.split_inclusive(|part| part.operator == "\n");
    lines
        .next()
        .is_some_and(|line| line.iter().any(Part::fails))
}

pub(super) fn stops_at_a_failure(option: &str) -> bool {
    option == "errexit" || has_letter(option, 'e')
}

/// Whether this option of make's has it go on, and succeed, after a failure.
pub(super) fn ignores_errors(option: &str) -> bool {
    option == "--ignore-errors" || option.len() <= 4 && has_letter(option, 'i')
}

fn has_letter(option: &str, letter: char) -> bool {
    option.starts_with('-') && !option.starts_with("--") && option.contains(letter)
}

/// Tox and just take the same `-` before a command.
fn is_forgiven_by_make(command: &[&str]) -> bool {
    let is_make = lists("make $(MAKE) ${MAKE}", command[0]);
    command[0].starts_with('-') && !command[0].starts_with("--")
        || is_make && command.iter().copied().any(ignores_errors)
}

/// As `node -e "process.exit(0)"`.
fn only_exits(command: &[&str]) -> bool {
    let is_exit = |code: &str| {
        lists(
            "process.exit(0) exit(0) pass",
            code.trim_matches(['"', '\'']),
        )
    };
    matches!(command, [_, "-e" | "-c", code] if is_exit(code))
}
