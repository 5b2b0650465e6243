//! The variables that a sourced file leaves behind.

use super::Walk;
use crate::{Word, limits};

impl Walk<'_> {
    /// Reads a file on disk for its variables alone. One that is too much work sets none.
    pub(super) fn take_variables_of(&mut self, file: &Word) -> Option<()> {
        let work = limits::SOURCED_WORK.min(self.work? / 2);
        if self.state.place.is_remote() || self.contents(file).is_some() {
            return None;
        }
        self.spend(limits::DISK_COST).then_some(())?;
        let path = self.state.place.lexical(file)?;
        let text = (self.context.sourced)(&path)?.replace("\r\n", "\n");

        let mut inner = Box::new(Walk::new(self.context, &text, self.state.clone()));
        (inner.depth, inner.work) = (self.depth, Some(work));
        inner.assign("BASH_SOURCE", vec![file.clone()]);
        let failure = inner.deeper(|walk| walk.source(&text));
        let returned = inner.jumps.from_function.take();
        inner.merge(failure);
        inner.merge(returned);
        self.spend(work - inner.work.unwrap_or(0));
        inner.work?;

        let before = self.state.variables.clone();
        for (name, entry) in inner.state.variables.changed_in(&before) {
            let is_old = before.get(name).is_some_and(|old| old.value == entry.value);
            if is_old || name == "BASH_SOURCE" {
                continue;
            }
            // The commands that make an unknown part are not listed here.
            let is_known = entry.certain && entry.value.iter().all(|it| it.origin().is_none());
            let items = match is_known {
                true => entry.value.to_vec(),
                false => vec![Word::variable(&format!("${name}"))],
            };
            if inner.state.exported.get(name).is_some() {
                self.set_env(name, items.first().cloned().unwrap_or_default());
            }
            self.assign(name, items);
        }
        Some(())
    }
}
