//! One skill: its names, its description, and who can load it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::front_matter::FrontMatter;
use super::settings::HostSettings;

/// The longest description that the host makes up from a skill's first line.
const MADE_UP_DESCRIPTION: usize = 100;

/// A skill or a custom command, which the host treats alike.
#[derive(Clone, Debug)]
pub struct Skill {
    /// What the `Skill` tool calls it: its folder's name, after `plugin:` if it is a plugin's.
    pub name: String,
    /// Its `SKILL.md`, or a command's Markdown file.
    pub file: PathBuf,
    /// Where it comes from.
    pub source: Source,
    /// The content of that file.
    pub front: FrontMatter,
    /// What `skillOverrides` says of it.
    pub overridden: Option<Override>,
    /// Whether `permissions.deny` keeps the `Skill` tool from loading it.
    pub denied: bool,
}

/// Where a skill comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The machine's administrator.
    Managed,
    /// `~/.claude`
    User,
    /// The project's `.claude`.
    Project,
    /// The `.claude` of this subfolder. The host finds it once the agent touches a file there.
    Nested(String),
    /// The plugin of this name.
    Plugin(String),
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Managed => "managed",
            Self::User => "user",
            Self::Project => "project",
            Self::Nested(_) => "nested",
            Self::Plugin(_) => "plugin",
        })
    }
}

/// The values of `skillOverrides` other than `on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Override {
    /// Listed without its description.
    NameOnly,
    /// Hidden from the model.
    UserInvocableOnly,
    /// Hidden from everyone.
    Off,
}

impl Skill {
    /// `None` if the file cannot be read.
    pub(crate) fn read(
        name: String,
        file: PathBuf,
        source: Source,
        settings: &HostSettings,
    ) -> Option<Self> {
        let front = file.is_file().then(|| FrontMatter::read(&file))?.ok()?;
        let overridden = match settings
            .entry("skillOverrides", &name)
            .and_then(|v| v.as_str())
        {
            _ if matches!(source, Source::Plugin(_)) => None,
            Some("name-only") => Some(Override::NameOnly),
            Some("user-invocable-only") => Some(Override::UserInvocableOnly),
            Some("off") => Some(Override::Off),
            _ => None,
        };
        Some(Self {
            denied: settings.denials().any(|rule| denies(rule, &name)),
            name,
            file,
            source,
            front,
            overridden,
        })
    }

    /// The folder that the skill's own relative paths start from.
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Whether it is a single file in a `commands` folder.
    pub fn is_command(&self) -> bool {
        !self.file.ends_with("SKILL.md")
    }

    /// The other name that it answers to, if its `name` field differs from its folder.
    pub fn alias(&self) -> Option<String> {
        let written = self.front.text("name").filter(|_| !self.is_command())?;
        let alias = match &self.source {
            Source::Plugin(plugin) => format!("{plugin}:{written}"),
            _ => written,
        };
        let is_own = self.name == alias || self.name.ends_with(&format!(":{alias}"));
        (!is_own && !alias.contains(char::is_whitespace)).then_some(alias)
    }

    /// Its `description`, or else the first line of its body.
    pub fn description(&self) -> String {
        self.front.text("description").unwrap_or_else(|| {
            let mut lines = self.front.body().lines().map(str::trim);
            let first = lines.find(|line| !line.is_empty()).unwrap_or("Skill");
            let first = first.trim_start_matches('#').trim_start();
            if first.chars().count() <= MADE_UP_DESCRIPTION {
                return first.to_owned();
            }
            let kept = first.chars().take(MADE_UP_DESCRIPTION - 3);
            kept.chain("...".chars()).collect()
        })
    }

    /// What keeps the model from loading it, if anything does.
    pub fn barred_from_model(&self) -> Option<&'static str> {
        let denial = self.denied.then_some("`permissions.deny` blocks it");
        self.hidden_by().or(denial)
    }

    /// Whether it is left out of the model's list of skills. A denied one is not.
    pub fn is_hidden_from_model(&self) -> bool {
        self.hidden_by().is_some()
    }

    fn hidden_by(&self) -> Option<&'static str> {
        match self.overridden {
            Some(Override::Off) => Some("`skillOverrides` sets it to `off`"),
            Some(Override::UserInvocableOnly) => {
                Some("`skillOverrides` sets it to `user-invocable-only`")
            }
            _ => (self.front.switch("disable-model-invocation") == Some(true))
                .then_some("it has `disable-model-invocation: true`"),
        }
    }

    /// Whether a person can load it with a slash command.
    pub fn is_user_invocable(&self) -> bool {
        // A value that is no switch at all counts as "no" here.
        let allowed = self.front.get("user-invocable").is_none()
            || self.front.switch("user-invocable") == Some(true);
        allowed && self.overridden != Some(Override::Off)
    }

    /// Whether the host hides it until the agent has touched certain files.
    pub fn is_conditional(&self) -> bool {
        matches!(self.source, Source::Nested(_))
            || self.front.list("paths").iter().any(|glob| glob != "**")
    }

    /// Whether it runs in a subagent of its own.
    pub fn forks(&self) -> bool {
        self.front.text("context").as_deref() == Some("fork")
    }
}

/// Whether a rule such as `Skill`, `Skill(name)` or `Skill(name *)` covers the skill.
fn denies(rule: &str, name: &str) -> bool {
    let inner = rule
        .strip_prefix("Skill(")
        .and_then(|rest| rest.strip_suffix(')'));
    let Some(inner) = inner.map(|inner| inner.trim_start_matches('/')) else {
        return rule == "Skill";
    };
    match inner.strip_suffix('*') {
        Some(start) => name.starts_with(start) || name == start.trim_end_matches([':', ' ']),
        None => name == inner,
    }
}
