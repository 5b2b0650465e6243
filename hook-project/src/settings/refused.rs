//! The settings other than hooks. One wrong value makes the host drop the whole file.

use serde_json::Value;

use super::Shape;

/// By their paths, in which `*` is any key or index and a final `!` marks a required key. For the
/// settings that are left out, the host drops just the wrong value, or only administrators set them.
const SETTINGS: &[(Shape, &str)] = &[
    (
        Shape::Flag,
        "agentPushNotifEnabled allowManagedHooksOnly allowManagedMcpServersOnly \
        allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled \
        autoContinueAtUsageLimit autoDreamEnabled autoMemoryEnabled autoScrollEnabled \
        autoUploadSessions bashEditDiffEnabled channelsEnabled disableAgentView disableAllHooks \
        disableArtifact disableBundledSkills disableClaudeAiConnectors disableRemoteControl \
        disableReplyCheck disableSkillShellExecution disableWorkflows emojiCompletionEnabled \
        enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode \
        fastModePerSessionOptIn fileCheckpointingEnabled idleCompaction includeCoAuthoredBy \
        includeGitInstructions inputNeededNotifEnabled prefersReducedMotion \
        promptSuggestionEnabled remoteControlAtStartup respectGitignore respondToBashCommands \
        sandbox/autoAllowBashIfSandboxed sandbox/enabled showClearContextOnPlanAccept \
        showMessageTimestamps showThinkingSummaries showTurnDuration skipAutoPermissionPrompt \
        skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled \
        syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled \
        terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled \
        useAutoModeDuringPlan verbose voiceEnabled",
    ),
    (
        Shape::Text,
        "$schema advisorModel agent apiKeyHelper attribution/commit attribution/pr \
        autoMemoryDirectory availableModels/* awsAuthRefresh awsCredentialExport \
        disabledMcpjsonServers/* enabledMcpjsonServers/* fileSuggestion/command! gcpAuthRefresh \
        language minimumVersion model otelHeadersHelper outputStyle \
        permissions/additionalDirectories/* plansDirectory prUrlTemplate statusLine/command! \
        timeZone",
    ),
    (
        Shape::List,
        "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements \
        disabledMcpjsonServers enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars \
        permissions/additionalDirectories permissions/allow permissions/ask permissions/deny \
        sandbox/excludedCommands spinnerVerbs/verbs! worktree/symlinkDirectories",
    ),
    (
        Shape::Object,
        "autoMode enabledPlugins env fileSuggestion modelOverrides permissions pluginConfigs \
        remote sandbox sandbox/filesystem sandbox/network skillOverrides spinnerVerbs statusLine \
        voice worktree",
    ),
    (Shape::Count, "cleanupPeriodDays skillListingMaxDescChars"),
    (
        Shape::Fraction,
        "feedbackSurveyRate skillListingBudgetFraction",
    ),
    (Shape::Number, "statusLine/padding"),
    (Shape::Switch, "enabledPlugins/*"),
    (
        Shape::Word(&["command"]),
        "fileSuggestion/type! statusLine/type!",
    ),
    (
        Shape::Word(&["disable"]),
        "disableAutoMode permissions/disableBypassPermissionsMode",
    ),
    (Shape::Word(&["append", "replace"]), "spinnerVerbs/mode!"),
    (Shape::Word(&["bash", "powershell"]), "defaultShell"),
    (Shape::Word(&["default", "fullscreen"]), "tui"),
    (
        Shape::Word(&["latest", "stable", "rc"]),
        "autoUpdatesChannel",
    ),
    (
        Shape::Word(&["on", "name-only", "user-invocable-only", "off"]),
        "skillOverrides/*",
    ),
    (Shape::Word(MODES), "permissions/defaultMode"),
];

const MODES: &[&str] = &[
    "default",
    "manual",
    "acceptEdits",
    "plan",
    "auto",
    "dontAsk",
    "bypassPermissions",
];

/// A value for which the host ignores its whole file.
#[derive(Debug)]
pub struct Refusal {
    /// Where it is or should be, as a JSON pointer.
    pub pointer: String,
    /// What the host wants there.
    pub shape: Shape,
    /// Whether it is a required key that is left out.
    pub is_missing: bool,
}

impl Refusal {
    /// Its name as people write it, such as `permissions.deny`.
    pub fn key(&self) -> String {
        self.pointer[1..].replace('/', ".")
    }
}

/// The values, outside `hooks`, for which the host ignores these settings.
pub fn refused(settings: &Value) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for &(shape, paths) in SETTINGS {
        let is_set = |path: &&str| {
            settings
                .get(path.split('/').next().unwrap_or(path))
                .is_some()
        };
        let paths = paths.split_ascii_whitespace().filter(is_set);
        for (path, value) in paths.flat_map(|path| values(settings, path)) {
            if !value.is_some_and(|value| shape.fits(value)) {
                refusals.push(Refusal {
                    pointer: format!("/{path}"),
                    shape,
                    is_missing: value.is_none(),
                });
            }
        }
    }
    refusals
}

/// The values at a path, each with its own path. `None` is a required key that is missing.
fn values<'a>(settings: &'a Value, path: &str) -> Vec<(String, Option<&'a Value>)> {
    let at = |path: &str| settings.pointer(&format!("/{path}"));
    let (holder, key) = path.rsplit_once('/').unwrap_or_default();
    let below = |key: &dyn std::fmt::Display, value| (format!("{holder}/{key}"), value);
    match (key, key.strip_suffix('!'), at(holder)) {
        ("*", _, Some(Value::Object(all))) => {
            Vec::from_iter(all.iter().map(|(key, value)| below(key, Some(value))))
        }
        ("*", _, Some(Value::Array(all))) => {
            Vec::from_iter((0..).zip(all).map(|(at, value)| below(&at, Some(value))))
        }
        (_, Some(key), Some(Value::Object(all))) => vec![below(&key, all.get(key))],
        _ => Vec::from_iter(at(path).map(|value| (path.to_owned(), Some(value)))),
    }
}
