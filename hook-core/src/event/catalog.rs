//! Every event: its fields, what a hook can answer, and how a veto reaches the host.

use std::path::PathBuf;

use serde_json::Value;

use super::kind::events;
use super::permission_update::PermissionUpdate;
use super::values::*;

events! {
    /// A tool is about to run.
    PreToolUse can(Deny, Ask, Allow, AddContext, Halt) veto(Gate) matches(tool_name) {
        /// The tool's name. Those of Codex, Gemini CLI and Copilot CLI are given as Claude Code's.
        tool_name: String,
        /// The tool's arguments. [`tool`](Self::tool) gives them typed.
        tool_input: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// The server, for an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A skill's inline ``!`command` `` is about to run. [`PreToolUse`] never sees these.
    PreSkillShellCommand can(Deny, Ask, Halt) veto(Gate) matches(tool_name) {
        /// The shell: `Bash` or `PowerShell`.
        tool_name: String,
        /// The command. [`tool`](Self::tool) gives it typed.
        tool_input: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// The skill's name.
        command_name: String,
        /// The scope that the skill comes from.
        command_source: Option<String>,
        /// Who started the skill.
        invoked_by: InvokedBy,
    }

    /// The person is about to be asked for a permission.
    PermissionRequest can(Deny, Allow) veto(Behavior) matches(tool_name) {
        /// The tool's name.
        tool_name: String,
        /// The tool's arguments. [`tool`](Self::tool) gives them typed.
        tool_input: Value,
        /// The "always allow" choices that the dialog would offer.
        permission_suggestions: Option<Vec<PermissionUpdate>>,
        /// The server, for an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// The host's automatic mode refused a call.
    PermissionDenied can() veto(None) matches(tool_name) {
        /// The tool's name.
        tool_name: String,
        /// The tool's arguments. [`tool`](Self::tool) gives them typed.
        tool_input: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// Why it was refused.
        reason: String,
        /// The server, for an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A tool has run. A block undoes nothing: it is feedback for the agent.
    PostToolUse can(Block, AddContext, Halt) veto(Feedback) matches(tool_name) {
        /// The tool's name.
        tool_name: String,
        /// The tool's arguments. [`tool`](Self::tool) gives them typed.
        tool_input: Value,
        /// What the tool returned.
        tool_response: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// How long the tool ran.
        duration_ms: Option<u64>,
        /// The server, for an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A tool has failed. A block is feedback for the agent.
    PostToolUseFailure can(Block, AddContext) veto(Feedback) matches(tool_name) {
        /// The tool's name.
        tool_name: String,
        /// The tool's arguments. [`tool`](Self::tool) gives them typed.
        tool_input: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// What went wrong.
        error: String,
        /// Whether the person interrupted it.
        is_interrupt: Option<bool>,
        /// How long the tool ran.
        duration_ms: Option<u64>,
        /// The server, for an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// All calls of one model reply have finished. A block ends the agent's loop.
    PostToolBatch can(Block, AddContext, Halt) veto(Block) {
        /// The calls.
        tool_calls: Vec<BatchedCall>,
    }

    /// A prompt is about to reach the model. A block erases it.
    ///
    /// It also fires for task notifications, which no person typed.
    UserPromptSubmit can(Block, AddContext, SetTitle, HidePrompt, Halt) veto(Block) {
        /// The prompt.
        prompt: String,
        /// Where it came from.
        source: Option<PromptSource>,
        /// The session's title.
        session_title: Option<String>,
        /// Files and images that came with it.
        attachments: Option<Vec<Attachment>>,
    }

    /// A slash command or an MCP prompt is about to be expanded.
    UserPromptExpansion can(Block, AddContext, HidePrompt, Halt) veto(Block) matches(command_name) {
        /// What is expanded.
        expansion_type: ExpansionType,
        /// The command's name, without the slash.
        command_name: String,
        /// What was typed after the name.
        command_args: String,
        /// The scope that the command comes from.
        command_source: Option<String>,
        /// The whole line as it was typed.
        prompt: String,
    }

    /// The agent wants to finish its turn. A block sends it back to work, and so does context.
    ///
    /// Any tool call resets the host's own limit on blocks, so a gate needs a limit of its own.
    Stop can(Block, AddContext, Halt) veto(Feedback) {
        /// Whether a hook has already blocked this turn.
        stop_hook_active: bool,
        /// The agent's last words, which the transcript may not hold yet.
        last_assistant_message: Option<String>,
        /// Work that is still running.
        background_tasks: Vec<BackgroundTask>,
        /// Prompts that will wake the session.
        session_crons: Vec<SessionCron>,
    }

    /// A subagent wants to finish. A block sends it back to work, and so does context.
    SubagentStop can(Block, AddContext, Halt) veto(Feedback) matches(agent_type) {
        /// Whether a hook has already blocked this subagent.
        stop_hook_active: bool,
        /// The subagent's own transcript.
        agent_transcript_path: Option<PathBuf>,
        /// The subagent's last words.
        last_assistant_message: Option<String>,
        /// Work that is still running, this subagent included.
        background_tasks: Vec<BackgroundTask>,
        /// Prompts that will wake the session.
        session_crons: Vec<SessionCron>,
    }

    /// A subagent starts. Its id and type are in `common`, and context goes to it.
    SubagentStart can(AddContext) veto(None) matches(agent_type) {}

    /// A turn ended because the model could not be reached.
    StopFailure can() veto(None) matches(error) {
        /// The kind of failure.
        error: ApiError,
        /// More about it.
        error_details: Option<String>,
        /// What the person was shown.
        last_assistant_message: Option<String>,
    }

    /// A turn was interrupted.
    Interrupt can() veto(None) matches(source) {
        /// Who interrupted it.
        source: InterruptSource,
        /// Why.
        reason: InterruptReason,
        /// Through what: `terminal` or `client`.
        via: Option<String>,
    }

    /// A task is about to be added to the list.
    TaskCreated can(Block) veto(Block) {
        /// The task's id.
        task_id: String,
        /// Its title.
        task_subject: String,
        /// Its details.
        task_description: Option<String>,
        /// The teammate that creates it.
        teammate_name: Option<String>,
        /// That teammate's team.
        team_name: Option<String>,
    }

    /// A task is about to be marked as done.
    TaskCompleted can(Block) veto(ExitCode) {
        /// The task's id.
        task_id: String,
        /// Its title.
        task_subject: String,
        /// Its details.
        task_description: Option<String>,
        /// The teammate that completes it.
        teammate_name: Option<String>,
        /// That teammate's team.
        team_name: Option<String>,
    }

    /// A teammate is about to go idle. A block keeps it working.
    TeammateIdle can(Block, Halt) veto(ExitCode) {
        /// The teammate.
        teammate_name: String,
        /// Its team.
        team_name: String,
    }

    /// A settings file or a skill changed on disk. A block keeps the change out of the running
    /// session, except for policy settings.
    ConfigChange can(Block) veto(Block) matches(source) {
        /// Which configuration changed.
        source: ConfigSource,
        /// The file.
        file_path: Option<PathBuf>,
    }

    /// The conversation is about to be compacted.
    ///
    /// To carry text across, save it here and return it from [`SessionStart`].
    PreCompact can(Block) veto(Block) matches(trigger) {
        /// What started it.
        trigger: CompactTrigger,
        /// What the person typed after `/compact`.
        custom_instructions: Option<String>,
    }

    /// The conversation has been compacted.
    PostCompact can() veto(None) matches(trigger) {
        /// What started it.
        trigger: CompactTrigger,
        /// The summary that replaces the conversation.
        compact_summary: String,
    }

    /// A session starts, resumes, or goes on after a compaction.
    SessionStart can(AddContext, SetTitle, WatchPaths) veto(None) matches(source) {
        /// How it started.
        source: SessionSource,
        /// The session's title.
        session_title: Option<String>,
        /// On a resume, the time since the model last answered.
        seconds_since_last_response: Option<u64>,
        /// On a resume, the size of the conversation.
        context_tokens: Option<u64>,
        /// On a resume, whether the prompt cache has probably expired.
        prompt_cache_likely_expired: Option<bool>,
        /// On a resume, the cost of filling that cache again.
        estimated_cache_write_usd: Option<f64>,
    }

    /// A session ends. All its hooks together get 1.5 seconds.
    SessionEnd can() veto(None) matches(reason) {
        /// Why it ends.
        reason: EndReason,
    }

    /// The host was started with `--init`, `--init-only` or `--maintenance`.
    ///
    /// The host accepts context here and then drops it, so give that at [`SessionStart`].
    Setup can() veto(None) matches(trigger) {
        /// Which of them.
        trigger: SetupTrigger,
    }

    /// The model is about to be changed.
    PreModelSwitch can(Deny, Ask, Allow) veto(Permission) matches(to_model) {
        /// The model in use.
        from_model: String,
        /// The new model.
        to_model: String,
        /// The name that was asked for, such as an alias.
        requested_model: Option<String>,
        /// What asks for the change.
        source: SwitchSource,
        /// The size of the conversation.
        context_tokens: Option<u64>,
        /// Whether the change gives up a warm prompt cache.
        prompt_cache_warm: Option<bool>,
        /// That cache's lifetime, such as `5m`.
        cache_ttl: Option<String>,
        /// The cost of filling the new model's cache.
        estimated_cache_write_usd: Option<f64>,
        /// The price list behind the estimate.
        pricing: Option<String>,
    }

    /// The model has been changed.
    PostModelSwitch can(AddContext) veto(None) matches(to_model) {
        /// The model that was in use.
        from_model: String,
        /// The new model.
        to_model: String,
        /// The name that was asked for, such as an alias.
        requested_model: Option<String>,
        /// What made the change.
        source: SwitchSource,
        /// The size of the conversation.
        context_tokens: Option<u64>,
        /// Whether the change gave up a warm prompt cache.
        prompt_cache_warm: Option<bool>,
        /// That cache's lifetime, such as `5m`.
        cache_ttl: Option<String>,
        /// The cost of filling the new model's cache.
        estimated_cache_write_usd: Option<f64>,
        /// The price list behind the estimate.
        pricing: Option<String>,
    }

    /// The host notifies the person.
    ///
    /// It accepts context here and then drops it.
    Notification can() veto(None) matches(notification_type) {
        /// The text.
        message: String,
        /// Its heading.
        title: Option<String>,
        /// Such as `permission_prompt` or `idle_prompt`.
        notification_type: String,
    }

    /// An MCP server asks the person for input. A hook can answer in their place.
    Elicitation can(Elicit) veto(Action) matches(mcp_server_name) {
        /// The server.
        mcp_server_name: String,
        /// Its question.
        message: String,
        /// How it asks.
        mode: Option<ElicitationMode>,
        /// The page to open, in URL mode.
        url: Option<String>,
        /// The request's id.
        elicitation_id: Option<String>,
        /// The JSON Schema of the form.
        requested_schema: Option<Value>,
    }

    /// The person has answered an MCP server. A hook can change the answer before it is sent.
    ElicitationResult can(Elicit) veto(Action) matches(mcp_server_name) {
        /// The server.
        mcp_server_name: String,
        /// The request's id.
        elicitation_id: Option<String>,
        /// How it asked.
        mode: Option<ElicitationMode>,
        /// What the person chose.
        action: ElicitationAction,
        /// What they filled in.
        content: Option<Value>,
    }

    /// The host needs a worktree. The hook makes it in place of git, and answers with its path.
    WorktreeCreate can(Block) veto(ExitCode) {
        /// The name to give it.
        name: String,
    }

    /// A worktree is no longer needed. The hook removes it, and blocks to say that it could not.
    WorktreeRemove can(Block) veto(ExitCode) {
        /// Its folder.
        worktree_path: PathBuf,
    }

    /// The agent's working directory changed.
    CwdChanged can(WatchPaths) veto(None) {
        /// Where it was.
        old_cwd: PathBuf,
        /// Where it is.
        new_cwd: PathBuf,
    }

    /// A watched file changed on disk.
    FileChanged can(WatchPaths) veto(None) matches(file_path) {
        /// The file.
        file_path: PathBuf,
        /// What happened to it.
        event: FileChange,
    }

    /// A working directory was added to the session.
    DirectoryAdded can() veto(None) matches(source) {
        /// The directory.
        directory: PathBuf,
        /// How it was added.
        source: DirectorySource,
    }

    /// A `CLAUDE.md` or a rules file was loaded.
    InstructionsLoaded can() veto(None) matches(load_reason) {
        /// The file.
        file_path: PathBuf,
        /// Its scope.
        memory_type: MemoryType,
        /// Why it was loaded.
        load_reason: LoadReason,
        /// The `paths` of its front matter.
        globs: Option<Vec<String>>,
        /// The file whose use loaded it.
        trigger_file_path: Option<PathBuf>,
        /// The file that includes it.
        parent_file_path: Option<PathBuf>,
    }

    /// A piece of the agent's message is about to be shown.
    MessageDisplay can() veto(None) {
        /// The turn's id.
        turn_id: String,
        /// The message's id.
        message_id: String,
        /// The piece's number within the message, from 0.
        index: u64,
        /// Whether this is the last piece.
        is_final as "final": bool,
        /// The piece's text.
        delta: String,
    }
}
