//! Where a command runs, and what its words name there.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::{Word, limits};

/// A working directory on this machine or another, with the links that the line has made so far.
///
/// ```
/// use hook_shell::{Place, Word};
///
/// # #[cfg(unix)] {
/// let place = Place::new("/srv/app");
/// assert_eq!(place.lexical(&Word::from("../db/")).unwrap().to_str(), Some("/srv/db"));
/// # }
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    dir: Option<Arc<Path>>,
    remote: bool,
    /// Whether `\` separates names on every system, as it does in PowerShell and `cmd`.
    backslashes: bool,
    /// Each link with its target, if that is known.
    links: Arc<Vec<(PathBuf, Option<PathBuf>)>>,
}

impl Place {
    /// The absolute directory `dir` on this machine.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self {
            dir: Some(dir.as_ref().into()),
            ..Self::default()
        }
    }

    /// The working directory as `pwd` would print it. `None` if it is unknown or remote.
    pub fn dir(&self) -> Option<&Path> {
        self.dir.as_deref().filter(|_| !self.remote)
    }

    /// Whether paths belong to another machine or a container, as under `ssh` or `docker exec`.
    pub fn is_remote(&self) -> bool {
        self.remote
    }

    /// The place after a move to `dir`, as for `git -C dir`.
    #[must_use]
    pub fn enter(&self, dir: &Word) -> Place {
        let dir = &dir.with_numbers_as_text();
        let dir = match self.expand(dir).as_deref() {
            Some([only]) => self.lexical(only),
            _ => dir.known().and_then(|_| self.lexical(dir)),
        };
        self.at(dir
            .as_deref()
            .filter(|dir| dir.as_os_str().len() <= limits::DIR))
    }

    /// The absolute path as it is spelled, with `.` and `..` folded and no look at the disk.
    /// Wildcards stay in it, and it works for remote places too. `None` if a part of the word is
    /// unknown, or the directory that it depends on.
    pub fn lexical(&self, word: &Word) -> Option<PathBuf> {
        let mut folded = PathBuf::new();
        for component in self.absolute(word)?.components() {
            match component {
                Component::ParentDir => _ = folded.pop(),
                Component::CurDir => {}
                other => folded.push(other),
            }
        }
        Some(folded)
    }

    /// The file that opening `word` reaches, through every symbolic link. It need not exist.
    ///
    /// `None` if the word is empty or partly unknown, the place is remote, or the path is a
    /// Windows one on another system. Wildcards are taken literally: [`expand`](Self::expand) first.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        self.resolve(word, true)
    }

    /// The directory entry that `rm` or `mv` acts on. As [`path`](Self::path), but a link at the
    /// end is followed only if the word ends in `/` or `/.`.
    pub fn entry(&self, word: &Word) -> Option<PathBuf> {
        let last = word.text().rsplit(|c| self.separates(c)).next();
        self.resolve(word, matches!(last, Some("" | ".")))
    }

    /// The words that a glob stands for on disk now, sorted; empty if nothing matches. Any other
    /// known word stands for itself. `None` if that cannot be known, or takes a look at more than
    /// 20,000 entries.
    pub fn expand(&self, word: &Word) -> Option<Vec<Word>> {
        if word.known().is_some() {
            return Some(vec![word.clone()]);
        }
        if word.origin().is_some() {
            return None;
        }
        let mut allowance = limits::GLOB_ENTRIES;
        let mut found = vec![String::new()];
        let (mut offset, mut needs_slash) = (0, false);
        for name in word.split(|c| self.separates(c)) {
            if needs_slash {
                found.iter_mut().for_each(|path| path.push('/'));
            }
            let is_deep = word.deep_glob_at(offset).is_some();
            offset += name.text().len() + 1;
            needs_slash = !is_deep;
            if is_deep {
                self.add_folders_below(&mut found, word.globbing.takes_hidden, &mut allowance)?;
            } else if name.is_glob() {
                found = self.children(&found, &name, &mut allowance)?;
            } else {
                allowance = allowance.checked_sub(found.len())?;
                found.iter_mut().for_each(|path| path.push_str(name.text()));
            }
        }
        found.sort();
        found.dedup();
        let globbing = word.globbing;
        let exists = |word: &Word| match self.entry(word) {
            Some(path) if globbing.is_for_files => path.is_file(),
            Some(path) if globbing.is_for_folders => path.is_dir(),
            // A name that is not UTF-8 cannot be looked up by its text.
            Some(_) if word.text().contains(char::REPLACEMENT_CHARACTER) => true,
            Some(path) if word.text().ends_with('/') => path.is_dir(),
            Some(path) => path.symlink_metadata().is_ok(),
            None => false,
        };
        Some(found.into_iter().map(Word::from).filter(exists).collect())
    }

    /// Adds every folder below `dirs`, each with a final slash. Installed packages and marked caches
    /// are not entered, because they would use up the allowance in most projects.
    fn add_folders_below(
        &self,
        dirs: &mut Vec<String>,
        takes_hidden: bool,
        allowance: &mut usize,
    ) -> Option<()> {
        let mut next = 0;
        while let Some(dir) = dirs.get(next).cloned() {
            next += 1;
            let path = self.path(&format!("{dir}.").into())?;
            let known = dirs.len();
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                *allowance = allowance.checked_sub(1)?;
                let name = entry.file_name();
                let name = name.to_string_lossy();
                if name == "CACHEDIR.TAG" {
                    dirs.truncate(known);
                    break;
                }
                let is_entered = name != "node_modules" && (takes_hidden || !name.starts_with('.'));
                if is_entered && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    dirs.push(format!("{dir}{name}/"));
                }
            }
        }
        Some(())
    }

    fn children(&self, dirs: &[String], name: &Word, allowance: &mut usize) -> Option<Vec<String>> {
        let mut pattern = crate::pattern::Pattern::new(name);
        if self.backslashes {
            pattern.make_lowercase();
        }
        let mut children = Vec::new();
        for dir in dirs {
            let here = Word::from(format!("{dir}."));
            self.lexical(&here).filter(|_| !self.remote)?;
            for entry in self
                .path(&here)
                .and_then(|path| fs::read_dir(path).ok())
                .into_iter()
                .flatten()
                .flatten()
            {
                *allowance = allowance.checked_sub(1)?;
                let child = entry.file_name();
                let child = child.to_string_lossy();
                // The wildcards of Windows shells take dot files too, and any letter case.
                let matches = if self.backslashes {
                    let child = child.to_ascii_lowercase();
                    pattern.matching_prefixes(&child, false).last() == Some(&child.len())
                } else {
                    pattern.matches_path(&child)
                };
                if matches {
                    children.push(format!("{dir}{child}"));
                }
            }
        }
        Some(children)
    }

    fn separates(&self, c: char) -> bool {
        c == '/' || c == '\\' && (self.backslashes || cfg!(windows))
    }

    fn absolute(&self, word: &Word) -> Option<PathBuf> {
        if word.origin().is_some() || word.is_empty() {
            return None;
        }
        let windows = cfg!(windows) && !self.remote;
        // Git Bash mounts the user's temp folder there.
        if windows
            && !self.backslashes
            && let Ok(rest) = Path::new(word.text()).strip_prefix("/tmp")
        {
            return Some(std::env::temp_dir().join(rest));
        }
        let path = PathBuf::from(native(word.text(), windows, self.backslashes)?);
        match &self.dir {
            Some(dir) => Some(dir.join(path)),
            None => path.has_root().then_some(path),
        }
    }

    fn resolve(&self, word: &Word, follow_last: bool) -> Option<PathBuf> {
        /// Longer than any system allows, and slow to walk.
        const LONGEST: usize = 4096;
        if self.remote || word.text().len() > LONGEST {
            return None;
        }
        let mut pending = self.absolute(word)?;
        'hop: for _ in 0..=limits::LINK_HOPS {
            let mut resolved = PathBuf::new();
            let mut components = pending.components();
            while let Some(component) = components.next() {
                match component {
                    Component::CurDir => continue,
                    Component::ParentDir => _ = resolved.pop(),
                    other => resolved.push(other),
                }
                let rest = components.as_path();
                let follow = follow_last || !rest.as_os_str().is_empty();
                if !follow || !matches!(component, Component::Normal(_)) {
                    continue;
                }
                let target = match self.links.iter().rfind(|(link, _)| *link == resolved) {
                    Some((_, target)) => Some(target.clone()?),
                    None => read_link(&resolved),
                };
                if let Some(target) = target {
                    resolved.pop();
                    pending = resolved.join(target).join(rest);
                    continue 'hop;
                }
            }
            return Some(resolved);
        }
        None
    }

    pub(crate) fn remote() -> Self {
        Self {
            remote: true,
            ..Self::default()
        }
    }

    pub(crate) fn at(&self, dir: Option<&Path>) -> Self {
        Self {
            dir: dir.map(Arc::from),
            ..self.clone()
        }
    }

    /// The working directory, on whichever machine it is.
    pub(crate) fn pwd(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    pub(crate) fn set_backslashes(&mut self, separate: bool) {
        self.backslashes = separate;
    }

    pub(crate) fn link_count(&self) -> usize {
        self.links.len()
    }

    pub(crate) fn add_link(&mut self, link: PathBuf, target: Option<PathBuf>) {
        Arc::make_mut(&mut self.links).push((link, target));
    }

    /// Links are on disk, so they outlive the subshell or branch that made them.
    pub(crate) fn adopt_links(&mut self, other: &Place) {
        if other.links.len() > self.links.len() {
            self.links = Arc::clone(&other.links);
        }
    }
}

fn read_link(path: &Path) -> Option<PathBuf> {
    // These lead to the files of whoever looks, not to those of the command.
    let own = [
        "/dev/stdin",
        "/dev/stdout",
        "/dev/stderr",
        "/dev/fd",
        "/proc/self",
    ];
    if own.iter().any(|link| path.as_os_str() == *link) {
        return None;
    }
    fs::read_link(path).ok()
}

/// Spells a path as the system does. `None` for a drive or a share where there are none.
fn native(text: &str, windows: bool, backslashes: bool) -> Option<String> {
    match (windows, text.as_bytes()) {
        (true, [b'/', drive] | [b'/', drive, b'/', ..])
            if drive.is_ascii_alphabetic() && !backslashes =>
        {
            let rest = text.get(3..).unwrap_or_default().replace('/', "\\");
            Some(format!("{}:\\{rest}", drive.to_ascii_uppercase() as char))
        }
        (true, [drive, b':']) if drive.is_ascii_alphabetic() => Some(format!("{text}\\")),
        (true, _) => {
            let text = text.replace('/', "\\").replacen(r"\\?\UNC\", r"\\", 1);
            Some(text.trim_start_matches(r"\\?\").to_owned())
        }
        (false, [drive, b':'] | [drive, b':', b'/' | b'\\', ..]) if drive.is_ascii_alphabetic() => {
            None
        }
        (false, [b'\\', b'\\', ..]) if backslashes => None,
        (false, _) if backslashes => Some(text.replace('\\', "/")),
        (false, _) => Some(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::native;

    #[test]
    fn windows_paths_take_the_native_spelling() {
        for (written, expected) in [
            ("/c/Users/me", r"C:\Users\me"),
            ("/d", r"D:\"),
            ("C:", r"C:\"),
            ("C:/src/app", r"C:\src\app"),
            (r"\\?\C:\src", r"C:\src"),
            ("//?/C:/src", r"C:\src"),
            (r"\\?\UNC\server\share", r"\\server\share"),
            ("/code/app", r"\code\app"),
        ] {
            assert_eq!(native(written, true, false).as_deref(), Some(expected));
        }
    }

    #[test]
    fn elsewhere_a_drive_is_unknown_and_only_windows_shells_split_at_backslashes() {
        assert_eq!(native(r"C:\Windows", false, true), None);
        assert_eq!(native(r"\\server\share", false, true), None);
        assert_eq!(native(r"a\b", false, true).as_deref(), Some("a/b"));
        assert_eq!(native(r"a\b", false, false).as_deref(), Some(r"a\b"));
    }
}
