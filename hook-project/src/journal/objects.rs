//! Asking git what its commits hold.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use super::version::{Format, Version, name_from_bytes, path_of};
use crate::git;

/// More paths than this may not fit on a command line.
const MOST_PATHS: usize = 100;

/// The most that is read from git at once.
const MOST_BYTES: usize = 256 << 20;

/// For a repository whose working files may be gone. It is started in the git folder.
const WITHOUT_FILES: [&str; 2] = ["--git-dir=.", "--work-tree=."];

/// A file of a commit.
pub(super) struct Listed {
    pub(super) name: String,
    pub(super) mode: String,
    pub(super) id: String,
    /// Only if `--long` was asked for.
    pub(super) size: Option<u64>,
}

/// A path in two commits.
#[derive(Clone, Default)]
pub(super) struct Move {
    pub(super) old: Option<Version>,
    pub(super) new: Option<Version>,
}

pub(super) type Moves = BTreeMap<String, Move>;

/// Git's answer, or `None` if it refuses.
pub(super) fn ask(dir: &Path, question: &[&str]) -> Option<String> {
    let answer = git::command(dir, question).run().ok()?;
    answer.succeeded().then(|| name_from_bytes(&answer.stdout))
}

/// The files of a commit below `dir`.
pub(super) fn list(dir: &Path, commit: &str, flags: &[&str]) -> Option<Vec<Listed>> {
    let question = [&["ls-tree", "-r", "-z"], flags, &[commit]].concat();
    ask(dir, &question).map(|answer| parse_listing(&answer))
}

/// As [`list`], for a submodule whose folder was deleted.
pub(super) fn list_from(git_dir: &Path, commit: &str) -> Vec<Listed> {
    let question = [&WITHOUT_FILES[..], &["ls-tree", "-r", "-z", commit]].concat();
    parse_listing(&ask(git_dir, &question).unwrap_or_default())
}

/// The files of a commit that have these names, and maybe others.
pub(super) fn list_named(dir: &Path, commit: &str, names: &[&str]) -> Vec<Listed> {
    let question = ["--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--"];
    let names = names.iter().filter(|_| names.len() <= MOST_PATHS);
    let names = names.map(|name| OsString::from(path_of(name)));
    let answer = git::command(dir, question).args(names).run();
    parse_listing(&answer.map_or(String::new(), |answer| name_from_bytes(&answer.stdout)))
}

fn parse_listing(answer: &str) -> Vec<Listed> {
    let parse = |row: &str| {
        let (entry, name) = row.split_once('\t')?;
        let mut fields = entry.split_ascii_whitespace();
        Some(Listed {
            name: name.to_owned(),
            mode: fields.next()?.to_owned(),
            id: fields.nth(1)?.to_owned(),
            size: fields.next().and_then(|size| size.parse().ok()),
        })
    };
    answer.split('\0').filter_map(parse).collect()
}

/// The files below `dir` that differ between two commits. No commit holds no files.
pub(super) fn moves(
    dir: &Path,
    old: Option<&str>,
    new: Option<&str>,
    format: Format,
) -> Option<Moves> {
    let (old, new) = match (old, new) {
        _ if old == new => return Some(Moves::new()),
        (Some(old), Some(new)) => (old, new),
        _ => {
            let files = list(dir, old.or(new)?, &[])?.into_iter().map(|file| {
                let version = format.listed(&file.mode, &file.id);
                let (old, new) = (old.and(version.clone()), new.and(version));
                (file.name, Move { old, new })
            });
            return Some(files.collect());
        }
    };
    let question = ["diff-tree", "-r", "-z", "--no-renames", "--relative"];
    let answer = ask(dir, &[&question[..], &[old, new]].concat())?;
    let fields: Vec<_> = answer.split('\0').collect();
    let parse = |[entry, name]: &[&str; 2]| {
        let entry: Vec<_> = entry.strip_prefix(':')?.split(' ').collect();
        let side = |at: usize| format.listed(entry.get(at)?, entry.get(at + 2)?);
        let (old, new) = (side(0), side(1));
        Some(((*name).to_owned(), Move { old, new }))
    };
    Some(fields.as_chunks().0.iter().filter_map(parse).collect())
}

/// Those of the names that git's patterns ignore, whether or not the index has them.
pub(super) fn ignored(dir: &Path, names: &BTreeSet<String>) -> BTreeSet<String> {
    let input: String = names.iter().flat_map(|name| [name, "\0"]).collect();
    let asking = git::command(dir, ["check-ignore", "--no-index", "--stdin", "-z"]).input(input);
    let answer = asking.run().map(|answer| name_from_bytes(&answer.stdout));
    let answer = answer.unwrap_or_default();
    answer.split_terminator('\0').map(str::to_owned).collect()
}

/// The files below `dir` that a stash changes.
pub(super) fn stashed(dir: &Path, stash: &str, format: Format) -> Moves {
    let tracked = moves(dir, Some(&format!("{stash}^")), Some(stash), format);
    // Its third parent holds the untracked files.
    let untracked = moves(dir, None, Some(&format!("{stash}^3")), format);
    tracked.into_iter().chain(untracked).flatten().collect()
}

/// The content of each object, named by its id or as `commit:path`. Those that git does not have
/// are `None`, and the list ends early if they are very large together.
pub(super) fn contents(git_dir: &Path, objects: &[&str]) -> Vec<Option<Vec<u8>>> {
    let question = [&WITHOUT_FILES[..], &["cat-file", "--batch"]].concat();
    let input: String = objects.iter().flat_map(|name| [name, "\n"]).collect();
    let asking = git::command(git_dir, question).input(input);
    let answer = asking.keep_start(MOST_BYTES).run();
    let answer = answer.map(|answer| answer.stdout).unwrap_or_default();
    let mut rest = &answer[..];
    let next = || {
        let header = rest.split_off(..=rest.iter().position(|byte| *byte == b'\n')?)?;
        let header = String::from_utf8_lossy(header);
        let Ok(size) = header.trim_end().rsplit(' ').next()?.parse::<usize>() else {
            return Some(None);
        };
        Some(Some(rest.split_off(..=size)?[..size].to_vec()))
    };
    std::iter::from_fn(next).collect()
}
