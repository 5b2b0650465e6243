//! What a transcript holds.

use std::path::PathBuf;

use serde_json::Value;

/// One thing that happened in a session. A row can give several entries, or none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The id of the row, which the entries of one row share. A forked session repeats the ids of
    /// the rows that it copied.
    pub row_id: Option<String>,
    /// When the row was written, in RFC 3339 and UTC.
    pub timestamp: Option<String>,
    /// The working directory at that time, as the machine that wrote the row spells it.
    pub cwd: Option<String>,
    /// The git branch at that time.
    pub git_branch: Option<String>,
    /// What happened.
    pub kind: Kind,
}

/// The kinds of [`Entry`].
///
/// `SkillLoad`, `AgentStarted` and `AgentFinished` come in addition to the tool use, result,
/// command or notification that they are read from, right after it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// Words that the person typed: never a hook's, a skill's, an agent's or the host's.
    Human(Human),
    /// A slash command, built in or not.
    SlashCommand(SlashCommand),
    /// Text that the agent wrote, without its thinking.
    Assistant(String),
    /// The agent called a tool. The call may yet be refused.
    ToolUse(ToolUse),
    /// A call ended, or was refused.
    ToolResult(ToolResult),
    /// A background agent, command or monitor reported.
    TaskNotification(TaskNotification),
    /// A skill's text reached the agent. A failed attempt gives no entry.
    SkillLoad(SkillLoad),
    /// The agent asked for a subagent.
    AgentStarted(AgentStarted),
    /// A subagent answered, in the foreground or the background. One that is resumed answers again.
    AgentFinished(AgentFinished),
    /// A summary replaced the conversation up to here.
    Compaction,
    /// The summary itself, with the host's framing. It follows [`Kind::Compaction`].
    Summary(String),
    /// The person approved the agent's plan.
    PlanApproved(PlanApproved),
}

/// A message from the person.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Human {
    /// The words, without images or what an editor attached. Never blank.
    pub text: String,
    /// Where they were typed.
    pub typed: Typed,
}

/// Where the person typed a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Typed {
    /// At the prompt, to start a turn.
    Prompt,
    /// While the agent was working.
    MidTurn,
    /// On rejecting a tool call.
    Rejection,
    /// As a note on approving a tool call.
    Approval,
    /// As feedback on approving a plan with a cleared context.
    PlanFeedback,
    /// In reply to a question of the agent's, in place of or beside the options that it offered.
    Answer,
}

/// A plan that the person approved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanApproved {
    /// The file that holds the plan, if the row names it.
    pub file: Option<PathBuf>,
    /// The transcript in which the plan was made, if the context was cleared on approving it.
    pub planned_in: Option<PathBuf>,
}

/// A slash command.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlashCommand {
    /// The name, without the slash.
    pub name: String,
    /// What the person typed after the name.
    pub args: String,
}

/// A call of a tool.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolUse {
    /// The id that its result repeats.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments.
    pub input: Value,
}

/// The result of a [`ToolUse`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The id of the call.
    pub tool_use_id: String,
    /// Whether the call failed or was refused.
    pub is_error: bool,
    /// What the agent read.
    pub text: String,
    pub(super) details: String,
}

impl ToolResult {
    /// Whether the person refused the call. A hook's or a permission rule's denial is no refusal.
    pub fn is_refusal(&self) -> bool {
        self.is_error && super::dialog::is_refusal(&self.text)
    }

    /// The tool's structured result, such as `{"task": {"id": "1"}}` from `TaskCreate`, or `null`.
    /// It is parsed on each call, because it is often large and seldom needed.
    pub fn details(&self) -> Value {
        serde_json::from_str(&self.details).unwrap_or_default()
    }
}

/// A report from a background task.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskNotification {
    /// The task's id, which for an agent is the agent's id.
    pub task_id: Option<String>,
    /// The id of the call that started the task.
    pub tool_use_id: Option<String>,
    /// Such as `completed`, `failed` or `killed`.
    pub status: Option<String>,
    /// The host's one line about it.
    pub summary: Option<String>,
    /// An agent's answer.
    pub result: Option<String>,
}

/// A skill that was loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkillLoad {
    /// The name it was called by, such as `billing` or `plugin:billing`. For a `Read`, the name of
    /// the directory that holds the SKILL.md.
    pub name: String,
    /// How it was loaded.
    pub by: LoadedBy,
}

/// The ways to load a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadedBy {
    /// The agent used the `Skill` tool.
    SkillTool,
    /// The person typed a slash command that expands to a prompt.
    SlashCommand,
    /// The agent read the SKILL.md. A subagent's transcript names the file in the call only, so
    /// there the load is missed if reading resumes between the call and its result.
    Read,
}

/// A request for a subagent.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentStarted {
    /// The id that [`AgentFinished`] repeats.
    pub tool_use_id: String,
    /// The agent's type: `general-purpose` if the call named none.
    pub agent_type: String,
    /// What it was asked to do.
    pub prompt: String,
}

/// A subagent's answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentFinished {
    /// The id of the call that started it.
    pub tool_use_id: String,
    /// The answer, without the host's framing.
    pub output: String,
}
