//! Keeping the journal within `keep_days` and `max_mb`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Journal;
use super::activity::{ACTIVITY, Activity, PARTS, Part};
use super::converted::Converted;
use super::reader::Held;
use super::recorder::{part_name, seen_name};
use super::scan::Seen;
use super::store::{COPIES, space_for};
use super::version::{LINK, path_of};
use crate::secret_files;

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = HOUR.saturating_mul(24);

/// Every hook reads the sessions, so their number must not grow with a busy week.
const MOST_SESSIONS: usize = 40;

pub(super) fn is_due(journal: &Journal, activity: &Activity) -> bool {
    let is_fresh = |time: SystemTime| time.elapsed().is_ok_and(|age| age < HOUR);
    activity.used > journal.space()
        || activity.sessions.len() > 2 * MOST_SESSIONS
        || !activity.pruned.is_some_and(is_fresh)
}

/// Whether a change of this time is past `keep_days`.
pub(super) fn has_expired(journal: &Journal, time: SystemTime) -> bool {
    let days = journal.project.config().journal.keep_days;
    time.elapsed().is_ok_and(|age| age > DAY * days)
}

/// Chooses what stays, most useful first, and deletes the rest.
pub(super) fn run(journal: &Journal, activity: &mut Activity) {
    forget_the_idle(journal, activity);
    let store = &journal.store;
    // Some room is left, or the next call would prune again.
    let mut kept = Kept::new(journal, journal.space() / 8 * 7);
    kept.record(ACTIVITY.into());
    for (key, checkout) in &activity.checkouts {
        kept.record(Converted::record_name(key));
        if let Some((number, _)) = checkout.seen {
            kept.record(seen_name(number));
        }
    }
    let numbers = journal.part_numbers(activity).into_iter().rev();
    let parts = numbers.filter_map(|at| Some((at, store.load::<Part>(&part_name(at))?)));
    let mut parts = parts.filter(|(_, part)| !has_expired(journal, part.time));

    // The latest change is the one most likely to be undone, and the next needs today's files.
    if let Some((number, part)) = parts.next() {
        kept.part(number, &part);
    }
    for (key, checkout) in &activity.checkouts {
        for (name, touched) in &checkout.touched {
            let first = touched.unchecked.iter().flat_map(|first| &first.held);
            for held in touched.latest.iter().chain(first) {
                kept.copy(key, name, held);
            }
        }
        let seen = checkout.seen.and_then(|(at, _)| store.load(&seen_name(at)));
        let seen: Seen = seen.unwrap_or_default();
        let converted: Converted = store.load(&Converted::record_name(key)).unwrap_or_default();
        let files = seen.files.iter();
        let files = files.filter_map(|(name, file)| Some((name, file.held.as_ref()?)));
        for (name, held) in files.chain(converted.all()) {
            kept.copy(key, name, held);
        }
    }
    let mut has_room = true;
    for (number, part) in parts {
        has_room = has_room && kept.part(number, &part);
        let began = (activity.sessions.get(&part.maker.session)).and_then(|it| it.turn_began);
        match began.is_some_and(|began| began < number) {
            _ if has_room => {}
            // The record alone still tells whose the files are, which a session's latest turn needs.
            true => drop(kept.add(part_name(number), journal.space() / 16 * 15)),
            false => drop(kept.names.remove(&part_name(number))),
        }
    }

    for folder in [PARTS, "checkouts", COPIES] {
        let names = store.names_in(folder).map(|it| format!("{folder}/{it}"));
        for name in names.filter(|name| !kept.names.contains(name)) {
            store.remove(&name);
        }
    }
    activity.used = kept.used;
    activity.pruned = Some(SystemTime::now());
    store.save(ACTIVITY, activity);
}

fn forget_the_idle(journal: &Journal, activity: &mut Activity) {
    let is_old = |time: SystemTime| has_expired(journal, time + DAY);
    let mut times: Vec<_> = activity.sessions.values().map(|it| it.heard).collect();
    times.sort();
    let oldest = times.iter().rev().nth(MOST_SESSIONS).copied();
    (activity.sessions).retain(|_, session| Some(session.heard) > oldest && !is_old(session.heard));
    activity.calls.retain(|call| !is_old(call.began));
    activity.checkouts.retain(|key, checkout| {
        let is_left = checkout.seen.is_some_and(|(_, time)| is_old(time));
        *key == journal.key || !is_left && path_of(key).exists()
    });
}

struct Kept<'a> {
    journal: &'a Journal,
    names: BTreeSet<String>,
    used: u64,
    room: u64,
}

impl<'a> Kept<'a> {
    fn new(journal: &'a Journal, room: u64) -> Self {
        Self {
            journal,
            names: BTreeSet::new(),
            used: 0,
            room,
        }
    }

    /// Whether there was room for the part and for all its old content.
    fn part(&mut self, number: u64, part: &Part) -> bool {
        self.record(part_name(number));
        let mut fits = self.used <= self.room;
        for step in &part.steps {
            fits &= (step.old.iter()).all(|old| self.copy(&part.checkout, &step.name, old));
        }
        // The new content only serves the diff.
        for step in part.steps.iter().filter(|_| fits) {
            if let Some(new) = &step.new {
                self.copy(&part.checkout, &step.name, new);
            }
        }
        fits
    }

    fn record(&mut self, name: String) {
        self.add(name, u64::MAX);
    }

    /// False if there is no room. A file that has been declared a secret since loses its copy.
    fn copy(&mut self, checkout: &str, name: &str, held: &Held) -> bool {
        let path = path_of(checkout).join(path_of(name));
        let is_file = held.version.mode() != LINK;
        is_file && secret_files::is_guarded(&self.journal.project, &path)
            || self.add(format!("{COPIES}/{}", held.version.id()), self.room)
    }

    fn add(&mut self, name: String, room: u64) -> bool {
        let path = self.journal.store.dir().join(&name);
        let found = (!self.names.contains(&name)).then(|| fs::metadata(&path).ok());
        let Some(found) = found.flatten() else {
            return true;
        };
        let used = self.used + space_for(found.len());
        if used > room {
            return false;
        }
        if (found.modified().ok()).is_some_and(|at| at.elapsed().is_ok_and(|age| age > DAY)) {
            refresh(&path);
        }
        self.used = used;
        self.names.insert(name);
        true
    }
}

/// The state folder drops any file that has not been written for 30 days.
fn refresh(path: &Path) {
    let file = File::options().write(true).open(path);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}
