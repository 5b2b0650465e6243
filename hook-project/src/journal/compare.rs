//! What changed between two looks.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use super::Journal;
use super::activity::Touched;
use super::converted::suspects;
use super::objects::{self, Move, Moves};
use super::reader::{Held, Reader, born, same};
use super::scan::{Seen, is_bookkeeping};
use super::version::Version;

/// One path at two looks.
pub(super) struct Difference {
    pub(super) name: String,
    pub(super) old: Option<Held>,
    pub(super) new: Option<Held>,
    /// What the commit had for it at each look.
    pub(super) committed: Move,
    /// What the disk holds for each of those.
    pub(super) old_if_clean: Option<Held>,
    pub(super) new_if_clean: Option<Held>,
}

pub(super) struct Comparison<'a> {
    pub(super) journal: &'a Journal,
    pub(super) reader: &'a Reader<'a>,
    pub(super) earlier: &'a Seen,
    pub(super) earlier_time: SystemTime,
    pub(super) now: &'a Seen,
    pub(super) touched: &'a BTreeMap<String, Touched>,
}

impl Comparison<'_> {
    /// The paths that differ, and all that a file tool has touched.
    pub(super) fn differences(&self) -> Vec<Difference> {
        let (earlier, now) = (self.earlier, self.now);
        let moves = self.moves();
        let committed_of_touched = self.committed_of_touched(&moves);
        let is_news = |name: &&String| earlier.files.get(*name) != now.files.get(*name);
        let listed = earlier.files.keys().chain(now.files.keys()).filter(is_news);
        let names: BTreeSet<_> = (listed.chain(moves.keys()).chain(self.touched.keys())).collect();
        let compare = |name: &String| {
            let committed = moves.get(name).cloned().unwrap_or_else(|| {
                let version = match now.files.get(name).or(earlier.files.get(name)) {
                    Some(file) => file.committed.clone(),
                    None => committed_of_touched.get(name).cloned(),
                };
                let lost_its_repository = (earlier.repositories.keys())
                    .any(|at| name.starts_with(at) && !now.repositories.contains_key(at));
                let new = version.clone().filter(|_| !lost_its_repository);
                Move { old: version, new }
            });
            self.compare(name, committed)
        };
        let mut differences: Vec<_> = names.into_iter().map(compare).collect();
        differences.retain(|it| !same(&it.old, &it.new) || self.touched.contains_key(&it.name));
        self.drop_revealed(&mut differences);
        self.survey_new_repositories();
        differences
    }

    fn compare(&self, name: &str, committed: Move) -> Difference {
        let on_disk = |version: &Option<Version>| {
            Some(self.journal.converted().on_disk(name, version.as_ref()?))
        };
        let known = self.earlier.held(name);
        let old_if_clean = on_disk(&committed.old);
        let new = match (self.now.files.get(name), &committed.new) {
            (Some(file), _) => file.held.clone(),
            (None, Some(version)) => {
                (self.journal.converted()).check(self.journal, self.reader, name, version, known);
                on_disk(&committed.new)
            }
            // It is gone, or git has begun to ignore it.
            (None, None) => self.reader.read_named(name, known),
        };
        Difference {
            name: name.to_owned(),
            old: (self.earlier.files.get(name)).map_or(old_if_clean.clone(), |it| it.held.clone()),
            new,
            new_if_clean: on_disk(&committed.new),
            old_if_clean,
            committed,
        }
    }

    /// The paths that differ between the commits. A clone that is new to the checkout is left out.
    fn moves(&self) -> Moves {
        let (journal, format) = (self.journal, self.journal.format());
        let mut all = Moves::new();
        for (prefix, head) in &self.now.repositories {
            let old = match self.earlier.repositories.get(prefix) {
                Some(earlier) => earlier.commit.as_deref(),
                None if prefix.is_empty() && !self.earlier.files.is_empty() => None,
                None => continue,
            };
            let dir = journal.path_of(prefix);
            let moves = objects::moves(&dir, old, head.commit.as_deref(), format);
            let moves = moves.into_iter().flatten();
            all.extend(moves.map(|(name, moved)| (format!("{prefix}{name}"), moved)));
        }
        for (prefix, head) in &self.earlier.repositories {
            if !prefix.is_empty()
                && !self.now.repositories.contains_key(prefix)
                && let Some(commit) = &head.commit
            {
                for file in objects::list_from(&head.git_dir, commit) {
                    let moved = all.entry(format!("{prefix}{}", file.name)).or_default();
                    moved.old = format.listed(&file.mode, &file.id);
                }
            }
        }
        all.retain(|name, _| !is_bookkeeping(name));
        all
    }

    /// Git's status is silent about a file that is unchanged or ignored.
    fn committed_of_touched(&self, moves: &Moves) -> BTreeMap<String, Version> {
        let is_unknown = |name: &&String| {
            let lists = |seen: &Seen| seen.files.contains_key(*name);
            !lists(self.earlier) && !lists(self.now) && !moves.contains_key(*name)
        };
        let unknown: Vec<_> = self.touched.keys().filter(is_unknown).collect();
        let mut versions = BTreeMap::new();
        for (prefix, head) in &self.now.repositories {
            let inside = unknown.iter().filter_map(|name| name.strip_prefix(prefix));
            let inside: Vec<_> = inside.collect();
            let Some(commit) = head.commit.as_ref().filter(|_| !inside.is_empty()) else {
                continue;
            };
            for file in objects::list_named(&self.journal.path_of(prefix), commit, &inside) {
                let version = self.journal.format().listed(&file.mode, &file.id);
                versions.extend(version.map(|it| (format!("{prefix}{}", file.name), it)));
            }
        }
        versions
    }

    /// A file that was ignored until now is not new, and an undo must not delete it.
    fn drop_revealed(&self, differences: &mut Vec<Difference>) {
        let id = |held: &Held| held.version.id().to_owned();
        let replaced = differences.iter().filter_map(|it| it.old.as_ref());
        let moved_away: BTreeSet<_> = replaced.map(id).collect();
        let is_older = |it: &&Difference| {
            it.old.is_none()
                && !self.touched.contains_key(&it.name)
                && (it.new.as_ref()).is_some_and(|new| !moved_away.contains(&id(new)))
                && born(&self.journal.path_of(&it.name)).is_some_and(|at| at < self.earlier_time)
        };
        let older = differences.iter().filter(is_older);
        let mut revealed: BTreeSet<_> = older.map(|it| it.name.clone()).collect();
        // Otherwise they were moved in from elsewhere, or added with `git add --force`.
        if !revealed.is_empty() && !self.may_ignore_less(differences) {
            revealed = objects::ignored(&self.journal.checkout, &revealed);
        }
        differences.retain(|it| !revealed.contains(&it.name));
    }

    fn may_ignore_less(&self, differences: &[Difference]) -> bool {
        differences.iter().any(|it| it.name.ends_with(".gitignore"))
            || (self.earlier.repositories.keys()).any(|at| !self.now.repositories.contains_key(at))
            || self.earlier.ignore_lists != self.now.ignore_lists
    }

    fn survey_new_repositories(&self) {
        let journal = self.journal;
        for (prefix, head) in &self.now.repositories {
            if !self.earlier.repositories.contains_key(prefix)
                && let Some(commit) = &head.commit
            {
                for (name, version) in suspects(journal, prefix, commit) {
                    if !self.now.files.contains_key(&name) {
                        (journal.converted()).check(journal, self.reader, &name, &version, None);
                    }
                }
            }
        }
    }
}
