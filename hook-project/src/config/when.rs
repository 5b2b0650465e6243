//! A rule's `when`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Wildcard;
use super::words::fixed_word;

/// Conditions that must all hold. An empty one always does.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct When {
    /// The current branch is one of these. `*` stands for any text, and `!` excepts a name.
    pub branch: Vec<Wildcard>,
    /// Each of these variables has such a value, or with `!` does not have it.
    pub env: BTreeMap<String, Wildcard>,
    /// The local day is one of these. `!` excepts a day.
    #[serde(deserialize_with = "days")]
    #[cfg_attr(
        test,
        schemars(
            with = "Vec<String>",
            inner(pattern("^!?(mon|tue|wed|thu|fri|sat|sun)$"))
        )
    )]
    pub days: Vec<Day>,
    /// The local time lies in this span, such as `15:00-24:00`. It may run over midnight.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub hours: Option<Hours>,
    /// The subagent's type is one of these. `*` stands for any text, and `!` excepts a name.
    pub agent: Vec<Wildcard>,
}

impl When {
    /// Fails if a list takes back every name that it gives.
    pub(super) fn require_a_match(&self) -> Result<(), String> {
        for (key, list) in [("branch", &self.branch), ("agent", &self.agent)] {
            let excepted = || list.iter().filter_map(|it| it.0.strip_prefix('!'));
            let is_excepted = |name: &Wildcard| excepted().any(|it| Wildcard::covers(it, &name.0));
            let mut named = list.iter().filter(|it| !it.0.starts_with('!')).peekable();
            if named.peek().is_some() && named.all(is_excepted) {
                return Err(format!("`{key}` excepts every name that it gives"));
            }
        }
        Ok(())
    }
}

/// A day of the week. As a number it counts from 0 for Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(remote = "Self", rename_all = "lowercase")]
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

fixed_word!(Day);

/// The days that a list leaves once its exceptions are taken out.
fn days<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Day>, D::Error> {
    use Day::*;
    let (mut days, mut excepted) = (Vec::new(), Vec::new());
    for word in Vec::<String>::deserialize(list)? {
        match word.strip_prefix('!') {
            Some(day) => excepted.push(Day::from_word::<D::Error>(day)?),
            None => days.push(Day::from_word::<D::Error>(&word)?),
        }
    }
    if excepted.is_empty() {
        return Ok(days);
    }
    if days.is_empty() {
        days = vec![Mon, Tue, Wed, Thu, Fri, Sat, Sun];
    }
    days.retain(|day| !excepted.contains(day));
    match days.is_empty() {
        true => Err(D::Error::custom("`days` excepts every day that it names")),
        false => Ok(days),
    }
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
