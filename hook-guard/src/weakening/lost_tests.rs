//! Tests, and cases of a test's table, that are gone.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Pairing, Place};
use super::rule::TEST_DELETED;
use super::source::share;
use super::{Notice, quote};

/// A test lives on in another that has this many percent of its terms.
const MERGED: usize = 80;

pub(super) fn find(pairing: &Pairing) -> Vec<Notice> {
    let grown = grown_tests(pairing);
    let mut by_file: BTreeMap<usize, Vec<Place>> = BTreeMap::new();
    for place in pairing.gone() {
        let terms = &pairing.old_test(place).terms;
        let holds_it = |(to, gained): &(Place, BTreeSet<&str>)| {
            pairing.still_runs(place, *to)
                && !terms.is_disjoint(gained)
                && share(terms, &pairing.new_test(*to).terms) >= MERGED
        };
        if !grown.iter().any(holds_it) {
            by_file.entry(place.0).or_default().push(place);
        }
    }
    let deleted = by_file.into_iter().map(|(file, places)| {
        let (source, first) = (&pairing.old[file], pairing.old_test(places[0]));
        let what = match places.len() - 1 {
            0 => format!("deleted the test {}", quote(first.name)),
            more => format!("deleted the test {} and {more} more", quote(first.name)),
        };
        Notice::new(
            &TEST_DELETED,
            source.path,
            source.tokens[first.name_at].line,
            what,
        )
    });
    let rows = pairing.became.iter();
    let rows = rows.filter_map(|(from, to)| lost_row(pairing, *from, *to, &grown));
    deleted.chain(rows).collect()
}

/// The tests that are new or have new terms, each with those terms.
fn grown_tests<'a>(pairing: &Pairing<'a>) -> Vec<(Place, BTreeSet<&'a str>)> {
    let added = pairing.added().into_iter();
    let added = added.map(|place| (place, pairing.new_test(place).terms.clone()));
    let kept = pairing.was.iter().map(|(to, from)| {
        let gained = &pairing.new_test(*to).terms - &pairing.old_test(*from).terms;
        (*to, gained)
    });
    let grown = added.chain(kept);
    grown.filter(|(_, gained)| !gained.is_empty()).collect()
}

fn lost_row(
    pairing: &Pairing,
    from: Place,
    to: Place,
    grown: &[(Place, BTreeSet<&str>)],
) -> Option<Notice> {
    let (old, new) = (pairing.old_test(from), pairing.new_test(to));
    // With no row left, the cases have been written in some other way.
    if new.rows.len() >= old.rows.len() || new.rows.is_empty() {
        return None;
    }
    let source = &pairing.old[from.0];
    let kept = new
        .rows
        .iter()
        .map(|row| pairing.new[to.0].words(row.clone()));
    let kept: Vec<_> = kept.collect();
    let lost = old.rows.iter().find(|&row| {
        let terms = source.terms(row.clone());
        let moved_to = |(other, _): &(Place, _)| {
            *other != to && share(&terms, &pairing.new_test(*other).terms) >= MERGED
        };
        !kept.contains(&source.words(row.clone())) && !grown.iter().any(moved_to)
    })?;
    let what = format!("deleted a case of the test {}", quote(old.name));
    Some(Notice::new(
        &TEST_DELETED,
        source.path,
        source.tokens[lost.start].line,
        what,
    ))
}
