//! Assertions that expected a value, and now pass with almost any.

use std::ops::Range;

use super::rule::ASSERTION_REMOVED;
use super::source::{Kind, Source};
use super::{Notice, lists};

/// Matchers that only ask for a value to be there.
const ANYTHING: &str = "assertIsNotNone assertNotNull NotNil NotNull IsNotNull isNotNull NotBeNull \
    ShouldNotBeNull shouldNotBeNull toBeDefined toBeTruthy anything refute_nil assert_not_nil \
    wont_be_nil be_truthy be_present is_ok is_some";
/// The same, once one of [`NEGATIONS`] comes right before.
const NOTHING: &str = "None null nil undefined toBeNull toBeUndefined be_nil";
const NEGATIONS: &str = "not not_to to_not";
/// With only these gone, an assertion was reworded or turned round.
const NO_VALUE: &str =
    "True true False false not Ok Some is_err is_none Nil Null IsNull isNull BeNull";

/// Some assertions of a file.
pub(super) type Of<'s, 'a> = (&'s Source<'a>, &'s [Range<usize>]);

/// Each of a test's `added` assertions that is a vague form of one of its `removed` ones.
pub(super) fn find((old, removed): Of, (new, added): Of) -> Vec<Notice> {
    let (vague, exact): (Vec<_>, Vec<_>) = added.iter().partition(|it| is_vague(new, it));
    let loosened = |now: &&Range<usize>| {
        let mut kept = new.terms((*now).clone());
        kept.retain(|term| !is_wording(term));
        let has_value_beside = |then: &Range<usize>| {
            let terms = old.terms(then.clone());
            let mut lost = terms.difference(&kept);
            let is_elsewhere = |term| {
                exact
                    .iter()
                    .any(|it| new.terms((*it).clone()).contains(term))
            };
            kept.is_subset(&terms) && lost.any(|term| !is_wording(term) && !is_elsewhere(term))
        };
        (removed.iter()).any(|then| !is_vague(old, then) && has_value_beside(then))
    };
    let notice = |now: &Range<usize>| {
        let what = format!("loosened an assertion to {}", new.quote_line(now.start));
        Notice::new(
            &ASSERTION_REMOVED,
            new.path,
            new.tokens[now.start].line,
            what,
        )
    };
    vague.into_iter().filter(loosened).map(notice).collect()
}

/// Whether it only asks for a value to be there, or compares a value with itself.
pub(super) fn is_vague(source: &Source, assertion: &Range<usize>) -> bool {
    let tokens = &source.tokens[assertion.clone()];
    let words = Vec::from_iter(tokens.iter().filter(|it| it.kind != Kind::Symbol));
    let asks_for_anything = match words[..] {
        [.., last] if last.says(ANYTHING) => true,
        [.., negation, last] if negation.says(NEGATIONS) && last.says(NOTHING) => true,
        _ => words.iter().take(2).any(|verb| verb.says(ANYTHING)),
    };
    asks_for_anything || compares_with_itself(source, assertion)
}

fn compares_with_itself(source: &Source, assertion: &Range<usize>) -> bool {
    let terms = source.terms(assertion.clone());
    let values = assertion
        .clone()
        .filter(|at| terms.contains(source.tokens[*at].text));
    let values = Vec::from_iter(values.filter(|at| source.tokens[*at].kind != Kind::Symbol));
    let code = |side: &[usize]| {
        let (first, last) = (*side.first()?, *side.last()?);
        let is_called = source.tokens.get(last + 1).is_some_and(|it| it.is("("));
        let tokens = source.tokens[first..=last].iter();
        Some((Vec::from_iter(tokens.map(|it| it.text)), is_called))
    };
    let (one, other) = values.split_at(values.len() / 2);
    !one.is_empty() && code(one) == code(other)
}

fn is_wording(term: &str) -> bool {
    [ANYTHING, NOTHING, NEGATIONS, NO_VALUE]
        .iter()
        .any(|words| lists(words, term))
}
