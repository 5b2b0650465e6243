//! Lists, pipes, branches and loops.

use std::mem;

use super::certainty::Outcome;
use super::state::State;
use super::{Failure, Input, Walk};
use crate::syntax::{Link, Node, Token};
use crate::{Origin, Word, limits};

/// The states that left the innermost loop or function early.
#[derive(Default)]
pub(super) struct Jumps {
    pub(super) from_loop: Failure,
    pub(super) from_function: Failure,
}

impl Walk<'_> {
    pub(super) fn node(&mut self, node: &Node) -> Failure {
        if !self.spend(limits::WORD_COST) {
            return None;
        }
        match node {
            Node::Simple(_) | Node::Pipeline(_) | Node::Redirected(..)
                if !self.state.other_places.is_empty() =>
            {
                self.in_each_place(node)
            }
            Node::Simple(simple) => self.simple(simple),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Chain(first, rest) => self.chain(first, rest),
            _ => self.deeper(|walk| walk.compound(node)),
        }
    }

    fn compound(&mut self, node: &Node) -> Failure {
        match node {
            Node::Simple(_) | Node::Sequence(_) | Node::Chain(..) => return self.node(node),
            Node::Group(inner) => return self.node(inner),
            Node::Script(text) => return self.source(text),
            Node::Print(tokens) => {
                let mut text = Word::join(&self.words(tokens), "\n");
                text.push_str("\n");
                self.print(Some(text));
            }
            Node::Assign(name, tokens) => {
                let items = self.words(tokens);
                self.assign(name, items);
                return self.state.never();
            }
            Node::Redirected(inner, redirects) => return self.redirected(inner, redirects),
            Node::Not(inner) => {
                let failure = self.node(inner);
                self.outcome = self.outcome.negated();
                return Some(self.switch_to(failure));
            }
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Subshell(inner) => _ = self.subshell(|walk| walk.node(inner)),
            Node::Background(inner) => {
                self.forks += 1;
                self.subshell(|walk| walk.node(inner));
                self.forks -= 1;
            }
            Node::If(arms, otherwise) => self.perhaps(|walk| walk.branch(arms, otherwise)),
            Node::Case(arms) => {
                self.perhaps(|walk| walk.case(arms.iter().map(|arm| (false, arm)), false))
            }
            Node::Match {
                word,
                arms,
                falls_through,
            } => self.case_of(word, arms, *falls_through),
            Node::For { name, items, body } => self.for_each(name, items, body),
            Node::While(test, body) if self.perhaps(|walk| walk.take_arguments(test, body)) => {}
            Node::While(test, body) => {
                self.only_if(false, |walk| walk.perhaps(|walk| walk.repeat(test, body)));
            }
            Node::Function(name, body) => {
                let cost = self.state.functions.set(name, body.clone());
                self.spend(cost);
                return self.state.never();
            }
            Node::Test(tokens) => {
                self.test(tokens);
                return None;
            }
            Node::Unreadable(kind, text) => {
                if let Some(before) = self.text.strip_suffix(text) {
                    self.go_to(before.as_ptr().addr() + before.len());
                }
                let word = self.literal(text);
                self.gap(*kind, word);
            }
        }
        self.outcome = Outcome::Works;
        None
    }

    /// Goes on from `other` as well.
    pub(super) fn merge(&mut self, other: Failure) {
        if let Some(other) = other {
            let cost = self.state.join(*other);
            self.spend(cost);
        }
    }

    /// Adds `state` to the ways in which `ends` is reached.
    pub(super) fn gather(&mut self, ends: &mut Failure, state: Box<State>) {
        match ends {
            Some(ends) => _ = self.spend(ends.join(*state)),
            None => *ends = Some(state),
        }
    }

    pub(super) fn snapshot(&self) -> Box<State> {
        Box::new(self.state.clone())
    }

    /// Goes on from the failure, and returns the state after success.
    fn switch_to(&mut self, failure: Failure) -> Box<State> {
        let mut other = failure.unwrap_or_else(|| self.snapshot());
        mem::swap(&mut self.state, &mut other);
        other
    }

    fn in_each_place(&mut self, node: &Node) -> Failure {
        let others = mem::take(&mut self.state.other_places);
        let start = self.snapshot();
        let (mut successes, mut failures) = (None, None);
        self.perhaps(|walk| {
            for mut place in [start.place.clone()].into_iter().chain(others) {
                place.adopt_links(&start.place);
                walk.state.clone_from(&start);
                walk.state.place = place;
                let failure = walk.node(node);
                let success = walk.switch_to(failure);
                walk.gather(&mut successes, success);
                walk.gather(&mut failures, walk.snapshot());
            }
        });
        self.switch_to(successes);
        failures
    }

    fn sequence(&mut self, nodes: &[Node]) -> Failure {
        let mut failure = None;
        for node in nodes {
            self.merge(failure);
            failure = self.node(node);
            // `set -e` overlooks a failure on the left of `&&`.
            if self.state.exits_on_error && matches!(node, Node::Simple(_)) {
                failure = None;
            }
        }
        failure
    }

    fn chain(&mut self, first: &Node, rest: &[(Link, Node)]) -> Failure {
        let mut failure = self.node(first);
        for (link, node) in rest {
            let before = self.outcome;
            if *link == Link::And {
                failure = failure.or_else(|| Some(self.snapshot()));
                let next = self.only_if(before.succeeds(), |walk| walk.node(node));
                let next = next.unwrap_or_else(|| self.snapshot());
                if !before.succeeds() {
                    self.outcome = before;
                }
                self.gather(&mut failure, next);
            } else {
                let success = self.switch_to(failure);
                let next =
                    self.perhaps(|walk| walk.only_if(before.is(false), |walk| walk.node(node)));
                if !before.is(false) {
                    self.outcome = before;
                }
                failure = next.or_else(|| Some(self.snapshot()));
                let recovered = self.switch_to(Some(success));
                self.merge(Some(recovered));
            }
        }
        failure
    }

    fn pipeline(&mut self, stages: &[Node]) {
        let Some((last, earlier)) = stages.split_last() else {
            return;
        };
        let outer = self.input.clone();
        let start = match &outer.upstream {
            upstream if !upstream.is_empty() && upstream.end == self.next_index() => upstream.start,
            _ => self.next_index(),
        };
        self.spend(outer.text.as_ref().map_or(0, |text| text.text().len()));
        self.forks += 1;
        for stage in earlier {
            let text = self.captured(|walk| _ = walk.node(stage));
            let upstream = start..self.next_index();
            self.input = Input { text, upstream };
        }
        // zsh runs the last stage itself, so what `… | read name` sets stays.
        if self.state.is_zsh {
            self.body(last);
        } else {
            self.subshell(|walk| walk.node(last));
        }
        self.forks -= 1;
        self.input = outer;
    }

    fn branch(&mut self, arms: &[(Node, Node)], otherwise: &Node) {
        let mut ends = None;
        let mut all_failed = true;
        for (test, body) in arms {
            let failure = self.only_if(all_failed, |walk| walk.condition(test));
            let taken = all_failed && self.outcome.is(true);
            all_failed &= self.outcome.is(false);
            self.only_if(taken, |walk| walk.body(body));
            let end = self.switch_to(Some(failure));
            self.gather(&mut ends, end);
        }
        self.only_if(all_failed, |walk| walk.body(otherwise));
        let last = self.switch_to(ends);
        self.merge(Some(last));
    }

    /// Reads a test, which `set -e` lets fail, and returns the state if it does.
    pub(super) fn condition(&mut self, test: &Node) -> Box<State> {
        let exits_on_error = mem::take(&mut self.state.exits_on_error);
        let mut failure = self.node(test).unwrap_or_else(|| self.snapshot());
        self.state.exits_on_error = exits_on_error;
        failure.exits_on_error = exits_on_error;
        failure
    }

    /// Reads commands after which the shell goes on whether they fail or not.
    pub(super) fn body(&mut self, body: &Node) {
        let failure = self.sequence(std::slice::from_ref(body));
        self.merge(failure);
    }

    fn case_of(&mut self, word: &Token, arms: &[(Vec<Token>, Node)], falls_through: bool) {
        let name = word.source.trim_matches(['"', '$', '{', '}']);
        let may_be_unset = self.state.variables.get(name).is_some_and(|it| !it.certain);
        let word = self.value(&word.parts);
        let mut none_fits = true;
        let mut bodies = Vec::new();
        for (patterns, body) in arms {
            let (mut taken, is_next) = (false, none_fits);
            for pattern in patterns {
                let pattern = self.joined(&pattern.parts, true);
                let fits = self.fits(&word, &pattern);
                taken |= is_next && fits == Some(true);
                none_fits &= fits == Some(false);
            }
            bodies.push((taken, body));
        }
        let is_settled = !falls_through
            && !may_be_unset
            && (none_fits || bodies.iter().any(|(taken, _)| *taken));
        self.perhaps(|walk| walk.case(bodies.into_iter(), is_settled));
    }

    /// Reads bodies of which one may run, each with whether it is known to be that one. If that
    /// `is_settled`, the others leave nothing behind.
    fn case<'n>(&mut self, arms: impl Iterator<Item = (bool, &'n Node)>, is_settled: bool) {
        let start = self.snapshot();
        let mut ends = None;
        for (taken, arm) in arms {
            if is_settled && !taken {
                self.only_if(false, |walk| walk.subshell(|walk| walk.body(arm)));
                continue;
            }
            self.only_if(taken, |walk| walk.body(arm));
            let end = self.switch_to(Some(start.clone()));
            self.gather(&mut ends, end);
        }
        match is_settled {
            true => _ = self.switch_to(ends),
            false => self.merge(ends),
        }
    }

    fn for_each(&mut self, name: &str, tokens: &[Token], body: &Node) {
        /// Up to here a counter is followed exactly, as it may name a disk or a process.
        const FEW: usize = 8;
        let mut items = self.words(tokens);
        if let [pattern] = &items[..]
            && let Some(dirs) = self.directories(pattern)
        {
            items = dirs;
        }
        let origin = match items.len() {
            count if count > FEW && items.iter().all(Word::is_number) => Some(Origin::Number),
            1..=limits::LOOP_ITEMS => None,
            _ => Some(Origin::Variable),
        };
        if let Some(origin) = origin {
            items = vec![Word::unknown(&format!("${name}"), origin, 0..0)];
        }
        for item in items {
            let several = item.known().is_none();
            self.assign(name, vec![item]);
            if several {
                self.perhaps(|walk| walk.repeat(&Node::Test(Vec::new()), body));
            } else {
                self.round(body);
            }
        }
    }

    /// What `pattern` matches, if that is a few directories. A loop's body often enters each.
    fn directories(&mut self, pattern: &Word) -> Option<Vec<Word>> {
        let affordable = pattern.is_glob() && self.affords_glob();
        let place = &self.state.place;
        let found = affordable.then(|| place.expand(pattern))??;
        let is_dir = |word: &Word| place.path(word).is_some_and(|path| path.is_dir());
        let few =
            (1..=limits::LOOP_ITEMS).contains(&found.len()) && self.state.other_places.is_empty();
        (few && found.iter().all(is_dir)).then_some(found)
    }

    /// Reads a loop once, and again if the first round changes what the next one starts from.
    fn repeat(&mut self, test: &Node, body: &Node) {
        for _ in 0..2 {
            let done = self.condition(test);
            let before = self.snapshot();
            self.round(body);
            let after = self.switch_to(Some(done));
            let moved = after.place.pwd() != before.place.pwd();
            let changed = before
                .variables
                .changed_in(&after.variables)
                .any(|(name, old)| {
                    let counts = |value: &[Word]| matches!(value, [word] if word.is_number());
                    let new = after.variables.get(name);
                    new.is_none_or(|new| new.value != old.value && !counts(&new.value))
                });

            self.merge(Some(after));
            if !moved && !changed {
                break;
            }
        }
    }

    pub(super) fn round(&mut self, body: &Node) {
        let outer = self.jumps.from_loop.take();
        self.body(body);
        let left = mem::replace(&mut self.jumps.from_loop, outer);
        self.merge(left);
    }
}
