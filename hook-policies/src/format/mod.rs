//! `[[format]]` and `[[lint]]`: run on each file that the agent writes.

mod call;
mod invocation;
mod outcome;
mod rustfmt;

use std::collections::BTreeSet;
use std::time::Instant;

use hook_core::event::{EventKind, PostToolUse};
use hook_core::{Answer, Policy, Result};
use hook_project::config::{Entry, FileTool};
use hook_project::log::{self, Action, Decision};
use hook_project::{Environment, Located, Project, excerpt, notice, paths};
use invocation::Invocation;
pub use invocation::PACKAGE_BINS;

use self::outcome::Outcome;

/// Leaves room for a second tool's findings in what the host passes on.
const FINDINGS_LENGTH: usize = 4000;

/// Formats each file that the agent writes, then lints it.
///
/// A file that a formatter rejects stays as the agent wrote it. The formatter's error and a
/// linter's findings go to the agent. A tool that is missing or too slow is reported to the person,
/// once a session.
///
/// ```no_run
/// use hook_core::{Hook, event::PostToolUse};
/// use hook_policies::Format;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PostToolUse>::new().with(Format::default()).run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Format {
    environment: Environment,
}

impl Format {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

impl Policy<PostToolUse> for Format {
    fn evaluate(&self, event: &PostToolUse) -> Result<Answer<PostToolUse>> {
        let written: BTreeSet<_> = event
            .tool()
            .writes()
            .iter()
            .map(|write| write.path)
            .collect();
        if written.is_empty() {
            return Ok(Answer::no_opinion());
        }
        let project = self.environment.project(&event.common.cwd);
        if project.stands_down(EventKind::PostToolUse) {
            return Ok(Answer::no_opinion());
        }
        let session = &event.common.session_id;
        let mut answer = notice::broken_files(&project, session);
        for path in written {
            // Through a symlink the agent wrote the target, which may lie outside the project.
            let real = paths::resolve(&project.cwd().join(path));
            if let Some(file) = project.locate(&real).filter(|_| real.is_file()) {
                answer = answer.merge(
                    Written {
                        project: &project,
                        session,
                        file,
                    }
                    .tidy()?,
                );
            }
        }
        Ok(answer)
    }
}

/// A file of the project that the agent has just written.
struct Written<'a> {
    project: &'a Project,
    session: &'a str,
    file: Located,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Format,
    Lint,
}

impl Written<'_> {
    fn tidy(&self) -> Result<Answer<PostToolUse>> {
        let config = self.project.config();
        let formatters = config.formatters.iter().map(|tool| (Step::Format, tool));
        let linters = config.linters.iter().map(|tool| (Step::Lint, tool));
        let tools = formatters
            .chain(linters)
            .filter(|(_, tool)| tool.files.is_match(&self.file.relative));

        let mut answer = Answer::no_opinion();
        let mut done = BTreeSet::new();
        for (step, tool) in tools {
            if !self.project.trusts(&tool.origin) {
                answer = answer.merge(notice::untrusted(self.project, self.session));
            } else if done.insert((&tool.run, &tool.dir)) {
                answer = answer.merge(self.run(step, tool)?);
                // The tools after it would only repeat the syntax error.
                if step == Step::Format && answer.decision().is_some() {
                    break;
                }
            }
        }
        Ok(answer)
    }

    fn run(&self, step: Step, tool: &Entry<FileTool>) -> Result<Answer<PostToolUse>> {
        let started = Instant::now();
        let invocation = Invocation::new(self.project, tool, &self.file);
        let outcome = match step {
            Step::Format => outcome::format(&invocation)?,
            Step::Lint => outcome::lint(&invocation),
        };
        let (run, file) = (&tool.run, paths::with_slashes(&self.file.relative));
        let record = |verdict| {
            let decision = Decision::new(
                self.session,
                EventKind::PostToolUse,
                verdict,
                run,
                &file,
                started.elapsed(),
            );
            log::append(&self.project.state(), &decision);
        };
        let tell = |trouble: String| {
            let message = format!("`{run}` ({}) {trouble}", tool.origin);
            notice::once_about(self.project, self.session, run, &message)
        };
        Ok(match outcome {
            Outcome::Passed => Answer::no_opinion(),
            Outcome::Changed => {
                record(Action::Format);
                Answer::no_opinion()
            }
            Outcome::Failed(output) => {
                record(Action::Block);
                let headline = match step {
                    Step::Format => {
                        format!("`{run}` rejected {file}. Your edit is saved, unformatted.")
                    }
                    Step::Lint => format!(
                        "`{run}` has findings in {file}. Your edit is saved. Resolve them before you finish."
                    ),
                };
                Answer::block(format!(
                    "{headline}\n\n{}",
                    excerpt::start(&output, FINDINGS_LENGTH)
                ))
            }
            Outcome::Missing(cause) => {
                let remedy = if self.project.is_trusted() {
                    "Install it, or remove the entry."
                } else {
                    "Install it, or let the project's own copy run with `hookctl trust`."
                };
                tell(format!(
                    "did not start, so files are left as written: {}\n{remedy}",
                    excerpt::start(cause.lines().next().unwrap_or_default(), 300)
                ))
            }
            Outcome::TimedOut => tell(format!(
                "was stopped after {} s on {file}. Raise its `timeout` if it needs longer.",
                tool.timeout().as_secs()
            )),
        })
    }
}

#[cfg(test)]
mod tests;
