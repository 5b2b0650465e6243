//! Writing to the journal, one process at a time.
//!
//! Copies, parts and the new look are written under new names first. They count once the
//! [`Activity`] that names them is saved, so a hook that is killed leaves the journal as it was.

use std::time::{Duration, SystemTime};

use hook_core::event::Common;

use super::activity::{ACTIVITY, Activity, Checkout, Maker, PARTS, Touched, Unchecked};
use super::change::Step;
use super::compare::{Comparison, Difference};
use super::converted::Converted;
use super::parts::Found;
use super::reader::{Reader, same};
use super::scan::{Scan, Seen};
use super::{Journal, JournalError, Snapshot, prune};
use crate::state::Lock;

/// Where a look takes longer than this, calls are not looked at one by one.
const SLOW: Duration = Duration::from_millis(500);

/// How long a hook may keep the agent waiting.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// Before or after a call.
    Call,
    /// At the start or the end of a turn, or for a person.
    Turn,
}

impl Pace {
    fn for_lock(self) -> Duration {
        Duration::from_secs(if self == Self::Call { 8 } else { 20 })
    }

    /// The longer one is for a large repository on a cold disk.
    fn for_git(self) -> Duration {
        Duration::from_secs(if self == Self::Call { 4 } else { 120 })
    }
}

pub(super) struct Recorder<'a> {
    pub(super) journal: &'a Journal,
    pub(super) activity: Activity,
    pace: Pace,
    /// Whether a look takes nothing on trust: it lists git's config, and finds copies that are gone.
    pub(super) is_thorough: bool,
    /// The looks that newer ones have replaced.
    replaced: Vec<u64>,
    _lock: Option<Lock>,
}

impl<'a> Recorder<'a> {
    /// If the journal cannot be written, the recorder works all the same and stores nothing.
    pub(super) fn open(journal: &'a Journal, pace: Pace) -> Self {
        let state = journal.project.state();
        let lock = match state.lock_within("journal", pace.for_lock()) {
            Ok(None) => Err("another hook has held its lock for too long".to_owned()),
            locked => locked.map_err(|cause| cause.to_string()),
        };
        let lock = lock.inspect_err(|cause| journal.store.fail(cause));
        // Another hook may have added to it.
        if journal.store.fault().is_none() {
            journal.converted.take();
        }
        let activity = journal.activity();
        journal.store.banned.replace(activity.banned.clone());
        Self {
            journal,
            activity,
            pace,
            is_thorough: pace == Pace::Turn,
            replaced: Vec::new(),
            _lock: lock.ok().flatten(),
        }
    }

    /// Makes all that was written so far count.
    pub(super) fn save(&mut self) {
        let store = &self.journal.store;
        self.activity.used += store.take_written();
        self.activity.banned = store.banned.borrow().clone();
        store.save(ACTIVITY, &self.activity);
        for number in self.replaced.drain(..) {
            store.remove(&seen_name(number));
        }
    }

    pub(super) fn commit(mut self) {
        self.save();
        if self.journal.fault().is_none() && prune::is_due(self.journal, &self.activity) {
            prune::run(self.journal, &mut self.activity);
        }
    }

    pub(super) fn next_number(&mut self) -> u64 {
        self.activity.number += 1;
        // A hook that was killed may have left a part with this number.
        self.journal.store.remove(&part_name(self.activity.number));
        self.activity.number
    }

    pub(super) fn checkout(&mut self, journal: &Journal) -> &mut Checkout {
        let checkouts = &mut self.activity.checkouts;
        checkouts.entry(journal.key.clone()).or_default()
    }

    pub(super) fn meanwhile(&mut self, journal: &Journal, asker: Option<&Common>) -> Maker {
        let id = self.next_number();
        self.activity.meanwhile(&journal.key, asker, id)
    }

    /// Reads these files alone, without git, and records how they differ from when they were last
    /// read. That is `maker`'s work, unless an open call names the file.
    pub(super) fn look_at(&mut self, journal: &Journal, names: &[String], maker: &Maker) {
        let reader = Reader::new(journal, self.activity.used, false);
        let mut found = Found::default();
        for name in names {
            let maker = self.activity.naming(&journal.key, name).unwrap_or(maker);
            let maker = maker.clone();
            let mut touched = self.checkout(journal).touched.remove(name);
            let latest = reader.read_named(name, None);
            match &mut touched {
                Some(known) if same(&known.latest, &latest) => {}
                Some(known) => {
                    let step = Step::new(name, maker.author, known.latest.take(), latest.clone());
                    found.add(&maker, vec![step]);
                }
                None => {}
            }
            let unchecked = match touched {
                Some(known) => known.unchecked,
                None => Some(Unchecked {
                    held: latest.clone(),
                    number: self.next_number(),
                    maker,
                }),
            };
            let touched = Touched { latest, unchecked };
            self.checkout(journal).touched.insert(name.clone(), touched);
        }
        self.add_found(journal, found, &[]);
    }

    /// Looks at the whole checkout, and records what changed since the last look. That is `maker`'s
    /// work, unless an open call names the file or git did it.
    pub(super) fn look(
        &mut self,
        journal: &Journal,
        maker: &Maker,
    ) -> Result<Snapshot, JournalError> {
        let began = SystemTime::now();
        let stored = self.checkout(journal).seen;
        let earlier = stored.and_then(|(number, _)| journal.store.load::<Seen>(&seen_name(number)));
        let is_first = earlier.is_none();
        let earlier = earlier.unwrap_or_default();
        let scan = self.scan(journal, &earlier)?;
        let reader = Reader::new(journal, self.activity.used, self.is_thorough);
        let mut now = scan.read(journal, &reader);
        let touched = std::mem::take(&mut self.checkout(journal).touched);
        let comparison = Comparison {
            journal,
            reader: &reader,
            earlier: &earlier,
            earlier_time: stored.map_or(began, |(_, time)| time),
            now: &now,
            touched: &touched,
        };
        let mut differences = comparison.differences();
        if is_first {
            differences.retain(|path| touched.contains_key(&path.name));
        }
        let is_ignored = |path: &&Difference| {
            path.new.is_some() && path.new_if_clean.is_none() && !now.files.contains_key(&path.name)
        };
        let ignored = differences.iter().filter(is_ignored);
        let ignored = ignored.filter(|path| touched.contains_key(&path.name));
        let ignored: Vec<_> = ignored.map(|path| path.name.clone()).collect();
        now.ignored.extend(ignored);
        self.record(journal, (&earlier, &now), &differences, &touched, maker);

        let mut number = stored.map_or(0, |(number, _)| number);
        if is_first || now != earlier {
            self.replaced.push(number);
            number = self.next_number();
            journal.store.save(&seen_name(number), &now);
        }
        self.checkout(journal).seen = Some((number, began));
        if let Some(converted) = journal.converted.borrow_mut().as_mut()
            && std::mem::take(&mut converted.has_changed)
        {
            (journal.store).save(&Converted::record_name(&journal.key), converted);
        }
        Ok(Snapshot::of(&now))
    }

    /// One slow look may be a cold disk or a busy machine, so it takes two to call a checkout slow.
    fn scan<'s>(&mut self, journal: &Journal, earlier: &'s Seen) -> Result<Scan<'s>, JournalError> {
        let (pace, is_thorough) = (self.pace, self.is_thorough);
        let checkout = self.checkout(journal);
        let programs = checkout.programs.take().filter(|_| !is_thorough);
        let look = || Scan::of(journal, earlier, programs.clone(), pace.for_git());
        let mut scan = look();
        if !checkout.is_slow && scan.as_ref().is_ok_and(|scan| scan.took > SLOW) {
            scan = look();
        }
        checkout.is_slow = !scan.as_ref().is_ok_and(|scan| scan.took <= SLOW);
        checkout.programs = scan.as_ref().ok().and_then(|scan| scan.programs.clone());
        scan
    }
}

pub(super) fn part_name(number: u64) -> String {
    format!("{PARTS}/{number}")
}

pub(super) fn seen_name(number: u64) -> String {
    format!("checkouts/{number}")
}
