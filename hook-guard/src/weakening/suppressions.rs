//! Comments and attributes that silence a linter or a type checker.

use std::collections::BTreeSet;
use std::ops::Range;

use super::rule::{CHECK_WEAKENED, LINT_SUPPRESSED};
use super::source::{Kind, Source, Token};
use super::{Notice, quote, take};

/// An instruction to a linter.
struct Directive<'a> {
    path: &'a str,
    line: usize,
    shown: String,
    /// The lints that it names. None means all.
    codes: BTreeSet<&'a str>,
    /// The code that it applies to: that on its line, or else on the next.
    subject: Vec<&'a str>,
}

impl Directive<'_> {
    fn covers(&self, other: &Self) -> bool {
        self.codes.is_empty() || (!other.codes.is_empty() && other.codes.is_subset(&self.codes))
    }
}

pub(super) fn find(old: &[Source], new: &[Source]) -> Vec<Notice> {
    let added = unmatched(all(new, suppressions), all(old, suppressions));
    let is_harmless = |directive: &Directive| {
        let file = old.iter().zip(new).find(|it| it.1.path == directive.path);
        file.is_some_and(|(old, new)| silences_nothing(directive, old, new))
    };
    let mut notices: Vec<_> = added
        .filter(|it| !is_harmless(it))
        .map(|it| {
            Notice::new(
                &LINT_SUPPRESSED,
                it.path,
                it.line,
                format!("added {}", quote(&it.shown)),
            )
        })
        .collect();
    notices.extend(old.iter().zip(new).flat_map(|(old, new)| casts(old, new)));
    // The tests of a module whose file changed too are followed one by one.
    let is_followed = |demand: &Directive| {
        let mut parts = old.iter().flat_map(|it| it.path.split(['/', '.']));
        demand.codes.contains("mod")
            && parts.any(|part| part != "mod" && demand.codes.contains(part))
    };
    let remains = |path| {
        new.iter()
            .any(|it| it.path == path && !it.tokens.is_empty())
    };
    let demanded: BTreeSet<_> = all(new, demands)
        .into_iter()
        .flat_map(|it| it.codes)
        .collect();
    for demand in all(old, demands) {
        if remains(demand.path) && !demand.codes.is_subset(&demanded) && !is_followed(&demand) {
            let what = format!("removed {}", quote(&demand.shown));
            notices.push(Notice::new(&CHECK_WEAKENED, demand.path, demand.line, what));
        }
    }
    notices
}

fn silences_nothing(directive: &Directive, old: &Source, new: &Source) -> bool {
    let count = |source: &Source| {
        let lines = source.tokens.chunk_by(|a, b| a.line == b.line);
        let is_subject = |line: &&[Token]| line.iter().map(|it| &it.text).eq(&directive.subject);
        lines.filter(is_subject).count()
    };
    // On a new line of a test, this is how a type error is asserted.
    let is_assertion = directive.shown.starts_with("@ts-expect-error")
        && !new.tests.is_empty()
        && count(new) > count(old);
    // Sorbet takes a file for this unless it says more.
    let is_default = after(&directive.shown, "typed:false").is_some()
        && !(old.comments.iter()).any(|it| it.text.contains("typed:"));
    is_assertion || is_default
}

/// Each `as any`, or a cast as good as it, that was put into a line that is otherwise as it was. New
/// code has many that silence nothing, as in a mock.
fn casts(old: &Source, new: &Source) -> Vec<Notice> {
    fn words<'a>(line: &[Token<'a>]) -> Vec<&'a str> {
        let words = line.iter().filter(|token| token.kind != Kind::Symbol);
        words.map(|token| token.text).collect()
    }
    fn lines<'a>(source: &Source<'a>) -> BTreeSet<Vec<&'a str>> {
        source
            .tokens
            .chunk_by(|a, b| a.line == b.line)
            .map(words)
            .collect()
    }
    const CASTS: &str = "as any|never
        as unknown as _";
    let found = new.find(CASTS);
    if found.len() <= old.find(CASTS).len() {
        return Vec::new();
    }
    let (before, after) = (lines(old), lines(new));
    let notice = |cast: &Range<usize>| {
        let line = new.tokens[cast.start].line;
        let start = new.tokens.partition_point(|token| token.line < line);
        let rest = (start..start + on_line(new, line).len())
            .filter(|at| !found.iter().any(|cast| cast.contains(at)));
        let plain: Vec<_> = rest.flat_map(|at| new.words(at..at + 1)).collect();
        let what = format!("added {}", quote(&new.words(cast.clone()).join(" ")));
        (before.contains(&plain) && !after.contains(&plain))
            .then(|| Notice::new(&LINT_SUPPRESSED, new.path, line, what))
    };
    found.iter().filter_map(notice).collect()
}

fn all<'a>(
    sources: &[Source<'a>],
    of: fn(&Source<'a>) -> Vec<Directive<'a>>,
) -> Vec<Directive<'a>> {
    let is_generated = |source: &Source| {
        let mut first = source
            .comments
            .iter()
            .take_while(|comment| comment.line <= 10);
        first.any(|it| {
            ["@generated", "DO NOT EDIT", "auto-generated"]
                .iter()
                .any(|mark| it.text.contains(mark))
        })
    };
    sources
        .iter()
        .filter(|it| !is_generated(it))
        .flat_map(of)
        .collect()
}

/// The new directives that no old one accounts for. The surest matches are taken first.
fn unmatched<'a>(
    mut new: Vec<Directive<'a>>,
    mut old: Vec<Directive<'a>>,
) -> impl Iterator<Item = Directive<'a>> {
    let matches: [fn(&Directive, &Directive) -> bool; 4] = [
        |old, new| old.path == new.path && old.subject == new.subject && old.codes == new.codes,
        // The same code may be silenced in other words, but not more widely.
        |old, new| old.subject == new.subject && (old.covers(new) || !new.covers(old)),
        |old, new| old.path == new.path && old.covers(new),
        |old, new| old.codes == new.codes,
    ];
    for is_match in matches {
        new.retain(|new| !take(&mut old, |old| is_match(old, new)));
    }
    new.into_iter()
}

fn suppressions<'a>(source: &Source<'a>) -> Vec<Directive<'a>> {
    let mut found = in_code(source, source.language.suppressions);
    for comment in &source.comments {
        // One comment may hold several, as in `# type: ignore  # noqa`. A comment that documents
        // code, with `///`, holds none.
        let parts = comment.text.split('#').flat_map(|part| part.split(" //"));
        for part in parts.filter(|_| !comment.text.starts_with("///")) {
            let part = part.trim_matches(|c: char| c.is_whitespace() || "/*<!>".contains(c));
            let part = part.trim_start_matches(['-', ' ']);
            let mut openings = source
                .language
                .suppressing_comments
                .split_ascii_whitespace();
            let Some(rest) = openings.find_map(|opening| after(part, opening)) else {
                continue;
            };
            // `/* eslint no-undef: off */` sets a rule, and may as well switch it on.
            let is_off = |word| matches!(word, "off" | "0");
            if after(part, "eslint_").is_some()
                && !(rest.contains(':') && rest.split([' ', ':', ',', '"', '\'']).any(is_off))
            {
                continue;
            }
            found.push(Directive {
                path: source.path,
                line: comment.line,
                shown: part.to_owned(),
                codes: codes(rest),
                subject: subject(source, comment.line),
            });
        }
    }
    found
}

fn demands<'a>(source: &Source<'a>) -> Vec<Directive<'a>> {
    in_code(source, source.language.demands)
}

fn in_code<'a>(source: &Source<'a>, patterns: &'static str) -> Vec<Directive<'a>> {
    let directive = |head: Range<usize>| {
        let (last, line) = (head.end - 1, source.tokens[head.start].line);
        let arguments = match source.tokens[last].kind {
            Kind::Symbol if source.tokens[last].is("(") => {
                &source.tokens[head.end..source.after(last)]
            }
            _ => on_line(source, source.tokens[last].line),
        };
        let codes = arguments
            .iter()
            .take_while(|token| !token.says("reason Justification"));
        let codes = codes.filter(|token| token.kind != Kind::Symbol);
        let end = arguments.last().map_or(line, |token| token.line);
        Directive {
            path: source.path,
            line,
            shown: (line..=end).map(|line| source.line(line)).collect(),
            codes: codes.map(|token| token.text).collect(),
            subject: subject(source, end + 1),
        }
    };
    source.find(patterns).into_iter().map(directive).collect()
}

/// What follows `opening` at the start of a comment, in any letter case and with any spaces around a `:`.
fn after<'a>(comment: &'a str, opening: &str) -> Option<&'a str> {
    opening
        .chars()
        .try_fold(comment, |rest, wanted| match wanted {
            ':' => Some(rest.trim_start().strip_prefix(':')?.trim_start()),
            '_' => rest.strip_prefix(' '),
            _ => rest.strip_prefix(|c: char| c.to_ascii_lowercase() == wanted),
        })
}

/// The list of lints at the start of this text, without the reason that may follow it.
fn codes(text: &str) -> BTreeSet<&str> {
    let text = text
        .trim_start_matches("-next-line")
        .trim_start_matches("-line");
    let mut codes = BTreeSet::new();
    for item in text.trim_start_matches([':', '=', '[', ' ']).split(',') {
        let mut words = item.split([' ', ']', ':']).filter(|word| !word.is_empty());
        codes.extend(words.next().filter(|word| !word.starts_with('-')));
        if words.next().is_some() {
            break;
        }
    }
    codes
}

fn subject<'a>(source: &Source<'a>, line: usize) -> Vec<&'a str> {
    on_line(source, line).iter().map(|it| it.text).collect()
}

/// The tokens of the first line from this one on that has any.
fn on_line<'s, 'a>(source: &'s Source<'a>, line: usize) -> &'s [Token<'a>] {
    let rest = &source.tokens[source.tokens.partition_point(|token| token.line < line)..];
    &rest[..rest.partition_point(|token| token.line == rest[0].line)]
}
