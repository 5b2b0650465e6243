//! Noticing the files that were written while a check ran, even if they were then put back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use hook_project::config::Check;
use hook_project::journal::Listing;

use super::concerns;

/// A file with one of these extensions is never taken for something that a check wrote for itself.
const SOURCE_CODE: &str = "c cc cjs cpp cs cts ex fs go h hpp java js jsx kt mjs mts php py rb rs \
    scala sh svelte swift ts tsx vue";

/// When each of a check's files was last written.
pub(super) struct Watch<'a> {
    checkout: &'a Path,
    written: BTreeMap<String, Option<Stamp>>,
}

type Stamp = (Option<SystemTime>, Option<SystemTime>, u64);

impl<'a> Watch<'a> {
    pub(super) fn begin(checkout: &'a Path, check: &Check, listing: &Listing) -> Self {
        let names = listing.differences(&Listing::default()).into_iter();
        let own = names.filter(|name| concerns(check, name));
        let written = own.map(|name| {
            let stamp = stamp(&checkout.join(&name));
            (name, stamp)
        });
        let written = written.collect();
        Self { checkout, written }
    }

    /// The files that have been written, replaced or deleted since.
    pub(super) fn end(mut self) -> BTreeSet<String> {
        self.written
            .retain(|name, then| stamp(&self.checkout.join(name)) != *then);
        self.written.into_keys().collect()
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let found = path
        .symlink_metadata()
        .ok()
        .filter(|it: &Metadata| !it.is_dir())?;
    Some((found.modified().ok(), found.created().ok(), found.len()))
}

pub(super) fn is_source_code(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    SOURCE_CODE
        .split_whitespace()
        .any(|known| extension == known)
}
