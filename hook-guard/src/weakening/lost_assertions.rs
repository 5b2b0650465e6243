//! Tests, and functions beside them, that assert less than they did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::pairing::Pairing;
use super::rule::ASSERTION_REMOVED;
use super::source::{Kind, Source, Token, share};
use super::vague::{self, Of};
use super::{Notice, take};

/// Assertions were merged if the test still has this many percent of their terms.
const MERGED: usize = 85;

/// They were rewritten if the new ones have this many percent as many terms.
const REWRITTEN: usize = 75;

/// So many terms do not turn up elsewhere by chance.
const DISTINCTIVE: usize = 8;

type Assertions = Vec<Range<usize>>;

pub(super) fn find(pairing: &Pairing) -> Vec<Notice> {
    let by_test = |sources: &[Source]| Vec::from_iter(sources.iter().map(grouped));
    let (old_groups, new_groups) = (by_test(pairing.old), by_test(pairing.new));
    let asserting: BTreeSet<_> = pairing.new.iter().flat_map(asserting_functions).collect();
    // An assertion has moved if the change as a whole has as many of it as before.
    let mut surplus: BTreeMap<Vec<&str>, isize> = BTreeMap::new();
    for (sources, step) in [(pairing.old, -1), (pairing.new, 1)] {
        for source in sources {
            for assertion in &source.assertions {
                *surplus.entry(source.words(assertion.clone())).or_default() += step;
            }
        }
    }

    let mut notices = Vec::new();
    for (from, to) in &pairing.became {
        let (old, new) = (&pairing.old[from.0], &pairing.new[to.0]);
        let (old_test, new_test) = (pairing.old_test(*from), pairing.new_test(*to));
        let before = old_groups[from.0].get(&Some(from.1));
        let after = new_groups[to.0].get(&Some(to.1));
        let (mut removed, others) = difference(old, before, new, after);
        removed.retain(|it| surplus[&old.words(it.clone())] < 0);
        notices.extend(vague::find((old, &removed), (new, &others)));
        let added = others.len();
        if removed.len() <= added || is_rewritten((old, &removed), (new, &others)) {
            continue;
        }
        let terms = removed
            .iter()
            .flat_map(|it| old.terms(it.clone()))
            .collect();
        let had = BTreeSet::from_iter(old.words(old_test.tokens.clone()));
        let gained = &BTreeSet::from_iter(new.words(new_test.tokens.clone())) - &had;
        let is_tabled = new_test.rows.len() > old_test.rows.len();
        let is_merged = added > 0 && (is_tabled || share(&terms, &new_test.terms) >= MERGED);
        let is_delegated = !gained.is_disjoint(&asserting);
        let is_split_off = is_in_new_tests(pairing, &terms, to.0);
        if !is_merged && !is_delegated && !is_split_off {
            notices.push(notice(old, &removed, added));
        }
    }
    for (file, (old, new)) in pairing.old.iter().zip(pairing.new).enumerate() {
        // A function that is gone was either unused or has been written into the tests.
        let remaining: BTreeSet<_> = new.tokens.iter().map(|token| token.text).collect();
        let (before, after) = (old_groups[file].get(&None), new_groups[file].get(&None));
        if old.is_test_file() {
            let (mut removed, others) = difference(old, before, new, after);
            let added = others.len();
            removed.retain(|it| {
                surplus[&old.words(it.clone())] < 0
                    && function_around(old, it.start).is_none_or(|name| remaining.contains(name))
            });
            if removed.len() > added {
                notices.push(notice(old, &removed, added));
            }
        }
    }
    notices
}

/// A file's assertions, by the test that they are in.
fn grouped(source: &Source) -> BTreeMap<Option<usize>, Assertions> {
    let mut groups: BTreeMap<_, Assertions> = BTreeMap::new();
    for assertion in &source.assertions {
        let group = groups.entry(source.test_at(assertion.end - 1));
        group.or_default().push(assertion.clone());
    }
    groups
}

/// The assertions that are gone, and those that are new.
fn difference(
    old: &Source,
    before: Option<&Assertions>,
    new: &Source,
    after: Option<&Assertions>,
) -> (Assertions, Assertions) {
    let mut removed = before.cloned().unwrap_or_default();
    let added = after.into_iter().flatten();
    let mut added = Vec::from_iter(added.map(|it| (it.clone(), new.words(it.clone()))));
    removed.retain(|it| {
        let words = old.words(it.clone());
        !take(&mut added, |(_, other)| *other == words)
    });
    (removed, added.into_iter().map(|(it, _)| it).collect())
}

/// Whether these terms turn up in a new test of this file. If they are too many for that to be
/// chance, any of the change's new tests may have a part of them.
fn is_in_new_tests(pairing: &Pairing, terms: &BTreeSet<&str>, file: usize) -> bool {
    let added = pairing.added();
    let of = |place: &(usize, usize)| &pairing.new_test(*place).terms;
    match terms.len() < DISTINCTIVE {
        true => (added.iter()).any(|it| it.0 == file && share(terms, of(it)) >= MERGED),
        false => share(terms, &added.iter().flat_map(of).copied().collect()) >= MERGED,
    }
}

/// Whether the test now asserts something else, and about as much of it.
fn is_rewritten((old, removed): Of, (new, added): Of) -> bool {
    let is_new = |now: &Range<usize>| {
        let names = subject(new, now);
        !vague::is_vague(new, now) && !removed.iter().any(|it| subject(old, it) == names)
    };
    let size = |source: &Source, all: &[Range<usize>]| {
        BTreeSet::from_iter(all.iter().flat_map(|it| source.terms(it.clone()))).len()
    };
    added.iter().any(is_new) && 100 * size(new, added) >= REWRITTEN * size(old, removed)
}

/// The names in an assertion, which stay the same when it gets a new expected value.
fn subject<'a>(source: &Source<'a>, assertion: &Range<usize>) -> BTreeSet<&'a str> {
    let is_name = |token: &&Token| {
        token.kind == Kind::Word
            && !token.text.starts_with(|c: char| c.is_ascii_digit())
            && !token.says("True true False false")
    };
    let names = source.tokens[assertion.clone()].iter().filter(is_name);
    &names.map(|token| token.text).collect::<BTreeSet<_>>() & &source.terms(assertion.clone())
}

/// The functions that are no tests and assert something.
fn asserting_functions<'a>(source: &Source<'a>) -> Vec<&'a str> {
    let starts = source.assertions.iter().map(|assertion| assertion.start);
    let outside = starts.filter(|at| source.test_at(*at).is_none());
    outside
        .filter_map(|at| function_around(source, at))
        .collect()
}

fn function_around<'a>(source: &Source<'a>, mut at: usize) -> Option<&'a str> {
    loop {
        at = source.parent(at)?;
        let line = source.tokens[at].line;
        let head = source.tokens[at..].iter().take_while(|it| it.line == line);
        let head: Vec<_> = head.collect();
        let starts = "def fn func fun function const async pub private public internal static void protected";
        if head[0].says(starts) {
            let is_name = |pair: &&[&Token]| {
                pair[0].kind == Kind::Word && !pair[0].says(starts) && pair[1].is("(=<")
            };
            let name = head.windows(2).find(is_name).map(|pair| pair[0]);
            return name.or(head.get(1).copied()).map(|name| name.text);
        }
    }
}

fn notice(old: &Source, removed: &Assertions, added: usize) -> Notice {
    let first = removed[0].start;
    let what = match removed.len() - added {
        1 if added == 0 => format!("removed the assertion {}", old.quote_line(first)),
        lost => format!(
            "removed {lost} of the assertions from {} on",
            old.quote_line(first)
        ),
    };
    Notice::new(&ASSERTION_REMOVED, old.path, old.tokens[first].line, what)
}
