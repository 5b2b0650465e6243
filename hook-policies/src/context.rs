//! `[[context]]`: text for the agent, when a session starts or a prompt matches.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hook_core::event::{self, SessionStart, UserPromptSubmit};
use hook_core::{Answer, Event, Policy, Result, TEXT_LIMIT, can};

use crate::config::{ConfigError, ContextEntry, Entry, SessionSource};
use crate::process::{Ending, Process};
use crate::project::Project;
use crate::{Environment, excerpt, notice, paths};

/// More than the host takes, even if every character has four bytes.
const MOST_BYTES: usize = 4 * TEXT_LIMIT + 4;
const SEPARATOR: &str = "\n\n";
const CUT_MARK: &str = "\n[the rest was cut to fit]";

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
    environment: Environment,
}

impl Context {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

impl Policy<SessionStart> for Context {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        let project = self.environment.project(&start.common.cwd);
        if project.stands_down("SessionStart") {
            return Ok(Answer::no_opinion());
        }
        let source = match start.source {
            event::SessionSource::Resume => SessionSource::Resume,
            event::SessionSource::Clear => SessionSource::Clear,
            event::SessionSource::Compact => SessionSource::Compact,
            event::SessionSource::Fork => SessionSource::Fork,
            // Other hosts have their own words for a new session.
            _ => SessionSource::Startup,
        };
        let (answer, held_back) = gather(&project, &start.common.session_id, |entry| {
            Ok(entry
                .on
                .as_ref()
                .map_or(entry.prompt.is_none(), |on| on.contains(&source)))
        });
        Ok(match source {
            SessionSource::Compact => answer,
            _ => answer.merge(notice::at_start(&project, held_back)),
        })
    }
}

impl Policy<UserPromptSubmit> for Context {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        let project = self.environment.project(&submit.common.cwd);
        if submit.is_task_notification() || project.stands_down("UserPromptSubmit") {
            return Ok(Answer::no_opinion());
        }
        let session = &submit.common.session_id;
        let (answer, held_back) = gather(&project, session, |entry| {
            entry.prompt.as_ref().map_or(Ok(false), |prompt| {
                entry.matches_text(prompt, &submit.prompt)
            })
        });
        Ok(if held_back {
            answer.merge(notice::once(&project, session, notice::UNTRUSTED))
        } else {
            answer
        })
    }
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

/// The entries that apply, and whether one of them waits for trust.
fn gather<E: Event + can::AddContext>(
    project: &Project,
    session: &str,
    applies: impl Fn(&Entry<ContextEntry>) -> Result<bool, ConfigError>,
) -> (Answer<E>, bool) {
    // Side by side, so that the commands' timeouts do not add up to the hook's own.
    let results: Vec<_> = std::thread::scope(|threads| {
        let entries = project.config().contexts.iter();
        let selected = entries
            .map(|entry| (entry, applies(entry)))
            .filter(|(_, applies)| *applies != Ok(false));
        let running: Vec<_> = selected
            .map(|(entry, applies)| {
                threads.spawn(move || {
                    applies
                        .map_err(Skipped::Fault)
                        .and_then(|_| text_of(project, entry))
                })
            })
            .collect();
        running
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    let mut answer = Answer::no_opinion();
    let mut texts = Vec::new();
    let mut held_back = false;
    for result in results {
        match result {
            Ok(text) if text.is_empty() || texts.contains(&text) => {}
            Ok(text) => texts.push(text),
            Err(Skipped::Untrusted) => held_back = true,
            Err(Skipped::Fault(error)) => {
                let message = format!("A [[context]] entry was left out. {error}");
                answer = answer.merge(notice::once_about(
                    project,
                    session,
                    &error.origin.to_string(),
                    &message,
                ));
            }
        }
    }
    (answer.with_context(fit(&texts, TEXT_LIMIT)), held_back)
}

fn text_of(project: &Project, entry: &Entry<ContextEntry>) -> Result<String, Skipped> {
    let dir = project
        .work_tree()
        .join(entry.dir.as_deref().unwrap_or_default());
    let text = match (&entry.run, &entry.file) {
        (Some(_), _) if !project.trusts(&entry.origin) => return Err(Skipped::Untrusted),
        (Some(line), _) => output_of(entry, line, &dir)?,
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

fn output_of(entry: &Entry<ContextEntry>, line: &str, dir: &Path) -> Result<String, ConfigError> {
    let process = Process::shell(line)
        .dir(dir)
        .merge_errors(false)
        .timeout(entry.timeout());
    let output = process
        .keep_start(MOST_BYTES)
        .run()
        .map_err(|cause| entry.error(cause))?;
    match output.ending {
        Ending::Exited(0) => Ok(output.stdout_text().into_owned()),
        Ending::Exited(code) => {
            let errors = output.stderr_text();
            let errors = excerpt::start(errors.trim(), 300);
            Err(entry.error(format!("`{line}` exited with {code}. {errors}").trim_end()))
        }
        Ending::TimedOut => Err(entry.error(format!(
            "`{line}` was stopped after {} s. Raise its `timeout` if it needs longer.",
            entry.timeout().as_secs()
        ))),
    }
}

fn read(path: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MOST_BYTES as u64)
        .read_to_end(&mut bytes)?;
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
mod tests {
    use super::*;
    use crate::scratch::Scratch;
    use crate::{Install, trust};

    fn at_start(environment: Environment, source: &str) -> Answer<SessionStart> {
        let mut start = SessionStart::default();
        start.source = serde_json::from_value(source.into()).unwrap();
        Context::new(environment).evaluate(&start).unwrap()
    }

    fn at_prompt(scratch: &Scratch, prompt: &str) -> Answer<UserPromptSubmit> {
        let mut submit = UserPromptSubmit::default();
        submit.prompt = prompt.into();
        Context::new(scratch.environment())
            .evaluate(&submit)
            .unwrap()
    }

    #[test]
    fn entries_are_given_in_order_on_their_sources() {
        let scratch = Scratch::with_config(
            "[[context]]\non = ['startup']\nrun = 'echo ran; echo noise >&2'\n\
             [[context]]\non = ['startup', 'compact']\nfile = 'NOTES.md'\n\
             [[context]]\ntext = 'always'\n\
             [[context]]\nprompt = '.'\ntext = 'prompted'",
        );
        scratch.write("NOTES.md", "\u{feff}one\r\ntwo\r\n");
        for (source, expected) in [
            ("startup", "ran\n\none\ntwo\n\nalways"),
            ("new", "ran\n\none\ntwo\n\nalways"),
            ("compact", "one\ntwo\n\nalways"),
            ("resume", "always"),
        ] {
            assert_eq!(
                at_start(scratch.environment(), source),
                Answer::context(expected)
            );
        }
    }

    #[test]
    fn a_prompt_matches_only_if_a_person_typed_it() {
        let scratch = Scratch::with_config(
            "[[context]]\nprompt = '(?i)deploy'\ntext = 'Use staging.'\n[[context]]\ntext = 'At the start.'",
        );
        assert_eq!(
            at_prompt(&scratch, "Deploy it"),
            Answer::context("Use staging.")
        );
        assert!(at_prompt(&scratch, "Test it").is_no_opinion());
        assert!(
            at_prompt(&scratch, "<task-notification>deploy</task-notification>").is_no_opinion()
        );
    }

    #[test]
    fn a_failing_entry_costs_no_other_and_is_reported_once() {
        for (entry, cause) in [
            (
                "prompt = 'go'\nrun = 'echo half; echo broke >&2; exit 3'",
                "exited with 3. broke",
            ),
            (
                "prompt = 'go'\nrun = 'sleep 30'\ntimeout = 1",
                "stopped after 1 s",
            ),
            ("prompt = 'go'\nfile = 'missing.md'", "missing.md"),
            ("prompt = 'go'\nfile = 'wide.md'", "UTF-16"),
            ("prompt = '('\ntext = 'x'", "not a valid regex"),
        ] {
            let scratch = Scratch::with_config(&format!(
                "[[context]]\n{entry}\n[[context]]\nprompt = 'go'\ntext = 'kept'"
            ));
            scratch.write("wide.md", b"\xff\xfea\0");
            let answer = at_prompt(&scratch, "go");
            assert_eq!(answer.context_text(), Some("kept"));
            assert!(answer.message_text().unwrap().contains(cause), "{answer:?}");
            assert_eq!(at_prompt(&scratch, "go"), Answer::context("kept"));
        }
    }

    #[test]
    fn long_entries_are_cut_visibly_and_short_ones_stay_whole() {
        let scratch = Scratch::with_config(
            "[[context]]\nrun = 'seq 1000000'\n[[context]]\nfile = 'crabs.md'\n[[context]]\ntext = 'short'",
        );
        scratch.write("crabs.md", "🦀".repeat(50_000));
        let answer = at_start(scratch.environment(), "startup");
        let text = answer.context_text().unwrap();
        assert!(text.starts_with("1\n2\n") && text.ends_with("\n\nshort"));
        assert_eq!(text.matches(CUT_MARK).count(), 2);
        assert!((TEXT_LIMIT - 5..=TEXT_LIMIT).contains(&excerpt::length(text)));
    }

    #[test]
    fn an_untrusted_project_gives_only_its_own_text() {
        let scratch = Scratch::with_config(
            "[[context]]\ntext = 'text'\n[[context]]\nfile = 'NOTES.md'\n\
             [[context]]\nfile = '~/diary'\n[[context]]\nrun = 'echo ran'",
        );
        scratch.write("NOTES.md", "notes");
        scratch.write(scratch.home().join("diary"), "diary");
        let user_wide = || at_start(scratch.environment().with_install(Install::User), "startup");
        assert_eq!(
            user_wide(),
            Answer::context("text\n\nnotes").with_message(notice::UNTRUSTED)
        );
        trust::grant(&scratch.project()).unwrap();
        assert_eq!(
            user_wide(),
            Answer::context("text\n\nnotes\n\ndiary\n\nran")
        );
    }
}
