//! A plausible and harmless payload for each event.

use std::path::Path;

use serde_json::{Value, json};

use crate::event::EventKind::{self, *};

/// The fields that the host always sends for this event, in a session that works in `cwd`.
pub(super) fn of(kind: EventKind, cwd: &Path) -> Value {
    let path = |name: &str| cwd.join(name).to_string_lossy().into_owned();
    let call = json!({
        "tool_name": "Bash", "tool_input": {"command": "echo hello"}, "tool_use_id": "toolu_sample",
    });
    let response = json!({"stdout": "hello", "stderr": "", "interrupted": false});
    let agent = json!({"agent_id": "sample-agent", "agent_type": "general-purpose"});
    let stop = json!({
        "stop_hook_active": false, "last_assistant_message": "Done.",
        "background_tasks": [], "session_crons": [],
    });
    let own = match kind {
        PreToolUse => call,
        PreSkillShellCommand => join(
            call,
            json!({"command_name": "sample", "invoked_by": "claude"}),
        ),
        PermissionRequest => join(call, json!({"permission_suggestions": []})),
        PermissionDenied => join(call, json!({"reason": "Refused."})),
        PostToolUse => join(call, json!({"tool_response": response})),
        PostToolUseFailure => join(call, json!({"error": "Exit code 1", "is_interrupt": false})),
        PostToolBatch => json!({"tool_calls": [join(call, json!({"tool_response": "hello"}))]}),
        UserPromptSubmit => json!({"prompt": "Say hello."}),
        UserPromptExpansion => json!({
            "expansion_type": "slash_command", "command_name": "sample", "command_args": "",
            "prompt": "/sample",
        }),
        Stop => stop,
        SubagentStart => agent,
        SubagentStop => join(
            join(stop, agent),
            json!({"agent_transcript_path": path("sample-agent.jsonl")}),
        ),
        StopFailure => json!({"error": "rate_limit"}),
        Interrupt => json!({"source": "user", "reason": "stop"}),
        TaskCreated | TaskCompleted => json!({"task_id": "1", "task_subject": "Say hello"}),
        TeammateIdle => json!({"teammate_name": "sample", "team_name": "sample"}),
        ConfigChange => {
            json!({"source": "project_settings", "file_path": path(".claude/settings.json")})
        }
        PreCompact => json!({"trigger": "manual", "custom_instructions": null}),
        PostCompact => json!({"trigger": "manual", "compact_summary": "Said hello."}),
        SessionStart => json!({"source": "startup"}),
        SessionEnd => json!({"reason": "other"}),
        Setup => json!({"trigger": "init"}),
        PreModelSwitch | PostModelSwitch => json!({
            "from_model": "claude-opus-5-6", "to_model": "claude-sonnet-5-6",
            "requested_model": "sonnet", "source": "command", "context_tokens": 1000,
            "prompt_cache_warm": false, "cache_ttl": "5m", "estimated_cache_write_usd": 0.01,
            "pricing": "catalog",
        }),
        Notification => json!({"message": "Claude is waiting", "notification_type": "idle_prompt"}),
        Elicitation => json!({"mcp_server_name": "sample", "message": "Go on?", "mode": "form"}),
        ElicitationResult => {
            json!({"mcp_server_name": "sample", "action": "accept", "content": {}})
        }
        WorktreeCreate => json!({"name": "sample"}),
        WorktreeRemove => json!({"worktree_path": path(".claude/worktrees/sample")}),
        CwdChanged => json!({"old_cwd": cwd.to_string_lossy(), "new_cwd": cwd.to_string_lossy()}),
        FileChanged => json!({"file_path": path("sample.txt"), "event": "change"}),
        DirectoryAdded => json!({"directory": path("sample"), "source": "slash_command"}),
        InstructionsLoaded => json!({
            "file_path": path("CLAUDE.md"), "memory_type": "Project", "load_reason": "session_start",
        }),
        MessageDisplay => json!({
            "turn_id": "sample-turn", "message_id": "sample-message", "index": 0, "final": true,
            "delta": "Hello.",
        }),
    };
    let common = json!({
        "hook_event_name": kind.name(), "session_id": "sample-session",
        "transcript_path": path("sample-session.jsonl"), "cwd": cwd.to_string_lossy(),
        "permission_mode": "default",
    });
    join(common, own)
}

/// The fields of both objects. The second one's win.
pub(super) fn join(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}
