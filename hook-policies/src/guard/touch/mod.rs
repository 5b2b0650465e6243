//! Which paths a call reads, writes, moves or deletes. Every rule about files goes by this.

mod fed;
mod filter;
mod programs;
mod search;
mod tools;
mod transfer;
mod windows;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hook_core::Tool;
use hook_shell::{Access, Analysis, Invocation, Place, Word};

use super::finding::Subject;
use crate::project::Project;
use filter::Filter;
pub(super) use search::Search;

/// What happens to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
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
    pub(super) fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Move | Self::Delete)
    }
}

/// How an [`Effect`] comes about, where a rule depends on that.
#[derive(Clone, Debug, Default)]
pub(super) enum Manner {
    #[default]
    Plain,
    /// Read into a copy or an archive on this machine.
    Copy,
    /// Read and sent to another machine.
    Send,
    /// Read for the lines that match.
    Search(Rc<Search>),
    /// Written with what a program makes or copies, not with text from the agent.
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
pub(super) struct Touch<'a> {
    pub(super) effect: Effect,
    pub(super) manner: Manner,
    /// For what `find` selects, the folder that it searches.
    pub(super) word: Word,
    pub(super) place: Place,
    /// Whether the path lies on another machine, as under `ssh` or in `host:path`.
    pub(super) remote: bool,
    /// Whether it takes a folder with all that it holds.
    pub(super) recursive: bool,
    /// Which of the paths at and below `word` it takes, as for `find` or `grep --include`.
    pub(super) filter: Option<Rc<Filter>>,
    /// `None` for a file tool.
    pub(super) run: Option<&'a Invocation>,
    /// The text that is written, where the call spells it out.
    pub(super) text: Option<Cow<'a, str>>,
    targets: OnceCell<Option<Vec<Target>>>,
    paths: OnceCell<Vec<PathBuf>>,
}

/// One path that a word stands for.
#[derive(Clone, Debug)]
pub(super) struct Target {
    /// As the program gets it.
    pub(super) word: Word,
    /// What is acted on: absolute, and through the links that the program would follow.
    pub(super) path: PathBuf,
}

impl<'a> Touch<'a> {
    pub(super) fn new(effect: Effect, word: Word, place: Place) -> Self {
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
            targets: OnceCell::new(),
            paths: OnceCell::new(),
        }
    }

    /// The same touch of another word.
    pub(super) fn with_word(&self, word: Word) -> Self {
        let (targets, paths) = Default::default();
        Self {
            word,
            targets,
            paths,
            ..self.clone()
        }
    }

    /// What the word stands for on this machine, with wildcards expanded. `None` if that is unknown.
    pub(super) fn targets(&self) -> Option<&[Target]> {
        let resolve = |word: Word| {
            let path = match self.effect {
                Effect::Move | Effect::Delete => self.place.entry(&word),
                _ => self.place.path(&word),
            };
            Some(Target {
                path: true_case(path?),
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
        self.targets
            .get_or_init(|| (!self.remote).then(all)?)
            .as_deref()
    }

    /// The absolute paths of [`Self::targets`], each both as spelled and through its links.
    pub(super) fn paths(&self) -> &[PathBuf] {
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
    pub(super) fn covers(&self, file: &Path) -> bool {
        let mut targets = self.targets().unwrap_or_default().iter();
        targets.any(|target| self.takes(target, file))
    }

    /// Whether it reaches `path` by way of one of its targets.
    pub(super) fn takes(&self, target: &Target, path: &Path) -> bool {
        match &self.filter {
            Some(filter) => filter.selects(target, path, self.recursive),
            None if self.recursive => path.starts_with(&target.path),
            None => path == target.path,
        }
    }

    /// The paths that it names, and then those of [`Self::below_where`].
    pub(super) fn reached(&self) -> impl Iterator<Item = PathBuf> {
        let named = self
            .paths()
            .iter()
            .filter(|path| self.filter.is_none() || path.is_file());
        named.cloned().chain(self.below_where(|_| true))
    }

    /// The files that it takes from inside folders, nearest first. This is a look, not a census: it
    /// leaves out `.git` and installed packages, and ends after some thousands of entries.
    pub(super) fn below_where(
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
            .filter_map(move |(target, (path, is_dir))| {
                (!is_dir && wanted(&path) && self.takes(target, &path)).then_some(path)
            })
    }
}

/// Windows and macOS take any letter case, so a path is compared as the disk spells it.
fn true_case(path: PathBuf) -> PathBuf {
    match cfg!(any(windows, target_os = "macos")) && !path.is_symlink() {
        true => crate::paths::resolve(&path),
        false => path,
    }
}

/// Each entry below `dir`, breadth first, and whether it is a folder.
fn entries_below(dir: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
    const SKIPPED: [&str; 6] = [
        ".git",
        "node_modules",
        "target",
        ".venv",
        "venv",
        "__pycache__",
    ];
    let mut pending = VecDeque::from([dir.to_owned()]);
    let mut current: Option<fs::ReadDir> = None;
    std::iter::from_fn(move || {
        loop {
            let Some(Ok(entry)) = current.as_mut().and_then(Iterator::next) else {
                let dir = pending.pop_front()?;
                let is_real = dir.symlink_metadata().is_ok_and(|found| found.is_dir());
                current = is_real.then(|| fs::read_dir(dir).ok()).flatten();
                continue;
            };
            let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_dir && !SKIPPED.iter().any(|name| entry.file_name() == *name) {
                pending.push_back(entry.path());
            }
            return Some((entry.path(), is_dir));
        }
    })
}

impl Subject for Touch<'_> {
    fn shown(&self) -> String {
        let command = self.run.map(Subject::shown).unwrap_or_default();
        let redirects = |run: &Invocation| run.redirections.iter().any(|to| to.target == self.word);
        match self.run {
            Some(run) if redirects(run) => {
                let arrow = if self.effect == Effect::Read {
                    '<'
                } else {
                    '>'
                };
                format!("{} {arrow} {}", run.program, self.word.source())
                    .trim()
                    .to_owned()
            }
            Some(_) => command,
            None => self.word.text().to_owned(),
        }
    }
}

/// Everything that a call touches.
pub(super) fn list<'a>(
    project: &Project,
    tool: Tool<'a>,
    analysis: &'a Analysis,
) -> Vec<Touch<'a>> {
    let mut touches = tools::touches(project, tool);
    let runs = &analysis.invocations;
    let mut wraps = vec![false; runs.len()];
    for parent in runs
        .iter()
        .filter_map(|run| runs.element_offset(analysis.parent(run)?))
    {
        wraps[parent] = true;
    }
    for (run, wraps) in runs.iter().zip(wraps) {
        let mut of_run = Touches {
            analysis,
            run,
            wraps,
            list: &mut touches,
        };
        of_run.redirections();
        programs::describe(&mut of_run);
    }
    touches
}

/// Collects the touches of one program's run.
struct Touches<'a, 'list> {
    analysis: &'a Analysis,
    run: &'a Invocation,
    /// Whether it starts another program, whose run has touches of its own.
    wraps: bool,
    list: &'list mut Vec<Touch<'a>>,
}

impl<'a> Touches<'a, '_> {
    /// Files, and no folder's content.
    fn files<'w>(&mut self, effect: Effect, words: impl IntoIterator<Item = &'w Word>) {
        self.add(effect, words, false);
    }

    /// Files, or with `recursive` whole folders. Returns what it added.
    fn add<'w>(
        &mut self,
        effect: Effect,
        words: impl IntoIterator<Item = &'w Word>,
        recursive: bool,
    ) -> &mut [Touch<'a>] {
        self.in_manner(effect, words, recursive, &Manner::Plain)
    }

    fn in_manner<'w>(
        &mut self,
        effect: Effect,
        words: impl IntoIterator<Item = &'w Word>,
        recursive: bool,
        manner: &Manner,
    ) -> &mut [Touch<'a>] {
        let first = self.list.len();
        for word in words.into_iter().filter(|word| !word.text().is_empty()) {
            let listed = fed::listed(self.analysis, word, effect);
            let plain = || vec![Touch::new(effect, word.clone(), self.run.place.clone())];
            for touch in self.adopt(listed.unwrap_or_else(plain), recursive) {
                touch.manner = manner.clone();
            }
        }
        &mut self.list[first..]
    }

    /// Takes touches as this run's.
    fn adopt(&mut self, touches: Vec<Touch<'a>>, recursive: bool) -> &mut [Touch<'a>] {
        let first = self.list.len();
        let own = |touch| Touch {
            recursive,
            run: Some(self.run),
            ..touch
        };
        self.list.extend(touches.into_iter().map(own));
        &mut self.list[first..]
    }

    fn exists(&self, word: &Word) -> bool {
        word.is_glob() || self.run.place.path(word).is_some_and(|path| path.exists())
    }

    fn redirections(&mut self) {
        let run = self.run;
        for redirection in run
            .redirections
            .iter()
            .filter(|to| to.target != "/dev/null")
        {
            let effect = match redirection.access {
                Access::Read => Effect::Read,
                Access::Write => Effect::Write,
                _ => Effect::Edit,
            };
            for touch in self.add(effect, [&redirection.target], false) {
                touch.text = printed(run).filter(|_| effect.changes());
                if effect == Effect::Write && prints_nothing(run) {
                    touch.manner = Manner::Erase;
                }
            }
        }
    }
}

fn prints_nothing(run: &Invocation) -> bool {
    match &*run.program {
        ":" | "true" => true,
        "cat" => run.args == ["/dev/null"],
        _ => false,
    }
}

/// What a program prints, where the line spells it out.
fn printed(run: &Invocation) -> Option<Cow<'_, str>> {
    match &*run.program {
        "echo" | "printf" | "write-output" => Some(
            run.args
                .iter()
                .map(Word::text)
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
        ),
        "cat" | "tee" => run.stdin.as_ref().map(|text| text.text().into()),
        _ => None,
    }
}
