//! `[[format]]` and `[[lint]]`: run on each file that the agent writes.

mod batch;
mod call;
mod in_place;
mod invocation;
mod outcome;
mod rustfmt;
mod tidy;
mod watch;

use std::collections::BTreeSet;

use hook_core::event::{EventKind, PostToolUse};
use hook_core::{Answer, Policy, Result};
use hook_project::{Environment, notice, paths};
pub use invocation::PACKAGE_BINS;

use self::batch::Batch;
use self::tidy::{Occasion, tools_for};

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
        let real = written
            .iter()
            .map(|path| paths::resolve(&project.cwd().join(path)));
        let files: Vec<_> = real
            .filter(|real| real.is_file())
            .filter_map(|real| project.locate(real))
            .collect();
        if files
            .iter()
            .flat_map(|file| tools_for(&project, file))
            .any(|(_, tool)| !project.trusts(&tool.origin))
        {
            answer = answer.merge(notice::untrusted(&project, session));
        }
        let batch = Batch::run(
            Occasion {
                project: &project,
                session,
                event: EventKind::PostToolUse,
            },
            &files,
        );
        let _ = batch.changed();
        let answer = answer
            .merge(batch.troubles())
            .with_context(batch.left().unwrap_or_default());
        Ok(answer.merge(batch.findings().map(Answer::block).unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests;
