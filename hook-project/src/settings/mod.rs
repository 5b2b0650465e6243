//! Claude Code's settings files: where they are, and what the host makes of each.

mod refused;
mod shape;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hook_core::settings::Settings;
pub use refused::{Refusal, refused};
use serde::Deserialize;
use serde_json::Value;
pub use shape::Shape;

use crate::{file, paths};

/// Whose settings a file holds, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// `~/.claude/settings.json`
    User,
    /// `.claude/settings.json`
    Project,
    /// `.claude/settings.local.json`
    Local,
    /// An administrator's, for everyone on the machine.
    Managed,
}

/// One settings file, which need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsFile {
    /// Whose it is.
    pub layer: Layer,
    /// Where it is.
    pub path: PathBuf,
}

/// Why the host ignores a whole settings file.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// It is no readable file of a sane size.
    #[error("the file cannot be read: {0}")]
    Unreadable(#[from] std::io::Error),
    /// It is not plain JSON.
    #[error("the JSON does not parse: {0}")]
    Syntax(#[from] serde_json::Error),
    /// It holds a list, a text or a number.
    #[error("the file is not a JSON object")]
    NoObject,
    /// One of its values has the wrong type.
    #[error("`{}` must be {}", .0.key(), .0.shape)]
    Refused(Refusal),
}

impl SettingsFile {
    /// The two files of a session that starts in this folder. The host does not look above it.
    pub fn in_project(start: &Path) -> [Self; 2] {
        [
            (Layer::Project, "settings.json"),
            (Layer::Local, "settings.local.json"),
        ]
        .map(|(layer, name)| Self {
            layer,
            path: start.join(".claude").join(name),
        })
    }

    /// The user's file, in the host's config folder.
    pub fn of_user(config_dir: &Path) -> Self {
        Self {
            layer: Layer::User,
            path: config_dir.join("settings.json"),
        }
    }

    /// Every file that the host reads, from the weakest to the strongest.
    pub(crate) fn all(config_dir: &Path, start: &Path, managed: &Path) -> Vec<Self> {
        let mut files = vec![Self::of_user(config_dir)];
        // In the home folder, the project's file is the user's.
        let users = paths::resolve(&files[0].path);
        files.extend(
            Self::in_project(start)
                .into_iter()
                .filter(|own| paths::resolve(&own.path) != users),
        );

        let drop_ins = std::fs::read_dir(managed.join("managed-settings.d"))
            .into_iter()
            .flatten()
            .flatten();
        let mut drop_ins: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
        drop_ins.retain(|path| path.extension().is_some_and(|end| end == "json"));
        drop_ins.sort();
        let managed = std::iter::once(managed.join("managed-settings.json")).chain(drop_ins);
        files.extend(managed.map(|path| Self {
            layer: Layer::Managed,
            path,
        }));
        files
    }

    /// The settings that the host takes from it. A missing file has none.
    pub fn read(&self) -> Result<Value, SettingsError> {
        let value = parse(&text(&self.path)?.unwrap_or_default())?;
        let refusal = refused(&value).into_iter().next();
        refusal.map_or(Ok(value), |refusal| Err(SettingsError::Refused(refusal)))
    }

    /// Its hooks.
    pub fn hooks(&self) -> Result<Settings, SettingsError> {
        Ok(Settings::deserialize(self.read()?)?)
    }
}

/// The text of one of the host's JSON files, or `None` if it is missing.
pub fn text(path: &Path) -> Result<Option<String>, SettingsError> {
    match file::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

/// Reads a JSON object as strictly as the host does. A blank text is an empty one.
pub fn parse(text: &str) -> Result<Value, SettingsError> {
    let text = text.trim_start_matches('\u{feff}');
    let value: Value = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text })?;
    value
        .is_object()
        .then_some(value)
        .ok_or(SettingsError::NoObject)
}

/// One of the host's other JSON files, or `null` if it is missing or broken.
pub fn read_json(path: &Path) -> Value {
    let text = text(path).ok().flatten();
    text.and_then(|text| parse(&text).ok()).unwrap_or_default()
}

/// Where an administrator puts settings and skills for everyone on the machine.
pub(crate) fn managed_dir() -> &'static Path {
    Path::new(if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else {
        "/etc/claude-code"
    })
}
