//! Formatting and then linting one file.

use std::collections::BTreeSet;
use std::time::Instant;

use hook_core::event::EventKind;
use hook_project::config::{Entry, FileTool};
use hook_project::log::{self, Action, Decision};
use hook_project::{Located, Project, excerpt, paths};

use super::invocation::Invocation;
use super::outcome::{self, Outcome};

/// Leaves room for a second tool's findings in what the host passes on.
const FINDINGS_LENGTH: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Format,
    Lint,
}

/// The tools for a file: its formatters, then its linters.
pub(super) fn tools_for<'a>(
    project: &'a Project,
    file: &'a Located,
) -> impl Iterator<Item = (Step, &'a Entry<FileTool>)> {
    let config = project.config();
    let formatters = config.formatters.iter().map(|tool| (Step::Format, tool));
    let linters = config.linters.iter().map(|tool| (Step::Lint, tool));
    let tools = formatters.chain(linters);
    tools.filter(|(_, tool)| tool.files.is_match(&file.relative))
}

/// A fault of the set-up, which is for the person to mend.
pub(super) struct Trouble {
    /// Of several messages on one topic, a session shows the first.
    pub(super) topic: String,
    pub(super) message: String,
}

/// What came of one file.
#[derive(Default)]
pub(super) struct Tidied {
    pub(super) is_changed: bool,
    /// What the agent has to resolve.
    pub(super) findings: Vec<String>,
    pub(super) troubles: Vec<Trouble>,
}

/// The hook run in which files are tidied.
#[derive(Clone, Copy)]
pub(super) struct Occasion<'a> {
    pub(super) project: &'a Project,
    pub(super) session: &'a str,
    pub(super) event: EventKind,
}

impl Occasion<'_> {
    pub(super) fn tidy(self, file: &Located) -> Tidied {
        let (mut tidied, mut done) = (Tidied::default(), BTreeSet::new());
        if super::written::has_conflict(file) {
            return tidied;
        }
        for (step, tool) in tools_for(self.project, file) {
            let is_due = self.project.trusts(&tool.origin) && done.insert((&tool.run, &tool.dir));
            if is_due && !self.run(step, tool, file, &mut tidied) {
                break;
            }
        }
        tidied
    }

    /// Returns whether the next tool should run.
    fn run(self, step: Step, tool: &Entry<FileTool>, file: &Located, tidied: &mut Tidied) -> bool {
        let started = Instant::now();
        let invocation = Invocation::new(self.project, tool, file);
        let (run, name) = (&tool.run, paths::with_slashes(&file.relative));
        let mut tell = |topic: &str, trouble: String| {
            tidied.troubles.push(Trouble {
                topic: format!("{run}{topic}"),
                message: format!("`{run}` ({}) {trouble}", tool.origin),
            });
        };
        let outcome = match step {
            Step::Format => outcome::format(&invocation),
            Step::Lint => Ok(outcome::run(&invocation)),
        };
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(cause) => {
                let advice = "Check that the file can be read and written.";
                tell(&name, format!("cannot format {name}: {cause}. {advice}"));
                return false;
            }
        };
        let record = |action| {
            let took = started.elapsed();
            let decision = Decision::new(self.session, self.event, action, run, &name, took);
            log::append(&self.project.state(), &decision);
        };
        let (outcome, is_edited) = match outcome {
            Outcome::Unexplained(outcome) => (*outcome, true),
            outcome => (outcome, false),
        };
        if is_edited {
            tell(
                &name,
                format!(
                    "did not format {name}, which changed while it ran and has been left so. \
                     If that was not your edit, look at it with `hookctl changes`."
                ),
            );
        }
        match outcome {
            Outcome::Passed | Outcome::Unexplained(_) => {}
            Outcome::Changed => {
                record(Action::Format);
                tidied.is_changed = true;
            }
            Outcome::Failed(output) => {
                record(Action::Block);
                let headline = match step {
                    Step::Format if is_edited => format!(
                        "`{run}` rejected {name}. The file has changed since you wrote it, so read it again."
                    ),
                    Step::Format => {
                        format!("`{run}` rejected {name}. Your edit is saved, unformatted.")
                    }
                    Step::Lint => format!(
                        "`{run}` has findings in {name}. Your edit is saved. Resolve them before you finish."
                    ),
                };
                let output = excerpt::start(&output, FINDINGS_LENGTH);
                tidied.findings.push(format!("{headline}\n\n{output}"));
                // The tools after a formatter would only repeat the syntax error.
                return step == Step::Lint;
            }
            Outcome::Missing(cause) => {
                let remedy = if self.project.is_trusted() {
                    "Install it, or remove the entry."
                } else {
                    "Install it, or let the project's own copy run with `hookctl trust`."
                };
                let cause = excerpt::start(&cause, 300);
                let trouble =
                    format!("did not start, so files are left as written: {cause}\n{remedy}");
                tell("", trouble);
            }
            Outcome::TimedOut => {
                let seconds = tool.timeout().as_secs();
                let trouble = format!(
                    "was stopped after {seconds} s on {name}. Raise its `timeout` if it needs longer."
                );
                tell("", trouble);
            }
        }
        !is_edited
    }
}
