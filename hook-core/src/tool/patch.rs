//! The `apply_patch` tool, with which GPT models add, change, move and delete several files at once.

use std::path::Path;

use serde_json::{Value, json};

use super::FileWrite;
use super::inputs::field;

/// The tool's name.
pub(crate) const PATCH: &str = "apply_patch";

/// The arguments of `apply_patch`.
///
/// ```
/// use hook_core::tool::{FileEffect, PatchedFile};
///
/// let patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** End Patch";
/// let files = PatchedFile::all_in(patch);
/// assert_eq!((files[0].effect, &*files[0].added), (FileEffect::Update, "two\n"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Patch<'a>(pub(super) &'a Value);

/// What a patch does to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchedFile<'a> {
    /// The file, as the patch names it. A relative path starts at the event's `cwd`.
    pub path: &'a Path,
    /// What happens to it.
    pub effect: FileEffect,
    /// Where an updated file is moved to.
    pub moved_to: Option<&'a Path>,
    /// The lines that are taken out of an updated file.
    pub removed: String,
    /// The lines that are put in.
    pub added: String,
}

/// The kinds of [`PatchedFile`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileEffect {
    /// It is created, or replaced if it is there.
    Add,
    /// Some of its lines change.
    Update,
    /// It is deleted.
    Delete,
}

impl<'a> Patch<'a> {
    /// A borrowed call has no room for the texts without their marks, so reading a payload stores
    /// them among the arguments, under this key.
    pub(crate) const WRITES: &'static str = "patch_writes";

    /// The patch as it was written.
    pub fn text(&self) -> &'a str {
        let text = field(self.0, &["command", "input", "patch"]).unwrap_or(self.0);
        text.as_str().unwrap_or_default()
    }

    /// Each file that it touches, in order.
    pub fn files(&self) -> Vec<PatchedFile<'a>> {
        PatchedFile::all_in(self.text())
    }

    pub(crate) fn store_writes(input: &mut Value) {
        let files = Patch(input).files().into_iter();
        let texts = files.map(|file| json!([file.removed, file.added]));
        let texts = texts.collect();
        if let Value::Object(input) = input {
            input.insert(Self::WRITES.into(), texts);
        }
    }

    pub(super) fn writes(&self) -> Vec<FileWrite<'a>> {
        let texts = &self.0[Self::WRITES];
        let files = self.files().into_iter().enumerate();
        let written = files.filter(|(_, file)| file.effect != FileEffect::Delete);
        let write = |(at, file): (usize, PatchedFile<'a>)| {
            let text = |side: usize| texts[at][side].as_str().unwrap_or_default();
            FileWrite {
                path: file.moved_to.unwrap_or(file.path),
                old_text: (file.effect == FileEffect::Update).then(|| text(0)),
                new_text: text(1),
            }
        };
        written.map(write).collect()
    }
}

impl<'a> PatchedFile<'a> {
    /// Reads a patch. It passes over what it does not understand, so it names every file that a
    /// more lenient host might touch.
    pub fn all_in(patch: &'a str) -> Vec<Self> {
        let mut files: Vec<Self> = Vec::new();
        for line in patch.lines() {
            let is_updating = files
                .last()
                .is_some_and(|it| it.effect == FileEffect::Update);
            // A heading may be indented, except where a blank starts a line that stays.
            let heading = if is_updating { line } else { line.trim_start() };
            let heading = heading
                .strip_prefix("*** ")
                .and_then(|it| it.split_once(':'));
            let heading = heading.map(|(word, path)| (word, Path::new(path.trim())));
            let (effect, path) = match (heading, files.last_mut()) {
                (Some(("Add File", path)), _) => (FileEffect::Add, path),
                (Some(("Update File", path)), _) => (FileEffect::Update, path),
                (Some(("Delete File", path)), _) => (FileEffect::Delete, path),
                (Some(("Move to", path)), Some(file)) => {
                    file.moved_to = Some(path);
                    continue;
                }
                (_, Some(file)) => {
                    file.take_line(line);
                    continue;
                }
                (_, None) => continue,
            };
            files.push(Self {
                path,
                effect,
                moved_to: None,
                removed: String::new(),
                added: String::new(),
            });
        }
        files
    }

    fn take_line(&mut self, line: &str) {
        match line.split_at_checked(1) {
            Some(("+", text)) => self.added.extend([text, "\n"]),
            Some(("-", text)) => self.removed.extend([text, "\n"]),
            _ => {}
        }
    }

    /// The calls of single-file tools that would do the same, by name and arguments.
    pub(crate) fn as_calls(&self, cwd: &Path) -> Vec<(&'static str, Value)> {
        let named = |path| cwd.join(path).to_string_lossy().into_owned();
        let write = |path| {
            (
                "Write",
                json!({"file_path": named(path), "content": self.added}),
            )
        };
        let delete = ("Delete", json!({"file_path": named(self.path)}));
        match (self.effect, self.moved_to) {
            (FileEffect::Delete, _) => vec![delete],
            (_, Some(target)) => vec![delete, write(target)],
            (FileEffect::Add, None) => vec![write(self.path)],
            (FileEffect::Update, None) => {
                let (old, new) = (&self.removed, &self.added);
                let input =
                    json!({"file_path": named(self.path), "old_string": old, "new_string": new});
                vec![("Edit", input)]
            }
        }
    }
}
