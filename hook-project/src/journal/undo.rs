//! Putting files back as they were. It writes working files alone, never a branch or the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::activity::Maker;
use super::change::{Author, Change};
use super::reader::{Held, Omission, Reader, in_the_way, same};
use super::recorder::{Pace, Recorder};
use super::version::name_of;
use super::{Journal, restore};

/// How far an undo may go.
#[derive(Clone, Copy, Debug, Default)]
pub struct UndoOptions {
    /// Also put back a file that has changed again since.
    pub force: bool,
    /// Only say what would happen.
    pub dry_run: bool,
}

/// What an undo does with one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It gets its old content back.
    Restored,
    /// It is deleted, since the call created it.
    Removed,
    /// It already is as it was.
    Unchanged,
    /// It has changed again since, so the whole undo is refused.
    ChangedSince,
    /// It stays as it is, for this reason. The other files are put back all the same.
    Left(String),
}

/// What an undo did, or would do.
#[derive(Debug)]
pub struct Undone {
    /// Each file by its absolute path.
    pub files: Vec<(PathBuf, Fate)>,
    /// The id of the undo's own entry, if it changed anything.
    pub id: Option<u64>,
}

impl Undone {
    /// Whether nothing was done, because a file has changed again since.
    pub fn is_refused(&self) -> bool {
        (self.files.iter()).any(|(_, fate)| *fate == Fate::ChangedSince)
    }
}

impl Journal {
    /// Puts the files of these changes back as they were before. That is recorded under `label`,
    /// with whatever it overwrites. It does nothing if the journal has a [fault](Self::fault).
    pub fn undo(&self, label: &str, changes: &[&Change], options: UndoOptions) -> Undone {
        let removed = changes.iter().filter(|change| change.step.old.is_none());
        let removed: BTreeSet<_> = removed.map(|change| change.path()).collect();
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            let (checkout, path) = (change.contents.checkout(), change.path());
            let blocking =
                in_the_way(checkout, &path).and_then(|it| it.strip_prefix(checkout).ok());
            let all = names.entry(name_of(checkout)).or_default();
            all.extend(
                blocking
                    .map(name_of)
                    .into_iter()
                    .chain([change.name.clone()]),
            );
        }
        let look = |recorder: &mut Recorder, maker: Option<&Maker>| {
            for (checkout, names) in &names {
                let journal = self.beside(checkout);
                let meanwhile = || recorder.meanwhile(&journal, None);
                let maker = maker.cloned().unwrap_or_else(meanwhile);
                recorder.look_at(&journal, names, &maker);
            }
        };
        // What is about to be overwritten is stored first, in case this process is killed.
        let mut recorder = Recorder::open(self, Pace::Turn);
        look(&mut recorder, None);
        recorder.save();

        let judge = |change: &&Change| (change.path(), self.fate(change, &removed, options.force));
        let mut undone = Undone {
            files: changes.iter().map(judge).collect(),
            id: None,
        };
        if options.dry_run || undone.is_refused() || self.fault().is_some() {
            return undone;
        }
        // A file may have to go before a folder of its name can come back.
        for wanted in [Fate::Removed, Fate::Restored] {
            let files = changes.iter().zip(&mut undone.files);
            for (change, (_, fate)) in files.filter(|(_, (_, fate))| *fate == wanted) {
                match restore::put_back(change, self.format(), self.project.cwd()) {
                    Ok(()) => undone.id = Some(recorder.activity.number + 1),
                    Err(cause) => *fate = Fate::Left(cause.to_string()),
                }
            }
        }
        let maker = Maker {
            tool: Some("hookctl".into()),
            command: Some(label.to_owned()),
            ..Maker::new(recorder.next_number(), Author::Undo, None)
        };
        // An open call that names one of the files would be credited with the undo.
        let calls = std::mem::take(&mut recorder.activity.calls);
        look(&mut recorder, Some(&maker));
        recorder.activity.calls = calls;
        recorder.commit();
        undone
    }

    fn fate(&self, change: &Change, removed: &BTreeSet<PathBuf>, force: bool) -> Fate {
        let (step, path, checkout) = (&change.step, change.path(), change.contents.checkout());
        let journal = self.beside(&name_of(checkout));
        let now = Reader::new(&journal, 0, false).read_named(&change.name, None);
        if same(&now, &step.old) {
            return Fate::Unchanged;
        }
        if let Some(old) = &step.old {
            if change.contents.of(step, &old.version).is_none() {
                return Fate::Left(why_missing(old));
            }
            if holds_other_files(&path, removed) {
                return Fate::Left("a folder with other files has taken its place".into());
            }
        }
        let is_blocked = in_the_way(checkout, &path).is_some_and(|it| !removed.contains(it));
        let omission = now.as_ref().and_then(|held| held.omission);
        match (&step.old, omission) {
            _ if !force && (is_blocked || !same(&now, &step.new)) => Fate::ChangedSince,
            (_, Some(omission)) if !force && omission != Omission::Off => Fate::Left(format!(
                "what it holds now is {omission}, and would be lost. Add --force to go ahead"
            )),
            (Some(_), _) => Fate::Restored,
            (None, _) => Fate::Removed,
        }
    }
}

fn why_missing(old: &Held) -> String {
    match old.omission {
        Some(omission) => format!("its old content was {omission}"),
        None => "neither the journal nor git has its old content any more".into(),
    }
}

/// Whether the path is a folder with a file in it that the undo does not remove.
fn holds_other_files(path: &Path, removed: &BTreeSet<PathBuf>) -> bool {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
    let stays = |inner: PathBuf| match is_folder(&inner) {
        true => holds_other_files(&inner, removed),
        false => !removed.contains(&inner),
    };
    is_folder(path) && (path.read_dir().into_iter().flatten().flatten()).any(|it| stays(it.path()))
}
