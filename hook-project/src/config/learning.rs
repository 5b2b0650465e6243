//! `[learning]`

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::{Table, require, require_text};

/// One file's `[learning]`.
#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LearningTable {
    /// Whether sessions are observed and the worker runs, which spends tokens. The default is false.
    enabled: Option<bool>,
    /// The worker's model. The default is `haiku`.
    model: Option<String>,
    /// How many new sessions start the worker. The default is 3.
    min_sessions: Option<NonZeroU32>,
    /// How many hours lie between two runs at least. The default is 4.
    #[cfg_attr(test, schemars(range(min = 0, max = 1_000_000)))]
    min_hours: Option<f64>,
    /// What one run may cost, in US dollars. The default is 0.25.
    #[cfg_attr(test, schemars(extend("exclusiveMinimum" = 0)))]
    max_cost_usd: Option<f64>,
    /// How many seconds one run may take. The default is 180.
    timeout: Option<NonZeroU32>,
    /// How many days observations are kept. The default is 30.
    keep_days: Option<NonZeroU32>,
}

impl LearningTable {
    /// Whether all that it says is `enabled = false`, which needs nobody's consent.
    pub fn only_switches_off(&self) -> bool {
        let off = Self {
            enabled: Some(false),
            ..Self::default()
        };
        *self == off
    }
}

impl Table for LearningTable {
    fn check(&self) -> Result<(), String> {
        require_text("model", &self.model)?;
        require(
            self.min_hours
                .is_none_or(|hours| (0.0..=1e6).contains(&hours)),
            "`min_hours` must be from 0 to 1,000,000",
        )?;
        require(
            self.max_cost_usd
                .is_none_or(|cost| cost.is_finite() && cost > 0.0),
            "`max_cost_usd` must be more than 0",
        )
    }
}

/// The learning settings that apply. For each key, the last file that has it wins.
#[derive(Clone, Debug, PartialEq)]
pub struct LearningSettings {
    /// Whether sessions are observed and the worker runs.
    pub enabled: bool,
    /// The worker's model.
    pub model: String,
    /// How many new sessions start the worker.
    pub min_sessions: u32,
    /// How many hours lie between two runs at least.
    pub min_hours: f64,
    /// What one run may cost.
    pub max_cost_usd: f64,
    /// How long one run may take.
    pub timeout: Duration,
    /// How many days observations are kept.
    pub keep_days: u32,
}

impl Default for LearningSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            model: "haiku".into(),
            min_sessions: 3,
            min_hours: 4.0,
            max_cost_usd: 0.25,
            timeout: Duration::from_secs(180),
            keep_days: 30,
        }
    }
}

impl LearningSettings {
    /// Lays the tables over the defaults, in order.
    pub fn from_tables<'a>(tables: impl IntoIterator<Item = &'a LearningTable>) -> Self {
        tables
            .into_iter()
            .fold(Self::default(), |earlier, table| Self {
                enabled: table.enabled.unwrap_or(earlier.enabled),
                model: table.model.clone().unwrap_or(earlier.model),
                min_sessions: table
                    .min_sessions
                    .map_or(earlier.min_sessions, NonZeroU32::get),
                min_hours: table.min_hours.unwrap_or(earlier.min_hours),
                max_cost_usd: table.max_cost_usd.unwrap_or(earlier.max_cost_usd),
                timeout: table.timeout.map_or(earlier.timeout, |seconds| {
                    Duration::from_secs(seconds.get().into())
                }),
                keep_days: table.keep_days.map_or(earlier.keep_days, NonZeroU32::get),
            })
    }
}
