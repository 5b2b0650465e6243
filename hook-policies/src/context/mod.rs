//! `[[context]]`: text for the agent, when a session starts or a prompt matches.

use std::path::Path;
use std::time::Duration;
use std::{panic, thread};

use hook_core::event::{self, EventKind, SessionStart, UserPromptSubmit};
use hook_core::{Answer, Event, Policy, Result, TEXT_LIMIT, can};
use hook_project::config::{ConfigError, ContextEntry, Entry, SessionSource};
use hook_project::process::{Ending, Process};
use hook_project::{Environment, Project, excerpt, notice, paths};

use crate::context_budget;

/// More than the host takes, even if every character has four bytes.
const MOST_BYTES: usize = 4 * TEXT_LIMIT + 4;
const SEPARATOR: &str = "\n\n";
const CUT_MARK: &str = "\n[the rest was cut to fit]";

/// The host ends a hook after 600 s at a start and 30 s at a prompt, and every entry is then lost.
const AT_START: Duration = Duration::from_secs(540);
const AT_PROMPT: Duration = Duration::from_secs(25);

/// Gives the agent the `[[context]]` entries for a session's start, or for a prompt.
///
/// Entries that do not fit into the host's 10,000 characters together are cut visibly, the longest
/// first. One that fails is reported to the person and does not hold up the others.
///
/// ```no_run
/// use hook_core::{Hook, event::SessionStart};
/// use hook_policies::Context;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<SessionStart>::new().with(Context::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub(crate) environment: Environment,
}

impl Context {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    /// The entries for this start, in at most `budget` characters.
    pub(crate) fn at_start(
        &self,
        start: &SessionStart,
        budget: impl FnOnce() -> usize,
    ) -> Answer<SessionStart> {
        let project = self.environment.project(&start.common.cwd);
        if project.stands_down(EventKind::SessionStart) {
            return Answer::no_opinion();
        }
        let occasion = Occasion {
            project: &project,
            session: &start.common.session_id,
            room: budget(),
            patience: AT_START,
        };
        let (answer, held_back) = occasion.gather(|entry| Ok(is_due(entry, start)));
        match start.source {
            event::SessionSource::Compact => answer,
            _ => answer.merge(notice::at_start(&project, held_back)),
        }
    }
}

impl Policy<UserPromptSubmit> for Context {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        let project = self.environment.project(&submit.common.cwd);
        if submit.is_task_notification() || project.stands_down(EventKind::UserPromptSubmit) {
            return Ok(Answer::no_opinion());
        }
        let skills = project.config().skills.iter();
        let reminders = skills.filter(|skill| skill.prompt.is_some()).count();
        let occasion = Occasion {
            project: &project,
            session: &submit.common.session_id,
            room: context_budget::for_context_at_prompt(reminders),
            patience: AT_PROMPT,
        };
        let (answer, held_back) = occasion.gather(|entry| match &entry.prompt {
            Some(prompt) => entry.matches_text(prompt, &submit.prompt),
            None => Ok(false),
        });
        Ok(if held_back {
            answer.merge(notice::untrusted(&project, occasion.session))
        } else {
            answer
        })
    }
}

fn is_due(entry: &ContextEntry, start: &SessionStart) -> bool {
    let source = match start.source {
        event::SessionSource::Resume => SessionSource::Resume,
        event::SessionSource::Clear => SessionSource::Clear,
        event::SessionSource::Compact => SessionSource::Compact,
        event::SessionSource::Fork => SessionSource::Fork,
        // Other hosts have their own words for a new session.
        _ => SessionSource::Startup,
    };
    let on = entry.on.as_ref();
    on.map_or(entry.prompt.is_none(), |on| on.contains(&source))
}

/// The most that the entries for this start can take, as far as that is known without a run.
pub(crate) fn longest_at(project: &Project, start: &SessionStart) -> usize {
    let entries = project.config().contexts.iter();
    let due = entries.filter(|entry| is_due(entry, start));
    due.map(|entry| SEPARATOR.len() + entry.text.as_deref().map_or(TEXT_LIMIT, excerpt::length))
        .sum()
}

/// Why an entry gave no text.
enum Skipped {
    Untrusted,
    Fault(ConfigError),
}

impl From<ConfigError> for Skipped {
    fn from(error: ConfigError) -> Self {
        Self::Fault(error)
    }
}

/// A start or a prompt.
struct Occasion<'a> {
    project: &'a Project,
    session: &'a str,
    /// How many characters the entries may take together.
    room: usize,
    /// The longest that a command may run, whatever its `timeout`.
    patience: Duration,
}

impl Occasion<'_> {
    /// The entries that apply, and whether one of them waits for trust.
    fn gather<E: Event + can::AddContext>(
        &self,
        applies: impl Fn(&Entry<ContextEntry>) -> Result<bool, ConfigError>,
    ) -> (Answer<E>, bool) {
        let mut answer = Answer::no_opinion();
        let mut texts = Vec::new();
        let mut held_back = false;
        for result in self.texts(applies) {
            match result {
                Ok(text) if text.is_empty() || texts.contains(&text) => {}
                Ok(text) => texts.push(text),
                Err(Skipped::Untrusted) => held_back = true,
                Err(Skipped::Fault(error)) => {
                    let message = format!("A [[context]] entry was left out. {error}");
                    let topic = error.origin.to_string();
                    let told = notice::once_about(self.project, self.session, &topic, &message);
                    answer = answer.merge(told);
                }
            }
        }
        (answer.with_context(fit(&texts, self.room)), held_back)
    }

    /// Side by side, so that the commands' timeouts do not add up to the hook's own.
    fn texts(
        &self,
        applies: impl Fn(&Entry<ContextEntry>) -> Result<bool, ConfigError>,
    ) -> Vec<Result<String, Skipped>> {
        thread::scope(|threads| {
            let entries = self.project.config().contexts.iter();
            let running: Vec<_> = entries
                .map(|entry| (entry, applies(entry)))
                .filter(|(_, applies)| *applies != Ok(false))
                .map(|(entry, applies)| {
                    threads.spawn(move || {
                        applies?;
                        text_of(self.project, entry, self.patience)
                    })
                })
                .collect();
            let ended = running.into_iter().map(|thread| thread.join());
            ended
                .map(|ended| ended.unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        })
    }
}

fn text_of(
    project: &Project,
    entry: &Entry<ContextEntry>,
    patience: Duration,
) -> Result<String, Skipped> {
    let dir = project
        .work_tree()
        .join(entry.dir.as_deref().unwrap_or_default());
    let text = match (&entry.run, &entry.file) {
        (Some(_), _) if !project.trusts(&entry.origin) => return Err(Skipped::Untrusted),
        (Some(line), _) => output_of(entry, line, &dir, patience)?,
        (None, Some(file)) => {
            let in_home = file
                .strip_prefix("~/")
                .map(|rest| project.environment().home().join(rest));
            let path = paths::resolve(&in_home.unwrap_or_else(|| dir.join(file)));
            // A cloned repository must not be able to send the person's files to the model.
            if !path.starts_with(project.work_tree()) && !project.trusts(&entry.origin) {
                return Err(Skipped::Untrusted);
            }
            read(&path)
                .map_err(|cause| entry.error(format!("cannot read {}: {cause}", path.display())))?
        }
        (None, None) => entry.text.clone().unwrap_or_default(),
    };
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .trim_start_matches('\n')
        .trim_end()
        .to_owned())
}

fn output_of(
    entry: &Entry<ContextEntry>,
    line: &str,
    dir: &Path,
    patience: Duration,
) -> Result<String, ConfigError> {
    let limit = entry.timeout().min(patience);
    let process = Process::shell(line)
        .dir(dir)
        .merge_errors(false)
        .timeout(limit);
    let output = process
        .keep_start(MOST_BYTES)
        .run()
        .map_err(|cause| entry.error(cause))?;
    match output.ending {
        Ending::Exited(0) => Ok(excerpt::plain(&output.stdout_text())),
        Ending::Exited(code) => {
            let errors = output.stderr_text();
            let errors = excerpt::start(errors.trim(), 300);
            Err(entry.error(format!("`{line}` exited with {code}. {errors}").trim_end()))
        }
        Ending::TimedOut => {
            let advice = match limit < patience {
                true => "Raise its `timeout` if it needs longer.",
                false => "The host would not wait longer.",
            };
            let seconds = limit.as_secs();
            Err(entry.error(format!("`{line}` was stopped after {seconds} s. {advice}")))
        }
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = hook_project::file::read_start(path, MOST_BYTES as u64)?;
    if bytes.contains(&0) {
        return Err("it is binary or UTF-16; save it as UTF-8".into());
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Joins the texts within `limit`. Short ones stay whole, and the long ones share what is left.
fn fit(texts: &[String], limit: usize) -> String {
    let room = limit.saturating_sub(SEPARATOR.len() * texts.len().saturating_sub(1));
    let share = excerpt::fair_share(texts.iter().map(|text| excerpt::length(text)), room);
    let within_share = |text: &String| {
        if excerpt::length(text) <= share {
            text.clone()
        } else {
            excerpt::start(text, share.saturating_sub(CUT_MARK.len())).into_owned() + CUT_MARK
        }
    };
    texts
        .iter()
        .map(within_share)
        .collect::<Vec<_>>()
        .join(SEPARATOR)
}

#[cfg(test)]
mod tests;
