//! Judges changes that have already happened, by the `[[rule]]`s on files and by `read_only`.

use std::fmt;
use std::path::{Path, PathBuf};

use hook_project::config::{ConfigError, Entry, Origin, Rule};
use hook_project::{Project, paths};

use super::read_only::READ_ONLY;
use super::team::added::Rewrite;
use super::team::change;
use super::team::when::Setting;
use crate::Verdict;
use crate::call::git::Questions;

/// For one rule in one file.
const MOST_LINES: usize = 20;

/// One file before and after a change.
#[derive(Clone, Copy, Debug)]
pub struct FileChange<'a> {
    /// The file, absolute or from the working directory.
    pub path: &'a Path,
    /// `None` if there was no such file.
    pub old: Option<&'a [u8]>,
    /// `None` if it is gone.
    pub new: Option<&'a [u8]>,
    /// Whether it was in a commit. With `None`, git is asked if a rule's `change` hangs on it.
    pub is_committed: Option<bool>,
}

/// A rule that a finished change breaks. Displays as `[id] path:line: reason`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The rule's id.
    pub rule: String,
    /// What the rule would have done to the call.
    pub verdict: Verdict,
    /// The file, from the project's root.
    pub path: PathBuf,
    /// The added line that `content` matches, counted from 1.
    pub line: Option<usize>,
    /// Whether the rule objects to the text, which the agent can mend. Otherwise it objects to any
    /// change of the file, and a generator may have had every right to make this one.
    pub is_about_text: bool,
    /// What is wrong, and what to do instead.
    pub reason: String,
    /// The table that asks for this.
    pub origin: Origin,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.rule, paths::with_slashes(&self.path))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.reason)
    }
}

/// Whether [`judge_changes`] can find anything in this project, so that files are worth loading.
pub fn has_change_rules(project: &Project) -> bool {
    let mut tables = project.config().guard.tables.iter();
    file_rules(project).next().is_some() || tables.any(|table| !table.read_only.is_empty())
}

/// The rules that these changes break, however they were made. `agent` is the subagent's type.
///
/// `content` holds only for what a change adds. A rule with `command` or `tool` is about a call, and
/// so is left out, as is one whose regex does not compile. Nothing is logged.
///
/// ```
/// use hook_guard::{FileChange, judge_changes};
/// use hook_project::testing::Scratch;
///
/// let scratch = Scratch::with_config(
///     "[[rule]]\nid = 'no-noqa'\ncontent = 'noqa'\ndecision = 'deny'\nreason = 'Fix it.'",
/// );
/// let change = FileChange {
///     path: "app.py".as_ref(),
///     old: Some(b"x = 1  # noqa\n"),
///     new: Some(b"x = 2  # noqa\ny = 3  # noqa\n"),
///     is_committed: Some(true),
/// };
/// let breaches = judge_changes(&scratch.project(), None, &[change]);
/// assert_eq!(breaches.len(), 1);
/// assert_eq!(breaches[0].to_string(), "[no-noqa] app.py:2: Fix it.");
/// ```
pub fn judge_changes(
    project: &Project,
    agent: Option<&str>,
    changes: &[FileChange],
) -> Vec<Breach> {
    let (mut breaches, git) = (Vec::new(), Questions::default());
    let settings = &project.config().guard;
    for change in changes.iter().filter(|change| change.old != change.new) {
        let absolute = project.cwd().join(change.path);
        let Some(path) = project.relative(&absolute) else {
            continue;
        };
        let protection = settings.read_only(&path);
        if let Some(origin) = protection.filter(|it| !settings.disables_for(READ_ONLY.id, it)) {
            breaches.push(Breach {
                rule: READ_ONLY.id.to_owned(),
                verdict: READ_ONLY.verdict_under(settings, Some(origin)),
                path: path.clone(),
                line: None,
                is_about_text: false,
                reason: "`read_only` in hooks.toml protects this file.".to_owned(),
                origin: origin.clone(),
            });
        }
        let is_committed = || {
            let asked = || change::is_committed(&git, &absolute, true);
            change.old.is_some() && change.is_committed.unwrap_or_else(asked)
        };
        let is_text = |bytes: &&[u8]| !bytes.contains(&0);
        let old = String::from_utf8_lossy(change.old.unwrap_or_default());
        let new = change.new.filter(is_text).map(String::from_utf8_lossy);
        let rewrite = new.as_ref().map(|new| Rewrite::new(&old, new));
        let setting = Setting::of_file(project, agent, &absolute);
        for rule in file_rules(project).filter(|it| it.files.is_empty() || it.files.is_match(&path))
        {
            let lines = offences(rule, rewrite.as_ref()).unwrap_or_default();
            if lines.is_empty()
                || !setting.meets(&rule.when)
                || !change::covers(rule, change.new.is_none(), is_committed)
            {
                continue;
            }
            breaches.extend(lines.into_iter().take(MOST_LINES).map(|line| Breach {
                rule: rule.id.clone(),
                verdict: rule.decision.into(),
                path: path.clone(),
                line,
                is_about_text: rule.is_about_text(),
                reason: rule.reason.clone(),
                origin: rule.origin.clone(),
            }));
        }
    }
    for breach in &mut breaches {
        if settings.is_strict() && breach.verdict == Verdict::Ask {
            breach.verdict = Verdict::Deny;
        }
    }
    breaches
}

fn file_rules(project: &Project) -> impl Iterator<Item = &Entry<Rule>> {
    let rules = project.config().rules.iter();
    rules.filter(|rule| rule.command.is_none() && rule.tool.is_none())
}

/// Each offending line, or one `None` if the file offends as a whole.
fn offences(rule: &Entry<Rule>, text: Option<&Rewrite>) -> Result<Vec<Option<usize>>, ConfigError> {
    let is_whole = match (text, &rule.content, &rule.unless) {
        (Some(text), Some(content), _) => {
            let lines = text.offending_lines(rule, content)?;
            return Ok(lines.into_iter().map(Some).collect());
        }
        (Some(text), None, Some(unless)) => !rule.matches_text(unless, text.new_text())?,
        _ => !rule.is_about_text(),
    };
    Ok(Vec::from_iter(is_whole.then_some(None)))
}
