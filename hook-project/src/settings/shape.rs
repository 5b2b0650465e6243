//! The kinds of value that the host asks for in settings.

use std::fmt;

use serde_json::Value;

/// A kind of value. It displays as what to write, such as "a list".
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    Text,
    /// A text that is not empty.
    Filled,
    Url,
    Flag,
    /// A flag, or the list that stands for `true`.
    Switch,
    Number,
    Positive,
    Count,
    /// A whole number from 0 up, written without a decimal point.
    Integer,
    Fraction,
    List,
    Object,
    Word(&'static [&'static str]),
}

impl Shape {
    /// Whether the host accepts this value.
    pub fn fits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Filled => value.as_str().is_some_and(|text| !text.is_empty()),
            Self::Integer => value.is_u64(),
            Self::Url => value.as_str().is_some_and(|url| url.contains(':')),
            Self::Flag => value.is_boolean(),
            Self::Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Self::Switch => value.is_boolean() || value.is_array(),
            Self::Number => value.is_number(),
            Self::Count => value
                .as_f64()
                .is_some_and(|number| number >= 1.0 && number.fract() == 0.0),
            Self::Fraction => value
                .as_f64()
                .is_some_and(|number| (0.0..=1.0).contains(&number)),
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
            Self::Filled => "a string that is not empty",
            Self::Integer => "a whole number, without quotes or a decimal point",
            Self::Url => "a whole URL",
            Self::Flag | Self::Switch => "true or false, without quotes",
            Self::Positive => "a number above 0, without quotes",
            Self::Number => "a number, without quotes",
            Self::Count => "a whole number above 0, without quotes",
            Self::Fraction => "a number from 0 to 1, without quotes",
            Self::List => "a list",
            Self::Object => "an object",
            Self::Word([word]) => return write!(f, "\"{word}\""),
            Self::Word(words) => return write!(f, "one of {}", words.join(", ")),
        })
    }
}
