//! Tests that no longer run, because they or others were marked.

use std::ops::Range;

use super::pairing::{Pairing, Place};
use super::rule::{Rule, TEST_FOCUSED, TEST_SKIPPED};
use super::source::Source;
use super::{Notice, file_name, lists, quote, take};

/// Files that hold no test, but may leave some out.
const RUNNERS_FILES: &str = "conftest.py spec_helper.rb rails_helper.rb";

/// A skip or a focus.
struct Mark<'a> {
    rule: &'static Rule,
    file: usize,
    line: usize,
    /// The test that it is in. A mark on a class, a group or a file has none.
    test: Option<Place>,
    words: Vec<&'a str>,
    is_conditional: bool,
}

pub(super) fn find(pairing: &Pairing) -> Vec<Notice> {
    let (mut old, mut new) = (marks(pairing.old), marks(pairing.new));
    // A test that had a mark may have it in other words now.
    new.retain(|mark| {
        let was = mark.test.and_then(|place| pairing.was.get(&place));
        !take(&mut old, |it| {
            it.rule == mark.rule && was.is_some() && it.test.as_ref() == was
        })
    });
    // What is left of a test that is still there was taken off it, and excuses no other mark.
    old.retain(|mark| {
        mark.test
            .is_none_or(|place| !pairing.became.contains_key(&place))
    });
    new.retain(|mark| {
        !take(&mut old, |it| {
            it.file == mark.file && it.words == mark.words
        })
    });
    new.retain(|mark| !take(&mut old, |it| it.words == mark.words));
    new.retain(|mark| !mark.is_conditional || concerns_an_old_test(pairing, mark));
    let notice = |mark: Mark| {
        let source = &pairing.new[mark.file];
        let verb = match mark.rule == &TEST_FOCUSED {
            true => "focused on",
            false => "skipped",
        };
        let what = match mark.test {
            Some(place) => format!("{verb} the test {}", quote(pairing.new_test(place).name)),
            None => format!("{verb} tests with {}", quote(source.line(mark.line))),
        };
        Notice::new(mark.rule, source.path, mark.line, what)
    };
    let files = pairing.old.iter().zip(pairing.new);
    let doctests = files.filter_map(|(old, new)| switched_off_doctest(old, new));
    new.into_iter().map(notice).chain(doctests).collect()
}

/// An example in Rust's documentation that ran, and is now marked `ignore` or `no_run`.
fn switched_off_doctest(old: &Source, new: &Source) -> Option<Notice> {
    let fences = |source: &Source| {
        let docs = (source.comments.iter()).filter(|_| source.path.ends_with(".rs"));
        let fences = docs.filter_map(|comment| {
            let text = comment
                .text
                .strip_prefix("///")
                .or(comment.text.strip_prefix("//!"))?;
            let words = text.trim().strip_prefix("```")?;
            Some((
                comment.line,
                words.contains("ignore") || words.contains("no_run"),
            ))
        });
        Vec::from_iter(fences)
    };
    let (before, after) = (fences(old), fences(new));
    let count_off = |fences: &[(usize, bool)]| fences.iter().filter(|(_, is_off)| *is_off).count();
    let is_switched = before.len() == after.len() && count_off(&after) > count_off(&before);
    let mut pairs = before.iter().zip(&after).filter(|_| is_switched);
    let (_, (line, _)) = pairs.find(|((_, was_off), (_, is_off))| *is_off && !was_off)?;
    let what = format!("skipped a doctest with {}", quote(new.line(*line)));
    Some(Notice::new(&TEST_SKIPPED, new.path, *line, what))
}

/// A mark outside any test is taken to concern the next one. Go's `TestMain` runs all the others.
fn concerns_an_old_test(pairing: &Pairing, mark: &Mark) -> bool {
    if (mark.test).is_some_and(|place| pairing.new_test(place).name == "TestMain") {
        return true;
    }
    let source = &pairing.new[mark.file];
    let mut tests = source.tests.iter();
    let next = tests.position(|test| source.tokens[test.name_at].line >= mark.line);
    let place = mark.test.or(next.map(|test| (mark.file, test)));
    place.is_some_and(|place| pairing.was.contains_key(&place))
}

fn marks<'a>(sources: &[Source<'a>]) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        if source.tests.is_empty() && !lists(RUNNERS_FILES, file_name(source.path)) {
            continue;
        }
        let language = source.language;
        let conditional = source.find(language.conditional_skips);
        let mut plain = source.find(language.skips);
        plain.retain(|it| {
            !conditional
                .iter()
                .any(|other| other.start < it.end && it.start < other.end)
        });
        plain.extend(early_returns(source).map(|at| at..at + 1));
        plain.extend(named(source, "!"));
        let mut focuses = source.find(language.focuses);
        focuses.extend(named(source, "f:"));
        let kinds = [
            (&TEST_SKIPPED, plain, false),
            (&TEST_SKIPPED, conditional, true),
            (&TEST_FOCUSED, focuses, false),
        ];
        for (rule, found, is_conditional) in kinds {
            marks.extend(found.into_iter().map(|tokens| Mark {
                rule,
                file,
                line: source.tokens[tokens.start].line,
                test: source.test_at(tokens.start).map(|test| (file, test)),
                is_conditional: is_conditional || is_under_a_condition(source, tokens.start),
                words: source.words(tokens),
            }));
        }
        let constraints = source
            .comments
            .iter()
            .filter(|it| it.text.starts_with("//go:build") || it.text.starts_with("// +build"));
        marks.extend(constraints.map(|comment| Mark {
            rule: &TEST_SKIPPED,
            file,
            line: comment.line,
            test: None,
            words: vec![comment.text],
            is_conditional: true,
        }));
    }
    marks
}

/// The names that start with `prefix`, which is how Kotest marks a test.
fn named(source: &Source, prefix: &str) -> impl Iterator<Item = Range<usize>> {
    let tests = source.tests.iter().filter(|_| source.path.ends_with(".kt"));
    let marked = tests.filter(move |test| test.name.starts_with(prefix));
    marked.map(|test| test.name_at..test.name_at + 1)
}

fn is_under_a_condition(source: &Source, at: usize) -> bool {
    let line = source.tokens[at].line;
    let rest = source.tokens[source.statement_start(at)..].iter();
    let above = source.parent(at).map(|parent| &source.tokens[parent]);
    let mut words = rest.take_while(|token| token.line <= line).chain(above);
    words.any(|token| token.says("if elif else unless except rescue case"))
}

/// Each `return` of nothing in a test that has more statements after it in the same block.
fn early_returns(source: &Source) -> impl Iterator<Item = usize> {
    let is_early = |at: &usize| {
        let mut rest = source.tokens[at + 1..].iter().skip_while(|token| {
            let is_nothing = token.is("()") || token.says("None nil null undefined Ok");
            token.is(";") || (is_nothing && !token.starts_line)
        });
        source.test_at(*at).is_some()
            && rest.next().is_some_and(|next| {
                next.starts_line && next.indent == source.tokens[*at].indent && !next.is("}#")
            })
    };
    let returns = source.find("^ return").into_iter();
    returns.map(|tokens| tokens.start).filter(is_early)
}
