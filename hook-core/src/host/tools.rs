//! Translates a tool's name, arguments and result between a host's terms and Claude Code's.

use std::path::Path;

use serde_json::{Value, json};

use super::text;
use crate::answer::Parts;
use crate::event::record::Fields;
use crate::tool::{PATCH, Patch};

/// What a host calls one of Claude Code's tools.
pub(super) struct ToolSpelling {
    ours: &'static str,
    pub(super) theirs: &'static str,
    /// Our key and theirs. A call without the first of these is some other tool's.
    arguments: &'static [(&'static str, &'static str)],
}

impl ToolSpelling {
    pub(super) const fn new(
        ours: &'static str,
        theirs: &'static str,
        arguments: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self {
            ours,
            theirs,
            arguments,
        }
    }
}

pub(super) fn by_our_name<'a>(all: &'a [ToolSpelling], name: &str) -> Option<&'a ToolSpelling> {
    all.iter().find(|tool| tool.ours == name)
}

/// Gives a call our name and our keys. The host's own keys stay beside them.
pub(super) fn translate(all: &[ToolSpelling], fields: &mut Fields) {
    let name = text(fields, "tool_name").unwrap_or_default();
    let Some(tool) = all.iter().find(|it| [it.ours, it.theirs].contains(&name)) else {
        return;
    };
    let cwd = Path::new(text(fields, "cwd").unwrap_or_default()).to_owned();
    let Some(Value::Object(input)) = fields.get_mut("tool_input") else {
        return;
    };
    let has = |&(ours, theirs): &(_, _)| input.contains_key(ours) || input.contains_key(theirs);
    if !tool.arguments.first().is_none_or(has) {
        return;
    }
    for &(ours, theirs) in tool.arguments {
        // Where a host takes a list of paths, Claude Code takes one. `Grep::paths` has them all.
        let value = input.get(theirs).map(|value| match value {
            Value::Array(paths) if ours == "path" => paths.first().unwrap_or(&Value::Null),
            _ => value,
        });
        if let Some(value) = value.cloned() {
            input.insert(ours.into(), value);
        }
    }
    // Claude Code sends absolute paths, and policies count on that.
    if let Some(Value::String(path)) = input.get_mut("file_path")
        && !path.starts_with('~')
    {
        *path = cwd.join(&path).to_string_lossy().into_owned();
    }
    let path = input.get("file_path").cloned();
    fields.insert("tool_name".into(), tool.ours.into());
    if let Some(response) = fields.get_mut("tool_response").filter(|it| it.is_string()) {
        let text = response.take();
        *response = match tool.ours {
            "Bash" | "PowerShell" => json!({"stdout": text, "stderr": ""}),
            "Read" => json!({"type": "text", "file": {"filePath": path, "content": text}}),
            "Write" | "Edit" => json!({"filePath": path, "content": text}),
            _ => json!({"content": text}),
        };
    }
}

/// The arguments of one of our tools under the host's keys.
pub(super) fn spell_input(all: &[ToolSpelling], name: &str, mut input: Fields) -> Fields {
    if name == PATCH {
        input.remove(Patch::WRITES);
    }
    for &(ours, theirs) in by_our_name(all, name).map_or(&[][..], |tool| tool.arguments) {
        let Some(value) = input.remove(ours) else {
            continue;
        };
        match input.get_mut(theirs).and_then(|paths| paths.get_mut(0)) {
            Some(first) => *first = value,
            None => drop(input.insert(theirs.into(), value)),
        }
    }
    input
}

/// The text that the model reads of a result, in whichever of the tools' shapes it comes.
pub(crate) fn text_of(result: &Value) -> String {
    let joined = |parts: Vec<&Value>| {
        let texts = parts.into_iter().map(text_of).filter(|it| !it.is_empty());
        texts.collect::<Vec<_>>().join("\n")
    };
    match result {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => joined(parts.iter().collect()),
        _ => {
            let keys = ["stdout", "stderr", "file", "content", "text"];
            let parts: Vec<_> = keys.iter().filter_map(|key| result.get(key)).collect();
            match parts.is_empty() {
                true => result.to_string(),
                false => joined(parts),
            }
        }
    }
}

/// Takes from an answer the text that is to replace a tool's result.
pub(super) fn updated_output(answer: &mut Parts) -> Option<String> {
    let mut outputs = ["updatedToolOutput", "updatedMCPToolOutput"].into_iter();
    let output = outputs.find_map(|key| answer.specific.remove(key))?;
    Some(text_of(&output))
}

/// As [`updated_output`], for a host that replaces a result only by blocking it. The agent is then
/// shown an error and no context, so the text has to say the rest.
pub(super) fn replaced_output(answer: &mut Parts) -> Option<String> {
    let output = updated_output(answer)?;
    let context = std::mem::take(&mut answer.context);
    let text =
        format!("The call ran, and a hook replaced its output with this:\n{output}\n\n{context}");
    Some(text.trim_end().to_owned())
}
