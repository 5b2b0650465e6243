//! Proposes the formatters of a project.

use super::{Proposal, Tree};

pub fn propose(_: &Tree) -> Vec<Proposal> {
    Vec::new()
}
