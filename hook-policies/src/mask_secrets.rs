//! Keeps secret values out of what the model reads after a shell call, a read or a search.

use std::path::{Path, PathBuf};

use hook_core::event::{EventKind, PostToolUse};
use hook_core::{Answer, Host, Policy, Result, Tool};
use hook_guard::{Call, Inspection};
use hook_project::Environment;
use hook_project::secret_values::{self, Found, Search, Secrets};
use serde_json::Value;

/// The guard's rule against writing a mask. Disabling it switches the masks off as well.
const ID: &str = "secret-mask";

const NOTE: &str = "A hook has hidden secret values in this output behind masks that name them. The \
    files and variables still hold the real values. Refer to a secret by its variable, and never \
    write a mask into a file.";

/// Replaces secret values in a tool's output with masks such as `[masked: API_KEY in .env]`.
///
/// It hides the values of secret files and of variables with secret names, and tokens of a known
/// shape, unless the project's latest commit holds them. The host offers no way to change the output
/// of a command that failed.
///
/// ```no_run
/// use hook_core::{Hook, event::PostToolUse};
/// use hook_policies::MaskSecrets;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PostToolUse>::new().with(MaskSecrets::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct MaskSecrets {
    environment: Environment,
}

impl MaskSecrets {
    /// A policy that goes by `environment` instead of the running process.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

impl Policy<PostToolUse> for MaskSecrets {
    fn evaluate(&self, event: &PostToolUse) -> Result<Answer<PostToolUse>> {
        let shows_output = matches!(
            event.tool(),
            Tool::Bash(_) | Tool::PowerShell(_) | Tool::Read(_) | Tool::Grep(_)
        );
        if !shows_output {
            return Ok(Answer::no_opinion());
        }
        let mut output = event.tool_response.clone();
        let texts = texts_of(&mut output);
        let project = self.environment.project(&event.common.cwd);
        if texts.is_empty() || project.config().guard.disables(ID) {
            return Ok(Answer::no_opinion());
        }
        let inspection = Inspection::of(&self.environment, event);
        let call = inspection.call();
        // A program may have loaded any of the project's files, and has cost far more than the search.
        let search = if call.only_reads() {
            Search::Quick
        } else {
            Search::Wide
        };
        let secrets = Secrets::of_project(&project, &folders_of(call), search);
        let top = project.repository().map(|repository| repository.top());
        if !hide_all(texts, &secrets, top) {
            return Ok(Answer::no_opinion());
        }
        let masked = Answer::no_opinion().with_updated_output(output);
        Ok(match event.common.host {
            _ if !project.stands_down(EventKind::PostToolUse) => masked.with_context(NOTE),
            // These show the output of each install, one after the other.
            Host::Codex | Host::Gemini => Answer::no_opinion(),
            // The other install may be registered for fewer tools.
            _ => masked,
        })
    }
}

/// The texts of a response that the model reads.
fn texts_of(response: &mut Value) -> Vec<&mut String> {
    // An image or a PDF, or the name by which the host knows a file.
    const NO_TEXT: [&str; 5] = [
        "base64",
        "image_data",
        "filePath",
        "persistedOutputPath",
        "type",
    ];
    match response {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts_of).collect(),
        Value::Object(fields) if fields.get("isImage") != Some(&Value::Bool(true)) => {
            let fields = fields
                .iter_mut()
                .filter(|(name, _)| !NO_TEXT.contains(&name.as_str()));
            fields.flat_map(|(_, field)| texts_of(field)).collect()
        }
        _ => Vec::new(),
    }
}

/// The folders that the call's programs ran in.
fn folders_of(call: &Call) -> Vec<PathBuf> {
    const MOST: usize = 8;
    let mut folders: Vec<_> = (call.programs())
        .filter_map(|run| Some(run.place.dir()?.to_owned()))
        .collect();
    folders.dedup();
    folders.truncate(MOST);
    folders
}

/// Masks what the checkout at `top` has not committed. Returns whether it changed anything.
fn hide_all(texts: Vec<&mut String>, secrets: &Secrets, top: Option<&Path>) -> bool {
    let mut found: Vec<Vec<Found>> = texts.iter().map(|text| secrets.find(text)).collect();
    if let Some(top) = top {
        let values = (texts.iter().zip(&found))
            .flat_map(|(text, found)| found.iter().map(|one| &text[one.range.clone()]));
        let committed = secret_values::committed(top, values);
        for (text, found) in texts.iter().zip(&mut found) {
            found.retain(|one| !committed.contains(&text[one.range.clone()]));
        }
    }
    for (text, found) in texts
        .into_iter()
        .zip(&found)
        .filter(|(_, found)| !found.is_empty())
    {
        *text = secret_values::hide(text, found);
    }
    found.iter().any(|found| !found.is_empty())
}
