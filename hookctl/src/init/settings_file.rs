//! A settings file, edited so that the person's layout stays.

use std::path::Path;

use anyhow::{Context, Result, bail};
use hook_core::Host;
use hook_project::hosts::WITH_COMMENTS;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstObject, CstRootNode};
use serde_json::Value;

pub struct SettingsFile {
    bom: String,
    document: CstRootNode,
}

impl SettingsFile {
    /// Accepts only what the host does. It would ignore a file with a comment or a trailing comma,
    /// and every hook that was added to it.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        Self::parse_for(Host::Claude, path, text)
    }

    /// As [`parse`](Self::parse), for any host. Only Gemini CLI takes comments. Only Claude Code
    /// takes a byte order mark, so for the others it is dropped.
    pub fn parse_for(host: Host, path: &Path, text: &str) -> Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        let json = if body.trim().is_empty() { "{}\n" } else { body };
        let value = match host {
            Host::Gemini => jsonc_parser::parse_to_serde_value(json, &WITH_COMMENTS)
                .map_err(|cause| (cause.line_display(), cause.to_string())),
            _ => serde_json::from_str(json).map_err(|cause| (cause.line(), cause.to_string())),
        };
        match value {
            Ok(Value::Object(_)) => Ok(Self {
                bom: match host {
                    Host::Claude => text[..text.len() - body.len()].into(),
                    _ => String::new(),
                },
                document: CstRootNode::parse(json, &ParseOptions::default())?,
            }),
            Ok(_) => bail!(
                "{}: line 1 does not start a JSON object. Nothing was changed",
                path.display()
            ),
            Err((line, cause)) => bail!(
                "{}:{line}: {cause}. {host} ignores the whole file until that is fixed. Nothing was changed",
                path.display(),
            ),
        }
    }

    pub fn root(&self) -> CstObject {
        self.document.object_value_or_set()
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.document)
    }
}

pub fn object_in(parent: &CstObject, key: &str) -> Result<CstObject> {
    drop_null(parent, key);
    let object = parent.object_value_or_create(key);
    object.with_context(|| format!("`{key}` is not an object. Nothing was changed"))
}

pub fn array_in(parent: &CstObject, key: &str) -> Result<CstArray> {
    drop_null(parent, key);
    let array = parent.array_value_or_create(key);
    array.with_context(|| format!("`{key}` is not a list. Nothing was changed"))
}

fn drop_null(parent: &CstObject, key: &str) {
    if let Some(property) = parent.get(key)
        && property.to_serde_value() == Some(Value::Null)
    {
        property.remove();
    }
}

pub fn remove_if_empty(parent: &CstObject, key: &str) {
    let no_items = parent
        .array_value(key)
        .is_some_and(|list| list.elements().is_empty());
    let no_keys = parent
        .object_value(key)
        .is_some_and(|map| map.properties().is_empty());
    if let Some(property) = parent.get(key).filter(|_| no_items || no_keys) {
        property.remove();
    }
}
