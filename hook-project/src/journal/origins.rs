//! What each file held before the agent first changed it in this turn, also under an earlier name.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use super::Journal;
use super::activity::{Activity, Part};
use super::change::Author;
use super::reader::Held;

/// It reads the turn's parts from the first on, and no further than a question needs.
pub(super) struct Origins<'a> {
    journal: &'a Journal,
    activity: &'a Activity,
    session: &'a str,
    numbers: OnceCell<Vec<u64>>,
    known: RefCell<Known>,
}

#[derive(Default)]
struct Known {
    parts_read: usize,
    /// `None` for a file that held no work: the agent made it, or it was as committed.
    files: BTreeMap<String, Option<Held>>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(journal: &'a Journal, activity: &'a Activity, session: &'a str) -> Self {
        Self {
            journal,
            activity,
            session,
            numbers: OnceCell::new(),
            known: RefCell::default(),
        }
    }

    /// `None` if it is known to have held no work then, or the agent has not changed it.
    pub(super) fn of(&self, name: &str) -> Option<Held> {
        let mut known = self.known.borrow_mut();
        while !known.files.contains_key(name) {
            let number = *self.numbers().get(known.parts_read)?;
            known.parts_read += 1;
            for part in self.parts(&[number]) {
                if part.maker.session == self.session && part.maker.author != Author::Person {
                    known.add(&part);
                }
            }
        }
        known.files[name].clone()
    }

    /// Whether anything but the call of this id has changed the file in this turn.
    pub(super) fn was_changed_beside(&self, id: u64, name: &str) -> bool {
        let mut others = self.parts(self.numbers()).filter(|it| it.maker.id != id);
        others.any(|part| part.steps.iter().any(|step| step.name == name))
    }

    fn numbers(&self) -> &[u64] {
        self.numbers.get_or_init(|| {
            let session = self.activity.sessions.get(self.session);
            let began = session.and_then(|it| it.turn_began).unwrap_or_default();
            let mut numbers = self.journal.part_numbers(self.activity);
            numbers.retain(|number| *number > began);
            numbers
        })
    }

    fn parts(&self, numbers: &[u64]) -> impl Iterator<Item = Part> {
        let parts = self.journal.load_parts(numbers.iter().copied());
        parts.filter(|part| part.checkout == self.journal.key)
    }
}

impl Known {
    fn add(&mut self, part: &Part) {
        let mut moved_away = BTreeMap::new();
        for step in &part.steps {
            if let Some(old) = &step.old {
                let origin = self.files.entry(step.name.clone());
                let was_clean = step.committed.is_some() && !step.was_uncommitted;
                let origin = origin
                    .or_insert_with(|| (!was_clean).then(|| old.clone()))
                    .clone();
                moved_away.extend(step.new.is_none().then_some((old.version.id(), origin)));
            }
        }
        for step in part.steps.iter().filter(|step| step.old.is_none()) {
            let moved =
                (step.new.as_ref()).and_then(|new| moved_away.get(new.version.id())?.clone());
            self.files.entry(step.name.clone()).or_insert(moved);
        }
    }
}
