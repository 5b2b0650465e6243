//! The two ways in which `hooks.toml` matches text that is not a path.

use std::fmt;
use std::sync::OnceLock;

use regex_automata::meta;
use regex_lite::{Regex, RegexBuilder};
use serde::Deserialize;

/// From this many bytes on, the faster search pays for its longer compilation.
const LONG_TEXT: usize = 4096;

/// A regex that is compiled on first use. Match it through [`super::Entry::matches_text`].
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex_lite::Error>>,
    #[serde(skip)]
    fast: OnceLock<Option<meta::Regex>>,
}

impl Pattern {
    /// The regex as written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub(super) fn compiled(&self) -> Result<&Regex, &regex_lite::Error> {
        self.compiled
            .get_or_init(|| RegexBuilder::new(&self.source).crlf(true).build())
            .as_ref()
    }

    /// The engine for long texts, if this text is worth it or it is compiled already.
    pub(super) fn for_long(&self, text: &str) -> Option<&meta::Regex> {
        match text.len() < LONG_TEXT {
            true => self.fast.get()?.as_ref(),
            false => (self
                .fast
                .get_or_init(|| super::long_text::compile(&self.source)))
            .as_ref(),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}

/// A whole name in which `*` stands for any text: a branch, a tool, an agent or a value.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Wildcard(pub String);

impl Wildcard {
    /// Whether it covers all of `name`.
    pub fn matches(&self, name: &str) -> bool {
        Self::covers(&self.0, name)
    }

    /// As [`Self::matches`], for a wildcard that is plain text.
    pub fn covers(wildcard: &str, name: &str) -> bool {
        let Some((first, others)) = wildcard.split_once('*') else {
            return wildcard == name;
        };
        let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
        let between = name
            .strip_prefix(first)
            .and_then(|rest| rest.strip_suffix(last));
        between.is_some_and(|between| {
            middle
                .split('*')
                .try_fold(between, |rest, part| Some(rest.split_once(part)?.1))
                .is_some()
        })
    }
}

impl fmt::Display for Wildcard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The name that a subagent's type also goes by: `blog:Post-Writer` is `post-writer`.
pub fn agent_name(agent_type: &str) -> String {
    let name = agent_type.rsplit(':').next().unwrap_or_default();
    name.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_covers_the_whole_name() {
        for (wildcard, name, expected) in [
            ("main", "main", true),
            ("main", "fix/main", false),
            ("release/*", "release/1/2", true),
            ("mcp__*__drop*", "mcp__db__drop_table", true),
            ("a*a", "a", false),
            ("*", "", true),
        ] {
            assert_eq!(
                Wildcard(wildcard.into()).matches(name),
                expected,
                "{wildcard} {name}"
            );
        }
    }
}
