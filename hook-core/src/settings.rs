//! The part of a Claude Code settings file that registers hooks.
//!
//! ```
//! use hook_core::settings::{Action, Settings};
//!
//! let settings = Settings::parse(r#"{"hooks": {"PreToolUse": [
//!     {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "./gate"}]}
//! ]}}"#)?;
//!
//! let group = &settings.hooks["PreToolUse"][0];
//! assert_eq!(group.selector().matches("Write"), Some(true));
//! assert!(matches!(&group.hooks[0].action, Action::Command { command, .. } if command == "./gate"));
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! [`Settings`] reads leniently: other settings and unknown fields are passed over, and a group or
//! handler of the wrong shape is left out. To learn what is wrong with a handler, deserialize it
//! as a [`Handler`]. The host is stricter: it ignores a whole file that has a malformed gate, or a
//! wrong value in another setting. `hookctl doctor` reports both.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// The hooks of one settings file, or of a plugin's `hooks.json`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// The groups of each event, by the name that the file gives it.
    #[serde(deserialize_with = "events")]
    pub hooks: BTreeMap<String, Vec<Group>>,
    /// `disableAllHooks`, if the file sets it.
    #[serde(deserialize_with = "flag")]
    pub disable_all_hooks: Option<bool>,
    /// `allowManagedHooksOnly`, if the file sets it. It counts in managed settings only.
    #[serde(deserialize_with = "flag")]
    pub allow_managed_hooks_only: Option<bool>,
}

impl Settings {
    /// Reads the text of a settings file. As in the host, a BOM is fine and a trailing comma is not.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }
}

/// Handlers that share a matcher.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The matcher as written.
    pub matcher: Option<String>,
    /// The handlers.
    #[serde(deserialize_with = "handlers")]
    pub hooks: Vec<Handler>,
}

impl Group {
    /// How the host reads this group's matcher.
    pub fn selector(&self) -> Selector<'_> {
        Selector::new(self.matcher.as_deref().unwrap_or_default())
    }
}

/// One hook.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Handler {
    /// What it does: its `type`, and the fields of that type.
    #[serde(flatten)]
    pub action: Action,
    /// `if`: a permission rule, such as `Bash(git *)`, that the tool call must match.
    #[serde(rename = "if")]
    pub condition: Option<String>,
    /// The time limit, in seconds.
    pub timeout: Option<f64>,
    /// `onFailure`: `continue`, which is the default, or `block`.
    pub on_failure: Option<String>,
    /// What the spinner shows while it runs.
    pub status_message: Option<String>,
    /// Whether it is removed after its first run.
    #[serde(default)]
    pub once: bool,
    /// `async`: whether it runs in the background, where it can block nothing.
    #[serde(default, rename = "async")]
    pub background: bool,
    /// Whether it runs in the background, and wakes the agent by exiting with 2.
    #[serde(default)]
    pub async_rewake: bool,
}

impl Handler {
    /// Whether a failure of this hook counts as a block.
    pub fn blocks_on_failure(&self) -> bool {
        self.on_failure.as_deref() == Some("block")
    }
}

/// The types of [`Handler`].
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
#[non_exhaustive]
pub enum Action {
    /// Starts a process.
    #[non_exhaustive]
    Command {
        /// A line for the shell or, with `args`, the program.
        command: String,
        /// If present, even empty, the program starts with these and with no shell.
        args: Option<Vec<String>>,
        /// `bash` or `powershell`.
        shell: Option<String>,
    },
    /// Posts the payload to a server.
    #[non_exhaustive]
    Http {
        /// Where to post it.
        url: String,
        /// Further headers, whose values may name environment variables.
        #[serde(default)]
        headers: BTreeMap<String, String>,
        /// The variables that the headers may name.
        #[serde(default)]
        allowed_env_vars: Vec<String>,
    },
    /// Calls a tool of an MCP server.
    #[non_exhaustive]
    McpTool {
        /// The server's name.
        server: String,
        /// The tool's name.
        tool: String,
        /// The arguments, whose strings may name fields of the payload.
        #[serde(default)]
        input: Map<String, Value>,
    },
    /// Asks a model one question.
    #[non_exhaustive]
    Prompt {
        /// The question. `$ARGUMENTS` stands for the payload.
        prompt: String,
        /// The model to ask.
        model: Option<String>,
        /// Whether the turn goes on after the model objects.
        #[serde(default)]
        continue_on_block: bool,
    },
    /// Has an agent with tools look into it.
    #[non_exhaustive]
    Agent {
        /// The task. `$ARGUMENTS` stands for the payload.
        prompt: String,
        /// The agent's model.
        model: Option<String>,
    },
    /// A type that this version does not know.
    #[serde(other)]
    Unknown,
}

/// What a group's matcher selects. The host tests it against a name that depends on the event:
/// the tool's, the agent type, the source of the session.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector<'a> {
    /// No matcher, an empty one, or `*`.
    Everything,
    /// Exact names, in which letter case counts.
    Names(Vec<&'a str>),
    /// A JavaScript regex, which may match anywhere in the name.
    Regex(&'a str),
}

impl<'a> Selector<'a> {
    /// Reads a matcher as the host does.
    pub fn new(matcher: &'a str) -> Self {
        let plain = |c: char| c.is_ascii_alphanumeric() || "_- ,|".contains(c);
        if matches!(matcher, "" | "*") {
            Self::Everything
        } else if matcher.chars().all(plain) {
            let names = matcher.split([',', '|']).map(str::trim);
            Self::Names(names.filter(|name| !name.is_empty()).collect())
        } else {
            Self::Regex(matcher)
        }
    }

    /// Whether the name is selected. `None` for a regex, which this crate has no engine for.
    pub fn matches(&self, name: &str) -> Option<bool> {
        match self {
            Self::Everything => Some(true),
            Self::Names(names) => Some(names.contains(&name)),
            Self::Regex(_) => None,
        }
    }
}

fn well_formed<T: DeserializeOwned>(list: &Value) -> Vec<T> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(|item| T::deserialize(item).ok()).collect()
}

fn events<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, Vec<Group>>, D::Error> {
    let hooks = Value::deserialize(input)?;
    let events = hooks.as_object().into_iter().flatten();
    Ok(events
        .map(|(event, groups)| (event.clone(), well_formed(groups)))
        .collect())
}

fn handlers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Handler>, D::Error> {
    Ok(well_formed(&Value::deserialize(input)?))
}

fn flag<'de, D: Deserializer<'de>>(input: D) -> Result<Option<bool>, D::Error> {
    Ok(Value::deserialize(input)?.as_bool())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_every_type_and_leaves_out_what_is_malformed() {
        let file = json!({"model": "x", "disableAllHooks": "yes", "hooks": {"Odd": 1, "Stop": [
            {"type": "command", "command": "outside its group"},
            {"hooks": [
                {"type": "command", "command": "a", "args": [], "onFailure": "block", "async": true},
                {"type": "command"},
                {"type": "http", "url": "u", "allowedEnvVars": ["T"], "timeout": 5, "new": 1},
                {"type": "mcp_tool", "server": "s", "tool": "t", "if": "Bash(git *)"},
                {"type": "prompt", "prompt": "p", "continueOnBlock": true},
                {"type": "agent", "prompt": "p", "once": true},
                {"type": "wasm"},
            ]},
        ]}});
        let settings = Settings::parse(&format!("\u{feff}{file}")).unwrap();
        assert_eq!(settings.disable_all_hooks, None);
        let [group] = &settings.hooks["Stop"][..] else {
            panic!("{settings:?}")
        };
        let [command, http, mcp, prompt, agent, wasm] = &group.hooks[..] else {
            panic!("{group:?}")
        };
        assert!(command.blocks_on_failure() && command.background && agent.once);
        assert_eq!(http.timeout, Some(5.0));
        assert!(
            matches!(&http.action, Action::Http { allowed_env_vars: vars, .. } if vars == &["T"])
        );
        assert_eq!(mcp.condition.as_deref(), Some("Bash(git *)"));
        assert!(matches!(
            prompt.action,
            Action::Prompt {
                continue_on_block: true,
                ..
            }
        ));
        assert_eq!(wasm.action, Action::Unknown);
    }

    #[test]
    fn a_trailing_comma_is_an_error_with_its_line() {
        assert_eq!(Settings::parse("{\n\"hooks\": {},}").unwrap_err().line(), 2);
    }

    #[test]
    fn a_matcher_is_everything_or_exact_names_or_a_regex() {
        let cases = [
            ("", Some(true)),
            ("*", Some(true)),
            ("Write, Edit", Some(true)),
            ("Write|Edit", Some(true)),
            ("edit", Some(false)),
            ("Ed", Some(false)),
            ("Ed.*", None),
        ];
        for (matcher, expected) in cases {
            assert_eq!(
                Selector::new(matcher).matches("Edit"),
                expected,
                "{matcher}"
            );
        }
    }
}
