//! A model of the list of skills that the host sends with every request.

use std::num::NonZeroUsize;

use hook_policies::catalog::{Catalog, Override, Skill, Source};
use hook_project::settings::read_json;
use hook_project::{Project, excerpt};
use serde::Serialize;
use serde_json::Value;

const DEFAULT_FRACTION: f64 = 0.01;
const DEFAULT_ENTRY_LIMIT: usize = 1536;
/// The skills that version 2.1.358 brings along. They never lose their descriptions.
const BUNDLED: Bundled = Bundled {
    names: 209,
    descriptions: &[1436, 690, 228, 1060, 176, 163, 336, 1172, 230, 361, 255],
};
/// The one that `disableBundledSkills` leaves.
const BUNDLED_WHEN_DISABLED: Bundled = Bundled {
    names: 20,
    descriptions: &[255],
};
/// The models with a window up to this size have the older tokenizer, with longer tokens.
const SMALL_WINDOW: usize = 200_000;
const WEEK_MS: f64 = 7.0 * 24.0 * 3600.0 * 1000.0;

/// Lengths in characters.
struct Bundled {
    names: usize,
    descriptions: &'static [usize],
}

/// The room that there is, in characters.
#[derive(Clone, Copy, Serialize)]
pub struct Budget {
    pub window_tokens: usize,
    pub fraction: f64,
    pub chars: usize,
    pub bundled_chars: usize,
    pub entry_limit_chars: usize,
}

/// What the model sees of one skill at the start of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    Whole,
    /// The description is cut at the limit for one entry.
    Cut,
    /// The description is left out, for want of room.
    Dropped,
    /// The description is left out by `skillOverrides`.
    NameOnly,
    /// Nothing, until the agent touches certain files.
    Later,
    Hidden,
}

#[derive(Clone, Copy, Serialize)]
pub struct Entry {
    pub shown: Shown,
    /// The characters that it takes if there is room, with its line break.
    pub chars: usize,
    /// The length of `description` and `when_to_use` together, before any cut.
    pub description_chars: usize,
    #[serde(skip)]
    name_chars: usize,
}

impl Entry {
    fn is_listed(&self) -> bool {
        !matches!(self.shown, Shown::Later | Shown::Hidden)
    }

    /// What it adds to the listing at the start of a session if there is room.
    pub fn wanted(&self) -> usize {
        if self.is_listed() { self.chars } else { 0 }
    }
}

impl Budget {
    pub fn new(project: &Project, catalog: &Catalog, window: NonZeroUsize) -> Self {
        let settings = &catalog.settings;
        let variable = |name| {
            let in_settings = settings.entry("env", name).and_then(Value::as_str);
            (in_settings.map(str::to_owned)).or_else(|| project.environment().variable(name))
        };
        let number = |key| {
            settings
                .get(key)
                .and_then(Value::as_f64)
                .filter(|n| *n > 0.0)
        };
        let fraction = number("skillListingBudgetFraction").unwrap_or(DEFAULT_FRACTION);
        let chars_per_token = if window.get() <= SMALL_WINDOW {
            4.0
        } else {
            3.0
        };
        let fixed = variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|text| text.parse().ok());
        let no_bundled = settings.get("disableBundledSkills") == Some(&Value::Bool(true))
            || variable("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS").is_some_and(|value| value == "1");
        let bundled = if no_bundled {
            BUNDLED_WHEN_DISABLED
        } else {
            BUNDLED
        };
        let descriptions = bundled.descriptions.iter();
        let limit =
            number("skillListingMaxDescChars").map_or(DEFAULT_ENTRY_LIMIT, |it| it as usize);
        Self {
            window_tokens: window.get(),
            fraction,
            chars: fixed.unwrap_or((window.get() as f64 * chars_per_token * fraction) as usize),
            bundled_chars: bundled.names + descriptions.map(|it| limit.min(*it)).sum::<usize>(),
            entry_limit_chars: limit,
        }
    }
}

/// One entry for each skill of the catalog, in its order.
pub fn model(project: &Project, catalog: &Catalog, budget: Budget) -> Vec<Entry> {
    let environment = project.environment();
    let beside_settings = environment.config_dir().join(".claude.json");
    let host_state = read_json(&match beside_settings.is_file() {
        true => beside_settings,
        false => environment.home().join(".claude.json"),
    });
    let now_ms = jiff::Timestamp::now().as_millisecond() as f64;
    let skills = catalog.skills.iter();
    let (mut entries, scores): (Vec<_>, Vec<_>) = skills
        .map(|skill| {
            let usage = &host_state["skillUsage"][&skill.name];
            (entry(skill, budget.entry_limit_chars), score(usage, now_ms))
        })
        .unzip();
    drop_what_does_not_fit(&mut entries, &scores, budget);
    entries
}

fn entry(skill: &Skill, limit: usize) -> Entry {
    let when = skill.front.text("when_to_use");
    let undescribed = skill.front.text("description").is_none() && when.is_none();
    let mut description = skill.description().trim().to_owned();
    description.extend(when.map(|when| format!(" - {when}")));
    let description_chars = excerpt::length(&description);
    let alias = skill.alias().map(|alias| format!(" ({alias})"));
    let name_chars = excerpt::length(&format!("- {}{}\n", skill.name, alias.unwrap_or_default()));

    let shown = if skill.is_hidden_from_model()
        || (undescribed && matches!(skill.source, Source::Plugin(_)))
    {
        Shown::Hidden
    } else if skill.is_conditional() {
        Shown::Later
    } else if skill.overridden == Some(Override::NameOnly) {
        Shown::NameOnly
    } else if description_chars > limit {
        Shown::Cut
    } else {
        Shown::Whole
    };
    let chars = match shown {
        Shown::Hidden => 0,
        Shown::NameOnly => name_chars,
        _ => name_chars + ": ".len() + description_chars.min(limit),
    };
    Entry {
        shown,
        chars,
        description_chars,
        name_chars,
    }
}

/// A use counts half as much after a week, and never less than a tenth.
fn score(usage: &Value, now_ms: f64) -> f64 {
    let number = |key| usage[key].as_f64().unwrap_or(0.0);
    let weeks = (now_ms - number("lastUsedAt")) / WEEK_MS;
    number("usageCount") * 0.5_f64.powf(weeks).max(0.1)
}

/// Every name stays. Descriptions are added from the most used down, each if it still fits.
fn drop_what_does_not_fit(entries: &mut [Entry], scores: &[f64], budget: Budget) {
    let mut listed: Vec<_> = entries.iter_mut().zip(scores).collect();
    listed.retain(|(entry, _)| entry.is_listed());
    listed.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let names: usize = listed.iter().map(|(entry, _)| entry.name_chars).sum();
    let mut room = budget.chars.saturating_sub(budget.bundled_chars + names);
    for (entry, _) in listed {
        match room.checked_sub(entry.chars - entry.name_chars) {
            Some(left) => room = left,
            None => entry.shown = Shown::Dropped,
        }
    }
}
