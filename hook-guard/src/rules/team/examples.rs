//! Trying a rule's `examples`.

use hook_core::Tool;
use hook_project::Project;
use hook_project::config::{ConfigError, Entry, Rule};
use serde_json::json;

use super::Matching;
use crate::call::Inspection;
use crate::rules::example_call;

/// Whether a rule matches an example.
///
/// The example is a call if it names a tool first, as in `Bash: ls` or `Write: PATH`, with the text
/// on the lines below. Otherwise it is a value for the first of `command`, `content`, `unless`, `files` and
/// `tool` that the rule has.
pub fn matches_example(
    project: &Project,
    rule: &Entry<Rule>,
    example: &str,
) -> Result<bool, ConfigError> {
    let (name, input) = match (example.split_once(": "), &rule.command, &rule.content) {
        (Some(("Bash", line)), ..) => ("Bash", json!({ "command": line })),
        (Some((tool @ ("Write" | "Edit"), rest)), ..) => {
            let (path, text) = rest.split_once('\n').unwrap_or((rest, ""));
            (
                tool,
                json!({ "file_path": path, "content": text, "new_string": text }),
            )
        }
        (Some(("PowerShell" | "Monitor" | "Read" | "Grep", _)), ..) | (_, Some(_), _) => {
            example_call(example)
        }
        (_, None, content) if rule.is_about_text() => {
            let is_found = |pattern| rule.matches_text(pattern, example);
            return Ok(content.as_ref().map_or(Ok(true), is_found)?
                && !rule.unless.as_ref().map_or(Ok(false), is_found)?);
        }
        _ if !rule.files.is_empty() => {
            return Ok(project
                .relative(example)
                .is_some_and(|path| rule.files.is_match(&path)));
        }
        _ => (example, json!({})),
    };
    let tool = Tool::new(name, &input);
    let inspection = Inspection::new(project, tool, None);
    for call in inspection.call().with_inner() {
        let matching = Matching {
            call,
            rule,
            is_example: true,
        };
        if matching.subject()?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
