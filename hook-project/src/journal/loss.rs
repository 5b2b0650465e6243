//! Noticing that a command destroyed uncommitted work from before the turn.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hook_core::event::Common;

use super::activity::Part;
use super::change::{Author, Change, Kind, Step};
use super::reader::{Held, LARGEST, Omission};
use super::version::{LINK, path_of};
use super::work::{Lines, Work, is_reverted, lines};
use super::{Journal, objects, scan};
use crate::git::Repository;
use crate::{file, generated, paths};

/// How many of a call's other files are searched for lines that moved there.
const MOST_SEARCHED: usize = 200;

const LATEST_COMMITS: &str = "--max-count=12";
const LATEST_STASHES: usize = 4;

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
    /// Git's id for the work, if only the index held it. An undo does not bring that back.
    pub staged: Option<String>,
}

/// What a command line says that it does, with absolute paths.
#[derive(Debug, Default)]
pub struct Named {
    /// The line itself.
    pub command: String,
    /// The paths that it writes. Work that was moved to one is not lost, even outside the project.
    pub writes: Vec<PathBuf>,
    /// The files that it reads or changes in place. To give one of them new text is an edit.
    pub edits: Vec<PathBuf>,
}

/// A loss, unless a commit or a stash holds the work. That is not known of a file with no copy.
type Candidate = (Loss, Option<Work>);

impl Journal {
    /// The destroyed work that this hook run is the first to learn of. Ask after
    /// [`Journal::before_call`], [`Journal::after_call`], or a [mark](Journal::mark) of a stop.
    ///
    /// `named` gets the command of an earlier call, or `None` for the call that has just ended.
    pub fn losses(&self, common: &Common, named: impl Fn(Option<&str>) -> Named) -> Vec<Loss> {
        let activity = LazyCell::new(|| self.activity());
        let (suspects, this_call) = (self.run.borrow().suspects.clone(), self.run.borrow().ended);
        let mut losses = Vec::new();
        for part in self.load_parts(suspects) {
            let journal = self.beside(&part.checkout);
            let is_of_this_call = this_call == Some(part.maker.id);
            let loss = |change: &Change| Loss {
                id: part.maker.id,
                is_of_this_call,
                change: change.clone(),
                omission: change.step.old.as_ref().and_then(|old| old.omission),
                staged: None,
            };
            let command = part.maker.command.as_deref().unwrap_or_default();
            let named = LazyCell::new(|| named((!is_of_this_call).then_some(command)));
            let turn = LazyCell::new(|| {
                let session = activity.sessions.get(&common.session_id);
                let began = session.and_then(|it| it.turn_began).unwrap_or_default();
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
            let whole = LazyCell::new(|| journal.ids_in_files());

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
                let work = old.omission.is_none().then(|| Work::of(change, origin));
                let is_held = match &work {
                    None => origin.version != old.version,
                    Some(None) => true,
                    Some(Some(work)) => {
                        work.survives_in(change)
                            || is_rewritten && named.replaces(work, change)
                            || work.is_among(&lines_written)
                            || written.iter().any(|other| work.became(other))
                    }
                };
                if !is_held
                    && !whole.contains(old.version.id())
                    && !journal.was_moved(&change.name, old, &all, &named.writes)
                {
                    candidates.push((loss(change), work.flatten()));
                }
            }
            for change in Change::all(&journal, part.unstaged, part.nested) {
                let is_earlier = |it: &&Part| it.maker.id != part.maker.id;
                let is_about_it = |it: &Part| it.steps.iter().any(|step| step.name == change.name);
                if let Some(staged) = &change.step.old
                    && !turn.iter().filter(is_earlier).any(is_about_it)
                    && let Some(work) = Work::of(&change, staged)
                    && !work.survives_in(&change)
                    && !whole.contains(staged.version.id())
                {
                    let staged = Some(staged.version.id().to_owned());
                    candidates.push((
                        Loss {
                            staged,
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

    /// The id of every file in the checkout.
    fn ids_in_files(&self) -> BTreeSet<String> {
        let seen = self.seen(&self.activity()).unwrap_or_default();
        self.listing(&super::Snapshot::of(&seen)).into_ids()
    }

    /// A destination is the file's new path, or a folder that it or one of its folders went into.
    /// A file that gave way to one with a further ending was packed, as by `gzip`.
    fn was_moved(&self, name: &str, old: &Held, all: &[Change], destinations: &[PathBuf]) -> bool {
        let holds_it = |path: &Path| match old.unread_size() {
            Some(size) => path.metadata().is_ok_and(|it| it.len() == size),
            None => file::read_up_to(path, LARGEST)
                .is_ok_and(|it| self.format().id_of(&it) == old.version.id()),
        };
        let (relative, with_dot) = (path_of(name), format!("{name}."));
        let parts: Vec<_> = relative.iter().collect();
        let mut created = all.iter().filter(|it| it.kind() == Kind::Created);
        created.any(|new| {
            new.name.starts_with(&with_dot) || old.unread_size().is_some() && holds_it(&new.path())
        }) || destinations.iter().take(MOST_SEARCHED).any(|destination| {
            let inside = |from| destination.join(PathBuf::from_iter(&parts[from..]));
            holds_it(destination) || (0..parts.len()).any(|from| holds_it(&inside(from)))
        })
    }

    /// Looks under each file's own path in the latest commits of all branches, and in the stashes.
    fn without_the_committed(&self, candidates: Vec<Candidate>) -> Vec<Loss> {
        let mut by_repository = BTreeMap::new();
        for (at, (Loss { change, .. }, _)) in candidates.iter().enumerate() {
            let path = change.path();
            if let Some(repository) = Repository::discover(&path)
                && let Ok(inside) = path.strip_prefix(repository.top())
                && !change.name.contains('\n')
            {
                let files = by_repository.entry(repository.top().to_owned());
                let (_, files) = files.or_insert((repository, Vec::new()));
                files.push((at, paths::with_slashes(inside)));
            }
        }
        let mut saved = BTreeSet::new();
        for (repository, files) in by_repository.into_values() {
            let commits = latest_commits(&repository);
            let asked = files.iter().flat_map(|(at, inside)| {
                (commits.iter()).map(move |commit| (*at, format!("{commit}:{inside}")))
            });
            let (places, names): (Vec<_>, Vec<_>) = asked.unzip();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            let found = objects::contents(repository.git_dir(), &names);
            for (at, content) in places.into_iter().zip(found) {
                if content.is_some_and(|content| self.holds(&content, &candidates[at])) {
                    saved.insert(at);
                }
            }
        }
        let lost = (candidates.into_iter().enumerate()).filter(|(at, _)| !saved.contains(at));
        lost.map(|(_, (loss, _))| loss).collect()
    }

    fn holds(&self, content: &[u8], (loss, work): &Candidate) -> bool {
        let is_same = |old: &Held| match old.unread_size() {
            Some(size) => size == content.len() as u64,
            None => self.format().id_of(content) == old.version.id(),
        };
        match work {
            Some(work) => work.is_in(content),
            None => loss.change.step.old.as_ref().is_some_and(is_same),
        }
    }
}

impl Named {
    /// Whether the line spells out both the file and some of the work that it then replaced.
    fn replaces(&self, work: &Work, change: &Change) -> bool {
        let file = change.name.rsplit('/').next().unwrap_or_default();
        self.command.contains(file) && work.is_quoted_in(&self.command)
    }
}

/// Commits of the same second come in any order, so the stashes and `HEAD` are named too.
fn latest_commits(repository: &Repository) -> Vec<String> {
    let latest = objects::ask(repository.top(), &["rev-list", LATEST_COMMITS, "--all"]);
    let latest = latest.unwrap_or_default();
    let stashes = scan::stashes(repository).into_iter().rev();
    // A stash's second parent holds the index, and its third the untracked files.
    let stashes = (stashes.take(LATEST_STASHES))
        .flat_map(|stash| [format!("{stash}^2"), format!("{stash}^3"), stash]);
    let others = latest.lines().chain(["HEAD"]).map(str::to_owned);
    stashes.chain(others).collect()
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
