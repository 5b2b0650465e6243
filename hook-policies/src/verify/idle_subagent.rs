//! Telling from a subagent's transcript that it cannot have changed a file.

use std::path::Path;

use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript};
use hook_guard::Inspection;
use hook_project::Project;

/// False if in doubt, and so for a transcript that is missing or has no answer in it yet.
pub(super) fn only_read(project: &Project, transcript: &Path) -> bool {
    let mut has_answered = false;
    for entry in Transcript::open(transcript).into_iter().flatten() {
        match entry.map(|entry| entry.kind) {
            Ok(Kind::Assistant(_)) => has_answered = true,
            Ok(Kind::ToolUse(call)) if reads(project, Tool::new(&call.name, &call.input)) => {
                has_answered = false;
            }
            Ok(Kind::ToolUse(_)) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    has_answered
}

fn reads(project: &Project, tool: Tool) -> bool {
    Inspection::new(project, tool, None).call().only_reads()
}
