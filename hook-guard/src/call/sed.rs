//! What a plain script of `sed` or `perl -p` makes of a text. It is worked out here, and never run.

use hook_shell::{Arguments, Invocation, Options, Word};
use regex_lite::{Regex, RegexBuilder};

use super::file_use::extended;

const MOST_COMMANDS: usize = 16;
/// No text is followed once it has grown past this.
const LONGEST: usize = 512 << 10;

fn options(run: &Invocation) -> Arguments {
    let options = match &*run.program {
        "perl" => "e,E= i? I= M= m=",
        _ => "e,expression= i,in-place? n,quiet,silent E,r,regexp-extended z,null-data,f,file",
    };
    Options::new(options).read(&run.args)
}

/// Whether it rewrites its files instead of printing.
pub(crate) fn is_in_place(run: &Invocation) -> bool {
    options(run).has("i")
}

/// The new text, if the script has only the commands `s`, `d`, `p`, `a`, `i` and `c`, each for every
/// line or for those that one number, `$` or a `/pattern/` picks.
pub(crate) fn output(run: &Invocation, text: &str) -> Option<String> {
    let read = options(run);
    let is_perl = match &*run.program {
        "sed" | "gsed" if !read.has("z") => false,
        "perl" if read.has("p") && !read.has("0") => true,
        _ => return None,
    };
    // BSD's `sed -i ''` has an empty operand.
    let first = (read.operands.iter()).find(|word| !word.text().is_empty() && !read.has("e"));
    let scripts = read.values("e").chain(first).map(Word::known);
    let script = scripts.collect::<Option<Vec<_>>>()?.join("\n");
    let regex = |pattern: &str, flags: &str| {
        let pattern = match is_perl || read.has("E") {
            true => pattern.to_owned(),
            false => extended(pattern),
        };
        let mut regex = RegexBuilder::new(&pattern);
        regex
            .case_insensitive(flags.contains(['i', 'I']))
            .build()
            .ok()
    };

    // For each line, the text that is still worked on, and all that has been printed of it.
    let line = |text: &str| (Some(text.to_owned()), String::new());
    let mut lines: Vec<_> = text.lines().map(line).collect();
    let (mut rest, last) = (script.trim(), lines.len());
    for _ in 0..MOST_COMMANDS {
        if rest.is_empty() {
            let shown = |(line, printed): (Option<String>, String)| match line {
                Some(line) if !read.has("n") => printed + &line + "\n",
                _ => printed,
            };
            return Some(lines.into_iter().map(shown).collect());
        }
        let (number, pattern);
        (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '$')?);
        (pattern, rest) = match rest.strip_prefix('/') {
            Some(after) => {
                until(after, '/').and_then(|(it, rest)| Some((Some(regex(it, "")?), rest)))?
            }
            None => (None, rest),
        };
        let number = match number {
            "" => None,
            "$" => Some(last),
            _ => Some(number.parse().ok()?),
        };
        let command;
        (command, rest) = Command::read(rest.trim_start(), is_perl, &regex)?;
        let mut size = 0;
        for (at, (line, printed)) in (1..).zip(&mut lines) {
            let is_picked = |text: &&mut String| {
                number.is_none_or(|number| number == at)
                    && pattern.as_ref().is_none_or(|it| it.is_match(text))
            };
            if let Some(text) = line.as_mut().filter(is_picked)
                && !command.apply(text, printed)?
            {
                *line = None;
            }
            size += line.as_ref().map_or(0, String::len) + printed.len();
            (size <= LONGEST).then_some(())?;
        }
        rest = rest.trim_start_matches([';', ' ', '\n']);
    }
    None
}

enum Command<'a> {
    /// The pattern, the replacement and the flags.
    Substitute(Regex, String, &'a str),
    /// Its letter, and the text that it adds.
    Other(char, String),
}

impl<'a> Command<'a> {
    /// The first command, and what follows it.
    fn read(
        script: &'a str,
        is_perl: bool,
        regex: &dyn Fn(&str, &str) -> Option<Regex>,
    ) -> Option<(Self, &'a str)> {
        let mut chars = script.chars();
        Some(match chars.next()? {
            's' => {
                let mark = chars.next()?;
                let (pattern, after) = until(chars.as_str(), mark)?;
                let (replacement, after) = until(after, mark)?;
                let rest = after.trim_start_matches(['g', 'p', 'i', 'I']);
                let flags = &after[..after.len() - rest.len()];
                let replacement = with_groups(replacement, is_perl)?;
                (
                    Self::Substitute(regex(pattern, flags)?, replacement, flags),
                    rest,
                )
            }
            _ if is_perl => return None,
            letter @ ('d' | 'p') => (Self::Other(letter, String::new()), chars.as_str()),
            letter @ ('a' | 'i' | 'c') => {
                let text = chars.as_str().trim_start_matches([' ', '\\', '\n']);
                let (text, rest) = until(text, '\n').unwrap_or((text, ""));
                let text = text.replace("\\\n", "\n").replace("\\n", "\n");
                (Self::Other(letter, text), rest)
            }
            _ => return None,
        })
    }

    /// Returns whether the line is kept.
    fn apply(&self, line: &mut String, printed: &mut String) -> Option<bool> {
        match self {
            Self::Substitute(regex, replacement, flags) if regex.is_match(line) => {
                (line.len().saturating_mul(replacement.len()) <= 16 * LONGEST).then_some(())?;
                let limit = usize::from(!flags.contains('g'));
                *line = regex.replacen(line, limit, replacement).into_owned();
                if flags.contains('p') {
                    printed.extend([line, "\n"]);
                }
            }
            Self::Other('a', text) => line.extend(["\n", text]),
            Self::Other('i' | 'c', text) => printed.extend([text, "\n"]),
            Self::Other('p', _) => printed.extend([line, "\n"]),
            _ => {}
        }
        Some(!matches!(self, Self::Other('c' | 'd', _)))
    }
}

/// The text before the first `mark` that is not escaped, and that after it.
fn until(text: &str, mark: char) -> Option<(&str, &str)> {
    let (at, _) = (text.match_indices(mark)).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    Some((&text[..at], &text[at + mark.len_utf8()..]))
}

/// A replacement with `\1`, `&` and Perl's `$1` spelled as [`Regex::replace`] takes them. `None` if it
/// holds another variable of Perl's.
fn with_groups(replacement: &str, is_perl: bool) -> Option<String> {
    let (mut spelled, mut chars) = (String::new(), replacement.chars());
    while let Some(c) = chars.next() {
        let is_mark = c == '\\' || is_perl && c == '$';
        match (c, is_mark.then(|| chars.next()).flatten()) {
            (_, Some(group @ '0'..='9')) => spelled.extend(['$', '{', group, '}']),
            ('$', _) if is_perl => return None,
            ('&', _) if !is_perl => spelled += "${0}",
            ('$', _) | (_, Some('$')) => spelled += "$$",
            (_, Some('n')) => spelled.push('\n'),
            (_, escaped) => spelled.push(escaped.unwrap_or(c)),
        }
    }
    Some(spelled)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use hook_shell::{Context, analyze};

    #[test]
    fn it_agrees_with_the_real_programs() {
        const TEXT: &str = "a=1\nb=22\nc=a&a\n";
        for filter in [
            r"sed 's/\(.\)=.*/\1 &/'",
            "sed -E -e '2s/2+/x/' -e '$s|a|y|g'",
            "sed -n '/b/p; s/C/z/Ip'",
            "sed '/^a/d;3c new'",
            r"sed -e '1i top' -e '$a one\ntwo'",
            r"perl -pe 's/(\w)=.*/$1&/'",
        ] {
            let line = format!("printf '{TEXT}' | {filter}");
            let real = Command::new("sh").args(["-c", &line]).output().unwrap();
            let analysis = analyze(filter, &Context::new("/"));
            let worked_out = super::output(&analysis.invocations[0], TEXT);
            assert_eq!(worked_out, String::from_utf8(real.stdout).ok(), "{filter}");
        }
    }
}
