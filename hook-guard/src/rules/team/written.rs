//! The text that a call puts into a file, and the text that was there, as far as the call shows.

use std::borrow::Cow;

use hook_core::Tool;
use hook_shell::Invocation;
use serde_json::Value;

use crate::call::file_use::{Effect, FileUse};

/// The text that a use puts into its file.
pub(super) fn new_text<'a>(file_use: &'a FileUse) -> Option<Cow<'a, str>> {
    match &file_use.text {
        Some(text) => Some(Cow::from(&**text)),
        None => substitutions(file_use, 1).map(Cow::from),
    }
}

/// The text that the new text takes the place of. Only with `reads_files` is a file opened for it.
pub(super) fn old_text<'a>(file_use: &'a FileUse, tool: Tool, reads_files: bool) -> Cow<'a, str> {
    match (file_use.replaces.as_deref(), tool) {
        (Some(text), _) => text.into(),
        (_, Tool::NotebookEdit(edit)) if reads_files && edit.edit_mode() != Some("insert") => {
            cell(&on_disk(file_use), edit.cell_id())
                .unwrap_or_default()
                .into()
        }
        _ if file_use.effect == Effect::Write && reads_files => on_disk(file_use).into(),
        // The pattern stands in for what it matches.
        _ => (substitutions(file_use, 0)
            .unwrap_or_default()
            .replace('\\', ""))
        .into(),
    }
}

/// The file's whole text afterwards, for a use that spells out what it writes.
pub(super) fn result<'a>(file_use: &'a FileUse) -> Option<Cow<'a, str>> {
    // A patch that moves a file spells out only what it changes.
    let new = file_use
        .text
        .as_deref()
        .filter(|_| file_use.source.is_none())?;
    if file_use.effect == Effect::Write {
        return Some(new.into());
    }
    let before = on_disk(file_use);
    Some(
        match file_use
            .replaces
            .as_deref()
            .filter(|old| before.contains(old))
        {
            Some(old) => before.replacen(old, new, 1).into(),
            None => (before + new).into(),
        },
    )
}

fn on_disk(file_use: &FileUse) -> String {
    let bytes = match file_use.targets() {
        Some([target]) => hook_project::file::read(&target.path).unwrap_or_default(),
        _ => Vec::new(),
    };
    String::from_utf8_lossy(&bytes).into_owned()
}

fn cell(notebook: &str, id: Option<&str>) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let mut cells = notebook["cells"].as_array()?.iter();
    let cell = cells.find(|cell| id.is_some() && cell["id"].as_str() == id)?;
    Some(crate::call::texts_of(&cell["source"]).collect())
}

/// The `old` (part 0) or the `new` (part 1) of each `s/old/new/` of an edit in place, one a line.
fn substitutions(file_use: &FileUse, part: usize) -> Option<String> {
    let substitutes = |run: &&Invocation| {
        file_use.effect == Effect::Edit && matches!(&*run.program, "sed" | "gsed" | "perl")
    };
    let words = file_use.run.filter(substitutes)?.args.iter();
    let scripts = words.flat_map(|word| word.text().split([';', '\n']));
    let parts: Vec<_> = scripts
        .filter_map(|script| substitution(script, part))
        .collect();
    Some(parts.join("\n"))
}

fn substitution(script: &str, part: usize) -> Option<&str> {
    let command = script.trim_start_matches(|c: char| c.is_ascii_digit() || " ,$".contains(c));
    let mut rest = command.strip_prefix('s')?.chars();
    let divider = rest.next().filter(char::is_ascii_punctuation)?;
    let mut escaped = false;
    let divides = |character: char| {
        !std::mem::replace(&mut escaped, character == '\\') && character == divider
    };
    let parts: Vec<_> = rest.as_str().split(divides).take(2).collect();
    (parts.len() == 2).then(|| parts[part])
}
