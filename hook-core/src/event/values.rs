//! The objects and words that stand inside events.

use std::path::PathBuf;

use serde_json::Value;

use super::record::{nested, words};
use crate::Tool;

nested! {
    /// How hard the model is asked to think.
    Effort {
        /// Such as `medium`.
        level: String,
    }

    /// The model's context window.
    ContextWindow {
        /// Its size in tokens.
        context_window_size: Option<u64>,
    }

    /// The MCP server that a tool belongs to.
    McpServer {
        /// The server's name.
        name: String,
        /// Where it was configured.
        source: String,
        /// Whether it ships with the host.
        built_in: Option<bool>,
    }

    /// One finished call of a [`PostToolBatch`](super::PostToolBatch).
    BatchedCall {
        /// The tool's name.
        tool_name: String,
        /// The tool's arguments.
        tool_input: Value,
        /// The call's id.
        tool_use_id: Option<String>,
        /// What the tool returned.
        tool_response: Value,
    }

    /// A file or image that came with a prompt.
    Attachment {
        /// Such as `image`.
        kind as "type": String,
        /// Its MIME type.
        media_type: Option<String>,
        /// Where it is stored.
        file_path: Option<PathBuf>,
    }

    /// Work that goes on while the agent stops.
    BackgroundTask {
        /// Its id. For a subagent this is the `agent_id`.
        id: String,
        /// What kind of work it is.
        kind as "type": TaskKind,
        /// Such as `running`.
        status: String,
        /// What it is for.
        description: String,
        /// A shell task's command.
        command: Option<String>,
        /// A subagent's type.
        agent_type: Option<String>,
        /// An MCP task's server.
        server: Option<String>,
        /// An MCP task's tool.
        tool: Option<String>,
        /// A workflow's name.
        name: Option<String>,
    }

    /// A prompt that is scheduled to wake the session.
    SessionCron {
        /// Its id.
        id: String,
        /// A cron expression.
        schedule: String,
        /// Whether it fires more than once.
        recurring: bool,
        /// The prompt that it sends.
        prompt: String,
    }
}

impl BatchedCall {
    /// The call, typed.
    pub fn tool(&self) -> Tool<'_> {
        Tool::new(&self.tool_name, &self.tool_input)
    }
}

words! {
    /// How the session asks for permission.
    PermissionMode {
        Default = "default",
        AcceptEdits = "acceptEdits",
        BypassPermissions = "bypassPermissions",
        Plan = "plan",
        DontAsk = "dontAsk",
        Auto = "auto",
    }

    /// Who started a skill.
    InvokedBy {
        User = "user",
        Claude = "claude",
        Other = "other",
    }

    /// Where a prompt came from.
    PromptSource {
        User = "user",
        Sdk = "sdk",
        System = "system",
        LoopWakeup = "loop_wakeup",
        ScheduleWakeup = "schedule_wakeup",
        PollEvent = "poll_event",
    }

    /// What is expanded into a prompt.
    ExpansionType {
        SlashCommand = "slash_command",
        McpPrompt = "mcp_prompt",
    }

    /// The kind of a [`BackgroundTask`].
    TaskKind {
        Shell = "shell",
        Subagent = "subagent",
        Monitor = "monitor",
        Workflow = "workflow",
    }

    /// Why the model could not be reached.
    ApiError {
        AuthenticationFailed = "authentication_failed",
        OauthOrgNotAllowed = "oauth_org_not_allowed",
        AccountOnHold = "account_on_hold",
        VerificationRequired = "verification_required",
        BillingError = "billing_error",
        RateLimit = "rate_limit",
        Overloaded = "overloaded",
        InvalidRequest = "invalid_request",
        ModelNotFound = "model_not_found",
        ServerError = "server_error",
        MaxOutputTokens = "max_output_tokens",
        CloudCredentialError = "cloud_credential_error",
    }

    /// Who interrupted a turn.
    InterruptSource {
        User = "user",
        Session = "session",
        System = "system",
    }

    /// Why a turn was interrupted.
    InterruptReason {
        Stop = "stop",
        PermissionDenied = "permission_denied",
        Rewind = "rewind",
        Other = "other",
    }

    /// Which configuration changed.
    ConfigSource {
        UserSettings = "user_settings",
        ProjectSettings = "project_settings",
        LocalSettings = "local_settings",
        PolicySettings = "policy_settings",
        Skills = "skills",
    }

    /// What started a compaction.
    CompactTrigger {
        Manual = "manual",
        Auto = "auto",
    }

    /// How a session started.
    SessionSource {
        Startup = "startup",
        Resume = "resume",
        Clear = "clear",
        Compact = "compact",
        Fork = "fork",
    }

    /// Why a session ended.
    EndReason {
        Clear = "clear",
        Resume = "resume",
        Logout = "logout",
        PromptInputExit = "prompt_input_exit",
        Other = "other",
    }

    /// What started the set-up.
    SetupTrigger {
        Init = "init",
        Maintenance = "maintenance",
    }

    /// What changed the model.
    SwitchSource {
        Command = "command",
        Picker = "picker",
        Sdk = "sdk",
        Auto = "auto",
        Resume = "resume",
    }

    /// How an MCP server asks the person.
    ElicitationMode {
        Form = "form",
        Url = "url",
    }

    /// How an MCP server's question was answered.
    ElicitationAction {
        Accept = "accept",
        Decline = "decline",
        Cancel = "cancel",
    }

    /// What happened to a watched file.
    FileChange {
        Change = "change",
        Add = "add",
        Unlink = "unlink",
    }

    /// How a directory joined the session.
    DirectorySource {
        SlashCommand = "slash_command",
        RegisterRepoRoot = "register_repo_root",
    }

    /// The scope of an instruction file.
    MemoryType {
        User = "User",
        Project = "Project",
        Local = "Local",
        Managed = "Managed",
    }

    /// Why an instruction file was loaded.
    LoadReason {
        SessionStart = "session_start",
        NestedTraversal = "nested_traversal",
        PathGlobMatch = "path_glob_match",
        Include = "include",
        Compact = "compact",
    }
}
