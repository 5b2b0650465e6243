//! `[[format]]` and `[[lint]]`: run on each file that the agent writes.

mod batch;
mod call;
mod in_place;
mod invocation;
mod outcome;
mod rustfmt;
mod tidy;
mod watch;
mod written;

use hook_core::event::{Common, EventKind, ToolEvent};
use hook_core::{Answer, Event, can};
use hook_project::journal::{Journal, ToolCall};
use hook_project::{Environment, Project, notice};
pub use invocation::PACKAGE_BINS;

use self::batch::{Batch, MOST_FILES};
use self::tidy::{Occasion, Step, tools_for};
use self::written::Written;
use crate::agent_changes::{self, answer_changes};
use crate::sent_back::Stopping;

/// Formats each file that the agent writes, by a file tool or through the shell, then lints it.
///
/// It does so after each call. At `Stop` and `SubagentStop` it catches up on files that no hook
/// saw being written, so list it there ahead of [`Verify`](crate::Verify).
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

/// What came of some files.
struct Report<E> {
    for_the_person: Answer<E>,
    /// What the agent has to resolve.
    findings: Option<String>,
    /// That a commit lacks the formatting.
    committed: Option<String>,
    /// Which files were left.
    left: Option<String>,
}

impl Format {
    fn after_call<'a, E>(&self, kind: EventKind, event: &'a E) -> Answer<E>
    where
        E: ToolEvent + can::Block + can::AddContext,
        &'a E: Into<ToolCall<'a>>,
    {
        let (common, tool) = (event.common(), event.tool());
        let named = tool.writes();
        // A file tool that failed has written nothing, and neither has one that reads.
        let has_failed = kind == EventKind::PostToolUseFailure;
        if tool.path().is_some() && (has_failed || named.is_empty()) {
            return Answer::no_opinion();
        }
        let project = self.environment.project(&common.cwd);
        if project.stands_down(kind) {
            return Answer::no_opinion();
        }
        // This also ends a file tool's call in the journal, so that the formatter's work follows it.
        let changes = has_tools(&project).then(|| agent_changes::of_call(&self.environment, event));
        let written = match named.is_empty() || has_failed {
            true => written::among(&project, &changes.unwrap_or_default()),
            // The journal may be off, and does not see a file that git ignores.
            false => (named.iter())
                .filter_map(|write| written::by_name(&project, write.path))
                .collect(),
        };
        let report = tidy(&project, common, kind, written);
        let notes = [report.committed, report.left].into_iter().flatten();
        let mut answer = notes.fold(report.for_the_person, Answer::with_context);
        if !named.is_empty() {
            answer = notice::broken_files(&project, &common.session_id).merge(answer);
        }
        answer.merge(report.findings.map(Answer::block).unwrap_or_default())
    }

    fn at_stop<E: Event + can::Block>(&self, stop: Stopping) -> Answer<E> {
        let project = self.environment.project(&stop.common.cwd);
        if !has_tools(&project) || project.stands_down(stop.event) {
            return Answer::no_opinion();
        }
        let changes = agent_changes::unseen_at_stop(&project, stop.common);
        let report = tidy(
            &project,
            stop.common,
            stop.event,
            written::among(&project, &changes),
        );
        let answer = report
            .for_the_person
            .with_message(report.left.unwrap_or_default());
        let parts: Vec<_> = [report.findings, report.committed]
            .into_iter()
            .flatten()
            .collect();
        let reason = parts.join("\n\n");
        if reason.is_empty() {
            answer
        } else if stop.may_block(&project, "format") {
            answer.merge(Answer::block(reason))
        } else {
            let first = reason.lines().next().unwrap_or_default();
            answer.with_message(format!(
                "The agent was let go, though it had been told: {first}"
            ))
        }
    }
}

fn has_tools(project: &Project) -> bool {
    let config = project.config();
    !(config.formatters.is_empty() && config.linters.is_empty())
}

fn tidy<E: Event>(
    project: &Project,
    common: &Common,
    event: EventKind,
    mut written: Vec<Written>,
) -> Report<E> {
    let session = &common.session_id;
    written.sort_by(|one, other| one.file.relative.cmp(&other.file.relative));
    written.dedup_by(|one, other| one.file == other.file);
    let files: Vec<_> = written.iter().map(|it| it.file.clone()).collect();
    let (mut formatters, mut paths, mut is_held_back) = (Vec::new(), Vec::new(), false);
    for file in files.iter().take(MOST_FILES) {
        for (step, tool) in tools_for(project, file) {
            is_held_back |= !project.trusts(&tool.origin);
            if step == Step::Format && project.trusts(&tool.origin) {
                formatters.push(tool.run.as_str());
                paths.push(file.tree.join(&file.relative));
            }
        }
    }
    formatters.sort_unstable();
    formatters.dedup();
    let run = || {
        Batch::run(
            Occasion {
                project,
                session,
                event,
            },
            &files,
        )
    };
    // The journal keeps the agent's version first, so `hookctl undo` can mend what a kill leaves.
    let batch = match paths.is_empty() {
        true => run(),
        false => Journal::of(project).rewrite(common, &formatters.join("; "), &paths, run),
    };

    let committed: Vec<_> = (batch.changed())
        .filter(|file| {
            written
                .iter()
                .any(|it| it.is_committed && it.file == **file)
        })
        .collect();
    let untrusted = is_held_back.then(|| notice::untrusted(project, session));
    Report {
        for_the_person: untrusted.unwrap_or_default().merge(batch.troubles()),
        findings: batch.findings(),
        committed: (!committed.is_empty()).then(|| {
            format!(
                "Your command committed {} before the formatter ran. The formatting is now an \
                 uncommitted change, so commit it too, or amend the commit if it is not pushed.",
                batch::names(committed)
            )
        }),
        left: batch.left(),
    }
}

answer_changes!(Format);

#[cfg(test)]
mod tests;
