//! The values that the host accepts in settings.

use std::fmt;

use serde_json::Value;

use super::document::Document;
use crate::finding::Finding;

/// The settings that people commonly write. One wrong value makes the host drop the whole file.
const SETTINGS: &[(&str, Shape)] = &[
    ("/alwaysThinkingEnabled", Shape::Flag),
    ("/apiKeyHelper", Shape::Text),
    ("/cleanupPeriodDays", Shape::Positive),
    ("/disableAllHooks", Shape::Flag),
    ("/enableAllProjectMcpServers", Shape::Flag),
    ("/enabledPlugins", Shape::Object),
    ("/env", Shape::Object),
    ("/includeCoAuthoredBy", Shape::Flag),
    ("/model", Shape::Text),
    ("/outputStyle", Shape::Text),
    ("/permissions", Shape::Object),
    ("/permissions/additionalDirectories", Shape::List),
    ("/permissions/allow", Shape::List),
    ("/permissions/ask", Shape::List),
    (
        "/permissions/defaultMode",
        Shape::Word(&[
            "default",
            "manual",
            "acceptEdits",
            "plan",
            "auto",
            "dontAsk",
            "bypassPermissions",
        ]),
    ),
    ("/permissions/deny", Shape::List),
    ("/sandbox", Shape::Object),
    ("/statusLine", Shape::Object),
];

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Url,
    Flag,
    Positive,
    List,
    Object,
    Word(&'static [&'static str]),
}

impl Shape {
    pub fn fits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Url => value.as_str().is_some_and(|url| url.contains(':')),
            Self::Flag => value.is_boolean(),
            Self::Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
            Self::Word(words) => words.iter().any(|word| value == word),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "a string",
            Self::Url => "a whole URL",
            Self::Flag => "true or false, without quotes",
            Self::Positive => "a number above 0, without quotes",
            Self::List => "a list",
            Self::Object => "an object",
            Self::Word(words) => return write!(f, "one of {}", words.join(", ")),
        })
    }
}

/// The settings other than hooks for which the host ignores the file.
pub fn bad_settings(document: &Document) -> Vec<Finding> {
    let bad = SETTINGS.iter().filter(|(pointer, shape)| {
        document
            .value
            .pointer(pointer)
            .is_some_and(|value| !shape.fits(value))
    });
    let describe = |(pointer, shape): &(&str, Shape)| {
        let name = pointer[1..].replace('/', ".");
        Finding::fault(
            "bad-setting",
            document.place(pointer),
            format!("`{name}` has a value that the host refuses"),
        )
        .effect("The host ignores the whole file, with its hooks and permissions.")
        .fix(format!("Make it {shape}."))
    };
    bad.map(describe).collect()
}
