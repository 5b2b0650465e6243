//! Noticing that a command destroyed uncommitted work from before the turn.

use std::cell::{LazyCell, OnceCell};
use std::path::PathBuf;

use hook_core::event::Common;

use super::activity::{Activity, Part};
use super::change::{Author, Change, Kind, Step};
use super::elsewhere::{self, BySize};
use super::origins::Origins;
use super::reader::{Held, Omission};
use super::version::LINK;
use super::work::{Lines, Work, is_reverted, lines};
use super::{Journal, Listing, Snapshot, objects};
use crate::generated;

/// How many of a call's other files are searched for lines that moved there.
pub(super) const MOST_SEARCHED: usize = 200;

/// A file whose uncommitted work was destroyed.
#[derive(Debug)]
pub struct Loss {
    /// The entry that `hookctl undo` needs to bring it back.
    pub id: u64,
    /// Whether the call that has just ended did it.
    pub is_of_this_call: bool,
    /// What became of the file.
    pub change: Change,
    /// Why the journal cannot bring it back.
    pub omission: Option<Omission>,
    /// What held the work, if no working file did. An undo does not bring that back.
    pub in_git: Option<InGit>,
}

/// What git keeps until it collects its garbage.
#[derive(Debug)]
pub enum InGit {
    /// A version of the file that only the index held. [`Change::staging_command`] brings it back.
    Staged,
    /// A stash that was dropped, by its id.
    Stash(String),
}

/// What a command line says that it does, with absolute paths.
#[derive(Debug, Default)]
pub struct Named {
    /// The line itself.
    pub command: String,
    /// The paths that it writes. Work that was moved to one is not lost, even outside the project.
    pub writes: Vec<PathBuf>,
    /// The files that it rewrites from their own text. To give one of them new text is an edit.
    pub edits: Vec<PathBuf>,
}

/// A loss, unless a commit or a stash holds the work. That is not known of a file with no copy.
pub(super) type Candidate = (Loss, Option<Work>);

impl Journal {
    /// The destroyed work that this hook run is the first to learn of. Ask after
    /// [`Journal::before_call`], [`Journal::after_call`], or a [mark](Journal::mark) of a stop.
    ///
    /// `named` gets the command of an earlier call, or `None` for the call that has just ended.
    pub fn losses(&self, common: &Common, named: impl Fn(Option<&str>) -> Named) -> Vec<Loss> {
        let activity = LazyCell::new(|| self.activity());
        let (suspects, this_call) = (self.run.borrow().suspects.clone(), self.run.borrow().ended);
        let judge = |part: Part| {
            let journal = self.beside(&part.checkout);
            let is_of_this_call = this_call == Some(part.maker.id);
            let command = part.maker.command.as_deref().unwrap_or_default();
            let named = named((!is_of_this_call).then_some(command));
            let session = &common.session_id;
            Suspect::new(&journal, &activity, session, &part, named, is_of_this_call).losses()
        };
        self.load_parts(suspects).flat_map(judge).collect()
    }
}

/// A part that may have destroyed work. What costs a run of git is found out only if it is needed.
struct Suspect<'a> {
    journal: &'a Journal,
    activity: &'a Activity,
    session: &'a str,
    part: &'a Part,
    named: Named,
    is_of_this_call: bool,
    changes: Vec<Change>,
    origins: Origins<'a>,
    written: OnceCell<Vec<Vec<u8>>>,
    listing: OnceCell<Listing>,
    ignored: OnceCell<BySize>,
}

impl<'a> Suspect<'a> {
    fn new(
        journal: &'a Journal,
        activity: &'a Activity,
        session: &'a str,
        part: &'a Part,
        named: Named,
        is_of_this_call: bool,
    ) -> Self {
        Self {
            changes: Change::all(journal, part.steps.clone(), part.nested.clone()),
            origins: Origins::new(journal, activity, session),
            written: OnceCell::new(),
            listing: OnceCell::new(),
            ignored: OnceCell::new(),
            journal,
            activity,
            session,
            part,
            named,
            is_of_this_call,
        }
    }

    fn losses(&self) -> Vec<Loss> {
        let lines_written =
            LazyCell::new(|| Lines::from_iter(self.written().iter().flat_map(|it| lines(it))));
        let is_among_written = |work: &Work| work.is_among(&lines_written);
        let in_files = (self.changes.iter()).filter_map(|it| self.in_file(it, is_among_written));
        let mut candidates: Vec<_> = in_files
            .chain(self.staged())
            .chain(self.stashed())
            .collect();

        let whole = LazyCell::new(|| self.listing().ids());
        candidates.retain(|(Loss { change, in_git, .. }, _)| {
            change.step.old.as_ref().is_some_and(|old| {
                !whole.contains(old.version.id())
                    && (in_git.is_some() || !self.was_moved(change, old))
            })
        });
        self.journal.without_the_committed(candidates)
    }

    /// The work that left a working file, unless the command wrote it into another.
    fn in_file(
        &self,
        change: &Change,
        is_among_written: impl Fn(&Work) -> bool,
    ) -> Option<Candidate> {
        let old = (change.step.old.as_ref()).filter(|_| may_destroy(&change.step))?;
        let is_rewritten = change.kind() == Kind::Edited && !is_reverted(&change.step);
        if is_rewritten && (old.omission.is_some() || is_plain_edit(change, &self.named)) {
            return None;
        }
        let origin = self.origins.of(&change.name)?;
        if old.omission.is_some() {
            return (origin.version == old.version).then(|| (self.loss(change, None), None));
        }
        let mut work = Work::of(change, &origin)?;
        let is_cut = is_rewritten && !self.named.may_trim(change) && work.narrow_to_the_cut(change);
        // Its own lines are among those written, and a commit has to keep all.
        let is_committed = is_rewritten && change.is_committed;
        let is_held = !is_cut && work.survives_in(change)
            || is_rewritten && self.named.replaces(&work, change)
            || !is_committed && is_among_written(&work)
            || self.written().iter().any(|other| work.became(other));
        (!is_held).then(|| (self.loss(change, None), Some(work)))
    }

    /// The versions that left the index, if they were staged before the turn.
    fn staged(&self) -> impl Iterator<Item = Candidate> {
        let Part {
            maker,
            unstaged,
            nested,
            ..
        } = self.part;
        let changes = Change::all(self.journal, unstaged.clone(), nested.clone());
        changes.into_iter().filter_map(|change| {
            let staged = change.step.old.as_ref()?;
            let is_old = !self.origins.was_changed_beside(maker.id, &change.name);
            is_old.then(|| self.in_git(&change, staged, InGit::Staged))?
        })
    }

    /// The files of the stashes that were dropped.
    fn stashed(&self) -> impl Iterator<Item = Candidate> {
        let session = self.activity.sessions.get(self.session);
        self.part.dropped.iter().flat_map(move |stash| {
            let is_old = session.is_some_and(|it| it.stashes.contains(stash));
            self.since_stash(stash)
                .into_iter()
                .filter_map(move |change| {
                    let origin = match is_old {
                        true => change.step.old.clone(),
                        false => self.origins.of(&change.name),
                    };
                    self.in_git(&change, &origin?, InGit::Stash(stash.clone()))
                })
        })
    }

    /// For each file of a stash, the change from that version to the working one.
    fn since_stash(&self, stash: &str) -> Vec<Change> {
        let moves = objects::stashed(&self.journal.checkout, stash, self.journal.format());
        let steps = moves.into_iter().map(|(name, moved)| {
            let (stashed, now) = (moved.new.map(Held::from), self.listing().held(&name));
            Step {
                committed: moved.old,
                ..Step::new(&name, Author::Agent, stashed, now)
            }
        });
        Change::all(self.journal, steps.collect(), Vec::new())
    }

    /// `change` leads from what git held to the working file.
    fn in_git(&self, change: &Change, origin: &Held, held: InGit) -> Option<Candidate> {
        let work = Work::of(change, origin).filter(|work| !work.survives_in(change))?;
        Some((self.loss(change, Some(held)), Some(work)))
    }

    fn was_moved(&self, change: &Change, old: &Held) -> bool {
        let ignored = || self.ignored.get_or_init(|| self.journal.ignored_by_size());
        (self.journal).was_moved(&change.name, old, &self.changes, &self.named.writes)
            || elsewhere::is_among(change, ignored())
    }

    fn loss(&self, change: &Change, in_git: Option<InGit>) -> Loss {
        Loss {
            id: self.part.maker.id,
            is_of_this_call: self.is_of_this_call,
            change: change.clone(),
            omission: change.step.old.as_ref().and_then(|old| old.omission),
            in_git,
        }
    }

    /// The new content of the files that the command wrote.
    fn written(&self) -> &[Vec<u8>] {
        self.written.get_or_init(|| {
            let written = self.changes.iter().filter(|it| !is_reverted(&it.step));
            Vec::from_iter(written.filter_map(Change::after).take(MOST_SEARCHED))
        })
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let seen = self.journal.seen(self.activity).unwrap_or_default();
            self.journal.listing(&Snapshot::of(&seen))
        })
    }
}

impl Named {
    /// Whether lines may go from this file by design: the line names it, or it is a lock file.
    fn may_trim(&self, change: &Change) -> bool {
        let file = change.name.rsplit('/').next().unwrap_or_default();
        self.command.contains(file)
            || file
                .split(['.', '-'])
                .any(|it| matches!(it, "lock" | "sum"))
    }

    /// Whether the line spells out both the file and some of the work that it then replaced.
    fn replaces(&self, work: &Work, change: &Change) -> bool {
        let file = change.name.rsplit('/').next().unwrap_or_default();
        self.command.contains(file) && work.is_quoted_in(&self.command)
    }
}

pub(super) fn may_destroy(step: &Step) -> bool {
    step.was_uncommitted
        && (step.old.as_ref()).is_some_and(|old| old.version.mode() != LINK)
        && (step.committed.is_some() || !generated::is_litter(&step.name))
}

/// Settles the usual edit without asking git. `sort a > a` reads the file too, but empties it.
fn is_plain_edit(change: &Change, named: &Named) -> bool {
    change
        .before()
        .zip(change.after())
        .is_some_and(|(old, new)| {
            !new.is_empty() && named.edits.contains(&change.path())
                || lines(&old).is_subset(&lines(&new))
        })
}
