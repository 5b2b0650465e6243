//! A check's command line, with `{files}` and `{base}` filled in.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hook_project::config::Check;
use hook_project::process::Process;
use hook_project::state::digest;

use super::concerns;

const FILES: &str = "{files}";
const BASE: &str = "{base}";
/// Git knows this tree in every repository, so it serves as the base before the first commit.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
/// How many bytes of names one run gets. Windows takes far shorter command lines.
const MOST_BYTES: usize = if cfg!(windows) { 6_000 } else { 60_000 };
/// What a name's place in the line takes, beside the name.
const BYTES_PER_NAME: usize = 20;

/// The change that checks are run for.
#[derive(Default)]
pub(crate) struct Changed {
    /// Each file's name from the top of the checkout, and its absolute path. Some may be deleted.
    pub(crate) files: BTreeMap<String, PathBuf>,
    /// The commit that they are compared with.
    pub(crate) base: Option<String>,
}

impl Changed {
    pub(crate) fn concerns(&self, check: &Check) -> bool {
        self.files.keys().any(|name| concerns(check, name))
    }
}

pub(super) struct Command<'a> {
    line: &'a str,
    /// As seen from the check's folder.
    files: Vec<PathBuf>,
    base: &'a str,
}

impl<'a> Command<'a> {
    /// `None` if the check asks for files and there are none, since most tools would then take all.
    pub(super) fn new(check: &'a Check, changed: &'a Changed, dir: &Path) -> Option<Self> {
        let asks_for = |placeholder| fill(&check.run, placeholder, "") != check.run;
        let mut files = Vec::new();
        if asks_for(FILES) {
            let own = changed
                .files
                .iter()
                .filter(|(name, _)| concerns(check, name));
            let present = own.map(|(_, path)| path).filter(|path| path.is_file());
            files.extend(present.map(|path| as_argument(path, dir)));
            files.first()?;
        }
        let base = changed.base.as_deref().unwrap_or(EMPTY_TREE);
        Some(Self {
            line: &check.run,
            files,
            base: if asks_for(BASE) { base } else { "" },
        })
    }

    /// Stands for the values that were filled in, and is empty if there are none.
    pub(super) fn arguments(&self) -> String {
        match self.files.is_empty() && self.base.is_empty() {
            true => String::new(),
            false => digest(format!("{:?} {}", self.files, self.base)),
        }
    }

    /// One process, or several if the names do not fit on one command line.
    pub(super) fn processes(&self) -> Vec<Process> {
        let (mut batches, mut bytes) = (vec![Vec::new()], 0);
        for file in &self.files {
            let size = file.as_os_str().len() + BYTES_PER_NAME;
            if bytes + size > MOST_BYTES {
                batches.push(Vec::new());
                bytes = 0;
            }
            bytes += size;
            batches
                .last_mut()
                .into_iter()
                .for_each(|batch| batch.push(file.as_os_str()));
        }
        batches.iter().map(|files| self.process(files)).collect()
    }

    /// Each name gets a placeholder of its own, which the shell sees as a quoted variable.
    fn process(&self, files: &[&OsStr]) -> Process {
        let names: Vec<_> = (0..files.len()).map(|n| format!("file{n:04}")).collect();
        let places: Vec<_> = names.iter().map(|name| format!("{{{name}}}")).collect();
        let bare = self
            .line
            .replace("\"{files}\"", FILES)
            .replace("'{files}'", FILES);
        let line = fill(
            &fill(&bare, FILES, &places.join(" ")),
            BASE,
            "{base_commit}",
        );
        let mut values: Vec<_> = names
            .iter()
            .map(String::as_str)
            .zip(files.iter().copied())
            .collect();
        values.extend((!self.base.is_empty()).then_some(("base_commit", OsStr::new(self.base))));
        Process::shell_with(&line, &values)
    }
}

/// `${files}` is a variable of the shell's, and stays.
fn fill(line: &str, placeholder: &str, value: &str) -> String {
    let variable = format!("${placeholder}");
    let parts = line
        .split(&variable)
        .map(|part| part.replace(placeholder, value));
    parts.collect::<Vec<_>>().join(&variable)
}

/// The path from `dir`, written so that no program takes it for an option or a file of options.
fn as_argument(path: &Path, dir: &Path) -> PathBuf {
    let mut above = dir.ancestors().enumerate();
    let found = above.find_map(|(ups, folder)| Some((ups, path.strip_prefix(folder).ok()?)));
    let (ups, rest) = found.unwrap_or((0, path));
    let start = match rest.as_os_str().as_encoded_bytes() {
        [b'-' | b'@' | b'+', ..] if ups == 0 => "./".to_owned(),
        _ => "../".repeat(ups),
    };
    Path::new(&start).join(rest)
}
