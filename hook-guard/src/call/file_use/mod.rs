//! Which paths a call reads, writes, moves or deletes. Every rule about files goes by this.

mod archives;
mod collect;
mod disk;
mod editors;
mod fed;
mod filter;
mod generators;
mod git;
mod patch;
mod programs;
mod search;
mod split;
mod tools;
mod transfer;
mod windows;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use collect::list;
use collect::{FileUses, printed};
pub(crate) use disk::entries_below;
use disk::{Allowance, as_on_disk};
pub(crate) use editors::SED;
use filter::Filter;
use hook_shell::{Invocation, Place, Word};
pub(crate) use search::{Search, extended, sieve};

/// Stands in a path for the files that a program puts into a folder, whose names are not known.
pub(crate) const ANY_NAME: &str = "*";

/// What happens to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// A program that the guard does not know is given this word, which may name no file at all.
    MayRead,
    /// Its content is shown, copied or sent.
    Read,
    /// It is created, or its content is replaced.
    Write,
    /// It is added to or changed in place.
    Edit,
    /// It is moved away.
    Move,
    /// It is deleted.
    Delete,
    /// Its mode or owner is changed.
    Permissions,
}

impl Effect {
    /// Whether the path has other content afterwards, or is gone.
    pub(crate) fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Move | Self::Delete)
    }
}

/// How an [`Effect`] comes about, where a rule depends on that.
#[derive(Clone, Debug, Default)]
pub(crate) enum Manner {
    #[default]
    Plain,
    /// Read into a copy or an archive on this machine, or written as such a copy.
    Copy,
    /// Read and sent to another machine.
    Send,
    /// Read for the lines that match.
    Search(Rc<Search>),
    /// Written with what a program makes, or from a template, not with text from the agent.
    Generate,
    /// Written only to destroy what it holds.
    Erase,
    /// Moved to this path.
    MoveTo(Word),
    /// Changed by git, which the rules for git look into.
    Git,
}

/// One word of a call that stands for files, and what happens to them.
#[derive(Clone, Debug)]
pub(crate) struct FileUse<'a> {
    pub(crate) effect: Effect,
    pub(crate) manner: Manner,
    /// For what `find` selects, the folder that it searches.
    pub(crate) word: Word,
    pub(crate) place: Place,
    /// Whether the path lies on another machine, as under `ssh` or in `host:path`.
    pub(crate) remote: bool,
    /// Whether it takes a folder with all that it holds.
    pub(crate) recursive: bool,
    /// Which of the paths at and below `word` it takes, as for `find` or `grep --include`.
    pub(crate) filter: Option<Rc<Filter>>,
    /// `None` for a file tool.
    pub(crate) run: Option<&'a Invocation>,
    /// The text that is written, where the call spells it out.
    pub(crate) text: Option<Cow<'a, str>>,
    /// The text that an edit takes out for [`Self::text`].
    pub(crate) replaces: Option<Cow<'a, str>>,
    /// The file that a copy or a move puts in its place.
    pub(crate) source: Option<Word>,
    allowance: Allowance,
    targets: OnceCell<Option<Vec<Target>>>,
    paths: OnceCell<Vec<PathBuf>>,
}

/// One path that a word stands for.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// As the program gets it.
    pub(crate) word: Word,
    /// What is acted on: absolute, and through the links that the program would follow.
    pub(crate) path: PathBuf,
}

impl<'a> FileUse<'a> {
    pub(crate) fn new(effect: Effect, word: Word, place: Place) -> Self {
        Self {
            effect,
            manner: Manner::Plain,
            word,
            remote: place.is_remote(),
            place,
            recursive: false,
            filter: None,
            run: None,
            text: None,
            replaces: None,
            source: None,
            allowance: Allowance::default(),
            targets: OnceCell::new(),
            paths: OnceCell::new(),
        }
    }

    /// The same use of another word.
    pub(crate) fn with_word(&self, word: Word) -> Self {
        let (targets, paths) = Default::default();
        Self {
            word,
            targets,
            paths,
            ..self.clone()
        }
    }

    /// What the word stands for on this machine, with wildcards expanded. `None` if that is unknown.
    pub(crate) fn targets(&self) -> Option<&[Target]> {
        let resolve = |word: Word| {
            self.allowance.spend(Allowance::PATH).then_some(())?;
            let path = match self.effect {
                Effect::Move | Effect::Delete => self.place.entry(&word),
                _ => self.place.path(&word),
            };
            Some(Target {
                path: as_on_disk(path?),
                word,
            })
        };
        let all = || {
            self.place
                .expand(&self.word)?
                .into_iter()
                .map(resolve)
                .collect()
        };
        let is_allowed = || !self.word.is_glob() || self.allowance.spend(Allowance::GLOB);
        self.targets
            .get_or_init(|| (!self.remote && is_allowed()).then(all)?)
            .as_deref()
    }

    /// The absolute paths of [`Self::targets`], each both as spelled and through its links.
    pub(crate) fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| {
            let mut paths = Vec::new();
            for target in self.targets().unwrap_or_default() {
                paths
                    .extend((self.place.lexical(&target.word)).filter(|path| *path != target.path));
                paths.push(target.path.clone());
            }
            paths
        })
    }

    /// Whether it reaches `file`, an absolute path that is free of links, by name or from above.
    pub(crate) fn covers(&self, file: &Path) -> bool {
        let mut targets = self.targets().unwrap_or_default().iter();
        targets.any(|target| self.takes(target, file))
    }

    /// Whether it reaches `path` by way of one of its targets.
    pub(crate) fn takes(&self, target: &Target, path: &Path) -> bool {
        match &self.filter {
            Some(filter) => filter.selects(target, path, self.recursive),
            None if self.recursive => path.starts_with(&target.path),
            None => path == target.path,
        }
    }

    /// The words of its run that may give a mode or an owner. They come before the files, of which
    /// there may be thousands.
    pub(crate) fn modes(&self) -> impl Iterator<Item = &'a str> {
        const LEADING: usize = 8;
        let args = self.run.into_iter().flat_map(|run| &run.args);
        args.take(LEADING).map(Word::text)
    }

    /// Whether its call names more than the guard will look at, so that answers may be incomplete.
    pub(crate) fn is_past_limit(&self) -> bool {
        self.allowance.is_spent()
    }

    /// Whether it takes whatever a folder holds: a filter that takes a name that nobody has does.
    pub(crate) fn takes_all_in(&self, folder: &Target) -> bool {
        self.takes(folder, &folder.path.join("\u{1}"))
    }

    /// The `wanted` among the paths that it names, and then those of [`Self::below_where`].
    pub(crate) fn reached_where(
        &self,
        wanted: impl Fn(&Path) -> bool + Copy,
    ) -> impl Iterator<Item = PathBuf> {
        let named = (self.paths().iter())
            .filter(move |path| (self.filter.is_none() || path.is_file()) && wanted(path));
        named.cloned().chain(self.below_where(wanted))
    }

    /// The files that it takes from inside folders, nearest first. This is a look, not a census: it
    /// leaves out `.git` and installed packages, and ends after some thousands of entries.
    pub(crate) fn below_where(
        &self,
        wanted: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        const MOST_ENTRIES: usize = 5000;
        let descends = self.recursive || self.filter.is_some();
        let targets = self.targets().filter(|_| descends).unwrap_or_default();
        let entries = (targets.iter())
            .flat_map(|target| entries_below(&target.path).map(move |entry| (target, entry)));
        entries
            .take(MOST_ENTRIES)
            .take_while(|_| self.allowance.spend(Allowance::ENTRY))
            .filter_map(move |(target, (path, is_dir))| {
                (!is_dir && wanted(&path) && self.takes(target, &path)).then_some(path)
            })
    }
}
