//! One record of how a checkout changed, call by call, with the old content.
//!
//! A *look* asks git which files differ from the last commit, and keeps a copy of each version that
//! it has not seen. What differs between two looks is stored as the work of whoever was active. A
//! file tool needs no look, since it names its file. The project's `.git` is only ever read.
//!
//! ```
//! use hook_core::event::Common;
//! use hook_project::journal::{Journal, Moment, Span};
//! use hook_project::testing::Scratch;
//!
//! let (scratch, common) = (Scratch::with_config(""), Common::default());
//! scratch.write("a.txt", "old");
//! Journal::of(&scratch.project()).mark(&common, Moment::Prompt)?;
//! scratch.write("a.txt", "new");
//!
//! let journal = Journal::of(&scratch.project());
//! journal.mark(&common, Moment::Stop)?;
//! let changes = journal.net(&common.session_id, Span::Turn).unwrap();
//! assert_eq!(changes[0].before().unwrap(), b"old");
//! # Ok::<(), hook_project::journal::JournalError>(())
//! ```

mod activity;
mod authorship;
mod calls;
mod change;
mod compare;
mod contents;
mod converted;
mod covers;
mod elsewhere;
mod history;
mod index;
mod listing;
mod loss;
mod objects;
mod origins;
mod parts;
mod prune;
mod reader;
mod recorder;
mod restore;
mod scan;
mod status;
mod store;
mod tool_call;
mod turns;
mod undo;
mod version;
mod walk;
mod work;

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use activity::{ACTIVITY, Activity, PARTS, Part};
pub use change::{Author, Change, Kind};
use converted::Converted;
pub use covers::covers;
pub use history::Entry;
use hook_core::once_per_run;
pub use listing::{Listing, Snapshot};
pub use loss::{InGit, Loss, Named};
pub use reader::Omission;
use recorder::{Pace, Recorder, part_name, seen_name};
use scan::Seen;
use store::Store;
pub use tool_call::{GitUse, Reach, ToolCall};
pub use turns::{Moment, Span};
pub use undo::{Fate, UndoOptions, Undone};
use version::{Format, name_of};

use crate::Project;

/// The journal cannot tell what a checkout holds.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// A folder that git cannot describe is too large to read.
    #[error(
        "cannot tell what changed in {}: it holds more than {} files. Make it a git repository, or \
         list its generated folders in a .gitignore",
        .0.display(),
        walk::MOST_FILES
    )]
    TooManyFiles(PathBuf),
    /// Git did not answer in time.
    #[error("cannot tell what changed in {}: `git status` takes too long there", .0.display())]
    TimedOut(PathBuf),
    /// A revision names no commit.
    #[error("git knows no commit `{0}` here. In a shallow clone, fetch it first")]
    UnknownRevision(String),
}

/// A project's journal, as seen from one of its checkouts.
///
/// A journal that cannot be written is no error of any method, since that must never stop a call.
/// Ask [`Journal::fault`] afterwards.
#[derive(Debug)]
pub struct Journal {
    this: Weak<Self>,
    project: Arc<Project>,
    checkout: PathBuf,
    /// The checkout's path as records have it.
    key: String,
    store: Rc<Store>,
    format: OnceCell<Format>,
    converted: RefCell<Option<Converted>>,
    run: RefCell<Run>,
}

/// What the policies of one hook run share.
#[derive(Debug, Default)]
struct Run {
    marked: Option<(Moment, Result<(), JournalError>)>,
    snapshot: Option<Snapshot>,
    of_call: Option<Rc<[Change]>>,
    unseen: Option<Rc<[Change]>>,
    /// The numbers of the parts that [`Journal::losses`] has to judge.
    suspects: Vec<u64>,
    /// The id of the call that has just ended.
    ended: Option<u64>,
    /// For each file that was handed out, the id of the call that wrote it.
    writers: BTreeMap<String, u64>,
    is_slow: bool,
}

impl Journal {
    /// The journal of the checkout being worked in. The policies of one hook run share it.
    pub fn of(project: &Project) -> Rc<Self> {
        Self::at(project, project.work_tree())
    }

    /// The journal of any of the project's checkouts.
    pub fn at(project: &Project, checkout: &Path) -> Rc<Self> {
        let state = project.state();
        let fits =
            |it: &Rc<Self>| it.checkout == checkout && it.store.dir().starts_with(state.dir());
        let make = || Self::new(project, checkout, Rc::new(Store::new(&state)));
        Rc::clone(&once_per_run(fits, make))
    }

    fn new(project: &Project, checkout: &Path, store: Rc<Store>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            project: project.shared(),
            checkout: checkout.to_owned(),
            key: name_of(checkout),
            store,
            format: OnceCell::new(),
            converted: RefCell::default(),
            run: RefCell::default(),
        })
    }

    /// The journal of the checkout that a record names.
    fn beside(&self, key: &str) -> Rc<Self> {
        let this = self.this.upgrade().filter(|_| key == self.key);
        this.unwrap_or_else(|| Self::new(&self.project, &version::path_of(key), self.store.clone()))
    }

    /// Whether calls are recorded and content is kept: a `hooks.toml` applies, and none says no.
    /// A home folder is not a project, so it has no journal.
    pub fn is_on(&self) -> bool {
        self.project.config().journal.enabled
            && !self
                .project
                .environment()
                .home()
                .starts_with(&self.checkout)
    }

    /// Whether it is [on](Self::is_on), or was when a command began that has not been seen to end.
    /// `git clean` deletes a `hooks.toml` that is not committed yet, along with the person's work.
    pub fn is_recording(&self) -> bool {
        self.is_on() || self.has_running_command()
    }

    fn has_running_command(&self) -> bool {
        (self.activity().calls.iter()).any(|call| call.is_running_in(&self.key))
    }

    /// Why something could not be written during this hook run.
    pub fn fault(&self) -> Option<String> {
        self.store.fault()
    }

    /// Whether this hook run left a command unwatched, because a look takes over half a second here.
    /// Its changes are found at the end of the turn.
    pub fn is_slow(&self) -> bool {
        self.run.borrow().is_slow
    }

    /// The checkout at this hook run's latest look. It looks if there has been none since the run
    /// began, or since a [`Journal::rewrite`].
    ///
    /// # Errors
    ///
    /// If the checkout cannot be looked at.
    pub fn snapshot(&self) -> Result<Snapshot, JournalError> {
        let latest = self.run.borrow().snapshot.clone();
        latest.map_or_else(|| self.look(), Ok)
    }

    /// Looks at the checkout now, and records whatever has changed.
    ///
    /// # Errors
    ///
    /// If the checkout cannot be looked at.
    pub fn look(&self) -> Result<Snapshot, JournalError> {
        let mut recorder = Recorder::open(self, Pace::Turn);
        let maker = recorder.meanwhile(self, None);
        let looked = recorder.look(self, &maker);
        recorder.commit();
        self.run.borrow_mut().snapshot = looked.clone().ok();
        looked
    }

    /// A `hooks.toml` that does not load may name secrets.
    fn keeps_copies(&self) -> bool {
        self.is_on() && self.project.config().errors.is_empty()
    }

    fn space(&self) -> u64 {
        u64::from(self.project.config().journal.max_mb) * 1_000_000
    }

    fn largest_copy(&self) -> u64 {
        reader::LARGEST.min(self.space() / 2)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        match name {
            "" => self.checkout.clone(),
            _ => self.checkout.join(version::path_of(name)),
        }
    }

    fn format(&self) -> Format {
        *self
            .format
            .get_or_init(|| Format::of(self.project.repository()))
    }

    fn converted(&self) -> RefMut<'_, Converted> {
        let load = || self.store.load(&Converted::record_name(&self.key));
        RefMut::map(self.converted.borrow_mut(), |slot| {
            slot.get_or_insert_with(|| load().unwrap_or_default())
        })
    }

    /// If the record is lost, the parts that are left keep their numbers.
    fn activity(&self) -> Activity {
        self.store.load(ACTIVITY).unwrap_or_else(|| Activity {
            number: self.stored_numbers().max().unwrap_or_default(),
            ..Activity::default()
        })
    }

    fn seen(&self, activity: &Activity) -> Option<Seen> {
        let (number, _) = activity.checkouts.get(&self.key)?.seen?;
        self.store.load(&seen_name(number))
    }

    fn stored_numbers(&self) -> impl Iterator<Item = u64> {
        (self.store.names_in(PARTS)).filter_map(|name| name.parse().ok())
    }

    /// Oldest first, without any that a killed hook left.
    fn part_numbers(&self, activity: &Activity) -> Vec<u64> {
        let counted = self.stored_numbers().filter(|at| *at <= activity.number);
        let mut numbers: Vec<_> = counted.collect();
        numbers.sort_unstable();
        numbers
    }

    fn load_parts(&self, numbers: impl IntoIterator<Item = u64>) -> impl Iterator<Item = Part> {
        (numbers.into_iter()).filter_map(|number| self.store.load(&part_name(number)))
    }

    /// This checkout's parts after a number, oldest first.
    fn parts_since(&self, activity: &Activity, start: u64) -> Vec<Part> {
        let numbers = self.part_numbers(activity).into_iter();
        let parts = self.load_parts(numbers.filter(|number| *number > start));
        parts.filter(|part| part.checkout == self.key).collect()
    }
}

#[cfg(test)]
mod tests;
