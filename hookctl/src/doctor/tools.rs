//! The host's own tools, and a harmless call of each.

use serde_json::{Value, json};

/// The common ones first. The host still knows some by an earlier name, such as `Task` for `Agent`.
const NAMES: &str = "Bash Write Edit Read Agent Task Skill Glob Grep Monitor PowerShell \
    NotebookEdit WebFetch WebSearch AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree \
    ExitWorktree TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskStop CronCreate CronDelete \
    CronList ScheduleWakeup SendMessage ListAgents LSP ToolSearch Workflow Artifact \
    PushNotification RemoteTrigger ReportFindings StructuredOutput ListMcpResourcesTool \
    ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools WaitForMcpServers ClaudeDesign \
    EndConversation OfferChromeSetup Projects propose_skills ReadNotifications SendFeedback \
    SendUserFile SendUserMessage SetGoal ShareOnboardingGuide ShowOnboardingRolePicker \
    SubagentHandback KillShell KillBash ListPeers Brief ProposeGoal ListMcpResources \
    ReadMcpResource ReadMcpResourceDir";

/// The tools that gates are mostly written for, with every field of their input.
const INPUT_FIELDS: [(&str, &str); 6] = [
    (
        "Bash",
        "command description timeout run_in_background dangerouslyDisableSandbox",
    ),
    ("Write", "file_path content"),
    ("Edit", "file_path old_string new_string replace_all"),
    ("MultiEdit", "file_path edits"),
    ("Read", "file_path offset limit pages"),
    (
        "NotebookEdit",
        "notebook_path cell_id new_source cell_type edit_mode",
    ),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split_ascii_whitespace()
}

pub fn is_built_in(name: &str) -> bool {
    names().any(|own| own == name)
}

/// `None` if the tool's fields are not known here.
pub fn input_fields(tool: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    let (_, fields) = INPUT_FIELDS.iter().find(|(name, _)| *name == tool)?;
    Some(fields.split(' '))
}

/// The fields of all the tools whose fields are known.
pub fn all_input_fields() -> impl Iterator<Item = &'static str> + Clone {
    INPUT_FIELDS.iter().flat_map(|(_, it)| it.split(' '))
}

/// The input of a call about this command or file, if the tool's fields are known.
pub fn input(tool: &str, command: &str, path: &Value) -> Option<Value> {
    let edit = json!({"file_path": path, "old_string": "Hi.", "new_string": "Hello."});
    Some(match tool {
        "Bash" | "PowerShell" | "Monitor" => {
            json!({"command": command, "description": "Print a line"})
        }
        "Write" => json!({"file_path": path, "content": "Hello.\n"}),
        "Edit" => edit,
        "MultiEdit" => json!({"file_path": path, "edits": [edit]}),
        "NotebookEdit" => json!({"notebook_path": path, "new_source": "print('Hello.')"}),
        "Read" => json!({"file_path": path}),
        "Glob" | "Grep" => json!({"pattern": "hello"}),
        "Agent" | "Task" => {
            json!({"description": "Greet", "prompt": "Say hello.", "subagent_type": "general-purpose"})
        }
        "Skill" => json!({"skill": "sample"}),
        "WebFetch" => json!({"url": "https://example.invalid/", "prompt": "Say hello."}),
        "WebSearch" => json!({"query": "hello"}),
        "TodoWrite" => json!({"todos": []}),
        "AskUserQuestion" => json!({"questions": []}),
        "ExitPlanMode" => json!({"plan": "Say hello."}),
        _ => return None,
    })
}
