//! Which test of the new content each old test became.

use std::collections::{BTreeMap, BTreeSet};

use super::source::{Source, Test, share};

/// A renamed test is recognised if this many percent of its terms are the same.
const ALIKE: usize = 50;

/// A file of the change, and a test in it.
pub(super) type Place = (usize, usize);

pub(super) struct Pairing<'a> {
    /// The files before and after, in the same order.
    pub(super) old: &'a [Source<'a>],
    pub(super) new: &'a [Source<'a>],
    /// The new place of each old test that is still there.
    pub(super) became: BTreeMap<Place, Place>,
    /// The reverse.
    pub(super) was: BTreeMap<Place, Place>,
}

impl<'a> Pairing<'a> {
    /// The surest evidence goes first, so that a look-alike cannot take another test's partner.
    pub(super) fn new(old: &'a [Source<'a>], new: &'a [Source<'a>]) -> Self {
        let mut pairing = Self {
            old,
            new,
            became: BTreeMap::new(),
            was: BTreeMap::new(),
        };
        pairing.pair_by(|file, test| Some((file, test.name, &test.terms)));
        pairing.pair_by(|_, test| Some((test.name, &test.terms)));
        pairing.pair_by(|_, test| (test.terms.len() > 2).then_some(&test.terms));
        pairing.pair_by(|file, test| Some((file, test.name)));
        pairing.pair_by(|_, test| Some(plain_name(test.name)));
        pairing.pair_alike();
        pairing
    }

    pub(super) fn old_test(&self, (file, test): Place) -> &'a Test<'a> {
        &self.old[file].tests[test]
    }

    pub(super) fn new_test(&self, (file, test): Place) -> &'a Test<'a> {
        &self.new[file].tests[test]
    }

    /// The old tests that no new one was paired with.
    pub(super) fn gone(&self) -> Vec<Place> {
        let is_gone = |place: &Place| !self.became.contains_key(place);
        places(self.old).filter(is_gone).collect()
    }

    /// The new tests that no old one was paired with.
    pub(super) fn added(&self) -> Vec<Place> {
        let is_added = |place: &Place| !self.was.contains_key(place);
        places(self.new).filter(is_added).collect()
    }

    /// A test that moves into a file or a class that the runner passes by is as good as deleted.
    pub(super) fn still_runs(&self, from: Place, to: Place) -> bool {
        if self.new_test(to).is_passed_by && !self.old_test(from).is_passed_by
            || self.new[to.0].is_shelved() && !self.old[from.0].is_shelved()
        {
            return false;
        }
        self.new[to.0].is_collected()
            || self.new[to.0].language.test_files.is_empty()
            || !self.old[from.0].is_collected()
    }

    fn pair(&mut self, from: Place, to: Place) {
        self.became.insert(from, to);
        self.was.insert(to, from);
    }

    fn pair_by<K: Ord>(&mut self, key: impl Fn(usize, &'a Test<'a>) -> Option<K>) {
        let mut free: BTreeMap<K, Vec<Place>> = BTreeMap::new();
        for place in self.added().into_iter().rev() {
            if let Some(key) = key(place.0, self.new_test(place)) {
                free.entry(key).or_default().push(place);
            }
        }
        for from in self.gone() {
            let alike = key(from.0, self.old_test(from)).and_then(|key| free.get_mut(&key));
            if let Some(to) = alike.and_then(|alike| alike.pop_if(|to| self.still_runs(from, *to)))
            {
                self.pair(from, to);
            }
        }
    }

    fn pair_alike(&mut self) {
        let added = self.added();
        let mut candidates = Vec::new();
        for from in self.gone() {
            for &to in added.iter().filter(|to| self.still_runs(from, **to)) {
                let (old, new) = (self.old_test(from), self.new_test(to));
                let body = likeness(&old.terms, &new.terms);
                let name = name_likeness(old.name, new.name);
                if body >= ALIKE || body + name >= 2 * ALIKE - 20 {
                    candidates.push((2 * body + name, from, to));
                }
            }
        }
        candidates.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
        for (_, from, to) in candidates {
            if !self.became.contains_key(&from) && !self.was.contains_key(&to) {
                self.pair(from, to);
            }
        }
    }
}

fn places<'s>(sources: &'s [Source]) -> impl Iterator<Item = Place> + 's {
    let files = sources.iter().enumerate();
    files.flat_map(|(file, source)| (0..source.tests.len()).map(move |test| (file, test)))
}

fn likeness(one: &BTreeSet<&str>, other: &BTreeSet<&str>) -> usize {
    (share(one, other) + share(other, one)) / 2
}

/// How much of the longer name the two have in common at their start and end, in percent.
fn name_likeness(one: &str, other: &str) -> usize {
    let (one, other) = (without_prefix(one), without_prefix(other));
    let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    let start = one.bytes().zip(other.bytes()).take_while(is_same).count();
    let end = one
        .bytes()
        .rev()
        .zip(other.bytes().rev())
        .take_while(is_same)
        .count();
    100 * (start + end).min(one.len().min(other.len())) / one.len().max(other.len()).max(1)
}

/// `testAddsUp`, `adds_up` and "adds up" are one name.
fn plain_name(name: &str) -> String {
    let letters = without_prefix(name).chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

fn without_prefix(name: &str) -> &str {
    name.trim_start_matches("test").trim_start_matches("Test")
}
