//! Tests that no longer run, because they or others were marked.

use std::ops::Range;

use super::languages::Syntax;
use super::pairing::{Pairing, Place};
use super::rule::{Rule, TEST_FOCUSED, TEST_SKIPPED};
use super::source::{Source, Token};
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

/// An example in Rust's documentation that ran, and is now marked `ignore`, `no_run` or `text`.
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
                ["ignore", "no_run", "text"]
                    .iter()
                    .any(|it| words.contains(it)),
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
        let (always, mut conditional): (Vec<_>, Vec<_>) =
            (source.find(language.conditional_skips).into_iter())
                .partition(|it| always_holds(source, it.end));
        let mut plain = source.find(language.skips);
        plain.retain(|it| {
            !conditional
                .iter()
                .any(|other| other.start < it.end && it.start < other.end)
        });
        plain.extend(always);
        for at in empty_returns(source) {
            if has_more_below(source, at) {
                plain.push(at..at + 1);
            } else if bails_out(source, at) {
                conditional.push(at..at + 1);
            }
        }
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

/// Whether the condition of a skip, which starts here, is just `true`.
fn always_holds(source: &Source, at: usize) -> bool {
    let mut condition = source.tokens[at..].iter().skip_while(|it| it.is("("));
    condition.next().is_some_and(|it| it.says("True true"))
        && condition.next().is_some_and(|it| it.is(",)"))
        && !source.tokens[at.saturating_sub(2)].says("*Unless *False runIf IfNot")
}

/// Each `return` of nothing in a test, and each jump to its next case.
fn empty_returns(source: &Source) -> impl Iterator<Item = usize> {
    let is_empty = |at: &usize| {
        source.test_at(*at).is_some()
            && after_return(source, *at).is_none_or(|next| next.starts_line || next.is("}"))
    };
    let jumps = match source.language.syntax {
        Syntax::Ruby => "^ return|next",
        _ => "! return|continue",
    };
    let returns = source.find(jumps).into_iter();
    returns.map(|tokens| tokens.start).filter(is_empty)
}

fn after_return<'s>(source: &'s Source, at: usize) -> Option<&'s Token<'s>> {
    source.tokens[at + 1..].iter().find(|token| {
        let is_nothing = token.is("()") || token.says("None nil null undefined Ok");
        !token.is(";") && (!is_nothing || token.starts_line)
    })
}

/// Whether more statements follow in the same block.
fn has_more_below(source: &Source, at: usize) -> bool {
    source.statement_start(at) == at
        && after_return(source, at).is_some_and(|next| {
            next.starts_line && next.indent == source.tokens[at].indent && !next.is("}#")
        })
}

/// Whether it is all that an `if` of the test itself does, with assertions still to come. A condition
/// that was just asserted cannot hold, and only narrows a type.
fn bails_out(source: &Source, at: usize) -> bool {
    let line_start = |at| source.tokens[..=at].iter().rposition(|it| it.starts_line);
    let (Some(test), Some(head)) = (source.test_at(at), line_start(at - 1)) else {
        return false;
    };
    let test = &source.tests[test];
    let blocks = std::iter::successors(source.parent(head), |at| source.parent(*at));
    let mut inner = blocks.take_while(|at| *at > test.name_at);
    let condition = source.terms(head..at);
    let own = (source.assertions.iter()).filter(|it| test.tokens.contains(&it.start));
    let (earlier, later): (Vec<_>, Vec<_>) = own.partition(|it| it.start < at);
    source.tokens[head].says("if")
        && inner.all(|at| source.tokens[at].says("for with t"))
        && !later.is_empty()
        && earlier.last().is_none_or(|last| {
            last.end <= head && !condition.is_subset(&source.terms((*last).clone()))
        })
}
