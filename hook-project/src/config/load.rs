//! Finding and reading the files: one for each scope, and those that they include.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Config, ConfigError, IN_CODE, Origin, Scope, file};
use crate::paths;

const LARGEST_FILE: u64 = 1 << 20;
const MOST_INCLUDED: usize = 64;

/// Adds one file after another to a [`Config`].
pub(crate) struct Loader<'a> {
    config: Config,
    home: &'a Path,
    /// A linked worktree, and the main checkout that it belongs to.
    worktree: Option<(&'a Path, PathBuf)>,
    /// The files that are being read, outermost first, free of links.
    open: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(home: &'a Path) -> Self {
        Self {
            config: Config::default(),
            home,
            worktree: None,
            open: Vec::new(),
        }
    }

    /// Has an `include` that leads nowhere from `tree` tried from `main` as well. A path to a
    /// neighbouring repository is written for the main checkout.
    pub(crate) fn in_worktree(&mut self, tree: &'a Path, main: PathBuf) {
        self.worktree = Some((tree, main));
    }

    /// Adds a text that a program gave in its code.
    pub(crate) fn add_code(&mut self, text: &str) {
        self.config.files.push((Scope::Managed, IN_CODE.into()));
        self.add_text(Origin::start(Scope::Managed, IN_CODE.as_ref()), text);
    }

    /// Adds a scope's own file, if it exists.
    pub(crate) fn add_file(&mut self, scope: Scope, path: PathBuf) {
        let Some(bytes) = read(&path).transpose() else {
            return;
        };
        // In a session started in the home folder, the project's file is the user's.
        let is_known = |(_, known): &(Scope, PathBuf)| paths::resolve(known) == path;
        if scope == Scope::Project && self.config.files.iter().any(is_known) {
            return;
        }
        let origin = Origin::start(scope, &path);
        let included = &self.config.included;
        let is_included = !included.is_empty() && included.contains(&paths::resolve(&path));
        self.config.files.push((scope, path));
        match bytes {
            _ if is_included => {}
            Ok(bytes) => self.add_bytes(origin, &bytes),
            Err(cause) => self.config.add_fault(ConfigError { origin, cause }, true),
        }
    }

    pub(crate) fn finish(self) -> Config {
        self.config.settled()
    }

    /// One accent from an editor with another encoding is a fault, but not the end of the file.
    fn add_bytes(&mut self, start: Origin, bytes: &[u8]) {
        if let Err(error) = str::from_utf8(bytes) {
            let lines = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n');
            let origin = Origin {
                line: lines.count(),
                ..start.clone()
            };
            let cause =
                "this line is not UTF-8, perhaps a Windows code page; save the file as UTF-8";
            let cause = cause.to_owned();
            self.config.add_fault(ConfigError { origin, cause }, true);
        }
        self.add_text(start, &String::from_utf8_lossy(bytes));
    }

    /// What a file includes comes first, so that the file's own settings are laid over it.
    fn add_text(&mut self, start: Origin, text: &str) {
        let parsed = file::Parsed::new(start, text);
        for (origin, written) in parsed.includes() {
            self.open.push(paths::resolve(&origin.file));
            if let Err(cause) = self.include(&origin, written) {
                self.config.add_fault(ConfigError { origin, cause }, true);
            }
            self.open.pop();
        }
        parsed.add_to(&mut self.config);
    }

    fn include(&mut self, from: &Origin, written: &str) -> Result<(), String> {
        let spelled = self.locate(from, written)?;
        let path = paths::resolve(&spelled);
        self.config.included_by.push(spelled);
        let shown = path.display();
        if self.open.contains(&path) {
            return Err(format!(
                "it includes {shown}, which leads back to this file; remove one `include`"
            ));
        }
        let is_it = |(_, known): &(Scope, PathBuf)| paths::resolve(known) == path;
        if self.config.included.contains(&path) || self.config.files.iter().any(is_it) {
            return Ok(());
        }
        if self.config.included.len() == MOST_INCLUDED {
            return Err(format!(
                "cannot include {shown}: at most {MOST_INCLUDED} files can be included"
            ));
        }
        self.config.included.push(path.clone());
        match read(&path) {
            Ok(Some(bytes)) => self.add_bytes(Origin::start(from.scope, &path), &bytes),
            Ok(None) => return Err(format!("it includes {shown}, which does not exist")),
            Err(cause) => return Err(format!("cannot include {shown}: {cause}")),
        }
        Ok(())
    }

    /// The absolute path that an `include` names.
    fn locate(&self, from: &Origin, written: &str) -> Result<PathBuf, String> {
        if written.contains("://") {
            return Err(format!(
                "`{written}` is a URL, and `include` takes only files; clone or copy it first"
            ));
        }
        if let Ok(in_home) = Path::new(written).strip_prefix("~") {
            return Ok(self.home.join(in_home));
        }
        if *from.file == *IN_CODE && Path::new(written).is_relative() {
            return Err(format!("`{written}` must be absolute or start with `~/`"));
        }
        let beside = |file: &Path| file.with_file_name("").join(written);
        let including = paths::resolve(&from.file);
        let path = beside(&including);
        let from_main = self.worktree.as_ref().and_then(|(tree, main)| {
            let other = beside(&main.join(including.strip_prefix(tree).ok()?));
            (!path.exists() && !paths::resolve(&other).starts_with(main)).then_some(other)
        });
        Ok(from_main.unwrap_or(path))
    }
}

/// What a file holds, `None` if there is no such file, or why it cannot be read.
fn read(path: &Path) -> Result<Option<Vec<u8>>, String> {
    match crate::file::read_up_to(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            let dangles = |link: &&Path| link.is_symlink() && !link.exists();
            match path.ancestors().take(2).find(dangles) {
                None => Ok(None),
                Some(link) => Err(format!(
                    "{} is a link to {}, which does not exist",
                    link.display(),
                    link.read_link().unwrap_or_default().display()
                )),
            }
        }
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            Err("the file is larger than 1 MiB".into())
        }
        Err(error) => Err(format!("cannot read the file: {error}")),
        Ok(bytes) if bytes.contains(&0) => {
            Err("the file is not UTF-8, perhaps UTF-16; save it as UTF-8".into())
        }
        Ok(bytes) => Ok(Some(bytes)),
    }
}
