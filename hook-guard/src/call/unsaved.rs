//! What git could not bring back. Git is started only when a verdict hangs on its answer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hook_project::generated::is_cache;
use hook_project::git::{self, Repository};
use hook_project::paths;

const LITTER: &str =
    ".pyc .pyo .o .class .log .tmp .bak .orig .rej .swp .swo ~ .DS_Store Thumbs.db .tsbuildinfo";
/// Ignored, yet not made by any build.
const DATA: &str = "data pgdata uploads backups";

fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// Whether nobody would miss the file at this relative path.
pub(crate) fn is_litter(path: &str) -> bool {
    path.split(['/', '\\']).any(is_cache)
        || LITTER.split_whitespace().any(|end| path.ends_with(end))
}

/// Whether an ignored path looks like someone's data rather than output.
pub(crate) fn is_data(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_database = [".sqlite", ".sqlite3", ".db", ".tfstate"]
        .iter()
        .any(|end| name.ends_with(end));
    (is_listed(DATA, &name) || is_database && !is_litter(&name)) && holds_something(path)
}

/// Whether deleting the path would lose any content. A link, a device or an empty folder has none.
pub(crate) fn holds_something(path: &Path) -> bool {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).map_or(true, |mut entries| entries.next().is_some())
        }
        Ok(found) => found.is_file(),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

/// A path that differs from the last commit.
#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    /// The path from the top of the repository.
    pub(crate) name: String,
    /// The two letters of `git status --porcelain`.
    code: [u8; 2],
}

impl Change {
    pub(crate) fn is_untracked(&self) -> bool {
        self.code == *b"??"
    }

    pub(crate) fn is_ignored(&self) -> bool {
        self.code == *b"!!"
    }

    /// Whether a merge has left both sides' versions in the file.
    pub(crate) fn is_conflicted(&self) -> bool {
        matches!(&self.code, b"UU" | b"AA")
    }

    /// Whether the file is in the index and in no commit.
    pub(crate) fn is_added(&self) -> bool {
        self.code[0] == b'A'
    }

    /// Whether the file holds edits that are not even staged.
    pub(crate) fn is_edited(&self) -> bool {
        matches!(self.code[1], b'M' | b'T' | b'A' | b'U')
    }

    /// Whether the file or the index holds edits that are in no commit.
    pub(crate) fn is_uncommitted(&self) -> bool {
        self.is_edited() || matches!(self.code[0], b'M' | b'T' | b'A' | b'U')
    }
}

/// Asks git, each question once, and only so often for one call.
#[derive(Default)]
pub(crate) struct Questions {
    answers: RefCell<BTreeMap<Question, Option<Rc<str>>>>,
    /// Keeps the answers for several calls, each of which still has its own limit.
    shared: Option<Rc<Questions>>,
}

type Question = (PathBuf, Vec<String>);

impl Questions {
    pub(crate) fn sharing(shared: Option<Rc<Self>>) -> Self {
        Self {
            shared,
            ..Self::default()
        }
    }

    /// What git prints. `None` if it fails, or if the call has asked too much.
    pub(crate) fn ask(&self, dir: &Path, arguments: &[&str]) -> Option<Rc<str>> {
        const MOST: usize = 64;
        let question = (
            dir.to_owned(),
            arguments.iter().map(|&word| word.to_owned()).collect(),
        );
        let mut answers = self.answers.borrow_mut();
        if answers.len() >= MOST && !answers.contains_key(&question) {
            return None;
        }
        let run = || {
            let output = git::command(dir, arguments).run().ok()?;
            output.succeeded().then(|| output.stdout_text().into())
        };
        let recall = |question: &Question| match &self.shared {
            Some(shared) => {
                let mut kept = shared.answers.borrow_mut();
                kept.entry(question.clone()).or_insert_with(run).clone()
            }
            None => run(),
        };
        answers.entry(question).or_insert_with_key(recall).clone()
    }

    /// The changes that git's pathspecs match, as seen from `dir`. With `others`, the untracked
    /// and the ignored paths too.
    pub(crate) fn changes(
        &self,
        repository: &Repository,
        dir: &Path,
        pathspecs: &[&str],
        others: bool,
    ) -> Option<Vec<Change>> {
        let mut arguments = vec!["status", "--porcelain", "-z", "--no-renames"];
        match others {
            true => arguments.extend(["--untracked-files=all", "--ignored=matching", "--"]),
            false => arguments.extend(["--untracked-files=no", "--"]),
        }
        arguments.extend(pathspecs);
        let change = |entry: &str| {
            let name = entry.get(3..)?.trim_end_matches('/').to_owned();
            let code = *entry.as_bytes().first_chunk()?;
            Some(Change {
                path: repository.top().join(&name),
                name,
                code,
            })
        };
        let status = self.ask(dir, &arguments)?;
        let mut changes: Vec<_> = status.split('\0').filter_map(change).collect();
        for inner in git::submodules(dir, pathspecs)? {
            let inside = self.changes(&inner, inner.top(), &[], others)?;
            if inside.iter().any(|change| !change.is_ignored()) {
                let name = paths::with_slashes(inner.top().strip_prefix(repository.top()).ok()?);
                changes.retain(|change| change.name != name);
                changes.extend(change(&format!(" M {name}")));
            }
        }
        Some(changes)
    }

    /// How many questions have been put.
    pub(crate) fn count(&self) -> usize {
        self.answers.borrow().len()
    }
}

/// A sentence that names the first few of what would be lost. `None` if nothing would.
pub(crate) fn at_stake<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const NAMED: usize = 3;
    let mut names = names.into_iter();
    let named = names.by_ref().take(NAMED).collect::<Vec<_>>().join(", ");
    match names.count() {
        _ if named.is_empty() => None,
        0 => Some(format!("At stake: {named}.")),
        more => Some(format!("At stake: {named} and {more} more.")),
    }
}
