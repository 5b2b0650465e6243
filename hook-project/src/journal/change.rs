//! One file's change, as it is stored and as policies see it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Journal;
use super::contents::Contents;
use super::reader::{Held, Omission, same};
use super::version::{LINK, Version};
use crate::git::Repository;
use crate::paths;

/// Who made a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Author {
    /// The agent or a subagent, by a tool or by a command that it started.
    Agent,
    /// Git, as in `switch`, `pull`, `merge`, `rebase`, `restore` and `stash pop`.
    Git,
    /// Anyone between a stop and the next prompt.
    Person,
    /// A hook, such as a formatter.
    Hook,
    /// `hookctl undo`.
    Undo,
}

/// What became of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It was not there before.
    Created,
    /// Its content or its run bit changed.
    Edited,
    /// It is not there any more.
    Deleted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) name: String,
    pub(super) author: Author,
    pub(super) old: Option<Held>,
    pub(super) new: Option<Held>,
    /// What the last commit had for the file, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) committed: Option<Version>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) was_uncommitted: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_committed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_conflicted: bool,
}

impl Step {
    pub(super) fn new(name: &str, author: Author, old: Option<Held>, new: Option<Held>) -> Self {
        Self {
            name: name.to_owned(),
            author,
            old,
            new,
            committed: None,
            was_uncommitted: false,
            is_committed: false,
            is_conflicted: false,
        }
    }

    /// Makes this step end where a later one does.
    pub(super) fn extend(&mut self, later: &Self) {
        self.new.clone_from(&later.new);
        self.is_committed |= later.is_committed;
        self.is_conflicted = later.is_conflicted;
    }
}

/// One step for each file, from the first of the steps that `is_own` picks to the last.
///
/// What a hook or an undo made of the agent's version counts with it. If git or the person changed
/// the file in between, the step starts from their version, so that it holds none of their lines.
pub(super) fn net<'a>(steps: impl Iterator<Item = (&'a Step, bool)>) -> Vec<Step> {
    let mut files = BTreeMap::<&str, Step>::new();
    let mut latest = BTreeMap::new();
    for (step, is_own) in steps {
        let follows_on = is_own || matches!(step.author, Author::Hook | Author::Undo);
        match files.get_mut(&*step.name) {
            Some(net) if follows_on && same(&net.new, &step.old) => net.extend(step),
            _ if is_own => drop(files.insert(&step.name, step.clone())),
            _ => {}
        }
        latest.insert(&step.name, &step.new);
    }
    let stands = |net: &Step| !same(&net.old, &net.new) && !same(&net.old, latest[&net.name]);
    files.into_values().filter(stands).collect()
}

/// How one file changed.
#[derive(Clone)]
pub struct Change {
    /// The path from the top of the checkout, with `/` between its parts.
    pub name: String,
    /// Who changed it.
    pub author: Author,
    /// Whether the call that changed it also committed it.
    pub is_committed: bool,
    /// Whether git lists it as having a conflict.
    pub is_conflicted: bool,
    pub(super) step: Step,
    pub(super) contents: Rc<Contents>,
}

impl Change {
    /// The changes of these steps, whose content is fetched together. `nested` are the git folders
    /// that may hold it, besides the project's own.
    pub(super) fn all(journal: &Journal, steps: Vec<Step>, nested: Vec<PathBuf>) -> Vec<Self> {
        let contents = Rc::new(Contents::new(journal, &steps, nested));
        let change = |step: Step| Self {
            name: step.name.clone(),
            author: step.author,
            is_committed: step.is_committed,
            is_conflicted: step.is_conflicted,
            step,
            contents: contents.clone(),
        };
        steps.into_iter().map(change).collect()
    }

    /// The file's absolute path.
    pub fn path(&self) -> PathBuf {
        self.contents.path_of(&self.name)
    }

    /// Whether it was created, edited or deleted.
    pub fn kind(&self) -> Kind {
        match (&self.step.old, &self.step.new) {
            (None, _) => Kind::Created,
            (_, None) => Kind::Deleted,
            _ => Kind::Edited,
        }
    }

    /// Whether it is a symbolic link, or was one when it was deleted. Its content is its target.
    pub fn is_link(&self) -> bool {
        let latest = self.step.new.as_ref().or(self.step.old.as_ref());
        latest.is_some_and(|held| held.version.mode() == LINK)
    }

    /// Whether it puts back what the last commit holds, as a `git checkout` inside a script does.
    pub fn restores_the_commit(&self) -> bool {
        let new = self.step.new.as_ref();
        new.is_some_and(|held| Some(&held.version) == self.step.committed.as_ref())
    }

    /// Whether the last commit had the file before the change. `None` if the journal does not know,
    /// and then the change has not been committed since.
    pub fn was_committed(&self) -> Option<bool> {
        let was_committed = self.step.committed.is_some();
        (was_committed || self.is_committed).then_some(was_committed)
    }

    /// The content before the change. `None` if there was no file, it is a secret, or neither the
    /// journal nor git has it.
    pub fn before(&self) -> Option<Vec<u8>> {
        self.shown(self.step.old.as_ref()?)
    }

    /// The content after the change, with the limits of [`Change::before`].
    pub fn after(&self) -> Option<Vec<u8>> {
        self.shown(self.step.new.as_ref()?)
    }

    /// Why the journal kept no copy of the content before the change, or else of that after it.
    pub fn omission(&self) -> Option<Omission> {
        let mut sides = self.step.old.iter().chain(&self.step.new);
        sides.find_map(|held| held.omission)
    }

    /// The git command that stages the content before the change, if git's objects have it.
    pub fn staging_command(&self) -> Option<String> {
        let (version, path) = (&self.step.old.as_ref()?.version, self.path());
        let repository = Repository::discover(path.parent()?)?;
        let inside = paths::with_slashes(path.strip_prefix(repository.top()).ok()?);
        let place = match self.contents.is_in_own(&repository) {
            true => String::new(),
            false => format!(" -C {}", shell_word(&paths::with_slashes(repository.top()))),
        };
        let entry = shell_word(&format!("{},{},{inside}", version.mode(), version.id()));
        Some(format!("git{place} update-index --add --cacheinfo {entry}"))
    }

    fn shown(&self, held: &Held) -> Option<Vec<u8>> {
        let is_secret = self.omission() == Some(Omission::Secret)
            || !self.is_link() && self.contents.is_secret(&self.name);
        (!is_secret).then(|| self.contents.of(&self.step, &held.version))?
    }
}

fn shell_word(text: &str) -> String {
    match text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-,:".contains(c))
    {
        true => text.to_owned(),
        false => hook_shell::quoted(text),
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} by {:?}", self.name, self.kind(), self.author)
    }
}
