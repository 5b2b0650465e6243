//! `[[rule]]`

use hook_core::Globs;
use serde::Deserialize;

use super::file::{Table, require, require_text};
use super::words::fixed_word;
use super::{Pattern, When, Wildcard};

/// A team's own rule. It applies to a call that meets every key that it has.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("anyOf" = [
    { "required": ["command"] }, { "required": ["files"] },
    { "required": ["tool"] }, { "required": ["content"] },
])))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Its name in reasons and in the log.
    pub id: String,
    /// A program and its leading words, such as `git push`. A program with a `/` is that path.
    pub command: Option<String>,
    /// Globs of the files being written, moved or deleted.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub files: Globs,
    /// What must happen to a file. One that is in no commit is being created. The default is all.
    pub change: Option<Vec<ChangeKind>>,
    /// The name of the tool, such as `mcp__db__*`.
    pub tool: Option<Wildcard>,
    /// A regex on the text being added, or on a command's arguments.
    pub content: Option<Pattern>,
    /// A regex that lets the call pass. Without `content`, it sees a file's whole text.
    pub unless: Option<Pattern>,
    /// The circumstances in which it applies.
    #[serde(default)]
    pub when: When,
    /// What happens on a match.
    pub decision: RuleDecision,
    /// What the agent is told. Say what to do instead.
    pub reason: String,
    /// What `hookctl test` tries.
    #[serde(default)]
    pub examples: Examples,
}

impl Rule {
    /// Whether it looks at text, through `content` or `unless`.
    pub fn is_about_text(&self) -> bool {
        self.content.is_some() || self.unless.is_some()
    }
}

impl Table for Rule {
    fn check(&self) -> Result<(), String> {
        require_text("id", &self.id)?;
        require_text("reason", &self.reason)?;
        require_text("command", &self.command)?;
        let has_files = !self.files.is_empty();
        require(
            self.command.is_some() || has_files || self.tool.is_some() || self.content.is_some(),
            "the rule matches nothing; give it `command`, `files`, `tool` or `content`",
        )?;
        require(
            self.unless
                .as_ref()
                .is_none_or(|it| !it.as_str().is_empty()),
            "`unless` is empty, and so would let every call pass",
        )?;
        require(
            self.change.as_ref().is_none_or(|kinds| !kinds.is_empty()),
            "`change` is empty; leave it out to mean every change",
        )?;
        let sees_files = has_files || self.command.is_none() && self.tool.is_none();
        require(
            self.change.is_none() || sees_files,
            "`change` needs `files`; write [\"*\"] for every file",
        )
    }
}

/// What a rule does to a call that it matches, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Self", rename_all = "lowercase")]
pub enum RuleDecision {
    /// Lets it through, records it in the log and tells nobody.
    Log,
    /// Lets it through and tells the agent the reason.
    Note,
    /// Puts it to the person.
    Ask,
    /// Refuses it.
    Deny,
}

fixed_word!(RuleDecision);

impl RuleDecision {
    /// Whether a call that it matches is held up.
    pub fn stops(self) -> bool {
        self >= Self::Ask
    }
}

/// What a change does to a file, as the last commit sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Self", rename_all = "lowercase")]
pub enum ChangeKind {
    /// A file that is in no commit is written, for the first time or again.
    Create,
    /// A committed file is written.
    Edit,
    /// A committed file is deleted or moved away.
    Delete,
}

fixed_word!(ChangeKind);

/// Examples that a rule must and must not match.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Those that it must match.
    #[serde(rename = "match")]
    pub matching: Vec<String>,
    /// Those that it must let pass.
    #[serde(rename = "pass")]
    pub passing: Vec<String>,
}
