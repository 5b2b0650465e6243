//! What only the transcript can tell about the agent that is stopping.

use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript, Typed};
use hook_guard::Inspection;
use hook_project::config::Check;

use super::stop::Stopping;

impl Stopping<'_> {
    /// Whether this is a subagent that cannot have changed a file. Where no hook sees each call,
    /// the journal cannot tell its changes from the main agent's.
    ///
    /// False if in doubt, and so for a transcript that is missing or has no answer in it yet.
    pub(super) fn only_read(&self) -> bool {
        let shares_checkout = self.agent.subagent.is_some() && !self.has_own_worktree();
        let Some(transcript) = self.transcript.filter(|_| shares_checkout) else {
            return false;
        };
        let reads = |tool: Tool| {
            Inspection::new(self.project, tool, None)
                .call()
                .only_reads()
        };
        let mut has_answered = false;
        for entry in Transcript::open(transcript).into_iter().flatten() {
            match entry.map(|entry| entry.kind) {
                Ok(Kind::Assistant(_)) => has_answered = true,
                Ok(Kind::ToolUse(call)) if reads(Tool::new(&call.name, &call.input)) => {
                    has_answered = false;
                }
                Ok(Kind::ToolUse(_)) | Err(_) => return false,
                Ok(_) => {}
            }
        }
        has_answered
    }

    /// Whether the agent ran the check's command by itself in this turn, with whatever options, and
    /// it failed.
    pub(super) fn saw_it_fail(&self, check: &Check) -> bool {
        let words = check.run.split_whitespace();
        let lead =
            words.take_while(|word| *word == "-m" || !word.starts_with(['-', '{', '&', '|', '.']));
        let lead = lead.collect::<Vec<_>>().join(" ");
        let is_the_check =
            |line: &str| line.contains(&check.run) || (!lead.is_empty() && line.contains(&lead));
        let (mut runs, mut has_failed) = (Vec::new(), false);
        let entries = self.transcript.and_then(|path| Transcript::open(path).ok());
        for entry in entries.into_iter().flatten().map_while(Result::ok) {
            match entry.kind {
                Kind::Human(human) if human.typed == Typed::Prompt => has_failed = false,
                Kind::ToolUse(call)
                    if Tool::new(&call.name, &call.input)
                        .command()
                        .is_some_and(is_the_check) =>
                {
                    runs.push(call.id);
                }
                Kind::ToolResult(result) => {
                    has_failed |= result.is_error && runs.contains(&result.tool_use_id)
                }
                _ => {}
            }
        }
        has_failed
    }
}
