//! Noticing that a command destroyed uncommitted work from before the turn.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use hook_core::event::Common;

use super::activity::Part;
use super::change::{Author, Change, Kind, Step};
use super::reader::{Held, Omission};
use super::version::LINK;
use super::work::{Lines, Work, is_reverted, lines};
use super::{Journal, Listing, Snapshot, elsewhere, objects};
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

/// An object that git keeps until it collects its garbage, by its id.
#[derive(Debug)]
pub enum InGit {
    /// A version of the file that only the index held.
    Staged(String),
    /// A stash that was dropped.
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
        let session = || activity.sessions.get(&common.session_id);
        let mut losses = Vec::new();
        for part in self.load_parts(suspects) {
            let journal = self.beside(&part.checkout);
            let is_of_this_call = this_call == Some(part.maker.id);
            let loss = |change: &Change| Loss {
                id: part.maker.id,
                is_of_this_call,
                change: change.clone(),
                omission: change.step.old.as_ref().and_then(|old| old.omission),
                in_git: None,
            };
            let command = part.maker.command.as_deref().unwrap_or_default();
            let named = LazyCell::new(|| named((!is_of_this_call).then_some(command)));
            let turn = LazyCell::new(|| {
                let began = session().and_then(|it| it.turn_began).unwrap_or_default();
                journal.parts_since(&activity, began)
            });
            let origins = LazyCell::new(|| origins(&turn, &common.session_id));
            let all = Change::all(&journal, part.steps, part.nested.clone());
            let written = LazyCell::new(|| {
                let others = all.iter().filter(|change| !is_reverted(&change.step));
                Vec::from_iter(others.filter_map(Change::after).take(MOST_SEARCHED))
            });
            let lines_written =
                LazyCell::new(|| Lines::from_iter(written.iter().flat_map(|it| lines(it))));
            let listing = LazyCell::new(|| {
                journal.listing(&Snapshot::of(&journal.seen(&activity).unwrap_or_default()))
            });
            let whole = LazyCell::new(|| listing.ids());
            let ignored = LazyCell::new(|| journal.ignored_by_size());

            let mut candidates = Vec::new();
            for change in all.iter().filter(|it| may_destroy(&it.step)) {
                let Some(old) = &change.step.old else {
                    continue;
                };
                let is_rewritten = change.kind() == Kind::Edited && !is_reverted(&change.step);
                if is_rewritten && (old.omission.is_some() || is_plain_edit(change, &named)) {
                    continue;
                }
                let Some(Some(origin)) = origins.get(&*change.name) else {
                    continue;
                };
                let mut work = old.omission.is_none().then(|| Work::of(change, origin));
                let is_held = match &mut work {
                    None => origin.version != old.version,
                    Some(None) => true,
                    Some(Some(work)) => {
                        let is_cut = is_rewritten
                            && !named.may_trim(change)
                            && work.narrow_to_the_cut(change);
                        // Its own lines are among those written, and a commit has to keep all.
                        let is_committed = is_rewritten && change.is_committed;
                        !is_cut && work.survives_in(change)
                            || is_rewritten && named.replaces(work, change)
                            || !is_committed && work.is_among(&lines_written)
                            || written.iter().any(|other| work.became(other))
                    }
                };
                if !is_held
                    && !whole.contains(old.version.id())
                    && !journal.was_moved(&change.name, old, &all, &named.writes)
                    && !elsewhere::is_among(change, &ignored)
                {
                    candidates.push((loss(change), work.flatten()));
                }
            }
            let is_untouched = |name: &str| {
                let mut earlier = turn.iter().filter(|it| it.maker.id != part.maker.id);
                !earlier.any(|it| it.steps.iter().any(|step| step.name == name))
            };
            let mut in_git = Vec::new();
            for change in Change::all(&journal, part.unstaged, part.nested) {
                if let Some(staged) = change.step.old.clone()
                    && is_untouched(&change.name)
                {
                    let held = InGit::Staged(staged.version.id().to_owned());
                    in_git.push((change, staged, held));
                }
            }
            for stash in &part.dropped {
                let is_old = session().is_some_and(|it| it.stashes.contains(stash));
                for change in journal.stashed(stash, &listing) {
                    let origin = match is_old {
                        true => change.step.old.clone(),
                        false => origins.get(&*change.name).and_then(|it| it.cloned()),
                    };
                    in_git.extend(origin.map(|it| (change, it, InGit::Stash(stash.clone()))));
                }
            }
            for (change, origin, held) in in_git {
                if (change.step.old.as_ref()).is_some_and(|it| !whole.contains(it.version.id()))
                    && let Some(work) = Work::of(&change, &origin)
                    && !work.survives_in(&change)
                {
                    let in_git = Some(held);
                    candidates.push((
                        Loss {
                            in_git,
                            ..loss(&change)
                        },
                        Some(work),
                    ));
                }
            }
            losses.extend(journal.without_the_committed(candidates));
        }
        losses
    }

    /// For each file of a stash, the change from that version to the one in the listing.
    fn stashed(&self, stash: &str, now: &Listing) -> Vec<Change> {
        let moves = objects::stashed(&self.checkout, stash, self.format());
        let steps = moves.into_iter().map(|(name, moved)| Step {
            committed: moved.old,
            ..Step::new(
                &name,
                Author::Agent,
                moved.new.map(Held::from),
                now.held(&name),
            )
        });
        Change::all(self, steps.collect(), Vec::new())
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
        && !step.name.split('/').any(generated::is_cache)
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

/// What each file that the agent changed in this turn held before that, also under an earlier name.
fn origins<'a>(turn: &'a [Part], session: &str) -> BTreeMap<&'a str, Option<&'a Held>> {
    let mut origins = BTreeMap::new();
    let is_own =
        |part: &&Part| part.maker.session == session && part.maker.author != Author::Person;
    for part in turn.iter().filter(is_own) {
        let mut moved_away = BTreeMap::new();
        for step in &part.steps {
            if let Some(old) = &step.old {
                let origin = *origins.entry(&*step.name).or_insert(Some(old));
                moved_away.extend(step.new.is_none().then_some((old.version.id(), origin)));
            }
        }
        for step in part.steps.iter().filter(|step| step.old.is_none()) {
            let moved = (step.new.as_ref()).and_then(|new| *moved_away.get(new.version.id())?);
            origins.entry(&*step.name).or_insert(moved);
        }
    }
    origins
}
