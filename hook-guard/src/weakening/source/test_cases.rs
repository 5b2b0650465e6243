//! Where each test of a file begins and ends.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tables::Tables;
use super::{Kind, Source};
use crate::weakening::languages::Syntax;

pub(in crate::weakening) struct Test<'a> {
    pub(in crate::weakening) name: &'a str,
    /// The token that holds its name.
    pub(in crate::weakening) name_at: usize,
    /// All of it, from its first attribute or decorator.
    pub(in crate::weakening) tokens: Range<usize>,
    /// What it is about, its name aside.
    pub(in crate::weakening) terms: BTreeSet<&'a str>,
    /// The cases of its table.
    pub(in crate::weakening) rows: Vec<Range<usize>>,
    /// It is in a class in which the runner does not look for tests.
    pub(in crate::weakening) is_passed_by: bool,
}

pub(super) fn find<'a>(source: &Source<'a>) -> Vec<Test<'a>> {
    let tables = Tables::of(source);
    let mut tests: Vec<Test> = Vec::new();
    for head in source.find(source.language.tests) {
        let is_name = |at: &usize| source.tokens[*at].kind != Kind::Symbol;
        let name_at = head.clone().rfind(is_name).unwrap_or(head.start);
        let earliest = tests.last().map_or(0, |last| last.tokens.end);
        let start = with_attributes(source, head.start, earliest);
        let end = source.block_end(head.start, name_at);
        let mut terms = source.terms(name_at + 1..end);
        let rows = tables.rows_of(source, start..end, name_at);
        terms.extend(rows.iter().flat_map(|row| source.terms(row.clone())));
        tests.push(Test {
            name: source.tokens[name_at].text,
            name_at,
            tokens: start..end,
            terms,
            rows,
            is_passed_by: is_in_plain_class(source, head.start),
        });
    }
    tests
}

/// pytest collects a class that is named `Test…` or inherits from `TestCase`. Any base may lead
/// there, and a class that is named again may be a base itself.
fn is_in_plain_class(source: &Source, test: usize) -> bool {
    if source.language.syntax != Syntax::Python || source.tokens[test].indent == 0 {
        return false;
    }
    let head = source.parent(test).map(|at| &source.tokens[at..]);
    let Some([class, name, rest @ ..]) = head else {
        return false;
    };
    let mut bases = rest.iter().take_while(|token| !token.is(":"));
    class.says("class")
        && !name.says("Test* *Mixin Base* *Base")
        && bases.all(|token| token.is("()") || token.says("object"))
        && !rest.iter().any(|token| token.says(name.text))
}

/// Goes up over the attributes and decorators above a test, but not into the test before it.
fn with_attributes(source: &Source, head: usize, earliest: usize) -> usize {
    let mut start = source.statement_start(head).max(earliest.min(head));
    while start > earliest && !source.follows(start, "{;") {
        let above = source.statement_start(start - 1);
        if above < earliest || !source.tokens[above].is("@#[") {
            break;
        }
        start = above;
    }
    start
}
