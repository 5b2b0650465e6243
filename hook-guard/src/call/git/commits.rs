//! Whether the work in some commits would still be there if their branch were gone.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Questions;

/// How many commits are searched for a squashed or rebased copy, and for how many files.
const MOST_COMMITS: &str = "--max-count=200";
const MOST_FILES: usize = 400;

impl Questions {
    /// Whether `tip` holds work that none of the `keepers` holds, which are revisions and options
    /// of `git rev-list`. It is true as well if git cannot say.
    pub(crate) fn has_own_work(&self, top: &Path, tip: &str, keepers: &[&str]) -> bool {
        let start = ["rev-list", "--boundary", "--ignore-missing", tip, "--not"];
        let Some(listed) = self.ask(top, &[&start, keepers, &["--"]].concat()) else {
            return true;
        };
        let forks: Vec<_> = (listed.lines().filter_map(|line| line.strip_prefix('-'))).collect();
        !listed.is_empty() && self.is_copied(top, tip, &forks, keepers) != Some(true)
    }

    /// Whether the keepers hold the same changes in other commits, as after a squash or a rebase.
    /// `git merge-tree` could tell too, but it writes to the repository and runs merge drivers.
    fn is_copied(&self, top: &Path, tip: &str, forks: &[&str], keepers: &[&str]) -> Option<bool> {
        let base = match forks {
            [] => return None,
            [only] => (*only).into(),
            _ => self.ask(top, &[&["merge-base", tip], forks].concat())?,
        };
        let base = base.trim();
        let changed = ["diff-tree", "-r", "-z", "--name-only", base, tip, "--"];
        let files = self.ask_names(top, &changed)?;
        if files.is_empty() || files.len() > MOST_FILES {
            return None;
        }
        let log = |revisions: &[&str]| {
            let start = [
                "log",
                "--format=%x00%H",
                "--no-merges",
                "--no-follow",
                MOST_COMMITS,
            ];
            self.patches(top, &[&start, revisions].concat(), &files)
        };
        let theirs = log(&[&["--ignore-missing"], keepers, &["--not", tip]].concat())?;
        let is_among_theirs =
            |own: &Patch| !own.files.is_empty() && theirs.iter().any(|other| own.is_part_of(other));
        let latest = &theirs.first()?.commit;
        let difference = |from| self.patches(top, &["diff", from, tip], &files);
        Some(
            difference(base)?.first().is_some_and(is_among_theirs)
                || difference(latest)?.is_empty()
                || log(&[tip, "--not", base])
                    .is_some_and(|own| !own.is_empty() && own.iter().all(is_among_theirs)),
        )
    }

    fn patches(&self, top: &Path, question: &[&str], files: &[PathBuf]) -> Option<Vec<Patch>> {
        const FORMAT: [&str; 5] = [
            "--unified=0",
            "--binary",
            "--no-color",
            "--no-renames",
            "--",
        ];
        let words = [&["--literal-pathspecs"], question, &FORMAT].concat();
        let mut arguments: Vec<OsString> = words.into_iter().map(Into::into).collect();
        arguments.extend(files.iter().map(Into::into));
        let printed = self.ask_bytes(top, &arguments)?;
        let commits = printed
            .split(|byte| *byte == 0)
            .filter(|text| !text.is_empty());
        Some(commits.map(Patch::read).collect())
    }
}

/// What one commit adds and removes, without the line numbers and ids that moving it would change.
struct Patch {
    commit: String,
    files: BTreeSet<Vec<u8>>,
}

impl Patch {
    fn read(text: &[u8]) -> Self {
        let mut files: Vec<Vec<u8>> = Vec::new();
        let lines = || text.split(|byte| *byte == b'\n');
        for line in lines().filter(|line| !line.starts_with(b"@@") && !line.starts_with(b"index "))
        {
            match files.last_mut() {
                _ if line.starts_with(b"diff --git ") => files.push(line.to_vec()),
                Some(file) if !line.is_empty() => file.extend(b"\n".iter().chain(line)),
                _ => {}
            }
        }
        Self {
            commit: String::from_utf8_lossy(lines().next().unwrap_or_default()).into_owned(),
            files: files.into_iter().collect(),
        }
    }

    fn is_part_of(&self, other: &Self) -> bool {
        self.files.is_subset(&other.files)
    }
}
