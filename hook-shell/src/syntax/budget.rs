//! What the readers of one script may use up between them.

use std::cell::Cell;

use super::Node;
use crate::{GapKind, limits};

/// A tree takes a few hundred times the memory of its densest text, so its pieces are counted.
pub(crate) struct Budget {
    work: Cell<usize>,
    depth: Cell<usize>,
    passed: Cell<Option<&'static str>>,
}

impl Budget {
    /// `depth` is how many levels are already in use.
    pub(crate) fn new(work: usize, depth: usize) -> Self {
        Self {
            work: work.into(),
            depth: depth.into(),
            passed: None.into(),
        }
    }

    pub(crate) fn left(&self) -> usize {
        self.work.get()
    }

    pub(super) fn spend(&self, cost: usize) -> Option<()> {
        let left = self.work.get().checked_sub(cost);
        self.work.set(left.unwrap_or(0));
        self.require(left.is_some(), limits::SIZE)
    }

    /// Checks that there is room for `levels` more.
    pub(super) fn allows(&self, levels: usize) -> Option<()> {
        self.require(self.depth.get() + levels <= limits::DEPTH, limits::NESTING)
    }

    /// Runs `inner` one level down.
    pub(super) fn deeper<T>(&self, inner: impl FnOnce() -> Option<T>) -> Option<T> {
        self.allows(1)?;
        self.spend(limits::PART_COST)?;
        self.depth.update(|depth| depth + 1);
        let result = inner();
        self.depth.update(|depth| depth - 1);
        result
    }

    fn require(&self, holds: bool, limit: &'static str) -> Option<()> {
        if !holds {
            self.passed.set(Some(limit));
        }
        holds.then_some(())
    }

    /// What stands in the tree for `text`, at which a reader gave up.
    pub(super) fn fault(&self, text: &str) -> Node {
        match self.passed.get() {
            Some(limit) => Node::Unreadable(GapKind::Limit, limit.to_owned()),
            None => Node::Unreadable(GapKind::Syntax, text.to_owned()),
        }
    }
}
