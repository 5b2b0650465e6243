//! Noticing that a command destroyed uncommitted work from before the turn.
//!
//! A file's *work* is the lines that it had when the turn began, still had before the command, and
//! that no commit has. It is destroyed if most of it is now in no file, recent commit or stash.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hook_core::event::Common;

use super::activity::Part;
use super::change::{Author, Change, Step};
use super::reader::{Held, LARGEST, same};
use super::version::{LINK, path_of};
use super::{Journal, objects};
use crate::{file, generated};

/// How many of a call's other files are searched for lines that moved there.
const MOST_SEARCHED: usize = 200;

/// A file whose uncommitted work was destroyed.
#[derive(Debug)]
pub struct Loss {
    /// The entry that `hookctl undo` needs to bring it back.
    pub id: u64,
    /// What became of the file.
    pub change: Change,
}

type Lines<'a> = BTreeSet<&'a [u8]>;

impl Journal {
    /// The work that was destroyed by the call that [`Journal::after_call`] was asked about, or else
    /// by the changes that are still [unseen](Journal::unseen).
    ///
    /// `destinations` gives the paths that the command wrote. Work that was moved to one of them is
    /// not lost, even outside the project.
    pub fn losses(&self, common: &Common, destinations: impl Fn() -> Vec<PathBuf>) -> Vec<Loss> {
        let activity = LazyCell::new(|| self.activity());
        let session = || activity.sessions.get(&common.session_id);
        let handed_out = self.run.borrow().handed_out.clone();
        let numbers = handed_out.or_else(|| Some(session()?.unseen.clone()));
        let destinations = LazyCell::new(destinations);
        let mut losses = Vec::new();
        for part in self.load_parts(numbers.unwrap_or_default()) {
            if part.maker.author != Author::Agent || !part.steps.iter().any(may_destroy) {
                continue;
            }
            let journal = self.beside(&part.checkout);
            let all = Change::all(&journal, part.steps, part.nested);
            let suspects = all
                .iter()
                .filter(|it| may_destroy(&it.step) && !only_adds(it));
            let turn_began = session().and_then(|it| it.turn_began).unwrap_or_default();
            let turn = LazyCell::new(|| journal.parts_since(&activity, turn_began));
            let origins = LazyCell::new(|| origins(&turn, &common.session_id));
            let written = LazyCell::new(|| {
                let others = all.iter().filter(|change| change.author == Author::Agent);
                Vec::from_iter(others.filter_map(Change::after).take(MOST_SEARCHED))
            });
            let written = LazyCell::new(|| written.iter().flat_map(|it| lines(it)).collect());
            let whole = LazyCell::new(|| journal.ids_in_files());
            let mut destroyed = Vec::new();
            for change in suspects {
                if let Some(Some(origin)) = origins.get(&*change.name)
                    && let Some(work) = Work::of(change, origin)
                    && !work.survives_in(change)
                    && !work.is_among(&written)
                    && !whole.contains(work.id)
                    && !work.was_moved(&change.name, &destinations)
                {
                    destroyed.push((change, work));
                }
            }
            journal.leave_out_committed(&mut destroyed);
            losses.extend(destroyed.into_iter().map(|(change, _)| Loss {
                id: part.maker.id,
                change: change.clone(),
            }));
        }
        losses
    }

    /// The id of every file in the checkout.
    fn ids_in_files(&self) -> BTreeSet<String> {
        let seen = self.seen(&self.activity()).unwrap_or_default();
        self.listing(&super::Snapshot::of(&seen)).into_ids()
    }

    /// Looks under each file's own path in the latest commits of all branches, and in the stashes.
    fn leave_out_committed(&self, destroyed: &mut Vec<(&Change, Work)>) {
        let mut by_repository = BTreeMap::<_, Vec<_>>::new();
        for (at, (change, _)) in destroyed.iter().enumerate() {
            let path = change.path();
            if let Some(repository) = crate::git::Repository::discover(&path)
                && let Ok(inside) = path.strip_prefix(repository.top())
                && !change.name.contains('\n')
            {
                let files = by_repository.entry(repository.top().to_owned());
                (files.or_default()).push((at, crate::paths::with_slashes(inside)));
            }
        }
        let mut saved = BTreeSet::new();
        for (top, files) in by_repository {
            let latest = objects::ask(&top, &["rev-list", "--max-count=12", "--all"]);
            let latest = latest.unwrap_or_default();
            let git_dir = crate::git::Repository::discover(&top).map(|it| it.git_dir().to_owned());
            let asked = files.iter().flat_map(|(at, inside)| {
                (latest.lines()).map(move |commit| (*at, format!("{commit}:{inside}")))
            });
            let (places, names): (Vec<_>, Vec<_>) = asked.unzip();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            let found = objects::contents(&git_dir.unwrap_or(top), &names);
            for (at, content) in places.into_iter().zip(found) {
                if content.is_some_and(|content| destroyed[at].1.is_in(&content)) {
                    saved.insert(at);
                }
            }
        }
        let mut places = 0..;
        destroyed.retain(|_| places.next().is_some_and(|at| !saved.contains(&at)));
    }
}

fn may_destroy(step: &Step) -> bool {
    let is_kept = |old: &Held| old.omission.is_none() && old.version.mode() != LINK;
    step.was_uncommitted
        && step.old.as_ref().is_some_and(is_kept)
        && !step.name.split('/').any(generated::is_cache)
}

/// Settles the usual edit without asking git.
fn only_adds(change: &Change) -> bool {
    let contents = (!is_reverted(&change.step)).then(|| change.before().zip(change.after()));
    (contents.flatten()).is_some_and(|(old, new)| lines(&old).is_subset(&lines(&new)))
}

fn is_reverted(step: &Step) -> bool {
    step.author == Author::Git || same(&step.new, &step.committed.clone().map(Held::from))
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

struct Work<'a> {
    /// The file before the command, and its id.
    content: Vec<u8>,
    id: &'a str,
    committed: Vec<u8>,
    /// Empty if the work was to delete lines.
    lines: Vec<Vec<u8>>,
}

impl<'a> Work<'a> {
    fn of(change: &'a Change, origin: &Held) -> Option<Self> {
        let (step, old) = (&change.step, change.step.old.as_ref()?);
        let content_of = |version| change.contents.of(step, version);
        let (content, first) = (content_of(&old.version)?, content_of(&origin.version)?);
        let committed = step
            .committed
            .as_ref()
            .map_or(Some(Vec::new()), content_of)?;
        let (now, saved) = (lines(&content), lines(&committed));
        let unsaved = lines(&first).into_iter();
        let unsaved = unsaved.filter(|line| now.contains(line) && !saved.contains(line));
        let unsaved: Vec<_> = unsaved.map(<[u8]>::to_vec).collect();
        let lost_a_deletion = first == content && now != saved && is_reverted(step);
        (!unsaved.is_empty() || lost_a_deletion).then(|| Self {
            id: old.version.id(),
            lines: unsaved,
            content,
            committed,
        })
    }

    /// It goes by words, since an edit or a formatter rewrites the lines that it keeps.
    fn survives_in(&self, change: &Change) -> bool {
        let (after, saved) = (change.after().unwrap_or_default(), lines(&self.committed));
        let unsaved = lines(&after).into_iter().filter(|it| !saved.contains(it));
        let kept: Lines = unsaved.flat_map(words).collect();
        let all: Vec<_> = self.lines.iter().flat_map(|line| words(line)).collect();
        is_half(&all, |word| kept.contains(word))
    }

    fn is_among(&self, others: &Lines) -> bool {
        is_half(&self.lines, |line| others.contains(&line[..]))
    }

    fn is_in(&self, content: &[u8]) -> bool {
        let others = lines(content);
        self.is_among(&others) || others == lines(&self.content)
    }

    /// A destination is the file's new path, or a folder that it or one of its folders went into.
    fn was_moved(&self, name: &str, destinations: &[PathBuf]) -> bool {
        let name = path_of(name);
        let parts: Vec<_> = name.iter().collect();
        let holds_it = |path: &Path| {
            path.metadata()
                .is_ok_and(|it| it.len() == self.content.len() as u64)
                && file::read_up_to(path, LARGEST).is_ok_and(|it| it == self.content)
        };
        destinations.iter().take(MOST_SEARCHED).any(|destination| {
            let inside = |from| destination.join(PathBuf::from_iter(&parts[from..]));
            holds_it(destination) || (0..parts.len()).any(|from| holds_it(&inside(from)))
        })
    }
}

fn is_half<T>(all: &[T], is_kept: impl Fn(&T) -> bool) -> bool {
    !all.is_empty() && 2 * all.iter().filter(|it| is_kept(it)).count() >= all.len()
}

fn lines(content: &[u8]) -> Lines<'_> {
    let all = content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    all.filter(|line| !line.is_empty()).collect()
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    all.filter(|word| !word.is_empty())
}
