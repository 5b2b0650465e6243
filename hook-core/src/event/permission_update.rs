//! Changes to the session's permission rules.

use std::path::PathBuf;

use super::PermissionMode;
use super::record::{nested, words};

nested! {
    /// A change to the permission rules, which the host suggests or a hook makes.
    PermissionUpdate {
        /// What changes.
        kind as "type": UpdateKind,
        /// Where the change is stored.
        destination: Destination,
        /// The rules, for a change of rules.
        rules: Option<Vec<PermissionRule>>,
        /// The list that the rules belong to.
        behavior: Option<Behavior>,
        /// The new mode, for [`UpdateKind::SetMode`].
        mode: Option<PermissionMode>,
        /// The directories, for a change of directories.
        directories: Option<Vec<PathBuf>>,
    }

    /// A permission rule such as `Bash(npm test)`.
    PermissionRule {
        /// `Bash` in `Bash(npm test)`.
        tool_name as "toolName": String,
        /// `npm test` in `Bash(npm test)`.
        rule_content as "ruleContent": Option<String>,
    }
}

words! {
    /// What a [`PermissionUpdate`] changes.
    UpdateKind {
        AddRules = "addRules",
        ReplaceRules = "replaceRules",
        RemoveRules = "removeRules",
        SetMode = "setMode",
        AddDirectories = "addDirectories",
        RemoveDirectories = "removeDirectories",
    }

    /// Where a [`PermissionUpdate`] is stored.
    Destination {
        UserSettings = "userSettings",
        ProjectSettings = "projectSettings",
        LocalSettings = "localSettings",
        Session = "session",
        CliArg = "cliArg",
    }

    /// One of the three lists of permission rules.
    Behavior {
        Allow = "allow",
        Deny = "deny",
        Ask = "ask",
    }
}

impl PermissionRule {
    /// The rule `tool(content)`, or the bare `tool`.
    pub fn new(tool: impl Into<String>, content: Option<&str>) -> Self {
        Self {
            tool_name: tool.into(),
            rule_content: content.map(Into::into),
            ..Self::default()
        }
    }
}

impl PermissionUpdate {
    /// Adds `rules` to a list.
    pub fn add_rules(to: Destination, list: Behavior, rules: Vec<PermissionRule>) -> Self {
        Self::of_rules(UpdateKind::AddRules, to, list, rules)
    }

    /// Puts `rules` in place of a list.
    pub fn replace_rules(to: Destination, list: Behavior, rules: Vec<PermissionRule>) -> Self {
        Self::of_rules(UpdateKind::ReplaceRules, to, list, rules)
    }

    /// Removes `rules` from a list.
    pub fn remove_rules(to: Destination, list: Behavior, rules: Vec<PermissionRule>) -> Self {
        Self::of_rules(UpdateKind::RemoveRules, to, list, rules)
    }

    /// Switches the permission mode.
    pub fn set_mode(to: Destination, mode: PermissionMode) -> Self {
        Self {
            mode: Some(mode),
            ..Self::of(UpdateKind::SetMode, to)
        }
    }

    /// Adds working directories.
    pub fn add_directories(to: Destination, directories: Vec<PathBuf>) -> Self {
        Self {
            directories: Some(directories),
            ..Self::of(UpdateKind::AddDirectories, to)
        }
    }

    /// Removes working directories.
    pub fn remove_directories(to: Destination, directories: Vec<PathBuf>) -> Self {
        Self {
            directories: Some(directories),
            ..Self::of(UpdateKind::RemoveDirectories, to)
        }
    }

    fn of(kind: UpdateKind, destination: Destination) -> Self {
        Self {
            kind,
            destination,
            ..Self::default()
        }
    }

    fn of_rules(
        kind: UpdateKind,
        to: Destination,
        list: Behavior,
        rules: Vec<PermissionRule>,
    ) -> Self {
        Self {
            behavior: Some(list),
            rules: Some(rules),
            ..Self::of(kind, to)
        }
    }
}
