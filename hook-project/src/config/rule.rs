//! `[[rule]]`

use std::collections::BTreeMap;
use std::fmt;

use hook_core::Globs;
use serde::Deserialize;

use super::file::{Table, require, require_text};
use super::{Pattern, Wildcard};

/// A team's own rule. It applies to a call that meets every key that it has.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Its name in reasons and in the log.
    pub id: String,
    /// A program and its leading words.
    pub command: Option<String>,
    /// The files being written. Empty if the rule does not look at paths.
    #[serde(default)]
    pub files: Globs,
    /// The name of the tool.
    pub tool: Option<Wildcard>,
    /// A regex on the text being written.
    pub content: Option<Pattern>,
    /// The circumstances in which it applies.
    #[serde(default)]
    pub when: When,
    /// What happens on a match.
    pub decision: RuleDecision,
    /// What the agent is told.
    pub reason: String,
    /// What `hookctl test` tries.
    #[serde(default)]
    pub examples: Examples,
}

impl Table for Rule {
    fn check(&self) -> Result<(), String> {
        require_text("id", &self.id)?;
        require_text("reason", &self.reason)?;
        require_text("command", &self.command)?;
        require(
            self.command.is_some()
                || !self.files.is_empty()
                || self.tool.is_some()
                || self.content.is_some(),
            "the rule matches nothing; give it `command`, `files`, `tool` or `content`",
        )
    }
}

/// What a rule does to a call that it matches, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleDecision {
    /// Lets it through and tells the agent the reason.
    Note,
    /// Puts it to the person.
    Ask,
    /// Refuses it.
    Deny,
}

/// Examples that a rule must and must not match.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Those that it must match.
    #[serde(rename = "match")]
    pub matching: Vec<String>,
    /// Those that it must let pass.
    #[serde(rename = "pass")]
    pub passing: Vec<String>,
}

/// Conditions that must all hold. An empty one always does.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct When {
    /// The current branch is one of these.
    pub branch: Vec<Wildcard>,
    /// Each of these variables has such a value.
    pub env: BTreeMap<String, Wildcard>,
    /// The local day is one of these.
    pub days: Vec<Day>,
    /// The local time lies in this span.
    pub hours: Option<Hours>,
    /// The subagent's type is one of these.
    pub agent: Vec<Wildcard>,
}

/// A day of the week. As a number it counts from 0 for Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// A span of the day such as `15:00-24:00`, without its end. `22:00-06:00` runs over midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Hours {
    from: u16,
    until: u16,
}

impl Hours {
    /// Whether it holds the time that is this many minutes after midnight.
    pub fn contains(self, minute_of_day: u16) -> bool {
        if self.from < self.until {
            (self.from..self.until).contains(&minute_of_day)
        } else {
            !(self.until..self.from).contains(&minute_of_day)
        }
    }
}

impl TryFrom<String> for Hours {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let minutes = |time: &str| {
            let (hour, minute) = time.trim().split_once(':')?;
            let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
            Some(u16::from(hour) * 60 + u16::from(minute))
                .filter(|total| minute < 60 && *total <= 24 * 60)
        };
        text.split_once('-')
            .and_then(|(from, until)| {
                Some(Self {
                    from: minutes(from)?,
                    until: minutes(until)?,
                })
            })
            .filter(|hours| hours.from != hours.until)
            .ok_or_else(|| format!("`{text}` is not a span of the day; write it as `15:00-24:00`"))
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, until } = self;
        write!(
            formatter,
            "{:02}:{:02}-{:02}:{:02}",
            from / 60,
            from % 60,
            until / 60,
            until % 60
        )
    }
}
