//! What is saved of one session. Each compaction adds what the transcript has gained.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use hook_core::Tool;
use hook_core::transcript::{Kind, LoadedBy, ToolResult, ToolUse, Transcript, Typed};
use hook_project::mask::mask_sparingly;
use hook_project::state::Record;
use serde::{Deserialize, Serialize};

use super::plan;
use super::requests::Requests;
use super::tasks::Tasks;
use crate::checks::Progress;

const MOST_FILES: usize = 100;
const QUESTION_TOOL: &str = "AskUserQuestion";

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}. Its messages are missing from the hand-over", path.display())]
pub(super) struct Unreadable {
    path: PathBuf,
    cause: io::Error,
}

/// How far a transcript has been read.
#[derive(Default, Serialize, Deserialize)]
struct Bookmark {
    path: PathBuf,
    /// Tells a file that was replaced from one that grew.
    first_row: Option<String>,
    offset: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notes {
    bookmark: Bookmark,
    pub(super) requests: Requests,
    pub(super) tasks: Tasks,
    /// The file of the plan that was approved last.
    pub(super) plan: Option<PathBuf>,
    pub(super) branch: Option<String>,
    pub(super) changed: Vec<String>,
    /// With those that `changed` has no room for.
    pub(super) changed_count: usize,
    pub(super) checks: Vec<String>,
}

impl Record for Notes {
    const KIND: &'static str = "hand-over";
    const VERSION: u32 = 1;
}

impl Notes {
    pub(super) fn set_work(&mut self, branch: Option<String>, progress: Progress) {
        self.branch = branch;
        self.changed_count = progress.changed.len();
        self.changed = progress.changed.into_iter().take(MOST_FILES).collect();
        self.checks = progress
            .checks
            .iter()
            .map(|line| mask_sparingly(line))
            .collect();
    }

    /// With the rows that the host had not yet written when the compaction began.
    pub(super) fn caught_up(mut self) -> Self {
        // What was saved is still worth giving back.
        let _ = self.read(&self.bookmark.path.clone());
        self
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<(), Unreadable> {
        self.read_new_rows(path).map_err(|cause| Unreadable {
            path: path.to_owned(),
            cause,
        })
    }

    fn read_new_rows(&mut self, path: &Path) -> io::Result<()> {
        let first = Transcript::open(path)?.next().transpose()?;
        let first_row = first.and_then(|entry| entry.row_id);
        let has_grown = self.bookmark.path == path && self.bookmark.first_row == first_row;
        let mut transcript =
            Transcript::resume(path, if has_grown { self.bookmark.offset } else { 0 })?;

        let mut calls = BTreeMap::new();
        let mut arguments = String::new();
        for (position, entry) in transcript.by_ref().enumerate() {
            match entry?.kind {
                // An answer is noted with its question, when the call ends.
                Kind::Human(message) if message.typed == Typed::Answer => {}
                Kind::PlanApproved(approved) => self.plan = plan::file(approved),
                Kind::Summary(summary) => self.requests.compare_with(&summary),
                Kind::Human(message) => self.requests.add_message(&message),
                Kind::SlashCommand(command) => {
                    self.requests.add_command(&command.name, &command.args);
                    arguments = command.args;
                }
                Kind::SkillLoad(skill) if skill.by == LoadedBy::SlashCommand => {
                    self.requests.add_skill(&skill.name, &arguments);
                }
                Kind::ToolUse(call) if is_noted(&call) => drop(calls.insert(position, call)),
                Kind::ToolResult(result) => {
                    let answered = calls.extract_if(.., |_, call| call.id == result.tool_use_id);
                    answered.for_each(|(_, call)| self.note(&call, Some(&result)));
                }
                _ => {}
            }
        }
        calls.values().for_each(|call| self.note(call, None));
        self.bookmark = Bookmark {
            path: path.to_owned(),
            first_row,
            offset: transcript.offset(),
        };
        Ok(())
    }

    /// A call whose result is not written yet is taken to have worked.
    fn note(&mut self, call: &ToolUse, result: Option<&ToolResult>) {
        let details = result.map(ToolResult::details).unwrap_or_default();
        if result.is_some_and(|result| result.is_error) || details["success"] == false {
            return;
        }
        for (question, answer) in details["answers"].as_object().into_iter().flatten() {
            let parts = [answer, &details["annotations"][question]["notes"]];
            let mut parts: Vec<_> = parts.iter().filter_map(|part| part.as_str()).collect();
            parts.dedup();
            self.requests.add_answer(question, &parts.join(": "));
        }
        if let Some(response) = details["response"].as_str() {
            let question = call.input["questions"][0]["question"].as_str();
            self.requests
                .add_answer(question.unwrap_or_default(), response);
        }
        let created = details["task"]["id"].as_str();
        self.tasks
            .apply(Tool::new(&call.name, &call.input), created);
    }
}

fn is_noted(call: &ToolUse) -> bool {
    call.name == QUESTION_TOOL
        || matches!(
            Tool::new(&call.name, &call.input),
            Tool::TaskCreate(_) | Tool::TaskUpdate(_) | Tool::TodoWrite(_)
        )
}
