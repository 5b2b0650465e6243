//! The gate's judgement of the changes since a commit, with no hook around it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use hook_guard::weakening::Notice;
use hook_guard::{Breach, Verdict};
use hook_project::journal::{Change, Journal, JournalError, Snapshot};
use hook_project::{Project, git};

use super::{Verify, report, weakened, work};
use crate::checks::{self, Deadline, Outcome, Runner};

/// What [`Verify::review`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review {
    /// The commit that the files were compared with. With none, every file counts as new.
    pub base: Option<String>,
    /// The files that differ from it, from the project's root.
    pub files: Vec<String>,
    /// The checks that those files called for, in the order of the configuration.
    pub checks: Vec<CheckRun>,
    /// Where the changes go against a `[[rule]]` or `read_only`.
    pub breaches: Vec<Breach>,
    /// The tests and checks that the changes weaken.
    pub notices: Vec<Notice>,
}

impl Review {
    /// Whether every check is green and no rule denies the changes. Notices do not count.
    pub fn passes(&self) -> bool {
        self.checks.iter().all(|run| run.outcome == Outcome::Passed)
            && self.breaches.iter().all(|it| it.verdict != Verdict::Deny)
    }
}

/// One check's verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckRun {
    /// Its `name`, or else its command line.
    pub name: String,
    /// Its command line, as it is configured.
    pub command: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The same in words, as in "failed with exit code 1".
    pub summary: String,
    /// The end of what a red check printed, with secrets masked.
    pub output: String,
    /// How long it ran, or `None` if it had passed on the same files before.
    pub took: Option<Duration>,
}

/// No review could be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    /// A `hooks.toml` has a fault, so some of its checks or rules may be missing.
    #[error("{0}")]
    Config(String),
    /// The environment is that of a user-wide install, and the project is not trusted.
    #[error("{}", hook_project::notice::UNTRUSTED)]
    Untrusted,
    /// The commit is unknown, or the files cannot be looked at.
    #[error(transparent)]
    Changes(#[from] JournalError),
}

impl Verify {
    /// Runs the checks, rules and notices on all that differs from a commit in the project at `dir`,
    /// committed or not. If `since` is a branch that has moved on, the commit at which the two parted
    /// is taken. A check with `at_stop = false` is left out.
    ///
    /// ```
    /// use hook_policies::Verify;
    /// use hook_project::testing::Scratch;
    ///
    /// let scratch = Scratch::new();
    /// scratch.write("notes.md", "Tidy.\n");
    /// scratch.commit();
    /// let verify = Verify::new(scratch.environment())
    ///     .with_config("[[check]]\nfiles = ['*.md']\nrun = 'git diff --check {base} -- {files}'")?;
    /// assert!(verify.review(scratch.root(), "HEAD")?.passes());
    ///
    /// scratch.write("notes.md", "A space at the end. \n");
    /// let review = verify.review(scratch.root(), "HEAD")?;
    /// assert!(!review.passes());
    /// assert!(review.checks[0].output.contains("notes.md:1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the configuration cannot be used, or git does not know `since`.
    pub fn review(&self, dir: impl AsRef<Path>, since: &str) -> Result<Review, ReviewError> {
        let project = self.environment.clone().unshared().project(dir);
        if let Some(error) = project.config().errors.first() {
            return Err(ReviewError::Config(error.to_string()));
        }
        if checks::has_untrusted(&project) {
            return Err(ReviewError::Untrusted);
        }
        let (started, checkout, journal) = (
            SystemTime::now(),
            project.work_tree(),
            Journal::of(&project),
        );
        let now = journal.look()?;
        let base = match since {
            "HEAD" => now.committed().unwrap_or_default(),
            _ => fork_point(checkout, Snapshot::at(checkout, since)?),
        };
        let mut listing = journal.listing(&now);
        let changes = journal.between(&journal.listing(&base), &listing);
        let (breaches, notices) = (
            breaches(&project, &changes),
            weakened::find(&project, &changes),
        );
        let changed = work::listed(&changes, &base);
        let mut due = checks::trusted(&project);
        due.retain(|check| check.at_stop && changed.concerns(check));
        let runner = Runner {
            project: &project,
            journal: &journal,
            checkout,
            changed: &changed,
            deadline: Deadline::none(),
            reds_since: started,
        };
        let results = runner.judge(&due, &mut listing)?;
        let checks = results.into_iter().map(|result| CheckRun {
            name: result.check.name().to_owned(),
            command: result.check.run.clone(),
            outcome: result.verdict.outcome,
            summary: report::summary(&result),
            output: result.verdict.output,
            took: result.took,
        });
        Ok(Review {
            base: changed.base,
            files: changed.files.into_keys().collect(),
            checks: checks.collect(),
            breaches,
            notices,
        })
    }
}

/// Otherwise each test that the other branch has gained would look deleted here.
fn fork_point(checkout: &Path, other: Snapshot) -> Snapshot {
    let arguments = ["merge-base", "HEAD", other.commit().unwrap_or_default()];
    let answer = git::command(checkout, arguments).run().ok();
    let fork = answer.and_then(|it| Snapshot::at(checkout, it.stdout_text().trim()).ok());
    fork.unwrap_or(other)
}

fn breaches(project: &Project, changes: &[Change]) -> Vec<Breach> {
    if !hook_guard::has_change_rules(project) {
        return Vec::new();
    }
    let mut breaches = crate::breaches::among(project, None, changes, |_| Some(true));
    breaches.retain(|breach| breach.verdict != Verdict::Log);
    breaches
}
